"""Subqueries within expressions. Each becomes columns, which a left join attaches to the rows around it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from headrace.languages.cql import tree
from headrace.languages.cql.faults import fault
from headrace.languages.cql.names import Names
from headrace.languages.cql.rows import Rows, named, stem_of
from headrace.languages.cql.terms import Term, applied, columns_in, constant, fresh, repeatable
from headrace.values.problems import plural
from headrace.values.types import Kind

_DECIDING = {"<": ["max"], "<=": ["max"], ">": ["min"], ">=": ["min"], "!=": ["min", "max"]}
_STAND_INS = {Kind.STRING: '""', Kind.BOOL: "false"}


@dataclass
class Inner:
    items: Sequence[Term]
    borrowed: Sequence[Term]  # from the query around it
    single: bool
    counts: bool  # it is a plain COUNT, which is 0 where it has no row
    build: Callable[[Rows | None], Rows]
    _rows: Rows | None = field(default=None, init=False)

    def rows(self, around: Rows, at: int) -> Rows:
        if not self._rows:
            self._rows = self.build(around.select(named(self.borrowed), at).distinct(at) if self.borrowed else None)
        return self._rows


@dataclass(frozen=True)
class _Attachment:
    inner: Inner
    keys: Sequence[Term]  # the inner rows' fields: what is borrowed, under other names
    items: Sequence[Term]
    shape: Callable[[Rows], Rows]  # to at most one row for each outer row: the keys, and then the results
    results: Sequence[Term]
    at: int
    operand: Term | None = None  # which the one result must equal


class Subqueries:
    def __init__(self, resolve: Callable[[tree.Query, Names], Inner]) -> None:
        self._resolve = resolve
        self._attachments: dict[Term, _Attachment] = {}  # by each of its results

    def __bool__(self) -> bool:
        return bool(self._attachments)

    def term(self, subquery: tree.Subquery, names: Names) -> Term:
        inner, at = self._resolve(subquery.query, names), subquery.at
        keys = [fresh(stem_of(term), term.type, at) for term in inner.borrowed]
        items = [fresh(stem_of(term), term.type, at) for term in inner.items]
        if subquery.test == "exists":
            return applied("notnull", self._summary(inner, keys, items, [applied("count", at=at)], at)[0], at=at)
        if len(items) != 1:
            raise fault(f"this subquery must give one column, not {plural(len(items), 'column')}", subquery.query.at)
        if subquery.operand:
            return self._any(repeatable(names.term(subquery.operand)), subquery.test, inner, keys, items[0])
        if not inner.single:
            raise fault("this subquery could hold several rows; use an aggregate such as MAX, or IN, ANY or ALL", at)
        self._attachments[items[0]] = _Attachment(inner, keys, items, lambda rows: rows, items, at)
        return applied("coalesce", items[0], constant("0", at), at=at) if inner.counts else items[0]

    def apart(self, conditions: Sequence[Term]) -> tuple[list[Term], list[Term]]:
        """Those without a subquery, and those with one."""
        late = [each for each in conditions if self._attachments.keys() & columns_in([each]).keys()]
        return [each for each in conditions if each not in late], late

    def reads(self, terms: Sequence[Term]) -> list[Term]:
        """The terms, and what their subqueries need of the same rows."""
        found = list(terms)
        for column in columns_in(terms):
            if each := self._attachments.get(column):
                found += [*each.inner.borrowed, *self.reads([each.operand] if each.operand else [])]
        return found

    def attached(self, rows: Rows, terms: Sequence[Term]) -> Rows:
        for term in terms if self else ():
            for part in term.walk(rows.known()):
                if part in self._attachments and part not in rows.known():
                    rows = self._attach(rows, self._attachments[part])
        return rows

    def _attach(self, rows: Rows, attachment: _Attachment) -> Rows:
        inner, keys, at = attachment.inner, attachment.keys, attachment.at
        on = [*_same(*pair) for pair in zip(inner.borrowed, keys, strict=True)]
        if attachment.operand:
            rows = self.attached(rows, [attachment.operand])
            on.append(applied("==", attachment.operand, attachment.results[0], at=at))
        answers = attachment.shape(inner.rows(rows, at).relabelled([*keys, *attachment.items]))
        fields = named([*rows.fields.values(), *attachment.results], [*rows.fields, *[""] * len(attachment.results)])
        return rows.join(answers.relabelled([*keys, *attachment.results]), "left", on, fields, at)

    def _summary(self, inner: Inner, keys: list[Term], items: list[Term], totals: list[Term], at: int) -> list[Term]:
        results = [fresh(stem_of(total), total.type, at) for total in totals]
        attachment = _Attachment(inner, keys, items, lambda rows: rows.group(keys, totals, at, {}), results, at)
        self._attachments |= dict.fromkeys(results, attachment)
        return results

    def _any(self, operand: Term, comparison: str, inner: Inner, keys: list[Term], value: Term) -> Term:
        """True if some value compares so; or else null if a null took part; or else false."""
        at = operand.at

        def call(function: str, *arguments: Term) -> Term:
            return applied(function, *arguments, at=at)

        call(comparison, operand, value)  # for its complaint about unlike types
        totals = [call("count"), call("count", value), *(call(each, value) for each in _DECIDING.get(comparison, []))]
        count, filled, *extremes = self._summary(inner, keys, [value], totals, at)
        if extremes:
            tests = [call(comparison, operand, extreme) for extreme in extremes]
            found = call("coalesce", call("or", *tests) if tests[1:] else tests[0], constant("false", at))
        else:
            match = fresh("match", value.type, at)
            self._attachments[match] = _Attachment(inner, keys, [value], lambda r: r.distinct(at), [match], at, operand)
            found = call("notnull", match)
        doubtful = call("and", call("notnull", count), call("or", call("isnull", operand), call(">", count, filled)))
        return call("or", found, call("and", doubtful, constant("null", at)))


def _same(a: Term, b: Term) -> list[Term]:
    """Equal or both null, as equalities that a join can index."""
    at = a.at
    stand_in = constant(_STAND_INS.get(a.type.kind, "0"), at)
    stand_in = applied(a.type.kind, stand_in, at=at) if a.type.is_time else stand_in
    return [
        applied("==", *(applied("coalesce", each, stand_in, at=at) for each in (a, b)), at=at),
        applied("==", *(applied("isnull", each, at=at) for each in (a, b)), at=at),
    ]
