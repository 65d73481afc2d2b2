"""Overlapping windows of one dimension, sharing the panes between their bounds, so that a tuple is added only once.

A group's panes form two stacks. Each pane of the front one sums up itself and the rest of that stack; `back` sums up
the panes after those, as far as the last window read. A window is then the first pane merged with `back`.

Bags cost too much to merge so often, but can take values back. So they are kept apart: a pane's hold just its own
tuples, and the group's hold those of all the panes as far as the last window read.
"""

from collections.abc import Callable

from headrace.expressions.summaries import Summary
from headrace.kernel.driver import Clock, Host
from headrace.kernel.state import NEVER, Record, Struct
from headrace.kernel.tables import Pool, link
from headrace.operators.aggregate.axis import Axis
from headrace.operators.aggregate.windowing import Group, Windowing


class Stretch(Struct):
    """Some tuples, summed up."""

    def __init__(self, summary: Summary) -> None:
        self.summary = summary
        self.opened = 0  # the arrival of the first; 0 while there is none

    def clear(self) -> None:
        self.summary.clear()
        self.opened = 0

    def add(self, arguments: Record, arrival: int) -> None:
        self.summary.add(arguments, arrival)
        self.opened = self.opened or arrival

    def merge(self, other: Stretch) -> None:
        if other.opened:
            self.summary.merge(other.summary)
            self.opened = min(self.opened or NEVER, other.opened)


class Pane(Struct):
    def __init__(self, summary: Summary, bags: Summary) -> None:
        self.tuples = Stretch(summary)
        self.bags = bags
        self.start = 0
        self.next = 0
        self.previous = 0


class PaneGroup(Group):
    def __init__(self, key: Record, summary: Summary, bags: Summary) -> None:
        super().__init__(key)
        self.start = 0  # of its next window to close
        self.front_below = 0  # the panes that start below this are the front stack
        self.back_below = 0  # and from there to here they are in `back`
        self.waiting = 0  # the first pane after those
        self.disorderly = False  # a tuple has joined a pane other than the last
        self.back = Stretch(summary)
        self.bags = bags


class Panes(Windowing[PaneGroup]):
    emit: Callable[[Record, Summary, Summary], None]

    def __init__(
        self,
        host: Host,
        clock: Clock,
        axes: tuple[Axis, ...],
        key: type[Record],
        arguments: Record,
        summary: type[Summary],
        bags: type[Summary],
    ) -> None:
        super().__init__(host, clock, axes, lambda: PaneGroup(key(), summary(), bags()), arguments)
        self.panes = Pool(lambda: Pane(summary(), bags()))
        self.window = Stretch(summary())
        self.overhang = axes[0].size % axes[0].advance  # windows end this far after others start

    def arrive(self) -> None:
        group = self.place()
        if not group:
            return
        axis, row = self.axes[0], self.groups.rows[group]
        self.arrivals += 1
        row.count += 1
        sooner = not row.first or axis.first < row.start
        if not row.first:
            self.occupied += 1
            row.front_below = row.back_below = -NEVER
            row.disorderly = False
            row.back.clear()
        start = axis.aligned(axis.position)
        self.add(row, start + self.overhang if axis.position - start >= self.overhang else start)
        if sooner:
            row.start = axis.first
            self.schedule(group)
        if axis.counted and row.count == row.start + axis.size:
            self.close(group)

    def add(self, group: PaneGroup, start: int) -> None:
        panes, pane = self.panes.rows, group.last
        while pane and panes[pane].start > start:
            pane, group.disorderly = panes[pane].previous, True
        if not pane or panes[pane].start < start:
            pane = self.insert(group, pane, start)
        panes[pane].tuples.add(self.arguments, self.arrivals)
        panes[pane].bags.add(self.arguments, self.arrivals)
        if start < group.back_below:
            group.bags.add(self.arguments, self.arrivals)
        if start < group.front_below:
            while panes[pane].previous:
                pane = panes[pane].previous
                panes[pane].tuples.add(self.arguments, self.arrivals)
        elif start < group.back_below:
            group.back.add(self.arguments, self.arrivals)

    def insert(self, group: PaneGroup, before: int, start: int) -> int:
        pane, panes = self.panes.take(), self.panes.rows
        after = panes[before].next if before else group.first
        link(panes, group, before, pane, after)
        panes[pane].start = start
        panes[pane].tuples.clear()
        if after and panes[after].start < group.front_below:
            panes[pane].tuples.merge(panes[after].tuples)
        if start >= group.back_below and group.waiting == after:
            group.waiting = pane
        return pane

    def schedule(self, group: int) -> None:
        axis = self.axes[0]
        if not (axis.counted or axis.per_group):
            self.put_on_agenda(group)
            self.clock.wake_by(self.deadline())

    def put_on_agenda(self, group: int) -> None:
        """Windows that end together close in the order opened, which out of order is not known until they are read."""
        row = self.groups.rows[group]
        rank = 0 if row.disorderly else self.panes.rows[row.first].tuples.opened
        self.axes[0].agenda.schedule(group, row.start + self.axes[0].size, rank)

    def enter_agenda(self, number: int, group: int) -> None:
        row, axis = self.groups.rows[group], self.axes[number]
        if row.first and row.start + axis.size <= axis.frontier():
            self.put_on_agenda(group)

    def close_due(self) -> None:
        axis = self.axes[0]
        while axis.agenda.due <= axis.frontier():
            group = axis.agenda.first().item
            if axis.agenda.first().rank:
                self.close(group)
            else:
                self.read(self.groups.rows[group])
                axis.agenda.schedule(group, axis.agenda.due, self.window.opened)

    def read(self, group: PaneGroup) -> None:
        """Sum up the group's next window."""
        panes = self.panes.rows
        group.back_below = group.start + self.axes[0].size
        while group.waiting and panes[group.waiting].start < group.back_below:
            group.back.merge(panes[group.waiting].tuples)
            group.bags.merge(panes[group.waiting].bags)
            group.waiting = panes[group.waiting].next
        if panes[group.first].start >= group.front_below:
            pane = panes[group.waiting].previous if group.waiting else group.last
            while pane != group.first:
                panes[panes[pane].previous].tuples.merge(panes[pane].tuples)
                pane = panes[pane].previous
            group.front_below = group.back_below
            group.back.clear()
        self.window.clear()
        self.window.merge(panes[group.first].tuples)
        self.window.merge(group.back)

    def close(self, group: int) -> None:
        axis, row, panes = self.axes[0], self.groups.rows[group], self.panes.rows
        self.read(row)
        axis.shown = row.start
        self.emit(row.key, self.window.summary, row.bags)
        row.start += axis.advance
        while row.first and panes[row.first].start < row.start:
            row.bags.withdraw(panes[row.first].bags)
            panes[row.first].bags.clear()
            self.panes.give(row.first)
            row.first = panes[row.first].next
        if not row.first:
            row.last = 0
            self.occupied -= 1
            axis.agenda.cancel(group)
            self.release(group)
            return
        panes[row.first].previous = 0
        if panes[row.first].start >= row.start + axis.size:
            row.start = axis.aligned(panes[row.first].start - axis.size) + axis.advance
        if axis.per_group:
            axis.agenda.cancel(group)
            self.enter_agenda(0, group)
        self.schedule(group)

    def deadline(self) -> int:
        return self.axes[0].agenda.due if self.axes[0].timed else NEVER

    def finish(self) -> int:
        """The time by which the clock will have closed all that it can."""
        self.close_fields()
        axis, horizon = self.axes[0], self.clock.now
        for group in range(1, self.groups.top + 1 if axis.timed else 0):
            last = self.groups.rows[group].last
            if last:
                horizon = max(horizon, axis.aligned(self.panes.rows[last].start) + axis.size)
        return horizon
