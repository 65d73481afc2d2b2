"""What a node's box shows, as a value: the scene repaints only the boxes whose look has changed."""

from collections.abc import Sequence
from dataclasses import dataclass

from PySide6.QtCore import QPointF, QRectF

from headrace.flow.graph import Node
from headrace.flow.layout import GRID, input_ports, node_size
from headrace.flow.plan import Plan
from headrace.operators.operator import Entry, Operator
from headrace.operators.scales import with_unit
from headrace.operators.settings import AMOUNT, Group, value_at, with_value
from headrace.values.problems import Problem
from headrace.values.wires import Wire


@dataclass(frozen=True)
class Look:
    name: str
    entry: Entry
    size: tuple[int, int]
    inputs: int
    outputs: tuple[str, ...]
    summary: str
    description: str
    problems: tuple[Problem, ...]  # errors before warnings
    quiet: str  # why it takes no part just now
    disabled: bool

    @property
    def box(self) -> QRectF:
        return QRectF(0, 0, *self.size)

    @property
    def severity(self) -> str:
        """A colour's role, or blank."""
        return self.problems[0].severity if self.problems else ""

    @property
    def badge(self) -> QRectF:
        return QRectF(self.size[0] - 32, -9, 18, 18)

    @property
    def tip(self) -> str:
        said = [self.summary, self.description, self.quiet, *(problem.message for problem in self.problems)]
        return "\n".join([f"{self.name} ({self.entry.title})", *filter(None, said)])

    def inlet(self, port: int) -> QPointF:
        return QPointF(0, self._height_of(port, self.inputs))

    def outlet(self, port: int) -> QPointF:
        return QPointF(self.size[0], self._height_of(port, len(self.outputs)))

    def _height_of(self, port: int, ports: int) -> float:
        return self.size[1] / 2 + GRID * (min(port, ports) - (ports + 1) / 2)


def look_of(
    name: str, node: Node, problems: tuple[Problem, ...] = (), quiet: str = "", inputs: Sequence[Wire] = ()
) -> Look:
    operator = _with_seconds(node.operator, inputs)
    size, ports = node_size(name, node), (input_ports(node), node.output_labels())
    return Look(
        name, operator.entry, size, *ports, operator.summary(), node.description, problems, quiet, node.disabled
    )


def looks(plan: Plan) -> dict[str, Look]:
    problems: dict[str, tuple[Problem, ...]] = {}
    for problem in sorted(plan.problems, key=lambda each: each.warning):
        problems[problem.node] = (*problems.get(problem.node, ()), problem)
    return {
        name: look_of(name, node, problems.get(name, ()), _why_quiet(plan, name), plan.wires_into(name))
        for name, node in plan.flow.nodes.items()
    }


def _with_seconds(operator: Operator, inputs: Sequence[Wire]) -> Operator:
    """A bare number that is measured on a field of times is seconds, and the summary should say so."""
    times = {name for wire in inputs for name, type_ in wire.schema.items() if type_.is_time}
    for path, shape, text in Group(type(operator)).leaves(operator) if times else ():
        if shape == AMOUNT and getattr(value_at(operator, path[:-1]), "field", "") in times:
            operator = with_value(operator, path, with_unit(text, "s"))
    return operator


def _why_quiet(plan: Plan, name: str) -> str:
    if name in plan.waiting:
        return f"waiting for {plan.waiting[name]}"
    if name in plan.idle:
        return "disabled" if plan.flow.nodes[name].disabled else "its input is disabled"
    return ""
