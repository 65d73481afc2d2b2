from collections.abc import Sequence
from dataclasses import dataclass

from headrace.operators.keying import Keying, by_whole_row
from headrace.operators.operator import MAX_PORTS, Entry, Operator, Stage, Surroundings
from headrace.operators.settings import FLAG, setting
from headrace.operators.tallies import Tallies, tallied_stage
from headrace.values.wires import Wire


class Remainder(Tallies):
    def copies(self, row: int) -> int:
        return max(0, self.capped(self.counts[row * self.ports]) - self.total(row, 1))


@dataclass(frozen=True, kw_only=True)
class Except(Operator):
    entry = Entry(
        "except",
        "Except",
        "combine",
        "set-left",
        "Holds the rows of its first input, less one copy for each equal row in the others.",
        ("minus", "difference", "subtract", "without", "missing"),
        inputs=(2, MAX_PORTS),
    )

    distinct: bool = setting("No duplicates", "Keep one copy of each row that no other input holds at all.", FLAG)

    def summary(self) -> str:
        return "no duplicates" if self.distinct else ""

    def keying(self, inputs: Sequence[Wire]) -> Keying:
        return by_whole_row(inputs)

    def check(self, around: Surroundings) -> Stage:
        return tallied_stage(around.inputs, Remainder, as_sets=self.distinct, shrinks=True)
