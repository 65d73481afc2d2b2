"""Edits to the wires of a flow, and the rules for them."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace

from headrace.flow.graph import Flow, Source
from headrace.flow.layout import COLUMN_GAP, input_ports, node_size
from headrace.flow.plan import Plan
from headrace.operators.operator import Operator
from headrace.operators.union import Union
from headrace.values.problems import FlowError
from headrace.values.wires import Wire
from headrace_studio.document.arranging import moved


@dataclass(frozen=True)
class Inlet:
    """An input port. It takes one wire, so it also names that wire. Ports count from 1."""

    node: str
    port: int = 1


def wires(flow: Flow) -> Iterator[tuple[Inlet, Source]]:
    for name, node in flow.nodes.items():
        yield from ((Inlet(name, port), source) for port, source in enumerate(node.sources, 1) if source)


def source_of(flow: Flow, inlet: Inlet) -> Source | None:
    return dict(enumerate(flow.nodes[inlet.node].sources, 1)).get(inlet.port)


def carried(plan: Plan, source: Source) -> Wire | None:
    """What leaves a port, if the checker got that far."""
    stage = plan.stages.get(source.node)
    return plan.wire(source) if stage and source.port <= len(stage.outputs) else None


def inlets(flow: Flow, name: str) -> list[Inlet]:
    return [Inlet(name, port + 1) for port in range(input_ports(flow.nodes[name]))]


def outlets(flow: Flow, name: str) -> list[Source]:
    return [Source(name, port + 1) for port in range(len(flow.nodes[name].output_labels()))]


def free_inlet(flow: Flow, name: str) -> Inlet | None:
    return next((inlet for inlet in inlets(flow, name) if not source_of(flow, inlet)), None)


def next_outlet(flow: Flow, name: str) -> Source | None:
    """The first that nothing reads yet, or else the first."""
    read = {source for _, source in wires(flow)}
    return min(outlets(flow, name), key=read.__contains__, default=None)


def upstream(flow: Flow, name: str) -> set[str]:
    """A node and all that feed it."""
    return _reached(name, [(inlet.node, source.node) for inlet, source in wires(flow)])


def downstream(flow: Flow, name: str) -> set[str]:
    """A node and all that it feeds."""
    return _reached(name, [(source.node, inlet.node) for inlet, source in wires(flow)])


def _reached(start: str, steps: list[tuple[str, str]]) -> set[str]:
    onward = defaultdict(list)
    for here, there in steps:
        onward[here].append(there)
    found, pending = set(), [start]
    while pending:
        if (name := pending.pop()) not in found:
            found.add(name)
            pending += onward[name]
    return found


def objection(operator: Operator, wire: Wire | None) -> str:
    """Why an operator would not take a wire, if it would not."""
    if not operator.entry.inputs[1]:
        return f"{operator.entry.title} takes no wire"
    try:
        if wire:
            operator.check_input(wire)
    except FlowError as error:
        return error.problems[0].message
    return ""


def refusals_from(plan: Plan, source: Source) -> dict[str, str]:
    """For each node, why a wire from `source` may not end there; blank where it may."""
    wire, looping = carried(plan, source), upstream(plan.flow, source.node)
    return {
        name: objection(node.operator, wire) or (_LOOP if name in looping and not _takes_loops(node.operator) else "")
        for name, node in plan.flow.nodes.items()
    }


def refusals_into(plan: Plan, inlet: Inlet) -> dict[str, str]:
    """For each node, why a wire to `inlet` may not start there; blank where it may."""
    reader, looping = plan.flow.nodes[inlet.node].operator, downstream(plan.flow, inlet.node)

    def refusal(name: str, operator: Operator) -> str:
        if not operator.output_labels():
            return f"Nothing leaves {name}"
        return _LOOP if name in looping and not _takes_loops(reader) else objection(reader, carried(plan, Source(name)))

    return {name: refusal(name, node.operator) for name, node in plan.flow.nodes.items()}


_LOOP = "This wire would make a loop, which must come back to a Union"


def _takes_loops(operator: Operator) -> bool:
    return isinstance(operator, Union)


def connected(flow: Flow, source: Source | None, inlet: Inlet) -> Flow:
    """With `inlet` wired to `source`, or to nothing."""
    node = flow.nodes[inlet.node]
    sources = [*node.sources, *[None] * inlet.port]
    sources[inlet.port - 1] = source
    return flow.with_node(inlet.node, node.wired(sources))


def is_loose(flow: Flow, name: str) -> bool:
    return not any(name in (inlet.node, source.node) for inlet, source in wires(flow))


def can_splice(plan: Plan, operator: Operator, inlet: Inlet) -> bool:
    source = source_of(plan.flow, inlet)
    return bool(source and operator.output_labels() and not objection(operator, carried(plan, source)))


def spliced(flow: Flow, name: str, inlet: Inlet) -> Flow:
    """With a loose node put into a wire, and what follows moved along to make room."""
    source = source_of(flow, inlet)
    assert source
    following = downstream(flow, inlet.node) - {source.node}
    flow = connected(connected(flow, source, Inlet(name)), Source(name), inlet)
    flow = moved(flow, [name], max(0, after(flow, source.node) - flow.layout[name][0]), 0)
    return moved(flow, following, max(0, after(flow, name) - flow.layout[inlet.node][0]), 0)


def after(flow: Flow, name: str) -> int:
    """Where the column to the right of a node starts."""
    return flow.layout[name][0] + node_size(name, flow.nodes[name])[0] + COLUMN_GAP


def healed(flow: Flow, names: Collection[str]) -> Flow:
    """Without some nodes, and with what they fed wired to what fed them."""
    for name in names:
        feeder = next((source for source in flow.nodes[name].sources if source), None)
        for inlet, source in list(wires(flow)):
            if source.node == name:
                flow = connected(flow, feeder, inlet)
    return flow.without(names)


def with_disabled(flow: Flow, names: Collection[str], disabled: bool) -> Flow:
    return replace(flow, nodes={**flow.nodes, **{name: replace(flow.nodes[name], disabled=disabled) for name in names}})
