"""The syntax tree of a Siddhi application. `at` is where a part stands in the text; times are milliseconds."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from headrace.values.problems import Problem, Span
from headrace.values.types import Type

Events = Literal["current", "expired", "all"]
LOG = "#log"  # the name of a call that stands among a stream's filters


@dataclass(frozen=True)
class Part:
    at: Span = field(compare=False, repr=False, kw_only=True)


@dataclass(frozen=True)
class Word(Part):
    text: str  # an inner stream's name starts with `#`


@dataclass(frozen=True)
class Constant(Part):
    value: bool | int | float | str
    type: Type


@dataclass(frozen=True)
class Attribute(Part):
    name: str  # blank in `e1[0] is null`
    stream: str = ""
    index: int | None = None  # `e1[last]` is -1, `e1[last - 1]` is -2


@dataclass(frozen=True)
class Call(Part):
    """A function such as `math:abs`, or an operator: `+`, `==`, `and`, `not`, `is null`."""

    name: str
    arguments: tuple[Expression, ...]
    operator: bool = False
    star: bool = False  # as in `count(*)`

    @cached_property
    def depth(self) -> int:
        return 1 + max(map(depth_of, self.arguments), default=0)


@dataclass(frozen=True)
class InTable(Part):
    condition: Expression
    table: Word

    @cached_property
    def depth(self) -> int:
        return 1 + depth_of(self.condition)


Expression = Constant | Attribute | Call | InTable


def depth_of(expression: Expression) -> int:
    return expression.depth if isinstance(expression, Call | InTable) else 0


def walk(*expressions: Expression | None) -> Iterator[Expression]:
    """Each expression and all its parts, outermost first."""
    for expression in filter(None, expressions):
        yield expression
        if isinstance(expression, Call):
            yield from walk(*expression.arguments)
        elif isinstance(expression, InTable):
            yield from walk(expression.condition)


@dataclass(frozen=True)
class Annotation(Part):
    written: str
    elements: tuple[tuple[str, str], ...] = ()  # a key, in small letters or blank, and its value

    @property
    def name(self) -> str:
        """In small letters: `app:name`, `primarykey`."""
        return self.written.lower()

    def value(self, key: str = "") -> str:
        return next((value for name, value in self.elements if name == key), "")


@dataclass(frozen=True)
class Definition(Part):
    kind: Literal["stream", "table", "window"]
    name: Word
    attributes: tuple[tuple[Word, Type], ...]
    annotations: tuple[Annotation, ...]
    window: Call | None = None
    events: Events = "all"


@dataclass(frozen=True)
class Trigger(Part):
    name: Word
    when: int | str  # an interval, a cron schedule, or blank for `at 'start'`


@dataclass(frozen=True)
class Side(Part):
    """`S[filter]#window.length(3)[filter] as alias`: a query's only input, or one side of a join."""

    stream: Word
    filters: tuple[Expression, ...] = ()
    window: Call | None = None
    later_filters: tuple[Expression, ...] = ()
    alias: str = ""
    unidirectional: bool = False

    @property
    def name(self) -> str:
        return self.alias or self.stream.text


@dataclass(frozen=True)
class Join(Part):
    left: Side
    right: Side
    kind: Literal["inner", "left", "right", "full"]
    on: Expression | None


@dataclass(frozen=True)
class Step(Part):
    """`e1=S[filter]<2:4>`"""

    stream: Word
    filters: tuple[Expression, ...] = ()
    alias: str = ""
    count: tuple[int, int | None] | None = None  # the fewest and the most; `*`, `+` and `?` are counts too


@dataclass(frozen=True)
class Absent(Part):
    """`not S[filter] for 5 sec`"""

    step: Step
    wait: int | None


@dataclass(frozen=True)
class Logical(Part):
    operator: Literal["and", "or"]
    left: Step | Absent
    right: Step | Absent


@dataclass(frozen=True)
class Every(Part):
    elements: tuple[Element, ...]


Element = Step | Absent | Logical | Every


@dataclass(frozen=True)
class Pattern(Part):
    elements: tuple[Element, ...]
    sequence: bool
    within: int | None


@dataclass(frozen=True)
class Item(Part):
    name: str
    expression: Expression


@dataclass(frozen=True)
class Selection:
    items: tuple[Item, ...] = ()  # none for `select *`
    group_by: tuple[Attribute, ...] = ()
    having: Expression | None = None
    order_by: tuple[tuple[Attribute, bool], ...] = ()  # true for `desc`
    limit: int | None = None
    offset: int = 0

    @property
    def inputs(self) -> tuple[Expression, ...]:
        """The expressions that are over the query's input."""
        return (*(item.expression for item in self.items), *self.group_by)


@dataclass(frozen=True)
class Rate(Part):
    rows: Literal["all", "first", "last", "snapshot"]
    every: int
    counted: bool  # events, rather than time


@dataclass(frozen=True)
class Action(Part):
    verb: Literal["insert", "delete", "update", "update or insert"]
    target: Word
    events: Events = "current"
    assignments: tuple[tuple[Attribute, Expression], ...] = ()
    on: Expression | None = None


@dataclass(frozen=True)
class Query(Part):
    input: Side | Join | Pattern
    selection: Selection
    rate: Rate | None
    action: Action
    annotations: tuple[Annotation, ...]


@dataclass(frozen=True)
class PartitionKey(Part):
    """`value of S`, or `condition as 'label' or ... of S`."""

    stream: Word
    value: Expression | None
    ranges: tuple[tuple[Expression, str], ...] = ()


@dataclass(frozen=True)
class Partition(Part):
    keys: tuple[PartitionKey, ...]
    queries: tuple[Query, ...]
    annotations: tuple[Annotation, ...]


@dataclass(frozen=True)
class App:
    annotations: tuple[Annotation, ...]
    definitions: tuple[Definition | Trigger, ...]
    statements: tuple[Query | Partition, ...]
    faults: tuple[Problem, ...]  # nothing after a fault of syntax is read
