"""A running flow. It starts no thread and takes its time from its input, so its results depend on that alone."""

import os
from collections.abc import Callable, Iterator, Sequence
from time import monotonic
from types import TracebackType
from typing import Any, Self

import numpy as np

from headrace.flow.building import build_program
from headrace.flow.plan import Plan
from headrace.kernel.program import FEW_ROWS, Machine, Port, Program, Pusher, Snapshot, Status
from headrace.kernel.snapshots import describe_nodes, restore_snapshot, take_snapshot
from headrace.kernel.state import NEVER
from headrace.runtime.batches import Batch, Emitted, Rejection, python_row
from headrace.runtime.budget import Budget
from headrace.runtime.ports import Ports, RowsListener
from headrace.runtime.tiers import Engine, Tiers
from headrace.values.problems import HeadraceError
from headrace.values.wires import PLUS

_SECONDS_BETWEEN_COUNTS = 0.25


class Stopped(HeadraceError):
    """The application was interrupted, or its input has ended."""


class Application:
    """Use it from one thread at a time; only `interrupt` may be called from another. All values are raw.

    `on_output` is given the rows of every output that has some, after each call and whenever an output fills up.
    If set, `on_few_rows` takes over where those are a few rows of one output, as `Machine.unload_rows` gives them.
    State that is restored from a file may be anyone's, and so needs `checked`: machine code then tests every index.
    """

    def __init__(
        self,
        plan: Plan,
        on_output: Callable[[Sequence[Emitted]], None],
        on_reject: Callable[[Rejection], None],
        *,
        engine: Engine = "auto",
        stamps: bool = True,
        traced: bool = False,
        checked: bool = False,
    ) -> None:
        self.plan = plan
        self._on_output = on_output
        self._on_reject = on_reject
        self._program = program = build_program(plan, traced)
        program.host.stamps = program.initial["", "host", "stamps"] = stamps
        program.bounds_check = checked or bool(os.environ.get("HEADRACE_BOUNDS_CHECK"))
        self._in_hand: Batch | tuple[Port, Sequence[Any]] | str = ""  # a batch, one row, or what else is happening
        self._entries_before = 0  # the batch
        self._refusals: list[Rejection] = []  # of the batch in hand, the last first
        self._drained = 0
        self._witness: Callable[..., None] | None = None
        self._budget, self._next_count = Budget(program), monotonic() + _SECONDS_BETWEEN_COUNTS
        self._interrupted = self._over = False
        self.started = False
        self.on_few_rows: RowsListener | None = None
        self.tiers = Tiers(plan.flow, program, self, engine, self._connect)

    def _connect(self, machine: Machine) -> None:
        self._machine, self._ports = machine, Ports(self._program, machine)
        self._emitted = machine.watcher(self._program.host, "emitted")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, traceback: TracebackType | None) -> None:
        self.close()

    def close(self) -> None:
        self._over = True
        self.tiers.close()

    def discard(self) -> None:
        """Close it and free its state, for a caller that goes on referring to it."""
        self.close()
        self.tiers.discard()

    def interrupt(self) -> None:
        """Make the call that is running, and every later one, raise `Stopped`."""
        self._interrupted = True

    def watch(self, witness: Callable[..., None]) -> None:
        """After each move, `witness` is given the name of the method and its arguments."""
        self._witness = witness

    def _tell(self, *move: Any) -> None:
        if self._witness:
            self._witness(*move)

    # Input

    def start(self, time: int) -> None:
        """Set the clock. Otherwise the first time given does, or the first row without one sets it to 0."""
        self.started = True
        self._call("start", time)
        self._tell("start", time)

    def advance(self, time: int) -> None:
        """Move the clock forward, firing each timer at its own deadline."""
        if self.started:
            self._call("advance", time)
            self._tell("advance", time)
        else:
            self.start(time)

    def send(self, stream: str, row: Sequence[Any], sign: int = PLUS, time: int | None = None) -> None:
        """`time` first moves the clock."""
        if not self.started or (self._witness and time is not None):
            self.advance(time or 0)
        port, push = self._ports.pushers[stream]
        if port.wire.relation:
            self._machine.load_integers(port.signs, np.array([sign], np.int64))
        self._in_hand = port, row
        self._run(push, row, -NEVER if time is None else time)
        if self._witness:
            self._witness("send", stream, row, sign)
        if self.tiers.may_move:
            self.tiers.note(1)

    def play(self, batch: Batch) -> None:
        for part in self._playing(batch):
            self._tell("play", part)

    def _playing(self, batch: Batch) -> Iterator[Batch]:
        for part in self.tiers.parts_of(batch):
            if not self.started:
                self.start(0 if part.times is None else int(part.times[0]))
            source = self._ports.load(part)
            self._in_hand, self._entries_before = part, (before := self.entries)
            self._refusals = [
                Rejection(stream, cause, before + entry + 1, part.origin(entry))
                for entry, (stream, cause) in sorted(part.refused.items(), reverse=True)
            ]
            self._call("play", len(part), source, part.sources is not None, part.times is not None)
            yield part

    def load(self, batch: Batch) -> None:
        """Play reference data, whose rows do not count as entries."""
        entries = self.entries
        for part in self._playing(batch):
            self._machine.set(self._program.clock, "entry", entries)
            self._tell("load", part)

    def complete_tick(self) -> None:
        """Where a step is a tick, end the current one: no more input will come for it."""
        if self.plan.tick:
            self._call("end_steps")
            self._tell("complete_tick")

    def finish(self) -> dict[str, str]:
        """End the input, closing the windows that a field or time bounds. It gives what each node still holds."""
        self.complete_tick()
        self._in_hand = "the end of input"
        self._call("finish")
        self._over = True
        self._tell("finish")
        return {node: status.text for node, status in self.statuses().items() if status.unfinished}

    # Inspection

    def reveal(self) -> None:
        """Have a traced kernel emit its open windows, to its taps alone. It then needs a restore."""
        self._over = False
        self._call("reveal")
        self._over = True

    @property
    def now(self) -> int:
        return int(self._machine.get(self._program.clock, "now"))

    @property
    def entries(self) -> int:
        return int(self._machine.get(self._program.clock, "entry"))

    @property
    def next_timer(self) -> int | None:
        """No timer is due before this. In a flow with a tick, a tick's results also wait for the next."""
        wake = self._machine.get(self._program.clock, "wake")
        return self._program.clock.round_up(wake) if wake < NEVER else None

    @property
    def clock_users(self) -> list[str]:
        """The nodes whose results depend on the clock."""
        return [name for name in self.plan.stages if name in self._program.clock_users]

    def counts(self) -> dict[tuple[str, int], int]:
        """How many rows have left each node and port."""
        return {
            (node, port): self._machine.get(counts, name)
            for node, counts in self._program.counts.items()
            for port, name in enumerate(vars(counts), 1)
        }

    def statuses(self) -> dict[str, Status]:
        reporters = self._program.reporters
        return {name: reporters[name](self._machine) for name in self.plan.stages if name in reporters}

    def bytes_held(self, node: str) -> int:
        return self._budget.bytes_held(self._machine, node)

    @property
    def program(self) -> Program:
        return self._program

    def snapshot(self) -> Snapshot:
        return take_snapshot(self._program, self._machine)

    def state_shapes(self) -> dict[str, str]:
        """Of each node that holds state. A snapshot fits another flow where these, and those nodes' settings, agree."""
        return describe_nodes(self._program)

    def restore(self, snapshot: Snapshot) -> None:
        """From either tier. A node that the snapshot does not mention starts afresh."""
        restore_snapshot(self._program, self._machine, snapshot)
        self._drained = self._machine.get(self._program.host, "emitted")
        self.started, self._over = True, False

    # What the kernel calls

    def reject(self, node: str, cause: str) -> None:
        if catch := self._program.catchers.get(node):
            catch(self._machine, cause)
            return
        entry = self.entries
        self._report_refusals(entry)
        self._on_reject(Rejection(node, cause, entry, *self._describe(entry)))
        self.breathe()

    def drain(self) -> None:
        if (emitted := self._emitted()) != self._drained or self._program.links:
            self._drained = emitted
            self._on_output(self._ports.unload())
        self.breathe()

    def make_room(self, size: int) -> None:
        self._budget.check(self._machine, size)

    def breathe(self) -> None:
        if self._interrupted:
            raise Stopped("the application was stopped")
        if self.tiers.current == "python" and monotonic() > self._next_count:  # which grows without asking
            self.make_room(0)
            self._next_count = monotonic() + _SECONDS_BETWEEN_COUNTS

    def _call(self, entry: str, *arguments: int) -> None:
        self._run(lambda *_: self._machine.call(entry, *arguments), (), 0)

    def _run(self, work: Pusher, row: Sequence[Any], time: int) -> None:
        if self._over or self._interrupted:
            raise Stopped("the application has stopped, and takes no more input")
        try:
            work(row, time)
            if self.tiers.current == "python":
                self.breathe()
        except BaseException:
            self._over = True  # it may have stopped in the middle of a change
            raise
        self._in_hand = ""
        if self._refusals:
            self._report_refusals(NEVER)
        if (count := self._emitted() - self._drained) or self._program.links:
            if self.on_few_rows and count < FEW_ROWS and self._ports.hand_over(count, self.on_few_rows):
                self._drained += count
            else:
                self.drain()
        self._machine.tidy()

    def _report_refusals(self, entry: int) -> None:
        while self._refusals and self._refusals[-1].entry <= entry:
            self._on_reject(self._refusals.pop())

    def _describe(self, entry: int) -> tuple[str, Any]:
        """The origin and the fields of the entry in hand."""
        match self._in_hand:
            case Batch() as batch:
                entry -= self._entries_before + 1
                return batch.origin(entry), batch.fields_at(entry, lambda name: self.plan.inputs[name].types)
            case (port, row) if self._machine.get(port, "count"):  # or else a timer ahead of it is firing
                return "", python_row(row, port.wire.schema)
        return self._in_hand if isinstance(self._in_hand, str) else "", None
