"""One side of a join: each row that enters or leaves it meets the rows that the other side holds under its key."""

from collections.abc import Callable

from headrace.kernel.driver import Host
from headrace.kernel.row_store import RowStore
from headrace.kernel.state import Record, Struct
from headrace.values.wires import MINUS, PLUS


class Side(Struct):
    """The kernel stores the row and its key in `own`, and the key in `other` too. Pairs are given own row first."""

    matches: Callable[[Record, Record, int], bool]
    emit_pair: Callable[[Record, Record, int, int], None]
    emit_own: Callable[[Record, int, int], None]  # beside nulls
    emit_other: Callable[[Record, int, int], None]

    def __init__(self, host: Host, own: RowStore, other: RowStore) -> None:
        self.host = host
        self.own = own
        self.other = other
        self.keeps = True  # a stream's rows only look the other side up
        self.triggers = True
        self.outer = False  # whether its rows show without a match
        self.other_outer = False

    def change(self, sign: int, time: int, keyed: bool) -> None:
        """A row whose key holds a null meets nothing."""
        index = 0
        if self.keeps:
            index = self.own.add() if sign > 0 else self.own.take_out()
            if not index:
                return
        if self.triggers:
            met = self.meet(sign, time) if keyed else 0
            if index:
                self.own.rows.rows[index].matches = met
            if self.outer and not met:
                self.emit_own(self.own.row, sign, time)

    def meet(self, sign: int, time: int) -> int:
        met, index = 0, self.other.first()
        while index:
            row = self.other.rows.rows[index]
            if self.matches(self.own.row, row.values, sign):
                met += 1
                if self.other_outer and not row.matches:
                    self.emit_other(row.values, MINUS, time)
                self.emit_pair(self.own.row, row.values, sign, time)
                row.matches += sign
                if self.other_outer and not row.matches:
                    self.emit_other(row.values, PLUS, time)
            self.host.breathe()
            index = row.next
        return met
