"""Several tracks as one run of entries, in an order that depends on their contents alone.

Tracks without times come first, one after another, as reference data should. Those with times then merge in time
order, a tie going to the earlier track. Tracks with neither times nor an end come last, and take turns.
"""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from headrace.connectors.chunks import NO_TIME
from headrace.connectors.vectors import Integers, taken
from headrace.hosts.tracks import Reader, Track
from headrace.kernel.driver import NO_SOURCE
from headrace.runtime.batches import Batch
from headrace.values.wires import PLUS


class Cursor:
    """A place in a track. Each entry has a key to merge by: the latest time so far, or else its number."""

    def __init__(self, track: Track) -> None:
        self.track, self.reader = track, Reader(track)
        self.entries = 0  # taken so far
        self.skipped = 0  # how many to pass over, as an earlier run has played them
        self.ended = False
        self._batch, self._place = Batch({}), 0
        self._keys: Integers | None = None
        self._latest = NO_TIME  # of the batches before this one
        self._span: tuple[float, float | None] = (0.0, 0.0)  # of this batch within the track

    @property
    def left(self) -> int:
        return len(self._batch) - self._place

    @property
    def progress(self) -> float | None:
        start, end = self._span
        if self.ended or end is None or self.track.endless:
            return 1.0 if self.ended else None
        return start + (end - start) * self._place / max(1, len(self._batch))

    def fill(self, timeout: float | None) -> bool:
        """False at the end. Raises `Waiting`."""
        while not self.ended and not self.left:
            part = self.reader.next(timeout)
            if self._keys is not None and len(self._keys):
                self._latest = int(self._keys[-1])
            self.ended = part is None
            self._batch, progress = part or (Batch({}), 1.0)
            self._place, self._keys = 0, None
            self._span = (self._span[1] or 0.0, progress)
            if self.entries < self.skipped and self.left:
                self.take(min(self.skipped - self.entries, len(self.keys)))
        return not self.ended

    @property
    def keys(self) -> Integers:
        """Of the entries left in hand."""
        if self._keys is None:
            times, first = self._batch.times, self.entries - self._place
            counted = times is None
            self._keys = np.arange(first, first + len(self._batch)) if times is None else np.maximum.accumulate(times)
            self._keys = self._keys if counted else np.maximum(self._keys, self._latest)
        return self._keys[self._place :]

    def take(self, count: int) -> Batch:
        self._place, self.entries = self._place + count, self.entries + count
        return self._batch.between(self._place - count, self._place)


class Merge:
    """Every method that takes a timeout may raise `Waiting`, having taken nothing."""

    def __init__(self, tracks: Sequence[Track]) -> None:
        self.cursors = list(map(Cursor, tracks))
        self._timed = [cursor for cursor in self.cursors if cursor.track.timed]
        untimed = [cursor for cursor in self.cursors if not cursor.track.timed]
        self._groups = [[cursor] for cursor in untimed if not cursor.track.endless]
        self._groups += [self._timed, [cursor for cursor in untimed if cursor.track.endless]]

    def close(self) -> None:
        for cursor in self.cursors:
            cursor.reader.close()

    def next_time(self, timeout: float | None) -> int | None:
        """The earliest time among the entries in hand."""
        keys = [cursor.keys for cursor in self._timed if cursor.fill(timeout)]
        return min((int(each[each != NO_TIME][0]) for each in keys if each[-1] != NO_TIME), default=None)

    def playing(self, timeout: float | None) -> list[Cursor]:
        """None are, at the end."""
        return next(filter(None, ([each for each in group if each.fill(timeout)] for group in self._groups)), [])

    def take(self, cursors: Sequence[Cursor], most: int, until: int | None = None) -> Batch:
        """From those that are playing: at most so many entries, and none whose time is after `until`."""
        counts = [min(cursor.left, most) for cursor in cursors]
        if until is not None:
            counts = [
                int(c.keys[:count].searchsorted(until, "right")) for c, count in zip(cursors, counts, strict=True)
            ]
        if len(cursors) == 1:
            return cursors[0].take(counts[0])
        # Nothing may pass the last entry in hand of any track, since its next batch could come first.
        key, first = min((int(cursor.keys[-1]), number) for number, cursor in enumerate(cursors))
        keys = [cursor.keys[:count] for cursor, count in zip(cursors, counts, strict=True)]
        keys = [each[: each.searchsorted(key, "right" if n <= first else "left")] for n, each in enumerate(keys)]
        owners = np.repeat(np.arange(len(keys)), list(map(len, keys)))
        owners = owners[np.argsort(np.concatenate(keys), kind="stable")[:most]]
        taking = np.bincount(owners, minlength=len(cursors)).tolist()
        batches = [cursor.take(count) for cursor, count in zip(cursors, taking, strict=True)]
        return interleaved(batches, owners)


def interleaved(batches: Sequence[Batch], owners: Integers) -> Batch:
    """`owners` says which batch each entry comes from."""
    places = [np.flatnonzero(owners == number) for number in range(len(batches))]
    names = list(dict.fromkeys(name for batch in batches for name in batch.rows))
    sources, times = np.empty(len(owners), np.int64), np.full(len(owners), NO_TIME)
    refused: dict[int, tuple[str, str]] = {}
    for batch, place in zip(batches, places, strict=True):
        numbers = np.array([*map(names.index, batch.rows), NO_SOURCE])
        sources[place] = numbers[0 if batch.sources is None else batch.sources]
        times[place] = NO_TIME if batch.times is None else batch.times
        refused |= {int(place[entry]): why for entry, why in batch.refused.items()}
    rows, signs = {}, {}
    for number, name in enumerate(names):
        holders = [batch for batch in batches if name in batch.rows]
        rows[name] = holders[0].rows[name]
        order: Integers | slice = slice(None)
        if len(holders) > 1:
            order = np.argsort(np.argsort(owners[sources == number], kind="stable"))
            rows[name] = taken(pa.concat_batches([batch.rows[name] for batch in holders]), order)
        if any(name in batch.signs for batch in holders):
            each = [batch.signs.get(name, np.full(len(batch.rows[name]), PLUS)) for batch in holders]
            signs[name] = np.concatenate(each)[order]

    def origin(entry: int) -> str:
        owner = int(owners[entry])
        return batches[owner].origin(int(places[owner].searchsorted(entry)))

    timed = any(batch.times is not None for batch in batches)
    return Batch(rows, sources, times if timed else None, signs, refused, origin)
