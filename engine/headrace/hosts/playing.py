"""Tracks played into an application at some pace, a slice at a time."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from headrace.connectors.chunks import NO_TIME
from headrace.hosts.driving import Driver
from headrace.hosts.durable.bookmarks import Bookmarks
from headrace.hosts.durable.driver import DurableDriver
from headrace.hosts.merging import Cursor, Merge
from headrace.hosts.tracks import Track, Waiting
from headrace.runtime.batches import Batch
from headrace.values.problems import HeadraceError
from headrace.values.times import SECOND

_FIRST_SIZE, _LARGEST_SIZE = 64, 2**17  # entries played at once
_LONGEST_WAIT = 0.05  # seconds
_MOST_ARREARS = 0.25  # seconds, so that a stall is not followed by a burst


@dataclass(frozen=True)
class Pace:
    """With neither, flat out."""

    rate: float = 0  # rows a second
    speed: float = 0  # a multiple of the tracks' own time. Where they have none, `rate` applies

    def __post_init__(self) -> None:
        if not (0 <= self.rate <= 1e12 and 0 <= self.speed <= 1e12):
            raise HeadraceError("a rate or a speed is a number from 0 to 1e12")


FLAT_OUT = Pace()


@dataclass(frozen=True)
class Progress:
    name: str
    entries: int
    fraction: float | None  # None where the end is not known


class Player:
    """Call `play` and `step` from the driver's thread. Any thread may set `pace` and `paused`, and read the rest.

    They raise `HeadraceError` if a file fails part of the way through. The pace never changes the results.
    """

    def __init__(
        self, tracks: Sequence[Track], pace: Pace = FLAT_OUT, timer: Callable[[], float] = time.monotonic
    ) -> None:
        self.tracks, self.pace = tracks, pace
        self._notices = [track.notice for track in tracks if track.notice]
        self.paused = self.done = False
        self._merge, self._timer = Merge(tracks), timer
        self._strict = any(track.strict for track in tracks)
        self._bookmarks: Bookmarks | None = None
        self._size = _FIRST_SIZE
        self._overhead = 0.0  # seconds that even one entry takes, as where each batch waits for a slow disk
        self._paced: Pace | None = None  # the pace that the next three were reckoned for
        self._reckoned = self._credit = 0.0  # when, and how many rows were then due
        self._reached: int | None = None  # the tracks' own time

    @property
    def timed(self) -> bool:
        """Whether it can drive a virtual clock."""
        return any(track.timed for track in self.tracks)

    @property
    def progress(self) -> list[Progress]:
        return [Progress(each.track.name, each.entries, each.progress) for each in self._merge.cursors]

    def close(self) -> None:
        self.done = True
        self._merge.close()

    def play(self, driver: Driver, seconds: float = 0.004) -> float | None:
        """Play what is due, for about so long. It gives the seconds until more is: None if paused or done."""
        deadline = (started := self._timer()) + seconds
        while not self.paused and not self.done:
            try:
                cursors = self._playing(driver, max(0.0, deadline - started))
            except Waiting:
                return 0.0
            if not cursors:
                break
            started = self._timer()
            most, until = self._due(cursors, started)
            batch = self._merge.take(cursors, most, until) if most else None
            if not batch:
                return self._wait(cursors, until)
            self._credit -= len(batch)
            self._play(driver, batch)
            self._fit_size(len(batch), (now := self._timer()) - started, seconds)
            if (started := now) >= deadline:
                return 0.0
        self._paced = None
        return None

    def step(self, driver: Driver) -> bool:
        """Pause, and play one entry. False if there is none, or none within a second."""
        self.paused, self._paced, self._reached = True, None, None
        try:
            if cursors := [] if self.done else self._playing(driver, 1.0):
                self._play(driver, self._merge.take(cursors, 1))
        except Waiting:
            return False
        return bool(cursors)

    def _play(self, driver: Driver, batch: Batch) -> None:
        while self._notices:
            driver.on_notice(self._notices.pop(0))
        (self._bookmarks or driver).play(batch, self._strict)

    def _playing(self, driver: Driver, timeout: float) -> list[Cursor]:
        if not self._bookmarks and isinstance(driver, DurableDriver) and driver.durable:
            self._bookmarks = Bookmarks(driver, self._merge.cursors)
        if driver.virtual and not driver.app.started and (first := self._merge.next_time(timeout)) is not None:
            driver.advance_to(first)  # rows without times belong at the start, not in 1970
        cursors = self._merge.playing(timeout)
        if not cursors:
            self.close()
        return cursors

    def _fit_size(self, played: int, took: float, seconds: float) -> None:
        if self._size == 1:
            self._overhead = min(took, self._overhead or took)
        if took > (seconds := max(seconds, 4 * self._overhead)):
            self._size = max(1, int(played * seconds / took * 0.8))
        elif played == self._size and took < seconds / 2:
            self._size = min(_LARGEST_SIZE, 2 * played)

    def _due(self, cursors: Sequence[Cursor], now: float) -> tuple[int, int | None]:
        """How many entries may be played, and up to what time of theirs."""
        pace, passed = self.pace, min(now - self._reckoned, _MOST_ARREARS + 1 / (self.pace.rate or 1))
        if self._paced is None:
            passed, self._credit = 0.0, 1.0
        self._paced, self._reckoned = pace, now
        if pace.speed and cursors[0].track.timed:
            self._credit = 1.0
            if self._reached is None or self._reached == NO_TIME:
                self._reached = min(int(cursor.keys[0]) for cursor in cursors)
            else:
                self._reached += round(passed * pace.speed * SECOND)
            return self._size, self._reached
        self._reached = None
        if not pace.rate:
            self._credit = 1.0
            return self._size, None
        self._credit = min(max(self._credit, 0.0) + passed * pace.rate, 1 + _MOST_ARREARS * pace.rate)
        return min(self._size, int(self._credit + 1e-9)), None

    def _wait(self, cursors: Sequence[Cursor], until: int | None) -> float:
        assert self._paced
        if until is None:
            return min(_LONGEST_WAIT, (1 - self._credit) / self._paced.rate)
        wait = (min(int(cursor.keys[0]) for cursor in cursors) - until) / SECOND / self._paced.speed
        return min(_LONGEST_WAIT, wait)
