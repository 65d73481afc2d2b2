"""A wire back to a Union. Its tuples wait in a queue until the tuple in hand has gone as far as it can."""

from headrace.kernel.code import Code, Row
from headrace.kernel.driver import Clock, Host
from headrace.kernel.site import Emitter, Receiver, Site, Timer
from headrace.kernel.state import NEVER, Record, Struct
from headrace.kernel.tables import Pool
from headrace.operators.schemas import conformed
from headrace.values.problems import refuse
from headrace.values.types import common_type
from headrace.values.wires import PLUS, Wire


class Waiting(Struct):
    def __init__(self, values: Record) -> None:
        self.values = values
        self.next = 0


class LoopQueue(Struct):
    emit: Emitter

    def __init__(self, host: Host, clock: Clock, record: type[Record], most_turns: int, runaway: int) -> None:
        self.host = host
        self.clock = clock
        self.queue = Pool(lambda: Waiting(record()))
        self.row, self.leaving = record(), record()
        self.first = self.last = 0
        self.most_turns = most_turns
        self.runaway = runaway  # the request that reports one
        self.turns = self.entry = self.time = 0  # since that entry and time

    def push(self) -> None:
        if self.entry != self.clock.entry or self.time != self.clock.now:
            self.turns, self.entry, self.time = 0, self.clock.entry, self.clock.now
        self.turns += 1
        if self.turns > self.most_turns:
            if self.turns == self.most_turns + 1:
                self.host.ask(self.runaway, 0, 0)
            while self.first:
                self.pop()
            return
        index = self.queue.take()
        self.queue.rows[index].values.copy(self.row)
        self.queue.rows[index].next = 0
        if self.first:
            self.queue.rows[self.last].next = index
        self.first, self.last = self.first or index, index
        self.clock.wake_by(self.clock.now)

    def pop(self) -> Record:
        row = self.queue.rows[self.first]
        self.queue.give(self.first)
        self.first = row.next
        return row.values

    def deadline(self) -> int:
        return self.clock.now if self.first else NEVER

    def on_timer(self) -> None:
        self.leaving.copy(self.pop())
        self.emit(self.leaving, PLUS, self.clock.now)


def check_loop(returning: Wire, output: Wire, source: str) -> None:
    """The Union's other inputs settle the schema."""
    if returning.relation or output.relation:
        raise refuse("a loop carries a stream, not a relation", "from")
    for name, type_ in returning.schema.items():
        if name not in output.schema:
            raise refuse(f"the loop from {source} brings a field `{name}` that the other inputs lack", "from")
        if common_type(type_, output.schema[name]) != output.schema[name]:
            cause = f"the loop from {source} brings `{name}` as {type_}, and the other inputs as {output.schema[name]}"
            raise refuse(cause, "from")


class Loop:
    """The returning wires are built first, and the Union last."""

    def __init__(self, union: Site, sources: str, most_turns: int) -> None:
        program, self._union = union.module.program, union
        runaway = union.rejection(
            f"stopped the loop from {sources}: one input sent over {most_turns:,} tuples round it (`most_turns`)"
        )
        self._queue = LoopQueue(program.host, program.clock, union.record(union.outputs[0]), most_turns, runaway)
        self._state = union.module.part(union.node, "loop", self._queue)
        union.timers.append(Timer(self._state, drains=True))

    def receiver(self) -> Receiver:
        def receive(code: Code, _: int, row: Row) -> None:
            code.store(f"{self._state}.row", conformed(code, row, self._union.outputs[0].schema).fields.values())
            code.line(f"{self._state}.push()")

        return receive

    def close(self) -> None:
        self._queue.emit = self._union.emitter()
