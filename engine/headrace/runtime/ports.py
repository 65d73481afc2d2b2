"""Rows into a machine's inputs, and out of its outputs."""

from collections.abc import Callable
from typing import Any

import numpy as np

from headrace.kernel.driver import NO_SOURCE
from headrace.kernel.program import Machine, Port, Program, Pusher
from headrace.runtime.batches import Batch, Emitted
from headrace.values.problems import HeadraceError, unknown
from headrace.values.wires import PLUS

RowsListener = Callable[[str, list[tuple[Any, ...]]], None]


class Pushers(dict[str, tuple[Port, Pusher]]):
    """By input, each made on its first use."""

    def __init__(self, program: Program, machine: Machine) -> None:
        self._program, self._machine = program, machine

    def __missing__(self, stream: str) -> tuple[Port, Pusher]:
        port, source = _inlet(self._program, stream)
        return self.setdefault(stream, (port, self._machine.pusher(port, source)))


def _inlet(program: Program, stream: str) -> tuple[Port, int]:
    """Its port, and the kernel's number for it."""
    if stream not in program.inputs:
        raise HeadraceError(unknown("input", stream, program.inputs))
    return program.inputs[stream], list(program.inputs).index(stream)


class Ports:
    def __init__(self, program: Program, machine: Machine) -> None:
        self._program, self._machine = program, machine
        self.pushers = Pushers(program, machine)
        self._outlets = [
            (name, port, port.wire, machine.watcher(port, "count")) for name, port in program.outputs.items()
        ]

    def load(self, batch: Batch) -> int:
        """It gives the source of a batch that has only one."""
        machine, driver, sources = self._machine, self._program.driver, []
        for name, rows in batch.rows.items():
            port, source = _inlet(self._program, name)
            sources.append(source)
            machine.set(port, "count", 0)
            for field, slot in port.slots.items():
                machine.load(slot, rows.column(field))
            if port.wire.relation:
                machine.load_integers(port.signs, batch.signs.get(name, np.full(len(rows), PLUS)))
        sources.append(NO_SOURCE)  # which is -1, and so picks itself
        if batch.sources is not None:
            machine.load_integers(driver.sources, np.array(sources)[batch.sources])
        if batch.times is not None:
            machine.load_integers(driver.times, batch.times)
        return sources[0]

    def hand_over(self, count: int, listener: RowsListener) -> bool:
        """The outputs hold so many rows in all. False if they are not all of one output."""
        for name, port, _, held in self._outlets:
            if held() == count:
                listener(name, self._machine.unload_rows(port, count))
                return True
        return False

    def unload(self) -> list[Emitted]:
        """Of each output that holds some rows."""
        machine, outputs = self._machine, []
        for name, port, wire, held in self._outlets:
            if count := held():
                outputs.append(emitted := Emitted(name, wire, count, machine.unload(port, count)))
                if wire.relation:
                    emitted.signs = machine.unload_integers(port.signs, count)
                if self._program.host.stamps:
                    emitted.entries = machine.unload_integers(port.entries, count)
                    emitted.times = machine.unload_integers(port.times, count)
                    emitted.order = machine.unload_integers(port.order, count)
        return outputs
