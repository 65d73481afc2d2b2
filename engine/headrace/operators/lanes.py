"""Rows that wait in line, a lane for each key: what batches, sessions, delays and output rates are made of."""

from collections.abc import Callable, Sequence
from typing import Any

from headrace.expressions.checking import Checker
from headrace.expressions.scope import Expression, Scope
from headrace.kernel.agenda import Agenda
from headrace.kernel.code import Code, Row
from headrace.kernel.driver import Clock, Host
from headrace.kernel.site import Emitter, Site
from headrace.kernel.state import Record, Struct
from headrace.kernel.stories import Story
from headrace.kernel.tables import Keyed, KeyedRow, Pool
from headrace.kernel.taps import note_arrival
from headrace.operators.operator import report_size
from headrace.operators.scales import CLOCK
from headrace.operators.settings import EXPRESSION, ListOf, setting
from headrace.values.wires import MINUS, Leaving, Wire


def partition_setting(help_: str, **options: Any) -> Any:
    return setting("Partition by", help_, ListOf(EXPRESSION), **options)


def partition_keys(wire: Wire, partition_by: Sequence[str]) -> list[Expression]:
    return Checker(Scope(wire.schema)).each("partition_by", partition_by)


def for_each(partition_by: Sequence[str]) -> str:
    return f", for each {', '.join(partition_by)}" if partition_by else ""


def oldest_first(keys: Sequence[Expression]) -> Leaving:
    """How rows leave, where each key's leave in the order that they came."""
    return Leaving.ANY_ORDER if keys else Leaving.IN_ORDER


class Waiting(Struct):
    def __init__(self, values: Record) -> None:
        self.values = values
        self.time = 0
        self.next = 0


class Line(Struct):
    def __init__(self) -> None:
        self.first = 0
        self.last = 0
        self.length = 0


class Lines(Pool[Waiting]):
    def append(self, line: Line, values: Record, time: int) -> int:
        index = self.take()
        row = self.rows[index]
        row.values.copy(values)
        row.time, row.next = time, 0
        if line.first:
            self.rows[line.last].next = index
        line.first, line.last = line.first or index, index
        line.length += 1
        return index

    def pop(self, line: Line) -> Waiting:
        """The first row, which can be read until the next `append`."""
        row = self.rows[line.first]
        self.give(line.first)
        line.first = row.next
        line.length -= 1
        return row

    def extend(self, line: Line, other: Line) -> None:
        """Move the other's rows to the end of the line."""
        if other.first:
            if line.first:
                self.rows[line.last].next = other.first
            line.first, line.last = line.first or other.first, other.last
            line.length += other.length
            other.first = other.length = 0


class Lane(KeyedRow):
    def __init__(self, key: Record) -> None:
        super().__init__(key)
        self.waiting = Line()  # yet to come out
        self.shown = Line()  # in the output relation
        self.count = 0
        self.end = 0  # of a batch or a session
        self.opened = 0  # when its batch did
        self.sent = False  # whether its batch has come out before its end


class Lanes(Struct):
    """The kernel stores a row in `row` and its key in `lanes.probe`, and calls `arrive`. A timer serves one lane."""

    emit: Emitter
    end_step: Callable[[], None]

    def __init__(self, host: Host, clock: Clock, key: type[Record], values: type[Record], size: int) -> None:
        self.host = host
        self.clock = clock
        self.lanes = Keyed(lambda: Lane(key()))
        self.lines = Lines(lambda: Waiting(values()))
        self.row = values()
        self.agenda = Agenda()
        self.size = size
        self.appointments = 0
        self.latest = 0  # by when all the rows so far will have been dealt with

    def on_due(self, index: int) -> None:
        """Deal with a lane whose time has come."""

    def enter(self) -> int:
        """The arrival's lane. Another operator's timer may have sent the row ahead of ours for the same instant."""
        while self.agenda.due <= self.clock.now:
            self.on_timer()
            self.end_step()
        return self.lanes.find() or self.lanes.add()

    def schedule(self, index: int, due: int) -> None:
        self.appointments += 1
        self.agenda.schedule(index, due, self.appointments)
        self.clock.wake_by(due)

    def deadline(self) -> int:
        return self.agenda.due

    def on_timer(self) -> None:
        index = self.agenda.first().item
        self.agenda.cancel(index)
        self.on_due(index)

    def next_multiple(self, origin: int, period: int, position: int) -> int:
        return position + period - (position - origin) % period

    def withdraw(self, lane: Lane) -> None:
        while lane.shown.first:
            self.emit(self.lines.pop(lane.shown).values, MINUS, self.clock.now)
            self.host.breathe()

    def send(self, line: Line, sign: int) -> None:
        """The rows stay in line. Those that enter keep their own time."""
        index = line.first
        while index:
            row = self.lines.rows[index]
            self.emit(row.values, sign, row.time if sign > 0 else self.clock.now)
            self.host.breathe()
            index = row.next


class LaneSite:
    """Ties one kind of `Lanes` into a kernel."""

    def __init__(self, site: Site, keys: Sequence[Expression]) -> None:
        self._site, self._keys = site, keys
        self._kept = site.keeping()
        self.state = ""

    def make[L: Lanes](self, kind: Callable[..., L], size: int, *more: Any, timed: bool = True) -> L:
        site, program = self._site, self._site.module.program
        key = site.module.record(key.type for key in self._keys)
        lanes = kind(program.host, program.clock, key, self._kept.record, size, *more)
        lanes.emit, lanes.end_step = self._kept.emit, site.step_ender()
        self.state = site.state("lanes", lanes)
        if timed:
            site.tell(Story(axis="clock", show=CLOCK.brief, unit=CLOCK.unit))
            site.timer(self.state, drains=True)
            site.on_finish.append(f"{self.state}.latest")
        report_size(site, lanes.lines, "row", " held")
        return lanes

    def arrive(self, code: Code, row: Row, *positions: str) -> None:
        code.store(f"{self.state}.lanes.probe", group := [key.write(code, row.fields) for key in self._keys])
        note_arrival(code, group, row.time)
        self._kept.store(code, f"{self.state}.row", row)
        code.line(f"{self.state}.arrive({', '.join((row.time, *positions))})")
