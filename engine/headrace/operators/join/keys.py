"""The equalities of a join's predicate, which a hash index can serve."""

from collections.abc import Iterator
from dataclasses import dataclass

from headrace.expressions.checking import Checker
from headrace.expressions.functions import converted
from headrace.expressions.scope import Expression, Scope
from headrace.expressions.syntax import Call, Tree
from headrace.operators.conditions import conjuncts
from headrace.values.types import NULL, Type, common_type


@dataclass(frozen=True)
class _Operand:
    tree: Tree
    expression: Expression
    sides: set[str]


def _operand(tree: Tree, scope: Scope) -> _Operand:
    checker = Checker(scope)
    return _Operand(tree, checker.tree(tree), {key[0] for key in checker.read})


def _equalities(predicate: Tree, scope: Scope) -> Iterator[tuple[dict[str, _Operand], Type]]:
    for test in conjuncts(predicate):
        if isinstance(test, Call) and test.function == "==":
            a, b = (_operand(argument, scope) for argument in test.arguments)
            shared = common_type(a.expression.type, b.expression.type)
            if len(a.sides) == len(b.sides) == 1 and a.sides != b.sides and shared and shared != NULL:
                yield {operand.sides.pop(): operand for operand in (a, b)}, shared


def equalities(predicate: Tree, scope: Scope) -> list[dict[str, Tree]]:
    """Each as it is written, by side."""
    return [{side: each.tree for side, each in pair.items()} for pair, _ in _equalities(predicate, scope)]


def join_keys(predicate: Tree, scope: Scope) -> dict[str, list[Expression]]:
    """For each side, expressions of its row alone, whose values must be equal for a pair to match."""
    pairs = list(_equalities(predicate, scope))
    return {side: [converted(pair[side].expression, shared) for pair, shared in pairs] for side in scope.sides}
