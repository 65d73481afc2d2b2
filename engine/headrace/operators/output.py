from dataclasses import dataclass

from headrace.kernel.ports import write_output
from headrace.operators.operator import Entry, Operator, Stage, Surroundings


@dataclass(frozen=True, kw_only=True)
class Output(Operator):
    entry = Entry("output", "Output", "output", "export", "Where results leave the flow.", ("sink", "result", "show"))

    def output_labels(self) -> tuple[str, ...]:
        return ()

    def check(self, around: Surroundings) -> Stage:
        return Stage((), write_output)
