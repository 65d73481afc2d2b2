"""Columns of text, from the compiled functions beside this module. Each gives None where it does not apply."""

from collections.abc import Callable, Sequence

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from headrace.connectors.printer.spelling import MILLION, join, print_millionths, print_timestamps
from headrace.connectors.vectors import Integers, literal, offsets_of
from headrace.kernel.native.routines import Routines
from headrace.values.arrays import from_utf8, nulls_of, numbers_of, room
from headrace.values.types import DOUBLE, LONG

PRINTER = Routines([join, print_millionths, print_timestamps], worth_loading=200_000)  # cells
_TIMESTAMP_WORK = 20  # cells, as one is otherwise spelled in Python
_LONGEST = 27  # bytes of a timestamp or a decimal
_SPARE = 8


def _offsets(count: int) -> NDArray[np.int32]:
    offsets = room(count + 2, np.int32)[:-1]
    offsets[0] = 0
    return offsets


def _printed(function: Callable[..., int], numbers: Integers, like: pa.Array, *options: int) -> pa.Array:
    offsets, data = _offsets(len(numbers)), room(_LONGEST * len(numbers) + _SPARE, np.uint8)
    PRINTER.call(function, numbers, len(numbers), data, offsets, *options)
    return from_utf8(offsets, data, nulls_of(like) if like.null_count else None)


def timestamps(column: pa.Array) -> pa.Array | None:
    if not PRINTER.ready_for(_TIMESTAMP_WORK * len(column)):
        return None
    moments = numbers_of(column, LONG)
    return _printed(print_timestamps, np.where(nulls_of(column), 0, moments) if column.null_count else moments, column)


def short_decimals(column: pa.Array, always_point: bool) -> pa.Array | None:
    """Doubles such as prices. No two decimals of 15 digits are one double, so one that reads back is the shortest."""
    numbers = numbers_of(column, DOUBLE)
    numbers = np.where(nulls_of(column), 0.0, numbers) if column.null_count else numbers
    if not PRINTER.ready_for(len(column)) or _millionths(numbers[:16]) is None:
        return None
    scaled = _millionths(numbers)
    return None if scaled is None else _printed(print_millionths, scaled, column, always_point)


def _millionths(numbers: NDArray[np.float64]) -> Integers | None:
    sizes = np.abs(numbers)
    if not ((sizes < 1e9) & ((sizes >= 1e-4) | (sizes == 0))).all():  # below that, Python writes an exponent
        return None
    scaled = np.rint(numbers * MILLION).astype(np.int64)
    return scaled if np.array_equal((scaled / MILLION).view(np.int64), numbers.view(np.int64)) else None


def joined_parts(parts: Sequence[pa.Array | str], count: int) -> pa.Array | None:
    if not PRINTER.ready_for(count * len(parts)):
        return None
    table, size, held = [], 0, []
    for part in parts:
        if isinstance(part, str):
            data, step = np.frombuffer(part.encode() + bytes(_SPARE), np.uint8), 0
            offsets = np.array([0, len(data) - _SPARE], np.int32)
        else:
            texts = part.fill_null(literal("")) if part.null_count else part
            data, step, offsets = np.frombuffer(texts.buffers()[2] or b"", np.uint8), 4, offsets_of(texts)
        held.append((offsets, data))
        table.append((offsets.ctypes.data, step, data.ctypes.data, data.ctypes.data + len(data)))
        size += int(offsets[-1] - offsets[0]) * (1 if step else count)
    if size >= 2**31:
        return None
    offsets, data = _offsets(count), room(size + _SPARE, np.uint8)
    PRINTER.call(join, np.array(table, np.int64), len(parts), count, data, offsets)
    return from_utf8(offsets, data, None)
