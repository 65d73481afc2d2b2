"""Attempts, and the queues in which they wait for tuples. An attempt has a ticket for each step that is open to it."""

from collections.abc import Callable

from headrace.kernel.agenda import Agenda
from headrace.kernel.state import Record, Scratch, Struct, reserve
from headrace.kernel.tables import Keyed, KeyedRow, Pool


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


class Queue(KeyedRow):
    def __init__(self, key: Record) -> None:
        super().__init__(key)
        self.first = 0
        self.last = 0


class Waiting(Struct):
    """A queue's key is a step, a partition, and the values that the step's equalities call for, where known."""

    probe_plain: Callable[[int, int], None]  # from a step and a partition
    probe_keyed: Callable[[int, Attempt], bool]  # false if the attempt does not know the values

    def __init__(self, key: type[Record], values: type[Record]) -> None:
        self.attempts = Pool(lambda: Attempt(values()))
        self.tickets = Pool(Ticket)
        self.queues = Keyed(lambda: Queue(key()))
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
        if not self.probe_keyed(ticket.step, attempt):
            self.probe_plain(ticket.step, attempt.partition)
        number = self.queues.find() or self.queues.add()
        if number == ticket.queue:
            return
        if ticket.queue:
            self.unfile(ticket)
        queue = self.queues.rows[number]
        ticket.queue, ticket.previous, ticket.next = number, queue.last, 0
        while ticket.previous and tickets[ticket.previous].rank > ticket.rank:
            ticket.previous, ticket.next = tickets[ticket.previous].previous, ticket.previous
        self.join(queue, ticket.previous, index)
        self.join(queue, index, ticket.next)

    def unfile(self, ticket: Ticket) -> None:
        queue = self.queues.rows[ticket.queue]
        self.join(queue, ticket.previous, ticket.next)
        if not queue.first:
            self.queues.remove(ticket.queue)

    def join(self, queue: Queue, earlier: int, later: int) -> None:
        if earlier:
            self.tickets.rows[earlier].next = later
        else:
            queue.first = later
        if later:
            self.tickets.rows[later].previous = earlier
        else:
            queue.last = earlier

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
                self.absences.schedule(new, self.absences.heap[self.absences.places[index]].due, self.issued)
            if old.step == step:
                wanted = new
            index = old.sibling
        return wanted

    def head(self) -> int:
        """The first ticket of the queue whose key is in the probe."""
        queue = self.queues.find()
        return self.queues.rows[queue].first if queue else 0

    def call(self, one: int, other: int) -> int:
        """List the tickets of two queues in `called`, oldest first, since serving them changes the queues."""
        tickets, count = self.tickets.rows, 0
        while one or other:
            if not one or (other and tickets[other].rank < tickets[one].rank):
                one, other = other, one
            reserve(self.called, count + 1)
            self.called[count] = one
            one, count = tickets[one].next, count + 1
        return count
