"""The aggregate functions of statistics and of order."""

import math
from collections.abc import Sequence

from headrace.expressions import sequences
from headrace.expressions.accumulators import CoMoments, Product
from headrace.expressions.aggregates import (
    AGGREGATES,
    ARRIVAL,
    Feed,
    Keeping,
    Use,
    aggregation,
    as_doubles,
    result_of,
    takes,
)
from headrace.expressions.functions import FUNCTIONS, literal
from headrace.expressions.scope import Expression
from headrace.expressions.syntax import Call, Literal, Tree
from headrace.kernel.code import NO, Code, Value
from headrace.kernel.host_calls import call_host
from headrace.values.composites import MAX_VALUES, bounded
from headrace.values.types import BOOL, DOUBLE, NULL, list_of

MAX_LAG = 50


def _are_numbers(arguments: Sequence[Expression], count: int) -> bool:
    return len(arguments) == count and all(argument.type.is_number for argument in arguments)


def _count_in(argument: Expression, name: str, least: int, most: int) -> int:
    if not (argument.type.is_integer and argument.constant is not None and least <= argument.constant <= most):
        raise ValueError(f"the n of {name} is a whole number from {least} to {most:,}, or a constant that is one")
    return int(argument.constant)


def _conditional(name: str, word: str) -> None:
    @aggregation(f"{name}if(test: bool, x)", f"The {word} of x in the rows where the test is true.")
    def rule(arguments: Sequence[Expression], trees: Sequence[Tree]) -> Use | None:
        if takes(arguments, None, BOOL):  # either order will do
            arguments, trees = arguments[::-1], trees[::-1]
        if not takes(arguments, BOOL, None) or not (chosen := FUNCTIONS["if"].apply([*arguments, literal(None, NULL)])):
            return None
        span = trees[0].span
        return AGGREGATES[name].rule([chosen], [Call("if", (*trees, Literal(None, NULL, span)), span, 1)])


_conditional("avg", "mean")
_conditional("sum", "total")


@aggregation("product(x: double) -> double", "The values multiplied together.")
def _product(arguments: Sequence[Expression], trees: Sequence[Tree]) -> Use | None:
    def read(code: Code, held: str, _: str) -> Value:
        return result_of(code, DOUBLE, f"{held}.product()", f"not {held}.count")

    use = Use(DOUBLE, Keeping(Product, as_doubles), tuple(arguments), tuple(trees), read)
    return use if _are_numbers(arguments, 1) else None


def _paired(signature: str, help_: str, source: str, empty: str) -> None:
    def read(code: Code, held: str, _: str) -> Value:
        return result_of(code, DOUBLE, source.format(held, root=code.module.name_of(math.sqrt)), empty.format(held))

    order = -1 if "index" in signature else 1

    @aggregation(f"{signature} -> double", help_)
    def rule(arguments: Sequence[Expression], trees: Sequence[Tree]) -> Use | None:
        use = Use(DOUBLE, Keeping(CoMoments, as_doubles), tuple(arguments[::order]), tuple(trees[::order]), read)
        return use if _are_numbers(arguments, 2) else None


_XY, _PRICES = "(x: double, y: double)", "(price: double, index: double)"
_NO_LINE, _SLOPE = "not {0}.x.count or {0}.x.squares == 0.0", "{0}.products / {0}.x.squares"
_paired(f"slope{_XY}", "Of the least-squares line of y against x. Null if x never varies.", _SLOPE, _NO_LINE)
_paired(f"intercept{_XY}", "Where that line has x = 0.", "{0}.intercept()", _NO_LINE)
_paired(f"beta{_PRICES}", "The slope of the least-squares line of price against index.", _SLOPE, _NO_LINE)
_paired(f"alpha{_PRICES}", "Where that line has index = 0.", "{0}.intercept()", _NO_LINE)
_paired(
    f"correlation_coefficient{_XY}",
    "Pearson's r. Null if either never varies.",
    "{0}.products / {root}({0}.x.squares) / {root}({0}.y.squares)",
    _NO_LINE + " or {0}.y.squares == 0.0",
)
_paired(f"covariance{_XY}", "Of a sample: null for one row.", "{0}.products / ({0}.x.count - 1)", "{0}.x.count < 2")
_paired(f"covariancep{_XY}", "Of a population.", "{0}.products / {0}.x.count", "not {0}.x.count")


@aggregation(
    "exp_moving_avg(x: double, n: long) -> double",
    "It starts as the first x, and moves 2 / (n + 1) of the way to each later one.",
)
def _exp_moving_avg(arguments: Sequence[Expression], trees: Sequence[Tree]) -> Use | None:
    def feed(values: Sequence[Value]) -> tuple[str, str]:
        return values[0].null, f"{ARRIVAL}, float({values[0].code}), 2.0 / (float({values[1].code}) + 1.0)"

    def read(code: Code, held: str, _: str) -> Value:
        return result_of(code, DOUBLE, f"{held}.sum + {held}.decay * {held}.first", f"not {held}.arrival")

    if not _are_numbers(arguments, 2):
        return None
    _count_in(arguments[1], "exp_moving_avg", 1, 10**9)
    return Use(DOUBLE, Keeping(sequences.Decaying, feed), tuple(arguments), tuple(trees), read, sequential=True)


@aggregation("lag(x, n: long)", f"x in the row n before the last, for n up to {MAX_LAG}. Null if there are too few.")
def _lag(arguments: Sequence[Expression], trees: Sequence[Tree]) -> Use | None:
    if not takes(arguments, None, None):
        return None
    type_, back = arguments[0].type, _count_in(arguments[1], "lag", 0, MAX_LAG)

    def read(code: Code, held: str, _: str) -> Value:
        held += ".earlier" * back
        return result_of(code, type_, f"{held}.value", f"not {held}.arrival or {held}.null")

    keeping = Keeping(sequences.Recent, _with_arrival, (type_,), (back,))
    return Use(type_, keeping, (arguments[0],), (trees[0],), read)


def _with_arrival(values: Sequence[Value]) -> tuple[str, str]:
    return NO, f"{ARRIVAL}, {values[0].code}, {values[0].null}"


def _boxed(value: Value) -> str:
    return f"None if {value.null} else {value.code}"


def _listed(keeping: Keeping, argument: Expression, tree: Tree) -> Use:
    type_ = list_of(argument.type)

    def read(code: Code, held: str, _: str) -> Value:
        return call_host(code, bounded, [Value(code.let(f"{held}.values()"), NO, type_)], type_, NO)

    return Use(type_, keeping, (argument,), (tree,), read)


def _feed_all(values: Sequence[Value]) -> tuple[str, str]:
    return NO, f"{ARRIVAL}, {_boxed(values[0])}"


def _feed_known(values: Sequence[Value]) -> tuple[str, str]:
    return values[0].null, f"{ARRIVAL}, {values[0].code}"


def _gathering(name: str, help_: str, feed: Feed) -> None:
    @aggregation(f"{name}(x)", help_)
    def rule(arguments: Sequence[Expression], trees: Sequence[Tree]) -> Use | None:
        return _listed(Keeping(sequences.Gathered, feed), arguments[0], trees[0]) if takes(arguments, None) else None


_gathering("aggregatelist", "A list of every x, nulls too, in order of arrival.", _feed_all)
_gathering("aggregatelistnonnull", "A list of every x that is not null.", _feed_known)


def _choosing(name: str, help_: str, accumulator: type, *, by_value: bool) -> None:
    @aggregation(f"{name}(n: long, x)", help_)
    def rule(arguments: Sequence[Expression], trees: Sequence[Tree]) -> Use | None:
        if not takes(arguments, None, None) or (by_value and not arguments[1].type.is_ordered):
            return None
        most = _count_in(arguments[0], name, 1, MAX_VALUES)
        return _listed(
            Keeping(accumulator, _feed_known if by_value else _feed_all, (), (most,)), arguments[1], trees[1]
        )


_choosing("firstn", "A list of x in the first n rows.", sequences.First, by_value=False)
_choosing("lastn", "A list of x in the last n rows, oldest first.", sequences.Last, by_value=False)
_choosing("minn", "A list of the n least values, least first.", sequences.Lowest, by_value=True)
_choosing("maxn", "A list of the n greatest values, greatest first.", sequences.Highest, by_value=True)
