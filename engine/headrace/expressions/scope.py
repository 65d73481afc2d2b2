"""What an expression may name, and what checking it gives."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Any, Literal

from headrace.expressions.syntax import MAX_DEPTH, MEMBER, Call, Name, Tree
from headrace.kernel.code import NO, Code, Value
from headrace.values.problems import refuse
from headrace.values.types import Schema, Type

type FieldKey = str | tuple[str, str]  # a name, or a qualifier and a name
type Fields = Mapping[FieldKey, Value] | Mapping[str, Value]
type Writer = Callable[[Code, Fields, str], Value]
OWN_ROW = ("input", "input1")
_MAX_INLINED = 10_000  # terms


@dataclass(frozen=True)
class Expression:
    type: Type
    writer: Writer  # the flag that it is given says when the result is not needed, so that nothing may fail
    changes: bool = False  # of a shared name: whether it is a variable
    constant: Any = None  # its raw value, where it is a literal or a constant

    def write(self, code: Code, fields: Fields, skip: str = NO) -> Value:
        return self.writer(code, fields, skip)


_SHARED: ContextVar[Mapping[str, Expression]] = ContextVar("shared")


@contextmanager
def sharing(names: Mapping[str, Expression]) -> Iterator[None]:
    """Give every scope made inside these constants and variables, and under `Name()` each named schema."""
    with _SHARED.set(names):
        yield


@dataclass(frozen=True)
class Earlier:
    """A row of a grid, as the rows below it see it."""

    type: Type | None  # None where it has a value only inside an aggregate function
    tree: Tree
    above: Mapping[str, Earlier]


def row_key(name: str) -> FieldKey:
    return "\0row", name


@dataclass(frozen=True)
class Scope:
    fields: Schema = field(default_factory=dict)  # also as `input.x`
    sides: Mapping[str, Schema] = field(default_factory=dict)  # as `side.x`, or bare where only one side has an `x`
    aggregates: bool = False  # whether aggregate functions may be used
    bare: Literal["last", "refused", "row"] = "last"  # what a field then means outside any of them
    repeatable: bool = False  # whether a row must give the same value when it leaves a relation as when it entered
    keys: Schema = field(default_factory=dict)  # of the group, which need no aggregating
    bounds: Mapping[str, Type] = field(default_factory=dict)  # the dimensions that `openval` may name
    shared: Mapping[str, Expression] = field(default_factory=lambda: _SHARED.get({}))  # which any field hides
    earlier: Mapping[str, Earlier] = field(default_factory=dict)  # which hide any field
    row: str = ""  # the name of the grid's row that the expression is in, for an editor
    loops: int = 0  # how many calls that loop it stands within

    def is_row(self, name: str) -> bool:
        """Whether it names a whole input."""
        return name in self.sides or (name in OWN_ROW and bool(self.fields))

    def has_field(self, name: str) -> bool:
        return any(name in schema for schema in (self.fields, self.keys, *self.sides.values()))

    def has_value(self, name: str) -> bool:
        return self.has_field(name) or name in self.earlier or name in self.shared

    def for_each_row(self) -> Scope:
        """Inside an aggregate function."""
        return replace(self, aggregates=False, keys={}, earlier={})

    def inlined(self, tree: Tree) -> Tree:
        """With the expressions of earlier rows in place of their names."""
        terms = count()

        def filled(part: Tree, earlier: Mapping[str, Earlier], depth: int) -> Tree:
            if next(terms) > _MAX_INLINED or depth > MAX_DEPTH:
                raise refuse("this is too large once the rows that it uses are filled in", span=tree.span)
            if isinstance(part, Call):
                part = replace(part, arguments=tuple(filled(each, earlier, depth + 1) for each in part.arguments))
            elif (
                isinstance(part, Name)
                and not self.is_row(part.qualifier)
                and (row := earlier.get(part.qualifier or part.name))
            ):
                whole = filled(row.tree, row.above, depth + 1)
                part = Call(MEMBER, (whole,), part.span, 1, (part.name,)) if part.qualifier else whole
            return part if earlier is self.earlier else replace(part, span=tree.span)

        return filled(tree, self.earlier, 0) if self.earlier else tree
