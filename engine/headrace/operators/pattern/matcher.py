"""What a tuple, or the passing of time, does to the attempts."""

from collections.abc import Callable

from headrace.kernel.driver import Clock, Host
from headrace.kernel.state import NEVER, Record
from headrace.operators.pattern.chart import Chart
from headrace.operators.pattern.progress import Progress, lowest
from headrace.operators.pattern.waiting import Attempt, Waiting


class Matcher(Progress):
    """Write a tuple's partition to `partitions.probe`; then `arrive`, `offer` it to each step, and `depart`."""

    fits: Callable[[int, Attempt, int], bool]  # a step, an attempt, and how many tuples it has taken there
    capture: Callable[[int, Attempt, int], None]
    probe_tuple: Callable[[int, int], None]  # the queue that the tuple's values select, for a step and a partition

    def __init__(self, host: Host, clock: Clock, chart: Chart, waiting: Waiting, key: type[Record], match: str) -> None:
        super().__init__(clock, chart, waiting, key, match)
        self.host = host
        self.keyed = 0  # the steps that have equalities
        self.partitioned = False
        self.by_field = False  # whether the window is measured on a field, not the clock
        self.position = 0
        self.highest = -NEVER
        self.partition = 0
        self.opening = 0  # the steps that are open in an attempt just begun

    def start(self) -> None:
        self.open_partition()
        self.clock.wake_by(self.deadline())

    def open_partition(self) -> int:
        partition = self.partitions.find()
        if not partition:
            partition = self.partitions.add()
            number = self.begin(partition)
            self.restart(number, self.root)
            self.settle(number)
            self.opening = self.waiting.attempts.rows[number].open
        return partition

    def release(self, index: int) -> None:
        """Forget a partition that is as it would be if it were new."""
        partition = self.partitions.rows[index]
        if self.partitioned and partition.attempts == 1:
            attempt = self.waiting.attempts.rows[partition.sole]
            if not attempt.filled and not attempt.spoiled and attempt.open == self.opening:
                self.end(partition.sole)
                self.partitions.remove(index)

    def arrive(self, position: int, time: int) -> None:
        self.position, self.time = position, time
        if self.by_field:
            self.highest = max(self.highest, position)
            while self.windows.due <= self.highest:
                self.close_window()
                self.host.breathe()
        self.partition = self.open_partition()
        self.arrivals += 1

    def offer(self, step: int, keyed: bool) -> None:
        waiting = self.waiting
        if keyed:
            self.probe_tuple(step, self.partition)
        for place in range(waiting.call(step, self.partition, keyed)):
            index = waiting.called[place]
            ticket = waiting.tickets.rows[index]
            attempt = waiting.attempts.rows[ticket.attempt]
            if attempt.seen != self.arrivals and self.fits(step, attempt, ticket.count):
                if not self.present >> step & 1:
                    self.intrude(index)
                elif not self.combining:
                    self.take(index)
                elif not attempt.spoiled:
                    self.take(self.branch(ticket.attempt, step))
            self.host.breathe()

    def branch(self, number: int, step: int) -> int:
        """A copy takes the tuple, and the attempt stays for the next. It gives the copy's ticket."""
        source = self.waiting.attempts.rows[number]
        copy = self.twin(source)
        attempt = self.waiting.attempts.rows[copy]
        attempt.unmet = source.unmet
        ticket = self.waiting.copy_tickets(number, copy, step)
        self.drop(attempt, self.knots[step].rivals)
        return ticket

    def take(self, index: int) -> None:
        ticket = self.waiting.tickets.rows[index]
        number, step, count = ticket.attempt, ticket.step, ticket.count + 1
        attempt, knot = self.waiting.attempts.rows[number], self.knots[step]
        self.capture(step, attempt, ticket.count)
        ticket.count, attempt.seen = count, self.arrivals
        started = attempt.filled & self.present
        attempt.filled |= 1 << step
        if not started or self.position < attempt.start:
            attempt.start = self.position
            self.time_window(number)
        elif self.combining:
            self.time_window(number)
        self.waiting.withdraw(attempt, knot.before | (1 << step if count == knot.most else 0))
        self.waiting.refile(attempt, self.keyed)
        if count == knot.least:
            self.meet(number, step)
            self.settle(number)

    def intrude(self, index: int) -> None:
        """A tuple has come that had to be absent."""
        ticket = self.waiting.tickets.rows[index]
        number, step = ticket.attempt, ticket.step
        attempt, knot = self.waiting.attempts.rows[number], self.knots[step]
        started = attempt.filled & self.present
        if knot.wait and not knot.before and not started:
            self.waiting.absences.schedule(index, self.clock.now + knot.wait, ticket.rank)
        elif self.combining and not started:
            attempt.spoiled = True
            if self.size:
                self.windows.schedule(number, self.highest_or_now() + self.size, self.waiting.issued)
        elif not knot.wait and not knot.rivals and knot.every and self.is_opening(attempt, knot.every):
            attempt.spoiled = True  # going back to the start would undo what the tuple did
        else:
            self.fail(number, step)

    def is_opening(self, attempt: Attempt, every: int) -> bool:
        inside = self.knots[every].inside
        return attempt.unmet & inside != 0 and not attempt.filled & self.present & inside

    def highest_or_now(self) -> int:
        return self.highest if self.by_field else self.clock.now

    def depart(self) -> None:
        if self.consecutive:
            self.sweep()
        self.release(self.partition)
        self.clock.wake_by(self.deadline())

    def sweep(self) -> None:
        """End the attempts that the tuple has not moved, and those that a longer run makes needless."""
        waiting, covered = self.waiting, 0
        for place in range(waiting.call(self.roll, self.partition, False)):
            number = waiting.tickets.rows[waiting.called[place]].attempt
            attempt = waiting.attempts.rows[number]
            wanted, started = attempt.open & self.present, attempt.filled & self.present
            passed_by = attempt.seen != self.arrivals and (started != 0 or not attempt.filled)
            if wanted and (passed_by or (started and not wanted & ~covered)):
                self.give_up(number, False)
            elif started and wanted & ~attempt.unmet:
                covered |= wanted

    def deadline(self) -> int:
        return self.waiting.absences.due if self.by_field else min(self.waiting.absences.due, self.windows.due)

    def on_timer(self) -> None:
        self.time = self.clock.now
        if not self.by_field and self.windows.due <= self.waiting.absences.due:
            self.close_window()
            return
        ticket = self.waiting.tickets.rows[self.waiting.absences.first().item]
        number, step = ticket.attempt, ticket.step
        attempt = self.waiting.attempts.rows[number]
        partition = attempt.partition
        self.waiting.withdraw(attempt, self.knots[step].before | 1 << step)
        self.meet(number, step)
        self.settle(number)
        self.release(partition)

    def close_window(self) -> None:
        number = self.windows.first().item
        attempt = self.waiting.attempts.rows[number]
        partition = attempt.partition
        self.windows.cancel(number)
        if not attempt.filled & self.present:
            attempt.spoiled = False
        else:
            while attempt.unmet & self.closing:
                self.meet(number, lowest(attempt.unmet & self.closing))
            if attempt.unmet:
                self.give_up(number, True)
            self.settle(number)
        self.release(partition)
