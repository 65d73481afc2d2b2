"""A row for each group that a step touches: its last candidate, in the place of its first."""

from collections.abc import Callable

from headrace.kernel.site import Emitter
from headrace.kernel.state import Record, Rows, Struct, reserve
from headrace.kernel.tables import Keyed, KeyedRow, Touched


class Reported(KeyedRow):
    def __init__(self, key: Record, partition: Record, result: Record) -> None:
        super().__init__(key)
        self.partition = partition
        self.members = 0  # below zero where more rows have left than entered
        self.result = result
        self.sign = 0
        self.time = 0
        self.listed = False


class Reports(Struct):
    """The kernel calls `change`. If the row is a candidate, it then stores the group's `result` and calls `offer`."""

    add: Callable[[int, int], None]
    remove: Callable[[int], None]
    clear: Callable[[int], None]
    emit: Emitter

    def __init__(self, key: type[Record], partition: type[Record], result: type[Record]) -> None:
        self.groups = Keyed(lambda: Reported(key(), partition(), result()))
        self.partition = partition()
        self.offered = Touched()
        self.emptied = Touched()
        self.filled = Rows(int)  # the groups that a reset mark may have to clear
        self.filled_count = 0
        self.lasting = False  # whether a function remembers rows that have left, so that no group can go
        self.arrivals = 0

    def change(self, sign: int) -> int:
        index = self.groups.find() or self.groups.add()
        group = self.groups.rows[index]
        group.members += sign
        if sign > 0:
            self.arrivals += 1
            self.add(index, self.arrivals)
        else:
            self.remove(index)
        if not group.members:
            self.emptied.add(index)
        return index

    def offer(self, index: int, sign: int, time: int) -> None:
        group = self.groups.rows[index]
        group.sign, group.time = sign, time
        self.offered.add(index)

    def enlist(self, index: int) -> None:
        group = self.groups.rows[index]
        group.partition.copy(self.partition)
        if not group.listed:
            group.listed = True
            reserve(self.filled, self.filled_count + 1)
            self.filled[self.filled_count] = index
            self.filled_count += 1

    def reset(self) -> None:
        """Empty the groups of `partition`."""
        count, self.filled_count = self.filled_count, 0
        for number in range(count):
            index = self.filled[number]
            group = self.groups.rows[index]
            if group.live and not group.partition.equals(self.partition):
                self.filled[self.filled_count] = index
                self.filled_count += 1
                continue
            group.listed = False
            if group.live:
                group.members = 0
                self.clear(index)
                self.emptied.add(index)

    def end_step(self) -> None:
        for number in range(self.offered.count):
            group = self.groups.rows[self.offered.rows[number]]
            self.emit(group.result, group.sign, group.time)
        self.offered.clear()
        for number in range(self.emptied.count):
            index = self.emptied.rows[number]
            if not self.groups.rows[index].members and not self.lasting:
                self.clear(index)
                self.groups.remove(index)
        self.emptied.clear()
