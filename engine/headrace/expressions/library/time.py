"""Timestamps and intervals. Calendar fields are in UTC."""

from calendar import monthrange
from collections.abc import Callable, Sequence

from headrace.expressions.functions import Library
from headrace.expressions.library.arithmetic import divide
from headrace.expressions.library.maths import round_half_away
from headrace.expressions.scope import Expression, Fields
from headrace.kernel.code import NO, Code, Value
from headrace.values import times
from headrace.values.problems import unknown
from headrace.values.times import DAY, EARLIEST, HOUR, LATEST, LONGEST, MINUTE, SECOND, calendar_date
from headrace.values.types import TIMESTAMP

operators, time = Library("Operators"), Library("Time")
_MONTHS = {"year": 12, "quarter": 3, "month": 1}
_LENGTHS = {"week": 7 * DAY, "day": DAY, "hour": HOUR, "minute": MINUTE, "second": SECOND}


def scaled(amount: float, unit: int) -> int:
    """Whole units apart from the fraction, so that today's date in seconds keeps its microseconds."""
    whole = int(amount)
    return whole * unit + int(round_half_away((amount - float(whole)) * float(unit)))


def divided(interval: int, divisor: float) -> int:
    return int(round_half_away(divide(float(interval), divisor)))


def _timestamp(source: str) -> tuple[str, str]:
    return f"not {EARLIEST} <= {source} <= {LATEST}", "the timestamp would lie outside the years 1 to 9999"


def _interval(source: str) -> tuple[str, str]:
    return f"not abs({source}) <= {LONGEST}", "the interval would be longer than 10,000 years"


for sign in "+-":
    result = f"{{0}} {sign} {{1}}"
    operators.compiled(f"{sign}(a: timestamp, b: interval) -> timestamp", result, "", _timestamp(result))
    operators.compiled(f"{sign}(a: interval, b: interval) -> interval", result, "", _interval(result))
operators.compiled("+(a: interval, b: timestamp) -> timestamp", "{0} + {1}", "", _timestamp("{0} + {1}"))
operators.compiled("-(a: timestamp, b: timestamp) -> interval", "{0} - {1}")
operators.compiled("-(a: interval) -> interval", "-{0}")
_PRODUCT = (
    _interval("float({0}) * float({1})"),
    (f"abs(float({{0}})) + abs(float({{1}})) > {2.0**62}", "too large a factor"),
)
operators.compiled("*(a: double, b: interval) -> interval", scaled, "", *_PRODUCT)
operators.compiled("*(a: interval, b: double) -> interval", lambda a, b: scaled(b, a), "", *_PRODUCT)
operators.compiled("/(a: interval, b: interval) -> double", lambda a, b: divide(float(a), float(b)))
operators.compiled(
    "/(a: interval, b: double) -> interval",
    divided,
    "",
    ("{1} == 0.0", "division by zero"),
    _interval("float({0}) / {1}"),
)
Library("Maths").compiled("abs(x: interval) -> interval", "abs({0})")


def _in_units(signature: str, unit: int, help_: str, guard: Callable[[str], tuple[str, str]], library: Library) -> None:
    library.compiled(signature.format("long"), f"{{0}} * {unit}", help_, guard(f"float({{0}}) * {unit}"))
    library.compiled(signature.format("double"), lambda amount: scaled(amount, unit), "", guard(f"{{0}} * {unit}"))


def _early_timestamp(source: str) -> tuple[str, str]:
    """A test made in doubles needs a margin."""
    return f"not {EARLIEST} <= {source} < {LATEST - 1000}", _timestamp(source)[1] + "; are these milliseconds?"


for name, length in {"millisecond": 1000, **_LENGTHS}.items():
    _in_units(f"{name}s(n: {{}}) -> interval", length, f"An interval of n {name}s.", _interval, time)
_in_units("interval(x: {}) -> interval", SECOND, "", _interval, Library("Conversions"))
_in_units("timestamp(x: {}) -> timestamp", SECOND, "", _early_timestamp, Library("Conversions"))
_in_units("from_unixtime(n: {}) -> timestamp", SECOND, "The time n seconds after 1970 began.", _early_timestamp, time)
_in_units("from_milliseconds(n: {}) -> timestamp", 1000, "The time n ms after 1970 began.", _early_timestamp, time)
for kind in ("timestamp", "interval"):
    time.compiled(
        f"to_seconds(t: {kind}) -> double", f"float({{0}}) / {SECOND}.0", "In seconds; a timestamp's since 1970."
    )
    time.compiled(f"to_milliseconds(t: {kind}) -> long", "{0} // 1000", "In whole milliseconds, rounded down.")
time.compiled("epoch() -> timestamp", "0", "The start of 1970.")
time.compiled(
    "truncate_time(t: timestamp, step: interval) -> timestamp",
    "{0} - {0} % {1}",
    "The latest multiple of step at or before t.",
    ("{1} <= 0", "the step must be longer than zero"),
    _timestamp("{0} - {0} % {1}"),
)


def _clock_reading(signature: str, help_: str, source: str) -> None:
    @time.special(signature, help_, volatile=True)
    def rule(arguments: Sequence[Expression]) -> Expression | None:
        def writer(code: Code, _: Fields, __: str) -> Value:
            code.module.program.clock_users.add(code.node)
            return Value(code.let(source or code.time), NO, TIMESTAMP)

        return None if arguments else Expression(TIMESTAMP, writer)


_clock_reading("now() -> timestamp", "The application's clock.", "clock.now")
_clock_reading("event_time() -> timestamp", "When the tuple came in, or left its window.", "")
_clock_reading(
    "today() -> timestamp", "The last midnight on the application's clock.", f"clock.now - clock.now % {DAY}"
)


time.compiled("get_year(t: timestamp) -> int", lambda t: calendar_date(t) // 10000, "The year.")
time.compiled("get_month(t: timestamp) -> int", lambda t: calendar_date(t) // 100 % 100, "The month, from 1 to 12.")
time.compiled("get_day_of_month(t: timestamp) -> int", lambda t: calendar_date(t) % 100, "The day, from 1 to 31.")
time.compiled("get_day_of_week(t: timestamp) -> int", f"({{0}} // {DAY} + 3) % 7 + 1", "From 1, Monday, to 7, Sunday.")
time.compiled("get_hour(t: timestamp) -> int", f"{{0}} // {HOUR} % 24", "The hour, from 0 to 23.")
time.compiled("get_minute(t: timestamp) -> int", f"{{0}} // {MINUTE} % 60", "The minute, from 0 to 59.")
time.compiled("get_second(t: timestamp) -> int", f"{{0}} // {SECOND} % 60", "The second, from 0 to 59.")


def _setter(name: str, field: str) -> None:
    @time.hosted(f"set_{name}(t: timestamp, n: long) -> timestamp", f"The same time, in {field} n.")
    def changed(timestamp: int, number: int) -> int:
        return times.from_datetime(times.to_datetime(timestamp).replace(**{field: number}))  # type: ignore[arg-type]


for name in ("year", "month", "day_of_month", "hour", "minute", "second"):
    _setter(name, name.removesuffix("_of_month"))


def _unit(name: str) -> str:
    if name.lower() not in _MONTHS | _LENGTHS:
        raise ValueError(unknown("unit of time", name, _MONTHS | _LENGTHS))
    return name.lower()


@time.hosted(
    "add_time(t: timestamp, n: long, unit: string) -> timestamp",
    'n years, quarters, months, weeks, days, hours, minutes or seconds later: add_time(t, 2, "month").',
)
def add_time(timestamp: int, number: int, unit: str) -> int:
    if (unit := _unit(unit)) in _LENGTHS:
        return times.checked_timestamp(timestamp + number * _LENGTHS[unit])
    moment = times.to_datetime(timestamp)
    year, month = divmod(moment.year * 12 + moment.month - 1 + number * _MONTHS[unit], 12)
    return times.from_datetime(moment.replace(year, month + 1, min(moment.day, monthrange(year, month + 1)[1])))


@time.hosted(
    "time_part(t: timestamp, unit: string) -> int", "Its year, quarter, month, ISO week, day, hour, minute or second."
)
def time_part(timestamp: int, unit: str) -> int:
    moment, unit = times.to_datetime(timestamp), _unit(unit)
    derived = {"quarter": (moment.month + 2) // 3, "week": moment.isocalendar().week}
    return derived[unit] if unit in derived else int(getattr(moment, unit))
