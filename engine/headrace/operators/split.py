from dataclasses import dataclass

from headrace.kernel.code import Code, Row
from headrace.kernel.site import Receiver, Site
from headrace.operators.operator import MAX_PORTS, Entry, Operator, Stage, Surroundings
from headrace.operators.settings import Count, setting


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

    def output_labels(self) -> tuple[str, ...]:
        return tuple(map(str, range(1, self.ports + 1)))

    def summary(self) -> str:
        return f"{self.ports} ways, in order"

    def check(self, around: Surroundings) -> Stage:
        def build(site: Site) -> Receiver:
            site.hears_resets = True

            def receive(code: Code, _: int, row: Row) -> None:
                for port in range(self.ports - 1):
                    site.emit(code, row, port)
                site.pass_on(code, row, self.ports - 1)

            return receive

        return Stage((around.inputs[0],) * self.ports, build)
