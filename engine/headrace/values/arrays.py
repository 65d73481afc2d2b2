"""Columns of raw values as Arrow arrays, and back.

`pyarrow.array` and `to_numpy` import pandas where it is installed, which takes longer than a small run. These do not.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from headrace.values.composites import pack, unpack
from headrace.values.types import Kind, Schema, Type

_ARROW_TYPES = {
    Kind.BOOL: pa.bool_(),
    Kind.INT: pa.int32(),
    Kind.LONG: pa.int64(),
    Kind.FLOAT: pa.float32(),
    Kind.DOUBLE: pa.float64(),
    Kind.STRING: pa.string(),
    Kind.TIMESTAMP: pa.timestamp("us", "UTC"),
    Kind.INTERVAL: pa.duration("us"),
}
_NUMPY_TYPES = {Kind.BOOL: np.bool_, Kind.INT: np.int32, Kind.FLOAT: np.float32, Kind.DOUBLE: np.float64}


def arrow_type(type_: Type) -> pa.DataType:
    if type_.fields:
        return pa.struct([(name, arrow_type(part)) for name, part in type_.fields])
    return pa.list_(arrow_type(type_.element)) if type_.element else _ARROW_TYPES[type_.kind]


def arrow_schema(schema: Schema) -> pa.Schema:
    return pa.schema([(name, arrow_type(type_)) for name, type_ in schema.items()])


def raw_values(column: Any, type_: Type) -> list[Any]:
    """A column, be it an Arrow array or already a list, as a list of raw values."""
    if isinstance(column, list):
        return column
    if type_.is_composite:
        return _raw_composites(column, type_) if len(column) else []
    if type_.kind == Kind.STRING or column.null_count:
        return list((column.view(pa.int64()) if type_.is_time else column).to_pylist())
    return list(numbers_of(column, type_).tolist())


def _raw_composites(column: pa.Array, type_: Type) -> list[Any]:
    values: list[Any]
    if type_.element:
        first, *_, last = offsets = column.offsets.to_pylist()
        items = raw_values(column.values[first:last], type_.element)
        values = [tuple(items[start - first : end - first]) for start, end in pairwise(offsets)]
    else:
        values = [pack(row, type_) for row in zip(*map(raw_values, column.flatten(), type_.parts), strict=True)]
    return [None if null else value for value, null in zip(values, nulls_of(column).tolist(), strict=True)]


def _composite_array(column: list[Any], nulls: NDArray[np.bool_] | None, type_: Type) -> pa.Array:
    if type_.element:
        offsets = _held_as(np.cumsum([0, *(len(items or ()) for items in column)]), np.int32)
        items = to_array([item for items in column for item in items or ()], type_.element)
        return _assemble(arrow_type(type_), len(column), nulls, [offsets], [items])
    rows = [unpack(text, type_) if text else None for text in column]
    children = [to_array([row and row[place] for row in rows], part) for place, part in enumerate(type_.parts)]
    return _assemble(arrow_type(type_), len(column), nulls, [], children)


def to_array(column: Any, type_: Type) -> pa.Array:
    """A column, be it a list of raw values or already an Arrow array, as an Arrow array."""
    if not isinstance(column, list):
        return column
    nulls = np.array([value is None for value in column]) if None in column else None
    if type_.is_composite:
        return _composite_array(column, nulls, type_)
    values = column if nulls is None else [type_.zero if value is None else value for value in column]
    if type_.kind != Kind.STRING:
        return from_numbers(np.array(values, _NUMPY_TYPES.get(type_.kind, np.int64)), nulls, type_)
    encoded = [text.encode() for text in values]
    return from_utf8(np.cumsum([0, *map(len, encoded)]), b"".join(encoded), nulls)


def record_batch(rows: Sequence[Sequence[Any]], schema: Schema) -> pa.RecordBatch:
    """Of rows of raw values."""
    columns = [to_array([row[index] for row in rows], type_) for index, type_ in enumerate(schema.values())]
    return pa.RecordBatch.from_arrays(columns, schema=arrow_schema(schema))


def from_numbers(numbers: NDArray[Any], nulls: NDArray[np.bool_] | None, type_: Type, copy: bool = True) -> pa.Array:
    held = _NUMPY_TYPES.get(type_.kind, np.int64)
    data = _bits(numbers) if type_.kind == Kind.BOOL else _held_as(numbers, held, copy)
    return _assemble(arrow_type(type_), len(numbers), nulls, [data])


def from_utf8(offsets: NDArray[Any], data: Any, nulls: NDArray[np.bool_] | None) -> pa.Array:
    if offsets[-1] >= 2**31:
        raise MemoryError("one batch holds more than 2 GiB of text")
    return _assemble(pa.string(), len(offsets) - 1, nulls, [_held_as(offsets, np.int32, copy=False), data])


def room(count: int, held: type = np.int64) -> NDArray[Any]:
    """Not cleared. Arrow's allocator reuses pages, which is much quicker than faulting in new ones."""
    return np.frombuffer(pa.allocate_buffer(count * np.dtype(held).itemsize), held)


def _held_as(numbers: NDArray[Any], held: type, copy: bool = True) -> NDArray[Any]:
    if not copy and numbers.dtype == held:
        return numbers
    copied = room(len(numbers), held)
    copied[:] = numbers
    return copied


def _assemble(
    type_: pa.DataType, count: int, nulls: NDArray[np.bool_] | None, buffers: Sequence[Any], children: Any = None
) -> pa.Array:
    validity = pa.py_buffer(_bits(~nulls)) if nulls is not None and nulls.any() else None
    return pa.Array.from_buffers(type_, count, [validity, *map(pa.py_buffer, buffers)], children=children)


def _bits(flags: NDArray[Any]) -> NDArray[np.uint8]:
    return np.packbits(flags, bitorder="little")


def _flags(array: pa.Array, buffer: int) -> NDArray[np.bool_]:
    packed = np.frombuffer(array.buffers()[buffer], np.uint8)[array.offset // 8 :]
    skipped = array.offset % 8
    return np.unpackbits(packed, count=skipped + len(array), bitorder="little")[skipped:].view(np.bool_)


def numbers_of(array: pa.Array, type_: Type) -> NDArray[Any]:
    """Of any type but string, list and tuple, without copying where it can. What stands beside a null is arbitrary."""
    held = _NUMPY_TYPES.get(type_.kind, np.int64)
    if not len(array):
        return np.empty(0, held)
    if type_.kind == Kind.BOOL:
        return _flags(array, 1)
    return np.frombuffer(array.buffers()[1], held, array.offset + len(array))[array.offset :]


def nulls_of(array: pa.Array) -> NDArray[np.bool_]:
    return ~_flags(array, 0) if array.null_count else np.zeros(len(array), np.bool_)
