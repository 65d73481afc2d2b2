"""How many copies of each distinct row a relation holds: the state behind Distinct, Intersect, Except and the like."""

from collections.abc import Callable, Sequence

from headrace.kernel.code import Code, Row
from headrace.kernel.driver import Clock
from headrace.kernel.site import Emitter, Receiver, Site
from headrace.kernel.state import Record, Rows, Struct, reserve
from headrace.kernel.tables import Keyed, KeyedRow, Touched
from headrace.kernel.taps import gather
from headrace.operators.operator import Stage, grows_for_ever, report_size
from headrace.operators.schemas import conformed, merged_schema
from headrace.values.wires import MINUS, PLUS, Leaving, Wire


class Tally(KeyedRow):
    def __init__(self, key: Record) -> None:
        super().__init__(key)
        self.shown = 0  # copies in the output


class Tallies(Struct):
    """At the end of a step, the output is brought to `copies` of each row that changed."""

    emit: Emitter

    def __init__(self, clock: Clock, record: type[Record], ports: int, *, as_sets: bool) -> None:
        self.clock = clock
        self.tallies = Keyed(lambda: Tally(record()))
        self.counts = Rows(int)  # for each row, one for each port
        self.ports = ports
        self.as_sets = as_sets
        self.touched = Touched()

    def copies(self, row: int) -> int:
        return self.capped(self.total(row, 0))

    def capped(self, count: int) -> int:
        return min(count, 1) if self.as_sets else count

    def total(self, row: int, from_port: int) -> int:
        total = 0
        for port in range(from_port, self.ports):
            total += self.counts[row * self.ports + port]
        return total

    def change(self, port: int, sign: int) -> None:
        row = self.tallies.find() or self.tallies.add()
        reserve(self.counts, (row + 1) * self.ports)
        self.counts[row * self.ports + port] = max(0, self.counts[row * self.ports + port] + sign)
        self.touched.add(row)

    def end_step(self) -> None:
        for index in range(self.touched.count):
            row = self.touched.rows[index]
            tally, copies = self.tallies.rows[row], self.copies(row)
            while tally.shown != copies:
                sign = PLUS if copies > tally.shown else MINUS
                tally.shown += sign
                self.emit(tally.key, sign, self.clock.now)
            if not self.total(row, 0):
                self.tallies.remove(row)
        self.touched.clear()


def tallied_stage(
    inputs: Sequence[Wire], tallies: Callable[..., Tallies], *, as_sets: bool, shrinks: bool = False
) -> Stage:
    """A stream counts as a relation that only grows. `shrinks` says that a row entering may push one out."""
    schema = merged_schema(inputs, strict=True)
    only_grows = not shrinks and all(wire.leaving == Leaving.NEVER for wire in inputs)
    relation = not only_grows or any(wire.relation for wire in inputs)
    output = Wire(schema, relation, Leaving.NEVER if only_grows else Leaving.ANY_ORDER)

    def build(site: Site) -> Receiver:
        held = tallies(site.module.program.clock, site.record(output), len(inputs), as_sets=as_sets)
        held.emit = site.emitter()
        state = site.state("tallies", held)
        site.on_step_end.append(f"{state}.end_step()")
        report_size(site, held.tallies, "distinct row")

        def receive(code: Code, port: int, row: Row) -> None:
            code.store(f"{state}.tallies.probe", conformed(code, row, schema).fields.values())
            code.line(f"{state}.change({port}, {row.sign})")
            gather(code, f"{state}.tallies")

        return receive

    return Stage((output,), build, grows_for_ever(inputs, "every distinct row"))
