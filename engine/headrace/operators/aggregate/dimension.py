"""One dimension of an Aggregate, as the user sets it."""

from dataclasses import dataclass

from headrace.kernel.state import NEVER
from headrace.operators.aggregate.axis import Axis
from headrace.operators.scales import CLOCK, COUNT, FINE_DECIMALS, Scale, field_scale, with_unit
from headrace.operators.settings import AMOUNT, EXPRESSION, FIELD, FLAG, TEXT, Choice, check_applicable, setting
from headrace.values.problems import refuse, within
from headrace.values.times import find_zone
from headrace.values.types import TIMESTAMP, Schema

_NO_CALENDAR = {"calendar": ("none",)}
_MEASURED: dict[str, tuple[str, ...]] = {"type": ("tuple", "field", "time")}
_ON_A_LINE: dict[str, tuple[str, ...]] = {"type": ("field", "time")}
_FIELD, _PREDICATE = {"type": ("field",)}, {"type": ("predicate",)}
_TYPES = Choice({"tuple": "tuple", "field": "field", "time": "time", "predicate": "predicate"})
_CALENDAR_UNITS = ("day", "week", "month", "quarter", "year")
_PERIODS = Choice({unit: unit for unit in ("none", *_CALENDAR_UNITS)})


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
        "Advance",
        "How far apart windows start. If blank, a tuple opens one when none is open.",
        AMOUNT,
        when=_MEASURED | _NO_CALENDAR,
    )
    offset: str = setting(
        "Offset", "Windows start at this plus a multiple of the advance.", AMOUNT, when=_ON_A_LINE | _NO_CALENDAR
    )
    size: str = setting(
        "Size", "How long a window is. If blank, this dimension closes none.", AMOUNT, when=_MEASURED | _NO_CALENDAR
    )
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
        "Partial windows",
        "Also open the overlapping windows that began before the first tuple.",
        FLAG,
        when=_MEASURED | _NO_CALENDAR,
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
    max_jump: str = setting(
        "Longest jump", "Reject a tuple that lies further than this beyond the highest so far.", AMOUNT, when=_FIELD
    )
    empty_windows: bool = setting(
        "Emit empty windows",
        "Once a group has had a tuple, emit its windows that have none, too.",
        FLAG,
        when=_ON_A_LINE,
    )
    calendar: str = setting(
        "Calendar", "One window for each of these, in place of an advance and a size.", _PERIODS, when=_ON_A_LINE
    )
    zone: str = setting(
        "Time zone", "Such as Europe/Berlin. Blank is UTC.", TEXT, when=_ON_A_LINE | {"calendar": _CALENDAR_UNITS}
    )

    def scale(self, schema: Schema) -> Scale:
        if self.type != "field":
            return CLOCK if self.type == "time" else COUNT
        amounts = (self.advance, self.offset, self.size, self.emit, self.lateness, self.max_jump)
        return field_scale(self.field, schema, amounts, 0 if self.advance else FINE_DECIMALS)

    def axis(self, scale: Scale) -> Axis:
        check_applicable(self)
        if self.type == "predicate":
            axis = Axis(counted=True, timed=False, advance=0, size=0)
            axis.tested, axis.opens_on_signal, axis.closes_silently = True, bool(self.open), bool(self.emit)
        else:
            advance, size = self._extent(scale) if self.calendar == "none" else self._period(scale)
            axis = Axis(counted=self.type == "tuple", timed=self.type == "time", advance=advance, size=size)
            axis.offset, axis.every = scale.amount(self, "offset", least=None), scale.amount(self, "emit")
            axis.partial, axis.per_group, axis.fills_gaps = self.partial, self.per_group, self.empty_windows
            axis.lateness = scale.amount(self, "lateness", least=0)
            axis.longest_jump = scale.amount(self, "max_jump") or NEVER
        axis.timeout = CLOCK.amount(self, "timeout")
        return axis

    def watches_all_groups(self, schema: Schema) -> bool:
        """Whether a group's windows depend on the first or the highest position of other groups' tuples."""
        if self.type == "time":
            axis = self.axis(self.scale(schema))
            return axis.fills_gaps or (0 < axis.advance < axis.size and not axis.partial)
        return self.type == "field" and not self.per_group

    def _extent(self, scale: Scale) -> tuple[int, int]:
        advance, size = scale.amount(self, "advance"), scale.amount(self, "size")
        if size and advance > size:
            cause = f"an advance of {self.advance} and a size of {self.size} would leave gaps between windows"
            raise refuse(cause, "advance")
        if self.partial and advance and not size:
            raise refuse("partial windows need a size", "partial")
        if scale.amount(self, "offset", least=None) and not advance:
            raise refuse("an offset needs an advance", "offset")
        if self.empty_windows and not (advance and size):
            raise refuse("empty windows need an advance and a size", "empty_windows")
        return advance, size

    def _period(self, scale: Scale) -> tuple[int, int]:
        """Back to back, and as long as the calendar says."""
        if scale.type != TIMESTAMP:
            raise refuse(f"calendar windows need a timestamp, and `{self.field}` is not one", "calendar")
        with within("zone"):
            find_zone(self.zone)
        return 1, 1

    def summary(self) -> str:
        if self.type == "predicate":
            return f"until {self.close}" if self.close else "by predicate"
        if self.calendar != "none":
            return f"each {self.calendar}"
        if not self.size:
            return "so far"
        size = with_unit(self.size, {"tuple": "tuples", "time": "s", "field": f"of {self.field}"}[self.type])
        return size if self.advance in ("", self.size) else f"{size} every {self.advance}"
