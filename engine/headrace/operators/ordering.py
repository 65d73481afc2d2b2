"""Rows kept in the order of some of their fields: what the operators that sort share."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from headrace.kernel.code import Code, Module, Row, Value, either
from headrace.kernel.forest import Forest, Tree, TreeNode
from headrace.kernel.site import Site
from headrace.kernel.state import Record
from headrace.operators.schemas import merged_schema
from headrace.operators.settings import ByField, Choice, setting
from headrace.values.problems import refuse, unknown
from headrace.values.types import STRING, Schema, Type
from headrace.values.wires import Wire

_DIRECTIONS = Choice({"asc": "ascending", "desc": "descending"})


def order_setting() -> Any:
    return setting(
        "Order by",
        "Fields, the most important first. Null comes last either way, and equal rows keep their order.",
        ByField(_DIRECTIONS, ("Field Name", "Order")),
    )


def check_order(order_by: Mapping[str, str], schema: Schema) -> None:
    for name in order_by:
        if name not in schema:
            raise refuse(unknown("field", name, schema), "order_by", name)
        if not schema[name].is_ordered:
            raise refuse(f"`{name}` is a {schema[name].kind}, and {schema[name].kind}s have no order", "order_by", name)


def order_summary(order_by: Mapping[str, str]) -> str:
    return ", ".join(name if direction == "asc" else f"{name} desc" for name, direction in order_by.items())


def order_key(module: Module, order_by: Mapping[str, str], schema: Schema) -> type[Record]:
    descending = tuple(number for number, direction in enumerate(order_by.values()) if direction == "desc")
    return module.record((schema[name] for name in order_by), descending)


def shared_field_type(field: str, inputs: Sequence[Wire], setting: str = "field") -> Type:
    """Of a field that every input must have."""
    if not field or not inputs:
        raise refuse("choose a field", setting)
    for port, wire in enumerate(inputs, 1):
        if field not in wire.schema:
            raise refuse(f"input {port} has " * (len(inputs) > 1) + unknown("field", field, wire.schema), setting)
    return merged_schema([Wire({field: wire.schema[field]}) for wire in inputs], strict=True)[field]


def ordering_type(field: str, inputs: Sequence[Wire]) -> Type:
    type_ = shared_field_type(field, inputs)
    if not (type_.is_number or type_.is_time or type_.kind == STRING.kind):
        raise refuse(f"`{field}` is of type {type_}; choose a number, a time or a string", "field")
    return type_


def order_value(code: Code, row: Row, field: str) -> Value:
    """A tuple that has none is rejected."""
    value = row.fields[field]
    missing = either(value.null, f"{value.code} != {value.code}") if value.type.is_floating else value.null
    code.reject_if(
        missing, f"`{field}` is null{' or NaN' * value.type.is_floating}, so the tuple has no place in the order"
    )
    return value


def tuple_ender(site: Site) -> Callable[[], None]:
    """A function that gives the tuple just sent a step of its own, unless the flow's steps are ticks."""
    return site.code().define() if site.module.program.clock.tick else site.step_ender()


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
