"""What Map and Iterate share: the input fields that pass, and then a grid of new ones."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from headrace.expressions.scope import Expression, Fields
from headrace.kernel.code import Code, Value
from headrace.operators.settings import EXPRESSION, FIELD, TEXT, Keep, ListOf, Named, setting
from headrace.values.problems import refuse, unknown, within
from headrace.values.types import Schema, check_field_name

_OUTPUT = "Output Settings"


def _check_names(setting: str, names: Sequence[str], schema: Schema) -> None:
    for index, name in enumerate(names):
        if name not in schema:
            raise refuse(unknown("field", name, schema), setting, index)


def kept_fields(keep: str | Sequence[str], schema: Schema) -> Schema:
    if isinstance(keep, str):
        return schema if keep == "all" else {}
    _check_names("keep", keep, schema)
    return {name: schema[name] for name in keep}


@dataclass(frozen=True)
class Outputs:
    schema: Schema
    kept: Mapping[str, str]  # the input field behind each name
    computed: Mapping[str, Expression]

    def write(self, code: Code, given: Mapping[str, Value], known: Fields) -> dict[str, Value]:
        kept = {name: given[field] for name, field in self.kept.items()}
        return kept | {name: expression.write(code, known) for name, expression in self.computed.items()}


@dataclass(frozen=True, kw_only=True)
class Passing:
    keep: str | tuple[str, ...] = setting(
        "Input fields", "Which input fields pass: all, none, or a list.", Keep(), "all", tab=_OUTPUT
    )
    fields: Mapping[str, str] = setting(
        "Output fields",
        "New fields, which may use those above them. One with a kept field's name replaces it in place. "
        "A row named “let x” does not come out. One named “pre_*” is repeated for each field, as in abs(*).",
        Named(EXPRESSION),
        tab=_OUTPUT,
    )
    drop: tuple[str, ...] = setting(
        "Drop", "Input fields that do not pass. Expressions can still read them.", ListOf(FIELD), tab=_OUTPUT
    )
    prefix: str = setting("Prefix", "Put before the name of each input field that passes.", TEXT, tab=_OUTPUT)
    suffix: str = setting("Suffix", "Put after it.", TEXT, tab=_OUTPUT)

    def outputs(self, given: Schema, computed: Mapping[str, Expression]) -> Outputs:
        _check_names("drop", self.drop, given)
        passing = [name for name in kept_fields(self.keep, given) if name not in self.drop]
        with within("prefix" if self.prefix else "suffix"):
            kept = {check_field_name(self.prefix + name + self.suffix): name for name in passing}
        schema = {name: given[field] for name, field in kept.items()} | {n: each.type for n, each in computed.items()}
        if not schema:
            raise refuse("no field would come out: add one, or keep the input fields", "fields")
        return Outputs(schema, kept, computed)
