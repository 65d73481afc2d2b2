"""Positions and amounts along a count, a field or the clock, all as whole numbers."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal

from headrace.kernel.code import Code, Value
from headrace.values.cells import to_brief_text
from headrace.values.problems import refuse, shorten, unknown, within
from headrace.values.times import DAY, NUMBER, SECOND, format_seconds, parse_interval
from headrace.values.types import DOUBLE, LONG, TIMESTAMP, Schema, Type

FURTHEST_POSITION = 4 * 10**18
FURTHEST_AMOUNT = 3 * 10**17  # so that a position plus two amounts stays short of NEVER
FINE_DECIMALS = 6  # of a double, where a bound may lie wherever a tuple does


def position_of(value: float, per_unit: int) -> int:
    """Rounded down, taking each bound as the double nearest to it: 0.3 lies in [0.3, 0.4)."""
    position = math.floor(value * per_unit)
    if float(position + 1) / per_unit <= value and float(position + 1) != float(position):
        return position + 1
    return position - 1 if float(position) / per_unit > value else position


@dataclass(frozen=True)
class Scale:
    type: Type
    field: str = ""
    per_unit: int = 1  # positions to one of a double's units

    def amount(self, owner: object, setting: str, least: int | None = 1) -> int:
        """A setting's value in positions; 0 if it is blank."""
        if not (text := getattr(owner, setting).strip()):
            return 0
        with within(setting):
            if self.type.is_time:
                amount = Decimal(parse_interval(text))
            elif NUMBER.fullmatch(text):
                amount = Decimal(text) * self.per_unit
            else:
                unit = f"in the units of `{self.field}`, which is not a time" if self.field else "of tuples"
                raise ValueError(f"expected a number {unit}, not `{shorten(text)}`")
            if abs(amount) > FURTHEST_AMOUNT:
                raise ValueError(f"`{shorten(text)}` is too large")
            if amount != int(amount):
                raise ValueError(
                    f"`{shorten(text)}` {'is too fine' if self.type.is_floating else 'must be a whole number'}"
                )
            if least is not None and amount < least:
                raise ValueError(f"`{shorten(text)}` must be {'above zero' if least else 'zero or more'}")
            return int(amount)

    def position(self, code: Code, value: Value) -> str:
        """Of a tuple, given its field. One that has none is rejected."""
        code.reject_if(value.null, f"`{self.field}` is null, so the tuple has no place in a window")
        if self.type.is_time:
            return value.code
        per_unit = code.module.constant(self.per_unit)
        beyond = f"not abs(float({value.code}) * {per_unit}) < {FURTHEST_POSITION}"
        code.reject_if(beyond, f"`{self.field}` is NaN or too far from zero, so the tuple has no place in a window")
        return code.call(position_of, value.code, per_unit) if self.type.is_floating else value.code

    @property
    def unit(self) -> int:
        """Positions to a second, or to 1."""
        return SECOND if self.type.is_time else self.per_unit

    def brief(self, position: int) -> str:
        """As `show`, except that a time near the epoch is seconds, as it was typed."""
        near = self.type == TIMESTAMP and abs(position) < 365 * DAY
        return format_seconds(position) if near else self.show(position)

    def show(self, position: int) -> str:
        try:
            return to_brief_text(position / self.per_unit if self.type.is_floating else position, self.type)
        except OverflowError:
            return "the end of time"


COUNT, CLOCK = Scale(LONG), Scale(TIMESTAMP)


def field_scale(
    field: str, schema: Schema, amounts: Iterable[str], least_decimals: int, setting: str = "field"
) -> Scale:
    """A double is counted in the last decimal place of its amounts."""
    if field not in schema:
        raise refuse(unknown("field", field, schema) if field else "choose a field", setting)
    type_ = schema[field]
    if not (type_.is_number or type_.is_time):
        raise refuse(f"`{field}` is of type {type_}; a window needs a number or a time", setting)
    if not type_.is_floating:
        return Scale(LONG if type_.is_integer else type_, field)
    decimals = [-int(Decimal(text).normalize().as_tuple().exponent) for text in amounts if NUMBER.fullmatch(text)]
    return Scale(DOUBLE, field, 10 ** min(12, max(least_decimals, 0, *decimals)))


def with_unit(amount: str, unit: str) -> str:
    return f"{amount} {unit}" if NUMBER.fullmatch(amount) else amount
