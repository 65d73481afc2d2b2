from collections.abc import Sequence
from dataclasses import dataclass

from headrace.kernel.site import Receiver, Site
from headrace.operators.keying import Keying, by_whole_row, unchanged
from headrace.operators.operator import MAX_PORTS, Entry, Operator, Stage, Surroundings
from headrace.operators.schemas import conformed, merged_schema
from headrace.operators.settings import FLAG, Count, setting
from headrace.operators.tallies import Tallies, tallied_stage
from headrace.values.wires import Leaving, Wire


@dataclass(frozen=True, kw_only=True)
class Union(Operator):
    entry = Entry(
        "union",
        "Union",
        "combine",
        "call-merge",
        "Passes on the rows of all its inputs as they arrive, matching fields by name.",
        ("combine", "append", "merge", "concatenate", "union all"),
        inputs=(1, MAX_PORTS),
    )

    strict: bool = setting(
        "Same fields required", "Refuse inputs whose fields differ, rather than fill the gaps with null.", FLAG
    )
    distinct: bool = setting("No duplicates", "Keep one copy of each row. The inputs must have the same fields.", FLAG)
    most_turns: int = setting(
        "Loop limit", "Where a wire loops back here: how many tuples one input may send round.", Count(1), 1_000_000
    )

    def summary(self) -> str:
        return "no duplicates" if self.distinct else ""

    def keying(self, inputs: Sequence[Wire]) -> Keying:
        return by_whole_row(inputs) if self.distinct else Keying([unchanged(inputs)])

    def check(self, around: Surroundings) -> Stage:
        inputs = around.inputs
        if self.distinct:
            return tallied_stage(inputs, Tallies, as_sets=True)
        schema = merged_schema(inputs, strict=self.strict)
        leaving = max(wire.leaving for wire in inputs)
        if len(inputs) > 1 and leaving == Leaving.IN_ORDER:
            leaving = Leaving.ANY_ORDER

        def build(site: Site) -> Receiver:
            site.hears_resets = True
            return lambda code, _, row: site.emit(code, conformed(code, row, schema))

        return Stage((Wire(schema, any(w.relation for w in inputs), leaving, any(w.resets for w in inputs)),), build)
