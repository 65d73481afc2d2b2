"""Input entries one at a time, as a person lists and edits them, and as batches, as they are played."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from headrace.connectors.chunks import NO_TIME
from headrace.connectors.rows import SIGN_TEXTS
from headrace.flow.plan import Plan
from headrace.kernel.driver import NO_SOURCE
from headrace.runtime.batches import Batch
from headrace.values.arrays import raw_values, record_batch
from headrace.values.cells import to_json
from headrace.values.times import to_seconds
from headrace.values.wires import PLUS


class Entry(NamedTuple):
    number: int  # from 1; 0 for a move of the clock that no tuple followed
    at: int  # the clock
    stream: str = ""  # blank where there is no row
    values: tuple[Any, ...] = ()  # raw
    sign: int = PLUS


def pack(plan: Plan, entries: Sequence[Entry]) -> Batch:
    names, inputs = list(dict.fromkeys(entry.stream for entry in entries if entry.stream)), plan.inputs
    own = {name: [entry for entry in entries if entry.stream == name] for name in names}
    numbers = {"": NO_SOURCE} | {name: number for number, name in enumerate(names)}
    return Batch(
        {name: record_batch([entry.values for entry in own[name]], inputs[name].types) for name in names},
        np.array([numbers[entry.stream] for entry in entries], np.int64),
        np.array([entry.at for entry in entries], np.int64),
        {name: np.array([entry.sign for entry in own[name]], np.int64) for name in names if inputs[name].relation},
    )


def unpack(plan: Plan, batch: Batch, after: int, clock: int) -> Iterator[Entry]:
    """`after` entries came before it, and brought the clock to `clock`."""
    names, inputs, rows = list(batch.rows), plan.inputs, []
    for name, table in batch.rows.items():
        values = zip(*map(raw_values, table.columns, inputs[name].types.values()), strict=True)
        rows.append(zip(values, batch.signs.get(name, np.full(len(table), PLUS)).tolist(), strict=True))
    times = np.full(len(batch), clock) if batch.times is None else np.maximum.accumulate(np.maximum(batch.times, clock))
    sources = [0] * len(batch) if batch.sources is None else batch.sources.tolist()
    for number, (at, source) in enumerate(zip(times.tolist(), sources, strict=True), after + 1):
        yield Entry(number, at) if source == NO_SOURCE else Entry(number, at, names[source], *next(rows[source]))


def event_of(plan: Plan, entry: Entry) -> dict[str, Any]:
    """As a line of an events file holds it."""
    event: dict[str, Any] = {"at": to_seconds(0 if entry.at == NO_TIME else entry.at)}
    if entry.stream:
        wire = plan.stages[entry.stream].outputs[0]
        event |= {"stream": entry.stream, "row": list(map(to_json, entry.values, wire.schema.values()))}
        event |= {"sign": SIGN_TEXTS[entry.sign]} if wire.relation else {}
    return event
