"""Queries and partitions."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from headrace.expressions.syntax import quote_text
from headrace.languages.siddhi import patterns, tables
from headrace.languages.siddhi.builder import Builder, Pipe, Stream, check_same
from headrace.languages.siddhi.expressions import aggregators_in, condition, value
from headrace.languages.siddhi.inputs import side_pipe
from headrace.languages.siddhi.joins import join_pipe
from headrace.languages.siddhi.selection import selected
from headrace.languages.siddhi.signatures import converted
from headrace.languages.siddhi.terms import Names, Term
from headrace.languages.siddhi.tree import Join, Partition, PartitionKey, Pattern, Query, Word
from headrace.operators import partition as operators
from headrace.operators.union import Union
from headrace.values.problems import refuse
from headrace.values.types import STRING


def add_query(builder: Builder, query: Query) -> Pipe:
    """Gives the query's output."""
    action = query.action
    builder.begin(next((each.value("name") for each in query.annotations), "") or action.target.text.lstrip("#"))
    if isinstance(query.input, Pattern):
        pipe = patterns.pattern_pipe(builder, query, query.input)
    elif isinstance(query.input, Join):
        pipe = join_pipe(builder, query, query.input)
    else:
        pipe = side_pipe(builder, query.input, aggregated=aggregators_in(*query.selection.inputs))
    pipe = selected(builder, pipe, query)
    if action.verb != "insert" or action.target.text in builder.tables:
        tables.write_table(builder, pipe, action)
    else:
        _insert(builder, pipe, action.target)
    return pipe


def _insert(builder: Builder, pipe: Pipe, target: Word) -> None:
    if target.text.startswith("#") and not pipe.key:
        raise refuse(f"`{target.text}` is an inner stream, and belongs inside a partition", span=target.at)
    if target.text not in builder.streams:
        inlet = builder.put(builder.fresh_name(f"{target.text.lstrip('#')}Rows"), Union(), at=target.at)
        builder.streams[target.text] = Stream(pipe.schema, inlet, inlet.node, pipe.key, defined=False)
    stream = builder.streams[target.text]
    if not stream.inlet:
        raise refuse(f"`{target.text}` is a trigger, so nothing can be inserted into it", span=target.at)
    check_same(target, stream.schema, pipe.schema)
    if builder.flows_into(stream.inlet, pipe.source.node):
        raise refuse(f"a loop is not supported: this query's input comes from `{target.text}`", span=target.at)
    builder.nodes[stream.inlet].sources.append(pipe.source)


@contextmanager
def inside(builder: Builder, partition: Partition) -> Iterator[None]:
    """Queries added meanwhile read each stream with its key. Their inner streams end with the partition."""
    builder.begin("")
    pipes, keys = {}, {}
    for key in partition.keys:
        if (name := key.stream.text) in pipes:
            raise refuse(f"this partition already has a key for `{name}`", span=key.at)
        pipes[name] = builder.read(key.stream)
        keys[name] = _key_terms(key, pipes[name].names)
    alike = len({"whole" if terms[0].type.is_integer else terms[0].type for terms in keys.values()}) == 1
    keyed = {}
    for key, (name, pipe) in zip(partition.keys, pipes.items(), strict=True):
        texts = tuple((term if alike else converted(term, STRING)).text for term in keys[name])
        source = builder.add(f"{name}Keys", operators.Partition(keys=texts, field=builder.key), pipe.source, at=key.at)
        keyed[name] = replace(builder.streams[name], source=source, key=builder.key, events="all")
    builder.partitioned = keyed
    try:
        yield
    finally:
        builder.partitioned = None
        builder.streams = {name: stream for name, stream in builder.streams.items() if not stream.key}


def _key_terms(key: PartitionKey, names: Names) -> list[Term]:
    if key.value:
        return [value(key.value, names)]
    return [
        Term(f"if {condition(names, test)} then {quote_text(label)} else null", STRING) for test, label in key.ranges
    ]
