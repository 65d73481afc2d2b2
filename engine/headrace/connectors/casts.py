"""Whole columns to a field's type. A cast gives what `read_cell` would for every cell, or raises `ValueError`."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa
lazy import pyarrow.compute as pc

from headrace.connectors.spellings import Spelling, zone_offset
from headrace.connectors.vectors import Flags, Integers, bytes_of, literal, offsets_of
from headrace.values import times
from headrace.values.arrays import arrow_type, from_numbers, nulls_of, numbers_of, room
from headrace.values.types import DOUBLE, LONG, LONG_MAX, Kind, Type

Cast = Callable[[pa.Array, Type, Spelling], pa.Array]

_PLACES = {"s": 6, "ms": 3, "us": 0, "ns": -3}  # a microsecond's decimal place in each unit
_CLOCK = r"([ T]\d\d:\d\d(:\d\d(\.\d{1,9})?)?)"


def text_casts(type_: Type, spelling: Spelling) -> list[tuple[str, Cast]]:
    """Each cast that may apply to text, with a pattern for the cells that it is likely to take."""
    point = {"point": r"\.", "comma": ","}.get(spelling.decimal)
    fraction = rf"({point}\d{{1,18}})?" if point else ""
    numbers: list[tuple[str, Cast]] = [(r"^-?\d{1,19}$", _integers), (rf"^-?\d{{1,18}}{fraction}$", _decimals)]
    if type_.is_floating:
        return [(rf"^-?\d+({point}\d+)?$" if point else r"^-?\d+$", _floats)]
    if type_.kind == Kind.TIMESTAMP:
        return [
            *numbers,
            (rf"^\d{{4}}-\d\d-\d\d{_CLOCK}?$", _local_dates),
            (rf"^\d{{4}}-\d\d-\d\d{_CLOCK}(Z|[+-]\d\d(:?\d\d)?)$", _zoned_dates),
            (rf"^(\d\d?/\d\d?/\d{{4}}|\d\d\.\d\d\.\d{{4}}|\d{{4}}/\d\d?/\d\d?){_CLOCK}?$", _respelled_dates),
        ]
    if type_.kind == Kind.BOOL:
        return [(r"^(true|false|True|False|TRUE|FALSE|0|1)$", lambda texts, *_: texts.cast(pa.bool_()))]
    return numbers if type_.is_integer or type_.is_time else []


def _require(condition: Any) -> None:
    if not condition:
        raise ValueError


def _in_digits(texts: pa.Array, spelling: Spelling) -> pa.Array:
    """Arrow would also take `0x10` and `nan(1)`."""
    data = bytes_of(texts)
    _require(not len(data) or (ord(",") <= data.min() and data.max() <= ord("9")))
    if spelling.decimal == "point":
        return texts
    _require(not (data == ord(".")).any())
    return pc.replace_substring(texts, ",", ".") if spelling.decimal else texts


def _integers(texts: pa.Array, type_: Type, spelling: Spelling) -> pa.Array:
    digits = _in_digits(texts, Spelling())
    return digits.cast(arrow_type(type_)) if type_.is_integer else cast_typed(digits.cast(pa.int64()), type_, spelling)


def _floats(texts: pa.Array, type_: Type, spelling: Spelling) -> pa.Array:
    return _finite(_in_digits(texts, spelling).cast(pa.float64()).cast(arrow_type(type_)))


def _finite(numbers: pa.Array) -> pa.Array:
    _require(not pc.any(pc.is_inf(numbers)).as_py())
    return numbers


def _decimals(texts: pa.Array, type_: Type, spelling: Spelling) -> pa.Array:
    _require(np.diff(offsets_of(texts)).max() <= 38)
    digits = _in_digits(texts, spelling)
    if type_.is_time:
        with suppress(ValueError):
            return _whole_microseconds(digits.cast(pa.float64()), type_, spelling)
    exact = digits.cast(pa.decimal256(60, 20))
    if type_.is_integer:
        return exact.cast(arrow_type(type_))
    places = _PLACES[_unit(type_, spelling)]
    rounded = pc.round(exact, places, "half_to_even").cast(pa.decimal256(18, places))
    scaled = np.frombuffer(rounded.buffers()[1], np.int64, 4 * len(rounded))[::4].copy()
    return _times(scaled, texts, type_)


def _unit(type_: Type, spelling: Spelling) -> str:
    return spelling.unit if type_.kind == Kind.TIMESTAMP else "s"


def _times(counts: Integers, like: pa.Array, type_: Type, unit: str = "us") -> pa.Array:
    nulls = nulls_of(like) if like.null_count else None
    counts = counts if nulls is None else np.where(nulls, 0, counts)
    if unit == "ns":
        return _rounded(counts, nulls, type_)
    scale = 10 ** _PLACES[unit]
    low, high = (times.EARLIEST, times.LATEST) if type_.kind == Kind.TIMESTAMP else (-times.LONGEST, times.LONGEST)
    _require(low <= int(counts.min()) * scale and int(counts.max()) * scale <= high)
    return from_numbers(counts * scale if scale > 1 else counts, nulls, type_)


def _rounded(nanoseconds: Integers, nulls: Flags | None, type_: Type) -> pa.Array:
    """Half to even. It works within the result, as a fresh array for each step costs more than the sums."""
    counts = np.floor_divide(nanoseconds, 1000, out=room(len(nanoseconds)))
    if (int(nanoseconds.sum()) - 1000 * int(counts.sum())) % 2**64:  # some have a remainder; the sums may wrap
        _require(nanoseconds.max() < LONG_MAX - 500)
        counts &= 1
        counts += 499
        counts += nanoseconds
        counts //= 1000
    return from_numbers(counts, nulls, type_, copy=False)


def _dates(texts: pa.Array, type_: Type, zone: str | None) -> pa.Array:
    try:
        texts[:16].cast(pa.timestamp("us", zone))  # a failing cast is slow, so a few cells go first
        moments = texts.cast(pa.timestamp("us", zone))
    except pa.ArrowInvalid:
        moments = texts.cast(pa.timestamp("ns", zone))
    return _times(numbers_of(moments, LONG), texts, type_, moments.type.unit)


def _zoned_dates(texts: pa.Array, type_: Type, spelling: Spelling) -> pa.Array:
    return _dates(texts, type_, "UTC")


def _local_dates(texts: pa.Array, type_: Type, spelling: Spelling) -> pa.Array:
    return _from_zone(_dates(texts, type_, None), type_, spelling)


def _from_zone(moments: pa.Array, type_: Type, spelling: Spelling) -> pa.Array:
    if not spelling.zone:
        return moments
    local = np.where(nulls_of(moments), 0, numbers_of(moments, LONG))
    hours, which = np.unique(local - local % times.HOUR, return_inverse=True)
    offsets = [zone_offset(hour, spelling.zone) for hour in hours.tolist()]
    _require(None not in offsets)
    _require(offsets == [zone_offset(hour + times.HOUR - 1, spelling.zone) for hour in hours.tolist()])
    return _times(local - np.array(offsets, np.int64)[which], moments, type_)


def _respelled_dates(texts: pa.Array, type_: Type, spelling: Spelling) -> pa.Array:
    texts = pc.replace_substring_regex(texts, r"^(\d{4})/(\d\d?)/", r"\1-\2-")
    if spelling.date_order:
        iso = r"\3-\2-\1" if spelling.date_order == "dmy" else r"\3-\1-\2"
        texts = pc.replace_substring_regex(texts, r"^(\d\d?)[/.](\d\d?)[/.](\d{4})", iso)
    return _local_dates(pc.replace_substring_regex(texts, r"-(\d)\b", r"-0\1"), type_, spelling)


def cast_string(texts: pa.Array, type_: Type, spelling: Spelling) -> pa.Array:
    ascii_only = pa.types.is_string(texts.type) or bytes_of(texts).max(initial=0) < 128
    texts = texts.view(pa.string()) if ascii_only else texts.cast(pa.string())
    if type_.size and np.diff(offsets_of(texts)).max() > type_.size:
        _require((pc.max(pc.utf8_length(texts)).as_py() or 0) <= type_.size)
    return texts


def without_null_words(texts: pa.Array, words: tuple[str, ...]) -> pa.Array:
    for word in words:
        texts = pc.if_else(pc.equal(texts, literal(word).cast(texts.type)), literal(None).cast(texts.type), texts)
    return texts


def cast_typed(column: pa.Array, type_: Type, spelling: Spelling) -> pa.Array:
    """Of a column that is not text."""
    held, wanted = column.type, arrow_type(type_)
    integral, floating = pa.types.is_integer(held), pa.types.is_floating(held)
    if type_.is_time and integral:
        return _times(numbers_of(column.cast(pa.int64()), LONG), column, type_, _unit(type_, spelling))
    if type_.is_time and floating:
        return _times_of_floats(column.cast(pa.float64()), type_, spelling)
    if type_.kind == Kind.TIMESTAMP and pa.types.is_date(held):
        return cast_typed(column.cast(pa.timestamp("ms")), type_, spelling)
    if type_.is_time and held.id == wanted.id:
        counts = numbers_of(column, LONG)
        ready = held.unit == "us" and counts.min() >= times.EARLIEST and counts.max() <= times.LATEST
        moments = column.view(wanted) if ready else _times(counts, column, type_, held.unit)
        return _from_zone(moments, type_, spelling) if type_.kind == Kind.TIMESTAMP and not held.tz else moments
    if held == wanted and not type_.is_composite:
        return column
    if type_.is_floating and floating:
        return column.cast(wanted) if type_ == DOUBLE else _finite(column.cast(wanted))
    if pa.types.is_decimal(held) and (type_.is_number or type_.is_time):
        return (_floats if type_.is_floating else _decimals)(column.cast(pa.string()), type_, Spelling(spelling.unit))
    if type_.kind == Kind.STRING and integral:
        return cast_string(column.cast(wanted), type_, spelling)
    _require(type_.is_number and (integral or floating))
    cast = column.cast(wanted)
    _require(integral or cast.cast(held, safe=False).equals(column))  # Arrow lets 2.0**63 through
    return cast


def _times_of_floats(column: pa.Array, type_: Type, spelling: Spelling) -> pa.Array:
    with suppress(ValueError):
        return _whole_microseconds(column, type_, spelling)
    return _decimals(column.cast(pa.string()), type_, Spelling(spelling.unit))


def _whole_microseconds(doubles: pa.Array, type_: Type, spelling: Spelling) -> pa.Array:
    """Below 2**51 microseconds, doubles lie less than half of one apart, so this rounds as decimals would."""
    numbers = np.where(nulls_of(doubles), 0.0, numbers_of(doubles, DOUBLE))
    scale = 10 ** _PLACES[_unit(type_, spelling)]
    _require(scale >= 1 and np.abs(numbers).max() < 2**51 / scale)
    counts = np.rint(numbers * scale)
    _require((counts / scale == numbers).all())
    return _times(counts.astype(np.int64), doubles, type_)
