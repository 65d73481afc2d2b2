"""One side of a join that reports what each row meets, as a step of its own, and never corrects what it has said."""

from collections.abc import Callable

from headrace.kernel.driver import Clock, Host
from headrace.kernel.row_store import RowStore
from headrace.kernel.state import Record, Rows, reserve
from headrace.operators.join.sides import Side
from headrace.operators.lanes import Line, Lines, Waiting
from headrace.values.wires import MINUS, PLUS, RESET


class MeetingSide(Side):
    """A stream's row enters and leaves again at once, and a reset mark follows it."""

    end_step: Callable[[], None]

    def __init__(self, host: Host, clock: Clock, own: RowStore, other: RowStore) -> None:
        super().__init__(host, own, other)
        self.clock = clock
        self.on_entering = True
        self.on_leaving = True

    def change(self, sign: int, time: int, keyed: bool) -> None:
        if sign:
            index = 0
            if self.keeps:
                index = self.own.add() if sign > 0 else self.own.take_out()
            self.report(index, sign, time, keyed)
            if self.keeps:
                return
            self.report(index, MINUS, self.clock.now, keyed)
        if self.on_entering or self.on_leaving:
            self.emit_own(self.own.row, RESET, time)

    def report(self, index: int, sign: int, time: int, keyed: bool) -> None:
        if self.on_entering if sign > 0 else self.on_leaving:
            met = self.partners(index, sign, time) if keyed else 0
            if self.outer and not met:
                self.emit_own(self.own.row, sign, time)
            self.end_step()

    def partners(self, index: int, sign: int, time: int) -> int:
        return self.meet(sign, time)


class RememberingSide(MeetingSide):
    """A row that leaves takes back just the pairs that it made."""

    def __init__(self, host: Host, clock: Clock, own: RowStore, other: RowStore) -> None:
        super().__init__(host, clock, own, other)
        values: type[Record] = type(other.row)
        self.met = Lines(lambda: Waiting(values()))
        self.lines = Rows(Line)  # by own row

    def partners(self, index: int, sign: int, time: int) -> int:
        reserve(self.lines, index + 1)
        line = self.lines[index]
        if sign < 0:
            count = line.length
            while line.first:
                self.emit_pair(self.own.row, self.met.pop(line).values, MINUS, time)
            return count
        other = self.other.first()
        while other:
            row = self.other.rows.rows[other]
            if self.matches(self.own.row, row.values, PLUS):
                self.met.append(line, row.values, time)
                self.emit_pair(self.own.row, row.values, PLUS, time)
            self.host.breathe()
            other = row.next
        return line.length
