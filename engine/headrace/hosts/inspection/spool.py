"""Where the older part of a long history waits: unnamed files, which go with the last thing that points into them."""

import tempfile
import threading
import weakref
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import msgspec

from headrace.hosts.durable.encoding import Move, decode_move, decode_snapshot, encode_move, encode_snapshot
from headrace.kernel.program import Snapshot
from headrace.runtime.compilation import cache_folder

_VOLUME_BYTES = 2**27


class _Volume:
    def __init__(self) -> None:
        (folder := cache_folder().parent).mkdir(mode=0o700, parents=True, exist_ok=True)  # /tmp may be memory
        self._file = tempfile.TemporaryFile(dir=folder)  # noqa: SIM115
        self._lock = threading.Lock()
        self.size = 0
        weakref.finalize(self, self._file.close)

    def append(self, content: bytearray) -> Callable[[], Any]:
        with self._lock:
            self._file.seek(position := self.size)
            self._file.write(content)
            self._file.flush()
            self.size += len(content)
        return partial(self._read, position, len(content))

    def _read(self, position: int, size: int) -> Any:
        with self._lock:
            self._file.seek(position)
            return msgspec.msgpack.decode(self._file.read(size))


class Spool:
    """Each `keep` gives a function that fetches the thing back, on any thread. Raises `OSError`."""

    def __init__(self) -> None:
        self.written = 0  # bytes
        self._volume: _Volume | None = None
        self._encoder, self._buffer = msgspec.msgpack.Encoder(), bytearray()

    def keep_moves(self, moves: Sequence[Move]) -> Callable[[], Sequence[Move]]:
        fetch = self._keep([(encode_move(*move), _refusals(move)) for move in moves])
        return lambda: [_with_refusals(decode_move(*move), refusals) for move, refusals in fetch()]

    def keep_snapshot(self, snapshot: Snapshot) -> Callable[[], Snapshot]:
        fetch = self._keep(encode_snapshot(snapshot))
        return lambda: decode_snapshot(fetch())

    def _keep(self, data: Any) -> Callable[[], Any]:
        if not self._volume or self._volume.size > _VOLUME_BYTES:
            self._volume = _Volume()
        self._encoder.encode_into(data, self._buffer)
        self.written += len(self._buffer)
        return self._volume.append(self._buffer)


def _refusals(move: Move) -> list[Any]:
    name, (batch, *_) = move[0], move[1] or [None]
    return [(entry, *why, batch.origin(entry)) for entry, why in batch.refused.items()] if name == "play" else []


def _with_refusals(move: Move, refusals: Sequence[Any]) -> Move:
    if not refusals:
        return move
    refused = {entry: (stream, cause) for entry, stream, cause, _ in refusals}
    origins = {entry: origin for entry, _, _, origin in refusals}
    return move[0], [replace(move[1][0], refused=refused, origin=lambda entry: origins.get(entry, ""))]
