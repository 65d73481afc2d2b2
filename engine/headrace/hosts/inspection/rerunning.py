"""Playing a recording into another flow, whose inputs may have changed."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import batched
from typing import Any

from headrace.flow.plan import Plan
from headrace.hosts.driving import Driver
from headrace.hosts.durable.keeping import Home, Keeping
from headrace.hosts.durable.references import Reference
from headrace.hosts.events import events_batch
from headrace.hosts.inspection.entries import Entry, event_of
from headrace.hosts.inspection.recording import Recording
from headrace.operators.table_input import TableInput
from headrace.runtime.batches import Batch

_SLICE = 2048


def read_references(plan: Plan, keeping: Keeping | None = None) -> list[Batch]:
    """What its Table Inputs hold now, for `Application.load` once the clock has started. Raises `HeadraceError`."""
    home = Home(plan)
    read = {name: node for name, node in home.nodes.items() if isinstance(node, TableInput)}
    home.nodes = dict(read)  # no other table is reached
    if not (keeping and keeping.allow_outside):
        home.require_agreement(home.places_outside(Keeping()))
    return [Reference(name, node, plan.stages[name].outputs[0].schema, home).changes() for name, node in read.items()]


def keeps_clock(old: Plan, new: Plan) -> bool:
    """Whether the recorded clock still holds: it does not once another field drives it."""
    before, now = ([each.time_field for each in plan.inputs.values() if each.time_field] for plan in (old, new))
    return not now or now == before


def rerun(recording: Recording, driver: Driver, references: Sequence[Batch] = ()) -> Iterator[Batch]:
    """The batches for `driver`, whose clock is virtual and has not started. Play each before drawing the next."""
    old, new = recording.plan, driver.plan
    shapes = [{name: (list(i.types.items()), i.relation) for name, i in plan.inputs.items()} for plan in (old, new)]
    timed = keeps_clock(old, new)
    if timed and (start := recording.start) is not None:
        driver.advance_to(start)
    for reference in references:
        driver.app.load(reference)
    fits = all(shapes[1].get(name) == shape for name, shape in shapes[0].items())
    if not (timed and fits):
        for some in batched(_refitted(recording, new, timed), _SLICE, strict=False):
            yield events_batch(driver, some, lambda _: "")
    for name, arguments in recording.moves() if timed else ():
        if name == "play" and fits:
            yield arguments[0]
        elif name == "advance" and arguments[0] > driver.latest:
            driver.advance_to(arguments[0])


def _refitted(recording: Recording, new: Plan, timed: bool) -> Iterator[dict[str, Any]]:
    old, inputs = recording.plan.inputs, new.inputs
    streams = _matched(list(old), list(inputs))
    fields = {name: _matched(list(inputs[streams[name]].types), list(old[name].types)) for name in streams}
    for entry in recording.listed():
        event = event_of(recording.plan, entry if entry.stream in streams else Entry(entry.number, entry.at))
        if "row" in event:
            given, stream = dict(zip(old[entry.stream].types, event["row"], strict=True)), streams[entry.stream]
            row = {name: given.get(fields[entry.stream].get(name, "")) for name in inputs[stream].types}
            event |= {"stream": stream, "row": row}
        if entry.number and (event := {key: value for key, value in event.items() if timed or key != "at"}):
            yield event


def _matched(names: Sequence[str], others: Sequence[str]) -> Mapping[str, str]:
    """By name; or, for what has been renamed, by place."""
    renamed = {a: b for a, b in zip(names, others, strict=False) if a not in others and b not in names}
    return {name: name for name in names if name in others} | renamed
