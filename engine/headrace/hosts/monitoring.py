"""A monitor is a CQL query over the system stream, which reports on a running plan five times a second."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import Any

from headrace.flow.checking import check_flow
from headrace.hosts.driving import Driver
from headrace.languages import language_of
from headrace.runtime.anatomy import Component, Figures, Kind, Survey, anatomy_of
from headrace.runtime.batches import Emitted
from headrace.values.times import HOUR, SECOND

TICK = SECOND // 5
LONGEST_WINDOW = HOUR
SYSTEM_STREAM = "SysStream"
_PREAMBLE = f"""SET TICK {TICK // 1000} MILLISECONDS;
REGISTER STREAM {SYSTEM_STREAM} (Type INTEGER, Id INTEGER, Property INTEGER, Ival INTEGER, Fval FLOAT);
"""


class Property(IntEnum):
    """Numbered as the system stream numbers them."""

    RATE = 1  # Fval: rows a second
    SELECTIVITY = 3  # Fval: rows out for each row in. Ival: rows in. An idle tick has no row
    ROWS_HELD = 4  # Ival
    MEMORY = 5  # Ival: bytes


_AVERAGES = {
    Property.RATE: "AVG(Fval)",
    Property.SELECTIVITY: "SUM(Fval * Ival) / SUM(Ival)",
    Property.ROWS_HELD: "AVG(Ival * 1.0)",
    Property.MEMORY: "AVG(Ival * 1.0)",
}


def properties_of(figures: Figures) -> list[Property]:
    """Those that a component with such figures has."""
    has = {
        Property.RATE: figures.rows_in is not None or figures.rows_out is not None,
        Property.SELECTIVITY: figures.rows_in is not None and figures.rows_out is not None,
        Property.ROWS_HELD: figures.held is not None,
        Property.MEMORY: figures.size is not None,
    }
    return [each for each in Property if has[each]]


@dataclass(frozen=True)
class Watch:
    """What a monitor is to show."""

    name: str
    component: Component
    property: Property
    window: int  # microseconds to average over

    def query(self, component_id: int) -> str:
        ticks = max(1, round(self.window / TICK))
        return (
            f"RSTREAM(SELECT {_AVERAGES[self.property]} AS reading\n"
            f"FROM {SYSTEM_STREAM} [RANGE {ticks * TICK // 1000} MILLISECONDS]\n"
            f"WHERE Type = {self.component.kind:d} AND Id = {component_id} AND Property = {self.property:d})"
        )


def system_row(kind: Kind, id_: int, what: Property, before: Figures, now: Figures, seconds: float) -> list[Any] | None:
    """What the system stream says of a stretch of time."""
    taken, given = (now.rows_in or 0) - (before.rows_in or 0), (now.rows_out or 0) - (before.rows_out or 0)
    values: tuple[int | None, float | None]
    match what:
        case Property.RATE:
            values = None, (taken if now.rows_out is None else given) / seconds
        case Property.SELECTIVITY if not taken:
            return None
        case Property.SELECTIVITY:
            values = taken, given / taken
        case _:
            values = now.held if what == Property.ROWS_HELD else now.size, None
    return [int(kind), id_, int(what), *values]


class Monitor:
    """A small application of its own, so that adding one leaves the watched flow untouched.

    It is sent only the rows of the system stream that its query selects, so its cost does not grow with the plan.
    """

    def __init__(self, watch: Watch, component_id: int) -> None:
        self.watch, self._id = watch, component_id
        self.query = watch.query(component_id)
        text = f"{_PREAMBLE}REGISTER QUERY {watch.name} AS {self.query};"
        plan = check_flow(language_of(".cql").translate(text, "").runnable())
        self._driver = Driver(plan, self._note, lambda _: None, start=0, engine="python")
        self.anatomy = anatomy_of(self._driver.app)
        self._last: tuple[float, Figures] | None = None
        self._reading: float | None = None

    def survey(self) -> Survey:
        """Of the monitor's own plan."""
        return self.anatomy.survey(self._driver.app)

    def sample(self, watched: Survey, when: float) -> float | None:
        """Call it every tick, with the time in seconds. It gives the query's result, if there is one."""
        component, self._reading = self.watch.component, None
        last, self._last = self._last, (when, now := watched.figures[component])
        if not last or (seconds := when - last[0]) <= 0:
            return None
        row = system_row(component.kind, self._id, self.watch.property, last[1], now, seconds)
        ticks = max(1, round(min(seconds * SECOND, self.watch.window) / TICK))  # a late sample stands for several
        for _ in range(ticks):
            self._reading = None
            if row:
                self._driver.send_raw(SYSTEM_STREAM, row)
            self._driver.advance(TICK)
        return self._reading

    def _note(self, outputs: Sequence[Emitted]) -> None:
        (self._reading,) = outputs[-1].raw_rows()[-1]
