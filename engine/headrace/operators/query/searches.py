"""Choosing the index by which a Query finds its rows. The whole condition is tested on each row found."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from headrace.expressions.checking import Checker
from headrace.expressions.functions import converted
from headrace.expressions.scope import Expression, Scope
from headrace.expressions.syntax import Call, Tree
from headrace.operators.conditions import alternatives, conjuncts, is_repeatable
from headrace.operators.table.layout import Index, Layout, unqualified
from headrace.values.types import NULL, Type, common_type

_MIRRORED = {"==": "==", "<": ">", "<=": ">=", ">": "<", ">=": "<="}
_MOST_SEARCHES = 32


@dataclass(frozen=True)
class Bound:
    """`column symbol value`, where the value does not depend on the row."""

    column: Tree
    symbol: str
    value: Expression


@dataclass(frozen=True)
class Search:
    index: Index | None  # None walks every row as inserted
    bounds: Sequence[Bound]  # in the order of the index's columns
    in_order: bool  # whether it finds the rows in the order wanted

    @property
    def merit(self) -> tuple[bool, int, bool, bool]:
        fixed = len({bound.column for bound in self.bounds if bound.symbol == "=="})
        single = self.index is not None and fixed == len(self.index.columns)
        return single, fixed, len(self.bounds) > fixed, self.in_order


def plan_searches(where: Tree, order: Sequence[Tree], layout: Layout, scope: Scope) -> list[Search]:
    """Together they find every row that can match. `order` settles every tie."""
    tests = list(conjuncts(where))
    best = _best_search(tests, order, layout, scope)
    for test in tests if not best.bounds else ():
        if 1 < len(cases := list(alternatives(test))) <= _MOST_SEARCHES:
            searches = [_best_search([*conjuncts(case), *tests], order, layout, scope) for case in cases]
            if all(search.bounds for search in searches):
                return searches
    return [best]


def _best_search(tests: Sequence[Tree], order: Sequence[Tree], layout: Layout, scope: Scope) -> Search:
    bounds = [*_bounds(test, layout, scope) for test in tests]
    fixed = {
        bound.column
        for bound in bounds
        if bound.symbol == "==" and _is_exact(bound.value.type, layout.types[bound.column])
    }

    def varying(columns: Sequence[Tree]) -> list[Tree]:
        return [tree for tree in dict.fromkeys(columns) if tree not in fixed]

    unindexed = not (layout.primary and layout.primary.ordered)
    searches = [Search(None, (), unindexed and varying(order) == varying(layout.natural_order))]
    for index in layout.indexes:
        free, used = varying(index.columns), list[Bound]()
        for tree in index.columns:
            own = [bound for bound in bounds if bound.column == tree]
            if tree not in fixed:
                used += own
                break
            used.append(next(b for b in own if b.symbol == "==" and _is_exact(b.value.type, layout.types[tree])))
        if index.ordered or not free:
            searches.append(Search(index, used, varying(order)[: len(free)] == free))
    return max(searches, key=lambda search: search.merit)


def _is_exact(value: Type, held: Type) -> bool:
    """Several long integers can equal one double."""
    return not (value.is_floating and held.is_integer)


def _bounds(test: Tree, layout: Layout, scope: Scope) -> Iterator[Bound]:
    if not (isinstance(test, Call) and test.function in _MIRRORED and is_repeatable(test)):
        return
    left, right = test.arguments
    for own, symbol, other in ((left, test.function, right), (right, _MIRRORED[test.function], left)):
        of_row, of_input, tree = Checker(scope), Checker(scope), unqualified(own)
        of_row.tree(own)
        value = of_input.tree(other)
        apart = all(key[0] != "input" for key in of_row.read) and all(key[0] == "input" for key in of_input.read)
        shared = tree in layout.types and common_type(layout.types[tree], value.type)
        if apart and shared and shared != NULL:
            yield Bound(tree, symbol, converted(value, shared))
