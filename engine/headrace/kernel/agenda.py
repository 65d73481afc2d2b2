"""What is due next: a binary heap of row numbers, any of which can be cancelled."""

from headrace.kernel.state import NEVER, Rows, Struct, reserve


class Appointment(Struct):
    def __init__(self) -> None:
        self.due = 0
        self.rank = 0  # settles ties, lowest first
        self.item = 0

    def precedes(self, due: int, rank: int) -> bool:
        return self.due < due or (self.due == due and self.rank < rank)


class Agenda(Struct):
    def __init__(self) -> None:
        self.heap = Rows(Appointment)  # from 1
        self.places = Rows(int)  # of each item in the heap
        self.count = 0
        self.due = NEVER  # of the first

    def first(self) -> Appointment:
        return self.heap[1]

    def holds(self, item: int) -> bool:
        return item < len(self.places) and self.places[item] != 0

    def schedule(self, item: int, due: int, rank: int) -> None:
        """Add an item, or move it."""
        if self.holds(item):
            self.settle(self.places[item], item, due, rank)
            return
        self.count += 1
        reserve(self.heap, self.count + 1)
        reserve(self.places, item + 1)
        self.settle(self.count, item, due, rank)

    def cancel(self, item: int) -> None:
        if not self.holds(item):
            return
        place = self.places[item]
        last = self.heap[self.count]
        self.places[item] = 0
        self.count -= 1
        if place <= self.count:
            self.settle(place, last.item, last.due, last.rank)
        elif not self.count:
            self.due = NEVER

    def settle(self, place: int, item: int, due: int, rank: int) -> None:
        heap = self.heap
        while place > 1 and not heap[place >> 1].precedes(due, rank):
            parent = heap[place >> 1]
            self.put(place, parent.item, parent.due, parent.rank)
            place >>= 1
        while 2 * place <= self.count:
            below = 2 * place
            if below < self.count and heap[below + 1].precedes(heap[below].due, heap[below].rank):
                below += 1
            child = heap[below]
            if not child.precedes(due, rank):
                break
            self.put(place, child.item, child.due, child.rank)
            place = below
        self.put(place, item, due, rank)
        self.due = heap[1].due

    def put(self, place: int, item: int, due: int, rank: int) -> None:
        appointment = self.heap[place]
        appointment.item, appointment.due, appointment.rank = item, due, rank
        self.places[item] = place
