"""The plan that really runs, read off the built kernel: its operators, queues, synopses and stores."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

from headrace.flow.graph import Source
from headrace.flow.plan import Plan
from headrace.kernel.layout import members
from headrace.kernel.program import Program
from headrace.kernel.state import Rows, Struct, Transient
from headrace.runtime.application import Application


class Kind(IntEnum):
    """Numbered as the system stream numbers them."""

    OPERATOR = 0
    QUEUE = 1  # fused: a row is handed straight to the reader, so it has a flow and no depth
    SYNOPSIS = 2  # some state of an operator that holds rows
    STORE = 3  # the memory behind all of an operator's state


@dataclass(frozen=True)
class Component:
    kind: Kind
    node: str  # of a queue, its reader
    part: str = ""  # which synopsis, or which of the reader's queues
    source: Source | None = None  # of a queue, its writer

    def __str__(self) -> str:
        if self.kind == Kind.QUEUE:
            return f"{self.source} → {self.node}"
        return f"{self.node} {self.part}".strip()


@dataclass(frozen=True)
class Figures:
    """None where a component has no such figure."""

    rows_in: int | None = None
    rows_out: int | None = None
    held: int | None = None
    size: int | None = None  # bytes

    @property
    def selectivity(self) -> float | None:
        return self.rows_out / self.rows_in if self.rows_in and self.rows_out is not None else None


@dataclass(frozen=True)
class Survey:
    """An application at one moment."""

    figures: Mapping[Component, Figures]
    tier: str
    reason: str


class Anatomy:
    def __init__(self, plan: Plan, program: Program) -> None:
        self.plan = plan
        self.python_only = program.python_only
        self._counters: dict[Component, Struct] = {}  # of each synopsis, what counts its rows
        self._memory: defaultdict[str, list[Rows[object]]] = defaultdict(list)
        for (node, part, *_), owner, name, value in members(program):
            if node and not isinstance(program.parts[node, part], Transient):
                if name == "held":
                    self._counters.setdefault(Component(Kind.SYNOPSIS, node, part), owner)
                elif isinstance(value, Rows):
                    self._memory[node].append(value)
        self._synopses: defaultdict[str, list[Component]] = defaultdict(list)
        for synopsis in self._counters:
            self._synopses[synopsis.node].append(synopsis)

    @cached_property
    def ids(self) -> dict[Component, int]:
        """Every component, sources first, with its number in the system stream."""
        ordered = (
            component
            for node in self.plan.stages
            for component in (*self.queues_into(node), Component(Kind.OPERATOR, node), *self.state_of(node))
        )
        return {component: number for number, component in enumerate(ordered)}

    def queues_into(self, node: str) -> list[Component]:
        sources = self.plan.sources.get(node, ())
        return [Component(Kind.QUEUE, node, str(port), source) for port, source in enumerate(sources, 1)]

    def state_of(self, node: str) -> list[Component]:
        """Its synopses, and then its store."""
        store = [Component(Kind.STORE, node, "store")] if node in self._memory else []
        return [*self._synopses.get(node, ()), *store]

    def survey(self, app: Application) -> Survey:
        """Call it from the application's thread."""
        machine, counts, statuses = app.tiers.machine, app.counts(), app.statuses()
        figures: dict[Component, Figures] = {}
        for node, stage in self.plan.stages.items():
            flows = [counts[source.node, source.port] for source in self.plan.sources[node]]
            figures |= {queue: Figures(rows_out=n) for queue, n in zip(self.queues_into(node), flows, strict=True)}
            size = machine.bytes_of(self._memory[node]) if node in self._memory else None
            synopses = self._synopses.get(node, [])
            held = [machine.get(self._counters[each], "held") for each in synopses]
            if node in statuses and len(synopses) == 1:  # the operator knows best what is worth counting
                held = [statuses[node].held]
            figures |= {each: Figures(held=count) for each, count in zip(synopses, held, strict=True)}
            figures[Component(Kind.OPERATOR, node)] = Figures(
                sum(flows) if flows else None,
                sum(counts[node, port + 1] for port in range(len(stage.outputs))) if stage.outputs else None,
                statuses[node].held if node in statuses else sum(held) if held else None,
                size,
            )
            if size is not None:
                figures[Component(Kind.STORE, node, "store")] = Figures(size=size)
        return Survey(figures, app.tiers.current, app.tiers.reason)


def anatomy_of(app: Application) -> Anatomy:
    return Anatomy(app.plan, app.program)
