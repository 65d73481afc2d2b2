"""Patterns and sequences."""

from headrace.languages.siddhi.builder import Builder, Feed
from headrace.languages.siddhi.tree import Pattern, Query
from headrace.values.problems import refuse


def pattern_feed(builder: Builder, query: Query, pattern: Pattern) -> Feed:
    """The matches, each a step of its own. Inside a partition they carry the field `builder.key`."""
    raise refuse("patterns and sequences are not supported", span=pattern.at)
