"""All the accumulators of one operator, written as one struct."""

from collections.abc import Mapping
from typing import Self

from headrace.expressions.accumulators import Bags
from headrace.expressions.aggregates import ARRIVAL, Keeping, Use
from headrace.expressions.scope import Expression, Fields
from headrace.expressions.syntax import Tree
from headrace.kernel.code import Code, Module, Value, stored
from headrace.kernel.forest import TreeNode
from headrace.kernel.state import Record, Struct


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
        """Only where none is."""
        raise NotImplementedError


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
    def __init__(self, module: Module, node: str, uses: Mapping[str, Use], arguments: Arguments) -> None:
        self._places: dict[tuple[Keeping, tuple[Tree, ...]], tuple[str, str]] = {}  # a field, and a bag's `Bags`
        heads = [
            "__init__(self)",
            "clear(self)",
            f"add(self, row, {ARRIVAL})",
            "merge(self, other)",
            "remove(self, row)",
        ]
        methods: list[list[str]] = [[] for _ in heads]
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
        zeros = ", ".join(repr(type_.zero) for type_ in use.keeping.holds)
        made = f"{held} = {module.name_of(use.keeping.accumulator)}({zeros})"
        if use.mergeable:
            self._places[use.keeping, use.trees] = field, ""
            return [made, f"{held}.clear()", f"if not ({skip}): {held}.add({fed})", f"{held}.merge(other.{field})", ""]
        key = module.record([values[0].type])
        bags = module.part(node, "bags", Bags(lambda: TreeNode(key())))
        self._places[use.keeping, use.trees] = field, bags
        probing = f"if not ({skip}): {bags}.probe.v0 = {fed}; {bags}"
        return [made, f"{bags}.fell({held})", f"{probing}.count_in({held})", "", f"{probing}.count_out({held})"]

    def results(self, code: Code, summary: str, uses: Mapping[str, Use]) -> dict[str, Value]:
        """Each function's value, under the key where its expression looks for it."""
        results = {}
        for key, use in uses.items():
            field, bags = self._places[use.keeping, use.trees]
            results[key] = use.read(code, f"{summary}.{field}", bags)
        return results
