"""What the two ways of keeping windows have in common."""

from collections.abc import Callable

from headrace.kernel.driver import Clock, Host
from headrace.kernel.state import NEVER, Record, Struct
from headrace.kernel.tables import Keyed, KeyedRow
from headrace.operators.aggregate.axis import Axis


class Group(KeyedRow):
    def __init__(self, key: Record) -> None:
        super().__init__(key)
        self.count = 0  # of its tuples
        self.first = 0  # of its windows or panes
        self.last = 0


class Windowing[G: Group](Struct):
    """Before `arrive`, the kernel stores the tuple's key, its arguments, and its place on each axis."""

    def __init__(
        self, host: Host, clock: Clock, axes: tuple[Axis, ...], group: Callable[[], G], arguments: Record
    ) -> None:
        self.host = host
        self.clock = clock
        self.axes = axes
        for number, axis in enumerate(axes, 1):
            axis.number = number
        self.groups = Keyed(group)
        self.arguments = arguments
        self.arrivals = 0
        self.late = 0
        self.diverts = False  # whether a late tuple goes to a port of its own, rather than to the error stream
        self.limits_jumps = any(axis.longest_jump < NEVER for axis in axes)
        self.occupied = 0  # groups with a window open
        self.keeps_times = any(axis.per_group for axis in axes)
        self.keeps_counts = any(
            (axis.counted and not axis.tested) or (len(axes) > 1 and not axis.advance) for axis in axes
        )

    def close_due(self) -> None:
        raise NotImplementedError

    def enter_agenda(self, number: int, group: int) -> None:
        """Where each group has its own time, its windows are on an axis's agenda only once they are due."""
        raise NotImplementedError

    def place(self) -> int:
        """Close what the tuple ends, and give its group; or 0 if it can join no window."""
        for number in range(len(self.axes)):
            if self.limits_jumps and self.axes[number].leaps(self.groups.find()):
                return 0
        due = False
        for number in range(len(self.axes)):
            axis = self.axes[number]
            if not (axis.counted or axis.per_group):
                axis.observe(axis.progress)
                due = due or axis.agenda.due <= axis.frontier()
        if due:
            self.close_due()
        group = self.groups.find() or self.add_group()
        for number in range(len(self.axes)):
            if self.axes[number].per_group:
                self.axes[number].observe(self.axes[number].lanes[group].progress)
                self.enter_agenda(number, group)
        if self.keeps_times:
            self.close_due()
        for number in range(len(self.axes)):
            if not self.axes[number].locate(group, self.groups.rows[group].count):
                self.turn_away(self.axes[number], group)
                return 0
        return group

    def add_group(self) -> int:
        group = self.groups.add()
        self.groups.rows[group].count = 0
        for number in range(len(self.axes)):
            self.axes[number].prepare_lane(group)
        return group

    def turn_away(self, axis: Axis, group: int) -> None:
        if not axis.tested:
            self.late += 1
            if not self.diverts:
                self.host.ask(axis.late, axis.position, axis.highest)
        self.release(group)

    def release(self, group: int) -> None:
        """Forget a group, unless something about it is still needed."""
        row = self.groups.rows[group]
        if not (row.first or self.keeps_times or (self.keeps_counts and row.count)):
            for number in range(len(self.axes)):
                self.axes[number].clear_lane(group)
            self.groups.remove(group)

    def on_timer(self) -> None:
        for number in range(len(self.axes)):
            if self.axes[number].timed:
                self.axes[number].highest = self.clock.now
        self.close_due()

    def close_fields(self) -> None:
        """At the end of input, the fields run to their end."""
        for number in range(len(self.axes)):
            axis = self.axes[number]
            if axis.counted or axis.timed or axis.size == NEVER:
                continue
            axis.highest = NEVER - 1 + axis.lateness
            for group in range(1, self.groups.top + 1 if axis.per_group else 0):
                if self.groups.rows[group].live:
                    self.enter_agenda(number, group)
        self.close_due()
