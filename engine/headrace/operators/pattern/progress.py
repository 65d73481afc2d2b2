"""How one attempt moves through the template."""

from collections.abc import Callable

from headrace.kernel.agenda import Agenda
from headrace.kernel.driver import Clock
from headrace.kernel.state import Record, Struct
from headrace.kernel.tables import Keyed, KeyedRow
from headrace.operators.pattern.chart import Chart
from headrace.operators.pattern.template import AND, EVERY, OR
from headrace.operators.pattern.waiting import Attempt, Waiting


class Partition(KeyedRow):
    def __init__(self, key: Record) -> None:
        super().__init__(key)
        self.attempts = 0
        self.sole = 0  # its attempts' numbers, XORed: where it has one, that one


def lowest(steps: int) -> int:
    step = 0
    while not steps >> step & 1:
        step += 1
    return step


class Progress(Struct):
    forget: Callable[[Attempt, int], None]  # make the fields of some steps null
    emit: Callable[[Attempt, Record, int], None]  # a match, its partition's key, and the time

    def __init__(self, clock: Clock, chart: Chart, waiting: Waiting, key: type[Record], match: str) -> None:
        self.clock = clock
        self.waiting = waiting
        self.partitions = Keyed(lambda: Partition(key()))
        self.windows = Agenda()  # of attempts
        self.knots = tuple(chart.knots)
        self.root = chart.root
        self.combining = match == "all"
        self.consecutive = match == "consecutive"
        self.roll = len(chart.steps)  # a step that stands for all, whose queue lists a partition's attempts
        self.steps = chart.knots[chart.root].inside
        self.present = self.steps & ~chart.absences
        self.guards = chart.guards
        self.closing = chart.closing(beside_others=self.combining)
        self.optional = chart.steps_where(not step.least for step in chart.steps) | self.guards & ~self.closing
        self.size = 0  # of the window, which an attempt leaves once that far from its start
        self.arrivals = 0
        self.time = 0
        self.fork = 0  # an attempt that `every` has opened, and that has yet to settle

    def begin(self, partition: int) -> int:
        number = self.waiting.attempts.take()
        attempt = self.waiting.attempts.rows[number]
        attempt.partition, attempt.filled, attempt.unmet, attempt.seen, attempt.spoiled = partition, 0, 0, 0, False
        self.partitions.rows[partition].attempts += 1
        self.partitions.rows[partition].sole ^= number
        return number

    def twin(self, source: Attempt) -> int:
        """It has no tickets."""
        number = self.begin(source.partition)
        attempt = self.waiting.attempts.rows[number]
        attempt.values.copy(source.values)
        attempt.filled, attempt.start = source.filled, source.start
        return number

    def end(self, number: int) -> None:
        attempt = self.waiting.attempts.rows[number]
        self.waiting.withdraw(attempt, -1)
        self.windows.cancel(number)
        self.partitions.rows[attempt.partition].attempts -= 1
        self.partitions.rows[attempt.partition].sole ^= number
        self.waiting.attempts.give(number)

    def restart(self, number: int, knot: int) -> None:
        """Put an attempt back as it was on entering a knot."""
        attempt, inside = self.waiting.attempts.rows[number], self.knots[knot].inside
        self.waiting.withdraw(attempt, inside)
        self.forget(attempt, inside)
        attempt.filled &= ~inside
        attempt.seen, attempt.spoiled = self.arrivals, False
        self.time_window(number)
        if self.consecutive and not attempt.open >> self.roll:
            self.waiting.issue(number, self.roll)
        self.enter(number, self.knots[knot].first)

    def time_window(self, number: int) -> None:
        attempt = self.waiting.attempts.rows[number]
        if self.size and attempt.filled & self.present:
            self.windows.schedule(number, attempt.start + self.size, self.waiting.issued)
        else:
            self.windows.cancel(number)

    def enter(self, number: int, steps: int) -> None:
        attempt = self.waiting.attempts.rows[number]
        attempt.unmet |= steps
        while steps:
            step = lowest(steps)
            steps &= steps - 1
            ticket = self.waiting.issue(number, step)
            if self.knots[step].wait:
                attempt.filled |= 1 << step
                self.waiting.absences.schedule(ticket, self.clock.now + self.knots[step].wait, self.waiting.issued)

    def settle(self, number: int) -> None:
        """Go past the steps that need no tuple."""
        while number:
            attempt = self.waiting.attempts.rows[number]
            if attempt.unmet & self.optional:
                self.meet(number, lowest(attempt.unmet & self.optional))
            else:
                number, self.fork = self.fork, 0

    def meet(self, number: int, step: int) -> None:
        """A step has what it needs: open what follows it."""
        attempt, knot = self.waiting.attempts.rows[number], self.knots[step]
        attempt.unmet &= ~(1 << step)
        while knot.parent >= 0:
            parent = self.knots[knot.parent]
            if knot.then:
                self.enter(number, knot.then)
                return
            if parent.kind == AND:
                if attempt.unmet & parent.inside:
                    return
                self.waiting.withdraw(attempt, 0 if self.combining else parent.first & self.guards)
            elif parent.kind == OR:
                self.drop(attempt, parent.inside & ~knot.inside)
            elif parent.kind == EVERY:
                self.fork = self.twin(attempt)
                self.restart(self.fork, knot.parent)
                if attempt.spoiled:
                    self.end(number)
                    return
            knot = parent
        self.emit(attempt, self.partitions.rows[attempt.partition].key, self.time)
        self.end(number)

    def drop(self, attempt: Attempt, steps: int) -> None:
        """Give up a branch of an `or`."""
        self.waiting.withdraw(attempt, steps)
        self.forget(attempt, steps)
        attempt.filled &= ~steps

    def fail(self, number: int, step: int) -> None:
        """A step can no longer be met, which ends the attempt unless an `or` has another branch."""
        attempt, knot = self.waiting.attempts.rows[number], self.knots[step]
        while knot.parent >= 0:
            parent = self.knots[knot.parent]
            if parent.kind == OR and attempt.unmet & parent.inside & ~knot.inside:
                self.drop(attempt, knot.inside)
                self.time_window(number)
                return
            knot = parent
        self.give_up(number, False)

    def give_up(self, number: int, timed_out: bool) -> None:
        """One that has not got through an `every` goes back to its start, as no other has taken its place."""
        attempt = self.waiting.attempts.rows[number]
        every = self.knots[lowest(attempt.unmet)].every
        if every and not (timed_out and attempt.filled & self.present & ~self.knots[every].inside):
            self.restart(number, every)
            self.settle(number)
        else:
            self.end(number)
