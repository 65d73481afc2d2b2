"""One registered query: SELECTs, combined and turned into streams."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from headrace.flow.graph import Source
from headrace.languages.cql import tree
from headrace.languages.cql.faults import FollowsFromAnother, fault
from headrace.languages.cql.rows import Rows, as_relation
from headrace.languages.cql.selection import Selection, names_for
from headrace.languages.cql.tables import Table
from headrace.languages.cql.terms import fresh
from headrace.languages.cql.types import family, type_name
from headrace.languages.drafting import Draft
from headrace.operators.difference import Except
from headrace.operators.intersect import Intersect
from headrace.operators.operator import MAX_PORTS, Operator
from headrace.operators.to_stream import ToStream
from headrace.operators.union import Union
from headrace.values.problems import plural, unknown
from headrace.values.types import Schema
from headrace.values.wires import Leaving

_COMBINERS: Mapping[str, type[Union | Except | Intersect]] = {"union": Union, "except": Except, "intersect": Intersect}
_STREAMS = {
    "istream": ToStream(rows="inserted", net=True),
    "dstream": ToStream(rows="deleted", net=True),
    "rstream": ToStream(rows="all", every="tick"),
}


def check_alike(first: tuple[str, Schema], second: tuple[str, Schema], at: int) -> None:
    """Columns are matched by position."""
    (one, ours), (other, theirs) = first, second
    if len(ours) != len(theirs):
        raise fault(f"{one} has {plural(len(ours), 'column')}, but {other} has {len(theirs)}", at)
    for (name, type_), (their_name, their_type) in zip(ours.items(), theirs.items(), strict=True):
        if family(type_) != family(their_type):
            cause = f"`{name}` of {one} is {type_name(type_)}, but `{their_name}` of {other} is {type_name(their_type)}"
            raise fault(cause, at)


@dataclass(frozen=True)
class Queries:
    draft: Draft
    name: str
    tables: Mapping[str, Table | None]  # those registered so far; None for one at fault
    names: Sequence[str]  # of all that the text registers

    def table(self, query: tree.Query, columns: Sequence[tree.Word] = ()) -> Table:
        match query:
            case tree.Word():
                table = self._registered(query)
                return Table(self._renamed(table.source, columns), table.single)
            case tree.Select():
                selection = Selection(self.draft, self.name, self.table, query, None)
                return Table(self._stream_if_growing(selection.rows(columns).source, query.at), selection.single)
            case tree.Combined():
                return Table(self._combined(query, columns))
        source = self.table(query.query, columns).source
        if query.operation == "istream" and not self.draft.wire(source).relation:
            return Table(source)
        relation = as_relation(self.draft, source, query.at)
        return Table(self._add(query.operation, _STREAMS[query.operation], [relation], query.at))

    def _registered(self, word: tree.Word) -> Table:
        if word.text not in self.tables:
            if word.text == self.name:
                raise fault(f"`{word.text}` cannot read itself", word.at)
            if word.text in self.names:
                raise fault(f"`{word.text}` is registered further down; a name must come before its use", word.at)
            raise fault(unknown("stream or relation", word.text, self.tables), word.at)
        if not (table := self.tables[word.text]):
            raise FollowsFromAnother
        return table

    def _stream_if_growing(self, source: Source, at: int) -> Source:
        """The implicit ISTREAM, of a join that no row ever leaves."""
        wire = self.draft.wire(source)
        if wire.relation and wire.leaving == Leaving.NEVER:
            return self._add("istream", ToStream(), [source], at)
        return source

    def _combined(self, query: tree.Combined, columns: Sequence[tree.Word]) -> Source:
        if len(query.parts) > MAX_PORTS:
            raise fault(f"{query.operation.upper()} may combine at most {MAX_PORTS} queries", query.at)
        first, *others = query.parts
        sources = [self.table(first, columns).source]
        schema = self.draft.wire(sources[0]).schema
        for part in others:
            source = self.table(part).source
            theirs = self.draft.wire(source).schema
            check_alike((_label(first, "the first query"), schema), (_label(part, "this one"), theirs), part.at)
            sources.append(self._renamed(source, [tree.Word(name, part.at) for name in schema]))
        return self._add(query.operation, _COMBINERS[query.operation](distinct=query.distinct), sources, query.at)

    def _renamed(self, source: Source, columns: Sequence[tree.Word]) -> Source:
        if not columns:
            return source
        schema, at = self.draft.wire(source).schema, columns[0].at
        fields = {name: fresh(name, type_, at) for name, type_ in schema.items()}
        renamed = dict(zip(names_for(columns, len(schema)), fields.values(), strict=True))
        return Rows(self.draft, self.name, source, fields).select(renamed, at).source

    def _add(self, role: str, operator: Operator, sources: Sequence[Source], at: int) -> Source:
        return self.draft.add(f"{self.name}_{role.title()}", operator, *sources, at=at)


def _label(query: tree.Query, otherwise: str) -> str:
    return f"`{query.text}`" if isinstance(query, tree.Word) else otherwise
