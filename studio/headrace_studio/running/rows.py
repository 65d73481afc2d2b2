"""The latest rows of outputs. They stay in columns, and only those that are looked at become Python values."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import accumulate, repeat
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from headrace.runtime.batches import Emitted
from headrace.values.arrays import to_array
from headrace.values.types import Type
from headrace.values.wires import PLUS

ROWS_KEPT = 10_000
type Values = tuple[Any, ...]
_STAMPS = ("signs", "entries", "times", "order")
_PAGE = 32  # rows turned into values at once


class OutputRow(NamedTuple):
    order: int  # among the rows of all outputs
    stream: str
    time: int
    sign: int
    values: Values  # raw
    entry: int = 0  # how many input entries had been read


def part_of(emitted: Emitted, span: slice) -> Emitted:
    stamps: dict[str, Any] = {name: getattr(emitted, name)[span] for name in _STAMPS}
    columns = [column[span] for column in emitted.columns]
    return replace(emitted, count=len(range(emitted.count)[span]), columns=columns, **stamps)


def rows_of(emitted: Emitted) -> Iterator[OutputRow]:
    signs = map(int, emitted.signs) if emitted.wire.relation else repeat(PLUS)
    order, times, entries = (map(int, stamps) for stamps in (emitted.order, emitted.times, emitted.entries))
    return map(OutputRow, order, repeat(emitted.stream), times, signs, emitted.raw_rows(), entries)


def tail_of(batches: Sequence[Emitted], most: int = ROWS_KEPT) -> Emitted:
    """A copy of the last rows of some batches of one output, as one batch of Arrow columns."""
    wanted: list[Emitted] = []
    room = most
    for batch in reversed(batches):
        if room > 0:
            wanted.append(batch if batch.count <= room else part_of(batch, slice(-room, None)))
            room -= wanted[-1].count
    wanted.reverse()
    types = wanted[0].wire.schema.values()
    columns = [_joined([batch.columns[index] for batch in wanted], type_) for index, type_ in enumerate(types)]
    stamps: dict[str, Any] = {name: np.concatenate([getattr(batch, name) for batch in wanted]) for name in _STAMPS}
    return replace(wanted[0], count=most - room, columns=columns, **stamps)


def _joined(columns: Sequence[Any], type_: Type) -> pa.Array:
    if all(isinstance(column, list) for column in columns):
        return to_array([*column for column in columns], type_)
    return pa.concat_arrays([to_array(column, type_) for column in columns])


class Tails(dict[str, Emitted]):
    """The last rows of each output."""

    def add(self, batches: Iterable[Emitted]) -> None:
        for batch in batches:
            self[batch.stream] = tail_of([self[batch.stream], batch]) if batch.stream in self else batch


class OutputRows(Sequence[OutputRow]):
    """The last rows of some outputs together, in the order that they came out."""

    def __init__(self, batches: Iterable[Emitted] = (), most: int = ROWS_KEPT) -> None:
        self._batches = list(batches)
        self._starts = [0, *accumulate(batch.count for batch in self._batches)]
        self._length = min(most, self._starts[-1])
        self._pages: dict[tuple[int, int], list[OutputRow]] = {}

    def __len__(self) -> int:
        return self._length

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return [self[each] for each in range(self._length)[index]]
        place = int(self._places[index])
        number = bisect_right(self._starts, place) - 1
        page, line = divmod(place - self._starts[number], _PAGE)
        if (number, page) not in self._pages:
            span = slice(page * _PAGE, (page + 1) * _PAGE)
            self._pages[number, page] = list(rows_of(part_of(self._batches[number], span)))
        return self._pages[number, page][line]

    def __iter__(self) -> Iterator[OutputRow]:
        return iter(sorted([*rows_of(batch) for batch in self._batches])[-self._length :])

    @cached_property
    def _places(self) -> Any:
        if len(self._batches) < 2:
            return range(self._starts[-1] - self._length, self._starts[-1])
        return np.argsort(np.concatenate([batch.order for batch in self._batches]), kind="stable")[-self._length :]
