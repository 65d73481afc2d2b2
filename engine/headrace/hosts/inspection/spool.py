"""Where the older part of a long history waits: unnamed files, which go with the last thing that points into them."""

import tempfile
import threading
import weakref
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import msgspec

from headrace.hosts.behind import Behind
from headrace.hosts.durable.encoding import Move, decode_move, decode_snapshot, encode_move, encode_snapshot
from headrace.kernel.native.cache import cache_folder
from headrace.kernel.program import Snapshot

_VOLUME_BYTES = 2**27
_MOST_WAITING = 16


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


class _Kept[T]:
    """Call it for the thing, which it holds only until that is on disk."""

    def __init__(self, thing: T) -> None:
        self.fetch: Callable[[], T] = lambda: thing

    def __call__(self) -> T:
        return self.fetch()


class Spool:
    """A thread of its own does the writing. Each `keep` raises `OSError` if an earlier one could not be written."""

    def __init__(self) -> None:
        self.written = 0  # bytes
        self._volume: _Volume | None = None
        self._encoder, self._buffer = msgspec.msgpack.Encoder(), bytearray()
        self._writer = Behind("spool", _MOST_WAITING)

    def close(self) -> None:
        """Finish writing. What was kept can still be fetched."""
        self._writer.close(finish=True)

    def keep_moves(self, moves: Sequence[Move]) -> Callable[[], Sequence[Move]]:
        return self._keep(moves, _encode_moves, _decode_moves)

    def keep_snapshot(self, snapshot: Snapshot) -> Callable[[], Snapshot]:
        return self._keep(snapshot, encode_snapshot, decode_snapshot)

    def _keep[T](self, thing: T, encode: Callable[[T], Any], decode: Callable[[Any], T]) -> Callable[[], T]:
        self._writer.do(partial(self._write, kept := _Kept(thing), encode, decode))
        return kept

    def _write[T](self, kept: _Kept[T], encode: Callable[[T], Any], decode: Callable[[Any], T]) -> None:
        if not self._volume or self._volume.size > _VOLUME_BYTES:
            self._volume = _Volume()
        self._encoder.encode_into(encode(kept()), self._buffer)
        read = self._volume.append(self._buffer)
        kept.fetch = lambda: decode(read())
        self.written += len(self._buffer)


def _encode_moves(moves: Sequence[Move]) -> list[Any]:
    return [(encode_move(*move), _refusals(move)) for move in moves]


def _decode_moves(data: Sequence[Any]) -> Sequence[Move]:
    return [_with_refusals(decode_move(*move), refusals) for move, refusals in data]


def _refusals(move: Move) -> list[Any]:
    match move:
        case "play", [batch]:
            return [(entry, *why, batch.origin(entry)) for entry, why in batch.refused.items()]
    return []


def _with_refusals(move: Move, refusals: Sequence[Any]) -> Move:
    if not refusals:
        return move
    refused = {entry: (stream, cause) for entry, stream, cause, _ in refusals}
    origins = {entry: origin for entry, _, _, origin in refusals}
    return move[0], [replace(move[1][0], refused=refused, origin=lambda entry: origins.get(entry, ""))]
