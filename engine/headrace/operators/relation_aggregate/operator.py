from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from headrace.expressions.checking import Checker
from headrace.expressions.scope import Scope
from headrace.operators.grouping import check_outputs, grouping_summary, visible_keys
from headrace.operators.keying import Keying, computed, copies, partitions, unchanged
from headrace.operators.lanes import partition_keys, partition_setting
from headrace.operators.operator import Entry, Operator, Stage, Surroundings, grows_for_ever
from headrace.operators.relation_aggregate.building import CheckedGroups
from headrace.operators.settings import EXPRESSION, FLAG, Choice, Named, setting
from headrace.values.problems import SettingPath, refuse, within
from headrace.values.wires import Leaving, Wire

_EMITS = Choice(
    {
        "results": "a relation of each group's result",
        "inserted": "a stream, as rows enter",
        "deleted": "a stream, as rows leave",
        "both": "a stream, as rows enter or leave",
    }
)
_AS_STREAM = {"emits": ("inserted", "deleted", "both")}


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
    emits: str = setting(
        "Emits",
        "A stream has a row for each group that a step touches, as of the last such row for which Having holds. "
        "A bare field is then that row's.",
        _EMITS,
        tab="Aggregate Functions",
    )
    keep_signs: bool = setting(
        "Keep the signs",
        "Mark each result + or -, as its row entered or left.",
        FLAG,
        tab="Aggregate Functions",
        when={"emits": ("both",)},
    )
    partition_by: tuple[str, ...] = partition_setting(
        "Each distinct value has groups of its own, and a reset mark empties only those.",
        tab="Group Options",
        when=_AS_STREAM,
    )

    def summary(self) -> str:
        return grouping_summary(self.fields, [], self.group_by)

    def scope(self, setting: SettingPath, inputs: Sequence[Wire]) -> Scope:
        each_row = super().scope(setting, inputs)
        if setting[0] in ("group_by", "partition_by"):
            return each_row
        keys = visible_keys(self.group_by, each_row.fields)
        scope = replace(each_row, aggregates=True, bare="refused" if self.emits == "results" else "row", keys=keys)
        outputs = Checker(scope).sound_fields(self.fields if setting[0] == "having" else {})
        return replace(scope, keys={**scope.keys, **{name: each.type for name, each in outputs.items()}})

    def keying(self, inputs: Sequence[Wire]) -> Keying:
        groups = computed(self.group_by, self.scope(("group_by",), inputs))
        scope = self.scope(("fields",), inputs)
        fields = copies(
            computed(self.fields, scope),
            {**unchanged(inputs), **{name: groups[name] for name in scope.keys if name in groups}},
        )
        keys, lacking = (
            partitions(self.partition_by, inputs),
            "a reset mark empties all its groups, and it has no Partition by",
        )
        if not inputs[0].resets:
            keys, lacking = [*keys, *groups.values()], "it has no Group by"
        return Keying([fields if self.hide_group else groups | fields], keys, lacking, mixes=True, in_steps=True)

    def check(self, around: Surroundings) -> Stage:
        (wire,) = around.inputs
        keys = Checker(self.scope(("group_by",), around.inputs)).fields("group_by", self.group_by)
        checker = Checker(self.scope(("fields",), around.inputs))
        fields = checker.fields("fields", self.fields, () if self.hide_group else keys)
        schema = check_outputs({} if self.hide_group else keys, fields)
        with within("having"):
            tester = Checker(self.scope(("having",), around.inputs), checker.uses)
            having = tester.predicate(self.having) if self.having.strip() else None
        checked = CheckedGroups(partition_keys(wire, self.partition_by), keys, fields, having, checker.uses)
        if wire.leaving > Leaving.IN_ORDER and any(use.sequential for use in checker.uses.values()):
            raise refuse(
                "exp_moving_avg needs rows that leave oldest first, and these may leave in any order", "fields"
            )
        kept = "every value" if any(use.is_bag for use in checker.uses.values()) else "every group"
        grows = (keys or self.partition_by or kept == "every value") and not wire.resets
        warnings = grows_for_ever(around.inputs, kept) if grows else ()
        if self.emits == "results":
            return Stage((Wire(schema, relation=True, leaving=Leaving.ANY_ORDER),), checked.results, warnings)
        output = Wire(schema, relation=True, leaving=Leaving.UNMATCHED) if self.keep_signs else Wire(schema)
        return Stage((output,), lambda site: checked.reports(site, self.emits), warnings)
