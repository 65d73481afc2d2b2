"""A queue of rows for each partition. Each row has a position: its count, a field's value, or its time."""

from headrace.kernel.agenda import Agenda
from headrace.kernel.driver import Clock
from headrace.kernel.site import Emitter
from headrace.kernel.state import NEVER, Record, Struct
from headrace.kernel.tables import Keyed, KeyedRow, Pool
from headrace.values.wires import MINUS, PLUS


class Queued(Struct):
    def __init__(self, values: Record) -> None:
        self.values = values
        self.position = 0
        self.arrival = 0
        self.next = 0


class Partition(KeyedRow):
    def __init__(self, key: Record) -> None:
        super().__init__(key)
        self.first = 0
        self.waiting = 0  # the first row that has yet to enter, where the window slides in jumps
        self.last = 0
        self.held = 0
        self.count = 0


class Sliding(Struct):
    """Holds the rows whose position lies in (edge - size, edge]. The edge is the latest multiple of the slide."""

    emit: Emitter

    def __init__(self, clock: Clock, key: type[Record], values: type[Record], size: int, slide: int) -> None:
        self.clock = clock
        self.partitions = Keyed(lambda: Partition(key()))
        self.queue = Pool(lambda: Queued(values()))
        self.row = values()
        self.size = size
        self.slide = slide
        self.arrivals = 0

    def arrive(self, position: int, time: int) -> None:
        partition = self.partitions.rows[self.partitions.find() or self.partitions.add()]
        position = self.place(partition, position)
        self.expire(partition, self.edge(position))
        self.append(partition, position)
        self.admit(partition, self.edge(position), time)

    def place(self, partition: Partition, position: int) -> int:
        return position

    def edge(self, position: int) -> int:
        return position - position % self.slide if self.slide else position

    def append(self, partition: Partition, position: int) -> None:
        index = self.queue.take()
        row = self.queue.rows[index]
        self.arrivals += 1
        row.values.copy(self.row)
        row.position, row.arrival, row.next = position, self.arrivals, 0
        if partition.first:
            self.queue.rows[partition.last].next = index
        partition.first, partition.waiting, partition.last = partition.first or index, partition.waiting or index, index
        partition.held += 1

    def expire(self, partition: Partition, edge: int) -> None:
        while partition.first and self.queue.rows[partition.first].position + self.size <= edge:
            self.drop_first(partition)

    def drop_first(self, partition: Partition) -> None:
        row = self.queue.rows[partition.first]
        if partition.waiting == partition.first:
            partition.waiting = row.next
        else:
            self.emit(row.values, MINUS, self.clock.now)
        self.queue.give(partition.first)
        partition.first = row.next
        partition.held -= 1

    def admit(self, partition: Partition, edge: int, time: int) -> None:
        while partition.waiting and (not self.slide or self.queue.rows[partition.waiting].position <= edge):
            row = self.queue.rows[partition.waiting]
            partition.waiting = row.next
            self.emit(row.values, PLUS, time)


class ByRows(Sliding):
    def place(self, partition: Partition, position: int) -> int:
        partition.count += 1
        return partition.count


class ByTime(Sliding):
    """Timers move the edge. An arrival pushes out only a row beyond `most_rows`, or one whose timer it has beaten."""

    def __init__(self, clock: Clock, key: type[Record], values: type[Record], size: int, slide: int) -> None:
        super().__init__(clock, key, values, size, slide)
        self.agenda = Agenda()
        self.most_rows = NEVER
        self.separate_steps = False

    def arrive(self, position: int, time: int) -> None:
        index = self.partitions.find() or self.partitions.add()
        partition = self.partitions.rows[index]
        held = partition.held
        if self.agenda.due <= self.clock.now and self.size and not self.slide:
            self.expire(partition, self.clock.now)
        crowded, had_waiting = partition.held == self.most_rows, partition.waiting != 0
        if crowded:
            self.drop_first(partition)
        self.append(partition, position)
        self.admit(partition, self.edge(self.clock.now), time)
        if partition.held <= held or partition.held == 1 or (partition.waiting and not had_waiting):
            self.schedule(index)

    def schedule(self, index: int) -> None:
        partition = self.partitions.rows[index]
        first = self.queue.rows[partition.first]
        due = first.position + self.size
        if partition.waiting:
            due = min(due, self.queue.rows[partition.waiting].position)
        self.agenda.schedule(index, -self.edge(-due), first.arrival)
        self.clock.wake_by(self.agenda.due)

    def deadline(self) -> int:
        return self.agenda.due

    def on_timer(self) -> None:
        edge = self.edge(self.clock.now)
        while self.agenda.due <= self.clock.now:
            index = self.agenda.first().item
            partition = self.partitions.rows[index]
            self.expire(partition, edge)
            self.admit(partition, edge, self.clock.now)
            if partition.first:
                self.schedule(index)
            else:
                self.agenda.cancel(index)
                self.partitions.remove(index)
            if self.separate_steps:
                return
