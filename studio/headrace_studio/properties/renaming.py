"""Carry a field's new name to its uses downstream."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace

from headrace.expressions.syntax import rename_field
from headrace.flow.checking import Plan
from headrace.flow.graph import Flow
from headrace.operators.operator import Operator, Surroundings
from headrace.operators.settings import EXPRESSION, FIELD, Group, with_value
from headrace.values.problems import FlowError
from headrace.values.wires import Wire
from headrace_studio.properties.shapes import actual_shape, value_at


def with_uses_renamed(before: Plan, after: Plan, origin: str, old: str, new: str) -> Flow:
    """Between the two plans, a field of `origin` was renamed.

    The name is followed for as long as the field passes through by itself. Where a node computes a field of the same
    name, that is another field, and its uses stay.
    """
    nodes = dict(after.flow.nodes)
    operators = {name: node.operator for name, node in nodes.items()}
    outputs = {origin: after.stages[origin].outputs} if origin in after.stages else {}  # as they will be
    for name, sources in before.sources.items():  # sources first
        was = before.wires_into(name)
        now = [outputs[each.node][each.port - 1] if each.node in outputs else before.wire(each) for each in sources]
        ports = [port for port, wire in enumerate(now) if old in was[port].schema and old not in wire.schema]
        if ports:
            operator = operator_renaming(operators[name], old, new, now, ports)
            nodes[name] = replace(nodes[name], operator=operator)
            with suppress(FlowError, ValueError):  # the checker will report it
                outputs[name] = operator.check(Surroundings(now, after.tick, operators)).outputs
    return replace(after.flow, nodes=nodes)


def operator_renaming(
    operator: Operator, old: str, new: str, inputs: Sequence[Wire] = (), ports: Collection[int] = ()
) -> Operator:
    """Where its expressions tell the inputs apart, only the field of those `ports` is renamed."""
    tuples = [name for wire in inputs for name, type_ in wire.schema.items() if type_.fields]
    for path, shape, text in Group(type(operator)).leaves(operator):
        if shape == FIELD and text == old:
            operator = with_value(operator, path, new)
        elif actual_shape(value_at(operator, path[:-1]), path[-1], shape) == EXPRESSION:
            others = operator.other_sides(path, inputs, ports)
            with suppress(FlowError):  # an unfinished expression stays as it is
                operator = with_value(operator, path, rename_field(text, old, new, others, tuples))
    return operator
