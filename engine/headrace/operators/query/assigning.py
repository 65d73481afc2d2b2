"""Expressions whose values go into the fields of a table."""

from collections.abc import Mapping

from headrace.expressions.checking import Checker
from headrace.expressions.library.tuples import fitted
from headrace.expressions.scope import Expression
from headrace.values.problems import refuse, unknown, within
from headrace.values.types import Schema, Type


def assignments(checker: Checker, setting: str, texts: Mapping[str, str], schema: Schema) -> dict[str, Expression]:
    checked = {}
    for name, text in texts.items():
        with within(setting, name):
            if name not in schema:
                raise refuse(f"the table has {unknown('field', name, schema)}")
            checked[name] = _fitted(checker.check(text), name, schema[name])
    return checked


def _fitted(expression: Expression, name: str, wanted: Type) -> Expression:
    if value := fitted(expression, wanted):
        return value
    raise refuse(f"the table's `{name}` is of type {wanted}, and this is of type {expression.type}")
