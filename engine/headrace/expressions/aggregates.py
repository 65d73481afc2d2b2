"""The catalogue of aggregate functions. The modules of `library` fill it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from headrace.expressions.bags import Bag
from headrace.expressions.functions import FUNCTIONS, fits
from headrace.expressions.scope import Expression
from headrace.expressions.syntax import Call, Tree
from headrace.kernel.code import Code, Value, either
from headrace.values.types import NULL, Type

ARRIVAL = "arrival"  # in `Summary.add`, the row's number
type Feed = Callable[[Sequence[Value]], tuple[str, str]]  # when to skip a row, and the arguments of `add`


@dataclass(frozen=True)
class Keeping:
    """How one accumulator is made and fed. Uses with equal keepings and arguments share it."""

    accumulator: type
    feed: Feed
    holds: tuple[Type, ...] = ()  # whose zeros the accumulator is made with
    sizes: tuple[int, ...] = ()  # and then these


@dataclass(frozen=True)
class Use:
    type: Type
    keeping: Keeping
    arguments: tuple[Expression, ...]
    trees: tuple[Tree, ...]
    read: Callable[[Code, str, str], Value]  # given the accumulator and, for a bag, its `Bags`
    lasting: bool = False  # whether rows that have left a relation still count
    sequential: bool = False  # whether it merges only with the rows just before or after its own

    @property
    def is_bag(self) -> bool:
        return self.keeping.accumulator is Bag


type Rule = Callable[[Sequence[Expression], Sequence[Tree]], Use | None]


@dataclass(frozen=True)
class Aggregation:
    signature: str
    help: str
    rule: Rule


AGGREGATES: dict[str, Aggregation] = {}


def is_aggregate(tree: Call) -> bool:
    """With several arguments, `min` and `max` are ordinary functions."""
    return tree.function in AGGREGATES and not (tree.function in FUNCTIONS and len(tree.arguments) > 1)


def aggregation(signature: str, help_: str) -> Callable[[Rule], Rule]:
    def declare(rule: Rule) -> Rule:
        AGGREGATES[signature.partition("(")[0]] = Aggregation(signature, help_, rule)
        return rule

    return declare


def takes(arguments: Sequence[Expression], *wanted: Type | None) -> bool:
    """None stands for any type."""
    return len(arguments) == len(wanted) and all(
        fits(argument.type, type_) if type_ else argument.type != NULL
        for argument, type_ in zip(arguments, wanted, strict=True)
    )


def result_of(code: Code, type_: Type, source: str, empty: str) -> Value:
    null = code.let(empty)
    return Value(code.let(f"{code.module.zero(type_)} if {null} else {source}"), null, type_)


def as_they_are(values: Sequence[Value]) -> tuple[str, str]:
    return either(*(value.null for value in values)), ", ".join(value.code for value in values)


def as_doubles(values: Sequence[Value]) -> tuple[str, str]:
    return as_they_are(values)[0], ", ".join(f"float({value.code})" for value in values)
