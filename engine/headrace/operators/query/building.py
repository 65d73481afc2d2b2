"""A Query's part of the kernel."""

from collections.abc import Mapping
from dataclasses import dataclass

from headrace.expressions.aggregates import Use
from headrace.expressions.scope import Expression, FieldKey
from headrace.expressions.summaries import Arguments, Summaries
from headrace.kernel.code import Code, Row, Value, stored
from headrace.kernel.site import Receiver, Site
from headrace.operators.query.finding import ROW_SIDES, Finding
from headrace.operators.query.selection import Selection
from headrace.operators.query.totals import Totals
from headrace.operators.table.layout import shared_table
from headrace.values.types import Schema
from headrace.values.wires import MINUS, PLUS, RESET

type Grid = Mapping[str, Expression]
_DUPLICATE = "the table already has a row with this primary key"


@dataclass(frozen=True)
class Results:
    """What comes out."""

    kept: Schema
    fields: Grid
    groups: Grid
    uses: Mapping[str, Use]
    fallback: Grid | None  # the row that stands in when there is no match; if None, nothing comes out

    @property
    def aggregated(self) -> bool:
        return bool(self.uses or self.groups)


@dataclass(frozen=True)
class CheckedQuery:
    table: str
    operation: str
    finding: Finding
    given: Schema  # the input fields that are needed
    values: Grid | None  # of a new row, if there can be one
    changes: Grid | None  # to an old row, if there can be any
    refuses_duplicates: bool
    descending: bool
    steps: str
    results: Results

    def build(self, site: Site) -> Receiver:
        return _Builder(self, site).receive


class _Builder:
    def __init__(self, query: CheckedQuery, site: Site) -> None:
        self.query, self.site, self.layout, module = query, site, query.finding.layout, site.module
        self.table = shared_table(module, query.table, self.layout)
        given, order = module.record(query.given.values()), module.record(query.finding.order_types)
        selection = Selection(module.program.host, self.table.store, self.table.record, given, order)
        selection.descending = query.descending
        self.state = site.state("selection", selection)
        held = stored(f"{self.state}.input", query.given.values())
        self.given: dict[FieldKey, Value] = {("input", name): v for name, v in zip(query.given, held, strict=True)}
        self.given |= {f"{mark}{name}": self.given["input", name] for name in query.given for mark in ("", "\0")}
        for number in range(len(self.layout.types)):
            setattr(selection.blank, f"n{number}", True)
        self.find = query.finding.finder(site, self.table, selection, self.given)
        site.hears_resets = True
        self.answer = self._answerer()

    def receive(self, code: Code, _: int, row: Row) -> None:
        code.store(f"{self.state}.input", [row.fields[name] for name in self.query.given])
        code.line(f"{self.answer}({row.sign}, {row.time})")

    def _answerer(self) -> str:
        query, state, code = self.query, self.state, self.site.code()
        code.line(self.table.loading or "pass")
        if self.site.inputs[0].resets:
            with code.block("if not sign"):
                self._emit_reset(code)
                code.line("return")
        if query.operation == "insert":
            self._insert(code)
        else:
            code.line(f"if not {code.call(self.find)}: return")
        if query.operation == "update":
            self._update(code)
        elif query.operation == "delete":
            code.line(f"{state}.delete()")
        results = self._results()
        code.line(f"{results}(sign, time)")
        if query.steps == "momentary":
            code.line(f"{results}({MINUS}, clock.now)")
            self._emit_reset(code)
        return code.module.name_of(code.define("sign", "time"))

    def _results(self) -> str:
        code = self.site.code()
        if self.query.results.aggregated:
            self._emit_totals(code)
        else:
            self._emit_rows(code)
        if self.query.steps != "shared":
            code.line(code.call(self.site.step_ender()))
        return code.module.name_of(code.define("sign", "time"))

    def _emit_reset(self, code: Code) -> None:
        """The input's fields say whose rows the mark is for."""
        results, schema = self.query.results, self.site.outputs[0].schema
        fields = {name: code.module.null(type_) for name, type_ in schema.items()}
        fields |= {name: self.given[name] for name in results.kept if name not in {**results.groups, **results.fields}}
        self.site.emit(code, Row(fields, str(RESET), "time"))

    def _row(self, code: Code, grid: Grid, known: Mapping[FieldKey, Value], base: str, record: str) -> None:
        """Store a row: that of `base`, with the grid's fields changed."""
        fields = dict(zip(self.layout.schema, stored(base, self.layout.schema.values()), strict=True))
        self.layout.store(code, record, fields | {name: each.write(code, known) for name, each in grid.items()})

    def _change_found(self, code: Code) -> None:
        assert self.query.changes is not None
        with code.block(f"for number in range({self.state}.count)"):
            code.line(f"found = {self.state}.found[number]")
            code.rests_on("found.old.origin", code.hand)
            known = self.given | self.layout.fields("found.old", *ROW_SIDES)
            self._row(code, self.query.changes, known, "found.old", "found.new")

    def _add_new_row(self, code: Code) -> None:
        code.line(f"{self.state}.add(0)")
        code.line(f"{self.state}.found[0].new.copy({self.table.state}.row)")

    def _insert(self, code: Code) -> None:
        query, state, store = self.query, self.state, self.table.state
        assert query.values is not None
        self._row(code, query.values, self.given, f"{state}.blank", f"{store}.row")
        code.line(f"{state}.begin(1)")
        code.line(f"holder = {store}.holder({store}.row)")
        with code.block("if not holder"):
            self._add_new_row(code)
        if query.refuses_duplicates:
            code.reject_if("holder", _DUPLICATE)
        elif query.changes is not None:
            with code.block("else"):
                code.line(f"{state}.add(holder)")
                self._change_found(code)
        code.reject_if(f"not {state}.write()", _DUPLICATE)

    def _update(self, code: Code) -> None:
        self._change_found(code)
        if self.query.values is not None:
            with code.block(f"if not {self.state}.count"):
                self._row(code, self.query.values, self.given, f"{self.state}.blank", f"{self.table.state}.row")
                self._add_new_row(code)
        code.reject_if(f"not {self.state}.write()", _DUPLICATE)

    def _emitter(self, code: Code, known: Mapping[FieldKey, Value], *parameters: str) -> str:
        results = self.query.results
        fields = {name: known["input", name] for name in results.kept} | {name: known[name] for name in results.groups}
        fields |= {name: expression.write(code, known) for name, expression in results.fields.items()}
        self.site.pass_on(code, Row(fields, "sign" if self.site.outputs[0].relation else str(PLUS), "time"))
        return code.module.name_of(code.define(*parameters, "sign", "time"))

    def _emit_rows(self, code: Code) -> None:
        state, fallback = self.state, self.query.results.fallback
        known = self.given | self.layout.fields("old", *ROW_SIDES) | self.layout.fields("new", "new")
        emitting = self.site.code()
        emitting.rests_on(emitting.hand, *(["old.origin"] if self.query.operation != "insert" else []))
        emit = self._emitter(emitting, known, "old", "new")
        with code.block(f"for number in range({state}.count)"):
            code.line(f"{emit}({state}.found[number].old, {state}.found[number].new, sign, time)")
        if fallback is not None:
            with code.block(f"if not {state}.count"):
                values = [
                    fallback[name].write(code, self.given) if name in fallback else code.module.null(type_)
                    for name, type_ in self.layout.schema.items()
                ]
                code.store(f"{state}.fallback", values)
                code.line(f"{emit}({state}.fallback, {state}.fallback, sign, time)")

    def _emit_totals(self, code: Code) -> None:
        results, module, site = self.query.results, self.site.module, self.site
        arguments = Arguments(module, results.uses)
        summaries = Summaries(module, site.node, results.uses, arguments)
        key_types = [expression.type for expression in results.groups.values()]
        totals = site.state("totals", Totals(module.record(key_types), summaries.blank, arguments.record))
        emitting = site.code()
        emitting.rests_on(emitting.hand)
        known = self.given | dict(zip(results.groups, stored("total.key", key_types), strict=True))
        known.update(summaries.results(emitting, "total.summary", results.uses).items())
        emit = self._emitter(emitting, known, "total")
        code.line(f"{totals}.clear()")
        with code.block(f"for number in range({self.state}.count)"):
            code.line(f"found = {self.state}.found[number]")
            known = self.given | self.layout.fields("found.old", *ROW_SIDES)
            code.rests_on("found.old.origin")
            code.store(f"{totals}.groups.probe", [each.write(code, known) for each in results.groups.values()])
            arguments.store(code, known, f"{totals}.arguments")
            code.line(f"{totals}.add(number + 1)")
        if results.fallback is not None or not results.groups:
            with code.block(f"if not {self.state}.count"):
                code.store(f"{totals}.groups.probe", map(module.null, key_types))
                code.line(f"{totals}.group()")
        with code.block(f"for number in range({totals}.groups.held)"):
            code.line(f"{emit}({totals}.groups.rows[{totals}.order[number]], sign, time)")
