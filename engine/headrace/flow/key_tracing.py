"""Fields and keys, traced back to the fields of the inputs."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from headrace.expressions.scope import OWN_ROW, Expression
from headrace.expressions.syntax import MEMBER, Call, Literal, Name, Tree
from headrace.operators.conditions import is_repeatable
from headrace.operators.keying import Value, named
from headrace.values.wires import Wire

_MOST_TERMS = 200  # each Map can double an expression


@dataclass(frozen=True)
class Trace:
    terms: Mapping[str, Tree]  # by input: what the value is, for a row that stems from there
    sealed: bool = False  # it is of one row among several, or has changed type, so nothing may be computed from it


@dataclass(frozen=True)
class Traced:
    """What is known of a wire."""

    wire: Wire
    inputs: frozenset[str]  # that its rows stem from
    fields: Mapping[str, Trace] = field(default_factory=dict)


def of_input(name: str, wire: Wire) -> Traced:
    return Traced(wire, frozenset([name]), {each: Trace({name: named(each)}) for each in wire.schema})


def agreed(choices: Iterable[Mapping[str, Tree]]) -> dict[str, Tree] | None:
    """All of them together, unless two differ about an input."""
    terms: dict[str, Tree] = {}
    fits = all(terms.setdefault(name, term) == term for choice in choices for name, term in choice.items())
    return terms if fits else None


def trace(value: Value, ports: Sequence[Traced], constants: Mapping[str, Expression]) -> Trace | None:
    traces = [_trace(tree, ports[port], constants) for port, tree in value.items()]
    found = [each for each in traces if each]
    terms = agreed(each.terms for each in found) if len(found) == len(traces) else None
    return Trace(terms, any(each.sealed for each in found)) if terms else None


def _trace(tree: Tree, port: Traced, constants: Mapping[str, Expression]) -> Trace | None:
    if isinstance(tree, Name) and tree.qualifier in ("", *OWN_ROW) and tree.name in port.wire.schema:
        return port.fields.get(tree.name)
    try:
        terms = {name: _filled(tree, name, port, constants) for name in port.inputs}
    except KeyError:
        return None
    fit = all(is_repeatable(term) and _size(term) <= _MOST_TERMS for term in terms.values())
    return Trace(terms) if fit else None


def _filled(tree: Tree, source: str, port: Traced, constants: Mapping[str, Expression]) -> Tree:
    """In terms of one input's fields. Raises `KeyError` where it cannot be."""
    if isinstance(tree, Call):
        return replace(tree, arguments=tuple(_filled(each, source, port, constants) for each in tree.arguments))
    if isinstance(tree, Literal):
        return tree
    if tree.qualifier not in ("", *OWN_ROW):
        return Call(MEMBER, (_filled(named(tree.qualifier), source, port, constants),), tree.span, 1, (tree.name,))
    if tree.name not in port.wire.schema:
        return Literal(constants[tree.name].constant, constants[tree.name].type, tree.span)
    if port.fields[tree.name].sealed:
        raise KeyError(tree.name)
    return port.fields[tree.name].terms[source]


def _size(tree: Tree) -> int:
    return 1 + sum(map(_size, tree.arguments)) if isinstance(tree, Call) else 1
