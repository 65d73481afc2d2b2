"""What a query can read: an input, a view or a subquery, perhaps through a window."""

from collections.abc import Mapping
from dataclasses import dataclass

from headrace.expressions.syntax import quote_name
from headrace.flow.graph import Source
from headrace.languages.cql.faults import fault
from headrace.languages.cql.names import Names
from headrace.languages.cql.terms import Column, reading, spelled
from headrace.languages.cql.tree import WindowClause
from headrace.languages.drafting import Draft
from headrace.operators.window import Window


@dataclass(frozen=True)
class Table:
    source: Source
    single: bool = False  # it never holds more than one row


def windowed(draft: Draft, table: Table, clause: WindowClause, name: str, columns: Mapping[str, Column]) -> Table:
    """Equal windows over one stream are one operator."""
    if draft.wire(table.source).relation:
        what = f"`{name}`" if name else "this subquery"
        raise fault(f"{what} is a relation, and only a stream can take a window; ISTREAM makes one of it", clause.at)
    alias = next(iter(columns.values())).table
    names = Names({alias: columns}, outer=Names({name: columns}))  # a key may be qualified by either
    known = {reading(column, 0): quote_name(column.name) for column in columns.values()}
    keys = [names.each_row(key, "PARTITION BY") for key in clause.partition_by]
    if clause.by == "unbounded":
        return table
    window = Window(
        by=clause.by, size=clause.size, slide=clause.slide, partition_by=tuple(spelled(k, known) for k in keys)
    )
    role = {"now": "Now", "rows": "Rows", "time": "Range"}[clause.by] + clause.size.replace(" ", "")
    stem = f"{name or table.source.node}_{role}" + ("Each" if keys else "")
    single = clause.by == "rows" and clause.size == "1" and not keys
    return Table(draft.add(stem, window, table.source, at=clause.at, shared=True), single)
