"""Days, weeks, months and years in a time zone, whose lengths vary."""

from datetime import date, datetime, time, timedelta, tzinfo

from headrace.kernel.program import Machine
from headrace.kernel.site import Site
from headrace.kernel.state import Struct
from headrace.values.times import from_datetime, to_datetime

_MONTHS = {"month": 1, "quarter": 3, "year": 12}


def _first_day(day: date, unit: str, later: int) -> date:
    """Of the period that holds `day`, or of one that many later. Weeks start on Monday."""
    if unit in _MONTHS:
        year, month = divmod(((day.year * 12 + day.month - 1) // _MONTHS[unit] + later) * _MONTHS[unit], 12)
        return date(year, month + 1, 1)
    return day + (timedelta(later) if unit == "day" else timedelta(-day.weekday(), weeks=later))


def period_at(moment: int, unit: str, zone: tzinfo) -> tuple[int, int]:
    try:
        day = to_datetime(moment).astimezone(zone).date()
        start, end, beyond = (from_datetime(datetime.combine(_first_day(day, unit, n), time(), zone)) for n in range(3))
    except OverflowError, ValueError:  # at the very ends of the calendar, each instant is its own period
        return moment, moment + 1
    return (start, end) if moment < end else (end, beyond)  # some clocks are put back across midnight


class Calendar(Struct):
    """It knows one period, and asks the host for another when a time lies outside that."""

    def __init__(self) -> None:
        self.request = 0  # none, unless windows follow the calendar
        self.start = self.end = 0

    def follow(self, site: Site, unit: str, zone: tzinfo) -> None:
        def look_up(machine: Machine, moment: int, _: int) -> None:
            for name, bound in zip(("start", "end"), period_at(moment, unit, zone), strict=True):
                machine.set(self, name, bound)

        self.request = site.module.handler(look_up)
