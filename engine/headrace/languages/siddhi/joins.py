"""Joins of streams and windows."""

from collections.abc import Sequence
from dataclasses import replace

from headrace.expressions.syntax import quote_name
from headrace.flow.graph import Source
from headrace.languages.siddhi import tables
from headrace.languages.siddhi.builder import KINDS, Builder, Feed, Stream, plain_feed
from headrace.languages.siddhi.expressions import condition
from headrace.languages.siddhi.inputs import side_feed
from headrace.languages.siddhi.selection import aggregates, events_wanted
from headrace.languages.siddhi.terms import Term, fields_of, names_of
from headrace.languages.siddhi.tree import Attribute, Call, Join, Query, Side, walk
from headrace.operators import join as operators
from headrace.operators.join.building import SIDES
from headrace.operators.map import Map
from headrace.operators.split import Split
from headrace.values.problems import refuse


def join_feed(builder: Builder, query: Query, join: Join) -> Feed:
    sides = (join.left, join.right)
    others = [side for side in sides if side.stream.text not in builder.tables]
    if not others:
        raise refuse("two tables cannot be joined: neither brings events", span=join.at)
    if join.left.name == join.right.name:
        raise refuse(f"both sides are named `{join.left.name}`: rename one with `as`", span=join.right.at)
    if len(others) == 1:
        return tables.table_join(builder, query, join, side_feed(builder, others[0]))
    streams = [builder.stream(side.stream, shared=True) for side in sides]
    triggers = [_triggers(query, join, port, streams) for port in (0, 1)]
    feeds = _feeds(builder, sides, streams, triggers)
    paired = names_of({side.name: fields_of(feeds[port].schema, SIDES[port]) for port, side in enumerate(sides)})
    tests = [" == ".join(f"{side}.{builder.key}" for side in SIDES)] if all(feed.key for feed in feeds) else []
    if join.on:
        tests.append(f"({condition(paired, join.on)})" if tests else condition(paired, join.on))
    fields, terms = _fields(builder, query, sides, feeds)
    operator = operators.Join(
        predicate=" and ".join(tests),
        kind=join.kind,
        fields=fields,
        emits="meetings",
        first_triggers=triggers[0],
        second_triggers=triggers[1],
        remember=aggregates(query) and any(side.unidirectional for side in sides) and "both" in triggers,
    )
    source = builder.add("Join", operator, *(feed.source for feed in feeds), at=join.at)
    return Feed(source, names_of(terms), key=feeds[0].key or feeds[1].key, relation=True)


def _triggers(query: Query, join: Join, port: int, streams: Sequence[Stream]) -> str:
    """Only those of a side's rows whose meetings could show."""
    own, other = (join.right, join.left) if port else (join.left, join.right)
    if own.window and own.window.name == "delay" and not own.unidirectional:
        raise refuse("the window `delay` is supported in a join only on a `unidirectional` side", span=own.window.at)
    finds_rows = other.window or streams[1 - port].window or join.kind in ("full", "right" if port else "left")
    if other.unidirectional or not finds_rows:
        return "none"
    wanted = events_wanted(query)
    if aggregates(query) and (own.window or streams[port].window or wanted == "expired"):
        wanted = "all"
    given = streams[port].events
    return KINDS[wanted] if given in ("all", wanted) else KINDS[given] if wanted == "all" else "none"


def _feeds(builder: Builder, sides: Sequence[Side], streams: Sequence[Stream], triggers: Sequence[str]) -> list[Feed]:
    sources = [stream.source for stream in streams]
    if sources[0] == sources[1]:
        split = builder.add("Sides", Split(), sources[0], at=sides[0].at)
        sources = [split, Source(split.node, 2)]
    feeds = []
    for side, stream, source, trigger in zip(sides, streams, sources, triggers, strict=True):
        feed = plain_feed(source, stream.schema, side.name, stream.key, relation=stream.relation)
        if stream.window and trigger == "none":  # it is up to date before any of its readers runs
            feed = builder.then(feed, "Contents", Map(), side.at)
            builder.nodes[feed.source.node].turn = 0
        feeds.append(side_feed(builder, side, feed))
    return feeds


def _fields(
    builder: Builder, query: Query, sides: Sequence[Side], feeds: Sequence[Feed]
) -> tuple[dict[str, str], dict[str, dict[str, Term]]]:
    """The Join's output fields, which are only those that may be selected, and each side's attributes among them."""
    parts = list(walk(*query.selection.inputs))
    named = {part.name for part in parts if isinstance(part, Attribute)}
    every = not query.selection.items or not named or any(isinstance(part, Call) and part.star for part in parts)
    fields: dict[str, str] = {}
    terms: dict[str, dict[str, Term]] = {side.name: {} for side in sides}
    for port, (side, feed) in enumerate(zip(sides, feeds, strict=True)):
        for name, term in fields_of(feed.schema, SIDES[port]).items():
            field = builder.fresh_field(f"{side.name.lstrip('#')}_{name}") if name in feeds[1 - port].schema else name
            terms[side.name][name] = replace(term, text=quote_name(field))
            if every or name in named:
                fields[field] = term.text
    if keys := [f"{side}.{feed.key}" for side, feed in zip(SIDES, feeds, strict=True) if feed.key]:
        fields[builder.key] = f"coalesce({', '.join(keys)})"
    return fields, terms
