"""Carry a field's new name to its uses downstream."""

from contextlib import suppress
from dataclasses import replace

from headrace.expressions.syntax import rename_field
from headrace.flow.checking import Plan, check_flow
from headrace.flow.graph import Flow
from headrace.operators.operator import Operator
from headrace.operators.settings import EXPRESSION, FIELD, Group, with_value
from headrace.values.problems import FlowError
from headrace_studio.properties.shapes import actual_shape, value_at


def with_uses_renamed(before: Plan, edited: Flow, origin: str, old: str, new: str) -> Flow:
    """`edited` has a field of `origin` renamed, and `before` is its plan from before that.

    The name is followed for as long as the field passes through by itself. Where a node computes a field of the same
    name, that is another field, and its uses stay.
    """
    flow, carriers = edited, {origin}
    for name, sources in before.sources.items():  # sources first
        ports = [port for port, source in enumerate(sources) if source.node in carriers]
        wires = before.wires_into(name)
        if name != origin and any(old in wires[port].schema for port in ports):
            node = flow.nodes[name]
            flow = flow.with_node(name, replace(node, operator=operator_renaming(node.operator, old, new)))
            stage = check_flow(flow).stages.get(name)
            if not stage or any(new in wire.schema and old not in wire.schema for wire in stage.outputs):
                carriers.add(name)
    return flow


def operator_renaming(operator: Operator, old: str, new: str) -> Operator:
    for path, shape, text in Group(type(operator)).leaves(operator):
        if shape == FIELD and text == old:
            operator = with_value(operator, path, new)
        elif actual_shape(value_at(operator, path[:-1]), path[-1], shape) == EXPRESSION:
            with suppress(FlowError):  # an unfinished expression stays as it is
                operator = with_value(operator, path, rename_field(text, old, new))
    return operator
