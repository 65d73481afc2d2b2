"""The running state of aggregate functions that depend on the order of rows, or that give lists."""

from bisect import bisect
from itertools import chain
from operator import itemgetter
from typing import Any, Self

from headrace.kernel.state import Struct
from headrace.values.composites import sort_key

type Entry = tuple[int, Any]  # a row's number, and its value


class Decaying(Struct):
    """An exponential average. It merges only with the rows just before or just after its own."""

    def __init__(self) -> None:
        self.arrival = 0  # of the first row
        self.first = self.sum = self.decay = 0.0

    def clear(self) -> None:
        self.arrival = 0

    def add(self, arrival: int, value: float, share: float) -> None:
        self.absorb(arrival, value, value * share, 1.0 - share)

    def merge(self, other: Self) -> None:
        if other.arrival:
            self.absorb(other.arrival, other.first, other.sum, other.decay)

    def absorb(self, arrival: int, first: float, total: float, decay: float) -> None:
        if not self.arrival:
            self.arrival, self.first, self.sum, self.decay = arrival, first, total, decay
            return
        if arrival < self.arrival:
            self.arrival, self.first, self.sum = arrival, first, total * self.decay + self.sum
        else:
            self.sum = self.sum * decay + total
        self.decay *= decay


class Forgotten(Struct):
    def __init__(self) -> None:
        self.arrival = 0

    def clear(self) -> None:
        pass

    def add(self, arrival: int, value: Any, null: bool) -> None:
        pass

    def pour(self, into: Recent) -> None:
        pass


class Recent(Struct):
    """The last row's value, and within it those of so many rows before."""

    def __init__(self, value: Any, back: int) -> None:
        self.arrival = 0
        self.value = value
        self.null = False
        self.earlier = Recent(value, back - 1) if back else Forgotten()

    def clear(self) -> None:
        self.arrival = 0
        self.earlier.clear()

    def add(self, arrival: int, value: Any, null: bool) -> None:
        if arrival < self.arrival:
            self.earlier.add(arrival, value, null)
            return
        if self.arrival:
            self.earlier.add(self.arrival, self.value, self.null)
        self.arrival, self.value, self.null = arrival, value, null

    def merge(self, other: Self) -> None:
        other.pour(self)

    def pour(self, into: Recent) -> None:
        if self.arrival:
            self.earlier.pour(into)
            into.add(self.arrival, self.value, self.null)


# The rest hold Python tuples, and so never leave the Python tier.


class Gathered(Struct):
    """Every value, in runs of falling length: summaries share them, and adding one value seldom copies many."""

    def __init__(self) -> None:
        self.runs: tuple[tuple[Entry, ...], ...] = ()

    def clear(self) -> None:
        self.runs = ()

    def add(self, arrival: int, value: Any) -> None:
        self.absorb((((arrival, value),),))

    def merge(self, other: Self) -> None:
        self.absorb(other.runs)

    def absorb(self, more: tuple[tuple[Entry, ...], ...]) -> None:
        runs: list[tuple[Entry, ...]] = []
        for run in sorted(self.runs + more, key=len, reverse=True):
            runs.append(run)
            while len(runs) > 1 and len(runs[-2]) < 2 * len(runs[-1]):
                runs[-2:] = [runs[-2] + runs[-1]]
        self.runs = tuple(runs)

    def values(self) -> tuple[Any, ...]:
        return tuple(value for _, value in sorted(chain(*self.runs), key=itemgetter(0)))


class First(Struct):
    """So many entries, in the order of their `rank`."""

    _kept_from_end = False

    def __init__(self, most: int) -> None:
        self._most = most
        self.entries: tuple[Entry, ...] = ()

    def rank(self, entry: Entry) -> Any:
        return entry[0]

    def clear(self) -> None:
        self.entries = ()

    def add(self, arrival: int, value: Any) -> None:
        place = bisect(self.entries, self.rank((arrival, value)), key=self.rank)
        self.keep((*self.entries[:place], (arrival, value), *self.entries[place:]))

    def merge(self, other: Self) -> None:
        self.keep(tuple(sorted(self.entries + other.entries, key=self.rank)))

    def keep(self, entries: tuple[Entry, ...]) -> None:
        self.entries = entries[-self._most :] if self._kept_from_end else entries[: self._most]

    def values(self) -> tuple[Any, ...]:
        return tuple(value for _, value in self.entries)


class Last(First):
    _kept_from_end = True


class Lowest(First):
    def rank(self, entry: Entry) -> Any:
        return sort_key(entry[1]), entry[0]


class Highest(Lowest):
    _kept_from_end = True

    def values(self) -> tuple[Any, ...]:
        return super().values()[::-1]
