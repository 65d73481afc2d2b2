"""Where each row of a list has an output port, as a Filter's predicates do, wires follow their rows."""

from dataclasses import replace

from headrace.flow.graph import Flow, Source
from headrace.operators.operator import Operator
from headrace.operators.settings import value_at, with_value
from headrace_studio.properties.subject import Change


def with_ports_followed(flow: Flow, name: str, before: Operator, change: Change) -> Flow:
    rows = value_at(before, change.path)
    if change.origins is None or not rows or not _has_a_port_each(before, change):
        return flow
    moves = {origin + 1: port for port, origin in enumerate(change.origins, 1) if origin is not None}
    old_count, new_count = len(before.output_labels()), len(change.value.output_labels())
    moves |= {port: port + new_count - old_count for port in range(len(rows) + 1, old_count + 1)}

    def follow(source: Source | None) -> Source | None:
        if not source or source.node != name:
            return source
        return Source(name, moves[source.port]) if source.port in moves else None

    return replace(flow, nodes={key: node.wired([*map(follow, node.sources)]) for key, node in flow.nodes.items()})


def _has_a_port_each(operator: Operator, change: Change) -> bool:
    rows = value_at(operator, change.path)
    longer = with_value(operator, change.path, (*rows, rows[-1]))
    return len(longer.output_labels()) == len(operator.output_labels()) + 1
