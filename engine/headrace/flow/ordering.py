"""The order in which nodes are checked and built, and the wires that go back against it."""

import heapq
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field

from headrace.flow.graph import Node
from headrace.operators.union import Union
from headrace.values.walking import reachable


@dataclass
class Ordering:
    names: list[str] = field(default_factory=list)  # the file's order, as far as the wires allow
    loops: dict[str, set[str]] = field(default_factory=dict)  # of a Union: the nodes after it that feed it again
    stuck: list[str] = field(default_factory=list)  # in or after a loop that comes back to no Union


def linked(nodes: Mapping[str, Node], node: Node) -> list[str]:
    """The nodes that its settings name. One that has inputs is a mistake, which the operator reports."""
    named = (name for name in node.operator.links().values() if name in nodes)
    return [name for name in named if nodes[name].operator.entry.inputs == (0, 0)]


def sources_first(nodes: Mapping[str, Node]) -> Ordering:
    ordering, names = Ordering(), list(nodes)
    places = {name: place for place, name in enumerate(names)}
    unmet = {name: {s.node for s in node.sources if s} | set(linked(nodes, node)) for name, node in nodes.items()}
    readers = defaultdict(list)
    for name, feeders in unmet.items():
        for feeder in feeders:
            readers[feeder].append(name)

    def open_a_loop() -> list[int]:
        """At the first Union that has a way in, and waits only for nodes that come after it."""
        for name, feeders in unmet.items():
            node = nodes[name]
            has_way_in = isinstance(node.operator, Union) and any(s and s.node not in feeders for s in node.sources)
            if has_way_in and feeders <= reachable([name], readers.__getitem__):
                ordering.loops[name], unmet[name] = feeders, set()
                return [places[name]]
        return []

    ready = [places[name] for name, feeders in unmet.items() if not feeders]
    while ready or (ready := open_a_loop()):
        del unmet[name := names[heapq.heappop(ready)]]
        ordering.names.append(name)
        for reader in readers[name]:
            if name in unmet.get(reader, ()):
                unmet[reader].remove(name)
                if not unmet[reader]:
                    heapq.heappush(ready, places[reader])
    ordering.stuck = list(unmet)
    return ordering


def a_loop_among(nodes: Mapping[str, Node], stuck: list[str]) -> list[str]:
    """From one of its nodes round to the same."""
    among, trail, name = set(stuck), {stuck[0]: 0}, stuck[0]
    while (name := next(s.node for s in nodes[name].sources if s and s.node in among)) not in trail:
        trail[name] = len(trail)
    return [name, *reversed(list(trail)[trail[name] :])]
