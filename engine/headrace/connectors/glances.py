"""A first look at a data file, with no schema: its columns, some rows, and the schema that they suggest."""

import json
import re
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow as pa

from headrace.connectors.chunks import Reading
from headrace.connectors.delimited import first_lines
from headrace.connectors.files import open_content
from headrace.connectors.json_lines import keys_of, sample_rows
from headrace.connectors.layouts import guess_layout
from headrace.connectors.records import split_records
from headrace.connectors.spellings import could_be, infer_decimal
from headrace.connectors.streams import name_of, reading
from headrace.connectors.tables import open_parquet
from headrace.values.types import BOOL, DOUBLE, FLOAT, INT, INTERVAL, LONG, STRING, TIMESTAMP, Kind, Type

_ROWS_SEEN = 2000
_CODE = re.compile(r"\s*(\+|-?0)[0-9]+\s*|\s*[0-9]{19,}\s*")  # digits that a number would not keep
_STREAM_TYPES = {"i": INT, "f": DOUBLE}


@dataclass(frozen=True)
class Glance:
    columns: Sequence[str]  # as a feed's `columns` would name them: numbers, where there is no header
    types: Sequence[Type]
    rows: Sequence[Sequence[str]]
    header: bool = True


def glance(path: Path, settings: Reading) -> Glance:
    format_, stream = open_content(path, settings)
    with reading(name_of(path)):
        if stream is None:
            return _of_parquet(path)
        with closing(stream):
            return _of_json(stream.lines()) if format_ == "jsonl" else _of_delimited(first_lines(stream), settings)


def _of_parquet(path: Path) -> Glance:
    file = open_parquet(path)
    try:
        batch, schema = next(file.iter_batches(100), None), file.schema_arrow
    finally:
        file.close(force=True)
    columns = [] if batch is None else [column.to_pylist() for column in batch.columns]
    rows = [["" if value is None else str(value) for value in row] for row in zip(*columns, strict=True)]
    return Glance(schema.names, list(map(_of_arrow_type, schema.types)), rows)


def _of_arrow_type(held: pa.DataType) -> Type:
    if pa.types.is_dictionary(held):
        return _of_arrow_type(held.value_type)
    if pa.types.is_list(held) or pa.types.is_large_list(held):
        return Type(Kind.LIST, element=_of_arrow_type(held.value_type))
    if pa.types.is_struct(held) and held.num_fields:
        return Type(Kind.TUPLE, fields=tuple((each.name, _of_arrow_type(each.type)) for each in held))
    if pa.types.is_integer(held):
        return INT if held.bit_width < 32 or held == pa.int32() else LONG
    kinds = {"bool": BOOL, "float": FLOAT, "halffloat": FLOAT, "double": DOUBLE, "decimal": DOUBLE}
    kinds |= {"timestamp": TIMESTAMP, "date": TIMESTAMP, "duration": INTERVAL}
    return next((type_ for start, type_ in kinds.items() if str(held).startswith(start)), STRING)


def _of_json(head: bytes) -> Glance:
    found = list(sample_rows(head, _ROWS_SEEN).values())
    keys = keys_of(found)
    rows = [[row.get(key) for key in keys] for row in found if isinstance(row, dict)]
    if not keys:
        rows = [row for row in found if len(row) == len(found[0])]
    types = [_of_values(column) for column in zip(*rows, strict=True)]
    texts = [[value if isinstance(value, str) else json.dumps(value) for value in row] for row in rows]
    return Glance(keys or [str(number + 1) for number in range(len(types))], types, texts, bool(keys))


def _of_values(values: Sequence[Any]) -> Type:
    present = [value for value in values if value is not None]
    held = {type(value) for value in present}
    if held == {list}:
        return Type(
            Kind.LIST, element=_of_values([item for value in present for item in value if type(item) is not list])
        )
    if held == {dict} and (keys := keys_of(present)):
        return Type(Kind.TUPLE, fields=tuple((key, _of_values([each.get(key) for each in present])) for key in keys))
    if held == {str}:
        return TIMESTAMP if _of_texts(present, "point") == TIMESTAMP else STRING
    return BOOL if held == {bool} else LONG if held == {int} else DOUBLE if held and held <= {int, float} else STRING


def _of_delimited(head: bytes, settings: Reading) -> Glance:
    layout = guess_layout(head, settings)
    records, _ = split_records(head, layout.dialect, most=_ROWS_SEEN + layout.after)
    width = len(layout.names)
    kept = [record for record in records if record.line > layout.after and not record.blank and not record.fault]
    rows = [record.texts[:width] for record in kept if len(record.cells) >= width >= record.width]
    decimal = infer_decimal((text, DOUBLE) for row in rows for text in row)
    decimal = decimal if settings.decimal == "auto" else settings.decimal
    columns = [[row[index] for row in rows if row[index] not in ("", *settings.nulls)] for index in range(width)]
    types = [_STREAM_TYPES.get(code, STRING) for code in layout.codes] or [_of_texts(c, decimal) for c in columns]
    return Glance(layout.names, types, rows, layout.header)


def _of_texts(texts: Sequence[str], decimal: str) -> Type:
    """Whole numbers are longs, since the rest of the file may hold larger."""
    distinct = set(texts)
    if not distinct or any(map(_CODE.fullmatch, distinct)):
        return STRING
    if {text.lower() for text in distinct} <= {"true", "false"}:
        return BOOL
    if all(re.fullmatch(r"-?[0-9]+", text) for text in distinct):
        return LONG
    fits = (type_ for type_ in (DOUBLE, TIMESTAMP) if all(could_be(text, type_, decimal) for text in distinct))
    return next(fits, STRING)
