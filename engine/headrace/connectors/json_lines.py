"""JSON Lines: an object or a list on each line. Arrow parses each block that is like the first rows."""

import json
import math
import re
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import pyarrow as pa
import pyarrow.json
lazy import pyarrow.compute as pc

from headrace.connectors.chunks import Chunk, Job, Source, Target, make_chunk, pick_by_name, settled_spelling
from headrace.connectors.rows import find_name, sign_column
from headrace.connectors.streams import ByteStream, count_lines, reading, require_text
from headrace.connectors.vectors import whole
from headrace.values.problems import plural, shorten
from headrace.values.types import TIMESTAMP

_SAMPLE_LINES = 1000
_ARROW_TYPES = {str: pa.string(), bool: pa.bool_(), int: pa.int64(), float: pa.float64()}
# A number too large for a double stays text, and so is refused rather than read as infinite.
_DECODER = json.JSONDecoder(parse_float=lambda text: text if math.isinf(number := float(text)) else number)


def numbered_lines(data: bytes, first: int) -> Iterator[tuple[int, bytes]]:
    """Those that are not blank."""
    return ((number, text) for number, text in enumerate(data.splitlines(), first) if text.strip())


def parse_line(text: bytes) -> Any:
    try:
        return _DECODER.decode(text.decode())
    except (ValueError, RecursionError) as error:
        cause = f"{error.msg} at character {error.colno}" if isinstance(error, json.JSONDecodeError) else str(error)
        raise ValueError(f"`{shorten(text.decode(errors='replace').strip())}` is not JSON: {cause.lower()}") from None


def require_lines(head: bytes) -> None:
    require_text(head)
    if re.match(rb"\s*(\[\s*\{|[\[{]\s*\n)", head):
        raise ValueError("it is one JSON document, but JSON Lines has a whole row on each line")


def sample_rows(head: bytes, most: int = _SAMPLE_LINES) -> dict[int, Any]:
    """By line, leaving out what is no object or list."""
    require_lines(head)
    rows = {}
    for number, text in numbered_lines(head, 1):
        try:
            if isinstance(row := parse_line(text), dict | list):
                rows[number] = row
        except ValueError:
            continue
        if len(rows) == most:
            break
    return rows


def keys_of(rows: Sequence[Any]) -> list[str]:
    return list(dict.fromkeys(key for row in rows if isinstance(row, dict) for key in row))


class JsonLines(Source):
    """A key that a row lacks is null, and a list holds the fields in order."""

    def __init__(self, stream: ByteStream, target: Target) -> None:
        self._stream, self._target, self.live = stream, target, stream.live
        with reading(stream.name):
            stream.put_back(head := stream.lines())
            sample = sample_rows(head)
            self.picks = pick_by_name(self._names(keys_of(list(sample.values()))), target)
            self._floating = {self.picks.fields[name] for name, type_ in target.schema.items() if type_.is_floating}
            rows = {line: self._cells(row) for line, row in sample.items() if isinstance(row, dict)}
            placed = [(f"{stream.name}, line {line}", row) for line, row in rows.items()]
            self._spelling = settled_spelling(target, self.picks, placed)
        self._schema = self._arrow_schema(list(rows.values()))

    def _names(self, keys: list[str]) -> list[str]:
        """A column that no early row has is a mistake only if there is some other that it could be."""
        target = self._target
        wanted = [*map(target.column_for, target.schema), *([sign_column(target.schema)] if target.relation else [])]
        wanted += [column] if (column := target.reading.time_column) and not target.time_field else []
        found = {name: find_name(name, keys) for name in wanted}
        spare = [key for key in keys if not any(find_name(name, [key]) for name in wanted)]
        absent = [name for name in map(target.column_for, target.schema) if not found[name] and not spare]
        return [*(key for key in keys if key in spare or any(key in each[:1] for each in found.values())), *absent]

    def _arrow_schema(self, rows: Sequence[dict[int, Any]]) -> pa.Schema | None:
        types = {index: self._target.schema[name] for name, index in self.picks.fields.items()}
        fields = []
        for index in self.picks.used:
            held, type_ = {type(row[index]) for row in rows} - {type(None)}, types.get(index, TIMESTAMP)
            if type_.is_floating and held <= {str, float}:  # whole numbers are text by now
                held = {float}
            elif held == {int, float}:
                held = {int if type_.is_integer else float}
            if len(held) > 1 or not held <= _ARROW_TYPES.keys():
                return None
            fields.append((self.picks.names[index], _ARROW_TYPES[next(iter(held), str)]))
        return pa.schema(fields)

    def close(self) -> None:
        self._stream.close()

    def jobs(self) -> Iterator[Job]:
        line = 1
        while data := self._stream.lines():
            yield partial(self._read, data, line, count := count_lines(data), self._stream.progress)
            line += count

    def _read(self, data: bytes, first: int, count: int, progress: float | None) -> Chunk:
        lines: Sequence[int] = range(first, first + count)
        refused = {}
        if (columns := self._parse(data, count)) is None:
            numbered, rows = dict(numbered_lines(data, first)), []
            for entry, text in enumerate(numbered.values()):
                try:
                    rows.append(self._cells(parse_line(text)))
                except ValueError as error:
                    rows.append({})
                    refused[entry] = str(error)
            lines, columns = list(numbered), {index: [row.get(index) for row in rows] for index in self.picks.used}

        def origin(entry: int) -> str:
            return f"{self._stream.name}, line {lines[entry]}"

        return make_chunk(columns, self._target, self.picks, self._spelling, origin, refused=refused, progress=progress)

    def _parse(self, data: bytes, count: int) -> dict[int, Any] | None:
        if self._schema is None or not data.startswith(b"{") or data.count(b"\n{") != count - 1:
            return None
        try:
            table = pyarrow.json.read_json(
                pa.BufferReader(data),
                pyarrow.json.ReadOptions(use_threads=False, block_size=len(data) + 1),
                pyarrow.json.ParseOptions(explicit_schema=self._schema, unexpected_field_behavior="ignore"),
            )
            table.validate(full=True)
        except pa.ArrowInvalid:
            return None
        sparse = (name for name in table.column_names if table[name].null_count)  # perhaps spelled otherwise there
        if len(table) != count or any(data.count(f'"{name}"'.encode()) < count for name in sparse):
            return None
        doubles = (column for column in table.columns if column.type == pa.float64())
        if any((pc.max(pc.abs(column)).as_py() or 0) >= 2**53 for column in doubles):  # digits may have been lost
            return None
        return dict(zip(self.picks.used, map(whole, table.columns), strict=True))

    def _cells(self, row: Any) -> dict[int, Any]:
        names, schema = self.picks.names, self._target.schema
        if isinstance(row, list) and len(row) == len(schema):
            return {self.picks.fields[name]: value for name, value in zip(schema, row, strict=True)}
        if not isinstance(row, dict):
            raise ValueError(f"a row is an object or a list of {plural(len(schema), 'value')}")
        cells = {}
        for index in self.picks.used:
            keys = [names[index]] if names[index] in row else find_name(names[index], row.keys() - set(names))
            cells[index] = row[keys[0]] if keys else "+" if index == self.picks.sign else None
            if index in self._floating and type(cells[index]) is int:  # it rounds, as it would in a CSV file
                cells[index] = str(cells[index])
        return cells
