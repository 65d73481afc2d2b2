"""Ways to thin a stream out. For `first` a lane is a group; for the others it is a partition."""

from headrace.kernel.driver import Clock, Host
from headrace.kernel.state import Record, Rows, reserve
from headrace.kernel.tables import Keyed, KeyedRow
from headrace.operators.lanes import Lanes
from headrace.values.wires import PLUS


class FirstByRows(Lanes):
    def arrive(self, time: int) -> None:
        index = self.enter()
        lane = self.lanes.rows[index]
        if not lane.count:
            self.emit(self.row, PLUS, time)
        lane.count = (lane.count + 1) % self.size
        if not lane.count:
            self.lanes.remove(index)


class FirstByTime(Lanes):
    """A group has a lane for as long as its rows are held off."""

    def arrive(self, time: int) -> None:
        index = self.enter()
        if not self.agenda.holds(index):
            self.schedule(index, self.clock.now + self.size)
            self.emit(self.row, PLUS, time)

    def on_due(self, index: int) -> None:
        self.lanes.remove(index)


class Latest(KeyedRow):
    def __init__(self, key: Record) -> None:
        super().__init__(key)
        self.place = 0


class Held(Lanes):
    """Holds every row, or each group's latest, until the count or the tick. The kernel also sets `groups.probe`."""

    def __init__(
        self, host: Host, clock: Clock, key: type[Record], values: type[Record], size: int, group: type[Record]
    ) -> None:
        super().__init__(host, clock, key, values, size)
        self.groups = Keyed(lambda: Latest(group()))
        self.group_of = Rows(int)  # by waiting row
        self.counted = False
        self.replaces = False
        self.repeats = False

    def arrive(self, time: int) -> None:
        index = self.enter()
        lane = self.lanes.rows[index]
        found = self.groups.find() if self.replaces else 0
        if found:
            row = self.lines.rows[self.groups.rows[found].place]
            row.values.copy(self.row)
            row.time = time
        else:
            self.remember(self.lines.append(lane.waiting, self.row, time))
        lane.count += 1
        if not self.counted:
            self.wait(index)
        elif lane.count == self.size:
            self.on_due(index)

    def remember(self, place: int) -> None:
        if self.replaces:
            group = self.groups.add()
            self.groups.rows[group].place = place
            reserve(self.group_of, place + 1)
            self.group_of[place] = group

    def wait(self, index: int) -> None:
        if not self.agenda.holds(index):
            self.latest = self.next_multiple(self.clock.began, self.size, self.clock.now)
            self.schedule(index, self.latest)

    def on_due(self, index: int) -> None:
        lane = self.lanes.rows[index]
        self.send(lane.waiting, PLUS)
        if self.repeats:
            if not self.clock.ending:
                self.wait(index)
            return
        while lane.waiting.first:
            if self.replaces:
                self.groups.remove(self.group_of[lane.waiting.first])
            self.lines.pop(lane.waiting)
        lane.count = 0
        self.lanes.remove(index)
