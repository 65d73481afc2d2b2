"""The cells of a block, found and read by the compiled functions beside this module."""

from itertools import takewhile
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
lazy import pyarrow.compute as pc

from headrace.connectors.records import Dialect
from headrace.connectors.scanner.numbers import NO_POINT, read_dates, read_doubles, read_scaled
from headrace.connectors.scanner.splitting import copy_texts, measure_texts, split
from headrace.connectors.spellings import Spelling
from headrace.connectors.vectors import Integers, bytes_of
from headrace.kernel.native.raw import HALF
from headrace.kernel.native.routines import Routines
from headrace.values import times
from headrace.values.arrays import from_numbers, from_utf8, room
from headrace.values.types import INT_MAX, LONG_MAX, Kind, Type

# So many bytes take about as long to read the careful way as the machine code does to load.
SCANNER = Routines([split, measure_texts, copy_texts, read_doubles, read_scaled, read_dates], worth_loading=2**18)
_OVERREACH = 128  # bytes that the functions may read past the end of a block
_POINTS = {"point": ord("."), "comma": ord(","), "": NO_POINT}
_PLACES = {"s": 6, "ms": 3, "us": 0}
_RANGES = {
    Kind.INT: (-INT_MAX, INT_MAX),
    Kind.LONG: (-LONG_MAX, LONG_MAX),
    Kind.TIMESTAMP: (times.EARLIEST, times.LATEST),
    Kind.INTERVAL: (-times.LONGEST, times.LONGEST),
}


class Cells:
    """Of whole lines, so many at most, in which each quote opens a cell, closes one, or is doubled."""

    def __init__(self, data: bytes, lines: int, dialect: Dialect, width: int) -> None:
        self._bare = dialect.bare
        self._data = room(len(data) + _OVERREACH, np.uint8)
        self._data[: len(data)], self._data[len(data) :] = np.frombuffer(data, np.uint8), ord("0")
        most = min(lines, len(data) // width) + 1
        spans, odd = room((width + 1) * most).reshape(width + 1, most), room(lines + 1)
        count = SCANNER.call(
            split, self._data, len(data), ord(dialect.delimiter), dialect.bare, width, most, spans, odd
        )
        self._spans = spans[:, :count]
        # The records that are left out, as they have too many cells or too few, or may be blank: each by its start.
        self.odd = {(start := span & HALF): data[start : start + (span >> 32)] for span in takewhile(bool, odd.data)}

    @property
    def starts(self) -> Integers:
        """The first byte of each row."""
        return self._spans[-1].copy()  # type: ignore[no-any-return]

    def restore(self, starts: list[int]) -> None:
        """Some of the odd records, as rows of nulls."""
        rows = np.zeros((len(self._spans), len(starts)), np.int64)
        rows[-1] = starts
        self._spans = np.ascontiguousarray(np.insert(self._spans, self.starts.searchsorted(starts), rows, axis=1))

    def column(self, index: int, type_: Type, spelling: Spelling) -> pa.Array:
        """Of that type if every cell is plainly one, and otherwise of bytes."""
        spans = self._spans[index]
        nulls = None if spans.min(initial=1) else spans == 0
        numbers = self._numbers(spans, type_, spelling) if type_.is_number or type_.is_time else None
        if numbers is not None:
            return from_numbers(numbers if nulls is None else np.where(nulls, 0, numbers), nulls, type_, copy=False)
        offsets = room(len(spans) + 2, np.int32)[:-1]
        data = room(SCANNER.call(measure_texts, spans, len(spans), offsets) + 8, np.uint8)
        SCANNER.call(copy_texts, self._data, spans, len(spans), data)
        texts = from_utf8(offsets, data, nulls).view(pa.binary())
        return texts if self._bare or ord('"') not in bytes_of(texts) else pc.replace_substring(texts, '""', '"')

    def _numbers(self, spans: Integers, type_: Type, spelling: Spelling) -> NDArray[Any] | None:
        numbers, point = room(len(spans)), _POINTS[spelling.decimal]
        column = (self._data, spans, len(spans), numbers)
        if spelling.nulls:
            return None
        if type_.is_floating:
            return numbers.view(np.float64) if SCANNER.call(read_doubles, *column, point) else None
        if type_.kind == Kind.TIMESTAMP and SCANNER.call(read_dates, *column, not spelling.zone):
            return numbers
        unit = spelling.unit if type_.kind == Kind.TIMESTAMP else "s"
        point, places = (NO_POINT, 0) if type_.is_integer else (point, _PLACES.get(unit))
        read = places is not None and SCANNER.call(read_scaled, *column, point, places, *_RANGES[type_.kind])
        return numbers if read else None
