from dataclasses import dataclass

from headrace.operators.operator import Entry, Operator, Stage, Surroundings
from headrace.operators.tallies import Tallies, tallied_stage


@dataclass(frozen=True, kw_only=True)
class Distinct(Operator):
    entry = Entry(
        "distinct",
        "Distinct",
        "transform",
        "numeric-1-box-multiple-outline",
        "Keeps one copy of each row of a relation, until its last copy leaves. Of a stream, it passes the first.",
        ("unique", "duplicates", "deduplicate", "set"),
    )

    def check(self, around: Surroundings) -> Stage:
        return tallied_stage(around.inputs, Tallies, as_sets=True)
