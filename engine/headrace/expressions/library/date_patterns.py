"""Timestamps to and from text, by patterns such as `d MMM yyyy`.

Names are English. `strftime` and `strptime` would follow the user's locale, once Qt has set it.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from functools import lru_cache
from typing import NamedTuple

from headrace.expressions.functions import Library
from headrace.kernel.code import Code, Value
from headrace.kernel.host_calls import call_host
from headrace.values import times
from headrace.values.problems import shorten
from headrace.values.times import SECOND
from headrace.values.types import TIMESTAMP, Type

time = Library("Time")
_MONTHS = (
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
)
_DAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_MONTH_NUMBERS = {name[:3].lower(): number for number, name in enumerate(_MONTHS, 1)}
_PART = re.compile(r"''|'((?:[^']|'')+)'|([a-zA-Z])\2*|[^a-zA-Z']+|'")


class _Field(NamedTuple):
    shown: str  # for `str.format`, with the arguments that `format_time` gives
    name: str  # under which `_timestamp` looks for what was read
    read: str  # a regular expression


_OFFSET = r"[+-](?:[01]\d|2[0-3])(?::?[0-5]\d){0,2}|Z"
_FIELDS = {
    "yyyy": _Field("{0.year:04}", "year", r"\d{4}"),
    "yy": _Field("{0:%y}", "short_year", r"\d\d"),
    "MMMM": _Field("{3}", "month_name", "|".join(_MONTHS)),
    "MMM": _Field("{3:.3}", "month_name", "|".join(_MONTH_NUMBERS)),
    "EEEE": _Field("{4}", "weekday", "|".join(_DAYS)),
    "EEE": _Field("{4:.3}", "weekday", "|".join(name[:3] for name in _DAYS)),
    "SSS": _Field("{1:03}", "fraction", r"\d{1,6}"),
    "SSSSSS": _Field("{0.microsecond:06}", "fraction", r"\d{1,6}"),
    "a": _Field("{5}", "half", "AM|PM"),
    "Z": _Field("+0000", "offset", _OFFSET),
    "XXX": _Field("Z", "offset", _OFFSET),
    "z": _Field("UTC", "zone", "UTC|GMT"),
}
for letter, shown, name, read in (
    ("M", "0.month", "month", "1[0-2]|0?[1-9]"),
    ("d", "0.day", "day", r"3[01]|[12]\d|[0 ]?[1-9]"),
    ("H", "0.hour", "hour", r"2[0-3]|[01 ]?\d"),
    ("h", "2", "hour_of_twelve", "1[0-2]|[0 ]?[1-9]"),
    ("m", "0.minute", "minute", r"[0-5]?\d"),
    ("s", "0.second", "second", r"[0-5]?\d"),
):
    _FIELDS |= {letter: _Field(f"{{{shown}}}", name, read), letter * 2: _Field(f"{{{shown}:02}}", name, read)}


def _parts(pattern: str) -> Iterator[_Field | str]:
    """Fields, and plain text. Two single quotes stand for one, inside quotes or out."""
    for part in _PART.finditer(pattern):
        if not part[2]:
            yield (part[1] or part[0]).replace("''", "'")
        elif part[0] in _FIELDS:
            yield _FIELDS[part[0]]
        else:
            raise ValueError(f"`{shorten(part[0])}` means nothing in a date pattern; put plain words in single quotes")


@lru_cache(maxsize=512)
def _template(pattern: str) -> str:
    parts = _parts(pattern.replace("{", "{{").replace("}", "}}"))
    return "".join(part if isinstance(part, str) else part.shown for part in parts)


def format_time(timestamp: int, pattern: str) -> str:
    moment = times.to_datetime(timestamp)
    return _template(pattern).format(
        moment,
        moment.microsecond // 1000,
        moment.hour % 12 or 12,
        _MONTHS[moment.month - 1],
        _DAYS[moment.weekday()],
        "AM" if moment.hour < 12 else "PM",
    )


def _write_format_time(code: Code, values: Sequence[Value], result: Type, skip: str) -> Value:
    """Unless the pattern may show a fraction, the times of one second share a remembered result."""
    moment, pattern = values
    fine = f"{pattern.code}.find({code.module.constant('S')}) >= 0"
    shown = code.let(f"{moment.code} if {fine} else {moment.code} - {moment.code} % {SECOND}")
    return call_host(code, format_time, [Value(shown, moment.null, TIMESTAMP), pattern], result, skip)


time.typed(
    "format_time(t: timestamp, pattern: string) -> string",
    "As text, by a pattern such as `yyyy-MM-dd HH:mm`.",
    _write_format_time,
)


@lru_cache(maxsize=512)
def _reader(pattern: str) -> re.Pattern[str]:
    source = "".join(
        re.escape(part) if isinstance(part, str) else f"(?P<{part.name}>{part.read})" for part in _parts(pattern)
    )
    try:
        return re.compile(re.sub(r"(?:\\\s)+", r"(?u:\\s+)", source), re.IGNORECASE | re.ASCII)  # any spacing will do
    except re.PatternError:
        raise ValueError(f"the date pattern `{shorten(pattern)}` reads one field twice") from None


def _timestamp(read: Mapping[str, str]) -> int:
    """What was not read is as at the start of 1900."""
    year = (int(read["short_year"]) - 69) % 100 + 1969 if "short_year" in read else int(read.get("year", 1900))
    month = _MONTH_NUMBERS[read["month_name"][:3].lower()] if "month_name" in read else int(read.get("month", 1))
    hour = int(read.get("hour", 0))
    if "hour_of_twelve" in read:
        hour = int(read["hour_of_twelve"]) % 12 + (12 if read.get("half", "").upper() == "PM" else 0)
    day, minute, second = int(read.get("day", 1)), int(read.get("minute", 0)), int(read.get("second", 0))
    local = datetime(year, month, day, hour, minute, second, int(read.get("fraction", "").ljust(6, "0")))
    return times.checked_timestamp(times.from_datetime(local) - _offset(read.get("offset", "Z")))


def _offset(text: str) -> int:
    digits = text[1:].replace(":", "").ljust(6, "0")
    seconds = int(digits[:2]) * 3600 + int(digits[2:4]) * 60 + int(digits[4:])
    return (-seconds if text[0] == "-" else seconds) * SECOND


@time.hosted("parse_time(text: string, pattern: string) -> timestamp", "From text, by a pattern such as `dd/MM/yyyy`.")
def parse_time(text: str, pattern: str) -> int:
    if found := _reader(pattern).fullmatch(text):
        with suppress(ValueError):  # such as 30 February
            return _timestamp(found.groupdict())
    raise ValueError(f"`{shorten(text)}` does not fit the date pattern `{shorten(pattern)}`")
