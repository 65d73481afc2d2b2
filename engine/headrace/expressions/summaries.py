"""All the accumulators of one operator, written as one struct."""

from collections.abc import Mapping
from typing import Self

from headrace.expressions.accumulators import IntegerTotal, Tally, Total
from headrace.expressions.aggregates import ARRIVAL, Keeping, Use
from headrace.expressions.bags import Bags
from headrace.expressions.exact_total import ExactTotal, Expansions
from headrace.expressions.scope import Expression, Fields
from headrace.expressions.syntax import Tree
from headrace.kernel.code import Code, Module, Value, stored
from headrace.kernel.forest import TreeNode
from headrace.kernel.links import NOTHING
from headrace.kernel.state import Record, Struct

_METHODS = {
    "__init__": "self",
    "clear": "self",
    "add": f"self, row, {ARRIVAL}",
    "remove": "self, row",
    "merge": "self, other",
    "withdraw": "self, other",
}
_TRACING = {
    "__init__": "self.origin = 0",
    "clear": f"self.origin = {NOTHING}",
    "add": "self.origin = links.both(self.origin, row.origin)",
    "remove": "self.origin = links.without(self.origin, row.origin)",
    "merge": "self.origin = links.both(self.origin, other.origin)",
}


class Summary(Struct):
    """The builder writes the subclasses."""

    def clear(self) -> None:
        raise NotImplementedError

    def add(self, arguments: Record, arrival: int) -> None:
        raise NotImplementedError

    def merge(self, other: Self) -> None:
        """For a bag, this costs as much as the other holds."""
        raise NotImplementedError

    def remove(self, arguments: Record) -> None:
        """Only where every function is reversible."""
        raise NotImplementedError

    def withdraw(self, other: Self) -> None:
        """Undo a `merge`. Only where every function keeps a bag."""
        raise NotImplementedError


def is_reversible(use: Use) -> bool:
    return use.is_bag or use.keeping.accumulator in (Tally, IntegerTotal, Total)


class Arguments:
    """What the aggregate functions need of each row, each computed once."""

    def __init__(self, module: Module, uses: Mapping[str, Use]) -> None:
        self._expressions: dict[Tree, Expression] = {}
        for use in uses.values():
            self._expressions |= zip(use.trees, use.arguments, strict=True)
        self._types = [expression.type for expression in self._expressions.values()]
        self.record = module.record(self._types)

    def store(self, code: Code, fields: Fields, record: str) -> None:
        code.store(record, [expression.write(code, fields) for expression in self._expressions.values()])

    def read(self, record: str) -> dict[Tree, Value]:
        return dict(zip(self._expressions, stored(record, self._types), strict=True))


class Summaries:
    def __init__(
        self,
        module: Module,
        node: str,
        uses: Mapping[str, Use],
        arguments: Arguments,
        *,
        reversible: bool = False,
        traced: bool = True,
    ) -> None:
        """It need not be `traced` where another summary of the same rows is."""
        self._reversible, self._traced = reversible, traced and bool(module.traced)
        self._places: dict[tuple[Keeping, tuple[Tree, ...]], tuple[str, str]] = {}  # a field, and a bag's `Bags`
        parts, values = [_TRACING] if self._traced else [], arguments.read("row")
        for use in uses.values():
            if (use.keeping, use.trees) not in self._places:
                parts.append(self._accumulator(module, node, use, [values[tree] for tree in use.trees]))
        name = module.fresh("Summary")
        source = [f"class {name}({module.name_of(Summary)}):"]
        for method, parameters in _METHODS.items():
            lines = [part[method] for part in parts if method in part]
            source += [f"    def {method}({parameters}):", *(f"        {line}" for line in lines or ["pass"])]
        self.blank: type[Summary] = module.define(name, source)

    def _accumulator(self, module: Module, node: str, use: Use, values: list[Value]) -> dict[str, str]:
        """Its line in each method."""
        field, (skip, fed) = f"a{len(self._places)}", use.keeping.feed(values)
        held, other, if_fed = f"self.{field}", f"other.{field}", f"if not ({skip}):"
        zeros = ", ".join(map(repr, [*(type_.zero for type_ in use.keeping.holds), *use.keeping.sizes]))
        made, bags = f"{held} = {module.name_of(use.keeping.accumulator)}({zeros})", ""
        if use.is_bag:
            key = module.record([values[0].type])
            bags = module.part(node, "bags", Bags(lambda: TreeNode(key())))
        self._places[use.keeping, use.trees] = field, bags
        if bags:
            return {
                "__init__": made,
                "clear": f"{bags}.fell({held})",
                "add": f"{if_fed} {bags}.probe.v0 = {fed}; {bags}.count_in({held}, 1)",
                "remove": f"{if_fed} {bags}.probe.v0 = {fed}; {bags}.count_out({held}, 1)",
                "merge": f"{bags}.pour({other}, {held}, True)",
                "withdraw": f"{bags}.pour({other}, {held}, False)",
            }
        if self._reversible and use.keeping.accumulator is Total:
            parts = module.part(node, "expansions", Expansions())
            return {
                "__init__": f"{held} = {module.name_of(ExactTotal)}()",
                "clear": f"{held}.clear({parts})",
                "add": f"{if_fed} {held}.change({parts}, {fed}, 1)",
                "remove": f"{if_fed} {held}.change({parts}, {fed}, -1)",
            }
        return {
            "__init__": made,
            "clear": f"{held}.clear()",
            "add": f"{if_fed} {held}.add({fed})",
            "remove": f"{if_fed} {held}.remove({fed})",
            "merge": f"{held}.merge({other})",
        }

    def results(self, code: Code, summary: str, uses: Mapping[str, Use], size: str = "-1") -> dict[str, Value]:
        """The value of each of these functions that it keeps, under the key where its expression looks for it.

        `size` is how many rows it sums up, where that is known: an explanation can then tell when it has them all.
        """
        if self._traced:
            code.rests_on(f"links.summed({summary}.origin, {size})")
        return {
            key: use.read(code, f"{summary}.{place[0]}", place[1])
            for key, use in uses.items()
            if (place := self._places.get((use.keeping, use.trees)))
        }
