"""A relation of one row for each group, brought up to date at the end of each step."""

from collections.abc import Callable

from headrace.kernel.driver import Clock
from headrace.kernel.site import Emitter
from headrace.kernel.state import Record, Struct
from headrace.kernel.tables import Keyed, KeyedRow, Touched
from headrace.values.wires import MINUS, PLUS


class Group(KeyedRow):
    def __init__(self, key: Record, result: Record) -> None:
        super().__init__(key)
        self.members = 0
        self.result = result
        self.shown = False  # whether the output holds `result`


class Groups(Struct):
    add: Callable[[int, int], None]
    remove: Callable[[int], None]
    clear: Callable[[int], None]
    compute: Callable[[int, Record], bool]  # a group's `result`; false if it is not to be shown
    emit: Emitter

    def __init__(self, clock: Clock, key: type[Record], result: type[Record]) -> None:
        self.clock = clock
        self.groups = Keyed(lambda: Group(key(), result()))
        self.touched = Touched()
        self.result = result()
        self.lasting = False  # whether a function remembers rows that have left, so that no group can go
        self.arrivals = 0

    def change(self, sign: int) -> None:
        index = self.groups.find() or self.groups.add()
        group = self.groups.rows[index]
        if sign > 0:
            self.arrivals += 1
            group.members += 1
            self.add(index, self.arrivals)
        elif group.members:
            group.members -= 1
            self.remove(index)
        self.touched.add(index)

    def end_step(self) -> None:
        for number in range(self.touched.count):
            index = self.touched.rows[number]
            group = self.groups.rows[index]
            shown = group.members > 0 and self.compute(index, group.key)
            if not (shown and group.shown and group.result.equals(self.result)):
                if group.shown:
                    self.emit(group.result, MINUS, self.clock.now)
                group.shown = shown
                if shown:
                    group.result.copy(self.result)
                    self.emit(group.result, PLUS, self.clock.now)
            if not group.members and not self.lasting:
                self.clear(index)
                self.groups.remove(index)
        self.touched.clear()
