"""CSV, TSV and STREAM's data files. Arrow parses each block that is regular, and the careful way takes the rest."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from headrace.connectors.casts import without_null_words
from headrace.connectors.chunks import Chunk, Job, Source, Target, make_chunk, settled_spelling
from headrace.connectors.layouts import fit_layout
from headrace.connectors.records import NULL_CELLS, Dialect, Record, split_records
from headrace.connectors.streams import ByteStream, count_lines, reading, require_text
from headrace.connectors.vectors import Flags, Integers, offsets_of, taken, whole
from headrace.values.arrays import from_utf8
from headrace.values.problems import HeadraceError, plural, shorten
from headrace.values.types import Kind

_SAMPLE_RECORDS = 1000
_QUOTE, _FEED, _RETURN = b'"\n\r'
_NULL_WORDS = tuple(cell.decode() for cell in NULL_CELLS)


class Block:
    """Whole lines, and where their quotes and records are."""

    def __init__(self, data: bytes, dialect: Dialect, line: int) -> None:
        self.data, self.dialect, self.line = data, dialect, line
        self.bytes = np.frombuffer(data, np.uint8)
        quoted = not dialect.bare and b'"' in data
        self.quotes = np.flatnonzero(self.bytes == _QUOTE) if quoted else np.empty(0, np.int64)

    def _at(self, places: Integers, others: bytes = b"") -> Flags:
        """Whether a cell ends at each place. Place -1 is the last line's end, so it serves for the start."""
        table = np.zeros(256, np.bool_)
        table[list(b"\r\n" + self.dialect.delimiter + others)] = True
        return table.take(self.bytes.take(places))

    def _outside_quotes(self, places: Integers) -> Flags:
        flags: Flags = np.searchsorted(self.quotes, places) % 2 == 0
        return flags

    @property
    def regular(self) -> bool:
        """Each quote opens a cell, closes one, or is doubled."""
        return bool(self._at(self.quotes[::2] - 1, b'"').all() and self._at(self.quotes[1::2] + 1, b'"').all())

    @property
    def padded(self) -> bool:
        for pad in self.dialect.padding:
            if pad in self.data:
                places = np.flatnonzero(self.bytes == pad)
                if self._outside_quotes(places[self._at(places - 1) | self._at(places + 1)]).any():
                    return True
        return False

    @cached_property
    def line_ends(self) -> Integers:
        feeds = self.bytes == _FEED
        return np.flatnonzero(feeds | ((self.bytes == _RETURN) & ~np.append(feeds[1:], False))) + 1

    @cached_property
    def record_lines(self) -> Integers:
        """The line where each record starts, counted from 0, and where the next would."""
        return np.append(0, np.flatnonzero(self._outside_quotes(self.line_ends)) + 1)

    def start_of(self, record: int) -> int:
        line = self.record_lines[record]
        return int(self.line_ends[line - 1]) if line else 0

    def line_count(self) -> int:
        return count_lines(self.data) if b"\r" in self.data else int(np.count_nonzero(self.bytes == _FEED))


def first_lines(stream: ByteStream) -> bytes:
    """Enough to tell the layout by, without waiting long for a live source."""
    head = stream.lines()
    while not stream.ended and count_lines(head.strip()) < (1 if stream.live else 100) and len(head) < 2**24:
        stream.put_back(head)
        head = stream.lines(more=True)
    require_text(head)
    return head


class Delimited(Source):
    def __init__(self, stream: ByteStream, target: Target) -> None:
        self._stream, self._target, self.live = stream, target, stream.live
        with reading(stream.name):
            head = first_lines(stream)
            self._layout, self.picks = fit_layout(head, target)
            self.notice = self._layout.doubt and f"{stream.name}: {self._layout.doubt}"
            self._dialect, self._width = self._layout.dialect, len(self._layout.names)
            records, end = split_records(head, self._dialect, most=_SAMPLE_RECORDS + self._layout.after)
            rows = [record for record in records if record.line > self._layout.after]
            start = rows[0].start if rows else end
            self._line = 1 + count_lines(head[:start])
            stream.put_back(head[start:])
            self._settle_spelling(rows, head[start:])
        self._all_text = all(type_.kind == Kind.STRING for type_ in target.schema.values())
        self._has_beats = self.picks.time == 0 and not self._layout.header and 0 not in self.picks.fields.values()

    def _settle_spelling(self, rows: Sequence[Record], body: bytes) -> None:
        def settle(records: Sequence[Record]) -> None:
            fitting = (record for record in records if len(record.cells) >= self._width >= record.width)
            sample = [(self._origin(record.line), dict(enumerate(record.texts))) for record in fitting]
            usual = "" if self._dialect.delimiter == b";" else "point"
            self._spelling = settled_spelling(self._target, self.picks, sample, usual)

        try:
            settle(rows)
        except HeadraceError:  # a later row may yet settle it
            settle(split_records(body, self._dialect, self._line)[0])

    def close(self) -> None:
        self._stream.close()

    def _origin(self, line: int) -> str:
        return f"{self._stream.name}, line {line}"

    def jobs(self) -> Iterator[Job]:
        stream, line, more = self._stream, self._line, False
        while data := stream.lines(more):
            block = Block(data, self._dialect, line)
            if block.regular and len(block.quotes) % 2 and (end := block.start_of(-1)):
                stream.put_back(data[end:])
                block = Block(data := data[:end], self._dialect, line)
            if block.regular and not len(block.quotes) % 2:
                line, more = line + block.line_count(), False
                yield partial(self._read_block, block, stream.progress)
                continue
            records, end = split_records(data, self._dialect, line, stream.ended)
            stream.put_back(data[end:])
            line, more = line + count_lines(data[:end]), end < len(data)
            yield partial(self._read_records, records, stream.progress)

    def _read_block(self, block: Block, progress: float | None) -> Chunk:
        padded = block.padded
        if (padded and len(block.quotes)) or (columns := self._parse(block)) is None:
            return self._read_records(split_records(block.data, self._dialect, block.line)[0], progress)
        if padded:
            pad = self._dialect.padding.decode()
            trimmed = (pc.ascii_trim(column.view(pa.string()), pad).view(pa.binary()) for column in columns)
            columns = [without_null_words(column, _NULL_WORDS) for column in trimmed]
        kept: Sequence[int] | Integers = range(len(columns[0]))
        if blanks := self._blank_records(block, columns):
            kept = indexes = np.delete(np.arange(len(kept)), blanks)
            columns = [taken(column, indexes) for column in columns]
        return self._chunk(columns, lambda entry: block.line + int(block.record_lines[kept[entry]]), progress)

    def _parse(self, block: Block) -> list[pa.Array] | None:
        """None where some record has too many cells or too few."""
        names = [str(index) for index in range(self._width)]
        if block.data.startswith(b"\xef\xbb\xbf"):  # Arrow would drop it, and only from the start of a block
            return None
        try:
            table = pyarrow.csv.read_csv(
                pa.BufferReader(block.data),
                pyarrow.csv.ReadOptions(use_threads=False, block_size=len(block.data) + 1, column_names=names),
                pyarrow.csv.ParseOptions(
                    delimiter=self._dialect.delimiter.decode(),
                    quote_char='"' if len(block.quotes) else False,
                    newlines_in_values=bool(len(block.quotes)),
                    ignore_empty_lines=False,
                ),
                pyarrow.csv.ConvertOptions(
                    column_types=dict.fromkeys(names, pa.binary()),
                    include_columns=[names[index] for index in self.picks.used],
                    null_values=_NULL_WORDS,
                    strings_can_be_null=True,
                    quoted_strings_can_be_null=False,
                ),
            )
        except pa.ArrowInvalid:
            return None
        return list(map(whole, table.columns))

    def _blank_records(self, block: Block, columns: Sequence[pa.Array]) -> list[int]:
        empty = np.ones(len(columns[0]), np.bool_)
        for offsets in map(offsets_of, columns):
            empty &= offsets[1:] == offsets[:-1]
            if not empty.any():
                return []
        indexes = np.flatnonzero(empty).tolist()
        texts = {index: block.data[block.start_of(index) : block.start_of(index + 1)] for index in indexes}
        return [index for index, text in texts.items() if self._is_blank(split_records(text, self._dialect)[0][0])]

    def _is_blank(self, record: Record) -> bool:
        """A program that quotes every cell writes a blank row as `"",""`."""
        return record.blank or (not self._all_text and not record.fault and set(record.cells) == {b""})

    def _read_records(self, records: Sequence[Record], progress: float | None) -> Chunk:
        records = [record for record in records if not self._is_blank(record)]
        rows, refused, beats = [], {}, []
        for entry, record in enumerate(records):
            cells = record.cells
            if record.fault or len(cells) != self._width:
                if self._has_beats and len(cells) == 1 and not record.fault:
                    beats.append(entry)
                elif record.fault or not self._fits(record):
                    refused[entry], cells = record.fault or self._misfit(record), []
                cells = cells + [None] * self._width
            rows.append(cells)
        columns = [_binary([row[index] for row in rows]) for index in self.picks.used]
        lines = [record.line for record in records]
        return self._chunk(columns, lines.__getitem__, progress, refused, beats)

    def _fits(self, record: Record) -> bool:
        """Empty cells may trail a row or the header."""
        return record.width <= self._width and not any(self._layout.names[len(record.cells) :])

    def _misfit(self, record: Record) -> str:
        shown = shorten(self._dialect.delimiter.decode().join(record.texts))
        return f"`{shown}` has {plural(len(record.cells), 'cell')}, not {self._width}"

    def _chunk(
        self,
        columns: Sequence[pa.Array],
        line_of: Callable[[int], int],
        progress: float | None,
        refused: dict[int, str] | None = None,
        beats: Sequence[int] = (),
    ) -> Chunk:
        return make_chunk(
            dict(zip(self.picks.used, columns, strict=True)),
            self._target,
            self.picks,
            self._spelling,
            lambda entry: self._origin(line_of(entry)),
            refused=refused,
            beats=beats,
            progress=progress,
        )


def _binary(cells: Sequence[bytes | None]) -> pa.Array:
    present = [cell or b"" for cell in cells]
    nulls = np.array([cell is None for cell in cells], np.bool_)
    return from_utf8(np.cumsum([0, *map(len, present)]), b"".join(present), nulls).view(pa.binary())
