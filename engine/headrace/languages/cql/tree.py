"""CQL as it was written. `at` is an offset into the text."""

from dataclasses import dataclass
from typing import Literal

from headrace.values.types import Type


@dataclass(frozen=True)
class Word:
    text: str
    at: int


@dataclass(frozen=True)
class Constant:
    spelling: str  # as a flow's expression has it
    at: int


@dataclass(frozen=True)
class Reference:
    table: str
    column: str  # `*` for all
    at: int

    def __str__(self) -> str:
        return f"{self.table}.{self.column}" if self.table else self.column


@dataclass(frozen=True)
class Apply:
    function: str  # a flow's function or operator, `case` or `case ==`
    arguments: tuple[Expression, ...]
    at: int


@dataclass(frozen=True)
class Subquery:
    """Its one value; whether it has rows; or whether `operand` compares so with any of its values."""

    test: str  # blank, `exists`, or a comparison
    query: Query
    at: int
    operand: Expression | None = None


Expression = Constant | Reference | Apply | Subquery


@dataclass(frozen=True)
class WindowClause:
    by: str  # as the Window operator has it
    at: int
    size: str = ""
    slide: str = ""
    partition_by: tuple[Expression, ...] = ()


@dataclass(frozen=True)
class Mention:
    """A name or a subquery after FROM."""

    of: Query
    window: WindowClause | None
    alias: Word | None
    at: int


@dataclass(frozen=True)
class Joined:
    left: From
    right: From
    at: int
    kind: str = "inner"
    on: Expression | None = None


From = Mention | Joined


@dataclass(frozen=True)
class Item:
    value: Expression
    alias: Word | None


@dataclass(frozen=True)
class Select:
    distinct: bool
    items: tuple[Item, ...]
    source: From
    where: Expression | None
    group_by: tuple[Expression, ...]
    having: Expression | None
    at: int


@dataclass(frozen=True)
class Combined:
    operation: str  # union, except or intersect
    distinct: bool
    parts: tuple[Query, ...]
    at: int


@dataclass(frozen=True)
class Streamed:
    operation: str  # istream, dstream or rstream
    query: Query
    at: int


Query = Word | Select | Combined | Streamed


@dataclass(frozen=True)
class InputStatement:
    name: Word
    relation: bool
    columns: tuple[tuple[Word, Type], ...]
    time_field: Word | None = None


@dataclass(frozen=True)
class QueryStatement:
    name: Word | None
    columns: tuple[Word, ...]
    query: Query
    shown: bool = True
    declared: InputStatement | None = None  # what a script says that its view holds


@dataclass(frozen=True)
class TickStatement:
    amount: Word


@dataclass(frozen=True)
class Statement:
    """One that cannot be parsed has no `body`, but may still have a name."""

    span: tuple[int, int]
    body: InputStatement | QueryStatement | TickStatement | None
    name: Word | None = None
    kind: Literal["input", "query", "tick"] = "query"
    file: Word | None = None  # that a script reads it from or writes it to
