"""Schemas as users declare them, and bringing the rows of several inputs to one schema."""

from collections import Counter
from collections.abc import Mapping, Sequence

from headrace.expressions.functions import widen
from headrace.expressions.syntax import quote_name
from headrace.kernel.code import Code, Row
from headrace.values.problems import refuse, within
from headrace.values.types import Schema, Type, check_field_name, common_type, parse_type
from headrace.values.wires import Wire


def declared_schema(texts: Mapping[str, str]) -> Schema:
    types = {}
    for name, text in texts.items():
        with within("schema", name):
            types[check_field_name(name)] = parse_type(text)
    return types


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


def every_field(inputs: Sequence[Wire]) -> dict[str, str]:
    """A grid that copies the fields of all inputs. A name that several sides have is prefixed with its side's."""
    holders = Counter(*wire.schema for wire in inputs)
    fields: dict[str, str] = {}
    for port, wire in enumerate(inputs, 1):
        side = f"input{port}"
        for field in wire.schema:
            name = f"{side}_{field}" if holders[field] > 1 else field
            while name in fields:
                name = f"{side}_{name}"
            fields[name] = f"{side}.{quote_name(field)}"
    return fields


def conformed(code: Code, row: Row, schema: Schema) -> Row:
    fields = {
        name: widen(code, row.fields[name], type_) if name in row.fields else code.module.null(type_)
        for name, type_ in schema.items()
    }
    return row.holding(fields)
