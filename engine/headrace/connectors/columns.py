"""A column of anything as a column of a field's type: whole where it can be, and cell by cell where it must."""

from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa
lazy import pyarrow.compute as pc

from headrace.connectors.casts import Cast, cast_string, cast_typed, text_casts, without_null_words
from headrace.connectors.spellings import Spelling, read_cell
from headrace.connectors.vectors import Integers, matching, patched, taken
from headrace.kernel.program import FEW_ROWS
from headrace.values.arrays import arrow_type, nulls_of, to_array
from headrace.values.types import Kind, Type

_FEW = 32  # cells, which are quicker to read one by one than to halve again
_TEXT_TYPES = {
    pa.large_string(): pa.string(),
    pa.string_view(): pa.string(),
    pa.large_binary(): pa.binary(),
    pa.binary_view(): pa.binary(),
}


def convert(column: Any, type_: Type, spelling: Spelling) -> tuple[pa.Array, dict[int, str]]:
    """Of an Arrow array or a list. A cell that cannot be read becomes null, and has its cause given by its index."""
    conversion = _Conversion(type_, spelling)
    if isinstance(column, list):
        return conversion.by_cell(column, np.arange(len(column))), conversion.faults
    if pa.types.is_dictionary(column.type):
        column = _as_plain_text(column.dictionary).take(column.indices)
    if column.null_count == len(column):
        return pa.nulls(len(column), arrow_type(type_)), {}
    column = _as_plain_text(column)
    if column.type not in (pa.string(), pa.binary()):
        return conversion.by_halves(column, cast_typed), conversion.faults
    column = without_null_words(column, spelling.nulls)
    if type_.kind == Kind.STRING:
        return conversion.by_halves(column, cast_string), conversion.faults
    if len(column) < FEW_ROWS:  # which spares importing Arrow's compute functions
        return conversion.by_cell(column.to_pylist(), np.arange(len(column))), conversion.faults
    return conversion.of_text(column), conversion.faults


def _as_plain_text(column: pa.Array) -> pa.Array:
    return column.cast(_TEXT_TYPES[column.type]) if column.type in _TEXT_TYPES else column


class _Conversion:
    def __init__(self, type_: Type, spelling: Spelling) -> None:
        self.type, self.spelling = type_, spelling
        self.faults: dict[int, str] = {}

    def of_text(self, cells: pa.Array) -> pa.Array:
        texts = cells.view(pa.string())  # every cast refuses what is not ASCII
        casts = text_casts(self.type, self.spelling)
        for pattern, cast in casts:
            if matching(cells[:8], pattern).any():
                with suppress(ValueError):  # a failing cast is slow, so a few cells go first
                    cast(texts[:256], self.type, self.spelling)
                    return cast(texts, self.type, self.spelling)
        converted, left = pa.nulls(len(cells), arrow_type(self.type)), np.flatnonzero(~nulls_of(cells))
        trimmed = pc.ascii_trim(texts, " \t")
        for pattern, cast in casts:
            fits = matching(taken(trimmed, left).view(pa.binary()), pattern)
            chosen, left = left[fits], left[~fits]
            if len(chosen):
                converted = patched(converted, chosen, self.by_halves(taken(trimmed, chosen), cast, chosen))
        return patched(converted, left, self.by_cell(taken(cells, left).to_pylist(), left))

    def by_halves(self, cells: pa.Array, cast: Cast, indexes: Integers | None = None) -> pa.Array:
        with suppress(ValueError, NotImplementedError):
            return cast(cells, self.type, self.spelling)
        indexes = np.arange(len(cells)) if indexes is None else indexes
        if len(cells) <= _FEW:
            return self.by_cell(list(map(_python_value, cells)), indexes)
        halves = (slice(None, len(cells) // 2), slice(len(cells) // 2, None))
        return pa.concat_arrays([self.by_halves(cells[half], cast, indexes[half]) for half in halves])

    def by_cell(self, values: list[Any], indexes: Integers) -> pa.Array:
        raws = []
        for index, value in zip(indexes.tolist(), values, strict=True):
            try:
                raws.append(read_cell(value, self.type, self.spelling))
            except ValueError as error:
                raws.append(None)
                self.faults[index] = str(error)
        return to_array(raws, self.type)


def _python_value(cell: pa.Scalar) -> Any:
    try:
        return cell.as_py()
    except OverflowError, ValueError:
        return f"a {cell.type} out of range"
