"""The everyday aggregate functions. All skip nulls, except `count()` and those that pick a row's value."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from headrace.expressions.accumulators import Greatest, IntegerTotal, Least, Moments, Tally, Total, Weighted
from headrace.expressions.aggregates import (
    AGGREGATES,
    ARRIVAL,
    Feed,
    Keeping,
    Use,
    aggregation,
    as_doubles,
    as_they_are,
    result_of,
    takes,
)
from headrace.expressions.bags import Bag
from headrace.expressions.functions import converted
from headrace.expressions.library import sets
from headrace.expressions.library.arithmetic import divide
from headrace.expressions.library.lenient import wrap_int
from headrace.expressions.scope import Expression
from headrace.expressions.syntax import Tree
from headrace.kernel.code import NO, Code, Value
from headrace.kernel.host_calls import call_host
from headrace.kernel.state import Record, Scratch, Transient, reserve
from headrace.values.times import LONGEST
from headrace.values.types import BOOL, DOUBLE, INTERVAL, LONG, STRING, Type


def _present(values: Sequence[Value]) -> tuple[str, str]:
    return as_they_are(values)[0], ""


def _true(values: Sequence[Value]) -> tuple[str, str]:
    return f"not {values[0].code}", ""


def _count_of(code: Code, held: str, _: str) -> Value:
    return Value(f"{held}.count", NO, LONG)


@aggregation("count([x]) -> long", "The number of rows, or of those where x is not null.")
def _count(arguments: Sequence[Expression], trees: Sequence[Tree]) -> Use | None:
    if not arguments or takes(arguments, None):
        return Use(LONG, Keeping(Tally, _present), tuple(arguments), tuple(trees), _count_of)
    return None


@aggregation("countif(test: bool) -> long", "The number of rows where the test is true.")
def _countif(arguments: Sequence[Expression], trees: Sequence[Tree]) -> Use | None:
    if takes(arguments, BOOL):
        return Use(LONG, Keeping(Tally, _true), (converted(arguments[0], BOOL),), tuple(trees), _count_of)
    return None


@aggregation("count_distinct(x) -> long", "The number of different values.")
def _count_distinct(arguments: Sequence[Expression], trees: Sequence[Tree]) -> Use | None:
    if takes(arguments, None):
        return Use(
            LONG,
            Keeping(Bag, as_they_are),
            tuple(arguments),
            tuple(trees),
            lambda _, bag, __: Value(f"{bag}.nodes", NO, LONG),
        )
    return None


@contextmanager
def _each_distinct(code: Code, bag: str, bags: str) -> Iterator[str]:
    """A loop over the values of a bag."""
    rank = code.let("0")
    with code.block(f"while {rank} < {bags}.size({bag})"):
        node = code.let(f"{bags}.rows[{bags}.nth({bag}, {rank})]")
        yield f"{node}.key.v0"
        code.line(f"{rank} += {node}.copies")


class SetQueue(Transient):
    def __init__(self, record: type[Record]) -> None:
        self.sets = Scratch(record)
        self.taken = self.count = 0

    def push(self) -> Record:
        self.count += 1
        reserve(self.sets, self.count)
        return self.sets[self.count - 1]

    def pop(self) -> Record:
        self.taken += 1
        return self.sets[self.taken - 1]


@aggregation("set_union(set: string) -> string", "The set of all the members of these sets.")
def _set_union(arguments: Sequence[Expression], trees: Sequence[Tree]) -> Use | None:
    def read(code: Code, bag: str, bags: str) -> Value:
        """Sets are joined in pairs, as in a tournament: adding each to the whole would read that over and over."""
        queue = code.module.part(code.node, "sets", SetQueue(code.module.record([STRING])))
        code.line(f"{queue}.taken = {queue}.count = 0")
        code.line(f"{queue}.push().v0 = {code.module.constant(sets.EMPTY)}")
        with _each_distinct(code, bag, bags) as member:
            code.line(f"{queue}.push().v0 = {member}")
        with code.block(f"while {queue}.count - {queue}.taken > 1"):
            pair = [Value(code.let(f"{queue}.pop().v0"), NO, STRING) for _ in range(2)]
            code.line(f"{queue}.push().v0 = {call_host(code, sets.union, pair, STRING, NO).code}")
        return Value(code.let(f"{queue}.pop().v0"), NO, STRING)

    if takes(arguments, None) and takes(arguments, STRING):
        return Use(STRING, Keeping(Bag, as_they_are), tuple(arguments), tuple(trees), read)
    return None


def _total(arguments: Sequence[Expression]) -> Keeping:
    return Keeping(Total if arguments[0].type.is_floating else IntegerTotal, as_they_are)


@aggregation("sum(x)", "The total of numbers or intervals: a long for integers, a double for other numbers.")
def _sum(arguments: Sequence[Expression], trees: Sequence[Tree]) -> Use | None:
    if not takes(arguments, None) or not (arguments[0].type.is_number or arguments[0].type == INTERVAL):
        return None
    given = arguments[0].type
    type_ = LONG if given.is_integer else DOUBLE if given.is_floating else INTERVAL

    def read(code: Code, held: str, _: str) -> Value:
        if type_ != DOUBLE:
            beyond = f"{held}.overflows()" if type_ == LONG else f"abs({held}.total()) > {LONGEST}"
            code.reject_if(beyond, f"overflow: the sum does not fit its type, {type_}")
        return result_of(code, type_, f"{held}.total()" if type_ == DOUBLE else f"{held}.exact()", f"not {held}.count")

    return Use(type_, _total(arguments), tuple(arguments), tuple(trees), read)


@aggregation("wrapping_sum(x: long) -> long", "The total; past the end of a long it wraps round.")
def _wrapping_sum(arguments: Sequence[Expression], trees: Sequence[Tree]) -> Use | None:
    def read(code: Code, held: str, _: str) -> Value:
        total = f"{code.call(wrap_int, f'{held}.high')} * 0x100000000 + {held}.low"
        return result_of(code, LONG, total, f"not {held}.count")

    if takes(arguments, None) and takes(arguments, LONG):
        return Use(LONG, _total(arguments), tuple(arguments), tuple(trees), read)
    return None


@aggregation("avg(x)", "The mean of numbers, as a double, or of times.")
def _avg(arguments: Sequence[Expression], trees: Sequence[Tree]) -> Use | None:
    if not takes(arguments, None) or not (arguments[0].type.is_number or arguments[0].type.is_time):
        return None
    type_ = arguments[0].type if arguments[0].type.is_time else DOUBLE

    def read(code: Code, held: str, _: str) -> Value:
        mean = f"{held}.total() / {held}.count"
        return result_of(code, type_, f"round({mean})" if type_.is_time else mean, f"not {held}.count")

    return Use(type_, _total(arguments), tuple(arguments), tuple(trees), read)


def _of_distinct(name: str, help_: str) -> None:
    """Each result walks through a bag of the values."""

    @aggregation(f"{name}_distinct(x)", help_)
    def rule(arguments: Sequence[Expression], trees: Sequence[Tree]) -> Use | None:
        if not (plain := AGGREGATES[name].rule(arguments, trees)):
            return None

        def read(code: Code, bag: str, bags: str) -> Value:
            total = code.module.part(code.node, "distinct", plain.keeping.accumulator())
            code.line(f"{total}.clear()")
            with _each_distinct(code, bag, bags) as value:
                code.line(f"{total}.add({value})")
            return plain.read(code, total, bags)

        return replace(plain, keeping=Keeping(Bag, as_they_are), read=read)


_of_distinct("sum", "The total of the different values. Its cost grows with their number.")
_of_distinct("avg", "The mean of the different values. Its cost grows with their number.")


@aggregation("vwap(price: double, volume: double) -> double", "The mean price, weighted by volume.")
def _vwap(arguments: Sequence[Expression], trees: Sequence[Tree]) -> Use | None:
    def read(code: Code, held: str, _: str) -> Value:
        mean = code.call(divide, f"{held}.products.total()", f"{held}.weights.total()")
        return result_of(code, DOUBLE, mean, f"not {held}.weights.count")

    if takes(arguments, None, None) and takes(arguments, DOUBLE, DOUBLE):
        return Use(DOUBLE, Keeping(Weighted, as_doubles), tuple(arguments), tuple(trees), read)
    return None


def _spread(name: str, help_: str, *, spare: int, rooted: bool) -> None:
    def read(code: Code, held: str, _: str) -> Value:
        variance = f"{held}.squares / ({held}.count - {spare})"
        return result_of(
            code, DOUBLE, code.call(math.sqrt, variance) if rooted else variance, f"{held}.count <= {spare}"
        )

    @aggregation(f"{name}(x: double) -> double", help_)
    def rule(arguments: Sequence[Expression], trees: Sequence[Tree]) -> Use | None:
        if takes(arguments, None) and takes(arguments, DOUBLE):
            return Use(DOUBLE, Keeping(Moments, as_doubles), tuple(arguments), tuple(trees), read)
        return None


_spread("stdev", "The standard deviation of a sample: null for one value.", spare=1, rooted=True)
_spread("stdevp", "The standard deviation of a population.", spare=0, rooted=True)
_spread("variance", "The variance of a sample: null for one value.", spare=1, rooted=False)
_spread("variancep", "The variance of a population.", spare=0, rooted=False)


def _by_key(values: Sequence[Value]) -> tuple[str, str]:
    return values[0].null, f"{ARRIVAL}, {values[0].code}, {values[-1].code}, {values[-1].null}"


def _by_arrival(values: Sequence[Value]) -> tuple[str, str]:
    return NO, f"{ARRIVAL}, {ARRIVAL}, {values[0].code}, {values[0].null}"


def _by_arrival_if_known(values: Sequence[Value]) -> tuple[str, str]:
    return values[0].null, _by_arrival(values)[1]


def _picking(signature: str, help_: str, accumulator: type, feed: Feed, *wanted: Type | None) -> None:
    @aggregation(signature, help_)
    def rule(arguments: Sequence[Expression], trees: Sequence[Tree]) -> Use | None:
        if not takes(arguments, *wanted) or not takes(arguments[:1], None):
            return None
        key, type_ = arguments[0].type if feed is _by_key else LONG, arguments[-1].type

        def read(code: Code, held: str, _: str) -> Value:
            return result_of(code, type_, f"{held}.value", f"not {held}.arrival or {held}.null")

        keeping = Keeping(accumulator, feed, (key, type_))
        return Use(type_, keeping, tuple(arguments), tuple(trees), read) if key.is_ordered else None


_picking("min(x)", "The least value.", Least, _by_key, None)
_picking("max(x)", "The greatest value.", Greatest, _by_key, None)
_picking("withmin(key, x)", "x in the first row with the least key.", Least, _by_key, None, None)
_picking("withmax(key, x)", "x in the first row with the greatest key.", Greatest, _by_key, None, None)
_picking("firstval(x)", "x in the first row, even if null.", Least, _by_arrival, None)
_picking("lastval(x)", "x in the last row, even if null.", Greatest, _by_arrival, None)
_picking("firstnonnullval(x)", "The first x that is not null.", Least, _by_arrival_if_known, None)
_picking("lastnonnullval(x)", "The last x that is not null.", Greatest, _by_arrival_if_known, None)
_picking("andall(test: bool) -> bool", "Whether the test is true in every row.", Least, _by_key, BOOL)
_picking("orall(test: bool) -> bool", "Whether the test is true in any row.", Greatest, _by_key, BOOL)


def _ever(name: str, word: str) -> None:
    @aggregation(f"{name}_ever(x)", f"The {word} value. In a Relation Aggregate, rows that have left count too.")
    def rule(arguments: Sequence[Expression], trees: Sequence[Tree]) -> Use | None:
        use = AGGREGATES[name].rule(arguments, trees)
        return use and replace(use, lasting=True)


_ever("min", "least")
_ever("max", "greatest")


def _ranked(argument: Expression, tree: Tree, percent: float) -> Use | None:
    def read(code: Code, bag: str, bags: str) -> Value:
        return result_of(code, DOUBLE, f"{bags}.percentile({bag}, {code.module.constant(percent)})", f"not {bag}.root")

    return Use(DOUBLE, Keeping(Bag, as_they_are), (argument,), (tree,), read) if argument.type.is_number else None


@aggregation("median(x: double) -> double", "The middle value, or the mean of the middle two.")
def _median(arguments: Sequence[Expression], trees: Sequence[Tree]) -> Use | None:
    return _ranked(arguments[0], trees[0], 50.0) if len(arguments) == 1 else None


@aggregation("percentile(x: double, percent: double) -> double", "The value below which that share lies, interpolated.")
def _percentile(arguments: Sequence[Expression], trees: Sequence[Tree]) -> Use | None:
    if len(arguments) != 2:
        return None
    percent = arguments[1].constant
    if not (percent is not None and arguments[1].type.is_number and 0 <= percent <= 100):
        raise ValueError("the second argument of percentile is a number from 0 to 100, as in percentile(price, 95)")
    return _ranked(arguments[0], trees[0], float(percent))
