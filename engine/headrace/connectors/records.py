"""Delimited text as records, the careful way: slow, but it takes anything, and knows each record's line."""

import re
from dataclasses import dataclass
from functools import cache

from headrace.connectors.streams import MAX_LINE_BYTES, count_lines

_LINE = re.compile(rb"([^\r\n]*)(?:\r\n|\r|\n)")
NULL_CELLS = (b"", b"null")  # unless they are quoted


@dataclass(frozen=True, slots=True)
class Record:
    line: int
    start: int  # its first byte
    cells: list[bytes | None]
    blank: bool = False  # it holds only delimiters
    fault: str = ""

    @property
    def texts(self) -> list[str]:
        return [(cell or b"").decode(errors="replace") for cell in self.cells]

    @property
    def width(self) -> int:
        """Without the empty cells at its end."""
        return next((size for size in range(len(self.cells), 0, -1) if self.cells[size - 1] is not None), 0)


@dataclass(frozen=True)
class Dialect:
    delimiter: bytes = b","
    bare: bool = False  # quotes and spaces are characters like any other

    @property
    def padding(self) -> bytes:
        return b"" if self.bare else b" \t".replace(self.delimiter, b"")


@cache
def _cell_pattern(dialect: Dialect) -> re.Pattern[bytes]:
    mark, pad = re.escape(dialect.delimiter), b"[%s]*+" % dialect.padding
    quoted = rb'%s"((?:[^"]++|"")*+)(?:"%s|(\Z))' % (pad, pad)
    return re.compile(rb'(?:%s|(?!%s")([^%s\r\n]*+))(%s|\r\n|\r|\n|\Z)' % (quoted, pad, mark, mark))


def split_records(
    data: bytes, dialect: Dialect, line: int = 1, ended: bool = True, most: int = -1
) -> tuple[list[Record], int]:
    """Of whole lines. It also gives how many bytes they took: an open quote waits, unless the input has `ended`."""
    records: list[Record] = []
    start, padding, delimiter = 0, dialect.padding, dialect.delimiter
    while len(records) != most and (found := _LINE.match(data, start)):
        text, end, lines = found[1], found.end(), 1
        if dialect.bare or b'"' not in text:
            cells = [None if (cell := each.strip(padding)) in NULL_CELLS else cell for each in text.split(delimiter)]
            record = Record(line, start, cells, not text.strip(delimiter + b" \t"))
        else:
            cells, stop = _quoted_cells(data, start, dialect)
            if stop is None and not ended and len(data) - start < MAX_LINE_BYTES:
                break
            if stop:
                record, end, lines = Record(line, start, cells), stop, count_lines(data[start:stop])
            else:
                fault = f"the quote that opens column {len(cells) + 1} is not closed at the end of its cell"
                record = Record(line, start, cells, fault=fault)
        records.append(record)
        start, line = end, line + lines
    return records, start


def _quoted_cells(data: bytes, start: int, dialect: Dialect) -> tuple[list[bytes | None], int | None]:
    """And where they end: None if a quote is open to the end of the data, and 0 if one closes amiss."""
    cells: list[bytes | None] = []
    while found := _cell_pattern(dialect).match(data, start):
        quoted, unclosed, plain, after = found.groups()
        if unclosed is not None:
            return cells, None
        if quoted is None:
            cells.append(None if (cell := plain.strip(dialect.padding)) in NULL_CELLS else cell)
        else:
            cells.append(quoted.replace(b'""', b'"'))
        start = found.end()
        if after != dialect.delimiter:
            return cells, start
    return cells, 0
