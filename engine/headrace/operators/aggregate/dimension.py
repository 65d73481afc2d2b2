"""One dimension of an Aggregate, as the user sets it."""

from dataclasses import dataclass

from headrace.operators.aggregate.axis import Axis
from headrace.operators.scales import CLOCK, COUNT, FINE_DECIMALS, Scale, field_scale, with_unit
from headrace.operators.settings import AMOUNT, EXPRESSION, FIELD, FLAG, Choice, check_applicable, setting
from headrace.values.problems import refuse
from headrace.values.types import Schema

_MEASURED = {"type": ("tuple", "field", "time")}
_ON_A_LINE = {"type": ("field", "time")}
_FIELD, _PREDICATE = {"type": ("field",)}, {"type": ("predicate",)}
_TYPES = Choice({"tuple": "tuple", "field": "field", "time": "time", "predicate": "predicate"})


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
            return CLOCK if self.type == "time" else COUNT
        amounts = (self.advance, self.offset, self.size, self.emit, self.lateness)
        return field_scale(self.field, schema, amounts, 0 if self.advance else FINE_DECIMALS)

    def axis(self, scale: Scale) -> Axis:
        check_applicable(self)
        if self.type == "predicate":
            axis = Axis(counted=True, timed=False, advance=0, size=0)
            axis.tested, axis.opens_on_signal, axis.closes_silently = True, bool(self.open), bool(self.emit)
        else:
            advance, size = scale.amount(self, "advance"), scale.amount(self, "size")
            if size and advance > size:
                raise refuse(
                    f"an advance of {self.advance} and a size of {self.size} would leave gaps between windows",
                    "advance",
                )
            if self.partial and advance and not size:
                raise refuse("partial windows need a size", "partial")
            axis = Axis(counted=self.type == "tuple", timed=self.type == "time", advance=advance, size=size)
            axis.offset, axis.every = scale.amount(self, "offset", least=None), scale.amount(self, "emit")
            axis.lateness, axis.partial, axis.per_group = (
                scale.amount(self, "lateness", least=0),
                self.partial,
                self.per_group,
            )
            if axis.offset and not advance:
                raise refuse("an offset needs an advance", "offset")
        axis.timeout = CLOCK.amount(self, "timeout")
        return axis

    def summary(self) -> str:
        if self.type == "predicate":
            return f"until {self.close}" if self.close else "by predicate"
        if not self.size:
            return "so far"
        size = with_unit(self.size, {"tuple": "tuples", "time": "s", "field": f"of {self.field}"}[self.type])
        return size if self.advance in ("", self.size) else f"{size} every {self.advance}"
