from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from headrace.expressions.aggregates import is_aggregate
from headrace.expressions.checking import Checker
from headrace.expressions.scope import Expression, FieldKey, Scope
from headrace.expressions.syntax import Call, Name, Tree, calls_in, parse_expression, quote_name
from headrace.operators.operator import Entry, Operator, Stage, Surroundings
from headrace.operators.passing import kept_fields
from headrace.operators.query.assigning import assignments
from headrace.operators.query.building import CheckedQuery, Grid, Results
from headrace.operators.query.finding import Finding
from headrace.operators.query.searches import plan_searches
from headrace.operators.settings import EXPRESSION, FLAG, Choice, Keep, ListOf, Named, NodeName, setting
from headrace.operators.table import Table
from headrace.operators.table.layout import Layout, unqualified
from headrace.values.problems import FlowError, SettingPath, refuse, unknown, within
from headrace.values.types import Schema
from headrace.values.wires import Leaving, Wire

_OPERATIONS = Choice({"read": "read", "insert": "insert", "update": "update", "delete": "delete"})
_IF_EXISTS = Choice(
    {"error": "reject the tuple", "ignore": "keep the old row", "overwrite": "replace it", "update": "make the changes"}
)
_IF_MISSING = Choice({"ignore": "do nothing", "insert": "insert the new row"})
_NO_MATCH = Choice({"nothing": "nothing", "nulls": "one tuple, with a row of nulls", "fallback": "the fallback row"})
_STEPS = Choice(
    {
        "shared": "in the step of the tuple",
        "own": "as a step of their own",
        "momentary": "as a relation that they enter and at once leave",
    }
)
_SELECTING, _WRITING = {"operation": ("read", "update", "delete")}, {"operation": ("insert", "update")}
_TABLE_FIELDS = Named(EXPRESSION, ("Table Field", "Expression"))
_ROWS_SHOWN = {"read": ("current",), "insert": ("new", "old"), "update": ("new", "old"), "delete": ("old", "current")}
_OUTPUT = "Output Settings"


@dataclass(frozen=True, kw_only=True)
class Query(Operator):
    entry = Entry(
        "query",
        "Query",
        "state",
        "database-search-outline",
        "Reads, inserts, updates or deletes rows of a Table for each tuple, and sends on what it found.",
        ("lookup", "enrich", "upsert", "write", "store", "top", "select", "exists"),
    )

    table: str = setting("Table", "The Table node to work on.", NodeName(type="table"))
    operation: str = setting("Operation", "What each tuple does to the table.", _OPERATIONS, always_written=True)
    where: str = setting(
        "Where",
        "Which rows, as in current.id == input.id. If blank, all. Keys and indexes are used where they help.",
        EXPRESSION,
        when=_SELECTING,
    )
    order_by: tuple[str, ...] = setting(
        "Order by", "Expressions such as current.price.", ListOf(EXPRESSION), when=_SELECTING
    )
    descending: bool = setting("Descending", "Take the rows in the opposite order.", FLAG, when=_SELECTING)
    limit: str = setting("Limit", "At most this many rows. It may name input fields.", EXPRESSION, when=_SELECTING)
    if_exists: str = setting(
        "If the key exists", "What becomes of a row with the same key.", _IF_EXISTS, when={"operation": ("insert",)}
    )
    if_missing: str = setting(
        "If no row matches", "What an update does when it finds no row.", _IF_MISSING, when={"operation": ("update",)}
    )
    values: Mapping[str, str] = setting(
        "New row",
        "A field that is not listed takes the input field of its name, or else null.",
        _TABLE_FIELDS,
        when=_WRITING,
    )
    changes: Mapping[str, str] = setting(
        "Changes",
        "For a row that is there, as in old.total + input.amount. If none, each input field sets that of its name.",
        _TABLE_FIELDS,
        when=_WRITING,
    )
    keep: str | tuple[str, ...] = setting(
        "Input fields", "Which input fields pass: all, none, or a list.", Keep(), "all", tab=_OUTPUT
    )
    fields: Mapping[str, str] = setting(
        "Output fields",
        "Of input, current (a row read), old and new; a read may aggregate. If none, a read gives the row's fields.",
        Named(EXPRESSION),
        tab=_OUTPUT,
    )
    group_by: Mapping[str, str] = setting(
        "Group by",
        "One tuple for each distinct value among the rows.",
        Named(EXPRESSION),
        tab=_OUTPUT,
        when={"operation": ("read", "delete")},
    )
    no_match: str = setting("Without a match", "What comes out when no row is read or changed.", _NO_MATCH, tab=_OUTPUT)
    fallback: Mapping[str, str] = setting(
        "Fallback row", "Its other fields are null.", _TABLE_FIELDS, tab=_OUTPUT, when={"no_match": ("fallback",)}
    )
    steps: str = setting("Results come", "How the operators that follow see one tuple's results.", _STEPS, tab=_OUTPUT)

    def summary(self) -> str:
        return " ".join(filter(None, [self.operation, self.table, self.where and f"where {self.where}"]))

    def scope(self, setting: SettingPath, inputs: Sequence[Wire]) -> Scope:
        return self._scope(setting, inputs[0].schema if inputs else {}, {})

    def scope_among(self, setting: SettingPath, around: Surroundings) -> Scope:
        with suppress(FlowError, IndexError):
            return self._scope(setting, around.inputs[0].schema, self._layout(around).schema)
        return self.scope(setting, around.inputs)

    def other_sides(self, setting: SettingPath, inputs: Sequence[Wire], ports: Collection[int]) -> list[str]:
        return ["current", "old", "new"]

    def _scope(self, setting: SettingPath, given: Schema, row: Schema) -> Scope:
        rows = {"where": ("current",), "order_by": ("current",), "changes": ("old", "current")}
        rows |= dict.fromkeys(("fields", "group_by"), _ROWS_SHOWN[self.operation])
        scope = Scope(sides={"input": given, **dict.fromkeys(rows.get(str(setting[0]), ()), row)})
        if setting[0] != "fields" or not self._aggregates:
            return scope
        with suppress(FlowError):
            if not self.group_by and Checker(scope).fields("fields", self.fields):  # such as avg of a list
                return scope
        groups = {}
        with suppress(FlowError):
            groups = Checker(scope).fields("group_by", self.group_by)
        plain = {name: type_ for name, type_ in given.items() if name not in row}
        return replace(scope, aggregates=True, keys=plain | {name: each.type for name, each in groups.items()})

    @property
    def _aggregates(self) -> bool:
        with suppress(FlowError):
            trees = map(parse_expression, self.fields.values())
            return self.operation in ("read", "delete") and (bool(self.group_by) or any(map(_has_aggregate, trees)))
        return False

    def _layout(self, around: Surroundings) -> Layout:
        tables = {name: each for name, each in around.operators.items() if isinstance(each, Table)}
        if self.table not in tables:
            cause = unknown("Table", self.table, tables) if self.table else "choose a Table"
            raise refuse(cause if tables else f"{cause}; add one to the flow first", "table")
        return tables[self.table].layout

    def check(self, around: Surroundings) -> Stage:
        (wire,), layout = around.inputs, self._layout(around)
        if wire.relation and self.operation != "read":
            raise refuse(f"only a stream can {self.operation} rows; put a To Stream before it", "from")
        read: set[FieldKey] = set()

        def checker(name: str) -> Checker:
            return Checker(self._scope((name,), wire.schema, layout.schema), read=read)

        results = self._results(wire.schema, layout.schema, checker("fields"), checker("group_by"), checker("fallback"))
        values, changes = self._writes(wire.schema, layout, checker("values"), checker("changes"))
        counts_only = results.aggregated and not results.groups and not any(use.trees for use in results.uses.values())
        finding = self._finding(layout, checker("where"), checker("limit"), counts_only and self.operation == "read")
        needed = {*results.kept, *(key if isinstance(key, str) else key[1] for key in read)}
        given = {name: type_ for name, type_ in wire.schema.items() if name in needed or results.aggregated}
        refusing = self.operation == "insert" and self.if_exists == "error"
        query = CheckedQuery(
            self.table,
            self.operation,
            finding,
            given,
            values,
            changes,
            refusing,
            self.descending,
            self.steps,
            results,
        )
        schema = {**results.kept, **{name: each.type for name, each in {**results.groups, **results.fields}.items()}}
        if self.steps == "momentary":
            if wire.relation:
                raise refuse("a relation's rows leave by themselves, and their results with them", "steps")
            return Stage((Wire(schema, relation=True, leaving=Leaving.UNMATCHED, resets=True),), query.build)
        # The table may change between a row's entering and its leaving.
        leaving = Leaving.UNMATCHED if wire.leaving else Leaving.NEVER
        return Stage((replace(wire, schema=schema, leaving=leaving),), query.build)

    def _finding(self, layout: Layout, of_row: Checker, of_input: Checker, any_order: bool) -> Finding:
        text = self.where if self.where.strip() else "true"
        with within("where"):
            where = of_row.predicate(text)
        order = of_row.each("order_by", self.order_by)
        for place, each in enumerate(order):
            if not each.type.is_ordered:
                raise refuse(f"a {each.type.kind} has no order", "order_by", place)
        with within("limit"):
            limit = of_input.check(self.limit) if self.limit.strip() else None
            if limit and not limit.type.is_integer:
                raise refuse(f"a limit is a whole number, and this is of type {limit.type}")
        trees = [_of_row(parse_expression(each), of_row.scope) for each in self.order_by]
        searches = plan_searches(parse_expression(text), [*trees, *layout.natural_order], layout, of_row.scope)
        return Finding(
            layout, where, searches, order, limit, len(searches) > 1 or not (searches[0].in_order or any_order)
        )

    def _writes(self, given: Schema, layout: Layout, new: Checker, old: Checker) -> tuple[Grid | None, Grid | None]:
        same_names = {name: f"input.{quote_name(name)}" for name in layout.schema if name in given}
        values = changes = None
        if self.operation == "insert" or self.if_missing == "insert":
            values = assignments(new, "values", same_names | dict(self.values), layout.schema)
            if not values:
                raise refuse("no input field has the name of one of the table's: say what a new row holds", "values")
        elif self.values:
            raise refuse("no new row is inserted here: list what an update sets under `changes`", "values")
        if self.operation == "update" or self.if_exists == "update":
            if not (changes := assignments(old, "changes", self.changes or same_names, layout.schema)):
                raise refuse("no input field has the name of one of the table's: say what changes", "changes")
        elif self.changes:
            raise refuse("`changes` apply to an insert only where if_exists is `update`", "changes")
        elif self.if_exists == "overwrite":
            texts = dict.fromkeys(layout.schema, "null") | same_names | dict(self.values)
            changes = assignments(new, "values", texts, layout.schema)
        if self.if_exists != "error" and not layout.primary:
            raise refuse(f"{self.table} has no primary key, so every row is inserted", "if_exists")
        return values, changes

    def _results(
        self, given: Schema, row: Schema, of_fields: Checker, of_groups: Checker, of_input: Checker
    ) -> Results:
        kept, texts = kept_fields(self.keep, given), self.fields
        if not texts and not self.group_by and (self.operation == "read" or not kept):
            side = _ROWS_SHOWN[self.operation][0]
            texts = {f"{side}_{name}" if name in kept else name: f"{side}.{quote_name(name)}" for name in row}
        groups = of_groups.fields("group_by", self.group_by)
        fields = _totals(of_fields, texts) if of_fields.scope.aggregates else of_fields.fields("fields", texts)
        if self.fallback and of_fields.scope.aggregates:
            raise refuse("an aggregated read has no fallback row; use coalesce in its output fields", "fallback")
        fallback = None if self.no_match == "nothing" else assignments(of_input, "fallback", self.fallback, row)
        return Results(kept, fields, groups, of_fields.uses, fallback)


def _has_aggregate(tree: Tree) -> bool:
    return any(map(is_aggregate, calls_in(tree)))


def _totals(checker: Checker, texts: Mapping[str, str]) -> dict[str, Expression]:
    """The input's fields are the same for every row, and are there even when no row is."""
    given = checker.scope.sides["input"]
    checker.fields("fields", texts)
    keys = {**checker.scope.keys, **{f"\0{name}": type_ for name, type_ in given.items()}}
    checker.scope, checker.uses = replace(checker.scope, keys=keys), {}

    def lifted(tree: Tree) -> Tree:
        if isinstance(tree, Call) and not is_aggregate(tree):
            return replace(tree, arguments=tuple(map(lifted, tree.arguments)))
        return Name(f"\0{tree.name}", "", tree.span) if isinstance(tree, Name) and tree.qualifier == "input" else tree

    return checker.fields("fields", texts, rewrite=lifted)


def _of_row(tree: Tree, scope: Scope) -> Tree:
    """As an index would spell it, if it depends on the row alone."""
    (checker := Checker(scope)).tree(tree)
    return tree if any(key[0] == "input" for key in checker.read) else unqualified(tree)
