"""The body of an enqueue as batches. Whatever is wrong with a line, the lines around it go through."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import batched
from typing import Any

import numpy as np

from headrace.connectors.chunks import Chunk, Reading, Source, Target, make_chunk, pick_by_name
from headrace.connectors.delimited import Delimited
from headrace.connectors.json_lines import JsonLines, numbered_lines, parse_line
from headrace.connectors.records import Dialect, Record, split_records
from headrace.connectors.rows import RowReader, find_name, sign_column
from headrace.connectors.spellings import Spelling
from headrace.connectors.streams import HeldBytes, count_lines
from headrace.connectors.vectors import bytes_of
from headrace.connectors.writers import csv_header
from headrace.hosts.driving import Driver
from headrace.hosts.merging import interleaved
from headrace.hosts.tracks import batch_of
from headrace.kernel.driver import NO_SOURCE
from headrace.runtime.batches import Batch
from headrace.values.pages import keep_freed_pages
from headrace.values.problems import HeadraceError, unknown

_FEW_BYTES = 1024  # which are quicker to read a line at a time
_LINES_AT_ONCE = 2**15
_COMMAS = Dialect()
Entry = tuple[str, Sequence[Any]]  # an input, and a value for each field followed by the sign


@dataclass(frozen=True)
class Lines:
    """Whole lines."""

    data: bytes
    stream: str = ""  # if blank, each line names its own
    json: bool = False
    first: int = 1  # the number of the first
    header: str = ""  # the CSV line that names the columns, which is not among them


def line_of(origin: str) -> int:
    return int(origin.rpartition(" ")[2])


class Intake:
    def __init__(self, driver: Driver) -> None:
        keep_freed_pages()
        self._targets: dict[str, Target] = {}
        for name, declared in driver.inputs.items():
            reading = Reading(
                header="yes",
                delimiter="comma",
                decimal="point",
                time_unit=declared.time_unit,
                time_column=driver.time_fields.get(name, ""),
            )
            self._targets[name] = Target(declared.types, declared.relation, reading, driver.needs_clock)
        self._readers = {name: RowReader(target.schema) for name, target in self._targets.items()}

    def with_header(self, lines: Lines) -> Lines:
        """The first line is one if it names every field, or several: the columns may then not be taken in order."""
        if lines.json or not lines.stream or not (records := split_records(lines.data, _COMMAS, most=1))[0]:
            return lines
        ([record], end), schema = records, self._targets[lines.stream].schema
        if sum(bool(find_name(field, record.texts)) for field in schema) < min(2, len(schema)):
            return lines
        header = lines.data[:end].decode(errors="replace").strip()
        return replace(lines, data=lines.data[end:], first=lines.first + count_lines(lines.data[:end]), header=header)

    def batches(self, lines: Lines) -> Iterator[Batch]:
        """Raises `HeadraceError`, at once, for a header that does not fit."""
        if lines.header or (lines.stream and len(lines.data) > _FEW_BYTES and not self._targets[lines.stream].relation):
            try:
                return self._in_bulk(lines)
            except HeadraceError as error:
                if lines.header:  # a sender has no feed whose settings could help
                    raise HeadraceError(str(error).partition(" The feed's")[0].rstrip(".")) from None
        return self._line_by_line(lines)

    def _in_bulk(self, lines: Lines) -> Iterator[Batch]:
        target = self._targets[lines.stream]
        source: Source
        if lines.json:
            source, skipped = JsonLines(HeldBytes(b"", lines.data), target), 0
        else:
            header = f"{lines.header}\n".encode() if lines.header else bytes_of(csv_header(target.schema)).tobytes()
            source, skipped = Delimited(HeldBytes(header, lines.data), target), count_lines(header)
        chunks = (job() for job in source.jobs())
        shifted = (replace(each, origin=partial(_shifted, each, lines.first - 1 - skipped)) for each in chunks)
        return (batch_of(lines.stream, chunk)[0] for chunk in shifted)

    def _line_by_line(self, lines: Lines) -> Iterator[Batch]:
        read: Any = self._json if lines.json else self._csv
        numbered: Iterator[Any] = numbered_lines(lines.data, lines.first) if lines.json else _numbered_records(lines)
        for some in batched(numbered, _LINES_AT_ONCE, strict=False):
            entries: list[Entry | str] = []
            for _, line in some:
                try:
                    entries.append(read(lines.stream, line))
                except ValueError as error:
                    entries.append(str(error))
            yield self._mixed(lines.stream, entries, [number for number, _ in some])

    def _csv(self, stream: str, record: Record) -> Entry:
        if record.fault:
            raise ValueError(record.fault)
        try:
            cells = [None if cell is None else cell.decode() for cell in record.cells]
        except UnicodeDecodeError:
            raise ValueError("it is not UTF-8 text") from None
        stream = stream or self._named(cells.pop(0))
        if len(cells) == 1 < len(self._targets[stream].schema) and set(cells[0] or "") & set(";\t|"):
            raise ValueError("its cells must be separated by commas")
        target, sign = self._targets[stream], None
        while len(cells) > len(target.schema) and cells[-1] is None and cells[0] not in ("+", "-"):
            cells.pop()
        if target.relation and len(cells) == len(target.schema) + 1:
            sign = cells.pop(0 if cells[0] in ("+", "-") else -1)
        return stream, [*self._readers[stream].in_order(cells), sign or "+"]

    def _json(self, stream: str, text: bytes) -> Entry:
        row, sign = parse_line(text), "+"
        if not stream:
            if not isinstance(row, dict) or "row" not in row:
                raise ValueError('with no stream named, a line looks like {"stream": "Name", "row": {...}}')
            stream, row, sign = self._named(row.get("stream")), row["row"], row.get("sign", sign)
        if (target := self._targets[stream]).relation and isinstance(row, dict):
            sign = row.pop(sign_column(target.schema), sign)
        if sign != "+" and not target.relation:
            raise ValueError(f"{stream} is a stream, and only a relation's rows can leave")
        return stream, [*self._readers[stream].in_order(row), sign]

    def _named(self, name: object) -> str:
        if not isinstance(name, str) or name not in self._targets:
            raise ValueError(
                f"with no stream named, each line names its own: {unknown('input', str(name), self._targets)}"
            )
        return name

    def _mixed(self, stream: str, entries: Sequence[Entry | str], lines: Sequence[int]) -> Batch:
        rows, refused = defaultdict(list), []
        for entry in entries:
            if isinstance(entry, str):
                refused.append((stream, entry))
            else:
                rows[entry[0]].append(entry[1])
        batches = [batch_of(name, self._chunk(name, rows[name]))[0] for name in rows]
        batches.append(Batch({}, np.full(len(refused), NO_SOURCE), refused=dict(enumerate(refused))))
        numbers = {name: number for number, name in enumerate(rows)}
        owners = np.array([len(rows) if isinstance(entry, str) else numbers[entry[0]] for entry in entries])
        mixed = batches[0] if len(batches[0]) == len(entries) else interleaved(batches, owners)
        return replace(mixed, origin=lambda entry: f"line {lines[entry]}")

    def _chunk(self, stream: str, rows: Sequence[Sequence[Any]]) -> Chunk:
        target = self._targets[stream]
        picks = pick_by_name([*target.schema, sign_column(target.schema)], target)
        columns = {index: [row[index] for row in rows] for index in picks.used}
        return make_chunk(columns, target, picks, Spelling(target.reading.time_unit), str)


def _numbered_records(lines: Lines) -> Iterator[tuple[int, Record]]:
    data, line = lines.data, lines.first
    while data:
        records, end = split_records(data, _COMMAS, line, most=_LINES_AT_ONCE)
        yield from ((record.line, record) for record in records if not record.blank)
        data, line = data[end:], line + count_lines(data[:end])


def _shifted(chunk: Chunk, by: int, entry: int) -> str:
    return f"line {line_of(chunk.origin(entry)) + by}"
