from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from headrace.kernel.code import Code, Row
from headrace.kernel.driver import Clock
from headrace.kernel.forest import Tree
from headrace.kernel.site import Emitter, Receiver, Site
from headrace.kernel.state import Record, Struct
from headrace.kernel.tables import Keyed, KeyedRow
from headrace.operators.keying import Keying, by_partition
from headrace.operators.lanes import for_each, partition_keys, partition_setting
from headrace.operators.operator import Entry, Operator, Stage, Surroundings, report_size
from headrace.operators.ordering import Ranking, check_order, order_key, order_setting, order_summary
from headrace.operators.scales import COUNT
from headrace.operators.settings import AMOUNT, setting
from headrace.values.problems import refuse
from headrace.values.wires import MINUS, PLUS, Leaving, Wire


@dataclass(frozen=True, kw_only=True)
class SortWindow(Operator):
    entry = Entry(
        "sort_window",
        "Sort Window",
        "window",
        "podium",
        "Turns a stream into a relation of the rows that sort first. Each row enters, and then the last one leaves.",
        ("best", "lowest", "highest", "leaderboard", "top n", "rank"),
        takes=("stream",),
    )

    size: str = setting("Size", "How many rows it holds.", AMOUNT)
    order_by: Mapping[str, str] = order_setting()
    partition_by: tuple[str, ...] = partition_setting("Each distinct value has a window of its own.")

    def summary(self) -> str:
        return f"first {self.size} by {order_summary(self.order_by)}{for_each(self.partition_by)}" if self.size else ""

    def keying(self, inputs: Sequence[Wire]) -> Keying:
        return by_partition(self.partition_by, inputs)

    def check(self, around: Surroundings) -> Stage:
        (wire,) = around.inputs
        if not (size := COUNT.amount(self, "size")):
            raise refuse("a window needs a size", "size")
        if not self.order_by:
            raise refuse("add a field to sort by", "order_by")
        check_order(self.order_by, wire.schema)
        keys = partition_keys(wire, self.partition_by)

        def build(site: Site) -> Receiver:
            module, kept = site.module, site.keeping()
            ranking = Ranking(order_key(module, self.order_by, wire.schema), kept.record)
            leaders = Leaders(module.program.clock, module.record(key.type for key in keys), ranking, size)
            leaders.emit = kept.emit
            state = site.state("leaders", leaders)
            report_size(site, ranking, "row", " held")

            def receive(code: Code, _: int, row: Row) -> None:
                code.store(f"{state}.boards.probe", [key.write(code, row.fields) for key in keys])
                code.store(f"{state}.ranking.probe", [row.fields[name] for name in self.order_by])
                kept.store(code, f"{state}.ranking.row", row)
                code.line(f"{state}.arrive({row.time})")

            return receive

        return Stage((Wire(wire.schema, relation=True, leaving=Leaving.ANY_ORDER),), build)


class Board(KeyedRow):
    def __init__(self, key: Record) -> None:
        super().__init__(key)
        self.tree = Tree()


class Leaders(Struct):
    emit: Emitter

    def __init__(self, clock: Clock, key: type[Record], ranking: Ranking, size: int) -> None:
        self.clock = clock
        self.boards = Keyed(lambda: Board(key()))
        self.ranking = ranking
        self.size = size

    def arrive(self, time: int) -> None:
        index = self.boards.find() or self.boards.add()
        tree = self.boards.rows[index].tree
        self.ranking.insert(tree, time)
        self.emit(self.ranking.row, PLUS, time)
        if tree.nodes > self.size:
            last = self.ranking.nth(tree, self.size)
            self.emit(self.ranking.rows[last].values, MINUS, self.clock.now)
            self.ranking.uproot(tree, last)
