"""Tokens to an application: its annotations, definitions, queries and partitions."""

from typing import Literal

from headrace.languages.siddhi.parse_expressions import attribute, call, duration, expression
from headrace.languages.siddhi.parse_inputs import query_input
from headrace.languages.siddhi.tokens import Tokens
from headrace.languages.siddhi.tree import (
    Action,
    Annotation,
    App,
    Attribute,
    Definition,
    Events,
    Expression,
    Item,
    Partition,
    PartitionKey,
    Query,
    Rate,
    Selection,
    Trigger,
    Word,
)
from headrace.languages.siddhi.types import TYPES
from headrace.values.problems import FlowError, Problem, refuse, unknown, within
from headrace.values.schedules import Schedule
from headrace.values.types import Type

_EVENTS: dict[str, Events] = {
    "current events": "current",
    "expired events": "expired",
    "all events": "all",
    "events": "current",
}
_OF_APP = ("app:", "plan:")
_KINDS: tuple[Literal["stream", "table", "window"], ...] = ("stream", "table", "window")
_RATES: tuple[Literal["all", "first", "last", "snapshot"], ...] = ("all", "first", "last", "snapshot")
_CHANGES: tuple[Literal["update or insert", "update", "delete"], ...] = ("update or insert", "update", "delete")


def parse(text: str) -> App:
    tokens = Tokens(text)
    of_app: list[Annotation] = []
    definitions: list[Definition | Trigger] = []
    statements: list[Query | Partition] = []
    faults: tuple[Problem, ...] = ()
    try:
        while tokens.peek().kind != "end":
            written = _annotations(tokens)
            of_app += [each for each in written if each.name.startswith(_OF_APP)]
            annotations = tuple(each for each in written if not each.name.startswith(_OF_APP))
            if tokens.sees("define"):
                if statements:
                    raise refuse(
                        f"`{' '.join(tokens.peek(ahead).text for ahead in range(3))}` must come before the first query",
                        span=tokens.peek().at,
                    )
                definitions.append(_definition(tokens, annotations))
            elif tokens.sees("partition"):
                statements.append(_partition(tokens, annotations))
            elif tokens.sees("from"):
                statements.append(_query(tokens, annotations))
            elif annotations or not (tokens.sees(";") or tokens.peek().kind == "end"):
                raise tokens.expected("`define`, `from` or `partition`")
            if tokens.peek().kind != "end":
                tokens.expect(";")
    except FlowError as error:
        faults = error.problems
    return App(tuple(of_app), tuple(definitions), tuple(statements), faults)


def _annotations(tokens: Tokens) -> tuple[Annotation, ...]:
    annotations = []
    while tokens.sees("@"):
        annotations.append(_annotation(tokens))
    return tuple(annotations)


def _annotation(tokens: Tokens) -> Annotation:
    start = tokens.take()
    name = ":".join(word.text for word in tokens.several(tokens.name, ":"))
    parts: tuple[Annotation | tuple[str, str], ...] = ()
    if tokens.accept("(") and not tokens.accept(")"):
        with tokens.nested():
            parts = tokens.several(lambda: _annotation(tokens) if tokens.sees("@") else _element(tokens))
        tokens.expect(")")
    return Annotation(name, tuple(part for part in parts if isinstance(part, tuple)), at=tokens.since(start))


def _element(tokens: Tokens) -> tuple[str, str]:
    if tokens.peek().kind == "text":
        first = tokens.string()
        return (first.lower(), tokens.string()) if tokens.accept("=") else ("", first)
    key = tokens.name().text
    while separator := tokens.choice(".", "-", ":"):
        key += separator + tokens.name().text
    tokens.expect("=")
    return key.lower(), tokens.string()


def _definition(tokens: Tokens, annotations: tuple[Annotation, ...]) -> Definition | Trigger:
    start = tokens.take()
    if other := tokens.choice("aggregation", "function"):
        raise refuse(f"`define {other}` is not supported", span=tokens.since(start))
    if tokens.accept("trigger"):
        if annotations:
            raise refuse(f"`@{annotations[0].written}` is not supported on a trigger", span=annotations[0].at)
        return Trigger(tokens.name(), _schedule(tokens), at=tokens.since(start))
    if not (kind := tokens.choice(*_KINDS)):
        raise tokens.expected("`stream`, `table`, `window` or `trigger`")
    name = tokens.name()
    tokens.expect("(")
    attributes = tokens.several(lambda: (tokens.name("an attribute"), _type(tokens)))
    tokens.expect(")")
    window = call(tokens) if kind == "window" else None
    events = _events(tokens) if window and tokens.accept("output") else "all"
    return Definition(kind, name, attributes, annotations, window, events, at=tokens.since(start))


def _schedule(tokens: Tokens) -> int | str:
    tokens.expect("at")
    if tokens.accept("every"):
        return duration(tokens)
    start = tokens.peek()
    if (text := tokens.string().strip()).lower() == "start":
        return ""
    with within(span=start.at):
        Schedule(text)
    return text


def _type(tokens: Tokens) -> Type:
    word = tokens.name("a type")
    if word.text.lower() not in TYPES:
        raise refuse(unknown("type", word.text, TYPES), span=word.at)
    return TYPES[word.text.lower()]


def _events(tokens: Tokens) -> Events:
    if not (spelling := tokens.choice(*_EVENTS)):
        raise tokens.expected("`current events`, `expired events` or `all events`")
    return _EVENTS[spelling]


def _partition(tokens: Tokens, annotations: tuple[Annotation, ...]) -> Partition:
    start = tokens.take()
    tokens.expect("with", "(")
    keys = tokens.several(lambda: _partition_key(tokens))
    tokens.expect(")", "begin")
    queries: list[Query] = []
    while not (queries and tokens.accept("end")):
        queries.append(_query(tokens, _annotations(tokens)))
        if not tokens.sees("end"):
            tokens.expect(";")
    return Partition(keys, tuple(queries), annotations, at=tokens.since(start))


def _partition_key(tokens: Tokens) -> PartitionKey:
    start, value = tokens.peek(), expression(tokens)
    ranges = []
    if tokens.accept("as"):
        ranges.append((value, tokens.string()))
        while tokens.accept("or"):
            condition = expression(tokens)
            tokens.expect("as")
            ranges.append((condition, tokens.string()))
    tokens.expect("of")
    return PartitionKey(tokens.name(), None if ranges else value, tuple(ranges), at=tokens.since(start))


def _query(tokens: Tokens, annotations: tuple[Annotation, ...]) -> Query:
    start = tokens.peek()
    tokens.expect("from")
    source = query_input(tokens)
    selection = _selection(tokens) if tokens.accept("select") else Selection()
    rate = _rate(tokens) if tokens.sees("output") else None
    return Query(source, selection, rate, _action(tokens), annotations, at=tokens.since(start))


def _selection(tokens: Tokens) -> Selection:
    return Selection(
        () if tokens.accept("*") else tokens.several(lambda: _item(tokens)),
        tokens.several(lambda: attribute(tokens)) if tokens.accept("group", "by") else (),
        expression(tokens) if tokens.accept("having") else None,
        tokens.several(lambda: _sort_key(tokens)) if tokens.accept("order", "by") else (),
        tokens.whole_number() if tokens.accept("limit") else None,
        tokens.whole_number() if tokens.accept("offset") else 0,
    )


def _item(tokens: Tokens) -> Item:
    start, value = tokens.peek(), expression(tokens)
    if tokens.accept("as"):
        return Item(tokens.name().text, value, at=tokens.since(start))
    if not isinstance(value, Attribute):
        raise tokens.expected("`as` and a name for this value")
    return Item(value.name, value, at=value.at)


def _sort_key(tokens: Tokens) -> tuple[Attribute, bool]:
    return attribute(tokens), tokens.choice("asc", "desc") == "desc"


def _rate(tokens: Tokens) -> Rate:
    start = tokens.take()
    rows = tokens.choice(*_RATES) or "all"
    tokens.expect("every")
    counted = rows != "snapshot" and tokens.peek(1).spelling == "events"
    every = tokens.whole_number() if counted else duration(tokens)
    if counted:
        tokens.take()
    return Rate(rows, every, counted, at=tokens.since(start))


def _action(tokens: Tokens) -> Action:
    start = tokens.peek()
    if tokens.accept("insert"):
        events = _EVENTS[tokens.choice(*_EVENTS) or "events"]
        tokens.expect("into")
        return Action("insert", tokens.stream(), events, at=tokens.since(start))
    if tokens.sees("return"):
        raise refuse("`return` is not supported: insert into a stream", span=start.at)
    if not (verb := tokens.choice(*_CHANGES)):
        raise tokens.expected("`insert into`, `update` or `delete`")
    if verb == "update or insert":
        tokens.expect("into")
    table: Word = tokens.name("the name of a table")
    events = _events(tokens) if tokens.accept("for") else "current"
    assignments = tokens.several(lambda: _assignment(tokens)) if verb != "delete" and tokens.accept("set") else ()
    tokens.expect("on")
    return Action(verb, table, events, assignments, expression(tokens), at=tokens.since(start))


def _assignment(tokens: Tokens) -> tuple[Attribute, Expression]:
    target = attribute(tokens)
    tokens.expect("=")
    return target, expression(tokens)
