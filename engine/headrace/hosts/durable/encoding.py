"""Snapshots, rows and an application's moves as plain data, which is all that a state file may hold."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from headrace.kernel.program import Snapshot
from headrace.runtime.batches import Batch

Move = tuple[str, Sequence[Any]]  # a method of `Application`, and its arguments
MOVES = ("start", "advance", "send", "play", "load", "complete_tick")


def tupled(value: Any) -> Any:
    """MessagePack gives a tuple back as a list."""
    return tuple(map(tupled, value)) if isinstance(value, list) else value


def encode_snapshot(snapshot: Snapshot) -> list[Any]:
    return [(path, *_encode_value(value)) for path, value in snapshot.items()]


def _encode_value(value: Any) -> tuple[str, Any]:
    if isinstance(value, np.ndarray):
        return value.dtype.str, value.tobytes()
    if isinstance(value, pa.Array):
        return "column", value.to_pylist()
    return "column" if isinstance(value, list) else "scalar", value


def decode_snapshot(data: Sequence[Any]) -> Snapshot:
    return {tuple(path): _decode_value(form, value) for path, form, value in data}


def _decode_value(form: str, value: Any) -> Any:
    if form == "column":
        return list(map(tupled, value)) if value and isinstance(value[0], list) else value
    return tupled(value) if form == "scalar" else np.frombuffer(value, form)


def encode_move(name: str, arguments: Sequence[Any]) -> Move:
    return name, [encode_batch(arguments[0])] if name in ("play", "load") else arguments


def decode_move(name: str, arguments: Any) -> Move:
    if name not in MOVES:
        raise ValueError(f"no such move as `{name}`")
    return name, [decode_batch(arguments[0])] if name in ("play", "load") else tupled(arguments)


def encode_batch(batch: Batch) -> dict[str, Any]:
    return {
        "rows": {name: _encode_rows(rows) for name, rows in batch.rows.items()},
        "signs": {name: encode_integers(signs) for name, signs in batch.signs.items()},
        "sources": encode_integers(batch.sources),
        "times": encode_integers(batch.times),
    }


def decode_batch(data: dict[str, Any]) -> Batch:
    return Batch(
        {name: pa.ipc.open_stream(rows).read_next_batch() for name, rows in data["rows"].items()},
        decode_integers(data["sources"]),
        decode_integers(data["times"]),
        {name: decode_integers(signs) for name, signs in data["signs"].items()},
    )


def _encode_rows(rows: pa.RecordBatch) -> memoryview:
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, rows.schema) as writer:
        writer.write_batch(rows)
    return memoryview(sink.getvalue())


def encode_integers(numbers: Any) -> bytes | None:
    return None if numbers is None else np.asarray(numbers, "<i8").tobytes()


def decode_integers(data: bytes | None) -> Any:
    return None if data is None else np.frombuffer(data, "<i8")
