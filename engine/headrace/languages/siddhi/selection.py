"""From `select` to the output rate."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from itertools import takewhile

from headrace.expressions.syntax import quote_name
from headrace.languages.siddhi import tables
from headrace.languages.siddhi.builder import KINDS, Builder, Pipe, amount, plain_pipe
from headrace.languages.siddhi.expressions import aggregates, condition, value
from headrace.languages.siddhi.inputs import filtered
from headrace.languages.siddhi.terms import Names, Term, applied, fields_of, names_of
from headrace.languages.siddhi.tree import Call, Events, Expression, InTable, Item, Query, Rate, Side, walk
from headrace.languages.siddhi.types import OBJECT
from headrace.operators.filter import Filter
from headrace.operators.map import Map
from headrace.operators.operator import Operator
from headrace.operators.output_rate import OutputRate
from headrace.operators.relation_aggregate import RelationAggregate
from headrace.operators.to_stream import ToStream
from headrace.operators.top import Top
from headrace.values.problems import refuse


def events_wanted(query: Query) -> Events:
    """A snapshot has to see rows leave."""
    return "all" if query.rate and query.rate.rows == "snapshot" else query.action.events


def selected(builder: Builder, pipe: Pipe, query: Query) -> Pipe:
    """The query's output, as a stream. It keeps the partition's key only on its way to an inner stream."""
    return _Select(builder, query, tables.with_lookups(builder, pipe, query.selection.inputs)).translated()


@dataclass
class _Select:
    builder: Builder
    query: Query
    pipe: Pipe
    hidden: dict[str, str] = field(default_factory=dict)  # fields that only the steps after `select` need

    def translated(self) -> Pipe:
        query, rate, key = self.query, self.query.rate, self.pipe.key
        snapshot = rate is not None and rate.rows == "snapshot"
        if snapshot and query.action.events == "expired":
            raise refuse("a snapshot has no expired events", span=query.action.at)
        contents = snapshot and self.pipe.relation
        keeps_key = key if query.action.target.text.startswith("#") else ""
        if keeps_key or (key and rate and not contents):
            self.hidden[key] = key
        groups = self._rate_groups() if rate and rate.rows != "all" and not contents else ()
        if query.selection.group_by or aggregates(query):
            self._aggregate(contents=contents)
        else:
            self._project(contents=contents)
        if rate and contents:
            self._then("Snapshot", ToStream(rows="all", every=amount(rate.every), from_start=True), rate)
        self._order()
        if rate and not contents:
            self._limit_rate(rate, groups)
        kept = (*self.pipe.schema, *filter(None, [keeps_key]))
        if self.hidden.keys() - kept or self.pipe.names.known:
            self._then("Fields", Map(keep=kept), query)
        return plain_pipe(self.pipe.source, self.pipe.schema, key=keeps_key)

    def _then(self, role: str, operator: Operator, part: Query | Rate) -> None:
        self.pipe = self.builder.then(self.pipe, role, operator, part.at)

    def _rate_groups(self) -> tuple[str, ...]:
        """The `group by` attributes, which need not be selected."""
        texts = [self.pipe.names.find(each).text for each in self.query.selection.group_by]
        names = tuple(self.builder.fresh_name("group_key") for _ in texts)
        self.hidden |= zip(names, texts, strict=True)
        return names

    def _outputs(self, bare: Names) -> dict[str, Term]:
        items, outputs = self.query.selection.items, {}
        aggregated = replace(self.pipe.names, known={**self.pipe.names.known, **self.pipe.on_entry})
        named = [(item.name, value(self._untouched(item), bare, aggregated), item.at) for item in items]
        for name, term, at in named or [(name, term, self.query.input.at) for name, term in bare.everything]:
            if name in outputs:
                raise refuse(f"two output attributes are named `{name}`: rename one with `as`", span=at)
            outputs[name] = term
        return outputs

    def _untouched(self, item: Item) -> Expression:
        """`cast` only declares a type, so its value goes out as it is, unless the target demands that type."""
        expression, target = item.expression, self.query.action.target.text
        known = target in self.builder.streams or target in self.builder.tables
        if isinstance(expression, Call) and expression.name == "cast" and not known:
            value(expression, self.pipe.names, self.pipe.names)
            if value(expression.arguments[0], self.pipe.names, self.pipe.names).type != OBJECT:
                return expression.arguments[0]
        return expression

    def _now_holds(self, outputs: Mapping[str, Term]) -> None:
        self.pipe = plain_pipe(self.pipe.source, {name: term.type for name, term in outputs.items()}, key=self.pipe.key)

    def _fields(self, outputs: Mapping[str, Term]) -> dict[str, str]:
        return {name: term.text for name, term in outputs.items()} | self.hidden

    @property
    def _sorts_runs(self) -> bool:
        """Expired and current rows are sorted apart, so they keep their signs until then."""
        return self.pipe.relation and self.query.action.events == "all" and bool(self.query.selection.order_by)

    def _project(self, *, contents: bool) -> None:
        query, pipe = self.query, self.pipe
        outputs = self._outputs(pipe.names)
        if not pipe.relation and query.action.events == "expired":
            self._then("NeverExpires", Filter(predicates=("false",)), query)
        elif pipe.relation and not contents:
            self._then("Events", ToStream(rows=KINDS[query.action.events], keep_signs=self._sorts_runs), query)
        fields = self._fields(outputs)
        kept = tuple(takewhile(lambda name: fields[name] == quote_name(name), fields))
        as_it_is = isinstance(query.input, Side) and kept == tuple(fields) == tuple(pipe.schema)
        if not as_it_is or pipe.key or pipe.names.known or not self.builder.owns(self.pipe.source):
            computed = {name: text for name, text in fields.items() if name not in kept}
            self._then("Select", Map(keep=kept or "none", fields=computed), query)
        self._now_holds(outputs)
        self.pipe = filtered(self.builder, self.pipe, [*filter(None, [query.selection.having])])

    def _aggregate(self, *, contents: bool) -> None:
        query, names, having = self.query, self.pipe.names, self.query.selection.having
        outputs = self._outputs(_latest(names) if contents else names)
        fields = self._fields(outputs)
        if contents:
            fields |= {name: f"lastval({text})" for name, text in self.hidden.items()}
        keys = [*(self.pipe.keys if contents else ()), *(names.find(each).text for each in query.selection.group_by)]
        groups = {text if text.isidentifier() else self.builder.fresh_name("group_key"): text for text in keys}
        shown = list(fields.items())[: len(groups)] == list(groups.items())
        looks_up = any(isinstance(part, InTable) for part in walk(having))
        visible = names_of({"": fields_of({name: term.type for name, term in outputs.items()})})
        operator = RelationAggregate(
            group_by=groups,
            hide_group=not shown,
            fields={name: text for name, text in fields.items() if not (shown and name in groups)},
            having=condition(visible, having, aggregated=names_of({"": outputs})) if having and not looks_up else "",
        )
        if not contents:
            emits = KINDS[query.action.events]
            operator = replace(operator, emits=emits, keep_signs=self._sorts_runs, partition_by=self.pipe.keys)
        self._then("Select", operator, query)
        self._now_holds(outputs)
        self.pipe = filtered(self.builder, self.pipe, [having] if having and looks_up else [])

    def _order(self) -> None:
        selection, order = self.query.selection, dict[str, str]()
        for attribute, descending in selection.order_by:
            self.pipe.names.find(attribute)
            order.setdefault(attribute.name, "desc" if descending else "asc")
        if order or selection.limit is not None or selection.offset:
            limit = "" if selection.limit is None else str(selection.limit)
            self._then("Order", Top(order_by=order, limit=limit, offset=str(selection.offset or "")), self.query)

    def _limit_rate(self, rate: Rate, groups: tuple[str, ...]) -> None:
        operator = OutputRate(
            rows="latest" if rate.rows == "snapshot" else rate.rows,
            by="rows" if rate.counted else "time",
            every=str(rate.every) if rate.counted else amount(rate.every),
            group_by=groups,
            partition_by=self.pipe.keys,
        )
        self._then("Rate", operator, rate)


def _latest(names: Names) -> Names:
    """In a group's standing result, a bare attribute is that of its latest row."""

    def latest(term: Term) -> Term:
        return applied("lastval", term.type, term)

    return Names(
        lambda attribute: latest(names.find(attribute)),
        tuple((name, latest(term)) for name, term in names.everything),
        {part: latest(term) for part, term in names.known.items()},
    )
