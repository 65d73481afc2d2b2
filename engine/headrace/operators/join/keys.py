"""The equalities of a join's predicate, which a hash index can serve."""

from dataclasses import dataclass

from headrace.expressions.checking import Checker
from headrace.expressions.functions import converted
from headrace.expressions.scope import Expression, Scope
from headrace.expressions.syntax import Call, Tree
from headrace.operators.conditions import conjuncts
from headrace.values.types import NULL, common_type


@dataclass(frozen=True)
class _Operand:
    expression: Expression
    sides: set[str]


def _operand(tree: Tree, scope: Scope) -> _Operand:
    checker = Checker(scope)
    return _Operand(checker.tree(tree), {key[0] for key in checker.read})


def join_keys(predicate: Tree, scope: Scope) -> dict[str, list[Expression]]:
    """For each side, expressions of its row alone, whose values must be equal for a pair to match."""
    keys: dict[str, list[Expression]] = {side: [] for side in scope.sides}
    for test in conjuncts(predicate):
        if isinstance(test, Call) and test.function == "==":
            a, b = (_operand(argument, scope) for argument in test.arguments)
            shared = common_type(a.expression.type, b.expression.type)
            if len(a.sides) == len(b.sides) == 1 and a.sides != b.sides and shared and shared != NULL:
                for operand in (a, b):
                    keys[operand.sides.pop()].append(converted(operand.expression, shared))
    return keys
