from collections.abc import Mapping
from dataclasses import dataclass

from headrace.kernel.code import Code, Row
from headrace.kernel.driver import Host
from headrace.kernel.forest import Tree
from headrace.kernel.site import Emitter, Receiver, Site
from headrace.kernel.state import NEVER, Struct
from headrace.operators.operator import Entry, Operator, Stage, Surroundings
from headrace.operators.ordering import Ranking, check_order, order_key, order_setting, order_summary
from headrace.operators.scales import COUNT
from headrace.operators.settings import AMOUNT, setting
from headrace.values.wires import PLUS, Wire


@dataclass(frozen=True, kw_only=True)
class Top(Operator):
    entry = Entry(
        "top",
        "Order and Limit",
        "transform",
        "sort-descending",
        "Sorts the rows that arrive in one step, such as a batch's results, and passes on the first as a stream.",
        ("order by", "limit", "offset", "top", "rank", "sort"),
    )

    order_by: Mapping[str, str] = order_setting()
    limit: str = setting("Limit", "The most rows that one step gives. If blank, there is no limit.", AMOUNT)
    offset: str = setting("Offset", "How many rows to skip first.", AMOUNT)

    def summary(self) -> str:
        parts = {"by": order_summary(self.order_by), "skip": self.offset, "first": self.limit}
        return ", ".join(f"{word} {text}" for word, text in parts.items() if text)

    def check(self, around: Surroundings) -> Stage:
        (wire,) = around.inputs
        check_order(self.order_by, wire.schema)
        offset = COUNT.amount(self, "offset", least=0)
        end = offset + COUNT.amount(self, "limit", least=0) if self.limit.strip() else NEVER

        def build(site: Site) -> Receiver:
            kept = site.keeping()
            ranking = Ranking(order_key(site.module, self.order_by, wire.schema), kept.record)
            step = SortedStep(site.module.program.host, ranking, offset, end)
            step.emit = kept.emit
            state = site.state("step", step)
            site.on_step_end.append(f"{state}.end_step()")

            def receive(code: Code, _: int, row: Row) -> None:
                code.store(f"{state}.ranking.probe", [row.fields[name] for name in self.order_by])
                kept.store(code, f"{state}.ranking.row", row)
                code.line(f"{state}.arrive({row.sign}, {row.time})")

            return receive

        return Stage((Wire(wire.schema),), build)


class SortedStep(Struct):
    """Of a relation, each run of entering or of leaving rows is sorted apart."""

    emit: Emitter

    def __init__(self, host: Host, ranking: Ranking, offset: int, end: int) -> None:
        self.host = host
        self.ranking = ranking
        self.run = Tree()
        self.sign = 0
        self.passed = 0  # rows of this step's earlier runs
        self.offset = offset
        self.end = end

    def arrive(self, sign: int, time: int) -> None:
        if sign != self.sign:
            self.end_run()
        self.sign = sign
        self.ranking.insert(self.run, time)

    def end_run(self) -> None:
        for rank in range(max(self.offset - self.passed, 0), min(self.end - self.passed, self.run.nodes)):
            row = self.ranking.rows[self.ranking.nth(self.run, rank)]
            self.emit(row.values, PLUS, row.time)
            self.host.breathe()
        self.passed += self.run.nodes
        self.ranking.fell(self.run)

    def end_step(self) -> None:
        self.end_run()
        self.passed = 0
