from collections.abc import Sequence
from dataclasses import dataclass

from headrace.operators.keying import Keying, by_whole_row
from headrace.operators.operator import MAX_PORTS, Entry, Operator, Stage, Surroundings
from headrace.operators.settings import FLAG, setting
from headrace.operators.tallies import Tallies, tallied_stage
from headrace.values.wires import Wire


class Fewest(Tallies):
    def copies(self, row: int) -> int:
        fewest = self.counts[row * self.ports]
        for port in range(1, self.ports):
            fewest = min(fewest, self.counts[row * self.ports + port])
        return self.capped(fewest)


@dataclass(frozen=True, kw_only=True)
class Intersect(Operator):
    entry = Entry(
        "intersect",
        "Intersect",
        "combine",
        "set-center",
        "Holds the rows that all its inputs hold, as many times as the input with the fewest copies.",
        ("both", "common", "overlap", "and"),
        inputs=(2, MAX_PORTS),
    )

    distinct: bool = setting("No duplicates", "Keep one copy of each row.", FLAG)

    def summary(self) -> str:
        return "no duplicates" if self.distinct else ""

    def keying(self, inputs: Sequence[Wire]) -> Keying:
        return by_whole_row(inputs)

    def check(self, around: Surroundings) -> Stage:
        return tallied_stage(around.inputs, Fewest, as_sets=self.distinct)
