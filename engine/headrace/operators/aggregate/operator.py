from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

from headrace.expressions.checking import Checker
from headrace.expressions.scope import Scope
from headrace.expressions.syntax import quote_name
from headrace.operators.aggregate.building import CheckedAggregate, CheckedDimension
from headrace.operators.aggregate.dimension import Dimension
from headrace.operators.grouping import check_outputs, grouping_summary, visible_keys
from headrace.operators.keying import Keying, computed, copies, unchanged, unsplittable
from headrace.operators.operator import Entry, Operator, Stage, Surroundings
from headrace.operators.settings import EXPRESSION, FLAG, TEXT, Group, Named, setting
from headrace.values.problems import FlowError, SettingPath, refuse, within
from headrace.values.types import Schema, check_name
from headrace.values.wires import Wire

MAX_DIMENSIONS = 8


@dataclass(frozen=True, kw_only=True)
class Aggregate(Operator):
    entry = Entry(
        "aggregate",
        "Aggregate",
        "window",
        "sigma",
        "Gathers tuples into windows, for each group, and emits a row of results as each window closes.",
        ("average", "window", "count", "sum", "group by", "tumbling", "sliding", "moving", "statistics", "median"),
        takes=("stream",),
    )
    builder = CheckedAggregate

    dimensions: Mapping[str, Dimension] = setting(
        "Dimensions",
        "What bounds a window. It closes when any of its dimensions ends.",
        Named(Group(Dimension), ("Name", "Windows")),
        tab="Dimensions",
    )
    late_port: bool = setting(
        "Port for late tuples", "Late tuples go to a second port, not the error stream.", FLAG, tab="Dimensions"
    )
    all_input_fields: bool = setting(
        "Output all input fields", "Also emit the fields of each window's last tuple.", FLAG, tab="Aggregate Functions"
    )
    prefix: str = setting(
        "Prefix",
        "Put before the names of those fields.",
        TEXT,
        tab="Aggregate Functions",
        when={"all_input_fields": (True,)},
    )
    group_by: Mapping[str, str] = setting(
        "Group by",
        "Each distinct value has its own windows. These fields come out first.",
        Named(EXPRESSION),
        tab="Group Options",
    )
    fields: Mapping[str, str] = setting(
        "Output fields",
        "Expressions over each window, such as avg(price).",
        Named(EXPRESSION),
        tab="Aggregate Functions",
    )

    def output_labels(self) -> tuple[str, ...]:
        return ("rows", "late") if self.late_port else ("",)

    def summary(self) -> str:
        return grouping_summary(self.fields, (each.summary() for each in self.dimensions.values()), self.group_by)

    def scope(self, setting: SettingPath, inputs: Sequence[Wire]) -> Scope:
        schema = inputs[0].schema if inputs else {}
        if setting[0] == "group_by" or (setting[0] == "dimensions" and setting[-1] == "open"):
            return Scope(schema)
        bounds = {}
        for name, dimension in self.dimensions.items():
            with suppress(FlowError):
                if dimension.type != "predicate":
                    bounds[name] = dimension.scale(schema).type
        return Scope(schema, aggregates=True, keys=visible_keys(self.group_by, schema), bounds=bounds)

    def keying(self, inputs: Sequence[Wire]) -> Keying:
        dimensions = self.dimensions.values()
        if any(each.per_group and each.max_jump for each in dimensions) and len(dimensions) > 1:
            return unsplittable("a group's own `max_jump` decides which tuples its other dimensions see")
        groups = computed(self.group_by, self.scope(("group_by",), inputs))
        scope = self.scope(("fields",), inputs)
        fields = copies(computed(self.fields, scope), {name: groups[name] for name in scope.keys if name in groups})
        return Keying(
            [groups | fields, unchanged(inputs)],
            list(groups.values()),
            "it has no Group by",
            mixes=True,
            watches=any(each.watches_all_groups(inputs[0].schema) for each in dimensions),
            drains=any(each.type == "time" or each.timeout for each in dimensions),
            flushes=any(each.type == "field" for each in dimensions),
            repeats=any(each.type == "time" and each.emit and not each.size for each in dimensions),
        )

    def check(self, around: Surroundings) -> Stage:
        schema = around.inputs[0].schema
        if not 0 < len(self.dimensions) <= MAX_DIMENSIONS:
            raise refuse(f"at most {MAX_DIMENSIONS} dimensions" if self.dimensions else "add a dimension", "dimensions")
        scope = self.scope(("fields",), around.inputs)
        dimensions = [self._check_dimension(name, schema, scope) for name in self.dimensions]
        keys = Checker(Scope(schema)).fields("group_by", self.group_by)
        passed = {self.prefix + name: f"input.{quote_name(name)}" for name in schema if self.all_input_fields}
        checker = Checker(scope)
        fields = checker.fields(
            "fields", {**{n: text for n, text in passed.items() if n not in keys}, **self.fields}, keys
        )
        output = Wire(check_outputs(keys, fields))
        return Stage(
            (output, *around.inputs) if self.late_port else (output,),
            self.builder(dimensions, keys, fields, checker.uses).build,
        )

    def _check_dimension(self, name: str, schema: Schema, scope: Scope) -> CheckedDimension:
        dimension, checker, tests = self.dimensions[name], Checker(scope), {}
        with within("dimensions", name):
            check_name(name)
            if dimension.empty_windows and (len(self.dimensions) > 1 or dimension.timeout):
                raise refuse("empty windows need this to be the only dimension, with no timeout", "empty_windows")
            scale = dimension.scale(schema)
            dimension.axis(scale)
            for test in ("open", "emit", "close") if dimension.type == "predicate" else ():
                with within(test):
                    if text := getattr(dimension, test):
                        tests[test] = (Checker(Scope(schema)) if test == "open" else checker).predicate(text)
        return CheckedDimension(name, dimension, scale, tests, checker.uses)
