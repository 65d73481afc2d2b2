"""Pieces of a flow's expressions, each with the type that Siddhi gives it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from enum import IntEnum

from headrace.expressions.syntax import quote_name, quote_text
from headrace.languages.siddhi.tree import Attribute, Expression
from headrace.languages.siddhi.types import type_name
from headrace.values.problems import refuse, unknown
from headrace.values.types import BOOL, FLOAT, INT_MAX, INT_MIN, LONG, Schema, Type


class Binding(IntEnum):
    """How tightly a term holds together."""

    CHOICE = 0
    OR = 1
    AND = 2
    NOT = 3
    COMPARISON = 4
    SUM = 5
    PRODUCT = 6
    ATOM = 7


@dataclass(frozen=True)
class Term:
    text: str
    type: Type
    binding: Binding = Binding.ATOM
    null_is_false: bool = False  # it gives null where Siddhi gives false, which is all one to a filter
    never_null: bool = False

    def within(self, binding: int) -> str:
        return self.text if self.binding >= binding else f"({self.text})"

    @property
    def exact(self) -> Term:
        return self.or_else(False) if self.null_is_false else self

    def or_else(self, truth: bool) -> Term:
        return self if self.never_null else Term(f"coalesce({self.text}, {str(truth).lower()})", BOOL, never_null=True)


def applied(function: str, type_: Type, *arguments: Term) -> Term:
    return Term(f"{function}({', '.join(argument.text for argument in arguments)})", type_)


def infix(left: Term, symbol: str, right: Term, type_: Type, binding: Binding) -> Term:
    tighter = binding + (binding == Binding.COMPARISON)
    return Term(f"{left.within(tighter)} {symbol} {right.within(binding + 1)}", type_, binding, type_ == BOOL)


def constant(value: bool | int | float | str, type_: Type) -> Term:
    if isinstance(value, str):
        return Term(quote_text(value), type_)
    text = repr(value).lower()
    if text == str(INT_MIN) and type_ != LONG:  # its digits alone would be a long
        return Term(f"int({text})", type_)
    if type_ == LONG and value < -(2**63) + 1:
        return Term(f"{value + 1} - 1", type_, Binding.SUM)
    if type_ == LONG and INT_MIN <= value <= INT_MAX:
        text += "L"
    return Term(f"float({text})" if type_ == FLOAT else text, type_)


def described(expression: Expression, term: Term) -> str:
    """For a message: its type, and its name if it has one."""
    return (
        f"`{expression.name}` ({type_name(term.type)})" if isinstance(expression, Attribute) else type_name(term.type)
    )


def fields_of(schema: Schema, qualifier: str = "") -> dict[str, Term]:
    """The fields of a row, or of one input of an operator, as in `input1.price`."""
    prefix = f"{quote_name(qualifier)}." if qualifier else ""
    return {name: Term(prefix + quote_name(name), type_) for name, type_ in schema.items()}


@dataclass(frozen=True)
class Names:
    """What an expression's attributes mean at one point of a query."""

    find: Callable[[Attribute], Term]  # raises `FlowError` for one that is not there
    everything: tuple[tuple[str, Term], ...] = ()  # what `*` stands for
    known: Mapping[Expression, Term] = field(default_factory=dict)  # parts computed beforehand, such as `x in T`


def names_of(sides: Mapping[str, Mapping[str, Term]]) -> Names:
    """Attributes by their stream's name. A bare one is of the only side that has it."""

    def find(attribute: Attribute) -> Term:
        name, stream = attribute.name, attribute.stream
        if attribute.index is not None:
            raise refuse(f"`{stream}[...]` picks an event of a pattern, and there is none here", span=attribute.at)
        if stream and stream not in sides:
            raise refuse(unknown("stream", stream, filter(None, sides)), span=attribute.at)
        searched = [stream] if stream else list(sides)
        holders = [side for side in searched if name in sides[side]]
        if len(holders) > 1:
            choices = " or ".join(f"{side}.{name}" for side in holders)
            raise refuse(f"`{name}` is ambiguous: write {choices}", span=attribute.at)
        if not holders:
            known = (*sides[side] for side in searched)
            raise refuse(unknown("attribute", name, known), span=attribute.at)
        return sides[holders[0]][name]

    return Names(find, tuple(*side.items() for side in sides.values()))
