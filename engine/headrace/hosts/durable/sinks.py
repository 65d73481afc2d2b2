"""What a table should hold, worked out from an output's rows. None of this touches a database."""

import math
from collections import deque
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa

from headrace.connectors.vectors import taken, whole
from headrace.hosts.durable.encoding import tupled
from headrace.runtime.batches import Emitted
from headrace.values.arrays import from_numbers, numbers_of
from headrace.values.types import LONG

Row = tuple[Any, ...]
Change = tuple[int, int, Row]  # the clock; the number of a row that enters, or 0 where it leaves; the row
_MANY_CHANGES = 2000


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


def _without_passing_rows(emitted: Emitted, ticked: bool) -> tuple[Emitted, Any]:
    """Most rows of a busy relation enter and leave again within one batch. It also gives the places of the others."""
    places, signs = np.arange(emitted.count), np.asarray(emitted.signs)
    names = [str(number) for number in range(len(emitted.columns))]
    table = pa.table([*emitted.record_batch().columns, from_numbers(places, None, LONG)], [*names, "place"])
    equals = table.group_by(names, use_threads=False).aggregate([("place", each) for each in ("min", "max", "count")])
    first, last, count = (numbers_of(whole(equals[f"place_{each}"]), LONG) for each in ("min", "max", "count"))
    passing = (count == 2) & (signs[first] > 0) & (signs[last] < 0)
    if ticked:  # the last tick may still be open
        passing &= np.asarray(emitted.times)[last] < emitted.times[-1]
    places = np.delete(places, np.concatenate([first[passing], last[passing]]))
    return replace(emitted, columns=[taken(whole(table[name]), places) for name in names]), places


class Sink:
    """Changes wait until their step is whole."""

    def __init__(self) -> None:
        self.added = 0  # rows, ever
        self._waiting: deque[Change] = deque()

    def take(self, emitted: Emitted, ticked: bool) -> None:
        entering = np.asarray(emitted.signs) > 0 if emitted.wire.relation else np.ones(emitted.count, np.bool_)
        numbers = (self.added + np.cumsum(entering)) * entering
        times = np.asarray(emitted.times) if ticked else np.zeros(emitted.count, np.int64)
        self.added += int(entering.sum())
        nested = any(type_.is_composite for type_ in emitted.wire.schema.values())
        if emitted.wire.relation and emitted.count >= _MANY_CHANGES and not nested:
            emitted, places = _without_passing_rows(emitted, ticked)
            numbers, times = numbers[places], times[places]
        self._waiting.extend(zip(times.tolist(), numbers.tolist(), _rows_as_keys(emitted), strict=True))

    def settle(self, open_tick: int | None) -> None:
        """Apply all but the changes of a tick that is still open."""
        if open_tick is None:
            ready, self._waiting = self._waiting, deque()
        else:
            ready = deque()
            while self._waiting and self._waiting[0][0] < open_tick:
                ready.append(self._waiting.popleft())
        self._apply(ready)

    def _apply(self, changes: Iterable[Change]) -> None:
        raise NotImplementedError

    @property
    def unwritten(self) -> bool:
        raise NotImplementedError

    def save(self) -> dict[str, Any]:
        return {"added": self.added, "waiting": list(self._waiting)}

    def restore(self, saved: dict[str, Any]) -> None:
        self.added = saved["added"]
        self._waiting = deque((time, number, as_key(tupled(row))) for time, number, row in saved["waiting"])


class Mirror(Sink):
    """Rows are numbered as they enter, and of equal rows the newest leaves, so batch sizes make no difference."""

    def __init__(self) -> None:
        super().__init__()
        self.come: dict[int, Row] = {}  # since the table was last written
        self.gone: list[int] = []
        self._numbers: dict[Row, list[int]] = {}

    def _apply(self, changes: Iterable[Change]) -> None:
        for _, number, row in changes:
            if number:
                self.come[number] = row
                self._numbers.setdefault(row, []).append(number)
            elif copies := self._numbers.get(row):
                if self.come.pop(number := copies.pop(), None) is None:
                    self.gone.append(number)
                if not copies:
                    del self._numbers[row]

    @property
    def unwritten(self) -> bool:
        return bool(self.come or self.gone)

    def save(self) -> dict[str, Any]:
        return super().save() | {"rows": [(number, row) for row, copies in self._numbers.items() for number in copies]}

    def restore(self, saved: dict[str, Any]) -> None:
        """Every row is then still to be written: each run fills the table anew."""
        super().restore(saved)
        self._apply((0, number, as_key(tupled(row))) for number, row in sorted(saved["rows"]))


class Appender(Sink):
    def __init__(self) -> None:
        super().__init__()
        self.rows: list[Row] = []  # the last of those that are `settled`, which may not be in the table yet

    @property
    def settled(self) -> int:
        return self.added - len(self._waiting)

    def _apply(self, changes: Iterable[Change]) -> None:
        self.rows += [row for _, _, row in changes]

    @property
    def unwritten(self) -> bool:
        return bool(self.rows)

    def save(self) -> dict[str, Any]:
        return super().save() | {"rows": self.rows.copy()}

    def restore(self, saved: dict[str, Any]) -> None:
        super().restore(saved)
        self.rows = list(map(tupled, saved["rows"]))
