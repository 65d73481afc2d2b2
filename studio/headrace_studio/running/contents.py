"""What a relation holds, netted from its changes many at a time, since row by row would hold a fast feed back."""

import threading
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa

from headrace.connectors.vectors import Integers, taken
from headrace.runtime.batches import Emitted
from headrace.values.arrays import from_numbers, numbers_of, raw_values, to_array
from headrace.values.types import INT, LONG, STRING
from headrace_studio.running.rows import ROWS_KEPT, Values, part_of, tail_of

_LEAST_NETTED, _MOST_BATCHES = 65_536, 256


class Contents:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._held: list[Emitted] = []  # at most one. Its signs count the copies of each row
        self._changes: list[Emitted] = []

    def add(self, changes: Emitted) -> None:
        with self._lock:
            self._changes.append(replace(changes, entries=(), times=(), order=()))
            if (waiting := _count(self._changes)) >= max(_LEAST_NETTED, _count(self._held)):
                self._net()
            elif len(self._changes) > _MOST_BATCHES:
                self._changes = [tail_of(self._changes, waiting)]

    def newest(self) -> tuple[list[Values], int]:
        """The newest rows, and how many there are in all."""
        with self._lock:
            self._net()
            if not self._held:
                return [], 0
            held = self._held[0]
        last, rows = part_of(held, slice(-ROWS_KEPT, None)), list[Values]()
        for values, copies in zip(reversed(last.raw_rows()), reversed(last.signs), strict=True):
            rows += [values] * min(copies, ROWS_KEPT - len(rows))
        return rows[::-1], int(np.sum(held.signs))

    def _net(self) -> None:
        if self._changes:
            batches = [*self._held, *self._changes]
            netted = _netted(tail_of(batches, _count(batches)))
            self._held, self._changes = [netted] if netted.count else [], []


def _count(batches: list[Emitted]) -> int:
    return sum(batch.count for batch in batches)


def _netted(changes: Emitted) -> Emitted:
    """Each distinct row that remains, in the order of entering. A row that leaves without being there is ignored."""
    kinds = _kinds(changes)
    order = np.argsort(kinds, kind="stable")
    starts = np.flatnonzero(np.diff(kinds[order], prepend=-1))
    ends = np.append(starts[1:], len(order)) - 1
    totals = np.cumsum(np.asarray(changes.signs)[order])
    floors = np.minimum(np.append(0, totals[ends[:-1]]), np.minimum.reduceat(totals, starts))  # where it has no copies
    absent = np.where(totals == np.repeat(floors, ends - starts + 1), np.arange(len(order)), -1)
    entered = np.clip(np.maximum.reduceat(absent, starts) + 1, starts, ends)
    copies = np.zeros(len(order), np.int64)
    copies[order[entered]] = totals[ends] - floors
    kept = np.flatnonzero(copies)
    signs: Any = copies[kept]
    return replace(changes, count=len(kept), columns=[taken(column, kept) for column in changes.columns], signs=signs)


def _kinds(rows: Emitted) -> Integers:
    """A number for each row, which equal rows share."""
    kinds, possible = np.zeros(rows.count, np.int64), 1
    for column, type_ in zip(rows.columns, rows.wire.schema.values(), strict=True):
        if possible > 2**31:
            kinds, possible = _codes(from_numbers(kinds, None, LONG))
        codes, count = _codes(to_array([*map(repr, raw_values(column, type_))], STRING) if type_.element else column)
        kinds, possible = kinds * count + codes, possible * count
    return kinds


def _codes(column: pa.Array) -> tuple[Integers, int]:
    encoded = column.dictionary_encode(null_encoding="encode")
    return numbers_of(encoded.indices, INT).astype(np.int64), len(encoded.dictionary)
