"""Messages into an input's batches, and an output's rows into messages."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import repeat

import pyarrow as pa
lazy import pyarrow.compute as pc

from headrace.connectors.brokers.links import Outgoing, Received, Receiver
from headrace.connectors.brokers.payloads import Payloads
from headrace.connectors.chunks import Target
from headrace.flow.feeds import Feed
from headrace.hosts.driving import Driver
from headrace.hosts.feeds import reading_of
from headrace.hosts.lines import as_csv, as_objects
from headrace.hosts.tracks import batch_of
from headrace.runtime.batches import Batch, Emitted
from headrace.values.arrays import raw_values
from headrace.values.cells import to_brief_text


class Inlet:
    def __init__(self, name: str, feed: Feed, link: Receiver, driver: Driver) -> None:
        self.name, self.link = name, link
        self.note = f"broker {name} {link.endpoint.kind} {link.endpoint.topic}"  # a cluster's address may change
        declared = driver.inputs[name]
        reading = replace(reading_of(feed, declared), time_column=driver.time_fields.get(name, ""), timestamps=False)
        target = Target(declared.types, declared.relation, reading, driver.needs_clock)
        self._payloads = Payloads(target, feed.payload == "json")

    def batches(self, messages: Sequence[Received]) -> Iterator[Batch]:
        if messages:
            payloads, wheres, numbers = zip(*messages, strict=True)
            for chunk in self._payloads.chunks(payloads, lambda entry: self.link.origin(wheres[entry], numbers[entry])):
                yield batch_of(self.name, chunk)[0]


def as_messages(emitted: Emitted, feed: Feed) -> list[Outgoing]:
    """With no key of their own, rows all have the output's name: they then share a partition, and stay in order."""
    lines = as_objects(emitted) if feed.payload == "json" else as_csv(emitted, named=False)
    payloads = pc.binary_slice(lines.cast(pa.binary()), 0, -1).to_pylist()
    if not feed.key:
        return list(zip(payloads, repeat(emitted.stream.encode())))
    schema = emitted.wire.schema
    raws = raw_values(emitted.columns[list(schema).index(feed.key)], schema[feed.key])
    keys = (b"" if raw is None else to_brief_text(raw, schema[feed.key]).encode() for raw in raws)
    return list(zip(payloads, keys, strict=True))
