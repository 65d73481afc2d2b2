"""A row for each group that a step touches: its last candidate, in the place of its first."""

from collections.abc import Callable

from headrace.kernel.row_store import Chain
from headrace.kernel.site import Emitter
from headrace.kernel.state import Record, Struct
from headrace.kernel.tables import Keyed, KeyedRow, Touched, link, unlink


class Reported(KeyedRow):
    def __init__(self, key: Record, result: Record) -> None:
        super().__init__(key)
        self.members = 0  # below zero where more rows have left than entered
        self.result = result
        self.sign = 0
        self.time = 0
        self.chain = self.previous = self.next = 0  # among the groups of its partition that are `filled`


class Reports(Struct):
    """The kernel calls `change`. If the row is a candidate, it then stores the group's `result` and calls `offer`."""

    add: Callable[[int, int], None]
    remove: Callable[[int], None]
    clear: Callable[[int], None]
    emit: Emitter

    def __init__(self, key: type[Record], partition: type[Record], result: type[Record]) -> None:
        self.groups = Keyed(lambda: Reported(key(), result()))
        self.offered = Touched()
        self.emptied = Touched()
        self.filled = Keyed(lambda: Chain(partition()))  # the groups that a reset mark has to clear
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
        """In the partition `filled.probe`."""
        group = self.groups.rows[index]
        if not group.chain:
            group.chain = self.filled.find() or self.filled.add()
            link(self.groups.rows, self.filled.rows[group.chain], self.filled.rows[group.chain].last, index, 0)

    def unlist(self, group: Reported) -> None:
        if group.chain:
            unlink(self.groups.rows, self.filled.rows[group.chain], group)
            if not self.filled.rows[group.chain].first:
                self.filled.remove(group.chain)
            group.chain = 0

    def reset(self) -> None:
        """Empty the groups of the partition `filled.probe`."""
        chain = self.filled.find()
        index = self.filled.rows[chain].first if chain else 0
        while index:
            group = self.groups.rows[index]
            self.unlist(group)
            group.members = 0
            self.clear(index)
            self.emptied.add(index)
            index = group.next

    def end_step(self) -> None:
        for number in range(self.offered.count):
            group = self.groups.rows[self.offered.rows[number]]
            self.emit(group.result, group.sign, group.time)
        self.offered.clear()
        for number in range(self.emptied.count):
            index = self.emptied.rows[number]
            if not self.groups.rows[index].members and not self.lasting:
                self.clear(index)
                self.unlist(self.groups.rows[index])
                self.groups.remove(index)
        self.emptied.clear()
