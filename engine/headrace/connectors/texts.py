"""Columns as lines of CSV or JSON, spelled exactly as `values.cells` spells one value."""

import json
import re
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
lazy import pyarrow.compute as pc

from headrace.connectors.printer.columns import joined_parts, short_decimals, timestamps
from headrace.connectors.vectors import Flags, bytes_of, literal, mask, matching, offsets_of, patched, taken
from headrace.kernel.program import FEW_ROWS
from headrace.values.arrays import from_numbers, nulls_of, numbers_of, raw_values, to_array
from headrace.values.cells import to_brief_text, to_json
from headrace.values.times import NUMBER, SECOND
from headrace.values.types import DOUBLE, LONG, STRING, Kind, Schema, Type

_FORMULA = re.compile(r"[\t\r]|\s*[=@]|\s*[+-].", re.DOTALL)


def inert(text: str) -> str:
    """With a leading `'`, if a spreadsheet would otherwise run it as a formula."""
    return f"'{text}" if _FORMULA.match(text) and not NUMBER.fullmatch(text) else text


def joined(*parts: Any) -> pa.Array:
    """Of columns and plain strings, row by row. A null adds nothing."""
    if (count := max(len(part) for part in parts if not isinstance(part, str))) < FEW_ROWS:
        columns = ([part] * count if isinstance(part, str) else part.to_pylist() for part in parts)
        return to_array(["".join(filter(None, row)) for row in zip(*columns, strict=True)], STRING)
    if (lines := joined_parts(parts, count)) is not None:
        return lines
    pieces = [literal(part) if isinstance(part, str) else part for part in parts]
    return pc.binary_join_element_wise(*pieces, literal(""), null_handling="replace")


def _json_text(raw: Any, type_: Type) -> str:
    return json.dumps(to_json(raw, type_), ensure_ascii=False)


def _by_cell(texts: pa.Array, odd: Flags, column: pa.Array, type_: Type, spell: Callable[[Any, Type], str]) -> pa.Array:
    if not len(indexes := np.flatnonzero(odd & ~nulls_of(column))):
        return texts
    spelled = [spell(raw, type_) for raw in raw_values(taken(column, indexes), type_)]
    return patched(texts, indexes, to_array(spelled, STRING))


def _each_cell(column: pa.Array, type_: Type, spell: Callable[[Any, Type], str]) -> pa.Array:
    return to_array([None if raw is None else spell(raw, type_) for raw in raw_values(column, type_)], STRING)


def _texts(column: pa.Array, type_: Type, as_json: bool) -> pa.Array:
    """Of any type but string. Nulls stay null, and a timestamp is not quoted."""
    spell = _json_text if as_json else to_brief_text
    if type_.kind == Kind.TIMESTAMP:
        texts = None if len(column) < FEW_ROWS else timestamps(column)
        return _each_cell(column, type_, to_brief_text) if texts is None else texts
    if type_.is_composite or len(column) < FEW_ROWS:
        return _each_cell(column, type_, spell)
    if type_ == DOUBLE and (texts := short_decimals(column, always_point=as_json)) is not None:
        return texts
    if type_.kind == Kind.INTERVAL:
        microseconds = numbers_of(column, LONG)
        texts = _texts(from_numbers(microseconds / SECOND, nulls_of(column), DOUBLE), DOUBLE, as_json)
        return _by_cell(texts, np.abs(microseconds) > 2**53, column, type_, spell)
    if not type_.is_floating:
        return column.cast(pa.string())
    numbers = numbers_of(column, type_)
    with np.errstate(invalid="ignore"):
        sizes = np.abs(numbers)
        usual = ((sizes > 1.1e-4) & (sizes < 9e9)) | (sizes == 0)  # beyond, Arrow's exponents differ
        integral = (numbers == np.floor(numbers)) & ~nulls_of(column)
    texts = column.cast(pa.string())
    if as_json and integral.any():
        texts = pc.if_else(mask(integral), joined(texts, ".0"), texts)
    return _by_cell(texts, ~usual, column, type_, spell)


def _holds_any(texts: pa.Array, characters: bytes) -> bool:
    data = bytes_of(texts).tobytes()
    return any(character in data for character in characters)


def _csv_strings(texts: pa.Array, delimiter: str) -> pa.Array:
    lengths = np.diff(offsets_of(texts))
    doubtful = _holds_any(texts, f'"\r\n \t{delimiter}'.encode()) or not lengths.all()
    if not doubtful and b"null" not in bytes_of(texts).tobytes():
        return texts
    quoted = matching(texts, rf'["\r\n{delimiter}]|^[ \t]|[ \t]$|^(null)?$')
    if not quoted.any():
        return texts
    return pc.if_else(mask(quoted), joined('"', pc.replace_substring(texts, '"', '""'), '"'), texts)


def csv_lines(
    columns: Sequence[pa.Array],
    types: Sequence[Type],
    delimiter: str = ",",
    for_spreadsheet: bool = False,
    spell_nulls: bool = False,
) -> pa.Array:
    """A null is an empty cell, or `null` with `spell_nulls` or in a row that would otherwise look blank."""
    cells, blank = [], np.ones(len(columns[0]), np.bool_)
    for column, type_ in zip(columns, types, strict=True):
        texts = column if type_.kind == Kind.STRING else _texts(column, type_, as_json=False)
        if blank.any():
            blank &= nulls_of(texts) | (np.diff(offsets_of(texts)) == 0)
        if for_spreadsheet and type_.kind == Kind.STRING:
            texts = _by_cell(texts, matching(texts, r"^[^\pL\pN]"), column, type_, lambda raw, _: inert(raw))
        cells.append(_csv_strings(texts, delimiter) if type_.is_text or type_.element else texts)
    if spell_nulls:
        cells = [pc.coalesce(texts, literal("null")) if texts.null_count else texts for texts in cells]
    elif blank.any():
        cells = [pc.if_else(mask(blank & nulls_of(texts)), literal("null"), texts) for texts in cells]
    return joined(*[*(texts, delimiter) for texts in cells][:-1], "\n")


def json_values(column: pa.Array, type_: Type) -> list[Any]:
    """The parts that `joined` makes into each value."""
    if type_.kind not in (Kind.STRING, Kind.TIMESTAMP):
        texts = _texts(column, type_, as_json=True)
        return [pc.coalesce(texts, literal("null")) if column.null_count else texts]
    texts = column if type_.kind == Kind.STRING else _texts(column, type_, as_json=True)
    if type_.kind == Kind.STRING and (bytes_of(texts).min(initial=32) < 32 or _holds_any(texts, b'"\\')):
        odd = matching(texts, r'["\\\x00-\x1f]')
        texts = _by_cell(texts, odd, column, type_, lambda raw, _: _json_text(raw, STRING)[1:-1])
    if column.null_count:
        return [pc.if_else(mask(nulls_of(column)), literal("null"), joined('"', texts, '"'))]
    return ['"', texts, '"']


def json_object(columns: Sequence[pa.Array], schema: Schema) -> list[Any]:
    """The parts that `json_lines` makes into an object for each row."""
    parts: list[Any] = []
    for column, (name, type_) in zip(columns, schema.items(), strict=True):
        parts += [f"{', ' if parts else '{'}{_json_text(name, STRING)}: ", *json_values(column, type_)]
    return [*parts, "}"]


def json_lines(parts: Sequence[Any]) -> pa.Array:
    merged: list[Any] = []
    for part in (*parts, "\n"):
        if merged and isinstance(part, str) and isinstance(merged[-1], str):
            merged[-1] += part
        else:
            merged.append(part)
    return joined(*merged)
