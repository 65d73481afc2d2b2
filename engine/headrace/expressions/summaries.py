"""All the accumulators of one operator, written as one struct."""

from collections.abc import Mapping
from typing import Self

from headrace.expressions.accumulators import Bags, IntegerTotal, Tally, Total
from headrace.expressions.aggregates import ARRIVAL, Keeping, Use
from headrace.expressions.exact_total import ExactTotal, Expansions
from headrace.expressions.scope import Expression, Fields
from headrace.expressions.syntax import Tree
from headrace.kernel.code import Code, Module, Value, stored
from headrace.kernel.forest import TreeNode
from headrace.kernel.links import NOTHING
from headrace.kernel.state import Record, Struct

_TRACING = (  # a line for each method of a summary
    "self.origin = 0",
    f"self.origin = {NOTHING}",
    "self.origin = links.both(self.origin, row.origin)",
    "self.origin = links.both(self.origin, other.origin)",
    "self.origin = links.without(self.origin, row.origin)",
)


class Summary(Struct):
    """The builder writes the subclasses."""

    def clear(self) -> None:
        raise NotImplementedError

    def add(self, arguments: Record, arrival: int) -> None:
        raise NotImplementedError

    def merge(self, other: Self) -> None:
        """Only where every function is mergeable."""
        raise NotImplementedError

    def remove(self, arguments: Record) -> None:
        """Only where every function is reversible."""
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
        self, module: Module, node: str, uses: Mapping[str, Use], arguments: Arguments, *, reversible: bool = False
    ) -> None:
        self._reversible = reversible
        self._places: dict[tuple[Keeping, tuple[Tree, ...]], tuple[str, str]] = {}  # a field, and a bag's `Bags`
        heads = [
            "__init__(self)",
            "clear(self)",
            f"add(self, row, {ARRIVAL})",
            "merge(self, other)",
            "remove(self, row)",
        ]
        methods: list[list[str]] = [[line] if module.traced else [] for line in _TRACING]
        values = arguments.read("row")
        for use in uses.values():
            if (use.keeping, use.trees) not in self._places:
                lines = self._accumulator(module, node, use, [values[tree] for tree in use.trees])
                for method, line in zip(methods, lines, strict=True):
                    method.append(line)
        name = module.fresh("Summary")
        source = [f"class {name}({module.name_of(Summary)}):"]
        for head, method in zip(heads, methods, strict=True):
            source += [f"    def {head}:", *(f"        {line}" for line in (*method, "return") if line)]
        self.blank: type[Summary] = module.define(name, source)

    def _accumulator(self, module: Module, node: str, use: Use, values: list[Value]) -> list[str]:
        """Its line in each method."""
        field = f"a{len(self._places)}"
        held, (skip, fed) = f"self.{field}", use.keeping.feed(values)
        zeros = ", ".join(map(repr, [*(type_.zero for type_ in use.keeping.holds), *use.keeping.sizes]))
        made = f"{held} = {module.name_of(use.keeping.accumulator)}({zeros})"
        self._places[use.keeping, use.trees] = field, ""
        if self._reversible and use.keeping.accumulator is Total:
            parts = module.part(node, "expansions", Expansions())
            change = f"if not ({skip}): {held}.change({parts}, {fed}"
            return [
                f"{held} = {module.name_of(ExactTotal)}()",
                f"{held}.clear({parts})",
                f"{change}, 1)",
                "",
                f"{change}, -1)",
            ]
        if not use.is_bag:
            add, remove = (f"if not ({skip}): {held}.{method}({fed})" for method in ("add", "remove"))
            return [made, f"{held}.clear()", add, f"{held}.merge(other.{field})", remove if self._reversible else ""]
        key = module.record([values[0].type])
        bags = module.part(node, "bags", Bags(lambda: TreeNode(key())))
        self._places[use.keeping, use.trees] = field, bags
        probing = f"if not ({skip}): {bags}.probe.v0 = {fed}; {bags}"
        return [made, f"{bags}.fell({held})", f"{probing}.count_in({held})", "", f"{probing}.count_out({held})"]

    def results(self, code: Code, summary: str, uses: Mapping[str, Use], size: str = "-1") -> dict[str, Value]:
        """Each function's value, under the key where its expression looks for it.

        `size` is how many rows it sums up, where that is known: an explanation can then tell when it has them all.
        """
        code.rests_on(f"links.summed({summary}.origin, {size})")
        results = {}
        for key, use in uses.items():
            field, bags = self._places[use.keeping, use.trees]
            results[key] = use.read(code, f"{summary}.{field}", bags)
        return results
