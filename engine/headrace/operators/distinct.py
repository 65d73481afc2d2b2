from collections.abc import Sequence
from dataclasses import dataclass

from headrace.operators.keying import Keying, by_whole_row
from headrace.operators.operator import Entry, Operator, Stage, Surroundings
from headrace.operators.tallies import Tallies, tallied_stage
from headrace.values.wires import Wire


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

    def keying(self, inputs: Sequence[Wire]) -> Keying:
        return by_whole_row(inputs)

    def check(self, around: Surroundings) -> Stage:
        return tallied_stage(around.inputs, Tallies, as_sets=True)
