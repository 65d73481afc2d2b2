"""Where an input tuple went, and where it stopped."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from headrace.flow.graph import Source
from headrace.hosts.inspection.explaining import SPANS, has_timeline, telling_of
from headrace.hosts.inspection.lineage import reach_of
from headrace.hosts.inspection.recording import Recording
from headrace.hosts.inspection.replaying import Replayer
from headrace.hosts.inspection.trace import Hop, Trace
from headrace.kernel.code import TraceTooLong
from headrace.kernel.links import ROW
from headrace.runtime.batches import Integers
from headrace.values.problems import HeadraceError, plural
from headrace.values.wires import RESET

MOST_HOPS = 1000


@dataclass(frozen=True)
class Journey:
    trace: Trace
    entry: int
    rows: Integers  # the links of the tuple, and of every row that rests on it
    hops: Sequence[Hop]  # the first of those
    endings: Sequence[str]
    sources: frozenset[Source]
    windows: Sequence[str]  # the nodes that it reached that have a timeline
    waiting: bool  # something held it when the trace ended


def follow(replayer: Replayer, recording: Recording, entry: int) -> Journey:
    """Raises `HeadraceError` if the entry holds no tuple."""
    found = None
    for span in (1, *SPANS[:3]) if recording.entries - entry > SPANS[0] else SPANS[:1]:
        try:
            found = _journey(replayer.trace(recording, entry - 1 - min(span, SPANS[0] // 8), entry + span), entry)
        except TraceTooLong:
            if not found:
                raise
            break
        if found.trace.to_end or not found.waiting:
            break
    assert found
    return found


def _journey(trace: Trace, entry: int) -> Journey:
    taps = (trace.on(Source(name)) for name in trace.plan.inputs)
    if not (starts := [int(link) for tap in taps for link in tap.links[tap.entries == entry]]):
        raise HeadraceError(f"Entry {entry:,} never entered the flow: it held no row, or one that was rejected.")
    reached = reach_of(trace, starts[0])
    rows, open_windows = reached[reached <= trace.last], reached[reached > trace.last]
    sources = [trace.sources[wire] for wire in np.unique(trace.wires[rows]).tolist()]
    readers = [node for node in trace.plan.stages if set(trace.feeding(node)) & set(sources)]
    endings = [each for node in readers for each in _endings(trace, node, rows, open_windows)]
    unread = set(sources).difference(*map(trace.feeding, trace.plan.stages))
    endings += [
        (f"It left {source.node} by a port that is not wired.", False) for source in sources if source in unread
    ]
    windows = [node for node in readers if has_timeline(trace.plan, node)]
    texts, waiting = [text for text, _ in endings], any(held for _, held in endings)
    return Journey(trace, entry, rows, trace.hops(rows[:MOST_HOPS]), texts, frozenset(sources), windows, waiting)


def _endings(trace: Trace, node: str, rows: Integers, open_windows: Integers) -> Iterator[tuple[str, bool]]:
    """What became of it at one node that it reached, and whether the node may hold it yet."""
    given = np.intersect1d(trace.received(node, trace.last + 1), rows)
    if not trace.plan.stages[node].outputs:
        tap = trace.on(trace.plan.sources[node][0])
        yield f"It reached {node} in {plural(len(np.intersect1d(given, tap.links[tap.signs != RESET])), 'row')}.", False
        return
    if causes := [trace.refusals[node, link] for link in given.tolist() if (node, link) in trace.refusals]:
        yield f"{node} rejected it: {causes[0]}.", False
        return
    own = (link for link in open_windows.tolist() if trace.kinds[link] == ROW and trace.source_of(link).node == node)
    if telling := telling_of(trace, node, next(own, 0)):
        window = f"the open window {telling.bounds}" if telling.bounds else "an open window"
        as_of = "" if trace.to_end else "Long after, "
        yield f"{as_of}{node} holds it in {window}, waiting for {telling.awaits}.", True
    elif not any(trace.sources[wire].node == node for wire in np.unique(trace.wires[rows]).tolist()):
        if node in trace.stories:
            yield f"It went into {node}, and nothing that rests on it has come out.", True
        else:
            summary = trace.plan.nodes[node].operator.summary()
            yield f"It stopped at {node}{f' ({summary})' if summary else ''}.", False
