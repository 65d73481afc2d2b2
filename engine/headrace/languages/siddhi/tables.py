"""Tables: their definitions, joins with them, `in`, and the actions that change them."""

from collections.abc import Sequence

from headrace.languages.siddhi.builder import Builder, Feed
from headrace.languages.siddhi.tree import Action, Definition, Expression, InTable, Join, Query, walk
from headrace.values.problems import refuse


def define_table(builder: Builder, definition: Definition) -> None:
    """Put its node. The caller has checked the name, and lists the definition in `builder.tables`."""
    raise refuse("tables are not supported", span=definition.at)


def table_join(builder: Builder, query: Query, join: Join, feed: Feed) -> Feed:
    """`feed` is the side that is not a table, after its filters and window."""
    raise refuse("tables are not supported", span=join.at)


def with_lookups(builder: Builder, feed: Feed, expressions: Sequence[Expression]) -> Feed:
    """The same rows, whose `names.known` has a term for each `... in T` within the expressions."""
    for part in walk(*expressions):
        if isinstance(part, InTable):
            raise refuse("tables are not supported", span=part.at)
    return feed


def write_table(builder: Builder, feed: Feed, action: Action) -> None:
    """`feed` is a stream of the query's output, of the kinds that the action asks for."""
    raise refuse("tables are not supported", span=action.at)
