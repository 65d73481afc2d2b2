"""Expressions whose names are resolved and whose types are known, and their text in a flow."""

from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import reduce

from headrace.expressions.aggregates import AGGREGATES
from headrace.expressions.checking import Checker
from headrace.expressions.functions import FUNCTIONS, fits
from headrace.expressions.scope import Scope
from headrace.expressions.syntax import Call, Literal, Name, Tree, parse_expression
from headrace.languages.cql.faults import fault
from headrace.languages.cql.types import type_name
from headrace.values.problems import FlowError, within
from headrace.values.types import BOOL, Type

MAX_DEPTH = 150
_BINDING = {"if": 0, "or": 1, "and": 2, "not": 3, "+": 6, "-": 6, "*": 7, "/": 7, "%": 7}
_BINDING |= dict.fromkeys(("==", "!=", "<", "<=", ">", ">=", "in", "between"), 4)
_SIGNED, _ATOM = 8, 9
_AS_WRITTEN = {"==": "=", "!=": "<>", "if": "CASE"}


@dataclass(frozen=True, eq=False)
class Column:
    """Of one mention of a table, or of a subquery's result. It equals only itself."""

    table: str
    name: str
    type: Type


@dataclass(frozen=True)
class Term:
    head: Column | str  # a column, a constant's spelling, or a function
    arguments: tuple[Term, ...] | None  # None for a column or a constant
    type: Type
    at: int = field(compare=False)
    depth: int = field(default=0, compare=False)
    size: int = field(default=1, compare=False)

    @property
    def is_aggregate(self) -> bool:
        if self.arguments is None:
            return False
        return self.head in AGGREGATES and not (self.head in FUNCTIONS and len(self.arguments) > 1)

    def walk(self, known: Container[Term] = ()) -> Iterator[Term]:
        """Itself and its parts, short of those that are known."""
        stack = [self]
        while stack:
            if (term := stack.pop()) not in known:
                yield term
                stack += reversed(term.arguments or ())


def reading(column: Column, at: int) -> Term:
    return Term(column, None, column.type, at)


def fresh(name: str, type_: Type, at: int) -> Term:
    """A reading of a new column, which is of no table."""
    return reading(Column("", name, type_), at)


def columns_in(terms: Iterable[Term]) -> dict[Term, Column]:
    return {part: part.head for term in terms for part in term.walk() if isinstance(part.head, Column)}


def aggregates_in(terms: Iterable[Term]) -> list[Term]:
    return list(dict.fromkeys(part for term in terms for part in term.walk() if part.is_aggregate))


def constant(spelling: str, at: int) -> Term:
    with within(span=(at, at)):
        return Term(spelling, None, Checker(Scope()).check(spelling).type, at)


def applied(function: str, *arguments: Term, at: int) -> Term:
    """The flow's checker gives the type, of the call alone."""
    depth = 1 + max((argument.depth for argument in arguments), default=0)
    if depth > MAX_DEPTH:
        raise fault(f"an expression may be nested at most {MAX_DEPTH} deep", at)
    fields = {str(index): argument.type for index, argument in enumerate(arguments)}
    call = Call(function, tuple(_stand_in(str(index), each) for index, each in enumerate(arguments)), (at, at), 1)
    try:
        type_ = Checker(Scope(fields, aggregates=True, keys=fields)).tree(call).type
    except FlowError as error:
        raise fault(_mismatch(function, arguments, str(error.problems[0].message)), at) from None
    return Term(function, arguments, type_, at, depth, 1 + sum(argument.size for argument in arguments))


def _stand_in(name: str, term: Term) -> Tree:
    if term.arguments is None and isinstance(term.head, str):
        literal = parse_expression(term.head)
        assert isinstance(literal, Literal)
        return literal
    return Name(name, "", (term.at, term.at))


def _mismatch(function: str, arguments: Sequence[Term], cause: str) -> str:
    if function == "if":
        return f"the results of this CASE differ: {' and '.join(map(described, arguments[1:]))}"
    if "cannot take" not in cause:
        return cause
    hint = cause.partition("; ")[2]
    given = " and ".join(map(described, arguments[:4])) or "nothing"
    return f"`{_AS_WRITTEN.get(function, function.upper())}` cannot take {given}" + (f"; {hint}" if hint else "")


def described(term: Term) -> str:
    return f"`{term.head.name}` ({type_name(term.type)})" if isinstance(term.head, Column) else type_name(term.type)


def condition(term: Term) -> Term:
    if not fits(term.type, BOOL):
        raise fault(f"a condition must be true or false, and this is {described(term)}", term.at)
    return term


def repeatable(term: Term) -> Term:
    """For one that the translation writes out more than once, which nesting would multiply."""
    if term.size > 200:
        raise fault("this expression is too large to be compared so; compute it in a view first", term.at)
    return term


def conjuncts(term: Term | None) -> list[Term]:
    if term and term.head == "and":
        return [*conjuncts(argument) for argument in term.arguments or ()]
    return [term] if term else []


def conjunction(terms: Sequence[Term]) -> Term:
    return reduce(lambda a, b: applied("and", a, b, at=a.at), terms)


def spelled(term: Term, known: Mapping[Term, str], least: int = 0) -> str:
    """As a flow's expression, in brackets if it binds less tightly than `least`."""
    if term in known:
        return known[term]
    if isinstance(term.head, Column):
        raise fault(f"`{term.head.name}` is neither in GROUP BY nor inside an aggregate function", term.at)
    if term.arguments is None:
        return term.head
    function, arguments = term.head, term.arguments
    binding = _SIGNED if function in "+-" and len(arguments) == 1 else _BINDING.get(function, _ATOM)
    tighter = 0 if binding == _ATOM else binding + 1
    chains = binding in (1, 2, 6, 7)
    parts = [spelled(each, known, binding if chains and not n else tighter) for n, each in enumerate(arguments)]
    if binding == _ATOM:
        text = f"{function}({', '.join(parts)})"
    elif function == "if":
        text = "if {} then {} else {}".format(*parts)
    elif function == "between":
        text = "{} between {} and {}".format(*parts)
    elif function == "in":
        text = f"{parts[0]} in [{', '.join(parts[1:])}]"
    elif len(parts) == 1:
        text = f"not {parts[0]}" if function == "not" else function + parts[0]
    else:
        text = f" {function} ".join(parts)
    return f"({text})" if binding < least else text
