"""Going through a recording one row at a time, and finding where a breakpoint is next met."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from headrace.flow.checking import check_flow
from headrace.flow.graph import Flow, Node, Source
from headrace.flow.plan import Plan
from headrace.hosts.inspection.recording import Recording
from headrace.hosts.inspection.replaying import Replayer
from headrace.hosts.inspection.trace import Hop, Trace
from headrace.operators.filter import Filter
from headrace.operators.input import Input
from headrace.operators.output import Output
from headrace.runtime.application import Application
from headrace.runtime.batches import Batch, Emitted
from headrace.values.arrays import record_batch
from headrace.values.problems import HeadraceError
from headrace.values.wires import RESET, Wire

MOST_STEPS = 10_000  # of one entry
_FIRST_SPAN, _LONGEST_SPAN = 2**10, 2**16


class Place(NamedTuple):
    entry: int
    step: int  # among the rows that the entry set off, from 0


def steps_of(replayer: Replayer, recording: Recording, entry: int) -> list[Hop]:
    """Every row that an entry set off, timers included, in the order that they were sent."""
    trace = replayer.trace(recording, entry - 1, entry, exactly=True)
    return trace.hops(trace.rows()[:MOST_STEPS])


def condition_plan(wire: Wire, condition: str) -> Plan:
    """A flow that passes the rows that meet a condition. Raises `HeadraceError` if it is no condition on that wire."""
    rows = Node(Input(schema={name: str(type_) for name, type_ in wire.schema.items()}))
    test = Node(Filter(predicates=(condition.strip() or "true",)), (Source("Rows"),))
    plan = check_flow(Flow({"Rows": rows, "Test": test, "Met": Node(Output(), (Source("Test"),))}))
    if plan.errors:
        raise HeadraceError(plan.errors[0].message)
    return plan


def next_break(
    replayer: Replayer, recording: Recording, breakpoints: Mapping[Source, str], since: Place
) -> Place | None:
    """The first place after `since` where a row meets the condition on its wire."""
    after, span = max(since.entry - 1, recording.forgotten), _FIRST_SPAN
    while breakpoints:
        trace = replayer.trace(recording, after, after + span, exactly=True)
        rows, entries = trace.rows(), np.zeros(len(trace.kinds), np.int64)
        for tap in map(trace.on, trace.sources):
            entries[tap.links] = np.maximum(tap.entries, after + 1)
        met = np.concatenate([_meeting(trace, source, condition) for source, condition in breakpoints.items()])
        met = np.sort(met[met <= trace.last])
        steps = np.searchsorted(rows, met) - np.searchsorted(entries[rows], entries[met])
        places = map(Place, entries[met].tolist(), steps.tolist())
        if (found := next((place for place in places if place > since), None)) or trace.to_end:
            return found
        after, span = after + span, min(4 * span, _LONGEST_SPAN)
    return None


def _meeting(trace: Trace, source: Source, condition: str) -> Any:
    tap, wire = trace.on(source), trace.plan.wire(source)
    if not (condition.strip() and tap):
        return tap.links[tap.signs != RESET]
    passed: list[int] = []

    def note(outputs: Sequence[Emitted]) -> None:
        passed.extend(entry - 1 for emitted in outputs for entry in emitted.entries)

    with Application(condition_plan(wire, condition), note, lambda _: None, engine="python") as app:
        app.play(Batch({"Rows": record_batch(tap.rows(), wire.schema)}))
    return tap.links[passed][tap.signs[passed] != RESET]


def latest_on(replayer: Replayer, recording: Recording, source: Source, most: int) -> list[Hop]:
    """The last rows on a wire, from among what the latest input gave."""
    for span in (2 * most, 2**12):
        trace = replayer.trace(recording, recording.entries - span)
        tap = trace.on(source)
        links = tap.links[(tap.links <= trace.last) & (tap.signs != RESET)][-most:]
        if len(links) == most or trace.after <= recording.forgotten:
            break
    return trace.hops(links)
