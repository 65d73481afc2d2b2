"""Attempts, and the queues in which they wait for tuples. An attempt has a ticket for each step that is open to it."""

from collections.abc import Callable

from headrace.kernel.agenda import Agenda
from headrace.kernel.state import Record, Rows, Scratch, Struct, reserve
from headrace.kernel.tables import Keyed, KeyedRow, Pool, link, unlink


class Attempt(Struct):
    def __init__(self, values: Record) -> None:
        self.values = values  # what is needed of the tuples that it has taken
        self.partition = 0
        self.tickets = 0
        self.open = 0  # the steps that it has tickets for
        self.unmet = 0  # those of them that it cannot go on without
        self.filled = 0
        self.start = 0  # where its window starts, once it has taken a tuple
        self.seen = 0  # the last tuple that moved it
        self.spoiled = False  # a tuple that had to be absent came before its first


class Ticket(Struct):
    def __init__(self) -> None:
        self.attempt = 0
        self.step = 0
        self.count = 0  # of the tuples taken
        self.rank = 0  # in the order issued
        self.sibling = 0  # the attempt's next
        self.queue = 0
        self.next = 0
        self.previous = 0


class Queue(Struct):
    def __init__(self) -> None:
        self.first = 0
        self.last = 0


class Waiting(Struct):
    """Each partition has a plain queue for each step, with an even number.

    An attempt that knows the values that a step's equalities call for waits in an odd one instead, found by its key.
    """

    probe_keyed: Callable[[int, Attempt], bool]  # false if the attempt does not know the values

    def __init__(self, key: type[Record], values: type[Record], steps: int) -> None:
        self.attempts = Pool(lambda: Attempt(values()))
        self.tickets = Pool(Ticket)
        self.queues = Rows(Queue)
        self.keys = Keyed(lambda: KeyedRow(key()))
        self.width = steps + 1
        self.absences = Agenda()  # of tickets
        self.called = Scratch(int)
        self.issued = 0

    def issue(self, number: int, step: int) -> int:
        index = self.tickets.take()
        attempt, ticket = self.attempts.rows[number], self.tickets.rows[index]
        self.issued += 1
        ticket.attempt, ticket.step, ticket.count, ticket.rank, ticket.queue = number, step, 0, self.issued, 0
        ticket.sibling, attempt.tickets = attempt.tickets, index
        attempt.open |= 1 << step
        self.file(index)
        return index

    def file(self, index: int) -> None:
        """Put a ticket in the queue that it now belongs in, by its rank."""
        tickets, ticket = self.tickets.rows, self.tickets.rows[index]
        attempt = self.attempts.rows[ticket.attempt]
        number = self.plain(ticket.step, attempt.partition)
        if self.probe_keyed(ticket.step, attempt):
            number = 2 * (self.keys.find() or self.keys.add()) + 1
        if number == ticket.queue:
            return
        if ticket.queue:
            self.unfile(ticket)
        reserve(self.queues, number + 1)
        queue = self.queues[number]
        ticket.queue, earlier, later = number, queue.last, 0
        while earlier and tickets[earlier].rank > ticket.rank:
            earlier, later = tickets[earlier].previous, earlier
        link(tickets, queue, earlier, index, later)

    def unfile(self, ticket: Ticket) -> None:
        queue = self.queues[ticket.queue]
        unlink(self.tickets.rows, queue, ticket)
        if not queue.first and ticket.queue & 1:
            self.keys.remove(ticket.queue >> 1)

    def withdraw(self, attempt: Attempt, steps: int) -> None:
        index, kept = attempt.tickets if attempt.open & steps else 0, 0
        attempt.open &= ~steps
        attempt.unmet &= ~steps
        while index:
            ticket = self.tickets.rows[index]
            if not steps >> ticket.step & 1:
                kept = index
            else:
                if kept:
                    self.tickets.rows[kept].sibling = ticket.sibling
                else:
                    attempt.tickets = ticket.sibling
                self.unfile(ticket)
                self.absences.cancel(index)
                self.tickets.give(index)
            index = ticket.sibling

    def refile(self, attempt: Attempt, steps: int) -> None:
        index = attempt.tickets if attempt.open & steps else 0
        while index:
            if steps >> self.tickets.rows[index].step & 1:
                self.file(index)
            index = self.tickets.rows[index].sibling

    def copy_tickets(self, source: int, target: int, step: int) -> int:
        """It gives the new ticket for `step`."""
        index, wanted = self.attempts.rows[source].tickets, 0
        while index:
            old = self.tickets.rows[index]
            new = self.issue(target, old.step)
            if self.absences.holds(index):
                self.absences.schedule(new, self.absences.due_of(index), self.issued)
            if old.step == step:
                wanted = new
            index = old.sibling
        return wanted

    def plain(self, step: int, partition: int) -> int:
        return 2 * (partition * self.width + step)

    def call(self, step: int, partition: int, keyed: bool) -> int:
        """List in `called` a step's plain queue and that of the key in the probe, oldest first. It gives how many.

        They are listed beforehand, since serving them changes the queues.
        """
        tickets, count = self.tickets.rows, 0
        plain, key = self.plain(step, partition), self.keys.find() if keyed else 0
        one = self.queues[plain].first if plain < len(self.queues) else 0
        other = self.queues[2 * key + 1].first if key else 0
        while one or other:
            if not one or (other and tickets[other].rank < tickets[one].rank):
                one, other = other, one
            reserve(self.called, count + 1)
            self.called[count] = one
            one, count = tickets[one].next, count + 1
        return count
