from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from headrace.expressions.checking import Checker
from headrace.expressions.scope import Scope
from headrace.kernel.code import Code, Row, stored
from headrace.kernel.program import Status
from headrace.kernel.site import Receiver, Site
from headrace.operators.grouping import check_outputs, grouping_summary, visible_keys
from headrace.operators.operator import Entry, Operator, Stage, Surroundings, grows_for_ever
from headrace.operators.relation_aggregate.functions import GroupFunctions
from headrace.operators.relation_aggregate.groups import Groups
from headrace.operators.settings import EXPRESSION, FLAG, Named, setting
from headrace.values.problems import FlowError, SettingPath, plural, within
from headrace.values.wires import Leaving, Wire


@dataclass(frozen=True, kw_only=True)
class RelationAggregate(Operator):
    entry = Entry(
        "relation_aggregate",
        "Relation Aggregate",
        "window",
        "table-sync",
        "Holds one row of results for each group of a relation, and keeps it up to date as rows enter and leave.",
        ("running", "total", "group by", "having", "average", "count", "sum", "continuous"),
    )

    group_by: Mapping[str, str] = setting(
        "Group by",
        "One row for each distinct value. These fields come out first.",
        Named(EXPRESSION),
        tab="Group Options",
    )
    hide_group: bool = setting(
        "Leave the group's fields out",
        "Only the output fields come out, which may name them.",
        FLAG,
        tab="Group Options",
    )
    fields: Mapping[str, str] = setting(
        "Output fields",
        "Expressions over each group, such as avg(price).",
        Named(EXPRESSION),
        tab="Aggregate Functions",
    )
    having: str = setting(
        "Having",
        "Hold only the groups of which this is true. It may name output fields.",
        EXPRESSION,
        tab="Aggregate Functions",
    )

    def summary(self) -> str:
        return grouping_summary(self.fields, [], self.group_by)

    def scope(self, setting: SettingPath, inputs: Sequence[Wire]) -> Scope:
        each_row = super().scope(setting, inputs)
        if setting[0] == "group_by":
            return each_row
        scope = replace(each_row, aggregates=True, bare="refused", keys=visible_keys(self.group_by, each_row.fields))
        outputs = {}
        for name, text in self.fields.items() if setting[0] == "having" else ():
            with suppress(FlowError):
                outputs[name] = Checker(scope).field(text).type
        return replace(scope, keys={**scope.keys, **outputs})

    def check(self, around: Surroundings) -> Stage:
        (wire,) = around.inputs
        keys = Checker(self.scope(("group_by",), around.inputs)).fields("group_by", self.group_by)
        checker = Checker(self.scope(("fields",), around.inputs))
        fields = checker.fields("fields", self.fields)
        output = Wire(check_outputs({} if self.hide_group else keys, fields), relation=True, leaving=Leaving.ANY_ORDER)
        with within("having"):
            having = self.having.strip() and Checker(self.scope(("having",), around.inputs), checker.uses).predicate(
                self.having
            )

        def build(site: Site) -> Receiver:
            functions = GroupFunctions(site, checker.uses, wire.leaving)
            key_types = [key.type for key in keys.values()]
            groups = Groups(site.module.program.clock, site.module.record(key_types), site.record(output))
            state = site.state("groups", groups)
            groups.add, groups.emit = functions.on_each("add", "group", "arrival"), site.emitter()
            groups.remove, groups.clear = functions.on_each("remove", "group"), functions.on_each("clear", "group")
            site.on_step_end.append(f"{state}.end_step()")
            site.report(lambda machine: Status(held := machine.get(groups.groups, "held"), plural(held, "group")))

            code = site.code(give_up="return False")
            known = dict(zip(keys, stored("key", key_types), strict=True)) | functions.results(code, "group")
            known |= {name: expression.write(code, known) for name, expression in fields.items()}
            code.store(f"{state}.result", [known[name] for name in output.schema])
            code.line(f"return {having.write(code, known).code if having else True}")
            groups.compute = code.define("group", "key")

            def receive(code: Code, _: int, row: Row) -> None:
                code.store(f"{state}.groups.probe", [key.write(code, row.fields) for key in keys.values()])
                functions.store_arguments(code, row.fields)
                code.line(f"{state}.change({row.sign})")

            return receive

        kept = "every value" if not all(use.mergeable for use in checker.uses.values()) else "every group"
        return Stage((output,), build, grows_for_ever(around.inputs, kept) if keys or kept == "every value" else ())
