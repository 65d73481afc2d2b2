"""A dimension at run time: which of its extents hold a tuple, and which have ended."""

from headrace.kernel.agenda import Agenda
from headrace.kernel.driver import Host
from headrace.kernel.state import NEVER, Rows, Scratch, Struct, reserve
from headrace.kernel.tables import Pool
from headrace.operators.aggregate.calendar import Calendar


class Progress(Struct):
    """How far the values have come, for all groups or for one."""

    def __init__(self) -> None:
        self.begun = False
        self.highest = 0
        self.before = 0  # the highest until then
        self.origin = 0  # without partial windows, none starts before this


class Lane(Struct):
    """One group's share of an axis."""

    def __init__(self) -> None:
        self.progress = Progress()
        self.first_span = 0
        self.last_span = 0


class Span(Struct):
    """An extent that a tuple opened, where there is no grid to say where extents start."""

    def __init__(self) -> None:
        self.start = 0
        self.next = 0


class Axis(Struct):
    host: Host

    def __init__(self, *, counted: bool, timed: bool, advance: int, size: int) -> None:
        self.counted = counted  # a tuple's position is its count in its group
        self.timed = timed  # or the clock; otherwise a field
        self.advance = advance  # 0: extents are spans
        self.size = size or NEVER
        self.offset = self.every = self.lateness = self.timeout = 0
        self.partial = self.per_group = False
        self.tested = self.opens_on_signal = self.closes_silently = False  # a predicate dimension
        self.fills_gaps = False  # whether empty windows are emitted too
        self.calendar = Calendar()
        self.longest_jump = NEVER
        self.number = 0  # among the dimensions, from 1
        self.late = self.leapt = 0  # the requests that reject a tuple

        self.progress = Progress()
        self.lanes = Rows(Lane)  # by group
        self.spans = Pool(Span)
        self.starts = Rows(int)  # by window
        self.dues = Rows(int)  # by window, where each group has its own time
        self.agenda = Agenda()

        self.position = 0  # the rest is about the tuple in hand
        self.signal = False  # its `open` condition
        self.highest = self.before = 0
        self.first = 0  # on a grid, the start of the earliest extent that holds it
        self.opening = False  # whether it needs a new span
        self.extents = 0  # how many hold it
        self.holders = Scratch(int)  # their starts, once listed
        self.shown = 0  # the start of the window that is being emitted

    def period(self, position: int) -> Calendar:
        if not self.calendar.start <= position < self.calendar.end:
            self.host.ask(self.calendar.request, position, 0)
        return self.calendar

    def end_of(self, start: int) -> int:
        if self.calendar.request:
            return self.period(start).end
        return NEVER if self.size == NEVER else start + self.size

    def holds(self, start: int) -> bool:
        if self.calendar.request:
            return start == self.first
        if self.size == NEVER:
            return not self.advance or start <= self.position
        return start <= self.position < start + self.size

    def aligned(self, position: int) -> int:
        """The latest start at or below a position."""
        if self.calendar.request:
            return self.period(position).start
        return position - (position - self.offset) % self.advance

    def frontier(self) -> int:
        """An extent that ends at or below this has ended."""
        return self.highest - self.lateness

    def observe(self, progress: Progress) -> None:
        if not progress.begun:
            progress.begun, progress.highest, progress.before = True, self.position, self.position
            progress.origin = self.aligned(self.position) if self.advance else 0
        if self.position > progress.highest:
            progress.before, progress.highest = progress.highest, self.position
        self.before, self.highest = progress.before, progress.highest

    def leaps(self, group: int) -> bool:
        """Whether the tuple lies further ahead than the limit allows. If so, it is rejected."""
        if self.longest_jump == NEVER or (self.per_group and not group):
            return False
        progress = self.lanes[group].progress if self.per_group else self.progress
        if progress.begun and self.position > progress.highest + self.longest_jump:
            self.host.ask(self.leapt, self.position, progress.highest)
            return True
        return False

    def following(self, start: int) -> int:
        return self.end_of(start) if self.calendar.request else start + self.advance

    def prepare_lane(self, group: int) -> None:
        if self.per_group or not self.advance:
            reserve(self.lanes, group + 1)
            self.lanes[group].progress.begun = False

    def clear_lane(self, group: int) -> None:
        while not self.advance and self.lanes[group].first_span:
            self.end_span(group, self.spans.rows[self.lanes[group].first_span].start)

    def locate(self, group: int, count: int) -> int:
        """How many extents that have not ended hold the tuple."""
        if self.counted:
            self.position = self.highest = count
        self.extents = self.locate_on_grid(group) if self.advance else self.locate_in_spans(group)
        return self.extents

    def locate_on_grid(self, group: int) -> int:
        last = self.aligned(self.position)
        size = self.end_of(last) - last if self.calendar.request else self.size
        floor = max(self.position, self.frontier()) - size  # a start must lie above this
        if not self.partial:
            floor = max(floor, (self.lanes[group].progress if self.per_group else self.progress).origin - 1)
        if last <= floor:
            return 0
        earlier = 0 if self.size == self.advance else (last - floor - 1) // self.advance
        self.first = last - earlier * self.advance
        return earlier + 1

    def locate_in_spans(self, group: int) -> int:
        lane, spans = self.lanes[group], self.spans.rows
        while lane.first_span and self.end_of(spans[lane.first_span].start) <= self.frontier():
            self.end_span(group, spans[lane.first_span].start)
        holding, span = 0, lane.first_span
        while span:
            holding += self.holds(spans[span].start)
            span = spans[span].next
        if self.opens_on_signal:
            self.opening = self.signal
        elif lane.last_span:
            self.opening = self.position >= self.end_of(spans[lane.last_span].start)
        else:
            self.opening = self.position >= self.frontier() or self.size == NEVER
        return holding + self.opening

    def admit(self, group: int) -> None:
        """The tuple is not late in any dimension."""
        if self.opening:
            span, lane = self.spans.take(), self.lanes[group]
            self.spans.rows[span].start, self.spans.rows[span].next = self.position, 0
            if lane.last_span:
                self.spans.rows[lane.last_span].next = span
            else:
                lane.first_span = span
            lane.last_span = span

    def end_span(self, group: int, start: int) -> None:
        lane, spans = self.lanes[group], self.spans.rows
        before, span = 0, lane.first_span
        while span and spans[span].start != start:
            before, span = span, spans[span].next
        if not span:
            return
        if before:
            spans[before].next = spans[span].next
        else:
            lane.first_span = spans[span].next
        if lane.last_span == span:
            lane.last_span = before
        self.spans.give(span)

    def list_holders(self, group: int) -> None:
        reserve(self.holders, self.extents)
        span = 0 if self.advance else self.lanes[group].first_span
        for number in range(self.extents):
            if self.advance:
                self.holders[number] = self.first + number * self.advance
                continue
            while not self.holds(self.spans.rows[span].start):
                span = self.spans.rows[span].next
            self.holders[number], span = self.spans.rows[span].start, self.spans.rows[span].next

    def holder_number(self, start: int) -> int:
        low, high = 0, self.extents - 1
        while low < high:
            middle = (low + high) >> 1
            if self.holders[middle] < start:
                low = middle + 1
            else:
                high = middle
        return low

    def next_due(self, start: int) -> int:
        """Where a window next emits or closes."""
        if not self.every or self.end_of(start) <= self.frontier():
            return self.end_of(start)
        passed = max(self.frontier() - start, 0) // self.every
        return min(start + (passed + 1) * self.every, self.end_of(start))

    def note_due(self, window: int, due: int) -> None:
        reserve(self.dues, window + 1)
        self.dues[window] = due
