"""When a batch closes, the one before it leaves, a reset mark follows, and the new one enters: all in one step."""

from headrace.kernel.agenda import Agenda
from headrace.kernel.driver import Clock, Host
from headrace.kernel.state import Record
from headrace.operators.lanes import Lane, Lanes
from headrace.values.wires import MINUS, PLUS, RESET

IDLE_KEYS_KEPT = 10_000  # of silent keys, only the latest remember where their boundaries lie


class Batches(Lanes):
    def __init__(self, host: Host, clock: Clock, key: type[Record], values: type[Record], size: int) -> None:
        super().__init__(host, clock, key, values, size)
        self.at_once = False
        self.aligned = False  # whether an origin is given; otherwise each key's first row is its origin
        self.origin = 0
        self.unsent = 0

    def join(self, lane: Lane, time: int) -> None:
        if self.at_once:
            self.lines.append(lane.shown, self.row, time)
            self.emit(self.row, PLUS, time)
        else:
            self.lines.append(lane.waiting, self.row, time)
            self.unsent += 1

    def close(self, lane: Lane) -> None:
        """A batch that was sent before its end is sent again whole, if it has grown."""
        if lane.sent and not lane.waiting.first:
            return
        self.unsent -= lane.waiting.length
        self.take_back(lane)
        self.lines.extend(lane.shown, lane.waiting)
        self.send(lane.shown, PLUS)

    def take_back(self, lane: Lane) -> None:
        last = lane.shown.last if lane.shown.first else 0
        if lane.sent:
            self.send(lane.shown, MINUS)
        else:
            self.withdraw(lane)
        if last:
            self.emit(self.lines.rows[last].values, RESET, self.clock.now)


class ByRows(Batches):
    def arrive(self, time: int) -> None:
        lane = self.lanes.rows[self.enter()]
        if self.at_once and lane.shown.length == self.size:
            self.take_back(lane)
        self.join(lane, time)
        if lane.waiting.length == self.size:
            self.close(lane)
        if not lane.waiting.first:
            self.end_step()


class ByTime(Batches):
    def __init__(self, host: Host, clock: Clock, key: type[Record], values: type[Record], size: int) -> None:
        super().__init__(host, clock, key, values, size)
        self.idle = Agenda()
        self.idle_count = 0

    def arrive(self, time: int) -> None:
        index, now = self.enter(), self.clock.now
        lane = self.lanes.rows[index]
        if not self.agenda.holds(index):
            origin = self.origin if self.aligned else lane.end if self.idle.holds(index) else now
            self.wake(index)
            lane.end = self.next_multiple(origin, self.size, now)
            self.schedule(index, lane.end)
        self.latest = max(self.latest, lane.end)
        self.join(lane, time)

    def on_due(self, index: int) -> None:
        lane = self.lanes.rows[index]
        if self.at_once or lane.waiting.first or not self.clock.ending:
            self.close(lane)
        if lane.shown.first:
            lane.end += self.size
            self.schedule(index, lane.end)
        elif self.aligned:
            self.lanes.remove(index)
        else:
            self.rest(index)

    def rest(self, index: int) -> None:
        self.idle.schedule(index, self.clock.now, index)
        self.idle_count += 1
        if self.idle_count > IDLE_KEYS_KEPT:
            oldest = self.idle.first().item
            self.wake(oldest)
            self.lanes.remove(oldest)

    def wake(self, index: int) -> None:
        if self.idle.holds(index):
            self.idle.cancel(index)
            self.idle_count -= 1


class ByField(Batches):
    def __init__(self, host: Host, clock: Clock, key: type[Record], values: type[Record], size: int) -> None:
        super().__init__(host, clock, key, values, size)
        self.timeout = 0

    def arrive(self, time: int, position: int, origin: int) -> None:
        index, now = self.enter(), self.clock.now
        lane = self.lanes.rows[index]
        if not lane.count:
            lane.count, lane.opened = 1, now
            lane.end = self.next_multiple(self.origin if self.aligned else origin, self.size, position)
        elif position >= lane.end:
            self.close(lane)
            self.end_step()
            self.agenda.cancel(index)
            lane.end, lane.opened, lane.sent = self.next_multiple(lane.end, self.size, position), now, False
        self.join(lane, time)
        if self.timeout and not self.agenda.holds(index):
            self.schedule(index, self.next_multiple(lane.opened, self.timeout, now))

    def on_due(self, index: int) -> None:
        self.close(self.lanes.rows[index])
        self.lanes.rows[index].sent = True

    def finish(self) -> int:
        for index in range(1, self.lanes.top + 1):
            if self.lanes.rows[index].waiting.first:
                self.on_due(index)
                self.end_step()
        return self.clock.now
