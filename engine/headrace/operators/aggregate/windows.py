"""Windows that each keep their own summary: any dimensions, any functions."""

from collections.abc import Callable

from headrace.expressions.summaries import Summary
from headrace.kernel.agenda import Agenda
from headrace.kernel.driver import Clock, Host
from headrace.kernel.state import NEVER, Record, Scratch, Struct, reserve
from headrace.kernel.tables import Pool, link, unlink
from headrace.operators.aggregate.axis import Axis
from headrace.operators.aggregate.windowing import Group, Windowing

MOST_WINDOWS = 100_000  # that one tuple may join
EMIT, CLOSE = 1, 2  # bits of a predicate dimension's verdict


class Window(Struct):
    def __init__(self, summary: Summary) -> None:
        self.summary = summary
        self.next = 0  # in its group, in the order opened
        self.previous = 0
        self.group = 0
        self.opened = 0
        self.closing = 0  # the number of the dimension that closes it, or -1 for a timeout
        self.owes_row = False  # on closing


class Windows(Windowing[Group]):
    emit: Callable[[Record, Summary], None]
    verdict: Callable[[int, Record, Summary], int]

    def __init__(
        self,
        host: Host,
        clock: Clock,
        axes: tuple[Axis, ...],
        key: type[Record],
        arguments: Record,
        summary: type[Summary],
    ) -> None:
        super().__init__(host, clock, axes, lambda: Group(key()), arguments)
        self.windows = Pool(lambda: Window(summary()))
        self.opened = 0
        self.timeout = min((axis.timeout for axis in axes if axis.timeout), default=0)
        self.timeouts = Agenda()
        self.reviews = any(axis.counted for axis in axes)
        self.exists = Scratch(bool)
        self.crowded = 0  # the request that rejects a tuple with too many windows

    def arrive(self) -> None:
        group = self.place()
        if not group:
            return
        wanted = 1
        for number in range(len(self.axes)):
            wanted = min(wanted * min(self.axes[number].extents, MOST_WINDOWS + 1), MOST_WINDOWS + 1)
        if wanted > MOST_WINDOWS:
            self.host.ask(self.crowded, 0, 0)
            self.release(group)
            return
        for number in range(len(self.axes)):
            self.axes[number].admit(group)
        self.arrivals += 1
        self.groups.rows[group].count += 1
        joined, window = 0, self.groups.rows[group].first
        while window:
            if self.holds(window):
                self.windows.rows[window].summary.add(self.arguments, self.arrivals)
                joined += 1
            window = self.windows.rows[window].next
        if joined < wanted:
            self.open_missing(group, wanted)
        if self.reviews:
            self.review(group)

    def holds(self, window: int) -> bool:
        holding = True
        for number in range(len(self.axes)):
            holding = holding and self.axes[number].holds(self.axes[number].starts[window])
        return holding

    def open_missing(self, group: int, wanted: int) -> None:
        """A tuple's windows are numbered by their extents, the first dimension's counting most."""
        reserve(self.exists, wanted)
        for combination in range(wanted):
            self.exists[combination] = False
        for number in range(len(self.axes)):
            self.axes[number].list_holders(group)
        window = self.groups.rows[group].first
        while window:
            if self.holds(window):
                combination = 0
                for number in range(len(self.axes)):
                    axis = self.axes[number]
                    combination = combination * axis.extents + axis.holder_number(axis.starts[window])
                self.exists[combination] = True
            window = self.windows.rows[window].next
        for combination in range(wanted):
            if not self.exists[combination]:
                self.windows.rows[self.open(group, combination)].summary.add(self.arguments, self.arrivals)

    def open_following(self, axis: Axis, window: int) -> None:
        """So that a group's windows follow one another with no gap, as far as the values have come."""
        group, start = self.windows.rows[window].group, axis.following(axis.starts[window])
        other = self.groups.rows[group].first
        while other and axis.starts[other] != start:
            other = self.windows.rows[other].next
        reached = axis.lanes[group].progress.highest if axis.per_group else axis.progress.highest
        if not other and (start <= reached or (axis.timed and not self.clock.ending)):
            reserve(axis.holders, 1)
            axis.holders[0], axis.extents = start, 1
            self.open(group, 0)
            if axis.per_group:
                self.enter_agenda(0, group)
        self.host.breathe()

    def open(self, group: int, combination: int) -> int:
        window, owner = self.windows.take(), self.groups.rows[group]
        row = self.windows.rows[window]
        self.opened += 1
        row.group, row.opened, row.closing, row.owes_row = group, self.opened, 0, False
        if not owner.first:
            self.occupied += 1
        link(self.windows.rows, owner, owner.last, window, 0)
        for number in range(len(self.axes) - 1, -1, -1):
            axis = self.axes[number]
            reserve(axis.starts, window + 1)
            axis.starts[window] = start = axis.holders[combination % axis.extents]
            combination //= axis.extents
            if axis.per_group:
                axis.note_due(window, axis.next_due(start))
            elif not axis.counted and axis.next_due(start) < NEVER:
                axis.agenda.schedule(window, axis.next_due(start), self.opened)
        if self.timeout:
            self.timeouts.schedule(window, self.clock.now + self.timeout, self.opened)
        self.clock.wake_by(self.deadline())
        return window

    def review(self, group: int) -> None:
        """After a tuple has joined: the emissions and closings that counts and predicates call for."""
        window, closing = self.groups.rows[group].first, False
        while window:
            row = self.windows.rows[window]
            if self.judge(window) and not row.owes_row:
                self.show(window)
            closing = closing or row.closing != 0
            window = row.next
        if closing:
            self.close_marked(group)

    def judge(self, window: int) -> int:
        """Mark the window if it is to close. It gives the number of a dimension that has it emit, or 0."""
        row, emits = self.windows.rows[window], 0
        owner = self.groups.rows[row.group]
        for number in range(len(self.axes)):
            axis = self.axes[number]
            if axis.tested and self.holds(window):
                self.set_shown(window)
                verdict = self.verdict(number, owner.key, row.summary)
                emits = axis.number if verdict & EMIT else emits
                if verdict & CLOSE:
                    self.end_span(axis, window, not axis.closes_silently)
            elif axis.counted and not axis.tested:
                length = owner.count - axis.starts[window]
                emits = axis.number if axis.every and length % axis.every == 0 else emits
                if length >= axis.size:
                    row.closing, row.owes_row = axis.number, True
        return emits

    def end_span(self, axis: Axis, window: int, emits: bool) -> None:
        """Mark every window that shares this one's span."""
        group, start = self.windows.rows[window].group, axis.starts[window]
        axis.end_span(group, start)
        other = self.groups.rows[group].first
        while other:
            row = self.windows.rows[other]
            if axis.starts[other] == start:
                row.closing, row.owes_row = axis.number, row.owes_row or emits
            other = row.next

    def close_marked(self, group: int) -> None:
        window = self.groups.rows[group].first
        while window:
            row = self.windows.rows[window]
            if row.closing:
                self.close(window, row.owes_row)
            window = row.next

    def close_due(self) -> None:
        while True:
            chosen, due, rank = -1, NEVER, 0
            for number in range(len(self.axes)):
                axis = self.axes[number]
                if axis.agenda.due <= axis.frontier() and axis.agenda.first().precedes(due, rank):
                    chosen, due, rank = number, axis.agenda.due, axis.agenda.first().rank
            if self.timeouts.due <= self.clock.now and self.timeouts.first().precedes(due, rank):
                self.time_out(self.timeouts.first().item)
            elif chosen >= 0:
                self.reach(self.axes[chosen], self.axes[chosen].agenda.first().item, due)
            else:
                return

    def reach(self, axis: Axis, window: int, due: int) -> None:
        start = axis.starts[window]
        if due == axis.end_of(start):
            if axis.fills_gaps:
                self.open_following(axis, window)
            self.close(window, True)
            return
        ended = axis.end_of(start) <= axis.frontier()
        if axis.per_group and not ended:
            axis.agenda.cancel(window)
            axis.note_due(window, axis.next_due(start))
        else:
            axis.agenda.schedule(window, axis.next_due(start), self.windows.rows[window].opened)
        if not ended:
            self.show(window)

    def time_out(self, window: int) -> None:
        row = self.windows.rows[window]
        row.closing, row.owes_row = -1, True
        for number in range(len(self.axes)):
            if self.axes[number].timeout == self.timeout and not self.axes[number].advance:
                self.end_span(self.axes[number], window, True)
        self.close_marked(row.group)

    def enter_agenda(self, number: int, group: int) -> None:
        axis, window = self.axes[number], self.groups.rows[group].first
        while window:
            if axis.dues[window] <= axis.frontier():
                axis.agenda.schedule(window, axis.dues[window], self.windows.rows[window].opened)
            window = self.windows.rows[window].next

    def set_shown(self, window: int) -> None:
        for number in range(len(self.axes)):
            self.axes[number].shown = self.axes[number].starts[window]

    def show(self, window: int) -> None:
        self.set_shown(window)
        self.emit(self.groups.rows[self.windows.rows[window].group].key, self.windows.rows[window].summary)

    def close(self, window: int, emits: bool) -> None:
        if emits:
            self.show(window)
        row = self.windows.rows[window]
        owner = self.groups.rows[row.group]
        unlink(self.windows.rows, owner, row)
        for number in range(len(self.axes)):
            self.axes[number].agenda.cancel(window)
        self.timeouts.cancel(window)
        row.summary.clear()
        self.windows.give(window)
        if not owner.first:
            self.occupied -= 1
            self.release(row.group)

    def deadline(self) -> int:
        deadline = self.timeouts.due
        for number in range(len(self.axes)):
            if self.axes[number].timed:
                deadline = min(deadline, self.axes[number].agenda.due)
        return deadline

    def finish(self) -> int:
        """The time by which the clock will have closed all that it can."""
        self.close_fields()
        horizon = self.clock.now
        for group in range(1, self.groups.top + 1):
            window = self.groups.rows[group].first
            while window:
                end = self.timeouts.due_of(window) if self.timeout else NEVER
                for number in range(len(self.axes)):
                    if self.axes[number].timed:
                        end = min(end, self.axes[number].end_of(self.axes[number].starts[window]))
                horizon = max(horizon, end) if end < NEVER else horizon
                window = self.windows.rows[window].next
        return horizon
