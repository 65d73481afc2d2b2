from collections.abc import Callable, Sequence
from dataclasses import dataclass

from headrace.kernel.code import Code, Row
from headrace.kernel.driver import Clock, Host
from headrace.kernel.forest import Tree
from headrace.kernel.site import Emitter, Receiver, Site
from headrace.kernel.state import NEVER, Record, Struct
from headrace.kernel.tables import Keyed, KeyedRow
from headrace.operators.keying import Keying, by_partition
from headrace.operators.lanes import for_each, partition_keys, partition_setting
from headrace.operators.operator import Entry, Operator, Stage, Surroundings, report_size
from headrace.operators.ordering import Ranking, order_value, ordering_type, tuple_ender
from headrace.operators.scales import COUNT, FINE_DECIMALS, field_scale
from headrace.operators.settings import AMOUNT, FIELD, Choice, setting
from headrace.values.problems import refuse
from headrace.values.wires import PLUS, Wire

_BUFFERS = Choice({"tuples": "a number of tuples", "values": "a span of the field"})


@dataclass(frozen=True, kw_only=True)
class BSort(Operator):
    entry = Entry(
        "bsort",
        "BSort",
        "transform",
        "sort-ascending",
        "Puts a slightly disordered stream in order, by holding some tuples back and releasing the lowest.",
        ("sort", "reorder", "buffer", "out of order", "late", "slack"),
        takes=("stream",),
    )

    field: str = setting("Order on", "The field that should rise.", FIELD)
    by: str = setting("Holds back", "What bounds the buffer.", _BUFFERS)
    size: str = setting("Size", "How many tuples are held, or how far below the highest value one is released.", AMOUNT)
    partition_by: tuple[str, ...] = partition_setting("Each distinct value is sorted apart.")

    def summary(self) -> str:
        return self.field and f"on {self.field}{self.size and f', within {self.size}'}{for_each(self.partition_by)}"

    def keying(self, inputs: Sequence[Wire]) -> Keying:
        return by_partition(self.partition_by, inputs, flushes=True)

    def check(self, around: Surroundings) -> Stage:
        (wire,), by_values = around.inputs, self.by == "values"
        rank = ordering_type(self.field, around.inputs)
        scale = field_scale(self.field, wire.schema, [self.size], FINE_DECIMALS) if by_values else COUNT
        if not (size := scale.amount(self, "size")):
            raise refuse("say how much is held back", "size")
        keys = partition_keys(wire, self.partition_by)

        def build(site: Site) -> Receiver:
            module, kept = site.module, site.keeping()
            ranking = Ranking(module.record([rank]), kept.record)
            sorter = Sorter(module.program.host, module.program.clock, module.record(k.type for k in keys), ranking)
            sorter.most, sorter.slack = (NEVER, size) if by_values else (size, NEVER)
            sorter.emit, sorter.end_step = kept.emit, tuple_ender(site)
            state = site.state("sorter", sorter)
            site.on_finish.append(f"{state}.finish()")
            report_size(site, ranking, "tuple", " held")

            def receive(code: Code, _: int, row: Row) -> None:
                value = order_value(code, row, self.field)
                position = scale.position(code, value) if by_values else "0"
                code.store(f"{state}.groups.probe", [key.write(code, row.fields) for key in keys])
                code.store(f"{state}.ranking.probe", [value])
                kept.store(code, f"{state}.ranking.row", row)
                code.line(f"{state}.arrive({position})")

            return receive

        return Stage((wire,), build)


class SortBuffer(KeyedRow):
    def __init__(self, key: Record) -> None:
        super().__init__(key)
        self.tree = Tree()
        self.highest = 0


class Sorter(Struct):
    """A row's `time` in the ranking is its position."""

    emit: Emitter
    end_step: Callable[[], None]

    def __init__(self, host: Host, clock: Clock, key: type[Record], ranking: Ranking) -> None:
        self.host = host
        self.clock = clock
        self.groups = Keyed(lambda: SortBuffer(key()))
        self.ranking = ranking
        self.most = NEVER
        self.slack = NEVER

    def arrive(self, position: int) -> None:
        buffer = self.groups.rows[self.groups.find() or self.groups.add()]
        buffer.highest = max(buffer.highest, position) if buffer.tree.nodes else position
        self.ranking.insert(buffer.tree, position)
        self.release(buffer, self.most)

    def release(self, buffer: SortBuffer, most: int) -> None:
        while buffer.tree.nodes:
            node = self.ranking.nth(buffer.tree, 0)
            lowest = self.ranking.rows[node]
            if buffer.tree.nodes <= most and buffer.highest - lowest.time < self.slack:
                return
            self.ranking.uproot(buffer.tree, node)
            self.emit(lowest.values, PLUS, self.clock.now)
            self.end_step()
            self.host.breathe()

    def finish(self) -> int:
        for group in range(1, self.groups.top + 1):
            self.release(self.groups.rows[group], 0)
        return self.clock.now
