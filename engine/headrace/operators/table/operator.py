from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from headrace.expressions.checking import Checker
from headrace.expressions.scope import Expression, Scope
from headrace.expressions.syntax import Name, Tree, parse_expression
from headrace.kernel.site import Receiver, Site
from headrace.operators.operator import Entry, Operator, Stage, Surroundings, report_size
from headrace.operators.schemas import declared_schema
from headrace.operators.settings import EXPRESSION, FIELD, FLAG, SCHEMA, TEXT, ListOf, setting
from headrace.operators.table.layout import SERIAL, Index, Layout, column, shared_table, unqualified
from headrace.values.cells import read_text
from headrace.values.problems import FlowError, SettingPath, plural, refuse, unknown, within
from headrace.values.types import Schema
from headrace.values.wires import Wire


@dataclass(frozen=True, kw_only=True)
class Table(Operator):
    entry = Entry(
        "table",
        "Table",
        "state",
        "database-outline",
        "Holds rows for Query operators to read, insert, update and delete. It has no wires: a Query names it.",
        ("query table", "store", "lookup", "reference data", "index", "memory"),
        inputs=(0, 0),
    )

    schema: Mapping[str, str] = setting("Fields", "The name and type of each field.", SCHEMA, tab="Edit Schema")
    primary_key: tuple[str, ...] = setting(
        "Primary key", "No two rows agree in all these fields. With no key, rows may repeat.", ListOf(FIELD), tab="Keys"
    )
    ordered: bool = setting(
        "Keep in key order",
        "Rows come out by primary key, and a range of keys is found quickly. Otherwise they come out as inserted.",
        FLAG,
        tab="Keys",
    )
    indexes: tuple[tuple[str, ...], ...] = setting(
        "Indexes",
        "Each lists fields or expressions by which a Query can find and sort rows quickly.",
        ListOf(ListOf(EXPRESSION)),
        tab="Keys",
    )
    rows: tuple[tuple[str, ...], ...] = setting(
        "Initial rows", "What it holds at the start: a value for each field.", ListOf(ListOf(TEXT)), tab="Initial Rows"
    )

    def output_labels(self) -> tuple[str, ...]:
        return ()

    def summary(self) -> str:
        return f"by {', '.join(self.primary_key)}" if self.primary_key else ", ".join(self.schema)

    def scope(self, setting: SettingPath, inputs: Sequence[Wire]) -> Scope:
        with suppress(FlowError):
            return Scope(declared_schema(self.schema))
        return Scope()

    @property  # not cached: a flow is pickled for the compiler, and checked expressions cannot be
    def layout(self) -> Layout:
        if not (schema := declared_schema(self.schema)):
            raise refuse("a table needs at least one field", "schema")
        for number, name in enumerate(self.primary_key):
            if name not in schema:
                raise refuse(unknown("field", name, schema), "primary_key", number)
        if self.ordered and not self.primary_key:
            raise refuse("only a table with a primary key can be kept in key order", "ordered")
        primary = Index(tuple(map(column, self.primary_key)), self.ordered) if self.primary_key else None
        natural = primary.columns if primary and self.ordered else (SERIAL,)
        indexes, computed = [primary] if primary else [], dict[Tree, Expression]()
        for number, texts in enumerate(self.indexes):
            with within("indexes", number):
                if not (checked := _index_columns(texts, schema)):
                    raise refuse("an index needs at least one field or expression")
            computed |= {tree: expression for tree, expression in checked.items() if not isinstance(tree, Name)}
            indexes.append(Index(tuple(dict.fromkeys((*checked, *natural)))))
        return Layout(schema, computed, primary, list(dict.fromkeys(indexes)), natural, self._initial_rows(schema))

    def _initial_rows(self, schema: Schema) -> list[list[Any]]:
        rows: list[list[Any]] = []
        holders: dict[tuple[str, ...], int] = {}
        for number, texts in enumerate(self.rows):
            with within("rows", number):
                if len(texts) != len(schema):
                    raise refuse(f"this row has {plural(len(texts), 'value')} for {plural(len(schema), 'field')}")
                row = {name: read_text(text, type_) for text, (name, type_) in zip(texts, schema.items(), strict=True)}
                key = tuple(repr(row[name] or 0) + str(row[name] is None) for name in self.primary_key)  # -0.0 is 0.0
                if key and holders.setdefault(key, number) != number:
                    raise refuse(f"row {holders[key] + 1} already has this primary key")
            rows.append(list(row.values()))
        return rows

    def check(self, around: Surroundings) -> Stage:
        layout = self.layout

        def build(site: Site) -> Receiver:
            table = shared_table(site.module, site.node, layout)
            site.on_start += filter(None, [table.loading])
            report_size(site, table.store, "row")
            return lambda *_: None

        return Stage((), build)


def _index_columns(texts: Sequence[str], schema: Schema) -> dict[Tree, Expression]:
    checked = {}
    for number, text in enumerate(texts):
        with within(number):
            checked[unqualified(parse_expression(text))] = Checker(Scope(schema, repeatable=True)).field(text)
    return checked
