"""Rows kept in the order of some of their fields: what Sort Window and Top share."""

from collections.abc import Mapping
from typing import Any

from headrace.kernel.code import Module
from headrace.kernel.forest import Forest, Tree, TreeNode
from headrace.kernel.state import Record
from headrace.operators.settings import Choice, Named, setting
from headrace.values.problems import refuse, unknown
from headrace.values.types import Schema

_DIRECTIONS = Choice({"asc": "ascending", "desc": "descending"})


def order_setting() -> Any:
    return setting(
        "Order by",
        "Fields, the most important first. Null comes last either way, and equal rows keep their order.",
        Named(_DIRECTIONS, ("Field Name", "Order")),
    )


def check_order(order_by: Mapping[str, str], schema: Schema) -> None:
    for name in order_by:
        if name not in schema:
            raise refuse(unknown("field", name, schema), "order_by", name)
        if schema[name].element:
            raise refuse(f"`{name}` is a list, and lists have no order", "order_by", name)


def order_summary(order_by: Mapping[str, str]) -> str:
    return ", ".join(name if direction == "asc" else f"{name} desc" for name, direction in order_by.items())


def order_key(module: Module, order_by: Mapping[str, str], schema: Schema) -> type[Record]:
    descending = tuple(number for number, direction in enumerate(order_by.values()) if direction == "desc")
    return module.record((schema[name] for name in order_by), descending)


class Ranked(TreeNode):
    def __init__(self, key: Record, values: Record) -> None:
        super().__init__(key)
        self.values = values
        self.time = 0


class Ranking(Forest[Ranked]):
    """The kernel stores a row in `row` and its sort key in `probe`."""

    def __init__(self, key: type[Record], values: type[Record]) -> None:
        super().__init__(lambda: Ranked(key(), values()))
        self.row = values()

    def insert(self, tree: Tree, time: int) -> None:
        node = self.take()
        self.rows[node].values.copy(self.row)
        self.rows[node].time = time
        self.plant(tree, node)
