"""One SELECT. Its names are resolved first and its operators added after, as a subquery's must be."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from headrace.languages.cql import tree
from headrace.languages.cql.faults import fault
from headrace.languages.cql.names import Names
from headrace.languages.cql.rows import Rows, named
from headrace.languages.cql.sources import Pairing, Sources, joined
from headrace.languages.cql.subqueries import Inner, Subqueries
from headrace.languages.cql.tables import Table
from headrace.languages.cql.terms import Term, aggregates_in, condition, conjuncts, fresh
from headrace.languages.drafting import Draft
from headrace.values.problems import plural

MAX_COLUMNS = 1000


def checked_names(words: Sequence[tree.Word]) -> list[str]:
    seen: set[str] = set()
    for word in words:
        if word.text in seen:
            raise fault(f"two columns are named `{word.text}`", word.at)
        if len(seen) == MAX_COLUMNS:
            raise fault(f"there may be at most {MAX_COLUMNS:,} columns", word.at)
        seen.add(word.text)
    return [word.text for word in words]


def names_for(words: Sequence[tree.Word], count: int) -> list[str]:
    if len(words) != count:
        raise fault(f"{plural(len(words), 'name')} for a query of {plural(count, 'column')}", words[0].at)
    return checked_names(words)


class Selection:
    def __init__(
        self,
        draft: Draft,
        query: str,
        table_of: Callable[[tree.Query], Table],
        select: tree.Select,
        outer: Names | None,
    ) -> None:
        self._draft, self._query, self._table_of, self._select = draft, query, table_of, select
        self._sources = Sources(draft, query, table_of, select.source)
        self._subqueries = Subqueries(self._inner)
        names = Names(self._sources.tables, subquery=self._subqueries.term, outer=outer)
        self.items, self._aliases = self._resolve_items(names)
        where = condition(names.each_row(select.where, "WHERE")) if select.where else None
        names = replace(names, aliases={alias: t for alias, t in zip(self._aliases, self.items, strict=True) if alias})
        self._keys = [self._resolve_key(names, key) for key in select.group_by]
        self._where = conjuncts(where)
        self._having = conjuncts(condition(names.term(select.having)) if select.having else None)
        self._results = aggregates_in(self._subqueries.reads([*self.items, *self._having]))
        self.borrowed = list(names.borrowed)
        self._grouped = bool(self._keys or self._results)
        if self._having and not self._grouped:
            raise fault("HAVING needs GROUP BY or an aggregate; use WHERE", self._having[0].at)
        self.single = self._sources.single or (self._grouped and not self._keys)

    def rows(self, columns: Sequence[tree.Word] = (), domain: Rows | None = None) -> Rows:
        """A subquery is answered for each row of `domain`, the distinct borrowed values. Those come out first."""
        at, subqueries = self._select.at, self._subqueries
        wanted = names_for(columns, len(self.items)) if columns else self._aliases
        outputs = named([*self.borrowed, *self.items], [*[""] * len(self.borrowed), *wanted])
        keys = [*self.borrowed, *self._keys]
        plan = Pairing(domain, self._sources.plan, at) if domain else self._sources.plan
        early, late = subqueries.apart(self._where)
        read = subqueries.reads([*outputs.values(), *late, *keys, *self._having])
        rows = joined(plan, early, read, None if self._grouped or subqueries else outputs)
        rows = subqueries.attached(rows, late).where(late)
        if self._grouped:
            early, late = subqueries.apart(self._having)
            rows = subqueries.attached(rows, [*keys, *self._results]).group(keys, self._results, at, outputs, early)
            rows = subqueries.attached(rows, late).where(late)
        rows = subqueries.attached(rows, list(outputs.values())).select(outputs, at)
        return rows.distinct(at) if self._select.distinct else rows

    def _resolve_items(self, names: Names) -> tuple[list[Term], list[str]]:
        checked_names([item.alias for item in self._select.items if item.alias])
        terms: list[Term] = []
        aliases = []
        for item in self._select.items:
            value = item.value
            found = (
                names.starred(value)
                if isinstance(value, tree.Reference) and value.column == "*"
                else [names.term(value)]
            )
            terms += found
            aliases += [item.alias.text if item.alias else ""] * len(found)
            if len(terms) > MAX_COLUMNS:
                raise fault(f"there may be at most {MAX_COLUMNS:,} columns", value.at)
        return terms, aliases

    def _resolve_key(self, names: Names, key: tree.Expression) -> Term:
        """A whole number stands for that item of the select list."""
        if not (isinstance(key, tree.Constant) and key.spelling.isdigit()):
            return names.each_row(key, "GROUP BY")
        items = {str(number): item for number, item in enumerate(self.items, 1) if not aggregates_in([item])}
        if key.spelling not in items:
            raise fault("a number in GROUP BY must be the position of a selected column that is no aggregate", key.at)
        return items[key.spelling]

    def _inner(self, query: tree.Query, around: Names) -> Inner:
        if isinstance(query, tree.Select):
            inner = Selection(self._draft, f"{self._query}_Sub", self._table_of, query, around)
            counts = [item.head for item in inner.items] in (["count"], ["count_distinct"])
            counts &= not (query.group_by or query.having)
            return Inner(inner.items, inner.borrowed, inner.single, counts, lambda domain: inner.rows((), domain))
        table = self._table_of(query)
        schema = self._draft.wire(table.source).schema
        fields = {name: fresh(name, type_, query.at) for name, type_ in schema.items()}
        rows = Rows(self._draft, f"{self._query}_Sub", table.source, fields)
        return Inner(list(fields.values()), [], table.single, False, lambda _: rows)
