"""Following a trace's links: back from a row to all that lies behind it, and on from a tuple to all that it reached."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from headrace.hosts.inspection.trace import Trace
from headrace.kernel.links import BOTH, NOTHING, ROW, SUMMED, UNKNOWN, UNSAID, WITHOUT
from headrace.runtime.batches import Integers


@dataclass
class Lineage:
    rows: Integers  # the links of the row, and of every row behind it
    complete: bool = True  # false if some lie before the trace
    vague: set[str] = field(default_factory=set)  # nodes that do not say, so that all they had received is counted


def _views(*columns: Any) -> list[Sequence[int]]:
    """Much quicker than arrays to read one item of."""
    return [memoryview(column) for column in columns]


def lineage_of(trace: Trace, link: int) -> Lineage:
    kinds, firsts, seconds, wires = _views(trace.kinds, trace.firsts, trace.seconds, trace.wires)
    seen = bytearray(len(kinds))
    holders = [s.node if s.node in trace.stories and trace.plan.sources[s.node] else "" for s in trace.sources]
    found, waiting, swept = Lineage(np.empty(0, np.int64)), [link], dict[str, int]()
    while waiting:
        if (link := waiting.pop()) <= 0:
            found.complete &= link != UNKNOWN or trace.from_start
        elif not seen[link]:
            seen[link], kind, first = 1, kinds[link], firsts[link]
            if kind == SUMMED:
                members, unknown = _members(trace, first, size := seconds[link])
                found.complete &= trace.from_start or (not unknown if size < 0 else len(members) >= size)
                waiting += members
            elif kind != ROW:
                waiting += (first, seconds[link])
            elif first >= NOTHING:
                waiting.append(first)
            elif not (node := holders[wires[link]]):
                waiting.append(seconds[link])
            elif link > swept.get(node, 0):
                swept[node] = link
                found.vague.add(node)
                waiting += trace.received(node, link).tolist()
    found.rows = np.flatnonzero(np.frombuffer(seen, np.bool_) & (trace.wires >= 0))
    return found


def _members(trace: Trace, link: int, size: int) -> tuple[list[int], bool]:
    """The rows that a summary holds, newest first, and whether it goes back beyond the trace."""
    kinds, firsts, seconds, marks = _views(trace.kinds, trace.firsts, trace.seconds, trace.marks)
    members, unknown, waiting, gone = list[int](), False, [link], Counter[int]()
    while waiting and len(members) != size:
        if (link := waiting.pop()) <= 0:
            unknown |= link == UNKNOWN
        elif (kind := kinds[link]) == BOTH:
            waiting += (firsts[link], seconds[link])
        elif kind == WITHOUT:
            gone[marks[max(0, seconds[link])]] += 1
            waiting.append(firsts[link])
        elif gone and gone[marks[link]]:
            gone[marks[link]] -= 1
        else:
            members.append(link)
    return members, unknown


def reach_of(trace: Trace, start: int) -> Integers:
    """The links of a row, and of every row that rests on it."""
    shares = [0] * len(trace.kinds)  # of each link: how many of the rows that it gathers rest on that one
    shares[start] = 1
    columns = (column[start + 1 :].tolist() for column in (trace.kinds, trace.firsts, trace.seconds))
    for link, (kind, first, second) in enumerate(zip(*columns, strict=True), start + 1):
        own, other = shares[first] if first > 0 else 0, shares[second] if second > 0 and kind != SUMMED else 0
        if own or other:
            if kind == ROW:
                shares[link] = other if first == UNSAID else min(own, 1)
            else:
                shares[link] = max(0, own - other) if kind == WITHOUT else own + other
    return np.flatnonzero((np.array(shares) > 0) & (trace.wires >= 0))
