"""One value at a time: from text or a Python object to the engine's raw form, and back.

A raw value is None, a bool, an int, a float, a str or a tuple of raw values. Times are microseconds, and
`composites` has the form of lists and tuples.
"""

import dataclasses
import json
import math
import struct
from collections.abc import Callable, Mapping
from datetime import date, datetime, timedelta
from decimal import Decimal
from numbers import Integral, Rational, Real
from typing import Any

import numpy as np

from headrace.values import times
from headrace.values.composites import pack, unpack
from headrace.values.problems import shorten, unknown
from headrace.values.types import INT_MAX, INT_MIN, LONG_MAX, LONG_MIN, STRING, Kind, Type

_BOOLS = dict.fromkeys(("true", "t", "yes", "y", "1"), True) | dict.fromkeys(("false", "f", "no", "n", "0"), False)
_PANDAS_NULLS = ("NAType", "NaTType")
_NOT_FINITE = ("nan", "inf", "infinity")


def read_value(value: Any, type_: Type, unit: str = "s") -> Any:
    """The raw form of a Python object or of text. Raises `ValueError`, naming the cause, if anything would be lost."""
    if value is None or type(value).__name__ in _PANDAS_NULLS:
        return None
    if isinstance(value, np.generic):
        return read_value(_from_numpy(value), type_, unit)
    if isinstance(value, str) and type_.kind != Kind.STRING:
        value = value.strip()
        if value.lower() in ("", "null"):
            return None
    raw = _READERS[type_.kind](value, type_, unit)
    if raw is None:
        raise ValueError(f"`{shorten(str(value))}` is not {with_article(type_)}")
    return raw


def _from_numpy(value: np.generic) -> Any:
    """The `item` of a time is a bare number where it counts nanoseconds."""
    if isinstance(value, np.datetime64):
        return None if np.isnat(value) else str(value)
    if isinstance(value, np.timedelta64):
        return None if np.isnat(value) else timedelta(microseconds=float(value / np.timedelta64(1, "us")))
    return float(value) if isinstance(value, np.floating) else value.item()


def read_text(text: str, type_: Type, unit: str = "s") -> Any:
    """As `read_value`, for what a person types: `null` is a null of any type, strings included."""
    return None if text == "null" else read_value(text, type_, unit)


def with_article(type_: Type) -> str:
    return f"an {type_}" if type_.kind in (Kind.INT, Kind.INTERVAL) else f"a {type_}"


def _is_number(value: Any) -> bool:
    if isinstance(value, str):
        return bool(times.NUMBER.fullmatch(value))
    return isinstance(value, Real | Decimal) and not isinstance(value, bool)


def _read_bool(value: Any, type_: Type, unit: str) -> bool | None:
    return value if isinstance(value, bool) else _BOOLS.get(str(value).lower())


def _read_integer(value: Any, type_: Type, unit: str) -> int | None:
    if not _is_number(value):
        return None
    if isinstance(value, Rational) and value.denominator != 1:
        return None
    number = int(value.numerator) if isinstance(value, Rational) else Decimal(value)
    if isinstance(number, Decimal) and not (number.is_finite() and number == number.to_integral_value()):
        return None
    low, high = (INT_MIN, INT_MAX) if type_.kind == Kind.INT else (LONG_MIN, LONG_MAX)
    if not low <= number <= high:
        raise ValueError(f"`{shorten(str(Decimal(number)))}` does not fit {with_article(type_)}")
    return int(number)


def _read_floating(value: Any, type_: Type, unit: str) -> float | None:
    spelled = str(value).lower().lstrip("+-") in _NOT_FINITE
    if not (spelled or _is_number(value)):
        return None
    number = float(Decimal(value) if isinstance(value, int) else value)
    if type_.kind == Kind.FLOAT:
        number = to_single(number)
    if math.isinf(number) and not spelled:
        raise ValueError(f"`{shorten(str(value))}` does not fit {with_article(type_)}")
    return number


def _read_string(value: Any, type_: Type, unit: str) -> str | None:
    if isinstance(value, Integral) and not isinstance(value, bool):
        value = str(value)
    if not isinstance(value, str):
        return None
    if type_.size and len(value) > type_.size:
        raise ValueError(f"`{shorten(value)}` has {len(value)} characters, too many for {type_}")
    value.encode()  # refuses half a surrogate pair, which JSON can spell
    return str(value)


def _read_timestamp(value: Any, type_: Type, unit: str) -> int | None:
    if isinstance(value, datetime) and not getattr(value, "nanosecond", 0):
        return times.checked_timestamp(times.from_datetime(value))
    if isinstance(value, date):
        return times.parse_timestamp(value.isoformat())
    return times.parse_timestamp(str(value), unit) if isinstance(value, str) or _is_number(value) else None


def _read_interval(value: Any, type_: Type, unit: str) -> int | None:
    if isinstance(value, timedelta):
        return times.checked_interval(value // times.MICROSECOND)
    return times.parse_interval(str(value)) if isinstance(value, str) or _is_number(value) else None


def _parsed(value: Any) -> Any:
    try:
        return json.loads(value, parse_float=Decimal) if isinstance(value, str) else value
    except ValueError, ArithmeticError, RecursionError:
        return None


def _read_list(value: Any, type_: Type, unit: str) -> tuple[Any, ...] | None:
    if not isinstance(items := _parsed(value), list | tuple | np.ndarray):
        return None
    return tuple(read_value(item, type_.element or STRING, unit) for item in items)


def named_values(row: Any) -> Mapping[Any, Any] | None:
    """Of a mapping, a named tuple, a dataclass or a row of a data frame."""
    if isinstance(row, Mapping):
        return row
    if dataclasses.is_dataclass(row):
        return {field.name: getattr(row, field.name) for field in dataclasses.fields(row)}
    convert = getattr(row, "_asdict", None) or getattr(row, "to_dict", None)
    return convert() if convert else None


def _read_tuple(value: Any, type_: Type, unit: str) -> str | None:
    """A field that a mapping leaves out is null, and keys to spare are ignored; both at once is a misspelling."""
    schema, items = type_.schema, _parsed(value)
    if (named := named_values(items)) is not None:
        missing, spare = [name for name in schema if name not in named], [key for key in named if key not in schema]
        if missing and spare:
            raise ValueError(f"the tuple has {unknown('field', str(spare[0]), missing)}")
        items = [named.get(name) for name in schema]
    if not isinstance(items, list | tuple) or len(items) != len(schema):
        return None
    return pack((read_value(item, part, unit) for item, part in zip(items, type_.parts, strict=True)), type_)


_READERS: dict[Kind, Callable[[Any, Type, str], Any]] = {
    Kind.BOOL: _read_bool,
    Kind.INT: _read_integer,
    Kind.LONG: _read_integer,
    Kind.FLOAT: _read_floating,
    Kind.DOUBLE: _read_floating,
    Kind.STRING: _read_string,
    Kind.TIMESTAMP: _read_timestamp,
    Kind.INTERVAL: _read_interval,
    Kind.LIST: _read_list,
    Kind.TUPLE: _read_tuple,
}


def to_single(number: float) -> float:
    """The nearest 32-bit float."""
    try:
        return float(struct.unpack("<f", struct.pack("<f", number))[0])
    except OverflowError:
        return math.copysign(math.inf, number)


def to_python(raw: Any, type_: Type) -> Any:
    """What the Python API hands out: times become `datetime` and `timedelta`, and a tuple a `dict`."""
    if raw is None:
        return None
    if type_.kind == Kind.TIMESTAMP:
        return times.to_datetime(raw)
    if type_.kind == Kind.INTERVAL:
        return timedelta(microseconds=raw)
    return _by_parts(to_python, raw, type_)


def to_json(raw: Any, type_: Type) -> Any:
    """What `json.dumps` should be given. Intervals are seconds."""
    if raw is None:
        return None
    if type_.is_floating:
        if not math.isfinite(raw):
            return json.dumps(raw)
        return float(str(np.float32(raw))) if type_.kind == Kind.FLOAT else raw
    if type_.kind == Kind.TIMESTAMP:
        return times.format_timestamp(raw)
    if type_.kind == Kind.INTERVAL:
        return raw / times.SECOND
    return _by_parts(to_json, raw, type_)


def _by_parts(convert: Callable[[Any, Type], Any], raw: Any, type_: Type) -> Any:
    if type_.fields:
        return dict(zip(type_.schema, map(convert, unpack(raw, type_), type_.parts), strict=True))
    return [convert(item, type_.element) for item in raw] if type_.element else raw


def to_text(raw: Any, type_: Type) -> str:
    """As a pane shows it, and as `read_text` takes it back: `null`, `true`, `22.0`."""
    value = to_json(raw, type_)
    return str(value) if type(value) in (str, int, float) else json.dumps(value, ensure_ascii=False)


def to_brief_text(raw: Any, type_: Type) -> str:
    """As `to_text`, with no `.0` on a whole number: the form of a CSV line."""
    text = to_text(raw, type_)
    return text.removesuffix(".0") if type_.is_floating or type_.kind == Kind.INTERVAL else text
