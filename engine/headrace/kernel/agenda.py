"""What is due next, among row numbers, any of which can be moved or cancelled.

Deadlines mostly come in order, and those join a queue at no cost. The rest go on a binary heap.
"""

from headrace.kernel.state import NEVER, Rows, Struct, reserve

_QUEUED = -1


class Appointment(Struct):
    def __init__(self) -> None:
        self.due = 0
        self.rank = 0  # settles ties, lowest first
        self.item = 0

    def precedes(self, due: int, rank: int) -> bool:
        return self.due < due or (self.due == due and self.rank < rank)

    def book(self, item: int, due: int, rank: int) -> None:
        self.item, self.due, self.rank = item, due, rank


class Booking(Appointment):
    def __init__(self) -> None:
        super().__init__()
        self.place = 0  # in the heap, or _QUEUED
        self.next = self.previous = 0


class Agenda(Struct):
    def __init__(self) -> None:
        self.bookings = Rows(Booking)  # by item. Row 0 links the two ends of the queue
        self.heap = Rows(Appointment)  # from 1
        self.heaped = 0
        self.soonest = 0
        self.due = NEVER  # of that item

    def first(self) -> Booking:
        return self.bookings[self.soonest]

    def holds(self, item: int) -> bool:
        return item < len(self.bookings) and self.bookings[item].place != 0

    def due_of(self, item: int) -> int:
        return self.bookings[item].due

    def schedule(self, item: int, due: int, rank: int) -> None:
        """Add an item, or move it."""
        reserve(self.bookings, item + 1)
        booking, ends = self.bookings[item], self.bookings[0]
        self.unbook(booking)
        booking.book(item, due, rank)
        if not ends.previous or self.bookings[ends.previous].precedes(due, rank):
            booking.place, booking.previous, booking.next = _QUEUED, ends.previous, 0
            self.bookings[ends.previous].next = item
            ends.previous = item
        else:
            self.heaped += 1
            reserve(self.heap, self.heaped + 1)
            self.settle(self.heaped, item, due, rank)
        self.find_soonest()

    def cancel(self, item: int) -> None:
        if self.holds(item):
            self.unbook(self.bookings[item])
            self.find_soonest()

    def unbook(self, booking: Booking) -> None:
        place, booking.place = booking.place, 0
        if place == _QUEUED:
            self.bookings[booking.previous].next = booking.next
            self.bookings[booking.next].previous = booking.previous
        elif place:
            last = self.heap[self.heaped]
            self.heaped -= 1
            if place <= self.heaped:
                self.settle(place, last.item, last.due, last.rank)

    def find_soonest(self) -> None:
        item = self.bookings[0].next
        if self.heaped and (not item or self.heap[1].precedes(self.bookings[item].due, self.bookings[item].rank)):
            item = self.heap[1].item
        self.soonest, self.due = item, self.bookings[item].due if item else NEVER

    def settle(self, place: int, item: int, due: int, rank: int) -> None:
        heap = self.heap
        while place > 1 and not heap[place >> 1].precedes(due, rank):
            parent = heap[place >> 1]
            self.put(place, parent.item, parent.due, parent.rank)
            place >>= 1
        while 2 * place <= self.heaped:
            below = 2 * place
            if below < self.heaped and heap[below + 1].precedes(heap[below].due, heap[below].rank):
                below += 1
            child = heap[below]
            if not child.precedes(due, rank):
                break
            self.put(place, child.item, child.due, child.rank)
            place = below
        self.put(place, item, due, rank)

    def put(self, place: int, item: int, due: int, rank: int) -> None:
        self.heap[place].book(item, due, rank)
        self.bookings[item].place = place
