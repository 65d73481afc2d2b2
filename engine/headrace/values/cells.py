"""One value at a time: from text or a Python object to the engine's raw form, and back.

A raw value is None, a bool, an int, a float, a str or a tuple of raw values. Times are microseconds.
"""

import json
import math
import struct
from collections.abc import Callable
from datetime import date, datetime, timedelta
from decimal import Decimal
from numbers import Integral, Real
from typing import Any

import numpy as np

from headrace.values import times
from headrace.values.problems import shorten
from headrace.values.types import INT_MAX, INT_MIN, LONG_MAX, LONG_MIN, STRING, Kind, Type

_BOOLS = dict.fromkeys(("true", "t", "yes", "y", "1"), True) | dict.fromkeys(("false", "f", "no", "n", "0"), False)
_NOT_FINITE = ("nan", "inf", "infinity")


def read_value(value: Any, type_: Type, unit: str = "s") -> Any:
    """The raw form of a Python object or of text. Raises `ValueError`, naming the cause, if anything would be lost."""
    if value is None:
        return None
    if isinstance(value, np.generic):
        value = str(value) if isinstance(value, np.datetime64) else value.item()
    if isinstance(value, str) and type_.kind != Kind.STRING:
        value = value.strip()
        if value.lower() in ("", "null"):
            return None
    raw = _READERS[type_.kind](value, type_, unit)
    if raw is None:
        raise ValueError(f"`{shorten(str(value))}` is not {with_article(type_)}")
    return raw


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
    number = int(value) if isinstance(value, Integral) else Decimal(value)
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


def _read_list(value: Any, type_: Type, unit: str) -> tuple[Any, ...] | None:
    try:
        items = json.loads(value) if isinstance(value, str) else value
    except (ValueError, RecursionError):
        return None
    if not isinstance(items, list | tuple | np.ndarray):
        return None
    return tuple(read_value(item, type_.element or STRING, unit) for item in items)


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
}


def to_single(number: float) -> float:
    """The nearest 32-bit float."""
    try:
        return float(struct.unpack("<f", struct.pack("<f", number))[0])
    except OverflowError:
        return math.copysign(math.inf, number)


def to_python(raw: Any, type_: Type) -> Any:
    """What the Python API hands out: times become `datetime` and `timedelta`."""
    if raw is None:
        return None
    if type_.kind == Kind.TIMESTAMP:
        return times.to_datetime(raw)
    if type_.kind == Kind.INTERVAL:
        return timedelta(microseconds=raw)
    return [to_python(item, type_.element) for item in raw] if type_.element else raw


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
    return [to_json(item, type_.element) for item in raw] if type_.element else raw


def to_text(raw: Any, type_: Type) -> str:
    """As a pane shows it, and as `read_text` takes it back: `null`, `true`, `22.0`."""
    value = to_json(raw, type_)
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def to_brief_text(raw: Any, type_: Type) -> str:
    """As `to_text`, with no `.0` on a whole number: the form of a CSV line."""
    text = to_text(raw, type_)
    return text.removesuffix(".0") if type_.is_floating or type_.kind == Kind.INTERVAL else text
