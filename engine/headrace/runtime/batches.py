"""What goes into a running application, and what comes out."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from headrace.kernel.driver import NO_SOURCE
from headrace.kernel.program import Column
from headrace.values.arrays import arrow_schema, raw_values, to_array
from headrace.values.cells import to_python
from headrace.values.problems import HeadraceError
from headrace.values.types import Schema
from headrace.values.wires import Wire

Integers = NDArray[np.int64]


@dataclass(frozen=True)
class Rejection:
    """A row on the error stream."""

    node: str
    cause: str
    entry: int = 0  # the number of the input entry being read, from 1
    origin: str = ""  # "trades.csv, line 4"
    row: Mapping[str, Any] | None = None  # that entry's fields, as Python values, where they could be read

    def __str__(self) -> str:
        return ": ".join(filter(None, [self.origin, self.node, self.cause]))


class RowsRejected(HeadraceError):
    def __init__(
        self, rejections: Sequence[Rejection], count: int = 0, results: Mapping[str, pa.Table] | None = None
    ) -> None:
        self.rejections = list(rejections)
        self.count = count or len(rejections)
        self.results = results or {}
        super().__init__("\n".join([*map(str, rejections[:5]), rejected_summary(self.count)]))

    def __reduce__(self) -> tuple[Any, ...]:
        """So that it can come back from a pool of processes."""
        return type(self), (self.rejections, self.count, self.results)


def rejected_summary(count: int) -> str:
    return f"{count} row{'' if count == 1 else 's'} rejected"


@dataclass(frozen=True)
class Batch:
    """Input entries, in the order to play them. An entry is the next row of one of the streams, or has no row."""

    rows: Mapping[str, pa.RecordBatch]  # by input; exactly of its schema
    sources: Integers | None = None  # of each entry: an index into `rows`, or NO_SOURCE. Not needed for one stream
    times: Integers | None = None  # of each entry: where it moves the clock first. The clock never goes back
    signs: Mapping[str, Integers] = field(default_factory=dict)  # of each row of a relation; `+` where left out
    refused: Mapping[int, tuple[str, str]] = field(default_factory=dict)  # an entry with no row: its input, and why
    origin: Callable[[int], str] = lambda _: ""  # where an entry came from

    def __len__(self) -> int:
        return sum(map(len, self.rows.values())) if self.sources is None else len(self.sources)

    @cached_property
    def _entries_of(self) -> dict[int, Integers]:
        """Of each source."""
        return {source: np.flatnonzero(self.sources == source) for source in (*range(len(self.rows)), NO_SOURCE)}

    def _span(self, source: int, start: int, stop: int) -> slice:
        """Which of a source's rows some entries are."""
        return slice(*((start, stop) if self.sources is None else self._entries_of[source].searchsorted((start, stop))))

    def cut(self, size: int) -> Iterator[Batch]:
        """Into batches of at most `size` entries."""
        return (self.between(start, min(start + size, len(self))) for start in range(0, len(self), size))

    def between(self, start: int, stop: int) -> Batch:
        """The entries from one up to another."""
        if (start, stop) == (0, len(self)):
            return self
        spans = {name: self._span(source, start, stop) for source, name in enumerate(self.rows)}
        absent = self._entries_of[NO_SOURCE][self._span(NO_SOURCE, start, stop)].tolist() if self.refused else ()
        return Batch(
            {name: rows[spans[name]] for name, rows in self.rows.items()},
            None if self.sources is None else self.sources[start:stop],
            None if self.times is None else self.times[start:stop],
            {name: signs[spans[name]] for name, signs in self.signs.items()},
            {entry - start: self.refused[entry] for entry in absent if entry in self.refused},
            lambda entry: self.origin(start + entry),
        )

    def row_at(self, entry: int) -> tuple[str, int] | None:
        """An entry's input, and its index among that input's rows."""
        if (source := 0 if self.sources is None else int(self.sources[entry])) == NO_SOURCE:
            return None
        return list(self.rows)[source], int(self._span(source, entry, entry).start)

    def fields_at(self, entry: int, schema_of: Callable[[str], Schema]) -> dict[str, Any] | None:
        """An entry's row, as Python values."""
        if not (found := self.row_at(entry)):
            return None
        schema, row = schema_of(found[0]), self.rows[found[0]].slice(found[1], 1)
        return python_row([column[0] for column in map(raw_values, row.columns, schema.values())], schema)


def python_row(raws: Sequence[Any], schema: Schema) -> dict[str, Any]:
    return dict(zip(schema, map(to_python, raws, schema.values()), strict=True))


@dataclass(slots=True)
class Emitted:
    """Some rows of one output, in the order that they came out."""

    stream: str
    wire: Wire
    count: int
    columns: Sequence[Column]
    signs: Sequence[int] = ()  # of a relation
    entries: Sequence[int] = ()  # how many input entries had been read. These three are empty without stamps
    times: Sequence[int] = ()  # the clock
    order: Sequence[int] = ()  # among the rows of all outputs

    def raw_rows(self) -> list[tuple[Any, ...]]:
        return list(zip(*map(raw_values, self.columns, self.wire.schema.values()), strict=True))

    def record_batch(self) -> pa.RecordBatch:
        arrays = list(map(to_array, self.columns, self.wire.schema.values()))
        return pa.RecordBatch.from_arrays(arrays, schema=arrow_schema(self.wire.schema))
