"""`*`, `input1.*`, `t.*` and `* except (a, b)`: an expression that stands for one expression for each field."""

from collections.abc import Callable
from dataclasses import replace

from headrace.expressions.scope import OWN_ROW, Scope
from headrace.expressions.syntax import MEMBER, WILDCARD, Call, Name, Tree
from headrace.values.problems import refuse, unknown
from headrace.values.types import Type

type TypeOf = Callable[[Tree], Type]


def is_wildcard(tree: Tree) -> bool:
    return isinstance(tree, Call) and tree.function == WILDCARD


def spreads_arguments(tree: Call, scope: Scope) -> bool:
    """`tuple(*)` is one tuple of every field."""
    return tree.function == "tuple" or f"{tree.spelling}()" in scope.shared


def wildcards_in(tree: Tree, scope: Scope) -> list[Call]:
    if not isinstance(tree, Call):
        return []
    if tree.function == WILDCARD:
        return [tree]
    parts = (part for part in tree.arguments if not (is_wildcard(part) and spreads_arguments(tree, scope)))
    return [*wildcards_in(part, scope) for part in parts]


def fields_of(wildcard: Call, scope: Scope, type_of: TypeOf) -> dict[str, Tree]:
    span, fields = wildcard.span, list[tuple[str, Tree]]()
    match wildcard.arguments:
        case (Name(name=side, qualifier=""),) if side in scope.sides:
            fields += [(name, Name(name, side, span)) for name in scope.sides[side]]
        case () | (Name(name="input" | "input1", qualifier=""),) if scope.fields:
            fields += [(name, Name(name, OWN_ROW[0], span)) for name in scope.fields]
        case ():
            fields += [(name, Name(name, side, span)) for side, schema in scope.sides.items() for name in schema]
        case (whole,):
            if not (type_ := type_of(whole)).fields:
                raise refuse(f"only an input or a tuple has fields, and this is of type {type_}", span=whole.span)
            fields += [(name, Call(MEMBER, (whole,), span, wildcard.depth, (name,))) for name in type_.schema]
    for name in wildcard.labels:
        if name not in dict(fields):
            raise refuse(unknown("field", name, dict(fields)), span=span)
    chosen: dict[str, Tree] = {}
    for name, tree in fields:
        if name in chosen:
            raise refuse(
                f"several inputs have a field `{name}`: say whose, as in {next(iter(scope.sides))}.*", span=span
            )
        if name not in wildcard.labels:
            chosen[name] = tree
    return chosen


def spread(tree: Tree, scope: Scope, type_of: TypeOf) -> dict[str, Tree]:
    """By field. Several wildcards go in step, over the fields that they all have."""
    found = {id(wildcard): fields_of(wildcard, scope, type_of) for wildcard in wildcards_in(tree, scope)}

    def filled(part: Tree, name: str) -> Tree:
        if id(part) in found:
            return found[id(part)][name]
        if isinstance(part, Call):
            return replace(part, arguments=tuple(filled(argument, name) for argument in part.arguments))
        return part

    first, *others = found.values()
    return {name: filled(tree, name) for name in first if all(name in fields for fields in others)}
