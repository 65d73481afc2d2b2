"""Joins of streams and windows."""

from collections.abc import Sequence
from dataclasses import replace

from headrace.expressions.syntax import quote_name
from headrace.flow.graph import Source
from headrace.languages.siddhi import tables
from headrace.languages.siddhi.builder import KINDS, Builder, Pipe, Stream, plain_pipe
from headrace.languages.siddhi.expressions import aggregates, condition
from headrace.languages.siddhi.inputs import side_pipe
from headrace.languages.siddhi.selection import events_wanted
from headrace.languages.siddhi.terms import Term, fields_of, names_of
from headrace.languages.siddhi.tree import Attribute, Call, Join, Query, Side, walk
from headrace.operators import join as operators
from headrace.operators.join.building import SIDES
from headrace.operators.map import Map
from headrace.operators.split import Split
from headrace.values.problems import refuse


def join_pipe(builder: Builder, query: Query, join: Join) -> Pipe:
    sides = (join.left, join.right)
    others = [side for side in sides if side.stream.text not in builder.tables]
    if not others:
        raise refuse("two tables cannot be joined: neither brings events", span=join.at)
    if join.left.name == join.right.name:
        raise refuse(f"both sides are named `{join.left.name}`: rename one with `as`", span=join.right.at)
    if len(others) == 1:
        return tables.table_join(builder, query, join, side_pipe(builder, others[0]))
    streams = [builder.stream(side.stream, shared=True) for side in sides]
    triggers = [_triggers(query, join, port, streams) for port in (0, 1)]
    pipes = _pipes(builder, sides, streams, triggers)
    paired = names_of({side.name: fields_of(pipes[port].schema, SIDES[port]) for port, side in enumerate(sides)})
    tests = [" == ".join(f"{side}.{builder.key}" for side in SIDES)] if all(pipe.key for pipe in pipes) else []
    if join.on:
        tests.append(f"({condition(paired, join.on)})" if tests else condition(paired, join.on))
    fields, terms = _fields(builder, query, sides, pipes)
    operator = operators.Join(
        predicate=" and ".join(tests),
        kind=join.kind,
        fields=fields,
        emits="meetings",
        first_triggers=triggers[0],
        second_triggers=triggers[1],
        remember=aggregates(query) and any(side.unidirectional for side in sides) and "both" in triggers,
    )
    source = builder.add("Join", operator, *(pipe.source for pipe in pipes), at=join.at)
    return Pipe(source, names_of(terms), key=pipes[0].key or pipes[1].key, relation=True)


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


def _pipes(builder: Builder, sides: Sequence[Side], streams: Sequence[Stream], triggers: Sequence[str]) -> list[Pipe]:
    sources = [stream.source for stream in streams]
    if sources[0] == sources[1]:
        split = builder.add("Sides", Split(), sources[0], at=sides[0].at)
        sources = [split, Source(split.node, 2)]
    pipes = []
    for side, stream, source, trigger in zip(sides, streams, sources, triggers, strict=True):
        pipe = plain_pipe(source, stream.schema, side.name, stream.key, relation=stream.relation)
        if stream.window and trigger == "none":  # it is up to date before any of its readers runs
            pipe = builder.then(pipe, "Contents", Map(), side.at)
            builder.nodes[pipe.source.node].turn = 0
        pipes.append(side_pipe(builder, side, pipe))
    return pipes


def _fields(
    builder: Builder, query: Query, sides: Sequence[Side], pipes: Sequence[Pipe]
) -> tuple[dict[str, str], dict[str, dict[str, Term]]]:
    """The Join's output fields, which are only those that may be selected, and each side's attributes among them."""
    parts = list(walk(*query.selection.inputs))
    named = {part.name for part in parts if isinstance(part, Attribute)}
    every = not query.selection.items or not named or any(isinstance(part, Call) and part.star for part in parts)
    fields: dict[str, str] = {}
    terms: dict[str, dict[str, Term]] = {side.name: {} for side in sides}
    for port, (side, pipe) in enumerate(zip(sides, pipes, strict=True)):
        for name, term in fields_of(pipe.schema, SIDES[port]).items():
            field = builder.fresh_name(f"{side.name.lstrip('#')}_{name}") if name in pipes[1 - port].schema else name
            terms[side.name][name] = replace(term, text=quote_name(field))
            if every or name in named:
                fields[field] = term.text
    if keys := [f"{side}.{pipe.key}" for side, pipe in zip(SIDES, pipes, strict=True) if pipe.key]:
        fields[builder.key] = f"coalesce({', '.join(keys)})"
    return fields, terms
