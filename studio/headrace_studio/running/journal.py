"""A look into any wire, at no cost to the running flow: its latest input is replayed through a tapped copy."""

import time
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from operator import methodcaller
from typing import Any

from headrace.flow.checking import check_flow
from headrace.flow.graph import Node, Source
from headrace.hosts.playing import Player
from headrace.kernel.program import Snapshot
from headrace.operators.output import Output
from headrace.runtime.application import Application
from headrace.runtime.batches import Batch, Emitted
from headrace_studio.running.rows import OutputRow, part_of, rows_of

ROWS_SHOWN = 100
_STRETCH_ENTRIES = 2000
_NOTED_ENTRIES = 1024  # of a large batch: few enough for the window to replay unnoticed
_NOTING_SHARE = 0.01  # of the time that a feed plays
_LEAST_PAUSE = 0.1  # seconds between two samples of a feed
_MOVES = ("start", "advance", "send", "play", "complete_tick", "finish")


@dataclass
class Stretch:
    """Some input, and the state that it met."""

    before: Snapshot | None  # None before the clock has started
    moves: list[methodcaller] = field(default_factory=list)
    entries: int = 0


class Journal:
    """Stands in for an application, and notes what it is told. The worker tells; the window calls `recent`."""

    def __init__(self, app: Application) -> None:
        self.player: Player | None = None  # while one plays: of a fast feed, only samples are noted
        self._next_sample = 0.0
        self._app = app
        self._stretches: tuple[Stretch, ...] = ()
        self._gap = True
        self._replayed: tuple[object, list[OutputRow]] = (None, [])

    def __getattr__(self, name: str) -> Any:
        return partial(self._move, name) if name in _MOVES else getattr(self._app, name)

    def _move(self, name: str, *arguments: Any) -> Any:
        size = len(arguments[0]) if name == "play" else 1
        goes_on = not self._gap and self._stretches[-1].entries + size <= _STRETCH_ENTRIES
        if self.player and not goes_on:
            if time.monotonic() < self._next_sample and not any(each.fraction == 1 for each in self.player.progress):
                self._gap = True
                return getattr(self._app, name)(*arguments)
            if size > 2 * _NOTED_ENTRIES:
                return self._play_noting_the_end(*arguments)
        return self._note(methodcaller(name, *arguments), size, goes_on)

    def _play_noting_the_end(self, batch: Batch) -> None:
        most, end = batch.cut(len(batch) - _NOTED_ENTRIES)
        self._gap = True
        self._app.play(most)
        self._note(methodcaller("play", end), len(end), goes_on=False)

    def _note(self, move: methodcaller, size: int, goes_on: bool) -> Any:
        stretches = () if self._gap else self._stretches
        if not goes_on:  # it takes a snapshot, so the more state there is, the more seldom a feed is sampled
            began = time.thread_time()
            stretches = (*stretches[-1:], Stretch(self._app.snapshot() if self._app.started else None))
            self._next_sample = time.monotonic() + max(_LEAST_PAUSE, (time.thread_time() - began) / _NOTING_SHARE)
        result = move(self._app)
        stretches[-1].moves.append(move)
        stretches[-1].entries += size
        self._stretches, self._gap = stretches, False
        return result

    def recent(self, source: Source) -> list[OutputRow]:
        if not (stretches := self._stretches):
            return []
        moves = [move for stretch in stretches for move in stretch.moves[:]]
        if (key := (source, moves[-1])) != self._replayed[0]:
            self._replayed = key, self._replay(source, stretches[0].before, moves)
        return self._replayed[1]

    def _replay(self, source: Source, before: Snapshot | None, moves: Sequence[methodcaller]) -> list[OutputRow]:
        flow, rows = self._app.plan.flow, deque[OutputRow](maxlen=ROWS_SHOWN)
        tap = flow.unused_name("Tap")

        def collect(outputs: Sequence[Emitted]) -> None:
            for emitted in outputs:
                if emitted.stream == tap:
                    rows.extend(rows_of(part_of(emitted, slice(-ROWS_SHOWN, None))))

        tapped = check_flow(flow.with_node(tap, Node(Output(), (source,))))
        with Application(tapped, collect, lambda _: None, engine="python") as copy:
            if before:
                copy.restore(copy.snapshot() | before)
            for move in moves:
                move(copy)
        return [row._replace(stream=str(source)) for row in rows]
