"""A query in the making: a wire, and the terms that its fields hold. Each method adds operators."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from headrace.expressions.syntax import quote_name
from headrace.flow.graph import Source
from headrace.languages.cql.faults import fault
from headrace.languages.cql.terms import Column, Term, conjunction, spelled
from headrace.languages.drafting import Draft, Origin, unused
from headrace.operators.distinct import Distinct
from headrace.operators.filter import Filter
from headrace.operators.join import Join
from headrace.operators.map import Map
from headrace.operators.operator import Operator
from headrace.operators.relation_aggregate import RelationAggregate
from headrace.operators.window import Window
from headrace.values.types import NULL

Fields = Mapping[str, Term]


def stem_of(term: Term) -> str:
    """A name for a column that was given none: `price`, `count`, `avg_price`."""
    if isinstance(term.head, Column):
        return term.head.name
    if term.is_aggregate:
        return "_".join([term.head, *(a.head.name for a in term.arguments or () if isinstance(a.head, Column))])
    return "value"


def named(terms: Iterable[Term], wanted: Sequence[str] = ()) -> dict[str, Term]:
    """Each under its wanted name or else its own. Columns of one name are told apart by their tables'."""
    pairs = [(term, wanted[index] if wanted else "") for index, term in enumerate(terms)]
    holders: dict[str, set[Term]] = {}
    for term, name in pairs:
        holders.setdefault(name or stem_of(term), set()).add(term)
    fields: dict[str, Term] = {}
    taken = set(wanted)
    for term, name in pairs:
        stem = stem_of(term)
        if not name and isinstance(term.head, Column) and term.head.table and len(holders[stem]) > 1:
            stem = f"{term.head.table}_{stem}"
        taken.add(name := name or unused(stem, taken))
        fields[name] = term
    return fields


def as_relation(draft: Draft, source: Source, at: int) -> Source:
    if draft.wire(source).relation:
        return source
    return draft.add(f"{source.node}_All", Window(by="unbounded"), source, at=at, shared=True)


@dataclass(frozen=True)
class Rows:
    draft: Draft
    query: str  # whose name the operators take
    source: Source
    fields: Fields

    def known(self, prefix: str = "") -> dict[Term, str]:
        return {term: prefix + quote_name(name) for name, term in reversed(list(self.fields.items()))}

    def relabelled(self, terms: Iterable[Term]) -> Rows:
        return replace(self, fields=dict(zip(self.fields, terms, strict=True)))

    def where(self, conditions: Sequence[Term]) -> Rows:
        if not conditions:
            return self
        test = Filter(predicates=(spelled(conjunction(conditions), self.known()),))
        return self._then("Where", test, self.fields, conditions[0].at)

    def select(self, fields: Fields, at: int) -> Rows:
        if list(fields.items()) == list(self.fields.items()):
            return self
        if all(self.fields.get(name) == term for name, term in fields.items()):
            return self._then("Select", Map(keep=tuple(fields)), fields, at)
        return self._then("Select", Map(keep="none", fields=_spelled(fields, self.known())), fields, at)

    def distinct(self, at: int) -> Rows:
        return self._then("Distinct", Distinct(), self.fields, at)

    def join(self, other: Rows, kind: str, conditions: Sequence[Term], fields: Fields, at: int) -> Rows:
        known = self.known("input1.") | other.known("input2.")
        fields = fields or dict([next(iter(self.fields.items()))])  # rows that are only counted still need a field
        predicate = spelled(conjunction(conditions), known) if conditions else ""
        sides = [as_relation(self.draft, side.source, at) for side in (self, other)]
        return self._then(
            "Join", Join(predicate=predicate, kind=kind, fields=_spelled(fields, known)), fields, at, sides
        )

    def group(
        self, keys: Sequence[Term], results: Sequence[Term], at: int, names: Fields, having: Sequence[Term] = ()
    ) -> Rows:
        """A field takes the name that it has in `names`, if that hides no other, so that a Map is seldom needed."""
        wanted = {term: name for name, term in names.items()}
        groups: dict[str, Term] = {}
        for key in dict.fromkeys(keys):
            others = [name for name, term in self.fields.items() if term != key]
            groups[unused(wanted.get(key) or stem_of(key), {*others, *groups})] = key
        fields = dict(groups)
        for result in results:
            fields[unused(wanted.get(result) or stem_of(result), fields)] = result
        operator = RelationAggregate(
            group_by=_spelled(groups, self.known()),
            fields=_spelled({name: term for name, term in fields.items() if name not in groups}, self.known()),
            having=spelled(conjunction(having), replace(self, fields=fields).known()) if having else "",
        )
        return self._then("Groups" if keys else "Totals", operator, fields, at)

    def _then(self, role: str, operator: Operator, fields: Fields, at: int, sources: Sequence[Source] = ()) -> Rows:
        origin = Origin(at, {("fields", name): term.at for name, term in fields.items()})
        source = self.draft.add(f"{self.query}_{role}", operator, *(sources or [self.source]), at=origin)
        return replace(self, source=source, fields=fields)


def _spelled(fields: Fields, known: Mapping[Term, str]) -> dict[str, str]:
    for term in fields.values():
        if term.type == NULL:
            raise fault("say which type of NULL this is, as in CAST(NULL AS INTEGER)", term.at)
    return {name: spelled(term, known) for name, term in fields.items()}
