"""The flow under construction, and what each of the application's names stands for."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

from headrace.expressions.syntax import quote_name
from headrace.flow.graph import Source
from headrace.languages.drafting import as_name, numbered
from headrace.languages.siddhi.terms import Names, Term, fields_of, names_of
from headrace.languages.siddhi.tree import Definition, Events, Expression, Word
from headrace.languages.siddhi.types import type_name
from headrace.operators.operator import Operator
from headrace.operators.to_stream import ToStream
from headrace.values.problems import Span, refuse, unknown
from headrace.values.types import Schema
from headrace.values.walking import reachable

KINDS = {"current": "inserted", "expired": "deleted", "all": "both"}  # as a flow's settings spell them


@dataclass(frozen=True)
class Pipe:
    """The rows at one point of a query."""

    source: Source
    names: Names
    schema: Schema = field(default_factory=dict)  # where the attributes are plain fields, as a stream's are
    key: str = ""  # inside a partition, the field that holds the key
    relation: bool = False  # whether it has expired rows or reset marks
    on_entry: Mapping[Expression, Term] = field(default_factory=dict)  # clock readings, taken before the window

    @property
    def keys(self) -> tuple[str, ...]:
        """For a `partition_by` setting."""
        return (quote_name(self.key),) if self.key else ()


def plain_pipe(source: Source, schema: Schema, name: str = "", key: str = "", *, relation: bool = False) -> Pipe:
    return Pipe(source, names_of({name: fields_of(schema)}), schema, key, relation)


@dataclass(frozen=True)
class Stream:
    """A stream, a trigger or a named window."""

    schema: Schema
    source: Source
    inlet: str = ""  # the Union that queries insert into
    key: str = ""
    window: bool = False
    relation: bool = False
    events: Events = "all"  # which of a named window's rows its readers get
    defined: bool = True


@dataclass
class Planned:
    """A node. Queries may insert into a stream that earlier ones read, so nothing is checked until all are known."""

    operator: Operator
    sources: list[Source]
    at: Span
    turn: int  # the number of its query: a stream's readers take their turns in this order
    table: str = ""  # the table that it reads or writes


class Builder:
    def __init__(self, text: str) -> None:
        self.nodes: dict[str, Planned] = {}
        self.streams: dict[str, Stream] = {}
        self.tables: dict[str, Definition] = {}
        self.partitioned: Mapping[str, Stream] | None = None  # inside a partition, the streams that it has keys for
        self.words = set(re.findall(r"\w+", text))
        self._untried: dict[str, Iterator[str]] = {}  # by stem
        self.key = self.fresh_name("partition_key")
        self.label = ""  # of the query in hand
        self.turn = 0

    def begin(self, label: str) -> None:
        """Nodes added from now on belong to the next statement, and are named after this."""
        self.label, self.turn = label, self.turn + 1

    def owns(self, source: Source) -> bool:
        return self.nodes[source.node].turn == self.turn

    def fresh_name(self, stem: str) -> str:
        """For a field or a node: one that is nowhere in the text, and has not been given before."""
        untried = self._untried.setdefault(stem, numbered(stem))
        self.words.add(name := next(name for name in untried if name not in self.words))
        return name

    def add(self, role: str, operator: Operator, *sources: Source, at: Span, table: str = "") -> Source:
        """A node named after the query and its role in it. One that uses a table says which."""
        name = self.fresh_name(as_name(self.label + role))
        return self.put(name, operator, *sources, at=at, table=table)

    def put(self, name: str, operator: Operator, *sources: Source, at: Span, table: str = "") -> Source:
        """A node with just this name: that of a stream or a table."""
        self.nodes[name] = Planned(operator, list(sources), at, self.turn, table)
        return Source(name)

    def then(self, pipe: Pipe, role: str, operator: Operator, at: Span, table: str = "") -> Pipe:
        return replace(pipe, source=self.add(role, operator, pipe.source, at=at, table=table))

    def stream(self, name: Word, *, shared: bool = False) -> Stream:
        """Inside a partition it has a key, unless it is a named window and may be `shared` among the keys."""
        if name.text in self.tables:
            raise refuse(f"`{name.text}` is a table: it can be joined, but it brings no events", span=name.at)
        if name.text not in self.streams:
            raise refuse(unknown("stream", name.text, self.streams), span=name.at)
        stream = (self.partitioned or {}).get(name.text, self.streams[name.text])
        if self.partitioned is not None and not stream.key and not (shared and stream.window):
            cause = f"reading `{name.text}` in a partition without a key is not supported: add `... of {name.text}`"
            raise refuse(cause, span=name.at)
        return stream

    def read(self, name: Word, alias: str = "") -> Pipe:
        stream = self.stream(name)
        pipe = plain_pipe(stream.source, stream.schema, alias or name.text, stream.key, relation=stream.relation)
        if stream.relation and stream.events != "all":
            return self.then(pipe, "Events", ToStream(rows=KINDS[stream.events], keep_signs=True), name.at)
        return pipe

    def only(self, pipe: Pipe, events: Events, at: Span) -> Pipe:
        """A relation's rows of that kind, as a stream."""
        if not pipe.relation:
            return pipe
        return replace(self.then(pipe, "Events", ToStream(rows=KINDS[events]), at), relation=False)

    def flows_into(self, upstream: str, downstream: str) -> bool:
        return upstream in reachable([downstream], lambda name: (source.node for source in self.nodes[name].sources))

    @contextmanager
    def whole_or_nothing(self) -> Iterator[None]:
        """A statement at fault leaves no node behind."""
        nodes, streams = len(self.nodes), dict(self.streams)
        try:
            yield
        except Exception:
            while len(self.nodes) > nodes:
                self.nodes.popitem()
            self.streams = streams
            raise


def schema_of(definition: Definition) -> Schema:
    schema = {}
    for name, type_ in definition.attributes:
        if name.text in schema:
            raise refuse(f"`{definition.name.text}` has two attributes named `{name.text}`", span=name.at)
        schema[name.text] = type_
    return schema


def check_same(target: Word, wanted: Schema, given: Schema) -> None:
    """What is inserted must have the target's names, order and types: nothing is widened."""
    if list(wanted.items()) != list(given.items()):
        first, second = (
            ", ".join(f"{name} {type_name(type_)}" for name, type_ in each.items()) for each in (wanted, given)
        )
        raise refuse(f"`{target.text}` has the attributes ({first}), but this query gives ({second})", span=target.at)


def amount(milliseconds: int) -> str:
    """As a flow's settings spell a time."""
    units = {"h": 3_600_000, "min": 60_000, "s": 1000, "ms": 1}
    unit = next(unit for unit, length in units.items() if not milliseconds % length)
    return f"{milliseconds // units[unit]} {unit}" if milliseconds else "0"
