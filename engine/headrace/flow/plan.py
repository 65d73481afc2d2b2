"""What checking found. It is worth having for a faulty flow too: only the node at fault has a problem."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

from headrace.expressions.scope import Expression
from headrace.flow.graph import Flow, Node, Source
from headrace.operators.input import Input
from headrace.operators.operator import Stage
from headrace.operators.output import Output
from headrace.values.problems import FlowError, Problem
from headrace.values.walking import reachable
from headrace.values.wires import Wire


def prefix_of(name: str) -> str:
    """Of a node: `M.` within the module M, and otherwise blank."""
    return name[: name.rfind(".") + 1]


@dataclass
class Plan:
    flow: Flow  # as written
    tick: int = 0
    stages: dict[str, Stage] = field(default_factory=dict)  # of the nodes that can run, sources first
    sources: dict[str, tuple[Source, ...]] = field(default_factory=dict)  # of each node whose inputs are all known
    problems: list[Problem] = field(default_factory=list)
    waiting: dict[str, str] = field(default_factory=dict)  # a node: the faulty one upstream that it waits for
    idle: set[str] = field(default_factory=set)  # disabled, or fed by a disabled node
    loops: dict[str, tuple[Source, ...]] = field(default_factory=dict)  # of a Union: the wires back to it
    shared: dict[str, Mapping[str, Expression]] = field(default_factory=dict)  # constants and variables, by prefix
    expanded: Mapping[str, Node] = field(default_factory=dict)
    files: Mapping[str, Path] = field(default_factory=dict)  # of each module, be they there or not
    python_files: Sequence[Path] = ()  # that the flow and its modules ask for

    @property
    def nodes(self) -> Mapping[str, Node]:
        """As they run: with parameters filled in, and with those of each module `M`, named `M.Node`."""
        return self.expanded or self.flow.nodes

    def wire(self, source: Source) -> Wire:
        return self.stages[source.node].outputs[source.port - 1]

    def wires_into(self, name: str) -> tuple[Wire, ...]:
        return tuple(map(self.wire, self.sources.get(name, ())))

    def feeding(self, ends: Iterable[str]) -> set[str]:
        """Those nodes, and all that lies upstream of them. No wire that loops back is followed."""
        return reachable(ends, lambda name: (source.node for source in self.sources[name]))

    def shared_with(self, name: str) -> Mapping[str, Expression]:
        """The constants and variables of a node's own flow or module."""
        return self.shared.get(prefix_of(name), {})

    @property
    def inputs(self) -> dict[str, Input]:
        """By name, in the file's order. `wire(Source(name))` has the schema."""
        operators = {name: node.operator for name, node in self.nodes.items() if name in self.stages}
        return {name: operator for name, operator in operators.items() if isinstance(operator, Input)}

    @property
    def output_nodes(self) -> dict[str, str]:
        """By the name of the output, which need not be its node's."""
        operators = {name: node.operator for name, node in self.nodes.items() if name in self.stages}
        return {each.name or name: name for name, each in operators.items() if isinstance(each, Output)}

    @property
    def outputs(self) -> dict[str, Wire]:
        return {name: self.wires_into(node)[0] for name, node in self.output_nodes.items()}

    @property
    def errors(self) -> list[Problem]:
        return [problem for problem in self.problems if not problem.warning]

    def runnable(self) -> Plan:
        if self.errors:
            raise FlowError(*self.errors)
        return self

    @contextmanager
    def blaming(self, name: str) -> Iterator[None]:
        try:
            yield
        except FlowError as error:
            self.report(name, *error.problems)

    def report(self, name: str, *problems: Problem) -> None:
        """A problem within a module is the module's."""
        name, inside, inner = name.partition(".")
        if inside:
            problems = tuple(
                Problem(f"within it, {replace(p, node=inner, warning=False)}", warning=p.warning) for p in problems
            )
        for problem in problems:
            part = name or f".{next(iter(problem.setting), '')}"
            line, column = self.flow.lines.get(part, 0), self.flow.columns.get(part, 0)
            self.problems.append(replace(problem, node=name, file=self.flow.file, line=line, column=column))
