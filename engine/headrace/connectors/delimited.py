"""CSV, TSV and STREAM's data files. The scanner reads each regular block, and the careful way takes the rest."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial

import numpy as np
import pyarrow as pa

from headrace.connectors.blocks import Block
from headrace.connectors.chunks import Chunk, Job, Source, Target, make_chunk, settled_spelling
from headrace.connectors.layouts import fit_layout
from headrace.connectors.records import Record, split_records
from headrace.connectors.scanner.cells import SCANNER, Cells
from headrace.connectors.streams import ByteStream, count_lines, reading, require_text
from headrace.values.arrays import from_utf8
from headrace.values.problems import HeadraceError, plural, shorten
from headrace.values.types import STRING, TIMESTAMP, Kind, Type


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
            records, end = split_records(head, self._dialect, most=stream.sample + self._layout.after)
            rows = [record for record in records if record.line > self._layout.after]
            start = rows[0].start if rows else end
            self._line = 1 + count_lines(head[:start])
            stream.put_back(head[start:])
            self._settle_spelling(rows, head[start:])
        stream.blocks = min(4, 1 + len(self.picks.used) // 10)  # each column of each read has a fixed cost
        self._all_text = all(type_.kind == Kind.STRING for type_ in target.schema.values())
        self._has_beats = self.picks.time == 0 and not self._layout.header and 0 not in self.picks.fields.values()
        self._types = {index: self._type_of(index) for index in self.picks.used}

    def _type_of(self, index: int) -> Type:
        """A column that is wanted as two types is first read as text."""
        types = {self._target.schema[name] for name, column in self.picks.fields.items() if column == index}
        types |= {
            type_ for column, type_ in ((self.picks.time, TIMESTAMP), (self.picks.sign, STRING)) if column == index
        }
        return types.pop() if len(types) == 1 else STRING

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
            if block.regular and (end := block.whole_length):
                if end < len(data):
                    stream.put_back(data[end:])
                    block = Block(data[:end], self._dialect, line)
                line, more = line + block.line_count, False
                yield partial(self._read_block, block, stream.progress)
                continue
            records, end = split_records(data, self._dialect, line, stream.ended)
            stream.put_back(data[end:])
            line, more = line + count_lines(data[:end]), end < len(data)
            yield partial(self._read_records, records, stream.progress)

    def _read_block(self, block: Block, progress: float | None) -> Chunk:
        if SCANNER.ready_for(len(block.data)):
            cells = Cells(block.data, block.line_count, self._dialect, self._width)
            if (causes := self._causes_of(cells.odd)) is not None:
                return self._read_cells(block, cells, causes, progress)
        return self._read_records(split_records(block.data, self._dialect, block.line)[0], progress)

    def _causes_of(self, odd: Mapping[int, bytes]) -> dict[int, str] | None:
        """Why each record that is not blank is refused, by its start. None if one is to be read after all."""
        causes = {}
        for start, text in odd.items():
            if not self._is_blank(record := split_records(text, self._dialect)[0][0]):
                causes[start] = self._fault_of(record)
                if not causes[start]:
                    return None
        return causes

    def _read_cells(self, block: Block, cells: Cells, causes: Mapping[int, str], progress: float | None) -> Chunk:
        if causes:
            cells.restore(list(causes))
        starts = cells.starts
        refused = {int(starts.searchsorted(start)): cause for start, cause in causes.items()}
        columns = [cells.column(index, type_, self._spelling) for index, type_ in self._types.items()]
        return self._chunk(columns, lambda entry: block.line_at(starts[entry]), progress, refused)

    def _is_blank(self, record: Record) -> bool:
        """A program that quotes every cell writes a blank row as `"",""`."""
        return record.blank or (not self._all_text and not record.fault and set(record.cells) == {b""})

    def _read_records(self, records: Sequence[Record], progress: float | None) -> Chunk:
        records = [record for record in records if not self._is_blank(record)]
        rows, refused, beats = [], {}, []
        for entry, record in enumerate(records):
            if cause := self._fault_of(record):
                refused[entry] = cause
            elif self._is_beat(record):
                beats.append(entry)
            cells = [] if cause else record.cells
            rows.append(cells if len(cells) >= self._width else cells + [None] * self._width)
        columns = [_binary([row[index] for row in rows]) for index in self.picks.used]
        lines = [record.line for record in records]
        return self._chunk(columns, lines.__getitem__, progress, refused, beats)

    def _is_beat(self, record: Record) -> bool:
        return self._has_beats and len(record.cells) == 1 < self._width

    def _fault_of(self, record: Record) -> str:
        """Empty cells may trail a row or the header."""
        if record.fault or len(record.cells) == self._width or self._is_beat(record):
            return record.fault
        if record.width <= self._width and not any(self._layout.names[len(record.cells) :]):
            return ""
        shown = shorten(self._dialect.delimiter.decode().join(record.texts))
        return f"`{shown}` has {plural(len(record.cells), 'cell')}, not {self._width}"

    def _chunk(
        self,
        columns: Sequence[pa.Array],
        line_of: Callable[[int], int],
        progress: float | None,
        refused: dict[int, str],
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
