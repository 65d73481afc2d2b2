"""One stream of a query, through its filters and its window."""

from collections.abc import Sequence
from dataclasses import replace

from headrace.languages.siddhi import tables
from headrace.languages.siddhi.builder import Builder, Feed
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


def side_feed(builder: Builder, side: Side, feed: Feed | None = None, aggregated: Sequence[Expression] = ()) -> Feed:
    """`feed` stands in for the stream, where the caller has read that already."""
    feed = filtered(builder, feed or builder.read(side.stream, side.alias), side.filters)
    if side.window and builder.streams[side.stream.text].window:
        raise refuse(f"`{side.stream.text}` is a window already, and cannot have another", span=side.window.at)
    if side.window:
        feed = windowed(builder, _stamped(builder, feed, aggregated), side.window)
    return filtered(builder, feed, side.later_filters)


def _stamped(builder: Builder, feed: Feed, aggregated: Sequence[Expression]) -> Feed:
    """An aggregator must take back the very value that it was given, however the clock has moved."""
    calls = (part for part in walk(*aggregated) if isinstance(part, Call) and part.name in _CLOCK_READINGS)
    if not (names := {call: builder.fresh_field("entered") for call in calls}):
        return feed
    stamp = Map(fields={name: value(call, feed.names).text for call, name in names.items()})
    feed = builder.then(feed, "Stamp", stamp, aggregated[0].at)
    return replace(feed, on_entry={call: Term(name, LONG) for call, name in names.items()})


def _log_message(call: Call) -> str:
    """Of `#log([priority,] [message,] [whether to show the event])`."""
    given = [each.value for each in call.arguments if isinstance(each, Constant)]
    if len(given) < len(call.arguments):
        raise refuse("`#log` takes only constants", span=call.at)
    return " ".join(each for each in given if isinstance(each, str))


def filtered(builder: Builder, feed: Feed, tests: Sequence[Expression]) -> Feed:
    for place, test in enumerate(tests):
        if isinstance(test, Call) and test.name == LOG:
            if feed.relation:
                raise refuse("`#log` is not supported on a named window", span=test.at)
            feed = filtered(builder, feed, tests[:place])
            builder.add("Log", Log(prefix=_log_message(test)), feed.source, at=test.at)
            return filtered(builder, feed, tests[place + 1 :])
    if not tests:
        return feed
    feed = tables.with_lookups(builder, feed, tests)
    return builder.then(feed, "Filter", Filter(predicates=(condition(feed.names, *tests),)), tests[0].at)
