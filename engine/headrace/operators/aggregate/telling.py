"""What a traced Aggregate tells: which dimension gave each row, and what its open windows are waiting for."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from headrace.kernel.code import Code, Value
from headrace.kernel.state import NEVER, Struct
from headrace.kernel.stories import Story, Telling
from headrace.kernel.taps import note_arrival, note_window
from headrace.operators.aggregate.axis import Axis
from headrace.operators.aggregate.panes import Panes
from headrace.operators.aggregate.windows import Windows
from headrace.operators.scales import with_unit
from headrace.values.problems import plural

if TYPE_CHECKING:
    from headrace.operators.aggregate.building import CheckedDimension

CLOSED, EMITTED, TIMED_OUT, OPEN = range(4)
_MOST_REVEALED = 12  # of one group's open windows


class Cause(Struct):
    """Of the row being emitted."""

    def __init__(self) -> None:
        self.deed = CLOSED
        self.dimension = 0
        self.count = 0  # of the group's tuples


class TracedWindows(Windows):
    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.cause = Cause()

    def open(self, group: int, combination: int) -> int:
        window = Windows.open(self, group, combination)
        self.windows.rows[window].summary.clear()  # a row that was spare when the trace began has an unknown origin
        return window

    def judge(self, window: int) -> int:
        emitting = Windows.judge(self, window)
        self.cause.deed, self.cause.dimension = EMITTED, emitting - 1
        return emitting

    def reach(self, axis: Axis, window: int, due: int) -> None:
        self.cause.deed, self.cause.dimension = EMITTED, axis.number - 1
        Windows.reach(self, axis, window, due)

    def time_out(self, window: int) -> None:
        self.cause.deed = TIMED_OUT
        Windows.time_out(self, window)

    def close(self, window: int, emits: bool) -> None:
        if self.cause.deed != TIMED_OUT:
            self.cause.deed = CLOSED
            if self.windows.rows[window].closing:
                self.cause.dimension = self.windows.rows[window].closing - 1
        Windows.close(self, window, emits)

    def reveal(self) -> None:
        for group in range(1, self.groups.top + 1):
            window, shown = self.groups.rows[group].first, 0
            self.cause.deed, self.cause.count = OPEN, self.groups.rows[group].count
            while window and shown < _MOST_REVEALED:
                self.show(window)
                window, shown = self.windows.rows[window].next, shown + 1


class TracedPanes(Panes):
    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.cause = Cause()

    def reveal(self) -> None:
        for group in range(1, self.groups.top + 1):
            self.cause.deed, self.cause.count = OPEN, self.groups.rows[group].count
            for _ in range(_MOST_REVEALED):
                if self.groups.rows[group].first:
                    self.close(group)


class Teller:
    """The timeline runs along the first dimension that is a field or the clock."""

    def __init__(self, dimensions: Sequence[CheckedDimension], axes: Sequence[Axis], state: str) -> None:
        self._dimensions, self._axes, self._state = dimensions, axes, state
        self._main = next((number for number, axis in enumerate(axes) if not axis.counted), None)

    def story(self) -> Story:
        if self._main is None:
            return Story(tell=self._tell)
        main = self._dimensions[self._main]
        return Story("", main.settings.field or "clock", main.scale.brief, main.scale.unit, self._tell)

    def note_arrival(self, code: Code, key: Sequence[Value]) -> None:
        note_arrival(code, key, f"{self._state}.axes[{self._main or 0}].position")

    def note_window(self, code: Code, key: Sequence[Value]) -> None:
        main, cause = f"{self._state}.axes[{self._main or 0}]", f"{self._state}.cause"
        axes = (f"{self._state}.axes[{number}]" for number in range(len(self._axes)))
        edges = (*(f"{axis}.shown", f"{axis}.end_of({axis}.shown)") for axis in axes)
        details = (f"{cause}.deed", f"{cause}.dimension", f"{cause}.count", *edges)
        note_window(code, key, f"{main}.shown", f"{main}.end_of({main}.shown)", *details)

    def _tell(self, deed: int, number: int, count: int, *edges: int) -> Telling:
        starts, ends = edges[::2], edges[1::2]
        extents = list(map(self._bounds, range(len(starts)), starts, ends))
        bounds = "" if self._main is None else extents[self._main]
        if deed == OPEN:
            awaits = ", or ".join(*self._awaits(n, end, count) for n, end in enumerate(ends))
            return Telling("", bounds, reached_end=True, closed=False, awaits=awaits or "nothing: it never closes")
        if deed == TIMED_OUT:
            name = min(
                (axis.timeout or NEVER, each.name) for each, axis in zip(self._dimensions, self._axes, strict=True)
            )[1]
            return Telling(f"{name} timed out {bounds or 'a window'}", bounds)
        dimension, closed = self._dimensions[number], deed == CLOSED
        settings, window = dimension.settings, extents[number] or bounds or "a window"
        reason = ""
        if settings.type == "predicate":
            reason = f"making {settings.close if closed else settings.emit} true"
        elif settings.type == "tuple":
            reason = f"completing its count of {settings.size if closed else settings.emit}"
        text = f"{dimension.name} closed {window}" if closed else f"{dimension.name} emitted {window} so far"
        return Telling(text, bounds, settings.field, reason, closed and number == self._main, closed)

    def _bounds(self, number: int, start: int, end: int) -> str:
        axis, show = self._axes[number], self._dimensions[number].scale.brief
        return "" if axis.counted else f"[{show(start)}, {show(end) if end < NEVER else '∞'})"

    def _awaits(self, number: int, end: int, count: int) -> list[str]:
        dimension, axis = self._dimensions[number], self._axes[number]
        settings = dimension.settings
        waits = [settings.close] if settings.close else []
        if end < NEVER and axis.counted:
            waits.append(plural(end - count, "more tuple"))
        elif end < NEVER:
            waits.append(f"{settings.field or 'the clock'} reaching {dimension.scale.brief(end + axis.lateness)}")
        return waits + ([f"{with_unit(settings.timeout, 's')} passing since it opened"] if axis.timeout else [])
