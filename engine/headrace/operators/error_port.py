"""A last port on any operator, for the rows that it would otherwise send to the error stream."""

import json
from collections import deque
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from headrace.kernel.code import Code, Row
from headrace.kernel.driver import Clock, Host
from headrace.kernel.program import Machine
from headrace.kernel.site import Emitter, Receiver, Site, Timer
from headrace.kernel.state import NEVER, Record, Transient
from headrace.operators.operator import Stage
from headrace.values.cells import to_json
from headrace.values.types import STRING, TIMESTAMP, Schema
from headrace.values.wires import PLUS, Wire

ERROR_WIRE = Wire({"node": STRING, "cause": STRING, "time": TIMESTAMP, "tuple": STRING})


class Caught(Transient):
    """The host holds the errors, and hands them over one by one once the tuple in hand has gone as far as it can."""

    emit: Emitter

    def __init__(self, host: Host, clock: Clock, error: Record) -> None:
        self.host = host
        self.clock = clock
        self.error = error
        self.waiting = 0
        self.request = 0
        self.port = -1  # where the latest tuple came in

    def deadline(self) -> int:
        return self.clock.now if self.waiting else NEVER

    def on_timer(self) -> None:
        self.host.ask(self.request, 0, 0)
        self.waiting -= 1
        self.emit(self.error, PLUS, self.clock.now)


def _as_json(machine: Machine, record: Record, schema: Schema) -> str:
    return json.dumps(
        dict(zip(schema, map(to_json, machine.read(record), schema.values()), strict=True)),
        ensure_ascii=False,
    )


def _catch(site: Site, caught: Caught, latest: Sequence[Record]) -> None:
    program = site.module.program
    errors: deque[dict[str, Any]] = deque()

    def catch(machine: Machine, cause: str) -> None:
        port, now = machine.get(caught, "port"), machine.get(program.clock, "now")
        row = _as_json(machine, latest[port], site.inputs[port].schema) if port >= 0 else ""
        errors.append({"v0": site.node, "v1": cause, "v2": now, "v3": row})
        if site.module.traced and port >= 0:
            errors[-1]["origin"] = machine.get(latest[port], "origin")
        machine.set(caught, "waiting", len(errors))
        machine.set(program.clock, "wake", now)

    def hand_over(machine: Machine, _: int, __: int) -> None:
        for name, value in errors.popleft().items():
            machine.set(caught.error, name, value)

    program.catchers[site.node] = catch
    caught.request = site.module.handler(hand_over)


def with_error_port(stage: Stage) -> Stage:
    def build(site: Site) -> Receiver:
        caught = Caught(site.module.program.host, site.module.program.clock, site.record(ERROR_WIRE)())
        latest = [site.record(wire)() for wire in site.inputs]
        vars(caught).update({f"latest{port}": record for port, record in enumerate(latest)})
        caught.emit = site.emitter(len(stage.outputs))
        state = site.state("errors", caught)
        site.timers.append(Timer(state, drains=True))
        _catch(site, caught, latest)
        site.outputs = stage.outputs
        own_receiver = stage.build(site)

        def receive(code: Code, port: int, row: Row) -> None:
            code.line(f"{state}.port = {port}")
            code.store(f"{state}.latest{port}", row.fields.values())
            own_receiver(code, port, row)

        return receive

    return replace(stage, outputs=(*stage.outputs, ERROR_WIRE), build=build)
