from collections.abc import Callable
from dataclasses import dataclass

from headrace.kernel.code import Code, Row
from headrace.kernel.driver import Clock, Host
from headrace.kernel.program import Machine, Status
from headrace.kernel.site import Emitter, Receiver, Site
from headrace.kernel.state import Record, Rows, Struct, reserve
from headrace.kernel.tables import Keyed, KeyedRow
from headrace.operators.lanes import Line, Lines, Waiting, for_each, partition_keys, partition_setting
from headrace.operators.operator import MAX_PORTS, Entry, Operator, Stage, Surroundings
from headrace.operators.ordering import order_value, ordering_type, tuple_ender
from headrace.operators.schemas import conformed, merged_schema
from headrace.operators.settings import FIELD, setting
from headrace.values.problems import plural
from headrace.values.wires import PLUS, Wire


@dataclass(frozen=True, kw_only=True)
class Merge(Operator):
    entry = Entry(
        "merge",
        "Merge",
        "combine",
        "merge",
        "Interleaves streams that are each in order into one that is. A tuple waits until every input has reached it.",
        ("interleave", "ordered union", "synchronise", "zip", "in order"),
        inputs=(2, MAX_PORTS),
        takes=("stream",),
    )

    field: str = setting("Order on", "A field of every input, which rises on each.", FIELD)
    partition_by: tuple[str, ...] = partition_setting("Each distinct value is merged apart.")

    def summary(self) -> str:
        return self.field and f"on {self.field}{for_each(self.partition_by)}"

    def check(self, around: Surroundings) -> Stage:
        output, ports = Wire(merged_schema(around.inputs, strict=False)), len(around.inputs)
        rank = ordering_type(self.field, around.inputs)
        keys = partition_keys(output, self.partition_by)

        def build(site: Site) -> Receiver:
            module, kept = site.module, site.keeping()
            records = module.record(key.type for key in keys), module.record([rank]), kept.record
            merging = Merging(module.program.host, module.program.clock, *records, ports)
            merging.emit, merging.end_step = kept.emit, tuple_ender(site)
            state = site.state("merging", merging)
            site.on_finish.append(f"{state}.finish()")
            site.report(lambda machine: _status(machine, merging))

            def receive(code: Code, port: int, row: Row) -> None:
                row = conformed(code, row, output.schema)
                code.store(f"{state}.rank", [order_value(code, row, self.field)])
                code.store(f"{state}.groups.probe", [key.write(code, row.fields) for key in keys])
                kept.store(code, f"{state}.row", row)
                code.line(f"{state}.arrive({port})")

            return receive

        return Stage((output,), build)


def _status(machine: Machine, merging: Merging) -> Status:
    held = machine.get(merging.rows, "held")
    behind = f", for input {machine.get(merging, 'awaited') + 1}" if held else ""
    return Status(held, f"{plural(held, 'tuple')} waiting{behind}")


class PortQueue(Struct):
    """Of one group at one port."""

    def __init__(self, highest: Record) -> None:
        self.highest = highest
        self.begun = False
        self.rows = Line()
        self.ranks = Line()  # of those rows: the highest value so far when each came


class Merging(Struct):
    """The kernel stores a row in `row`, its order field in `rank` and its group in `groups.probe`."""

    emit: Emitter
    end_step: Callable[[], None]

    def __init__(
        self, host: Host, clock: Clock, key: type[Record], rank: type[Record], values: type[Record], ports: int
    ) -> None:
        self.host = host
        self.clock = clock
        self.groups = Keyed(lambda: KeyedRow(key()))
        self.queues = Rows(lambda: PortQueue(rank()))  # at group * ports + port
        self.rows = Lines(lambda: Waiting(values()))
        self.ranks = Lines(lambda: Waiting(rank()))
        self.row = values()
        self.rank = rank()
        self.ports = ports
        self.awaited = 0  # the port that last held a tuple up

    def arrive(self, port: int) -> None:
        start = (self.groups.find() or self.groups.add()) * self.ports
        reserve(self.queues, start + self.ports)
        queue = self.queues[start + port]
        if not queue.begun or self.rank.compare(queue.highest) > 0:
            queue.highest.copy(self.rank)
            queue.begun = True
        self.rows.append(queue.rows, self.row, 0)
        self.ranks.append(queue.ranks, queue.highest, 0)
        self.release(start, False)

    def head(self, queue: int) -> Record:
        return self.ranks.rows[self.queues[queue].ranks.first].values

    def lowest(self, start: int) -> int:
        found = 0
        for queue in range(start, start + self.ports):
            if self.queues[queue].rows.first and (not found or self.head(queue).compare(self.head(found)) < 0):
                found = queue
        return found

    def all_reached(self, start: int, rank: Record) -> bool:
        for port in range(self.ports):
            queue = self.queues[start + port]
            if not queue.begun or queue.highest.compare(rank) < 0:
                self.awaited = port
                return False
        return True

    def release(self, start: int, everything: bool) -> None:
        queue = self.lowest(start)
        while queue and (everything or self.all_reached(start, self.head(queue))):
            self.ranks.pop(self.queues[queue].ranks)
            self.emit(self.rows.pop(self.queues[queue].rows).values, PLUS, self.clock.now)
            self.end_step()
            self.host.breathe()
            queue = self.lowest(start)

    def finish(self) -> int:
        for group in range(1, self.groups.top + 1):
            self.release(group * self.ports, True)
        return self.clock.now
