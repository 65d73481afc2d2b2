"""One stream of a query, through its filters and its window."""

from collections.abc import Sequence

from headrace.languages.siddhi import tables
from headrace.languages.siddhi.builder import Builder, Feed
from headrace.languages.siddhi.expressions import condition
from headrace.languages.siddhi.tree import Expression, Side
from headrace.languages.siddhi.windows import windowed
from headrace.operators.filter import Filter
from headrace.values.problems import refuse


def side_feed(builder: Builder, side: Side, feed: Feed | None = None) -> Feed:
    """`feed` stands in for the stream, where the caller has read that already."""
    feed = filtered(builder, feed or builder.read(side.stream, side.alias), side.filters)
    if side.window and builder.streams[side.stream.text].window:
        raise refuse(f"`{side.stream.text}` is a window already, and cannot have another", span=side.window.at)
    return filtered(builder, windowed(builder, feed, side.window) if side.window else feed, side.later_filters)


def filtered(builder: Builder, feed: Feed, tests: Sequence[Expression]) -> Feed:
    if not tests:
        return feed
    feed = tables.with_lookups(builder, feed, tests)
    return builder.then(feed, "Filter", Filter(predicates=(condition(feed.names, *tests),)), tests[0].at)
