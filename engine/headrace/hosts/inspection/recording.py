"""What an application has been told, up to one moment. It never changes, so any thread may replay it."""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import batched, chain
from pathlib import Path

import numpy as np

from headrace.connectors.chunks import NO_TIME
from headrace.flow.plan import Plan
from headrace.hosts.durable.encoding import Move
from headrace.hosts.inspection.entries import Entry, event_of, pack, unpack
from headrace.kernel.program import Snapshot
from headrace.runtime.batches import Batch
from headrace.values.files import replacing


@dataclass(frozen=True)
class Stretch:
    """Some moves, among which `play` has the entries."""

    after: int  # how many entries came before it
    entries: int
    clock: int  # as it began
    moves: Callable[[], Sequence[Move]]
    before: Callable[[], Snapshot] | None = None  # the state that it met
    place: int = 0  # in the spool


@dataclass(frozen=True, eq=False)
class Recording:
    plan: Plan
    stretches: Sequence[Stretch]
    ended: bool = False

    @property
    def forgotten(self) -> int:
        """How many of the first entries it lacks."""
        return self.stretches[0].after

    @property
    def entries(self) -> int:
        return self.stretches[-1].after + self.stretches[-1].entries

    def checkpoint(self, entry: int) -> Stretch:
        """The last from which a replay can start, with no more than so many entries before it."""
        return next((s for s in reversed(self.stretches) if s.before and s.after <= entry), self.stretches[0])

    def moves(self, after: int = 0, until: int | None = None) -> Iterator[Move]:
        """From just after one entry to just after another, or else to the very end."""
        for stretch in self.stretches:
            if stretch.after + stretch.entries >= after and (until is None or stretch.after < until):
                yield from _between(stretch, after, until)

    def listed(self, after: int = 0) -> Iterator[Entry]:
        clock = NO_TIME
        for stretch in (each for each in self.stretches if each.after + each.entries >= after):
            clock, place = stretch.clock, stretch.after
            for name, arguments in _between(stretch, 0, None):
                if name == "play":
                    batch, skipped = arguments[0], min(max(0, after - place), len(arguments[0]))
                    clock = _clock_after(batch.between(0, skipped), clock)
                    yield from unpack(self.plan, batch.between(skipped, len(batch)), place + skipped, clock)
                    clock, place = _clock_after(batch, clock), place + len(batch)
                elif name in ("start", "advance"):
                    clock = max(clock, arguments[0])
                    if name == "advance":
                        yield Entry(0, clock)

    @property
    def start(self) -> int | None:
        """Where the clock started."""
        return next((arguments[0] for name, arguments in self.moves(0) if name == "start"), None)

    def up_to(self, entry: int) -> Recording:
        """As it was just after an entry."""
        if entry >= self.entries:
            return self
        *earlier, last = [each for each in self.stretches if each.after < entry] or self.stretches[:1]
        cut = replace(last, entries=entry - last.after, moves=lambda: list(_between(last, 0, entry)))
        return Recording(self.plan, [*earlier, cut])

    def edited(self, changes: dict[int, Entry | None]) -> Recording:
        """With some entries, by number, replaced or else deleted. It must have forgotten nothing."""
        stretches, after = [], 0
        for stretch in self.stretches:
            if any(stretch.after < number <= stretch.after + stretch.entries or not number for number in changes):
                stretch = self._edited(stretch, changes)
            stretches.append(replace(stretch, after=after, before=None))
            after += stretch.entries
        return replace(self, stretches=stretches)

    def _edited(self, stretch: Stretch, changes: dict[int, Entry | None]) -> Stretch:
        old = list(replace(self, stretches=[stretch]).listed())
        new = [entry for each in old if (entry := changes.get(each.number, each))]
        numbered = [entry for entry in new if entry.number]
        moves = [move for move in stretch.moves() if move[0] in ("start", "load")]
        if moves and old and new and moves[0] == ("start", (old[0].at,)):  # the first tuple started the clock
            moves[0] = "start", (new[0].at,)
        moves += [("play", (pack(self.plan, numbered),))] if numbered else []
        moves += [("advance", (entry.at,)) for entry in new[-1:] if not entry.number]
        moves += [move for move in stretch.moves() if move[0] in ("complete_tick", "finish")]
        return replace(stretch, entries=len(numbered), moves=lambda: moves)

    def emptied(self) -> Recording:
        return Recording(self.plan, [Stretch(0, 0, NO_TIME, list)])

    def save_events(self, path: Path, pause: Callable[[], None] = lambda: None) -> None:
        """As `headrace run --events` plays them. `pause` is called often, and may raise."""
        first, start = next(self.listed(), None), None if self.forgotten else self.start
        opening = [Entry(0, start)] if first and start is not None and start < first.at else []
        entries = chain(opening, self.listed())
        with replacing(path) as draft, draft.open("w", encoding="utf-8", newline="\n") as file:
            for some in batched(entries, 1024, strict=False):
                pause()
                file.writelines(json.dumps(event_of(self.plan, each), ensure_ascii=False) + "\n" for each in some)


def _clock_after(batch: Batch, clock: int) -> int:
    return clock if batch.times is None else int(batch.times.max(initial=clock))


def _between(stretch: Stretch, after: int, until: int | None) -> Iterator[Move]:
    """A move of the clock counts as part of the entry that follows it."""
    place, moves, clock = stretch.after, stretch.moves(), NO_TIME
    for index, (name, arguments) in enumerate(moves):
        if until is not None and place >= until:
            return
        if name == "advance" and index + 1 < len(moves) and moves[index + 1][0] == "play":
            clock = arguments[0]
        elif name == "play":
            batch = _starting_at(arguments[0], clock)
            start, stop = max(0, after - place), len(batch) if until is None else min(len(batch), until - place)
            if start < stop:
                yield name, (batch.between(start, stop),)
            place, clock = place + len(batch), NO_TIME
        elif place >= after:
            yield name, arguments


def _starting_at(batch: Batch, clock: int) -> Batch:
    if clock == NO_TIME:
        return batch
    times = np.full(len(batch), NO_TIME) if batch.times is None else batch.times.copy()
    times[0] = max(times[0], clock)
    return replace(batch, times=times)
