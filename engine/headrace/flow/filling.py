"""Parameters and named schemas, filled into the settings that use them."""

import re
from collections.abc import Mapping

from headrace.flow.graph import Flow
from headrace.operators.operator import Operator
from headrace.operators.settings import EVERY_FIELD, SCHEMA, Group, Text, settings_of, with_value
from headrace.values.problems import refuse, unknown, within
from headrace.values.types import spell_field

MAX_SETTING_LENGTH = 100_000
MAX_SCHEMA_DEPTH = 5
_PARAMETER = re.compile(r"\$(\$?)\{([^{}]*)\}")
_TYPE_NAME = re.compile(r'"(?:[^"\\]|\\.)*"?|\b\w++(?=\s*+(?:[,)]|$))')  # or a field's name in quotes, to pass it over


def substituted(text: str, parameters: Mapping[str, str]) -> str:
    def value(found: re.Match[str]) -> str:
        if found[1]:
            return found[0][1:]
        if found[2] not in parameters:
            raise refuse(unknown("parameter", found[2], parameters), span=found.span())
        return parameters[found[2]]

    if len(text) + text.count("${") * max(map(len, parameters.values()), default=0) > 10 * MAX_SETTING_LENGTH:
        raise refuse("this is too long once its parameters are filled in")
    return _PARAMETER.sub(value, text)


def filled_in(operator: Operator, flow: Flow) -> Operator:
    for name, declared in settings_of(type(operator)).items():
        if declared.shape is SCHEMA and (flow.schemas or EVERY_FIELD in getattr(operator, name)):
            with within(name):
                operator = with_value(operator, (name,), spelled_out(getattr(operator, name), flow.schemas))
    for path, shape, text in list(Group(type(operator)).leaves(operator)) if flow.parameters else ():
        if isinstance(shape, Text) and "${" in text:
            with within(*path):
                operator = with_value(operator, path, substituted(text, flow.parameters))
    return operator


def spelled_out(
    schema: Mapping[str, str], named: Mapping[str, Mapping[str, str]], seen: tuple[str, ...] = ()
) -> dict[str, str]:
    """`*: Trade` stands for the fields of Trade, and Trade as a type for a tuple of them."""

    def fields_of(name: str) -> dict[str, str]:
        if name not in named:
            raise refuse(unknown("named schema", name, named))
        if name in seen:
            raise refuse(f"the named schema `{name}` holds itself")
        if len(seen) >= MAX_SCHEMA_DEPTH:
            raise refuse(f"named schemas may be nested at most {MAX_SCHEMA_DEPTH} deep")
        return spelled_out(named[name], named, (*seen, name))

    def as_tuple(word: re.Match[str]) -> str:
        if word[0] not in named:
            return word[0]
        text = ", ".join(spell_field(name, type_) for name, type_ in fields_of(word[0]).items())
        if len(text) > MAX_SETTING_LENGTH:
            raise refuse(f"the named schema `{word[0]}` is too large to be a field's type")
        return f"tuple({text})"

    fields: dict[str, str] = {}
    for name, type_ in schema.items():
        added = fields_of(type_) if name == EVERY_FIELD else {name: _TYPE_NAME.sub(as_tuple, type_)}
        if twice := added.keys() & fields.keys():
            raise refuse(f"the field `{min(twice)}` is there twice")
        fields |= added
    return fields
