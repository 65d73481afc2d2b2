from collections.abc import Sequence
from dataclasses import dataclass

from headrace.expressions.checking import Checker
from headrace.expressions.scope import Expression, Scope
from headrace.kernel.code import Code, Row
from headrace.kernel.program import Machine, Status
from headrace.kernel.site import Receiver, Site
from headrace.operators.lanes import LaneSite, for_each, partition_keys, partition_setting
from headrace.operators.operator import Entry, Operator, Stage, Surroundings
from headrace.operators.output_rate.rates import FirstByRows, FirstByTime, Held
from headrace.operators.scales import CLOCK, COUNT, with_unit
from headrace.operators.settings import AMOUNT, EXPRESSION, Choice, ListOf, setting
from headrace.values.problems import plural, refuse

_ROWS = Choice(
    {
        "all": "all the rows, together",
        "first": "the first row",
        "last": "the last row",
        "latest": "the latest row, new or not",
    }
)
_KINDS = Choice({"time": "time", "rows": "rows"})


@dataclass(frozen=True, kw_only=True)
class OutputRate(Operator):
    entry = Entry(
        "output_rate",
        "Output Rate",
        "transform",
        "speedometer-slow",
        "Lets tuples out only every so often: all of them together, or just the first or the last.",
        ("throttle", "sample", "rate limit", "debounce", "thin", "conflate", "snapshot"),
        takes=("stream",),
    )

    rows: str = setting("Emits", "Which rows of each period come out.", _ROWS, always_written=True)
    by: str = setting("Counts", "What a period is measured in.", _KINDS, when={"rows": ("all", "first", "last")})
    every: str = setting(
        "Every", "The period. Time counts from the start, or for the first row, from the last that passed.", AMOUNT
    )
    group_by: tuple[str, ...] = setting(
        "Group by",
        "Each distinct value has a first or last row of its own.",
        ListOf(EXPRESSION),
        when={"rows": ("first", "last", "latest")},
    )
    partition_by: tuple[str, ...] = partition_setting("Each distinct value is counted, and let out, apart.")

    def summary(self) -> str:
        period = with_unit(self.every, "s" if self.by == "time" else "rows")
        return f"{self.rows} every {period}{for_each(self.partition_by + self.group_by)}" if self.every else ""

    def check(self, around: Surroundings) -> Stage:
        (wire,) = around.inputs
        if not (every := (CLOCK if self.by == "time" else COUNT).amount(self, "every")):
            raise refuse("say how often rows come out", "every")
        keys = partition_keys(wire, self.partition_by)
        groups = keys + Checker(Scope(wire.schema)).each("group_by", self.group_by)
        if self.rows == "first":
            return Stage((wire,), lambda site: self._first(site, groups, every))
        return Stage((wire,), lambda site: self._held(site, keys, groups, every))

    def _first(self, site: Site, groups: Sequence[Expression], every: int) -> Receiver:
        lanes = LaneSite(site, groups)
        lanes.make(FirstByTime if self.by == "time" else FirstByRows, every, timed=self.by == "time")
        return lambda code, _, row: lanes.arrive(code, row)

    def _held(self, site: Site, keys: Sequence[Expression], groups: Sequence[Expression], every: int) -> Receiver:
        lanes = LaneSite(site, keys)
        held = lanes.make(Held, every, site.module.record(group.type for group in groups), timed=self.by == "time")
        held.counted, held.replaces, held.repeats = self.by == "rows", self.rows != "all", self.rows == "latest"

        def status(machine: Machine) -> Status:
            rows = machine.get(held.lines, "held")
            return Status(rows, f"{plural(rows, 'row')} held", rows > 0 and not held.repeats)

        site.report(status)

        def receive(code: Code, _: int, row: Row) -> None:
            code.store(f"{lanes.state}.groups.probe", [group.write(code, row.fields) for group in groups])
            lanes.arrive(code, row)

        return receive
