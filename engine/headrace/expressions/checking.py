"""Give an expression its type, or say what is wrong with it and where."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import headrace.expressions.library  # noqa: F401
from headrace.expressions.aggregates import AGGREGATES, Aggregation, Use
from headrace.expressions.functions import FUNCTIONS, Function, converted, fits, literal
from headrace.expressions.scope import Expression, FieldKey, Scope
from headrace.expressions.syntax import Call, Literal, Name, Tree, parse_expression
from headrace.values.problems import FlowError, Problem, refuse, unknown, within
from headrace.values.types import BOOL, NULL, Type, check_field_name

BOUNDS = {
    "openval": "Where the window starts in the named dimension.",
    "closeval": "Where the window ends in the named dimension, even if another closed it early.",
}
_OWN_ROW = ("input", "input1")


@dataclass
class Checker:
    """Checks expressions in one scope, and gathers the aggregates that they use."""

    scope: Scope
    uses: dict[str, Use] = field(default_factory=dict)  # by the key under which an expression looks for the result
    read: set[FieldKey] = field(default_factory=set)

    def check(self, text: str) -> Expression:
        return self.tree(parse_expression(text))

    def tree(self, tree: Tree) -> Expression:
        return self._tree(tree, self.scope)

    def predicate(self, text: str) -> Expression:
        test = self.check(text)
        if not fits(test.type, BOOL):
            raise refuse(f"a condition must be true or false, and this is of type {test.type}", span=(0, len(text)))
        return converted(test, BOOL)

    def field(self, text: str) -> Expression:
        """An expression whose value is kept, and so needs a type of its own."""
        expression = self.check(text)
        if expression.type == NULL:
            raise refuse("say which type of null this is, as in int(null) or string(null)", span=(0, len(text)))
        return expression

    def fields(self, setting: str, texts: Mapping[str, str]) -> dict[str, Expression]:
        """A grid of names and expressions. Every row at fault is reported."""
        checked = {}
        problems: list[Problem] = []
        for name, text in texts.items():
            try:
                with within(setting, name):
                    checked[check_field_name(name)] = self.field(text)
            except FlowError as error:
                problems += error.problems
        if problems:
            raise FlowError(*problems)
        return checked

    def each(self, setting: str, texts: Sequence[str]) -> list[Expression]:
        checked = []
        for index, text in enumerate(texts):
            with within(setting, index):
                checked.append(self.field(text))
        return checked

    def _tree(self, tree: Tree, scope: Scope) -> Expression:
        if isinstance(tree, Literal):
            return literal(tree.value, tree.type)
        if isinstance(tree, Name):
            return self._name(tree, scope)
        if tree.function in BOUNDS and scope.aggregates:
            return _bound(tree, scope)
        aggregation = AGGREGATES.get(tree.function)
        if aggregation and not (tree.function in FUNCTIONS and len(tree.arguments) > 1):
            return self._aggregate(tree, aggregation, scope)
        if tree.function not in FUNCTIONS:
            names = [name for name, function in FUNCTIONS.items() if not function.is_operator] + [*AGGREGATES, *BOUNDS]
            cause = _misplaced(tree, scope) if tree.function in BOUNDS else unknown("function", tree.function, names)
            raise refuse(cause, span=(tree.span[0], tree.span[0] + len(tree.function)))
        arguments = [self._tree(argument, scope) for argument in tree.arguments]
        function = FUNCTIONS[tree.function]
        if function.volatile:
            _refuse_unrepeatable(f"{function.name}()", tree, scope)
        if result := function.apply(arguments):
            return result
        raise refuse(_mismatch(function, tree, [argument.type for argument in arguments]), span=tree.span)

    def _name(self, tree: Name, scope: Scope) -> Expression:
        if not tree.qualifier and tree.name in scope.keys:
            return _reading(tree.name, scope.keys[tree.name])
        hidden = tree.qualifier or any(tree.name in schema for schema in (scope.fields, *scope.sides.values()))
        if not hidden and (shared := scope.shared.get(tree.name)):
            if shared.changes:
                _refuse_unrepeatable(tree.name, tree, scope)
            return shared
        key, type_ = _resolve(tree, scope)
        self.read.add(key)
        if scope.aggregates and scope.bare == "refused":
            raise refuse(f"`{tree.name}` is neither grouped by nor inside an aggregate function", span=tree.span)
        if scope.aggregates and scope.bare == "last":
            return self._aggregate(Call("lastval", (tree,), tree.span, 1), AGGREGATES["lastval"], scope)
        return _reading(key, type_)

    def _aggregate(self, tree: Call, aggregation: Aggregation, scope: Scope) -> Expression:
        if not scope.aggregates:
            raise refuse(_misplaced(tree, self.scope), span=tree.span)
        each_row = replace(scope, aggregates=False, keys={})
        arguments = [self._tree(argument, each_row) for argument in tree.arguments]
        with within(span=tree.span):
            use = aggregation.rule(arguments, tree.arguments)
        if not use:
            given = ", ".join(str(argument.type) for argument in arguments)
            raise refuse(f"{tree.function} cannot take ({given}); it is {aggregation.signature}", span=tree.span)
        key = f"\0{tree}"  # no field can be named so
        return _reading(key, self.uses.setdefault(key, use).type)


def _refuse_unrepeatable(what: str, tree: Tree, scope: Scope) -> None:
    if scope.repeatable and not scope.aggregates:
        raise refuse(
            f"{what} could differ when the row leaves the relation; compute it before the Window", span=tree.span
        )


def _reading(key: FieldKey, type_: Type) -> Expression:
    return Expression(type_, lambda _, fields, __: fields[key])  # type: ignore[index]


def _resolve(tree: Name, scope: Scope) -> tuple[FieldKey, Type]:
    name, qualifier = tree.name, tree.qualifier
    if qualifier in scope.sides:
        if name in scope.sides[qualifier]:
            return (qualifier, name), scope.sides[qualifier][name]
        raise refuse(f"{qualifier} has {unknown('field', name, scope.sides[qualifier])}", span=tree.span)
    if qualifier and (qualifier not in _OWN_ROW or not scope.fields):
        raise refuse(unknown("input", qualifier, scope.sides or _OWN_ROW[:1]), span=tree.span)
    if name in scope.fields:
        return name, scope.fields[name]
    holders = [side for side, schema in scope.sides.items() if name in schema and not qualifier]
    if len(holders) == 1:
        return (holders[0], name), scope.sides[holders[0]][name]
    if holders:
        raise refuse(
            f"`{name}` is ambiguous: write {' or '.join(f'{side}.{name}' for side in holders)}", span=tree.span
        )
    known = [*scope.fields, *scope.keys, *scope.shared, *(name for schema in scope.sides.values() for name in schema)]
    raise refuse(unknown("field", name, known), span=tree.span)


def bound_key(function: str, dimension: str) -> FieldKey:
    """Under which an operator supplies `openval` or `closeval`."""
    return f"\0{function}", dimension


def _bound(tree: Call, scope: Scope) -> Expression:
    match tree.arguments:
        case () if len(scope.bounds) == 1:
            (name,) = scope.bounds
        case (Literal(value=str(name)) | Name(name=name),):
            if name not in scope.bounds:
                raise refuse(unknown("dimension with bounds", name, scope.bounds), span=tree.arguments[0].span)
        case _:
            example = next(iter(scope.bounds), "TimeDim")
            raise refuse(f'{tree.function} takes the name of a dimension: {tree.function}("{example}")', span=tree.span)
    return _reading(bound_key(tree.function, name), scope.bounds[name])


def _misplaced(tree: Call, scope: Scope) -> str:
    if scope.aggregates:
        return f"{tree.function} cannot stand inside another aggregate function"
    return f"{tree.function} is an aggregate function: use it among the output fields of an Aggregate"


def _mismatch(function: Function, tree: Call, types: Sequence[Type]) -> str:
    if function.name == "if" and fits(types[0], BOOL):
        return f"the branches of this `if` differ: one is of type {types[1]}, the other of type {types[2]}"
    if function.name == "if":
        return f"the test of an `if` must be true or false, and this is of type {types[0]}"
    named = zip(tree.arguments, types, strict=True)
    given = [f"`{argument.name}` ({type_})" if isinstance(argument, Name) else str(type_) for argument, type_ in named]
    if not function.is_operator:
        return f"{function.name} cannot take ({', '.join(given)}); it is {' or '.join(function.signatures[:4])}"
    hint = ""
    if any(type_.is_time for type_ in types) and any(type_.is_number for type_ in types):
        hint = "; give the number a unit, as in seconds(60) or timestamp(60), or use to_seconds"
    return f"`{function.name}` cannot take {' and '.join(given)}{hint}"


def check_expression(text: str, scope: Scope) -> Expression:
    return Checker(scope).check(text)
