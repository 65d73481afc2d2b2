from collections.abc import Sequence
from dataclasses import dataclass

from headrace.kernel.code import Code, Row
from headrace.kernel.site import Receiver, Site
from headrace.kernel.state import Record, Rows, Struct, reserve
from headrace.operators.keying import Keying, unchanged
from headrace.operators.operator import MAX_PORTS, Entry, Operator, Stage, Surroundings
from headrace.operators.settings import FLAG, Count, setting
from headrace.values.wires import Wire


@dataclass(frozen=True, kw_only=True)
class Split(Operator):
    entry = Entry(
        "split",
        "Split",
        "combine",
        "call-split",
        "Copies each tuple to every port in turn: all that follows port 1 finishes before port 2 starts.",
        ("fork", "copy", "branch", "order", "tee"),
    )

    ports: int = setting("Output ports", "How many copies to make.", Count(1, MAX_PORTS), 2)
    whole_steps: bool = setting(
        "A whole step at a time",
        "Each port gets all the rows of a step, and what follows it finishes that step, before the next port starts.",
        FLAG,
    )

    def output_labels(self) -> tuple[str, ...]:
        return tuple(map(str, range(1, self.ports + 1)))

    def summary(self) -> str:
        return f"{self.ports} ways, {'a step at a time' if self.whole_steps else 'in order'}"

    def keying(self, inputs: Sequence[Wire]) -> Keying:
        return Keying([unchanged(inputs)] * self.ports, in_steps=self.whole_steps)

    def check(self, around: Surroundings) -> Stage:
        def build(site: Site) -> Receiver:
            site.hears_resets = True

            def receive(code: Code, _: int, row: Row) -> None:
                for port in range(self.ports - 1):
                    site.emit(code, row, port)
                site.pass_on(code, row, self.ports - 1)

            return receive

        return Stage((around.inputs[0],) * self.ports, self._in_turns if self.whole_steps else build)

    def _in_turns(self, site: Site) -> Receiver:
        site.hears_resets = True
        state = site.state("step", HeldStep(site.record(site.inputs[0])))
        code = site.code()
        for port in range(self.ports):
            with code.block(f"for index in range({state}.count)"):
                held = code.let(f"{state}.rows[index]")
                code.line(code.call(site.emitter(port), f"{held}.values", f"{held}.sign", f"{held}.time"))
                code.line("host.breathe()")
            code.line(code.call(site.step_ender(port)))
        code.line(f"{state}.count = 0")
        site.on_step_end.append(f"if {state}.count: {code.call(code.define())}")

        def receive(code: Code, _: int, row: Row) -> None:
            code.store(code.let(f"{state}.append({row.sign}, {row.time})"), row.fields.values())

        return receive


class HeldRow(Struct):
    def __init__(self, values: Record) -> None:
        self.values = values
        self.sign = 0
        self.time = 0


class HeldStep(Struct):
    def __init__(self, record: type[Record]) -> None:
        self.rows = Rows(lambda: HeldRow(record()))
        self.count = 0

    def append(self, sign: int, time: int) -> Record:
        """Where to store the row's values."""
        reserve(self.rows, self.count + 1)
        row = self.rows[self.count]
        row.sign, row.time = sign, time
        self.count += 1
        return row.values
