"""The planned nodes, put in an order that a flow can have, with forks that keep Siddhi's order of queries."""

from collections import defaultdict
from collections.abc import Mapping
from functools import reduce
from operator import or_

from headrace.flow.graph import Node, Source
from headrace.flow.ordering import sources_first
from headrace.languages.siddhi.builder import Builder, Planned
from headrace.operators.filter import Filter
from headrace.operators.input import Input
from headrace.operators.log import Log
from headrace.operators.map import Map
from headrace.operators.output import Output
from headrace.operators.query import Query
from headrace.operators.split import Split
from headrace.operators.union import Union

_ROW_BY_ROW = (Filter, Log, Map, Output, Query, Union)


def in_order(nodes: Mapping[str, Planned]) -> list[str]:
    """The text's order, as far as the wires allow. Timers due at one instant fire in this order."""
    by_turn = sorted(nodes.items(), key=lambda each: each[1].turn)
    return sources_first({name: Node(node.operator, tuple(node.sources)) for name, node in by_turn}).names


def drop_lone_unions(builder: Builder) -> None:
    """A stream with one writer needs no Union."""
    nodes = builder.nodes
    lone = {
        Source(name): node.sources[0]
        for name, node in nodes.items()
        if isinstance(node.operator, Union) and len(node.sources) == 1
    }
    for union in lone:
        del nodes[union.node]
    for node in nodes.values():
        node.sources = [lone.get(source, source) for source in node.sources]


def add_splits(builder: Builder) -> None:
    """Where the queries on a stream meet again, in a stream or at a table, each must finish before the next starts."""
    nodes, reach = builder.nodes, _reach(builder.nodes)
    stepwise = sum(1 << bit for bit, node in enumerate(nodes.values()) if not isinstance(node.operator, _ROW_BY_ROW))
    readers: dict[Source, dict[int, list[str]]] = defaultdict(lambda: defaultdict(list))
    for name, node in nodes.items():
        for source in node.sources:
            readers[source][node.turn].append(name)
    for source, by_turn in readers.items():
        reached = {turn: reduce(or_, (reach[name] for name in names)) for turn, names in sorted(by_turn.items())}
        once = twice = 0
        for bits in reached.values():
            once, twice = once | bits, twice | (once & bits)
        if turns := [turn for turn, bits in reached.items() if bits & twice]:
            single_rows = isinstance(nodes[source.node].operator, Input)
            whole_steps = not single_rows or any(reached[turn] & stepwise for turn in turns)
            builder.label, builder.turn = source.node, nodes[source.node].turn
            split = builder.add(
                "Turns", Split(ports=len(turns), whole_steps=whole_steps), source, at=nodes[source.node].at
            )
            for port, turn in enumerate(turns, 1):
                for reader in (nodes[name] for name in by_turn[turn]):
                    reader.sources = [Source(split.node, port) if each == source else each for each in reader.sources]


def _reach(nodes: Mapping[str, Planned]) -> dict[str, int]:
    """For each node, a bit for itself, for every node downstream, and for every table that those use."""
    bits = {name: 1 << bit for bit, name in enumerate(nodes)}
    reach = {name: bits[name] | bits.get(node.table, 0) for name, node in nodes.items()}
    for name in reversed(in_order(nodes)):
        for source in nodes[name].sources:
            reach[source.node] |= reach[name]
    return reach
