"""Time is whole microseconds: since the epoch for a timestamp, or as a length for an interval."""

import re
from datetime import UTC, datetime, timedelta, tzinfo
from decimal import ROUND_HALF_EVEN, Decimal
from zoneinfo import ZoneInfo, available_timezones

from headrace.values.problems import shorten, unknown

SECOND = 1_000_000
MINUTE, HOUR, DAY = 60 * SECOND, 3600 * SECOND, 86_400 * SECOND
EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_LOCAL_EPOCH = EPOCH.replace(tzinfo=None)
MICROSECOND = timedelta(microseconds=1)
EARLIEST = (datetime.min.replace(tzinfo=UTC) - EPOCH) // MICROSECOND
LATEST = (datetime.max.replace(tzinfo=UTC) - EPOCH) // MICROSECOND
LONGEST = LATEST - EARLIEST

NUMBER = re.compile(r"[+-]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][+-]?[0-9]{1,3})?")
EPOCH_UNITS = {"s": Decimal(SECOND), "ms": Decimal(1000), "us": Decimal(1), "ns": Decimal("0.001")}
_UNITS = {
    spelling: length
    for length, spellings in {
        1: "us µs microsecond microseconds",
        1000: "ms millisec millisecond milliseconds",
        SECOND: "s sec secs second seconds",
        MINUTE: "m min mins minute minutes",
        HOUR: "h hr hrs hour hours",
        DAY: "d day days",
        7 * DAY: "w week weeks",
    }.items()
    for spelling in spellings.split()
}
_AMOUNT_PART = re.compile(rf"\s*({NUMBER.pattern})\s*([^\W\d]+)\s*")
_FRACTION = re.compile(r"(?:(?<=:\d\d:\d\d)|(?<=\D\d{6}))[.,](\d++)(?![.,])")  # of a second, not of an hour


def nearest(microseconds: Decimal) -> int:
    return int(microseconds.to_integral_value(ROUND_HALF_EVEN))


def parse_interval(text: str) -> int:
    """Seconds, or text such as `5 min` or `1 h 30 min`."""
    text = text.strip()
    if NUMBER.fullmatch(text):
        return checked_interval(nearest(Decimal(text) * SECOND))
    if not text or len(text) > 200 or _AMOUNT_PART.sub("", text):
        raise ValueError(f"`{shorten(text)}` is not an amount of time: write seconds, or text such as `5 min`")
    total = Decimal(0)
    for number, unit in _AMOUNT_PART.findall(text.lower()):
        if unit not in _UNITS:
            raise ValueError(unknown("unit of time", unit, ["us", "ms", "sec", "min", "hour", "day", "week"]))
        total += Decimal(number) * _UNITS[unit]
    return checked_interval(nearest(total))


def checked_interval(microseconds: int) -> int:
    if abs(microseconds) > LONGEST:
        raise ValueError("an interval cannot be longer than 10,000 years")
    return microseconds


def parse_timestamp(text: str, unit: str = "s") -> int:
    """A number of `unit`s since the epoch, or ISO 8601, which is UTC unless it names a zone."""
    text = text.strip()
    if NUMBER.fullmatch(text):
        microseconds = nearest(Decimal(text) * EPOCH_UNITS[unit])
        if microseconds > LATEST:
            raise ValueError(
                f"`{shorten(text)}` lands past the year 9999; if it is milliseconds, set the input's time_unit to ms"
            )
        return checked_timestamp(microseconds)
    fraction = _FRACTION.search(text)  # `fromisoformat` would cut nanoseconds off, not round them
    try:
        moment = datetime.fromisoformat(_FRACTION.sub("", text, count=1))
    except ValueError:
        raise ValueError(
            f"`{shorten(text)}` is not a timestamp: write seconds since 1970, or a date such as 2026-03-04 09:30:00"
        ) from None
    return checked_timestamp(from_datetime(moment) + (nearest(Decimal(f"0.{fraction[1]}") * SECOND) if fraction else 0))


def checked_timestamp(microseconds: int) -> int:
    if not EARLIEST <= microseconds <= LATEST:
        raise ValueError("a timestamp must lie within the years 1 to 9999")
    return microseconds


def from_datetime(moment: datetime) -> int:
    return (moment - (EPOCH if moment.tzinfo else _LOCAL_EPOCH)) // MICROSECOND


def to_datetime(microseconds: int) -> datetime:
    return EPOCH + MICROSECOND * microseconds


def calendar_date(timestamp: int) -> int:
    """As the digits yyyymmdd. Counting years from March puts the leap day last."""
    days = timestamp // DAY + 719468
    era, day_of_era = days // 146097, days % 146097
    year = (day_of_era - day_of_era // 1460 + day_of_era // 36524 - day_of_era // 146096) // 365
    day_of_year = day_of_era - (365 * year + year // 4 - year // 100)
    month = (5 * day_of_year + 2) // 153
    day = day_of_year - (153 * month + 2) // 5 + 1
    return (era * 400 + year + month // 10) * 10000 + ((month + 2) % 12 + 1) * 100 + day


def format_timestamp(microseconds: int) -> str:
    return to_datetime(microseconds).isoformat().replace("+00:00", "Z")


def to_seconds(microseconds: int) -> float:
    """An `int` where they are whole."""
    return microseconds / SECOND if microseconds % SECOND else microseconds // SECOND


def format_seconds(microseconds: int) -> str:
    """Exactly, and with no needless decimals: `60`, `0.25`."""
    return f"{Decimal(microseconds).scaleb(-6).normalize():f}"


def describe_time(moment: int) -> str:
    """A time within a year of the epoch was most likely given as seconds."""
    return f"{format_seconds(moment)} s" if abs(moment) < 365 * DAY else format_timestamp(moment)


def describe_interval(microseconds: int) -> str:
    """In the largest unit that divides it: `90 s`, `5 min`. `parse_interval` reads it back."""
    for unit in ("d", "h", "min"):
        if microseconds and microseconds % _UNITS[unit] == 0:
            return f"{microseconds // _UNITS[unit]} {unit}"
    return f"{format_seconds(microseconds)} s"


def find_zone(name: str) -> tzinfo:
    """Blank is UTC."""
    try:
        return ZoneInfo(name) if name else UTC
    except KeyError, ValueError, OSError:
        raise ValueError(
            f"{unknown('time zone', name, available_timezones())} (write one such as Europe/Berlin)"
        ) from None


def in_too_small_a_unit(moment: int, unit: str) -> bool:
    """Whether a time early in 1970 would be one of this century, had its number been read in a larger unit."""
    ratios = {1000, *(int(larger / EPOCH_UNITS[unit]) for larger in EPOCH_UNITS.values())} - {0, 1}
    return any(10**9 <= moment * ratio // SECOND < 4 * 10**9 for ratio in ratios)
