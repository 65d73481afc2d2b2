"""Records an application's input and its clock, with a snapshot now and then, in bounded memory."""

import threading
import time
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from headrace.connectors.chunks import NO_TIME
from headrace.hosts.durable.encoding import Move
from headrace.hosts.inspection.entries import Entry, pack
from headrace.hosts.inspection.recording import Recording, Stretch
from headrace.hosts.inspection.spool import Spool
from headrace.kernel.program import Snapshot
from headrace.runtime.application import Application

MOST_BYTES = 2**30  # on disk. Beyond that, the oldest input is forgotten
_STRETCH_ENTRIES, _STRETCH_MOVES = 8192, 512
_SNAPSHOT_SHARE = 0.05  # of the time that the flow runs


class History:
    """The application's thread tells it, and any thread may ask for the `recording`."""

    def __init__(self, app: Application, most_bytes: int = MOST_BYTES) -> None:
        self._app, self._most_bytes = app, most_bytes
        self._lock, self._spool = threading.Lock(), Spool()
        self._sealed: list[Stretch] = []
        self._clock = app.now if app.started else NO_TIME
        self._moves: list[Move] = [("start", (app.now,))] if app.started else []
        self._sent: list[Entry] = []  # after those moves
        self._moved = False  # whether the clock has moved since all of those
        self._open = Stretch(app.entries, 0, self._clock, list, _holding(app.snapshot()) if app.started else None)
        self._entries = 0  # of the open stretch
        self._ended = False
        self._next_snapshot = 0.0
        self._recording: Recording | None = None
        app.watch(self._note)

    @property
    def recording(self) -> Recording:
        """The same object, until there is something new."""
        with self._lock:
            if not self._recording:
                moves = [*self._moves, *self._unsettled()]
                last = replace(self._open, entries=self._entries, moves=lambda: moves)
                self._recording = Recording(self._app.plan, [*self._sealed, last], self._ended)
            return self._recording

    def close(self) -> None:
        """Once the application has stopped. The recording can still be read."""
        self._spool.close()

    def _unsettled(self) -> list[Move]:
        moves: list[Move] = [("play", (pack(self._app.plan, self._sent),))] if self._sent else []
        return [*moves, ("advance", (self._clock,))] if self._moved else moves

    def _note(self, name: str, *arguments: Any) -> None:
        with self._lock:
            self._recording = None
            if name == "advance":
                self._moved, self._clock = self._moved or arguments[0] > self._clock, max(self._clock, arguments[0])
            elif name == "send":
                stream, row, sign = arguments
                self._sent.append(Entry(0, self._clock, stream, tuple(row), sign))
                self._entries, self._moved = self._entries + 1, False
            else:
                self._settle()
                self._moves.append((name, arguments))
                self._ended = name == "finish"
                if name == "start":
                    self._clock = arguments[0]
                elif name == "play":
                    self._entries += len(batch := arguments[0])
                    self._clock = self._clock if batch.times is None else max(self._clock, int(batch.times.max()))
        if name in ("send", "play") and (self._entries >= _STRETCH_ENTRIES or len(self._moves) >= _STRETCH_MOVES):
            self._seal()

    def _settle(self) -> None:
        self._moves += self._unsettled()
        self._sent, self._moved = [], False

    def _seal(self) -> None:
        with self._lock:
            self._settle()
        following = Stretch(self._open.after + self._entries, 0, self._clock, list, place=self._spool.written)
        try:
            sealed = [
                *self._sealed,
                replace(self._open, entries=self._entries, moves=self._spool.keep_moves(self._moves)),
            ]
            following = replace(following, before=self._snapshot_if_due())
            while sealed and (
                following.place - sealed[0].place > self._most_bytes or (sealed[0].after and not sealed[0].before)
            ):
                del sealed[0]
        except OSError:  # with no room on disk, only the latest input can be looked into
            sealed, following = [], replace(following, before=None)
        if not sealed and not following.before:
            following = replace(following, before=_holding(self._app.snapshot()))
        with self._lock:
            self._sealed, self._open, self._moves, self._entries, self._recording = sealed, following, [], 0, None

    def _snapshot_if_due(self) -> Callable[[], Snapshot] | None:
        """The more state there is, the more seldom."""
        if (began := time.thread_time()) < self._next_snapshot:
            return None
        kept = self._spool.keep_snapshot(self._app.snapshot())
        self._next_snapshot = began + (time.thread_time() - began) / _SNAPSHOT_SHARE
        return kept


def _holding(snapshot: Snapshot) -> Callable[[], Snapshot]:
    return lambda: snapshot
