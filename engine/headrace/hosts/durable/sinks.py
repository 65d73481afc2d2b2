"""What a table should hold, worked out from an output's rows. None of this touches a database."""

import math
from collections import deque
from collections.abc import Iterable
from itertools import repeat
from typing import Any

from headrace.hosts.durable.encoding import tupled
from headrace.runtime.batches import Emitted
from headrace.values.wires import PLUS

Row = tuple[Any, ...]


def as_key(row: Row) -> Row:
    """With one NaN object for all, which finds itself in a dictionary."""
    return tuple(as_key(cell) if type(cell) is tuple else cell if cell == cell else math.nan for cell in row)


def _rows_as_keys(emitted: Emitted) -> list[Row]:
    rows, types = emitted.raw_rows(), emitted.wire.schema.values()
    columns = zip(emitted.columns, types, strict=True)
    if any(type_.element or (type_.is_floating and _holds_nan(column)) for column, type_ in columns):
        return list(map(as_key, rows))
    return rows


def _holds_nan(column: Any) -> bool:
    return any(cell != cell for cell in column) if isinstance(column, list) else bool(column.is_nan().true_count)


class Sink:
    """Changes wait until their step is whole."""

    def __init__(self) -> None:
        self.added = 0  # rows, ever
        self._waiting: deque[tuple[int, int, Row]] = deque()  # the clock, the sign and the row

    def take(self, emitted: Emitted, ticked: bool) -> None:
        signs = _integers(emitted.signs) if emitted.wire.relation else repeat(PLUS)
        times = _integers(emitted.times) if ticked else repeat(0)
        self._waiting.extend(zip(times, signs, _rows_as_keys(emitted), strict=False))

    def settle(self, open_tick: int | None) -> None:
        """Apply all but the changes of a tick that is still open."""
        if open_tick is None:
            whole, self._waiting = self._waiting, deque()
        else:
            whole = deque()
            while self._waiting and self._waiting[0][0] < open_tick:
                whole.append(self._waiting.popleft())
        self._apply(whole)

    def _apply(self, changes: Iterable[tuple[int, int, Row]]) -> None:
        raise NotImplementedError

    @property
    def unwritten(self) -> bool:
        raise NotImplementedError

    def save(self) -> dict[str, Any]:
        return {"added": self.added, "waiting": list(self._waiting)}

    def restore(self, saved: dict[str, Any]) -> None:
        self.added = saved["added"]
        self._waiting = deque((time, sign, as_key(tupled(row))) for time, sign, row in saved["waiting"])


class Mirror(Sink):
    """Rows are numbered as they enter, and of equal rows the oldest leaves, so batch sizes make no difference."""

    def __init__(self) -> None:
        super().__init__()
        self.come: dict[int, Row] = {}  # since the table was last written
        self.gone: list[int] = []
        self._numbers: dict[Row, int | deque[int]] = {}  # most rows are there once, and a deque is large

    def _apply(self, changes: Iterable[tuple[int, int, Row]]) -> None:
        numbers = self._numbers
        for _, sign, row in changes:
            if sign > 0:
                self.added += 1
                self._add(self.added, row)
            elif held := numbers.pop(row, 0):
                if isinstance(held, deque):
                    copies, held = held, held.popleft()
                    if copies:
                        numbers[row] = copies
                if self.come.pop(held, None) is None:
                    self.gone.append(held)

    def _add(self, number: int, row: Row) -> None:
        self.come[number] = row
        if isinstance(held := self._numbers.setdefault(row, number), deque):
            held.append(number)
        elif held != number:
            self._numbers[row] = deque((held, number))

    def _held(self) -> list[tuple[int, Row]]:
        listed = ((row, held if isinstance(held, deque) else (held,)) for row, held in self._numbers.items())
        return [(number, row) for row, numbers in listed for number in numbers]

    @property
    def unwritten(self) -> bool:
        return bool(self.come or self.gone)

    def save(self) -> dict[str, Any]:
        return super().save() | {"rows": self._held()}

    def restore(self, saved: dict[str, Any]) -> None:
        """Every row is then still to be written: each run fills the table anew."""
        super().restore(saved)
        for number, row in sorted(saved["rows"]):
            self._add(number, as_key(tupled(row)))


class Appender(Sink):
    def __init__(self) -> None:
        super().__init__()
        self.rows: list[Row] = []  # the last of those `added`, which may not be in the table yet

    def _apply(self, changes: Iterable[tuple[int, int, Row]]) -> None:
        rows = [row for _, _, row in changes]
        self.rows += rows
        self.added += len(rows)

    @property
    def unwritten(self) -> bool:
        return bool(self.rows)

    def save(self) -> dict[str, Any]:
        return super().save() | {"rows": self.rows.copy()}

    def restore(self, saved: dict[str, Any]) -> None:
        super().restore(saved)
        self.rows = list(map(tupled, saved["rows"]))


def _integers(numbers: Any) -> Iterable[int]:
    plain: list[int] = numbers if isinstance(numbers, list) else numbers.tolist()
    return plain
