import random
from dataclasses import replace
from itertools import combinations

import pytest

from headrace.flow.graph import Flow, Node, Source
from headrace.flow.layout import laid_out, node_size, tidy
from headrace.operators.output import Output
from headrace.operators.query import Query
from headrace.operators.split import Split
from headrace.operators.table import Table
from headrace.operators.union import Union


def random_flow(seed, loops=False):
    chance = random.Random(seed)
    names = [f"{'n' * chance.randrange(1, 25)}{number}" for number in range(chance.randrange(1, 40))]
    nodes = {}
    for index, name in enumerate(names):
        feeders = names if loops else names[:index]
        nodes[name] = Node(
            Union(), tuple(map(Source, chance.choices(feeders, k=chance.randrange(4)) if feeders else ()))
        )
    return Flow(nodes)


def overlapping(flow):
    spans = [
        [(start, start + size) for start, size in zip(flow.layout[name], node_size(name, node), strict=True)]
        for name, node in flow.nodes.items()
    ]
    return any(all(a[0] < b[1] and b[0] < a[1] for a, b in zip(*pair, strict=True)) for pair in combinations(spans, 2))


@pytest.mark.parametrize("seed", range(40))
def test_wires_run_left_to_right_and_the_result_is_always_the_same(seed):
    flow = tidy(random_flow(seed))
    assert not overlapping(flow)
    assert all(flow.layout[s.node][0] < flow.layout[name][0] for name, node in flow.nodes.items() for s in node.sources)
    assert tidy(flow) == flow == tidy(random_flow(seed))


@pytest.mark.parametrize("seed", range(20))
def test_a_flow_with_loops_still_gets_a_layout(seed):
    flow = tidy(random_flow(seed, loops=True))
    assert not overlapping(flow)
    assert tidy(flow) == flow


@pytest.mark.parametrize("order", ["ABC", "CBA", "BAC", "ACB"])
def test_branches_lie_in_the_order_of_their_ports(order):
    outputs = {name: Node(Output(), (Source("S", port),)) for port, name in enumerate(order, 1)}
    flow = tidy(Flow({"S": Node(Split(ports=3)), **dict(sorted(outputs.items()))}))
    assert sorted(order, key=flow.layout.__getitem__) == list(order)


def test_wires_into_and_out_of_one_node_do_not_cross():
    ends = {"C": Node(Output(), (Source("S", 1),)), "D": Node(Output(), (Source("S", 2),))}
    middle = {"U": Node(Union(), (Source("A"), Source("B"))), "S": Node(Split(), (Source("U"),))}
    layout = tidy(Flow({"A": Node(Union()), "B": Node(Union()), **middle, **ends})).layout
    assert layout["A"] < layout["B"] < layout["C"] < layout["D"]


def test_nodes_with_a_place_keep_it():
    whole = tidy(random_flow(3))
    kept = dict(list(whole.layout.items())[::2])
    flow = laid_out(replace(whole, layout=kept))
    assert flow.layout.items() > kept.items()
    assert not overlapping(flow)
    assert tidy(whole, [*kept][:3]).layout.items() >= {(n, at) for n, at in whole.layout.items() if n not in kept}


def test_a_table_goes_beneath_the_query_that_names_it():
    nodes = {"Kept": Node(Table()), "Spare": Node(Table()), "First": Node(Split())}
    nodes |= {"Read": Node(Query(table="Kept"), (Source("First"),)), "Out": Node(Output(), (Source("First", 2),))}
    flow = tidy(Flow(nodes))
    x, y = flow.layout["Read"]
    assert (flow.layout["Kept"], flow.layout.keys()) == ((x, y + 80), nodes.keys())
    assert not overlapping(flow)
