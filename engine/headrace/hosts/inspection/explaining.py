"""Why a row came out: the input tuples behind it, the way that they came, and what made it come out when it did."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from headrace.flow.graph import Source
from headrace.flow.plan import Plan
from headrace.hosts.inspection.lineage import Lineage, lineage_of
from headrace.hosts.inspection.recording import Recording
from headrace.hosts.inspection.replaying import Replayer
from headrace.hosts.inspection.trace import Hop, Tap, Trace
from headrace.kernel.code import TraceTooLong
from headrace.kernel.links import FINISH, START, STEP_END, TIMER
from headrace.kernel.stories import Telling
from headrace.kernel.taps import WINDOWS
from headrace.operators.relation_aggregate import RelationAggregate
from headrace.operators.scales import Scale
from headrace.runtime.batches import Integers
from headrace.values.cells import to_brief_text
from headrace.values.problems import HeadraceError, listed, plural
from headrace.values.times import describe_time
from headrace.values.types import Type
from headrace.values.wires import MINUS, RESET

SPANS = (2**11, 2**14, 2**17, 2**18, 2**19, 2**20)  # how many entries to look through, until that is enough
_MOST_RUNS = 6


@dataclass(frozen=True)
class Explanation:
    trace: Trace
    row: Hop
    sentence: str
    lineage: Lineage
    inputs: Integers  # the links of the input tuples behind it
    numbers: Sequence[int]  # and their entries; 0 for a row of reference data
    sources: frozenset[Source]  # the wires that they came by
    windows: Sequence[str]  # the nodes on the way that have a timeline, the nearest first

    @property
    def summary(self) -> str:
        """ "It rests on tuples 8 to 10." """
        numbers, references = sorted(set(self.numbers) - {0}), self.numbers.count(0)
        parts = [describe_tuples(numbers)] if numbers else []
        parts += [f"{plural(references, 'row')} of reference data"] if references else []
        parts += [] if self.lineage.complete else ["earlier tuples that are too far back to list"]
        if vague := " and ".join(sorted(self.lineage.vague)):
            return f"It may rest on any of what {vague} had received: {', and '.join(parts) or 'nothing'}."
        return f"It rests on {', and on '.join(parts) or 'no input tuple'}."


def describe_tuples(numbers: Sequence[int]) -> str:
    """ "tuples 6 and 7", "tuples 1, 3 and 8 to 10". They are in order."""
    runs = np.split(np.asarray(numbers), np.flatnonzero(np.diff(numbers) != 1)[:_MOST_RUNS] + 1)
    if len(runs) > _MOST_RUNS:
        return f"{len(numbers):,} tuples between {numbers[0]:,} and {numbers[-1]:,}"
    parts = [t for run in runs for t in ([f"{run[0]:,} to {run[-1]:,}"] if len(run) > 2 else map("{:,}".format, run))]
    return f"tuple{'s' * (len(numbers) > 1)} {listed(parts)}"


def explain(replayer: Replayer, recording: Recording, output: str, entry: int, order: int) -> Explanation:
    """Of the row with these stamps. Raises `HeadraceError` if it is not in the recording."""
    if entry < recording.forgotten:
        raise HeadraceError("this row's input is too far back: the history no longer holds it")
    until, found = None if recording.entries - entry < SPANS[0] else entry + 1, None
    for span in SPANS:
        try:
            trace = replayer.trace(recording, entry - span, until)
        except TraceTooLong:
            if found:
                break
            trace = replayer.trace(recording, entry - 1, entry + 1, exactly=True)
        found = trace, (link := _link_of(trace, output, order)), lineage_of(trace, link)
        if found[2].complete or trace.after <= recording.forgotten:
            break
    assert found
    return explanation_of(*found)


def output_sources(plan: Plan) -> dict[str, Source]:
    return {name: plan.sources[node][0] for name, node in plan.output_nodes.items()}


def _link_of(trace: Trace, output: str, order: int) -> int:
    places = np.flatnonzero(trace.taps.get(output, Tap([])).links == order)
    if not len(places):
        raise HeadraceError("this row is not in the history: the input that gave it was stopped part of the way")
    tap = trace.on(output_sources(trace.plan)[output])
    return int(tap.links[tap.signs != RESET][places[0]])


def explanation_of(trace: Trace, link: int, lineage: Lineage) -> Explanation:
    wires = trace.wires[lineage.rows]
    sources = {number: trace.sources[number] for number in np.unique(wires).tolist()}
    numbers = np.full(len(wires), -1)
    for number, source in sources.items():
        if not trace.plan.sources[source.node] and (tap := trace.on(source)):
            own = tap.entries[np.searchsorted(tap.links, lineage.rows[wires == number])]
            numbers[wires == number] = own if source.node in trace.plan.inputs else 0 if _loads(trace, source) else -1
    windows = [source.node for source in reversed(sources.values()) if has_timeline(trace.plan, source.node)]
    inputs, ways = lineage.rows[numbers >= 0], frozenset(sources.values())
    sentence = _sentence(trace, link)
    return Explanation(trace, trace.hop(link), sentence, lineage, inputs, numbers[numbers >= 0].tolist(), ways, windows)


def _loads(trace: Trace, source: Source) -> bool:
    return trace.plan.wire(source).relation


def has_timeline(plan: Plan, node: str) -> bool:
    """Whether it gathers a stream's tuples into windows."""
    operator = plan.nodes[node].operator if node in plan.stages else None
    return bool(operator and operator.entry.category == "window" and not isinstance(operator, RelationAggregate))


def telling_of(trace: Trace, node: str, link: int) -> Telling | None:
    """About the window that gave a row."""
    notes, story = trace.tap(node, WINDOWS), trace.stories.get(node)
    if not (story and story.tell and len(places := np.flatnonzero(notes.links == link))):
        return None
    return story.tell(*notes.rows(places[-1:])[0][notes.groups + 2 :])


def _spine(trace: Trace, link: int) -> tuple[list[Hop], int]:
    """The rows that set one another off, from this one back; and what set the first off, if it was no row."""
    hops = []
    while link > 0:
        hops.append(hop := trace.hop(link))
        link = int(trace.seconds[link])
        if link == TIMER and hop.source.node not in trace.stories and trace.firsts[hop.link] > 0:
            link = int(trace.firsts[hop.link])  # it only waited its turn, as a row does that goes round a loop
        elif link == STEP_END and len(received := trace.received(hop.source.node, hop.link)):
            latest = trace.hop(int(received[-1]))
            link = latest.link if latest.time == hop.time else link
    return hops, link


def _sentence(trace: Trace, link: int) -> str:
    hops, occasion = _spine(trace, link)
    holders = [hop for hop in hops if hop.source.node in trace.stories and trace.plan.sources[hop.source.node]]
    for hop in holders:
        if telling := telling_of(trace, hop.source.node, hop.link):
            field = _arriving_with(trace, hop, telling.field)
            reason = f", {telling.reason}" if telling.reason else ""
            return f"{telling.deed} when {_occasion(trace, hops[-1], occasion, hop)}{field}{reason}."
    if not holders and hops[-1].source.node in trace.plan.inputs:
        way = listed(list(dict.fromkeys(hop.source.node for hop in reversed(hops[:-1]))))
        return f"Tuple {hops[-1].entry:,} came {f'through {way}' if way else 'straight'} from {hops[-1].source.node}."
    chief = next((hop for hop in holders if trace.stories[hop.source.node].deed), (holders or hops)[-1])
    node, relation = chief.source.node, trace.plan.wire(chief.source).relation
    deed = trace.stories[node].deed if node in trace.stories else ""
    if chief.sign == MINUS:
        deed = "took this row back" if deed else "let this row go"
    deed = deed or ("took this row in" if relation else "emitted this row")
    return f"{node} {deed} when {_occasion(trace, hops[-1], occasion, chief)}."


def _occasion(trace: Trace, first: Hop, occasion: int, subject: Hop) -> str:
    node = first.source.node
    if node in trace.plan.inputs:
        return f"tuple {first.entry:,} {'deleted a row' if first.sign == MINUS else 'arrived'}"
    if occasion in (FINISH, START) or (not trace.plan.sources[node] and _loads(trace, first.source)):
        return "the input ended" if occasion == FINISH else "the flow started"
    left = f" and a row left {node}" if first.sign == MINUS and first != subject else ""
    return f"the clock reached {describe_time(first.time)}{left}"


def _arriving_with(trace: Trace, hop: Hop, field: str) -> str:
    if not field or (hand := int(trace.seconds[hop.link])) <= 0:
        return ""
    arriving = trace.hop(hand)
    schema = trace.plan.wire(arriving.source).schema
    value, type_ = arriving.values[list(schema).index(field)], schema[field]
    return f" with {field} {as_typed(value, type_)}"


def as_typed(raw: Any, type_: Type) -> str:
    """A time near the epoch reads as seconds."""
    return Scale(type_).brief(raw) if type_.is_time and raw is not None else to_brief_text(raw, type_)
