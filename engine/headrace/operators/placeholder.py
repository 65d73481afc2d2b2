from collections.abc import Mapping
from dataclasses import dataclass

from headrace.operators.operator import MAX_PORTS, Entry, Operator, Stage, Surroundings
from headrace.operators.settings import TEXT, Count, Named, setting
from headrace.values.problems import refuse


@dataclass(frozen=True, kw_only=True)
class Placeholder(Operator):
    entry = Entry(
        "placeholder",
        "Placeholder",
        "transform",
        "progress-wrench",
        "Marks a step that is yet to be built, and keeps its wires. The flow runs once it is replaced or disabled.",
        ("to do", "stub", "java", "adapter", "imported"),
        inputs=(0, MAX_PORTS),
    )

    stands_for: str = setting("Stands for", "What belongs here.", TEXT)
    ports: int = setting("Output ports", "How many it has.", Count(0, MAX_PORTS), 1)
    details: Mapping[str, str] = setting("Details", "Settings of what it stands for.", Named(TEXT, ("Name", "Value")))

    def output_labels(self) -> tuple[str, ...]:
        return ("",) if self.ports == 1 else tuple(str(port + 1) for port in range(self.ports))

    def summary(self) -> str:
        return self.stands_for

    def check(self, around: Surroundings) -> Stage:
        raise refuse(f"this only stands for {self.stands_for or 'a step yet to be built'}: replace it, or disable it")
