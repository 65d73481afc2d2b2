"""Rows into a machine's inputs, and out of its outputs."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from headrace.kernel.driver import NO_SOURCE
from headrace.kernel.program import Machine, Port, Program
from headrace.runtime.batches import Batch, Emitted
from headrace.values.problems import HeadraceError, unknown
from headrace.values.wires import PLUS


class Inlet(NamedTuple):
    port: Port
    source: int  # the kernel's number for it
    load_row: Callable[[Sequence[Any]], None]


class Inlets(dict[str, Inlet]):
    def __missing__(self, stream: str) -> Inlet:
        raise HeadraceError(unknown("input", stream, self))


class Ports:
    def __init__(self, program: Program, machine: Machine) -> None:
        self._program, self._machine = program, machine
        self.inlets = Inlets(
            (name, Inlet(port, source, machine.row_loader(port)))
            for source, (name, port) in enumerate(program.inputs.items())
        )
        self._outlets = [
            (name, port, port.wire, machine.watcher(port, "count")) for name, port in program.outputs.items()
        ]

    def load(self, batch: Batch) -> int:
        """It gives the source of a batch that has only one."""
        machine, driver, sources = self._machine, self._program.driver, []
        for name, rows in batch.rows.items():
            port, source, _ = self.inlets[name]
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
