"""What travels to a partition, and what comes back. Spark sees only bytes, so it cannot change a value."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, Literal

import msgspec

from headrace.hosts.durable.encoding import decode_batch, decode_integers, encode_batch, encode_integers
from headrace.runtime.batches import Batch, Emitted, Integers, Rejection
from headrace.values.wires import Wire

Ending = Literal["", "keep open", "close"]


class Parcel(msgspec.Struct, frozen=True):
    """One partition's share of a stretch of the input. Every partition gets one for each stretch."""

    start: int  # the clock before it
    read: int  # the number of entries in the whole input, up to its end
    batch: dict[str, Any] = {}
    entries: bytes | None = None  # of each entry of the batch, its number in the whole input
    refused: dict[int, tuple[str, str]] = {}
    ending: Ending = ""

    @staticmethod
    def of(start: int, read: int, batch: Batch, entries: Integers) -> Parcel:
        return Parcel(start, read, encode_batch(batch), encode_integers(entries), dict(batch.refused))

    def opened(self) -> tuple[Batch, Integers]:
        return replace(decode_batch(self.batch), refused=self.refused), decode_integers(self.entries)


class Reply(msgspec.Struct, frozen=True):
    """All that came of one parcel."""

    outputs: list[tuple[dict[str, Any], bytes | None, bytes | None]]
    rejections: list[tuple[str, str, int, str]]
    refused: list[int]  # the entries that never got into the flow
    unfinished: list[str]  # the nodes that still hold tuples at the end of input

    @staticmethod
    def of(
        outputs: Sequence[Emitted], rejections: Sequence[Rejection], refused: list[int], unfinished: Sequence[str]
    ) -> Reply:
        return Reply(
            list(map(_packed, outputs)),
            [(each.node, each.cause, each.entry, each.origin) for each in rejections],
            refused,
            list(unfinished),
        )

    def emitted(self, wires: Mapping[str, Wire]) -> list[Emitted]:
        outputs = []
        for packed, entries, order in self.outputs:
            batch: Any = decode_batch(packed)
            ((name, rows),) = batch.rows.items()
            stamps = decode_integers(entries), batch.times, decode_integers(order)
            outputs.append(Emitted(name, wires[name], len(rows), rows.columns, batch.signs[name], *stamps))
        return outputs


def _packed(emitted: Any) -> tuple[dict[str, Any], bytes | None, bytes | None]:
    batch = Batch({emitted.stream: emitted.record_batch()}, None, emitted.times, {emitted.stream: emitted.signs})
    return encode_batch(batch), encode_integers(emitted.entries), encode_integers(emitted.order)


pack = msgspec.msgpack.encode
unpack = msgspec.msgpack.decode
