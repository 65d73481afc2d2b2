"""Expressions whose values go into the fields of a table."""

from collections.abc import Mapping
from functools import partial

from headrace.expressions.checking import Checker
from headrace.expressions.functions import FUNCTIONS, converted, fits
from headrace.expressions.scope import Expression
from headrace.kernel.host_calls import call_host
from headrace.values.cells import read_value
from headrace.values.problems import refuse, unknown, within
from headrace.values.types import FLOAT, INT, NULL, Schema, Type


def assignments(checker: Checker, setting: str, texts: Mapping[str, str], schema: Schema) -> dict[str, Expression]:
    checked = {}
    for name, text in texts.items():
        with within(setting, name):
            if name not in schema:
                raise refuse(f"the table has {unknown('field', name, schema)}")
            checked[name] = _fitted(checker.check(text), name, schema[name])
    return checked


def _fitted(expression: Expression, name: str, wanted: Type) -> Expression:
    given = expression.type
    narrows = (wanted == INT and given.is_integer) or (wanted == FLOAT and given.is_number)
    if narrows and given != wanted and (cast := FUNCTIONS[str(wanted)].apply([expression])):
        return cast
    if not fits(given, wanted) or (given != NULL and given.element != wanted.element):
        raise refuse(f"the table's `{name}` is of type {wanted}, and this is of type {given}")
    if wanted.size and given != NULL and not (given.size and given.size <= wanted.size):
        measure = partial(read_value, type_=wanted)
        return Expression(
            wanted,
            lambda code, fields, skip: call_host(code, measure, [expression.write(code, fields, skip)], wanted, skip),
        )
    return converted(expression, wanted)
