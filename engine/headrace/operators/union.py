from collections.abc import Sequence
from dataclasses import dataclass

from headrace.expressions.functions import widen
from headrace.kernel.code import Code, Row
from headrace.kernel.site import Receiver, Site
from headrace.operators.operator import MAX_PORTS, Entry, Operator, Stage, Surroundings
from headrace.operators.settings import FLAG, setting
from headrace.values.problems import refuse
from headrace.values.types import Schema, Type, common_type
from headrace.values.wires import Wire


def merged_schema(inputs: Sequence[Wire], *, strict: bool) -> Schema:
    """Fields by name: those of port 1, then the new ones of later ports."""
    schema: dict[str, Type] = {}
    for port, wire in enumerate(inputs, 1):
        if strict and list(wire.schema) != list(inputs[0].schema):
            first, other = (", ".join(each.schema) for each in (inputs[0], wire))
            raise refuse(f"input 1 has the fields ({first}), but input {port} has ({other})", "from")
        for name, type_ in wire.schema.items():
            if not (shared := common_type(schema.get(name, type_), type_)):
                raise refuse(f"`{name}` is of type {type_} at input {port}, but {schema[name]} before it", "from")
            schema[name] = shared
    return schema


def conformed(code: Code, row: Row, schema: Schema) -> Row:
    fields = {
        name: widen(code, row.fields[name], type_) if name in row.fields else code.module.null(type_)
        for name, type_ in schema.items()
    }
    return row.holding(fields)


@dataclass(frozen=True, kw_only=True)
class Union(Operator):
    entry = Entry(
        "union",
        "Union",
        "combine",
        "call-merge",
        "Passes on the tuples of all its inputs as they arrive, matching fields by name.",
        ("combine", "append", "merge", "concatenate"),
        inputs=(1, MAX_PORTS),
    )

    strict: bool = setting(
        "Same fields required", "Refuse inputs whose fields differ, rather than fill the gaps with null.", FLAG
    )

    def check(self, around: Surroundings) -> Stage:
        schema = merged_schema(around.inputs, strict=self.strict)

        def build(site: Site) -> Receiver:
            return lambda code, _, row: site.emit(code, conformed(code, row, schema))

        return Stage((Wire(schema),), build)
