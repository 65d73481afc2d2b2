from collections.abc import Sequence
from dataclasses import dataclass

from headrace.kernel.site import Receiver, Site
from headrace.operators.keying import Keying, by_partition
from headrace.operators.lanes import Lanes, LaneSite, for_each, oldest_first, partition_keys, partition_setting
from headrace.operators.operator import Entry, Operator, Stage, Surroundings
from headrace.operators.scales import CLOCK, with_unit
from headrace.operators.settings import AMOUNT, setting
from headrace.values.problems import refuse
from headrace.values.wires import PLUS, Wire


@dataclass(frozen=True, kw_only=True)
class SessionWindow(Operator):
    entry = Entry(
        "session_window",
        "Session Window",
        "window",
        "account-clock-outline",
        "Turns a stream into a relation that holds a burst of rows. They all leave together after a silence.",
        ("gap", "idle", "inactivity", "visit", "burst"),
        takes=("stream",),
    )

    gap: str = setting("Gap", "A session ends when no row has come for this long.", AMOUNT)
    partition_by: tuple[str, ...] = partition_setting("Each distinct value has sessions of its own.")

    def summary(self) -> str:
        return f"until {with_unit(self.gap, 's')} of silence{for_each(self.partition_by)}" if self.gap else ""

    def keying(self, inputs: Sequence[Wire]) -> Keying:
        return by_partition(self.partition_by, inputs, drains=True)

    def check(self, around: Surroundings) -> Stage:
        (wire,) = around.inputs
        if not (gap := CLOCK.amount(self, "gap")):
            raise refuse("a session window needs a gap", "gap")
        keys = partition_keys(wire, self.partition_by)

        def build(site: Site) -> Receiver:
            (lanes := LaneSite(site, keys)).make(Sessions, gap)
            return lambda code, _, row: lanes.arrive(code, row)

        return Stage((Wire(wire.schema, relation=True, leaving=oldest_first(keys)),), build)


class Sessions(Lanes):
    def arrive(self, time: int) -> None:
        index = self.enter()
        lane = self.lanes.rows[index]
        lane.end = max(lane.end, time + self.size) if lane.shown.first else time + self.size
        self.latest = max(self.latest, lane.end)
        self.lines.append(lane.shown, self.row, time)
        self.schedule(index, lane.end)
        self.emit(self.row, PLUS, time)

    def on_due(self, index: int) -> None:
        self.withdraw(self.lanes.rows[index])
        self.lanes.remove(index)
