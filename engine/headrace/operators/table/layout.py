"""A checked Table, and its part of the kernel, which its Queries share."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from headrace.expressions.scope import OWN_ROW, Expression, FieldKey
from headrace.expressions.syntax import MEMBER, Call, Name, Tree
from headrace.kernel.code import NO, Code, Module, Value, stored
from headrace.kernel.program import Machine
from headrace.operators.table.store import HashIndex, OrderedIndex, Store
from headrace.values.types import LONG, Schema, Type

SERIAL = Name("\0serial", "", (0, 0))  # the order of insertion, as if it were a field
_WHOLE_ROWS = ("", *OWN_ROW, "current", "old", "new")


def column(name: str) -> Tree:
    return Name(name, "", (0, 0))


def unqualified(tree: Tree) -> Tree:
    """As an index spells an expression of the row: `abs(current.x)` is `abs(x)`."""
    if isinstance(tree, Call):
        return replace(tree, arguments=tuple(map(unqualified, tree.arguments)))
    if isinstance(tree, Name) and tree.qualifier not in _WHOLE_ROWS:  # a tuple's field
        return Call(MEMBER, (column(tree.qualifier),), tree.span, 1, (tree.name,))
    return replace(tree, qualifier="") if isinstance(tree, Name) else tree


@dataclass(frozen=True)
class Index:
    columns: tuple[Tree, ...]  # no two rows agree in all of them
    ordered: bool = True


@dataclass(frozen=True)
class Layout:
    schema: Schema
    computed: Mapping[Tree, Expression]  # for the indexes; kept beside the fields, so that upkeep cannot fail
    primary: Index | None
    indexes: Sequence[Index]  # the primary one first
    natural_order: tuple[Tree, ...]
    rows: Sequence[Sequence[Any]]

    @property
    def types(self) -> dict[Tree, Type]:
        """Of what a row holds."""
        fields = {column(name): type_ for name, type_ in self.schema.items()}
        return fields | {tree: expression.type for tree, expression in self.computed.items()}

    def key_types(self, index: Index) -> list[Type]:
        return [self.types.get(tree, LONG) for tree in index.columns]

    def fields(self, record: str, *sides: str) -> dict[FieldKey, Value]:
        values = list(zip(self.schema, stored(record, self.schema.values()), strict=True))
        return {(side, name): value for side in sides for name, value in values}

    def columns(self, row: str) -> dict[Tree, Value]:
        held = zip(self.types, stored(f"{row}.values", self.types.values()), strict=True)
        return dict(held) | {SERIAL: Value(f"{row}.serial", NO, LONG)}

    def store(self, code: Code, record: str, fields: Mapping[str, Value]) -> None:
        computed = [expression.write(code, fields) for expression in self.computed.values()]
        code.store(record, [*(fields[name] for name in self.schema), *computed])


class SharedTable:
    def __init__(self, module: Module, node: str, layout: Layout) -> None:
        self._module, self._node, self._layout = module, node, layout
        self.record = module.record(layout.types.values())
        self.store = Store(self.record)
        self.state = module.part(node, "store", self.store)
        self.indexes = {
            index: (OrderedIndex if index.ordered else HashIndex)(module.record(layout.key_types(index)))
            for index in layout.indexes
        }
        self._names = {index: module.part(node, "index", held) for index, held in self.indexes.items()}
        module.program.kept_fields[node] = [*layout.schema, *(str(index.columns) for index in layout.indexes)]
        self._write_upkeep()
        self.loading = f"if not {self.state}.loaded: {self._loader()}" if layout.rows else ""

    def _write_upkeep(self) -> None:
        index, unindex, release, holder = (Code(self._module, self._node) for _ in range(4))
        index.line(f"row = {self.state}.rows[number]")
        columns = self._layout.columns("row")
        for each, name in self._names.items():
            index.store(f"{name}.probe", [columns[tree] for tree in each.columns])
            index.line(f"{name}.place(number)")
            unindex.line(f"{name}.drop(number)")
        if primary := self._layout.primary:
            release.line(f"{self._names[primary]}.drop(number)")
            given = dict(zip(self._layout.types, stored("values", self._layout.types.values()), strict=True))
            holder.store(f"{self._names[primary]}.probe", [given[tree] for tree in primary.columns])
        holder.line(f"return {self._names[primary]}.holder()" if primary else "return 0")
        self.store.index, self.store.unindex = index.define("number"), unindex.define("number")
        self.store.release_key, self.store.holder = release.define("number"), holder.define("values")

    def _loader(self) -> str:
        schema, record = self._layout.schema, f"{self.state}.row"

        def fetch(machine: Machine, number: int, _: int) -> None:
            for place, (raw, type_) in enumerate(zip(self._layout.rows[number], schema.values(), strict=True)):
                machine.set(self.store.row, f"v{place}", type_.zero if raw is None else raw)
                machine.set(self.store.row, f"n{place}", raw is None)

        code = Code(self._module, self._node, give_up="continue")
        code.line(f"{self.state}.loaded = True")
        with code.block(f"for number in range({self._module.constant(len(self._layout.rows))})"):
            code.line(f"host.ask({self._module.handler(fetch)}, number, 0)")
            self._layout.store(code, record, dict(zip(schema, stored(record, schema.values()), strict=True)))
            code.line(f"{self.state}.insert({record})")
        return code.call(code.define())


def shared_table(module: Module, node: str, layout: Layout) -> SharedTable:
    return module.shared(node, lambda: SharedTable(module, node, layout))
