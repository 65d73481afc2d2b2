from collections.abc import Sequence
from dataclasses import dataclass

from headrace.kernel.ports import write_output
from headrace.operators.keying import Keying
from headrace.operators.operator import Entry, Operator, Stage, Surroundings
from headrace.operators.settings import NAME, setting
from headrace.values.problems import within
from headrace.values.types import check_name
from headrace.values.wires import Wire


@dataclass(frozen=True, kw_only=True)
class Output(Operator):
    entry = Entry("output", "Output", "output", "export", "Where results leave the flow.", ("sink", "result", "show"))

    name: str = setting(
        "Stream name", "If blank, the node's own. Give one where the output is to share an input's name.", NAME
    )

    def output_labels(self) -> tuple[str, ...]:
        return ()

    def keying(self, inputs: Sequence[Wire]) -> Keying:
        return Keying()

    def check(self, around: Surroundings) -> Stage:
        names = [each.name or node for node, each in around.operators.items() if isinstance(each, Output)]
        with within("name"):
            if self.name and names.count(check_name(self.name)) > 1:
                raise ValueError(f"another output is named `{self.name}`")
        return Stage((), lambda site: write_output(site, self.name))
