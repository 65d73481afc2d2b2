"""How a Query selects its rows: the checked settings, and their part of the kernel."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from headrace.expressions.scope import Expression, FieldKey
from headrace.kernel.code import NO, Code, Value, either, stored
from headrace.kernel.site import Site
from headrace.kernel.state import NEVER
from headrace.operators.query.searches import Search
from headrace.operators.query.selection import FAILED, FIT, UNFIT, Range, Selection
from headrace.operators.table.layout import Layout, SharedTable
from headrace.operators.table.store import OrderedIndex
from headrace.values.types import LONG, Type

ROW_SIDES = ("current", "old")
type Known = Mapping[FieldKey, Value]
_SIDE_TESTS = {">": [("<=", -1)], ">=": [("<", -1)], "<": [(">=", 1)], "<=": [(">", 1)], "==": [("<", -1), (">", 1)]}


@dataclass(frozen=True)
class Finding:
    layout: Layout
    where: Expression
    searches: Sequence[Search]
    order: Sequence[Expression]
    limit: Expression | None
    sorting: bool

    @property
    def order_types(self) -> list[Type]:
        ties = [self.layout.types.get(tree, LONG) for tree in self.layout.natural_order]
        return [*(expression.type for expression in self.order), *ties]

    def finder(self, site: Site, table: SharedTable, selection: Selection, given: Known) -> Any:
        """A function that fills the selection, and gives false if it has rejected the tuple."""
        state = site.module.name_of(selection)
        selection.sorting = self.sorting
        selection.judge = self._judge(site, state, given)
        code = site.code(give_up="return False")
        limit = str(NEVER)
        if self.limit:
            most = self.limit.write(code, given)
            code.reject_if(either(most.null, f"{most.code} < 0"), "the limit is null or below zero")
            limit = most.code
        code.line(f"{state}.begin({limit})")
        if self.searches[0].bounds:
            with code.block(f"if not {self._searcher(site, table, selection, given)}()"):
                code.line(f"{state}.begin({limit})")
                code.line(f"{state}.scan()" if self.sorting else f"{self._fallback(site, table, selection)}.scan()")
        else:
            self._search(site, code, table, selection, self.searches[0], [])
        code.line(f"return {state}.end()")
        return code.define()

    def _searcher(self, site: Site, table: SharedTable, selection: Selection, given: Known) -> str:
        """It gives false if a bound cannot be computed: the condition may guard that, so it has to be asked."""
        code = site.code(give_up="return False")
        code.reporting = NO
        values = [[bound.value.write(code, given) for bound in search.bounds] for search in self.searches]
        for search, bounds in zip(self.searches, values, strict=True):
            with code.block(f"if not {either(*(value.null for value in bounds))}"):
                self._search(site, code, table, selection, search, bounds)
        code.line("return True")
        return site.module.name_of(code.define())

    def _fallback(self, site: Site, table: SharedTable, selection: Selection) -> str:
        """What walks all the rows in the order of the search."""
        index = self.searches[0].index
        if index and index.ordered:
            return self._range(site, table, selection, Search(index, (), in_order=True))
        return site.module.name_of(selection)

    def _search(
        self, site: Site, code: Code, table: SharedTable, selection: Selection, search: Search, bounds: Sequence[Value]
    ) -> None:
        state = site.module.name_of(selection)
        if not search.index:
            code.line(f"{state}.scan()")
        elif search.index.ordered:
            stretch = self._range(site, table, selection, search)
            code.store(f"{stretch}.bounds", bounds)
            code.line(f"{stretch}.scan()")
        else:
            index = site.module.name_of(table.indexes[search.index])
            code.store(f"{index}.probe", bounds)
            code.line(f"{state}.offer({index}.holder())")

    def _range(self, site: Site, table: SharedTable, selection: Selection, search: Search) -> str:
        assert search.index
        index, types = table.indexes[search.index], [bound.value.type for bound in search.bounds]
        assert isinstance(index, OrderedIndex)
        state = site.state("range", stretch := Range(selection, index, site.module.record(types)))
        keys = dict(zip(search.index.columns, stored("key", self.layout.key_types(search.index)), strict=True))
        code = site.code()
        for bound, value in zip(search.bounds, stored(f"{state}.bounds", types), strict=True):
            key = keys[bound.column]
            held = f"float({key.code})" if value.type.is_floating else key.code
            code.line(f"if {key.null} or {held} != {held}: return 1")  # null and NaN sort last, and meet no bound
            for symbol, side in _SIDE_TESTS[bound.symbol]:
                code.line(f"if {held} {symbol} {value.code}: return {side}")
        code.line("return 0")
        stretch.side = code.define("key")
        return state

    def _judge(self, site: Site, state: str, given: Known) -> Any:
        code = site.code(give_up=f"return {FAILED}")
        known = {**given, **self.layout.fields("row.values", *ROW_SIDES)}
        code.line(f"if not {self.where.write(code, known).code}: return {UNFIT}")
        if self.sorting:
            ties = [self.layout.columns("row")[tree] for tree in self.layout.natural_order]
            code.store(f"{state}.sorted.probe", [*(key.write(code, known) for key in self.order), *ties])
        code.line(f"return {FIT}")
        return code.define("row")
