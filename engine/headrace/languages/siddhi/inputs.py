"""One stream of a query, through its filters and its window."""

from collections.abc import Sequence
from dataclasses import replace

from headrace.languages.siddhi import tables
from headrace.languages.siddhi.builder import Builder, Pipe
from headrace.languages.siddhi.expressions import condition, value
from headrace.languages.siddhi.terms import Term
from headrace.languages.siddhi.tree import LOG, Call, Constant, Expression, Side, walk
from headrace.languages.siddhi.windows import windowed
from headrace.operators.filter import Filter
from headrace.operators.log import Log
from headrace.operators.map import Map
from headrace.values.problems import refuse
from headrace.values.types import LONG

_CLOCK_READINGS = ("eventTimestamp", "currentTimeMillis")


def side_pipe(builder: Builder, side: Side, pipe: Pipe | None = None, aggregated: Sequence[Expression] = ()) -> Pipe:
    """`pipe` stands in for the stream, where the caller has read that already."""
    pipe = filtered(builder, pipe or builder.read(side.stream, side.alias), side.filters)
    if side.window and builder.streams[side.stream.text].window:
        raise refuse(f"`{side.stream.text}` is a window already, and cannot have another", span=side.window.at)
    if side.window:
        pipe = windowed(builder, _stamped(builder, pipe, aggregated), side.window)
    return filtered(builder, pipe, side.later_filters)


def _stamped(builder: Builder, pipe: Pipe, aggregated: Sequence[Expression]) -> Pipe:
    """An aggregator must take back the very value that it was given, however the clock has moved."""
    calls = (part for part in walk(*aggregated) if isinstance(part, Call) and part.name in _CLOCK_READINGS)
    if not (names := {call: builder.fresh_name("entered") for call in calls}):
        return pipe
    stamp = Map(fields={name: value(call, pipe.names).text for call, name in names.items()})
    pipe = builder.then(pipe, "Stamp", stamp, aggregated[0].at)
    return replace(pipe, on_entry={call: Term(name, LONG) for call, name in names.items()})


def _log_message(call: Call) -> str:
    """Of `#log([priority,] [message,] [whether to show the event])`."""
    given = [each.value for each in call.arguments if isinstance(each, Constant)]
    if len(given) < len(call.arguments):
        raise refuse("`#log` takes only constants", span=call.at)
    return " ".join(each for each in given if isinstance(each, str))


def filtered(builder: Builder, pipe: Pipe, tests: Sequence[Expression]) -> Pipe:
    start = 0
    for place, test in enumerate(tests):
        if isinstance(test, Call) and test.name == LOG:
            if pipe.relation:
                raise refuse("`#log` is not supported on a named window", span=test.at)
            pipe, start = _passing_all(builder, pipe, tests[start:place]), place + 1
            builder.add("Log", Log(prefix=_log_message(test)), pipe.source, at=test.at)
    return _passing_all(builder, pipe, tests[start:])


def _passing_all(builder: Builder, pipe: Pipe, tests: Sequence[Expression]) -> Pipe:
    if not tests:
        return pipe
    pipe = tables.with_lookups(builder, pipe, tests)
    return builder.then(pipe, "Filter", Filter(predicates=(condition(pipe.names, *tests),)), tests[0].at)
