from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

from headrace.expressions.checking import Checker
from headrace.expressions.functions import converted
from headrace.expressions.library.logic import shared_type
from headrace.expressions.scope import Expression, Scope
from headrace.expressions.syntax import Name, parse_expression, quote_name
from headrace.operators.keying import Keying, computed, copies, partitions, unsplittable
from headrace.operators.lanes import partition_keys, partition_setting
from headrace.operators.operator import MAX_PORTS, Entry, Operator, Stage, Surroundings
from headrace.operators.pattern.building import CheckedPattern
from headrace.operators.pattern.chart import Chart
from headrace.operators.pattern.criteria import Criteria
from headrace.operators.pattern.names import Pick, picks_in
from headrace.operators.pattern.template import parse_template, repeats_in
from headrace.operators.scales import CLOCK, FINE_DECIMALS, Scale, field_scale, with_unit
from headrace.operators.settings import AMOUNT, EXPRESSION, FIELD, FLAG, TEXT, Choice, Named, setting
from headrace.values.problems import FlowError, Problem, SettingPath, plural, refuse, unknown, within
from headrace.values.wires import Wire

_MATCHES = Choice(
    {"next": "the next tuple that fits", "consecutive": "only the very next tuple", "all": "every tuple that fits"}
)


@dataclass(frozen=True, kw_only=True)
class Pattern(Operator):
    entry = Entry(
        "pattern",
        "Pattern",
        "combine",
        "chart-timeline-variant",
        "Finds tuples that follow one another, come together, or fail to come, and emits one tuple for each match.",
        ("sequence", "followed by", "then", "absence", "missing", "timeout", "detect", "fraud", "cep"),
        inputs=(1, MAX_PORTS),
        takes=("stream",),
    )

    template: str = setting(
        "Template",
        "The steps, as in: every input1 as order -> not input2 as paid for 5 min. Also and, or, and counts like <2:4>.",
        TEXT,
    )
    conditions: Mapping[str, str] = setting(
        "Conditions",
        "What a tuple must meet to fill a step. A bare field is its own; earlier steps go by their names.",
        Named(EXPRESSION, ("Step", "Condition")),
    )
    predicate: str = setting("Predicate", "What must hold of a whole match, as in a.id == b.id.", EXPRESSION)
    match: str = setting("A step takes", "With every tuple that fits, all combinations come out.", _MATCHES)
    partition_by: tuple[str, ...] = partition_setting("Each distinct value is matched apart. Every input must have it.")
    within: str = setting(
        "Within",
        "How long an attempt lasts from its first tuple: a time, or a span of the field.",
        AMOUNT,
        tab="Window",
    )
    field: str = setting("Field", "Measure that on this field of every input, not on the clock.", FIELD, tab="Window")
    exclusive: bool = setting("Leave the end out", "A tuple exactly that much later is too late.", FLAG, tab="Window")
    fields: Mapping[str, str] = setting(
        "Output fields",
        "Such as a.price, or a_0.price and a_last.price for a counted step. If none, all fields of every step.",
        Named(EXPRESSION),
        tab="Output Settings",
    )

    def summary(self) -> str:
        text = " ".join(self.template.split())
        with suppress(FlowError):
            steps = Chart(parse_template(self.template)).steps
            text = self.template
            for step in reversed(steps):
                text = text[: step.span[0]] + step.name + text[step.span[1] :]
        window = f", within {with_unit(self.within, f'of {self.field}' if self.field else 's')}" if self.within else ""
        return " ".join(text.split()).replace("->", "→") + window

    def scope(self, setting: SettingPath, inputs: Sequence[Wire]) -> Scope:
        if setting[0] == "partition_by":
            return super().scope(setting, inputs)
        with suppress(FlowError, IndexError, KeyError):
            return self._scope(setting, inputs, Chart(parse_template(self.template)))
        return Scope()

    def other_sides(self, setting: SettingPath, inputs: Sequence[Wire], ports: Collection[int]) -> list[str]:
        with suppress(FlowError, KeyError):
            chart = Chart(parse_template(self.template))
            steps = {name: pick.step for name, pick in self._picks(chart).items()}
            if setting[0] == "conditions":
                steps[""] = chart.numbers[str(setting[1])]
            return [name for name, step in steps.items() if chart.steps[step].port not in ports]
        return []

    def _picks(self, chart: Chart) -> Mapping[str, Pick]:
        return picks_in((*self.conditions.values(), self.predicate, *self.fields.values()), chart.steps)

    def _scope(self, setting: SettingPath, inputs: Sequence[Wire], chart: Chart) -> Scope:
        sides = {name: inputs[chart.steps[pick.step].port].schema for name, pick in self._picks(chart).items()}
        if setting[0] == "conditions":
            return Scope(inputs[chart.steps[chart.numbers[str(setting[1])]].port].schema, sides)
        if setting[0] == "predicate":
            return Scope(sides=sides)
        keys = self._partitions(inputs)[0]
        return Scope(sides=sides, keys={name: keys[place].type for name, place in self._key_names().items()})

    def _key_names(self) -> dict[str, int]:
        trees = map(parse_expression, self.partition_by)
        return {tree.name: place for place, tree in enumerate(trees) if isinstance(tree, Name)}

    def _partitions(self, inputs: Sequence[Wire]) -> list[list[Expression]]:
        ports = [partition_keys(wire, self.partition_by) for wire in inputs]
        for place, keys in enumerate(zip(*ports, strict=True)):
            if not (shared := shared_type(keys)):
                raise refuse("this is not of the same type at every input", "partition_by", place)
            for port in ports:
                port[place] = converted(port[place], shared)
        return ports

    def keying(self, inputs: Sequence[Wire]) -> Keying:
        if self.field:
            return unsplittable("only a pattern that is measured by the clock can be split")
        keys = partitions(self.partition_by, inputs)
        fields = computed(self.fields, self.scope(("fields",), inputs))
        return Keying(
            [copies(fields, {name: keys[place] for name, place in self._key_names().items()})], keys, mixes=True
        )

    def check(self, around: Surroundings) -> Stage:
        inputs = around.inputs
        with within("template"):
            chart = self._chart(len(inputs))
        partitions, criteria = self._partitions(inputs), Criteria(chart, self._picks(chart))
        for name, text in self.conditions.items():
            with within("conditions", name):
                if name not in chart.numbers:
                    raise refuse(f"the template has {unknown('step', name, chart.numbers)}")
                if text.strip():
                    Checker(scope := self._scope(("conditions", name), inputs, chart)).predicate(text)
                    criteria.add_condition(chart.numbers[name], parse_expression(text), scope)
        with within("predicate"):
            if self.predicate.strip():
                Checker(scope := self._scope(("predicate",), inputs, chart)).predicate(self.predicate)
                criteria.add_predicate(parse_expression(self.predicate), scope)
        checker = Checker(self._scope(("fields",), inputs, chart))
        if not (fields := checker.fields("fields", self.fields or self._every_field(chart, inputs))):
            raise refuse("no field would come out: add one", "fields")
        criteria.keep(checker.read)
        scales, size = self._window(inputs)
        pattern = CheckedPattern(criteria, self.match, partitions, self._key_names(), scales, size, fields)
        endless = "its state can only grow: every tuple may match again for ever; `within` would bound it"
        warnings = (Problem(endless, setting=("within",), warning=True),) if self.match == "all" and not size else ()
        return Stage((Wire({name: each.type for name, each in fields.items()}),), pattern.build, warnings)

    def _chart(self, ports: int) -> Chart:
        chart = Chart(template := parse_template(self.template))
        closing = chart.closing(beside_others=self.match == "all")
        for number, step in enumerate(chart.steps):
            if step.port >= ports:
                raise refuse(f"there is no input{step.port + 1}: this has {plural(ports, 'input')}", span=step.span)
            if closing >> number & 1 and not self.within.strip():
                raise refuse(
                    f"say how long `{step.name}` must stay away: add `for 5 s`, or set `within`", span=step.span
                )
            if self.match == "all" and (step.least, step.most) != (1, 1):
                raise refuse("a step that takes every tuple that fits cannot have a count", span=step.span)
        if self.match == "all" and (every := next(repeats_in(template), None)):
            raise refuse("leave `every` out: each step already takes every tuple that fits", span=every.span)
        unused = set(range(ports)) - {step.port for step in chart.steps}
        if unused and self.match != "consecutive":  # there, its tuples break a run
            raise refuse(f"input{min(unused) + 1} is wired, but no step names it")
        return chart

    def _every_field(self, chart: Chart, inputs: Sequence[Wire]) -> dict[str, str]:
        return {
            f"{step.name}_{field}": f"{quote_name(step.name)}.{quote_name(field)}"
            for step in chart.steps
            for field in (() if step.absent else inputs[step.port].schema)
        }

    def _window(self, inputs: Sequence[Wire]) -> tuple[list[Scale], int]:
        if not self.within.strip():
            if self.field or self.exclusive:
                raise refuse("the window needs a size", "within")
            return [], 0
        scales = [field_scale(self.field, wire.schema, [self.within], FINE_DECIMALS) for wire in inputs if self.field]
        if any(scale != scales[0] for scale in scales):
            raise refuse(f"`{self.field}` is not of the same type at every input", "field")
        size = (scales[0] if scales else CLOCK).amount(self, "within", least=int(self.exclusive))
        return scales, size if self.exclusive else size + 1
