"""The clients that are dequeuing. Each has a backlog of its own, so that none can hold up the flow."""

import asyncio
from collections import deque
from collections.abc import AsyncIterator, Sequence
from typing import NamedTuple

import pyarrow as pa

from headrace.connectors.vectors import bytes_of
from headrace.hosts.lines import as_csv, as_events, as_objects, in_order
from headrace.hosts.server.protocol import MAX_BACKLOG_BYTES
from headrace.runtime.batches import Emitted

_PIECE_BYTES = 2**18


class Wish(NamedTuple):
    stream: str  # blank for all
    json: bool

    def spell(self, emitted: Emitted) -> pa.Array:
        if self.json:
            return as_objects(emitted) if self.stream else as_events(emitted)
        return as_csv(emitted, named=not self.stream, spell_nulls=True)


class Reader:
    def __init__(self, wish: Wish) -> None:
        self.wish = wish
        self.fault = ""  # why it has missed rows
        self.taken = 0  # bytes
        self._backlog: deque[bytes] = deque()
        self._backlog_bytes = 0
        self._ended = False
        self._changed = asyncio.Event()

    def offer(self, lines: bytes) -> None:
        if self._ended:
            return
        if self._backlog_bytes > MAX_BACKLOG_BYTES:
            self._backlog.clear()
            self.end(f"this reader fell more than {MAX_BACKLOG_BYTES // 2**20} MiB behind, and has missed rows")
        else:
            self._backlog.append(lines)
            self._backlog_bytes += len(lines)
            self._changed.set()

    def end(self, fault: str = "") -> None:
        self._ended, self.fault = True, self.fault or fault
        self._changed.set()

    async def pieces(self) -> AsyncIterator[memoryview]:
        """They end with a whole line."""
        while self._backlog or not self._ended:
            await self._changed.wait()
            self._changed.clear()
            while self._backlog:
                lines = memoryview(self._backlog.popleft())
                self._backlog_bytes -= len(lines)
                for start in range(0, len(lines), _PIECE_BYTES):
                    yield (piece := lines[start : start + _PIECE_BYTES])
                    self.taken += len(piece)


class Audience:
    """`publish` is for the flow's thread, and the rest for the event loop."""

    def __init__(self) -> None:
        self.readers: tuple[Reader, ...] = ()
        self.cut_off = 0
        self._loop = asyncio.get_running_loop()

    def join(self, wish: Wish) -> Reader:
        self.readers = (*self.readers, reader := Reader(wish))
        return reader

    def leave(self, reader: Reader) -> None:
        self.readers = tuple(other for other in self.readers if other is not reader)

    def publish(self, outputs: Sequence[Emitted]) -> None:
        readers = [reader for reader in self.readers if not reader.fault]
        for wish in {reader.wish for reader in readers}:
            if wanted := [emitted for emitted in outputs if wish.stream in ("", emitted.stream)]:
                lines = bytes_of(in_order(wanted, wish.spell)).tobytes()
                self._loop.call_soon_threadsafe(self._offer, [each for each in readers if each.wish == wish], lines)

    def _offer(self, readers: Sequence[Reader], lines: bytes) -> None:
        for reader in readers:
            if not reader.fault:
                reader.offer(lines)
                self.cut_off += bool(reader.fault)
