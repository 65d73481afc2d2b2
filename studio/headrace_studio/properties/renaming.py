"""Carry the new name of a field, or of a dimension, to its uses."""

import json
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from headrace.connectors.rows import find_name
from headrace.expressions.checking import BOUNDS
from headrace.expressions.syntax import Literal, Name, calls_in, parse_expression, rename_field
from headrace.flow.feeds import Feed
from headrace.flow.graph import Flow
from headrace.flow.plan import Plan
from headrace.operators.input import Input
from headrace.operators.operator import Operator, Surroundings
from headrace.operators.settings import EXPRESSION, FIELD, ByField, Group, value_at, with_value
from headrace.values.problems import FlowError, HeadraceError, SettingPath
from headrace.values.types import STRING
from headrace.values.wires import Wire
from headrace_studio.properties.shapes import actual_shape, declarations
lazy from headrace.connectors.glances import glance
lazy from headrace.hosts.feeds import reading_of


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
    for name, declared in declarations(operator).items():
        if isinstance(declared.shape, ByField):
            operator = with_value(operator, (name,), _rekeyed(getattr(operator, name), old, new))
    for path, shape, text in Group(type(operator)).leaves(operator):
        if shape == FIELD and text == old:
            operator = with_value(operator, path, new)
    return _rewriting(
        operator, lambda path, text: rename_field(text, old, new, operator.other_sides(path, inputs, ports), tuples)
    )


def dimension_renaming(operator: Operator, old: str, new: str) -> Operator:
    """In `openval` and `closeval`."""

    def rewrite(_: SettingPath, text: str) -> str:
        bounds = (call for call in calls_in(parse_expression(text)) if call.function in BOUNDS)
        for argument in reversed([each for call in bounds for each in call.arguments]):
            if argument in (Literal(old, STRING, argument.span), Name(old, "", argument.span)):
                text = text[: argument.span[0]] + json.dumps(new, ensure_ascii=False) + text[argument.span[1] :]
        return text

    return _rewriting(operator, rewrite)


def feed_renaming(feed: Feed, declared: Input, folder: Path | None, old: str, new: str) -> Feed:
    """The field keeps its column, or the recipe for its values."""
    columns = _rekeyed(feed.columns, old, new)
    if new not in columns and (header := _header_of(feed, declared, folder)) and not find_name(new, header):
        columns.update((new, found) for found in find_name(old, header))
    columns = {name: column for name, column in columns.items() if not name == column == new}
    return replace(feed, columns=columns, fields=_rekeyed(feed.fields, old, new))


def _header_of(feed: Feed, declared: Input, folder: Path | None) -> Sequence[str]:
    with suppress(HeadraceError, OSError, ValueError):  # playing it says what is wrong
        if feed.file and (file := (folder or Path()) / feed.file).is_file():
            seen = glance(file, reading_of(feed, declared))
            return seen.columns if seen.header else ()
    return ()


def _rekeyed[T](mapping: Mapping[str, T], old: str, new: str) -> dict[str, T]:
    return {new if name == old else name: item for name, item in mapping.items()}


def _rewriting(operator: Operator, rewrite: Callable[[SettingPath, str], str]) -> Operator:
    for path, shape, text in Group(type(operator)).leaves(operator):
        if actual_shape(value_at(operator, path[:-1]), path[-1], shape) == EXPRESSION:
            with suppress(FlowError):  # an unfinished expression stays as it is
                operator = with_value(operator, path, rewrite(path, text))
    return operator
