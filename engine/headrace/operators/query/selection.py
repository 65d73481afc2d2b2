"""The rows that one tuple selects. They are copied out, so what follows a Query may change the same table."""

from collections.abc import Callable

from headrace.kernel.driver import Host
from headrace.kernel.state import NEVER, Record, Scratch, Struct, Transient, reserve
from headrace.operators.table.store import OrderedIndex, Store, TableRow

FAILED, UNFIT, FIT = -1, 0, 1


class Found(Struct):
    def __init__(self, values: type[Record]) -> None:
        self.row = 0  # 0 for one that is to be inserted
        self.old = values()
        self.new = values()


class Selection(Transient):
    judge: Callable[[TableRow], int]  # where rows need sorting, it also writes a fit one's key to `sorted.probe`

    def __init__(
        self, host: Host, store: Store, values: type[Record], given: type[Record], order: type[Record]
    ) -> None:
        self.host = host
        self.store = store
        self.input = given()
        self.fallback = values()
        self.blank = values()  # all null
        self.found = Scratch(lambda: Found(values))
        self.sorted = OrderedIndex(order)
        self.sorting = False
        self.descending = False
        self.count = 0
        self.limit = NEVER
        self.failed = False

    def begin(self, limit: int) -> None:
        self.count, self.limit, self.failed = 0, limit, False

    def scan(self) -> None:
        row = self.store.last if self.descending else self.store.first
        while row and self.offer(row):
            row = self.store.rows[row].previous if self.descending else self.store.rows[row].next

    def offer(self, row: int) -> bool:
        """Whether to go on looking."""
        if not row or self.failed or not self.limit:
            return False
        self.host.breathe()
        verdict = self.judge(self.store.rows[row])
        self.failed = verdict == FAILED
        if verdict == FIT and self.sorting:
            self.sorted.place(row)
            if self.sorted.held > self.limit:
                self.sorted.drop(self.sorted.end(not self.descending))
        elif verdict == FIT:
            self.add(row)
        return self.count < self.limit

    def end(self) -> bool:
        """False if the tuple has been rejected."""
        while self.sorted.held:
            row = self.sorted.end(self.descending)
            self.sorted.drop(row)
            self.add(row)
        return not self.failed

    def add(self, row: int) -> None:
        reserve(self.found, self.count + 1)
        found = self.found[self.count]
        found.row = row
        found.old.copy(self.store.rows[row].values if row else self.blank)
        self.count += 1

    def delete(self) -> None:
        for number in range(self.count):
            self.store.delete(self.found[number].row)

    def write(self) -> bool:
        """Make every change, or none if two rows would share a primary key."""
        store = self.store
        for number in range(self.count if self.count > 1 else 0):  # rows may take each other's keys
            store.release_key(self.found[number].row)
        for number in range(self.count):
            found = self.found[number]
            holder = store.holder(found.new)
            if holder and holder != found.row:
                self.undo()
                return False
            if found.row:
                store.write(found.row, found.new)
            else:
                store.insert(found.new)
        return True

    def undo(self) -> None:
        for number in range(self.count):
            if self.found[number].row:
                self.store.write(self.found[number].row, self.found[number].old)


class Range(Transient):
    """A stretch of an ordered index."""

    side: Callable[[Record], int]  # of a key: -1 below the stretch, 1 above it, 0 within

    def __init__(self, selection: Selection, index: OrderedIndex, bounds: type[Record]) -> None:
        self.selection = selection
        self.index = index
        self.bounds = bounds()

    def scan(self) -> None:
        index, rising = self.index, not self.selection.descending
        below, entry = index.tree.root, 0
        while below:
            side = self.side(index.rows[below].key)
            if not side:
                entry = below
            below = index.child(below, side < 0 if side else not rising)
        while entry and not self.side(index.rows[entry].key) and self.selection.offer(index.rows[entry].row):
            entry = index.neighbour(entry, rising)
