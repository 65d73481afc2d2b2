"""What an expression may name, and what checking it gives."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Literal

from headrace.kernel.code import NO, Code, Value
from headrace.values.types import Schema, Type

FieldKey = str | tuple[str, str]  # a name, or a qualifier and a name
Fields = Mapping[FieldKey, Value] | Mapping[str, Value]
Writer = Callable[[Code, Fields, str], Value]


@dataclass(frozen=True)
class Expression:
    type: Type
    writer: Writer  # the flag that it is given says when the result is not needed, so that nothing may fail
    changes: bool = False  # of a shared name: whether it is a variable

    def write(self, code: Code, fields: Fields, skip: str = NO) -> Value:
        return self.writer(code, fields, skip)


_SHARED: ContextVar[Mapping[str, Expression]] = ContextVar("shared")


@contextmanager
def sharing(names: Mapping[str, Expression]) -> Iterator[None]:
    """Give every scope made inside these constants and variables."""
    token = _SHARED.set(names)
    try:
        yield
    finally:
        _SHARED.reset(token)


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
