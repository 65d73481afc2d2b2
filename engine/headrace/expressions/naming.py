"""Which field a name means, and what to say when a call does not fit."""

from collections.abc import Sequence

from headrace.expressions.functions import Function, fits
from headrace.expressions.scope import OWN_ROW, Expression, FieldKey, Scope
from headrace.expressions.syntax import INDEX, Call, Literal, Name
from headrace.values.problems import refuse, unknown
from headrace.values.types import BOOL, Type


def reading(key: FieldKey, type_: Type) -> Expression:
    return Expression(type_, lambda _, fields, __: fields[key])  # type: ignore[index]


def resolve(tree: Name, scope: Scope) -> tuple[FieldKey, Type]:
    name, qualifier = tree.name, tree.qualifier
    if qualifier in scope.sides:
        if name in scope.sides[qualifier]:
            return (qualifier, name), scope.sides[qualifier][name]
        raise refuse(f"{qualifier} has {unknown('field', name, scope.sides[qualifier])}", span=tree.span)
    if qualifier and not scope.is_row(qualifier):
        tuples = [each for each, type_ in scope.fields.items() if type_.fields]
        raise refuse(unknown("input", qualifier, [*(scope.sides or OWN_ROW[:1]), *tuples]), span=tree.span)
    if name in scope.fields:
        return name, scope.fields[name]
    holders = [side for side, schema in scope.sides.items() if name in schema and not qualifier]
    if len(holders) == 1:
        return (holders[0], name), scope.sides[holders[0]][name]
    if holders:
        raise refuse(
            f"`{name}` is ambiguous: write {' or '.join(f'{side}.{name}' for side in holders)}", span=tree.span
        )
    known = [*scope.fields, *scope.keys, *scope.shared, *scope.earlier]
    known += [*schema for schema in scope.sides.values()]
    raise refuse(unknown("field", name, known), span=tree.span)


def bound_key(function: str, dimension: str) -> FieldKey:
    """Under which an operator supplies `openval` or `closeval`."""
    return f"\0{function}", dimension


def bound(tree: Call, scope: Scope) -> Expression:
    match tree.arguments:
        case () if len(scope.bounds) == 1:
            (name,) = scope.bounds
        case (Literal(value=str(name)) | Name(name=name),):
            if name not in scope.bounds:
                raise refuse(unknown("dimension with bounds", name, scope.bounds), span=tree.arguments[0].span)
        case _:
            example = next(iter(scope.bounds), "TimeDim")
            raise refuse(f'{tree.function} takes the name of a dimension: {tree.function}("{example}")', span=tree.span)
    return reading(bound_key(tree.function, name), scope.bounds[name])


def misplaced(tree: Call, scope: Scope) -> str:
    if scope.aggregates:
        return f"{tree.function} cannot stand inside another aggregate function"
    return f"{tree.function} is an aggregate function: use it among the output fields of an Aggregate"


def mismatch(function: Function, tree: Call, types: Sequence[Type]) -> str:
    if function.name == "if" and fits(types[0], BOOL):
        return f"the branches of this `if` differ: one is of type {types[1]}, the other of type {types[2]}"
    if function.name == "if":
        return f"the test of an `if` must be true or false, and this is of type {types[0]}"
    if function.name == "list":
        return f"a list's elements are of one type, and these are {' and '.join(dict.fromkeys(map(str, types)))}"
    if function.name == INDEX:
        return f"[ ] takes a list and a whole number, not {types[0]} and {types[1]}"
    named = zip(tree.arguments, types, strict=True)
    given = [f"`{argument.name}` ({type_})" if isinstance(argument, Name) else str(type_) for argument, type_ in named]
    if not function.is_operator:
        return f"{function.name} cannot take ({', '.join(given)}); it is {' or '.join(function.signatures[:4])}"
    hint = ""
    if any(type_.is_time for type_ in types) and any(type_.is_number for type_ in types):
        hint = "; give the number a unit, as in seconds(60) or timestamp(60), or use to_seconds"
    return f"`{tree.spelling or function.name}` cannot take {' and '.join(given)}{hint}"
