"""Sorting a Pattern's conditions by when each can be tested, and finding the equalities that can be indexed."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from headrace.expressions.checking import Checker
from headrace.expressions.functions import converted
from headrace.expressions.scope import Expression, FieldKey, Scope
from headrace.expressions.syntax import Call, Tree
from headrace.operators.conditions import conjuncts, is_repeatable
from headrace.operators.pattern.chart import Chart, union
from headrace.operators.pattern.names import Pick
from headrace.values.problems import refuse
from headrace.values.types import BOOL, NULL, common_type


@dataclass
class StepCriteria:
    own: list[Expression] = field(default_factory=list)  # of the tuple alone, so made once
    joint: list[tuple[Expression, int]] = field(default_factory=list)  # each made only once these steps are filled
    keys: list[tuple[Expression, Expression]] = field(default_factory=list)  # the tuple's value, and the attempt's
    key_needs: int = 0


class Criteria:
    def __init__(self, chart: Chart, picks: Mapping[str, Pick]) -> None:
        self.chart, self.picks = chart, picks
        self.steps = [StepCriteria() for _ in chart.steps]
        self.final: list[Expression] = []  # of a whole match
        self.kept: set[tuple[str, str]] = set()  # what an attempt must hold, by pick and field
        self.read: set[FieldKey] = set()

    def is_arriving(self, key: FieldKey, step: int) -> bool:
        return isinstance(key, str) or self.picks[key[0]] == Pick(step, -1, plain=True)

    def keep(self, read: set[FieldKey], step: int = -1) -> None:
        self.read |= read
        self.kept |= {key for key in read if isinstance(key, tuple) and not self.is_arriving(key, step)}

    def add_condition(self, step: int, tree: Tree, scope: Scope) -> None:
        for test in conjuncts(tree):
            self._add(step, test, scope, 0)

    def add_predicate(self, tree: Tree, scope: Scope) -> None:
        """Each part is tested as soon as the steps that it names are filled."""
        knots, steps = self.chart.knots, self.chart.steps
        for test in conjuncts(tree):
            expression, read = _checked(test, scope)
            named = sorted({self.picks[key[0]].step for key in read if isinstance(key, tuple)})
            all_named = union(1 << step for step in named)
            absent = [step for step in named if steps[step].absent]
            if absent and (len(absent) > 1 or any(knots[step].before >> absent[0] & 1 for step in named)):
                cause = (
                    f"a test of `{steps[absent[0]].name}`, which must be absent, cannot name a step that comes later"
                )
                raise refuse(f"{cause} or is absent too; for an equality, use `partition_by`", span=test.span)
            if absent:
                self._add(absent[0], test, scope, all_named & ~(1 << absent[0]))
                continue
            counted = any((steps[step].least, steps[step].most) != (1, 1) for step in named)
            early = bool(named) and not counted and all(self.picks[k[0]].plain for k in read if isinstance(k, tuple))
            for step in named if early else ():
                if not any(knots[other].before >> step & 1 for other in named):
                    self._add(step, test, scope, all_named & ~(1 << step))
            if not early or any(knots[step].rivals for step in named):
                self.final.append(converted(expression, BOOL))
                self.keep(read)

    def _add(self, step: int, test: Tree, scope: Scope, needs: int) -> None:
        (expression, read), tests = _checked(test, scope), self.steps[step]
        self.keep(read, step)
        if is_repeatable(test) and all(self.is_arriving(key, step) for key in read):
            tests.own.append(converted(expression, BOOL))
            return
        tests.joint.append((converted(expression, BOOL), needs))
        if isinstance(test, Call) and test.function == "==" and is_repeatable(test):
            operands = [_checked(argument, scope) for argument in test.arguments]
            for (own, of_tuple), (other, of_attempt) in (operands, operands[::-1]):
                apart = all(self.is_arriving(key, step) for key in of_tuple) and not any(
                    isinstance(key, str) or self.picks[key[0]].step == step for key in of_attempt
                )
                if apart and (shared := common_type(own.type, other.type)) and shared != NULL:
                    tests.keys.append((converted(own, shared), converted(other, shared)))
                    tests.key_needs |= needs


def _checked(tree: Tree, scope: Scope) -> tuple[Expression, set[FieldKey]]:
    checker = Checker(scope)
    return checker.tree(tree), checker.read
