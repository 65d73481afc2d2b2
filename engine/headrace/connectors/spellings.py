"""Numbers and dates as people write them, one cell at a time, and what a sample of cells says of a file's habits."""

import datetime
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import tzinfo
from typing import Any

from headrace.values import times
from headrace.values.cells import read_value, with_article
from headrace.values.problems import shorten
from headrace.values.times import find_zone
from headrace.values.types import Kind, Type

_MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
_MONTH_NUMBERS = {name[:size]: number for number, name in enumerate(_MONTHS, 1) for size in (3, 4, 9)}
_DATES = [
    re.compile(rf"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? +)?{date}(?P<rest>(?:[ ,t:_].*)?)", re.I | re.A)
    for date in (
        r"(?P<y>\d{4})(?P<mark>[-/.])(?P<m>\d\d?)(?P=mark)(?P<d>\d\d?)",
        r"(?P<a>\d\d?)(?P<mark>[-/.])(?P<b>\d\d?)(?P=mark)(?P<y>\d{4}|\d\d)",
        r"(?P<d>\d\d?)(?:st|nd|rd|th|\.)?[-/ ]?(?P<m>[a-z]{3,9})[.,]?[-/ ]?(?P<y>\d{4}|\d\d)",
        r"(?P<m>[a-z]{3,9})\.?[- ](?P<d>\d\d?)(?:st|nd|rd|th)?,?[- ](?P<y>\d{4})",
    )
]
_TIME = re.compile(
    r"[ ,t:_]*(?:(?P<hour>\d\d?)(?P<minutes>:\d\d(?::\d\d(?:[.,]\d+)?)?) *(?P<half>[ap]m)?)? *"
    r"(?P<utc>z|utc|gmt)? *(?P<offset>[+-]\d\d(?::?\d\d)?)? *\[?(?P<zone>[a-z]+/[\w/+-]+)?\]?",
    re.I | re.A,
)
_OTHER_LOCAL_ISO = re.compile(r"[-\dW]{8,10}[T ][\d:.,]+")  # such as 20260304T0930
_NUMBERS = {
    decimal: re.compile(
        rf"[+-]?(?:[1-9]\d{{0,2}}(?:[{group} ']\d{{3}})+|\d*)(?:[{point}]\d*)?(?:[eE][+-]?\d+)?", re.ASCII
    )
    for decimal, point, group in (("point", ".", ","), ("comma", ",", "."))
}
_PLAIN = {"point": str.maketrans("", "", ", '"), "comma": str.maketrans(",", ".", ". '")}


class Ambiguous(ValueError):
    """It could mean two things, and a setting would say which."""


@dataclass(frozen=True)
class Spelling:
    unit: str = "s"  # of a bare number for a timestamp
    decimal: str = "point"  # or comma; blank where it is not known
    date_order: str = ""  # dmy or mdy; blank where it is not known
    zone: tzinfo | None = None  # of a time that names none
    nulls: tuple[str, ...] = ()


def read_cell(value: Any, type_: Type, spelling: Spelling) -> Any:
    """As `read_value`, but it also takes the bytes and the spellings of files."""
    if isinstance(value, bytes):
        try:
            value = value.decode()
        except UnicodeDecodeError:
            shown = shorten(value.decode(errors="replace"))
            raise ValueError(f"`{shown}` is not UTF-8 text; set the feed's `encoding`, to cp1252 say") from None
    if isinstance(value, str) and value in spelling.nulls:
        return None
    if isinstance(value, str) and (type_.is_number or type_.is_time):
        return _read_spelled(value, type_, spelling)
    raw = read_value(value, type_, spelling.unit)
    if isinstance(value, datetime.date) and not getattr(value, "tzinfo", None) and type_.kind == Kind.TIMESTAMP:
        return _from_zone(raw, spelling.zone, str(value))
    if type_.is_floating and isinstance(value, int) and raw != value:
        raise ValueError(f"`{value}` would lose digits as {with_article(type_)}")
    return raw


def could_be(text: str, type_: Type, decimal: str = "") -> bool:
    try:
        read_cell(text, type_, Spelling(decimal=decimal))
    except ValueError as error:
        return isinstance(error, Ambiguous)
    return True


def _read_spelled(written: str, type_: Type, spelling: Spelling) -> Any:
    text = _tidied(written)
    if type_.kind == Kind.TIMESTAMP and (found := _match_date(text)):
        return _read_date(found, spelling)
    if type_.kind == Kind.TIMESTAMP and _OTHER_LOCAL_ISO.fullmatch(text):
        return _from_zone(times.parse_timestamp(text), spelling.zone, text)
    readings = _number_readings(text)
    if spelling.decimal and readings and spelling.decimal not in readings:
        other = next(iter(readings))
        raise ValueError(
            f"`{shorten(text)}` is not {with_article(type_)} where decimals follow a {spelling.decimal}; "
            f"if they follow a {other}, set the feed's `decimal` to {other}"
        )
    if not spelling.decimal and len(set(readings.values())) > 1:
        raise Ambiguous(
            f"`{shorten(text)}` could be {' or '.join(readings.values())}; set the feed's `decimal` to point or comma"
        )
    return read_value(readings.get(spelling.decimal) or next(iter(readings.values()), text), type_, spelling.unit)


def _tidied(text: str) -> str:
    if not text.isascii():
        text = "".join(_ASCII.get(character, character) for character in text)
    return text.strip()


_ASCII = {"\N{MINUS SIGN}": "-", "\N{RIGHT SINGLE QUOTATION MARK}": "'"} | {
    chr(code): unicodedata.normalize("NFKC", chr(code)) for code in (0xA0, 0x2009, 0x202F, *range(0xFF0B, 0xFF1B))
}


def _number_readings(text: str) -> dict[str, str]:
    """What it says in plain digits, for each decimal mark that makes a number of it."""
    if accounted := re.fullmatch(r"\(([\d.,' ]+)\)|([\d.,]+)-", text):
        text = f"-{accounted[1] or accounted[2]}"
    readings = {mark: text.translate(_PLAIN[mark]) for mark, form in _NUMBERS.items() if form.fullmatch(text)}
    return {mark: plain for mark, plain in readings.items() if times.NUMBER.fullmatch(plain)}


def infer_decimal(cells: Iterable[tuple[str, Type]]) -> str:
    """The mark that most cells allow alone, if any does."""
    votes: Counter[str] = Counter()
    for text, type_ in cells:
        if ("," in text or "." in text) and ":" not in text:
            readings = _number_readings(_tidied(text))
            if type_.is_integer and len(readings) > 1 and "," in text and not text.endswith("000"):
                del readings["comma"]  # 1,234 is no integer that way
            votes.update(readings.keys() if len(readings) == 1 else ())
    return max(("point", "comma"), key=votes.__getitem__) if votes else ""


def infer_date_order(cells: Iterable[str]) -> str:
    dates = (_DATES[1].fullmatch(text.strip()) for text in cells)
    votes = Counter(_evident_order(date) for date in dates if date and date["a"] != date["b"])
    del votes[""]
    return next(iter(votes)) if len(votes) == 1 else ""


def _match_date(text: str) -> re.Match[str] | None:
    found = next(filter(None, (form.fullmatch(text) for form in _DATES)), None)
    month = found and found.groupdict().get("m")
    known = not month or month.isdigit() or month.lower() in _MONTH_NUMBERS
    return found if found and known and _TIME.fullmatch(found["rest"]) else None


def _evident_order(date: re.Match[str]) -> str:
    first, second = int(date["a"]), int(date["b"])
    if first > 12 >= second or (date["mark"] == "." and second <= 12):
        return "dmy"
    return "mdy" if second > 12 >= first else ""


def _day_and_month(date: re.Match[str], order: str) -> tuple[int, int]:
    if "m" in date.groupdict():
        return int(date["d"]), _MONTH_NUMBERS.get(date["m"].lower()) or int(date["m"])
    first, second = int(date["a"]), int(date["b"])
    if not (order := order or _evident_order(date)) and first != second and 0 < first <= 12 and second:
        raise Ambiguous(
            f"`{date.string}` could be {first} {_MONTHS[second - 1].title()} or {_MONTHS[first - 1].title()} {second}; "
            "set the feed's `date_order` to dmy or mdy"
        )
    return (second, first) if order == "mdy" else (first, second)


def _read_date(date: re.Match[str], spelling: Spelling) -> int:
    day, month = _day_and_month(date, spelling.date_order)
    year = int(date["y"]) + (0 if len(date["y"]) == 4 else 2000 if date["y"] < "69" else 1900)
    time = _TIME.fullmatch(date["rest"])
    assert time
    hour = int(time["hour"] or 0)
    if time["half"] and hour <= 12:
        hour = hour % 12 + (12 if time["half"].lower() == "pm" else 0)
    try:
        moment = times.parse_timestamp(
            f"{year:04}-{month:02}-{day:02}T{hour:02}{time['minutes'] or ':00'}{time['offset'] or ''}"
        )
    except ValueError:
        order = f" in the order {spelling.date_order}" if "a" in date.groupdict() and spelling.date_order else ""
        raise ValueError(f"`{shorten(date.string)}` is not a real date and time{order}") from None
    if time["utc"] or time["offset"]:
        return moment
    return _from_zone(moment, find_zone(time["zone"]) if time["zone"] else spelling.zone, date.string)


def _from_zone(local: int, zone: tzinfo | None, text: str) -> int:
    if (offset := zone_offset(local, zone) if zone else 0) is None:
        raise ValueError(f"`{shorten(text)}` comes twice or never in {zone}, as clocks change; add its offset")
    return times.checked_timestamp(local - offset)


def zone_offset(local: int, zone: tzinfo) -> int | None:
    """None for a time that is skipped or repeated there."""
    moment = times.to_datetime(local).replace(tzinfo=zone)
    offset = moment.utcoffset() or datetime.timedelta()
    return offset // times.MICROSECOND if offset == moment.replace(fold=1).utcoffset() else None
