"""From keys to partitions, the same in every process. Values that compare equal go together, whatever their types."""

import zlib
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from headrace.runtime.batches import Integers
from headrace.values.arrays import nulls_of, numbers_of
from headrace.values.types import Type

_ODD = np.uint64(0x9E3779B97F4A7C15)


def partitions_of(columns: Sequence[pa.Array], types: Sequence[Type], count: int) -> Integers:
    mixed = np.zeros(len(columns[0]), np.uint64)
    for column, type_ in zip(columns, types, strict=True):
        mixed = (mixed ^ np.where(nulls_of(column), np.uint64(0), _bits(column, type_))) * _ODD
        mixed = (mixed ^ mixed >> np.uint64(32)) * _ODD
    return ((mixed >> np.uint64(32)) % np.uint64(count)).astype(np.int64)


def _bits(column: pa.Array, type_: Type) -> NDArray[np.uint64]:
    if type_.is_text:
        coded = column.fill_null("").dictionary_encode()
        sums = [zlib.crc32(text) for text in coded.dictionary.cast(pa.large_binary()).to_pylist()]
        return np.array(sums, np.uint64)[np.asarray(coded.indices, np.int64)]
    # An integer may be joined with a double, so every number is hashed as one; adding 0 turns -0.0 into 0.0.
    numbers: NDArray[np.float64] = numbers_of(column, type_).astype(np.float64) + 0.0
    numbers[np.isnan(numbers)] = np.nan
    bits: NDArray[np.uint64] = numbers.view(np.uint64)
    return bits
