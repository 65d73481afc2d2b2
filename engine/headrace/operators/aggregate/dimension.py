"""One dimension of an Aggregate, as the user sets it."""

from dataclasses import dataclass
from decimal import Decimal

from headrace.operators.aggregate.axis import FURTHEST_AMOUNT, Axis
from headrace.operators.settings import AMOUNT, EXPRESSION, FIELD, FLAG, Choice, check_applicable, setting
from headrace.values.cells import to_brief_text
from headrace.values.problems import refuse, shorten, unknown, within
from headrace.values.times import NUMBER, parse_interval
from headrace.values.types import DOUBLE, LONG, TIMESTAMP, Schema, Type

_MEASURED = {"type": ("tuple", "field", "time")}
_ON_A_LINE = {"type": ("field", "time")}
_FIELD, _PREDICATE = {"type": ("field",)}, {"type": ("predicate",)}
_TYPES = Choice({"tuple": "tuple", "field": "field", "time": "time", "predicate": "predicate"})
_FINE_DECIMALS = 6  # of a window that starts wherever its first tuple lies


@dataclass(frozen=True)
class Scale:
    """Positions along a dimension are whole numbers, `per_unit` of them to one of its values."""

    type: Type
    per_unit: int = 1

    def show(self, position: int) -> str:
        try:
            return to_brief_text(position / self.per_unit if self.type.is_floating else position, self.type)
        except OverflowError:
            return "the end of time"


@dataclass(frozen=True, kw_only=True)
class Dimension:
    type: str = setting(
        "Type",
        "What places a tuple: its count in its group, a field, the clock, or conditions.",
        _TYPES,
        always_written=True,
    )
    field: str = setting("Field", "A number, timestamp or interval that rises.", FIELD, when=_FIELD)
    advance: str = setting(
        "Advance", "How far apart windows start. If blank, a tuple opens one when none is open.", AMOUNT, when=_MEASURED
    )
    offset: str = setting("Offset", "Windows start at this plus a multiple of the advance.", AMOUNT, when=_ON_A_LINE)
    size: str = setting("Size", "How long a window is. If blank, this dimension closes none.", AMOUNT, when=_MEASURED)
    open: str = setting(
        "Open",
        "A tuple of which this is true opens a window. If blank, any does when none is open.",
        EXPRESSION,
        when=_PREDICATE,
    )
    emit: str = setting(
        "Emit",
        "Emit what a window holds so far at every multiple of this from its start. For a predicate dimension it is a "
        "condition, and closing then no longer emits by itself.",
        AMOUNT,
    )
    close: str = setting(
        "Close", "The window closes once this is true. It may use aggregates.", EXPRESSION, when=_PREDICATE
    )
    partial: bool = setting(
        "Partial windows", "Also open the overlapping windows that began before the first tuple.", FLAG, when=_MEASURED
    )
    lateness: str = setting(
        "Allowed lateness", "Hold closing back by this much, for tuples out of order.", AMOUNT, when=_FIELD
    )
    per_group: bool = setting(
        "Each group has its own time",
        "Only a group's own tuples close its windows, for clocks that differ.",
        FLAG,
        when=_FIELD,
    )
    timeout: str = setting("Timeout", "Close and emit a window this long after it opened, by the clock.", AMOUNT)

    def scale(self, schema: Schema) -> Scale:
        if self.type != "field":
            return Scale(TIMESTAMP if self.type == "time" else LONG)
        if self.field not in schema:
            raise refuse(unknown("field", self.field, schema) if self.field else "choose a field", "field")
        type_ = schema[self.field]
        if not (type_.is_number or type_.is_time):
            raise refuse(f"`{self.field}` is of type {type_}; a dimension needs a number or a time", "field")
        if not type_.is_floating:
            return Scale(LONG if type_.is_integer else type_)
        amounts = (self.advance, self.offset, self.size, self.emit, self.lateness)
        decimals = [-int(Decimal(text).normalize().as_tuple().exponent) for text in amounts if NUMBER.fullmatch(text)]
        return Scale(DOUBLE, 10 ** min(12, max(0 if self.advance else _FINE_DECIMALS, 0, *decimals)))

    def axis(self, scale: Scale) -> Axis:
        check_applicable(self)
        if self.type == "predicate":
            axis = Axis(counted=True, timed=False, advance=0, size=0)
            axis.tested, axis.opens_on_signal, axis.closes_silently = True, bool(self.open), bool(self.emit)
        else:
            advance, size = self._amount("advance", scale), self._amount("size", scale)
            if size and advance > size:
                raise refuse(
                    f"an advance of {self.advance} and a size of {self.size} would leave gaps between windows",
                    "advance",
                )
            if self.partial and advance and not size:
                raise refuse("partial windows need a size", "partial")
            axis = Axis(counted=self.type == "tuple", timed=self.type == "time", advance=advance, size=size)
            axis.offset, axis.every = self._amount("offset", scale, least=None), self._amount("emit", scale)
            axis.lateness, axis.partial, axis.per_group = (
                self._amount("lateness", scale, least=0),
                self.partial,
                self.per_group,
            )
            if axis.offset and not advance:
                raise refuse("an offset needs an advance", "offset")
        axis.timeout = self._amount("timeout", Scale(TIMESTAMP))
        return axis

    def _amount(self, name: str, scale: Scale, least: int | None = 1) -> int:
        if not (text := getattr(self, name).strip()):
            return 0
        with within(name):
            if scale.type.is_time:
                amount = Decimal(parse_interval(text))
            elif NUMBER.fullmatch(text):
                amount = Decimal(text) * scale.per_unit
            else:
                unit = "of tuples" if self.type == "tuple" else f"in the units of `{self.field}`, which is not a time"
                raise ValueError(f"expected a number {unit}, not `{shorten(text)}`")
            if abs(amount) > FURTHEST_AMOUNT:
                raise ValueError(f"`{shorten(text)}` is too large")
            if amount != int(amount):
                raise ValueError(
                    f"`{shorten(text)}` {'is too fine' if scale.type.is_floating else 'must be a whole number'}"
                )
            if least is not None and amount < least:
                raise ValueError(f"`{shorten(text)}` must be {'above zero' if least else 'zero or more'}")
            return int(amount)

    def summary(self) -> str:
        if self.type == "predicate":
            return f"until {self.close}" if self.close else "by predicate"
        if not self.size:
            return "so far"
        unit = {"tuple": " tuples", "time": " s", "field": f" of {self.field}"}[self.type]
        size = self.size + (unit if NUMBER.fullmatch(self.size) else "")
        return size if self.advance in ("", self.size) else f"{size} every {self.advance}"
