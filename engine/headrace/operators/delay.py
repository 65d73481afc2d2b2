from collections.abc import Sequence
from dataclasses import dataclass

from headrace.kernel.site import Receiver, Site
from headrace.operators.keying import Keying, by_partition
from headrace.operators.lanes import Lanes, LaneSite, partition_keys, partition_setting
from headrace.operators.operator import Entry, Operator, Stage, Surroundings
from headrace.operators.scales import CLOCK, with_unit
from headrace.operators.settings import AMOUNT, setting
from headrace.values.problems import refuse
from headrace.values.wires import PLUS, Wire


@dataclass(frozen=True, kw_only=True)
class Delay(Operator):
    entry = Entry(
        "delay",
        "Delay",
        "transform",
        "timer-sand",
        "Holds each tuple back for a fixed time.",
        ("wait", "later", "lag", "postpone"),
        takes=("stream",),
    )

    by: str = setting("Delay", "How long each tuple waits.", AMOUNT)
    partition_by: tuple[str, ...] = partition_setting("Tuples due together share a step only if they agree in these.")

    def summary(self) -> str:
        return with_unit(self.by, "s")

    def keying(self, inputs: Sequence[Wire]) -> Keying:
        return by_partition(self.partition_by, inputs, drains=True)

    def check(self, around: Surroundings) -> Stage:
        if not self.by.strip():
            raise refuse("say how long each tuple waits", "by")
        delay, keys = CLOCK.amount(self, "by", least=0), partition_keys(around.inputs[0], self.partition_by)

        def build(site: Site) -> Receiver:
            (lanes := LaneSite(site, keys)).make(Delayed, delay)
            return lambda code, _, row: lanes.arrive(code, row)

        return Stage((around.inputs[0],), build)


class Delayed(Lanes):
    def arrive(self, time: int) -> None:
        index = self.lanes.find() or self.lanes.add()
        line = self.lanes.rows[index].waiting
        self.lines.append(line, self.row, time + self.size)
        self.latest = max(self.latest, time + self.size)
        if line.length == 1:
            self.schedule(index, time + self.size)

    def on_due(self, index: int) -> None:
        line = self.lanes.rows[index].waiting
        while line.first and self.lines.rows[line.first].time <= self.clock.now:
            self.emit(self.lines.pop(line).values, PLUS, self.clock.now)
        if line.first:
            self.schedule(index, self.lines.rows[line.first].time)
        else:
            self.lanes.remove(index)
