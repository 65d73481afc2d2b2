"""A look into any wire, at no cost to the running flow: its latest input is replayed through a tapped copy."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from operator import methodcaller
from typing import Any

from headrace.flow.checking import check_flow
from headrace.flow.graph import Node, Source
from headrace.kernel.program import Snapshot
from headrace.operators.output import Output
from headrace.runtime.application import Application
from headrace.runtime.batches import Emitted
from headrace_studio.running.results import OutputRow, rows_of

ROWS_SHOWN = 100
_STRETCH_ENTRIES = 2000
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
        self.noting = True  # off for most of a large feed
        self._app = app
        self._stretches: tuple[Stretch, ...] = ()
        self._gap = True
        self._replayed: tuple[object, list[OutputRow]] = (None, [])

    def __getattr__(self, name: str) -> Any:
        return partial(self._move, name) if name in _MOVES else getattr(self._app, name)

    def _move(self, name: str, *arguments: Any) -> Any:
        move = methodcaller(name, *arguments)
        if not self.noting:
            self._gap = True
            return move(self._app)
        stretches = () if self._gap else self._stretches
        if not stretches or stretches[-1].entries >= _STRETCH_ENTRIES:
            stretches = (*stretches[-1:], Stretch(self._app.snapshot() if self._app.started else None))
        result = move(self._app)
        stretches[-1].moves.append(move)
        stretches[-1].entries += len(arguments[0]) if name == "play" else 1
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
            rows.extend(row for emitted in outputs if emitted.stream == tap for row in rows_of(emitted, ROWS_SHOWN))

        tapped = check_flow(flow.with_node(tap, Node(Output(), (source,))))
        with Application(tapped, collect, lambda _: None, engine="python") as copy:
            if before:
                copy.restore(copy.snapshot() | before)
            for move in moves:
                move(copy)
        return [row._replace(stream=str(source)) for row in rows]
