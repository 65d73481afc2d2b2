"""Cron schedules, as Quartz writes them: second, minute, hour, day of the month, month, day of the week, [year]."""

import calendar
import re
from collections.abc import Iterator, Sequence
from datetime import date, datetime, time

from headrace.values.problems import shorten
from headrace.values.times import DAY, EPOCH, LATEST, SECOND, to_datetime

_MONTHS = ("JAN", "FEB", "MAR", "APR", "MAY", "JUN", "JUL", "AUG", "SEP", "OCT", "NOV", "DEC")
_WEEKDAYS = ("SUN", "MON", "TUE", "WED", "THU", "FRI", "SAT")
_PART = re.compile(r"(?:[*?]|(\w{1,4})(?:-(\w{1,4}))?)(?:/([1-9][0-9]{0,3}))?")
_CYCLE = 400  # years, after which the calendar repeats


def _values(text: str, what: str, low: int, high: int, names: Sequence[str] = ()) -> list[int]:
    """Of a list such as `1,5-7,0/15`. A range may wrap round, as `FRI-MON` does."""
    fault = ValueError(f"`{shorten(text)}` does not fit a schedule's {what}: write {low} to {high}, or *")

    def number(word: str) -> int:
        value = names.index(word) + low if word in names else int(word) if word.isdecimal() else -1
        if not low <= value <= high:
            raise fault
        return value

    values: set[int] = set()
    for part in text.split(","):
        if not (found := _PART.fullmatch(part)):
            raise fault
        first = number(found[1]) if found[1] else low
        last = number(found[2]) if found[2] else high if found[3] or not found[1] else first
        span = range(first, last + 1) if first <= last else [*range(first, high + 1), *range(low, last + 1)]
        values.update(span[:: int(found[3] or 1)])
    return sorted(values)


class Schedule:
    """In UTC. `L` is the last day of the month, `FRIL` its last Friday, and `MON#2` its second Monday."""

    def __init__(self, text: str) -> None:
        if len(fields := text.upper().split()) not in (6, 7):
            raise ValueError(
                "a schedule has a second, minute, hour, day, month and weekday, as in `0 30 9 ? * MON-FRI`"
            )
        second, minute, hour, day, month, weekday, year = [*fields, "*"][:7]
        self._seconds = _values(second, "second", 0, 59)
        self._minutes = _values(minute, "minute", 0, 59)
        self._hours = _values(hour, "hour", 0, 23)
        self._days = None if day == "L" else _values(day, "day", 1, 31)
        self._months = _values(month, "month", 1, 12, _MONTHS)
        placed = re.fullmatch(r"(\w+)(L|#[1-5])", weekday)
        self._week = placed[2] if placed else ""
        self._weekdays = _values(placed[1] if placed else weekday, "weekday", 1, 7, _WEEKDAYS)
        self._years = None if year in ("*", "?") else _values(year, "year", 1970, 2199)
        if self.after(0) is None:
            raise ValueError(f"the schedule `{shorten(text)}` never comes")

    def after(self, moment: int) -> int | None:
        """Its first time that is later."""
        if moment + SECOND > LATEST:
            return None
        start = to_datetime(moment - moment % SECOND + SECOND)
        for year in self._years or range(start.year, min(start.year + _CYCLE, date.max.year) + 1):
            for month in (month for month in self._months if (year, month) >= (start.year, start.month)):
                for day in self._days_of(year, month, start.date()):
                    if (second := self._second_from(start if day == start.date() else time())) is not None:
                        return (day - EPOCH.date()).days * DAY + second * SECOND
        return None

    def _days_of(self, year: int, month: int, earliest: date) -> Iterator[date]:
        last = calendar.monthrange(year, month)[1]
        for number in self._days or [last]:
            in_week = self._week in ("", f"#{(number + 6) // 7}", "L" if number + 7 > last else "")
            day = date(year, month, min(number, last))
            if number <= last and in_week and day >= earliest and day.isoweekday() % 7 + 1 in self._weekdays:
                yield day

    def _second_from(self, start: datetime | time) -> int | None:
        """Of the day."""
        earliest = (start.hour, start.minute, start.second)
        times = (
            (hour * 60 + minute) * 60 + second
            for hour in self._hours
            if hour >= start.hour
            for minute in self._minutes
            if (hour, minute) >= earliest[:2]
            for second in self._seconds
            if (hour, minute, second) >= earliest
        )
        return next(times, None)
