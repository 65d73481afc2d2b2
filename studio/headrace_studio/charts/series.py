"""From an output's latest rows to the points of a chart."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from headrace.connectors.vectors import taken
from headrace.runtime.batches import Emitted
from headrace.values.arrays import nulls_of, numbers_of, raw_values
from headrace.values.cells import to_brief_text
from headrace.values.times import SECOND
from headrace.values.types import LONG, TIMESTAMP, Kind, Schema, Type
from headrace.values.wires import PLUS

type Style = Literal["line", "scatter", "bars"]
type Numbers = NDArray[np.float64]
CLOCK, ROW = " clock", " row"  # no field can be named so
MOST_SERIES, MOST_BARS, MOST_DOTS = 8, 40, 2000
_LARGEST = 1e300  # beyond, the span of an axis overflows
_KEY_NAME = re.compile(r"(?i:(^|_)(id|no|number|key|code))$|[a-z](I[dD]|No|Number|Key|Code)$")  # room_id, roomNo


@dataclass(frozen=True)
class Design:
    style: Style
    x: str
    y: str
    series: str = ""


@dataclass(frozen=True)
class Series:
    name: str
    xs: Numbers
    ys: Numbers


@dataclass(frozen=True)
class Picture:
    series: Sequence[Series] = ()
    dated: bool = False  # x is seconds since the epoch
    labels: Sequence[str] = ()  # where x counts categories from 0
    note: str = ""  # what is left out


def is_measure(type_: Type) -> bool:
    return type_.is_number or type_.is_time or type_.kind == Kind.BOOL


def _is_key(name: str, type_: Type) -> bool:
    return type_.kind == Kind.STRING or (type_.is_integer and bool(_KEY_NAME.search(name)))


def first_design(schema: Schema, style: Style = "line", clock_moves: bool = True) -> Design:
    """A measurement against time, with a series for each key."""
    keys = [name for name, type_ in schema.items() if _is_key(name, type_)]
    times = [name for name, type_ in schema.items() if type_ == TIMESTAMP]
    measures = [name for name, type_ in schema.items() if is_measure(type_)]
    y = min(measures, key=lambda name: (name in times, name in keys, not schema[name].is_floating), default="")
    key = next((name for name in keys if name != y), "")
    if style == "bars" and key:
        return Design(style, key, y)
    return Design(style, next((name for name in times if name != y), CLOCK if clock_moves else ROW), y, key)


def picture_of(rows: Emitted, total: int, design: Design) -> Picture:
    """`rows` are the last of `total`. Of a relation's, those that enter are drawn."""
    ys = _numbers(rows, design.y, total)
    shown = np.isfinite(ys) & (np.asarray(rows.signs) == PLUS if rows.wire.relation else True)
    notes, labels = [], list[str]()
    groups, names = np.zeros(rows.count, np.int64), [design.y]
    if design.series:
        groups, names, count = _categories(rows, design.series, MOST_SERIES)
        notes += [f"{len(names)} of {count:,} series"] if count > len(names) else []
        shown &= groups >= 0
    x_type = rows.wire.schema.get(design.x)
    if x_type and (design.style == "bars" or not is_measure(x_type)):
        places, labels, count = _categories(rows, design.x, MOST_BARS, newest=x_type == TIMESTAMP)
        notes += [f"{len(labels)} of {count:,} values of {design.x}"] if count > len(labels) else []
        xs = np.where(places < 0, np.nan, places)
    else:
        xs = _numbers(rows, design.x, total)
    drawn = np.flatnonzero(shown & np.isfinite(xs))
    most = {"line": len(drawn), "scatter": MOST_DOTS, "bars": len(drawn) if labels else MOST_BARS}[design.style]
    if total > rows.count or len(drawn) > most:
        notes.append(f"the last {most:,} points" if len(drawn) > most else f"the last {rows.count:,} rows")
    drawn = drawn[len(drawn) - min(most, len(drawn)) :]
    series = []
    for number, name in enumerate(names):
        its = drawn[groups[drawn] == number]
        if design.style == "bars":  # the latest at each place
            its = its[::-1][np.unique(xs[its][::-1], return_index=True)[1]]
        elif design.style == "line":
            its = its[np.argsort(xs[its], kind="stable")]
        series.append(Series(name, xs[its], ys[its]))
    return Picture(series, not labels and (design.x == CLOCK or x_type == TIMESTAMP), labels, " · ".join(notes))


def _column(rows: Emitted, field: str) -> tuple[Any, Type]:
    return rows.columns[list(rows.wire.schema).index(field)], rows.wire.schema[field]


def _numbers(rows: Emitted, field: str, total: int) -> Numbers:
    """Times are in seconds, and what cannot be drawn is NaN."""
    if field == ROW:
        return np.arange(total - rows.count + 1, total + 1, dtype=np.float64)
    if field == CLOCK:
        return np.asarray(rows.times, np.float64) / SECOND
    column, type_ = _column(rows, field)
    numbers = numbers_of(column, type_).astype(np.float64) / (SECOND if type_.is_time else 1)
    return np.where(nulls_of(column) | (np.abs(numbers) > _LARGEST), np.nan, numbers)


def _categories(rows: Emitted, field: str, most: int, newest: bool = False) -> tuple[NDArray[np.int64], list[str], int]:
    """Each row's place among the least values of a field, or -1; those values; and how many there are in all."""
    column, type_ = _column(rows, field)
    encoded: pa.DictionaryArray = column.dictionary_encode(null_encoding="encode")
    order = numbers_of(pc.array_sort_indices(encoded.dictionary).cast(pa.int64()), LONG)
    kept = order[-most:] if newest else order[:most]
    places = np.full(len(order), -1)
    places[kept] = np.arange(len(kept))
    names = [to_brief_text(raw, type_) for raw in raw_values(taken(encoded.dictionary, kept), type_)]
    return places[numbers_of(encoded.indices.cast(pa.int64()), LONG)], names, len(order)
