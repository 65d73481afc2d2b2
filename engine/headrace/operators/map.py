from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from headrace.expressions.checking import Checker
from headrace.expressions.scope import Expression, Scope
from headrace.kernel.code import Code, Row
from headrace.kernel.site import Receiver, Site
from headrace.operators.operator import Entry, Operator, Stage, Surroundings
from headrace.operators.settings import EXPRESSION, Keep, Named, setting
from headrace.values.problems import FlowError, SettingPath, refuse, unknown
from headrace.values.types import Schema
from headrace.values.wires import Wire


def kept_fields(keep: str | Sequence[str], schema: Schema) -> Schema:
    if isinstance(keep, str):
        return schema if keep == "all" else {}
    for index, name in enumerate(keep):
        if name not in schema:
            raise refuse(unknown("field", name, schema), "keep", index)
    return {name: schema[name] for name in keep}


@dataclass(frozen=True, kw_only=True)
class Map(Operator):
    entry = Entry(
        "map",
        "Map",
        "transform",
        "function-variant",
        "Computes, renames and drops fields: one tuple out for each tuple in.",
        ("select", "project", "calculate", "compute", "rename", "convert", "formula"),
    )

    keep: str | tuple[str, ...] = setting(
        "Input fields", "Which input fields pass: all, none, or a list.", Keep(), "all", tab="Output Settings"
    )
    fields: Mapping[str, str] = setting(
        "Output fields",
        "New fields, which may use the new ones above them. One with a kept field's name replaces it in place.",
        Named(EXPRESSION),
        tab="Output Settings",
    )

    def summary(self) -> str:
        return ", ".join(self.fields or (() if isinstance(self.keep, str) else self.keep))

    def scope(self, setting: SettingPath, inputs: Sequence[Wire]) -> Scope:
        scope = super().scope(setting, inputs)
        visible = dict(scope.fields)
        for name, text in self.fields.items():
            if setting == ("fields", name):
                break
            with suppress(FlowError):
                visible.setdefault(name, Checker(Scope(visible)).field(text).type)
        return replace(scope, fields=visible)

    def check(self, around: Surroundings) -> Stage:
        (wire,) = around.inputs
        kept, visible = kept_fields(self.keep, wire.schema), dict(wire.schema)
        computed: dict[str, Expression] = {}
        for name, text in self.fields.items():
            computed |= Checker(Scope(visible, repeatable=wire.leaving.matched)).fields("fields", {name: text})
            visible.setdefault(name, computed[name].type)
        schema = {**kept, **{name: expression.type for name, expression in computed.items()}}
        if not schema:
            raise refuse("no field would come out: add one, or keep the input fields", "fields")

        def build(site: Site) -> Receiver:
            site.hears_resets = True

            def receive(code: Code, _: int, row: Row) -> None:
                known, result = dict(row.fields), {name: row.fields[name] for name in kept}
                for name, expression in computed.items():
                    result[name] = expression.write(code, known)
                    known.setdefault(name, result[name])
                site.pass_on(code, row.holding(result))

            return receive

        return Stage((replace(wire, schema=schema),), build)
