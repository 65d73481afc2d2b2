from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from headrace.expressions.aggregates import Use
from headrace.expressions.checking import Checker
from headrace.expressions.scope import Expression, Scope
from headrace.expressions.summaries import Arguments, Summaries, Summary
from headrace.kernel.code import NO, Code, Row, Value
from headrace.kernel.site import Receiver, Site
from headrace.kernel.state import Record, Transient
from headrace.operators.operator import Entry, Operator, Stage, Surroundings
from headrace.operators.passing import Outputs, Passing
from headrace.operators.settings import EXPRESSION, setting
from headrace.values.problems import FlowError, SettingPath, refuse, within
from headrace.values.types import INT, Type
from headrace.values.wires import Wire

EACH = "each"


class Running(Transient):
    """The aggregates of one list's elements so far."""

    def __init__(self, arguments: Record, summary: Summary) -> None:
        self.arguments = arguments
        self.summary = summary


@dataclass(frozen=True)
class _Loop:
    over: Expression
    element: Type
    condition: Expression
    uses: Mapping[str, Use]
    filter: Expression
    outputs: Outputs

    def build(self, site: Site) -> Receiver:
        arguments = Arguments(site.module, self.uses)
        summaries = Summaries(site.module, site.node, self.uses, arguments)
        state = site.state("running", Running(arguments.record(), summaries.blank()))

        def receive(code: Code, _: int, row: Row) -> None:
            items, index, item = self.over.write(code, row.fields), site.module.fresh("x"), site.module.fresh("x")
            code.line(f"{state}.summary.clear()")
            outside, code.give_up = code.give_up, "continue"
            with code.block(f"for {index}, {item} in enumerate({items.code})"):
                code.line("host.breathe()")
                each = {
                    "element": code.unboxed(item, self.element),
                    "index": Value(index, NO, INT),
                    "sourcelist": items,
                }
                known: dict[Any, Value] = {**row.fields, **{(EACH, name): value for name, value in each.items()}}
                arguments.store(code, known, f"{state}.arguments")
                code.line(f"{state}.summary.add({state}.arguments, {index} + 1)")
                so_far = summaries.results(code, f"{state}.summary", self.uses)
                code.line(f"if not {self.condition.write(code, known | so_far).code}: break")
                code.line(f"if not {self.filter.write(code, known).code}: continue")
                site.emit(code, row.holding(self.outputs.write(code, row.fields, known)))
            code.give_up = outside

        return receive


@dataclass(frozen=True, kw_only=True)
class _Looping:
    """Apart, so that these settings come first."""

    over: str = setting("List", "An expression that gives a list. A null or empty one gives no tuple.", EXPRESSION)
    condition: str = setting(
        "While",
        "The loop stops once this is not true. It may aggregate the elements so far: sum(each.element) < 100.",
        EXPRESSION,
    )
    filter: str = setting("Only where", "Other elements are skipped, as in each.index % 2 == 0.", EXPRESSION)


@dataclass(frozen=True, kw_only=True)
class Iterate(Passing, _Looping, Operator):
    entry = Entry(
        "iterate",
        "Iterate",
        "transform",
        "format-list-numbered",
        "One tuple for each element of a list. Expressions see each.element, each.index and each.sourcelist; "
        "with no output fields, `element` comes out.",
        ("explode", "unnest", "flatten", "for each", "list", "flat map"),
        takes=("stream",),
    )

    def summary(self) -> str:
        return self.over and f"each of {self.over}"

    def scope(self, setting: SettingPath, inputs: Sequence[Wire]) -> Scope:
        scope = super().scope(setting, inputs)
        each = {"index": INT}
        with suppress(FlowError):
            if (items := Checker(scope).field(self.over).type).element:
                each |= {"element": items.element, "sourcelist": items}
        if setting[0] == "over":
            return scope
        return replace(scope, sides={EACH: each}, aggregates=setting[0] == "condition", bare="row")

    def check(self, around: Surroundings) -> Stage:
        of_list, of_condition, of_element = (
            Checker(self.scope((name,), around.inputs)) for name in ("over", "condition", "fields")
        )
        with within("over"):
            if not (element := (over := of_list.field(self.over)).type.element):
                raise refuse(f"Iterate needs a list, and this is of type {over.type}", span=(0, len(self.over)))
        with within("condition"):
            condition = of_condition.predicate(self.condition if self.condition.strip() else "true")
        with within("filter"):
            wanted = of_element.predicate(self.filter if self.filter.strip() else "true")
        computed = of_element.fields("fields", self.fields or {"element": "each.element"})
        outputs = self.outputs(around.inputs[0].schema, computed)
        loop = _Loop(over, element, condition, of_condition.uses, wanted, outputs)
        return Stage((replace(around.inputs[0], schema=outputs.schema),), loop.build)
