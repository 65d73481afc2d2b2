"""A track is one source's entries, as batches, read ahead of their use in bounded memory."""

import os
import queue
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from headrace.connectors.chunks import Chunk
from headrace.connectors.vectors import mask
from headrace.kernel.driver import NO_SOURCE
from headrace.runtime.batches import Batch
from headrace.values.pages import keep_freed_pages

Part = tuple[Batch, float | None]  # and how much of its source has been read with it
_READERS = min(4, os.cpu_count() or 1)


@dataclass(frozen=True)
class Track:
    name: str
    jobs: Iterator[Callable[[], Part]]
    timed: bool
    close: Callable[[], None] = lambda: None
    endless: bool = False
    live: bool = False  # reading may wait for a person or another program
    in_memory: bool = False  # there is nothing to gain by reading ahead
    strict: bool = False  # its time may never run backwards
    file: Path | None = None  # where its entries are exactly those of a file, so that a restart can pass over them
    notice: str = ""


def batch_of(stream: str, chunk: Chunk) -> Part:
    rows, signs, sources = chunk.rows, chunk.signs, None
    if chunk.refused or len(chunk.beats):
        sources = np.zeros(len(rows), np.int64)
        sources[[*chunk.refused, *chunk.beats]] = NO_SOURCE
        rows, signs = rows.filter(mask(sources == 0)), None if signs is None else signs[sources == 0]
    refused = {entry: (stream, cause) for entry, cause in chunk.refused.items()}
    signed = {} if signs is None else {stream: signs}
    return Batch({stream: rows}, sources, chunk.times, signed, refused, chunk.origin), chunk.progress


class Waiting(Exception):
    """The next part is not ready yet."""


class Reader:
    def __init__(self, track: Track) -> None:
        keep_freed_pages()
        self.track = track
        self._ready: queue.Queue[Future[Part] | None] = queue.Queue(_READERS + 1)
        self._coming: Future[Part] | None = None
        self._closed = False
        self._pool = ThreadPoolExecutor(_READERS, "headrace-parser")
        self._thread = threading.Thread(target=self._read_ahead, name="headrace-reader", daemon=True)

    def next(self, timeout: float | None) -> Part | None:
        """None at the end. Raises `Waiting`, or what reading raised."""
        if self.track.in_memory:
            job = next(self.track.jobs, None)
            return job() if job else None
        if not self._thread.ident:
            self._thread.start()
        try:
            self._coming = self._coming or self._ready.get(timeout=timeout)
        except queue.Empty:
            raise Waiting from None
        if not (coming := self._coming):
            return None
        if not wait([coming], timeout).done:
            raise Waiting
        self._coming = None
        return coming.result()

    def _read_ahead(self) -> None:
        last: Future[Part] | None = None
        try:
            for job in self.track.jobs:
                self._ready.put(self._pool.submit(job))
                if self._closed:
                    return
        except Exception as error:
            last = Future()
            last.set_exception(error)
        finally:
            self.track.close()
        if not self._closed:
            self._ready.put(last)

    def close(self) -> None:
        self._closed = True
        self._pool.shutdown(cancel_futures=True)
        with suppress(queue.Empty):
            while True:
                self._ready.get_nowait()
        if not self._thread.ident:
            self.track.close()
        elif not self.track.live:  # a read of a silent pipe cannot be broken off
            self._thread.join()
