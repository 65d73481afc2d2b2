"""What a running flow has produced, held in bounded memory until the window asks for it."""

import threading
from collections import Counter, defaultdict, deque
from collections.abc import Sequence
from dataclasses import dataclass, field

from headrace.runtime.batches import Emitted, Rejection
from headrace_studio.running.contents import Contents
from headrace_studio.running.rows import ROWS_KEPT, OutputRows, Values, tail_of


@dataclass
class Arrivals:
    """What came out between two polls. The counts include what was too much to keep."""

    batches: list[Emitted] = field(default_factory=list)  # one for each output that has rows
    counts: Counter[str] = field(default_factory=Counter)
    rejections: list[Rejection] = field(default_factory=list)
    rejected: int = 0

    @property
    def rows(self) -> OutputRows:
        return OutputRows(self.batches, self.counts.total())


class _Pile:
    def __init__(self) -> None:
        self._batches: defaultdict[str, deque[Emitted]] = defaultdict(deque)
        self._held: Counter[str] = Counter()
        self._counts: Counter[str] = Counter()
        self._rejections: deque[Rejection] = deque(maxlen=ROWS_KEPT)
        self._rejected = 0

    def add(self, emitted: Emitted) -> None:
        stream, batches = emitted.stream, self._batches[emitted.stream]
        batches.append(emitted)
        self._counts[stream] += emitted.count
        self._held[stream] += emitted.count
        while self._held[stream] - batches[0].count >= ROWS_KEPT:
            self._held[stream] -= batches.popleft().count

    def reject(self, rejection: Rejection) -> None:
        self._rejections.append(rejection)
        self._rejected += 1

    def arrivals(self) -> Arrivals:
        batches = [tail_of(held) for held in self._batches.values()]
        return Arrivals(batches, self._counts.copy(), list(self._rejections), self._rejected)


class Results:
    """The worker adds, and the window takes. Rows stay in columns, so a fast feed pays little."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._untaken, self._all = _Pile(), _Pile()
        self._contents: defaultdict[str, Contents] = defaultdict(Contents)

    def add(self, outputs: Sequence[Emitted]) -> None:
        with self._lock:
            for emitted in outputs:
                self._untaken.add(emitted)
                self._all.add(emitted)
            relations = [(self._contents[each.stream], each) for each in outputs if each.wire.relation]
        for contents, changes in relations:  # outside the lock, which the window needs
            contents.add(changes)

    def reject(self, rejection: Rejection) -> None:
        with self._lock:
            self._untaken.reject(rejection)
            self._all.reject(rejection)

    def take(self) -> Arrivals:
        with self._lock:
            pile, self._untaken = self._untaken, _Pile()
        return pile.arrivals()

    def so_far(self, *, taking: bool = False) -> Arrivals:
        """What has been taken already, too."""
        with self._lock:
            self._untaken = _Pile() if taking else self._untaken
            return self._all.arrivals()

    def contents(self, stream: str) -> tuple[list[Values], int]:
        """The newest rows that a relation holds, and how many it holds in all."""
        with self._lock:
            contents = self._contents[stream]
        return contents.newest()
