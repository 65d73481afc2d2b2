"""Rows that come and go, found by number or by key. Row 0 is never used, so 0 means none."""

from collections.abc import Callable
from typing import Protocol

from headrace.kernel.state import Record, Rows, Scratch, Struct, reserve


class Pool[R: Struct](Struct):
    def __init__(self, blank: Callable[[], R]) -> None:
        self.rows = Rows(blank)
        self.spare = Rows(int)
        self.top = 0  # the highest row ever taken
        self.held = 0

    def take(self) -> int:
        """A row, which may still hold what its last user left there."""
        self.held += 1
        if self.held <= self.top:
            return self.spare[self.top - self.held]
        self.top += 1
        reserve(self.rows, self.top + 1)
        return self.top

    def give(self, index: int) -> None:
        reserve(self.spare, self.top - self.held + 1)
        self.spare[self.top - self.held] = index
        self.held -= 1


class Linked(Protocol):
    previous: int
    next: int


class Ends(Protocol):
    first: int
    last: int


def link[R: Linked](rows: Rows[R], ends: Ends, previous: int, index: int, following: int) -> None:
    """Put a row into a doubly linked list, between two neighbours. 0 stands for either end."""
    rows[index].previous, rows[index].next = previous, following
    if previous:
        rows[previous].next = index
    else:
        ends.first = index
    if following:
        rows[following].previous = index
    else:
        ends.last = index


def unlink[R: Linked](rows: Rows[R], ends: Ends, row: R) -> None:
    """The row still names its old neighbours, so a walk can go on from it."""
    if row.previous:
        rows[row.previous].next = row.next
    else:
        ends.first = row.next
    if row.next:
        rows[row.next].previous = row.previous
    else:
        ends.last = row.previous


class KeyedRow(Struct):
    def __init__(self, key: Record) -> None:
        self.key = key
        self.live = False


class Keyed[K: KeyedRow](Pool[K]):
    """A hash table. Write a key to `probe`, then `find` or `add` it."""

    def __init__(self, blank: Callable[[], K]) -> None:
        super().__init__(blank)
        self.probe = blank().key
        self.buckets = Scratch(int)
        self.chains = Scratch(int)

    def find(self) -> int:
        if not len(self.buckets):
            self.reindex()
        index = self.buckets[self.probe.digest() & (len(self.buckets) - 1)]
        while index and not self.rows[index].key.equals(self.probe):
            index = self.chains[index]
        return index

    def add(self) -> int:
        """Of a key that `find` has just missed."""
        index = self.take()
        self.rows[index].key.copy(self.probe)
        self.rows[index].live = True
        if self.top >= len(self.chains):
            self.reindex()
        else:
            self.file(index)
        return index

    def remove(self, index: int) -> None:
        if not len(self.buckets):
            self.reindex()
        bucket = self.rows[index].key.digest() & (len(self.buckets) - 1)
        before = self.buckets[bucket]
        if before == index:
            self.buckets[bucket] = self.chains[index]
        else:
            while self.chains[before] != index:
                before = self.chains[before]
            self.chains[before] = self.chains[index]
        self.rows[index].live = False
        self.give(index)

    def clear(self) -> None:
        self.top = self.held = 0
        self.reindex()

    def file(self, index: int) -> None:
        bucket = self.rows[index].key.digest() & (len(self.buckets) - 1)
        self.chains[index] = self.buckets[bucket]
        self.buckets[bucket] = index

    def reindex(self) -> None:
        size = max(len(self.chains), 8)
        while size <= self.top:
            size *= 2
        self.chains.grow(size)
        self.buckets.grow(size * (8 if size <= 4096 else 2))  # while they fit the cache, collisions cost the most
        for bucket in range(len(self.buckets)):
            self.buckets[bucket] = 0
        for index in range(1, self.top + 1):
            if self.rows[index].live:
                self.file(index)


class Touched(Struct):
    """The rows that the current step has changed, in the order first changed."""

    def __init__(self) -> None:
        self.rows = Rows(int)
        self.marks = Rows(bool)
        self.count = 0

    def add(self, row: int) -> None:
        reserve(self.marks, row + 1)
        if not self.marks[row]:
            self.marks[row] = True
            reserve(self.rows, self.count + 1)
            self.rows[self.count] = row
            self.count += 1

    def clear(self) -> None:
        for index in range(self.count):
            self.marks[self.rows[index]] = False
        self.count = 0
