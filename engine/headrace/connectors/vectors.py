"""Small Arrow chores, done so that pandas is never imported."""

from functools import cache
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
lazy import pyarrow.compute as pc

from headrace.values.arrays import from_numbers, nulls_of, numbers_of, to_array
from headrace.values.types import BOOL, LONG, STRING

Flags = NDArray[np.bool_]
Integers = NDArray[np.int64]


@cache
def literal(text: str | None) -> pa.Scalar:
    return to_array([text], STRING)[0]


def mask(flags: Flags) -> pa.Array:
    return from_numbers(flags, None, BOOL)


def flags_of(array: pa.Array) -> Flags:
    """A null counts as false."""
    flags: Flags = numbers_of(array, BOOL) & ~nulls_of(array)
    return flags


def taken(rows: Any, indexes: NDArray[Any]) -> Any:
    return rows.take(from_numbers(indexes, None, LONG))


def matching(texts: pa.Array, pattern: str) -> Flags:
    return flags_of(pc.match_substring_regex(texts, pattern))


def offsets_of(texts: pa.Array) -> NDArray[np.int32]:
    return np.frombuffer(texts.buffers()[1], np.int32, len(texts) + 1, 4 * texts.offset)


def bytes_of(texts: pa.Array) -> NDArray[np.uint8]:
    """Every cell's, end to end."""
    offsets = offsets_of(texts)
    return np.frombuffer(texts.buffers()[2] or b"", np.uint8)[offsets[0] : offsets[-1]]


def whole(column: Any) -> pa.Array:
    if not isinstance(column, pa.ChunkedArray):
        return column
    if column.num_chunks == 1:
        return column.chunk(0)
    return pa.concat_arrays(column.chunks) if column.num_chunks else pa.nulls(0, column.type)


def patched(array: pa.Array, indexes: NDArray[Any], patch: pa.Array) -> pa.Array:
    """With the cells at `indexes` replaced."""
    if len(indexes) == len(array):
        return patch
    order = np.arange(len(array))
    order[indexes] = len(array) + np.arange(len(indexes))
    return taken(pa.concat_arrays([array, patch]), order)
