"""What the names of an expression mean, and CQL's own rules for its operators."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from headrace.languages.cql.faults import fault
from headrace.languages.cql.terms import (
    MAX_DEPTH,
    Column,
    Term,
    aggregates_in,
    applied,
    columns_in,
    condition,
    constant,
    reading,
    repeatable,
)
from headrace.languages.cql.tree import Apply, Constant, Expression, Reference, Subquery
from headrace.values.problems import unknown
from headrace.values.types import NULL


@dataclass(frozen=True)
class Names:
    tables: Mapping[str, Mapping[str, Column]]  # by alias
    clause: str = "SELECT"  # for messages
    subquery: Callable[[Subquery, Names], Term] | None = None  # where one may stand
    aliases: Mapping[str, Term] = field(default_factory=dict)  # of the select list, for names that no table has
    outer: Names | None = None  # of the query just around this one
    borrowed: dict[Term, Column] = field(default_factory=dict)  # the columns of that query that this one reads

    def each_row(self, expression: Expression, clause: str) -> Term:
        term = replace(self, clause=clause).term(expression)
        for aggregate in aggregates_in([term]):
            hint = "; use HAVING" if clause == "WHERE" else ""
            raise fault(
                f"{str(aggregate.head).upper()} is an aggregate, and cannot stand in {clause}{hint}", aggregate.at
            )
        return term

    def term(self, expression: Expression, depth: int = 0) -> Term:
        if depth > MAX_DEPTH:
            raise fault(f"an expression may be nested at most {MAX_DEPTH} deep", expression.at)
        match expression:
            case Constant():
                return constant(expression.spelling, expression.at)
            case Reference():
                return self._reference(expression)
            case Apply():
                return _call(expression, [self.term(each, depth + 1) for each in expression.arguments])
        if not self.subquery:
            raise fault(f"a subquery cannot stand in {self.clause}", expression.at)
        return self.subquery(expression, self)

    def starred(self, star: Reference) -> list[Term]:
        if star.table and star.table not in self.tables:
            raise fault(unknown("table or alias", star.table, self.tables), star.at)
        tables = [self.tables[star.table]] if star.table else self.tables.values()
        return [reading(column, star.at) for columns in tables for column in columns.values()]

    def _reference(self, reference: Reference) -> Term:
        table, name = reference.table, reference.column
        if column := self._find(reference):
            return reading(column, reference.at)
        if not table and name in self.aliases:
            return repeatable(self.aliases[name])
        if self.outer and (column := self.outer._find(reference)):
            self.borrowed.update(columns_in([term := reading(column, reference.at)]))
            return term
        beyond = self.outer and self.outer.outer
        if beyond and beyond._find(reference):
            raise fault(
                f"a subquery can read only the query just around it, and `{reference}` is further out", reference.at
            )
        if table:
            raise fault(unknown("table or alias", table, filter(str.isidentifier, self.tables)), reference.at)
        raise fault(unknown("column", name, (*columns for columns in self.tables.values())), reference.at)

    def _find(self, reference: Reference) -> Column | None:
        table, name = reference.table, reference.column
        if table in self.tables and name not in self.tables[table]:
            raise fault(f"{table} has {unknown('column', name, self.tables[table])}", reference.at)
        found = [columns[name] for alias, columns in self.tables.items() if name in columns and table in ("", alias)]
        if len(found) > 1:
            choices = " or ".join(f"{column.table or '…'}.{name}" for column in found[:4])
            raise fault(f"`{name}` is ambiguous: write {choices}", reference.at)
        return found[0] if found else None


def _call(call: Apply, arguments: Sequence[Term]) -> Term:
    function, at = call.function, call.at
    if function == "/" and all(each.type.is_integer or each.type == NULL for each in arguments):
        function = "div"
    elif function == "||":
        function, arguments = "+", [a if a.type.kind == "string" else applied("string", a, at=at) for a in arguments]
    elif function == "case ==":  # each WHEN repeats the subject
        function, arguments = "==", [repeatable(arguments[0]), arguments[1]]
    elif function == "case":  # a flow's `if` is null where its test is
        test = applied("coalesce", condition(arguments[0]), constant("false", at), at=at)
        function, arguments = "if", [test, *arguments[1:]]
    term = applied(function, *arguments, at=at)
    for inner in aggregates_in(arguments) if term.is_aggregate else ():
        raise fault("an aggregate cannot stand inside another; put the inner one in a view", inner.at)
    return term
