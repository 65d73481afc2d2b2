"""Columns that have types already: Parquet files, and Arrow, pandas and polars tables."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
lazy import pyarrow.parquet

from headrace.connectors.chunks import Chunk, Job, Source, Target, make_chunk, pick_by_name, settled_spelling
from headrace.connectors.rows import find_name
from headrace.connectors.spellings import Spelling
from headrace.connectors.streams import reading
from headrace.connectors.vectors import whole
from headrace.values.cells import named_values
from headrace.values.problems import shorten
from headrace.values.types import Kind

_CHUNK_ROWS = 2**17
_SAMPLE_ROWS = 1000
_NOT_ARROW = ("Object", "Int128", "UInt128")  # of the types of polars
Columns = Mapping[int, Any]


class _Columnar(Source):
    def __init__(self, name: str, target: Target, names: Sequence[str], count: int) -> None:
        self._name, self._target, self._count = name, target, count
        self.picks = pick_by_name(names, target)

    def _parts(self) -> Iterable[Columns]:
        raise NotImplementedError

    def _origin(self, start: int, entry: int) -> str:
        return f"{self._name}, row {start + entry + 1}"

    def jobs(self) -> Iterator[Job]:
        start, spelling = 0, None
        with reading(self._name):
            for columns in self._parts():
                spelling = spelling or self._spelling(columns)
                end = start + len(next(iter(columns.values())))
                yield partial(self._read, columns, spelling, start, end)
                start = end

    def _spelling(self, columns: Columns) -> Spelling:
        schema = self._target.schema
        plain = {index for name, index in self.picks.fields.items() if schema[name].kind == Kind.STRING}
        heads = {index: _texts(column[:_SAMPLE_ROWS]) for index, column in columns.items() if index not in plain}
        cells = [(self._origin(0, n), {index: text}) for index in heads for n, text in enumerate(heads[index])]
        return settled_spelling(self._target, self.picks, cells)

    def _read(self, columns: Columns, spelling: Spelling, start: int, end: int) -> Chunk:
        progress = end / self._count if self._count else None
        return make_chunk(columns, self._target, self.picks, spelling, partial(self._origin, start), progress=progress)


def _texts(column: Any) -> list[Any]:
    if isinstance(column, list):
        return column
    return list(column.to_pylist()) if "string" in str(column.type) else []


def open_parquet(path: Path) -> Any:
    path.open("rb").close()  # for the system's own words on a file that is not there
    return pyarrow.parquet.ParquetFile(pa.OSFile(str(path)), pre_buffer=False, buffer_size=2**20)


class Parquet(_Columnar):
    def __init__(self, path: Path, target: Target) -> None:
        with reading(str(path)):
            self._file = open_parquet(path)
            super().__init__(str(path), target, self._file.schema_arrow.names, self._file.metadata.num_rows)

    def _parts(self) -> Iterator[Columns]:
        used = {index: self.picks.names[index] for index in self.picks.used}
        for group in range(self._file.num_row_groups):  # given them all, Arrow keeps what it has read
            for rows in self._file.iter_batches(_CHUNK_ROWS // 2, [group], list(used.values()), use_threads=False):
                yield {index: rows.column(name) for index, name in used.items()}

    def close(self) -> None:
        self._file.close(force=True)


class Table(_Columnar):
    """Of an Arrow table or stream, a pandas or polars frame, a mapping of columns, or a list of rows."""

    def __init__(self, name: str, data: Any, target: Target) -> None:
        with reading(name):
            self._data = _tabular(data, target)
            names = list(self._data) if isinstance(self._data, dict) else self._data.schema.names
            super().__init__(name, target, names, 0)

    def _parts(self) -> Iterator[Columns]:
        used = self.picks.used
        if isinstance(self._data, dict):
            picked = {index: _column(self._data[self.picks.names[index]]) for index in used}
            if len(set(map(len, picked.values()))) > 1:
                raise ValueError("its columns differ in length")
            wholes: Iterable[Columns] = [picked]
        else:
            wholes = ({index: rows.column(index) for index in used} for rows in self._data)
        for columns in wholes:
            for start in range(0, len(columns[used[0]]), _CHUNK_ROWS):
                yield {index: whole(column[start : start + _CHUNK_ROWS]) for index, column in columns.items()}


def _tabular(data: Any, target: Target) -> Any:
    """Columns by name, or a reader of record batches."""
    library = type(data).__module__.partition(".")[0]
    if library in ("pandas", "polars") and hasattr(data, "to_frame"):
        data = data.to_frame()
    if library == "pandas" and hasattr(data, "columns"):
        if not data.columns.is_unique:
            repeated = {str(name) for name in data.columns[data.columns.duplicated()]}
            for name in (name for name in map(target.column_for, target.schema) if find_name(name, repeated)):
                raise ValueError(f"more than one column is called `{name}`")
        levels = {str(name): data.index.get_level_values(name) for name in data.index.names if name is not None}
        return levels | {str(name): column for name, column in data.items()}
    if library == "polars":
        return (data.collect() if hasattr(data, "collect") else data).to_dict()
    if library == "pyarrow" and hasattr(data, "scanner"):
        return data.scanner().to_reader()
    if isinstance(data, np.ndarray):
        return {name: data[name] for name in data.dtype.names} if data.dtype.names else _tabular(data.tolist(), target)
    if isinstance(data, list) and data and all(isinstance(part, pa.RecordBatch) for part in data):
        data = pa.Table.from_batches(data)
    if isinstance(data, pa.Table) and len(set(data.column_names)) == data.num_columns:
        return dict(zip(data.column_names, data.columns, strict=True))
    if hasattr(data, "__arrow_c_stream__"):
        return pa.RecordBatchReader.from_stream(data)
    if isinstance(data, Mapping):
        return {str(name): column for name, column in data.items()}
    if not isinstance(data, Iterable):
        raise ValueError(f"expected a table, a file's path or a list of rows, not {type(data).__name__}")
    rows = [_named(number, row, target) for number, row in enumerate(data, 1)]
    names = dict.fromkeys(name for row in rows for name in row) if rows else target.schema
    return {str(name): [row.get(name) for row in rows] for name in names}


def _named(number: int, row: Any, target: Target) -> Mapping[Any, Any]:
    if (named := named_values(row)) is not None:
        return named
    if not isinstance(row, list | tuple) or len(row) != len(target.schema):
        raise ValueError(f"row {number} is neither a mapping nor a list of {', '.join(target.schema)}")
    return dict(zip(target.schema, row, strict=True))


def _column(values: Any) -> Any:
    if isinstance(values, list | pa.Array | pa.ChunkedArray):
        return values
    if isinstance(values, str) or not hasattr(values, "__iter__"):
        raise ValueError(f"a column is a list of values, not `{shorten(repr(values))}`; put a single row in a list")
    kind = str(getattr(values, "dtype", ""))
    if type(values).__module__.startswith("polars"):
        return values.to_list() if kind in _NOT_ARROW else pa.chunked_array(values)
    if kind.startswith("period"):  # which Arrow would give as a bare count of periods
        values = values.array.to_timestamp()
    of_pandas = hasattr(values, "isna")
    try:
        return pa.array(values, from_pandas=of_pandas)
    except pa.ArrowException, OverflowError, TypeError:  # of mixed types
        return list(values.astype(object).where(~values.isna(), None) if of_pandas else values)
