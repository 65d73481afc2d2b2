import sys
from dataclasses import dataclass
from functools import partial

from headrace.kernel.code import Code, Row
from headrace.kernel.program import Machine
from headrace.kernel.site import Receiver, Site
from headrace.kernel.state import Record, Transient
from headrace.operators.operator import Entry, Operator, Stage, Surroundings
from headrace.operators.settings import TEXT, setting
from headrace.values.cells import to_text
from headrace.values.times import format_timestamp
from headrace.values.types import Kind


@dataclass(frozen=True, kw_only=True)
class Log(Operator):
    entry = Entry(
        "log",
        "Log",
        "output",
        "text-box-outline",
        "Writes a line for each tuple to the standard error stream.",
        ("print", "console", "logger", "debug", "trace"),
        takes=("stream",),
    )

    prefix: str = setting("Prefix", "What each line starts with, after the time. If blank, this node's name.", TEXT)

    def output_labels(self) -> tuple[str, ...]:
        return ()

    def summary(self) -> str:
        return self.prefix

    def check(self, around: Surroundings) -> Stage:
        return Stage((), self._build)

    def _build(self, site: Site) -> Receiver:
        (wire,) = site.inputs
        logged = Logged(site.record(wire))
        state = site.state("logged", logged)

        spellers = [repr if each.kind == Kind.STRING else partial(to_text, type_=each) for each in wire.schema.values()]

        def write(machine: Machine, time: int, _: int) -> None:
            if not site.module.program.replaying:
                fields = zip(wire.schema, spellers, machine.read(logged.row), strict=True)
                cells = [f"{name}={'null' if raw is None else spell(raw)}" for name, spell, raw in fields]
                sys.stderr.write(f"{format_timestamp(time)} {self.prefix or site.node}: {', '.join(cells)}\n")

        request = site.module.handler(write)

        def receive(code: Code, _: int, row: Row) -> None:
            code.store(f"{state}.row", row.fields.values())
            code.line(f"host.ask({request}, {row.time}, 0)")

        return receive


class Logged(Transient):
    def __init__(self, record: type[Record]) -> None:
        self.row = record()
