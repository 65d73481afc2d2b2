"""Whole lines of delimited text, and where their quotes and line ends are."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from headrace.connectors.records import Dialect
from headrace.connectors.streams import count_lines, line_breaks

_QUOTE = ord('"')


class Block:
    def __init__(self, data: bytes, dialect: Dialect, line: int = 1) -> None:
        self.data, self.dialect, self.line = data, dialect, line
        self._bytes = np.frombuffer(data, np.uint8)
        quoted = not dialect.bare and b'"' in data
        self._quotes = np.flatnonzero(self._bytes == _QUOTE) if quoted else np.empty(0, np.int64)

    @cached_property
    def regular(self) -> bool:
        """Each quote opens a cell, closes one, or is doubled. Place -1 is the last line's end, so serves as a start."""
        if not len(self._quotes):
            return True
        allowed = np.zeros(256, np.bool_)
        allowed[list(b'\r\n"' + self.dialect.delimiter)] = True
        return all(allowed.take(self._bytes.take(at)).all() for at in (self._quotes[::2] - 1, self._quotes[1::2] + 1))

    @property
    def whole_length(self) -> int:
        """Of a regular block, without a last record whose quote is still open."""
        if len(self._quotes) % 2 == 0:
            return len(self.data)
        return int(self._line_ends[self._quotes.searchsorted(self._line_ends) % 2 == 0].max(initial=0))

    @cached_property
    def _line_ends(self) -> NDArray[np.int64]:
        return np.flatnonzero(line_breaks(self.data)) + 1

    @cached_property
    def line_count(self) -> int:
        return count_lines(self.data)

    def line_at(self, place: int) -> int:
        return self.line + int(self._line_ends.searchsorted(place, "right"))
