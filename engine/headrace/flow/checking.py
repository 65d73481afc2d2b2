"""Push schemas downstream, and find what is wrong."""

import heapq
from collections import defaultdict
from dataclasses import dataclass, field, replace

from headrace.flow.graph import Flow, Node, Source
from headrace.operators.input import Input
from headrace.operators.operator import Stage, Surroundings
from headrace.operators.output import Output
from headrace.operators.settings import check_applicable
from headrace.values.problems import FlowError, Problem, plural, refuse, within
from headrace.values.times import parse_interval
from headrace.values.wires import Wire


@dataclass
class Plan:
    """What checking found. It is worth having for a faulty flow too: only the node at fault has a problem."""

    flow: Flow
    tick: int = 0
    stages: dict[str, Stage] = field(default_factory=dict)  # of the nodes that can run, sources first
    sources: dict[str, tuple[Source, ...]] = field(default_factory=dict)  # of each node whose inputs are all known
    problems: list[Problem] = field(default_factory=list)
    waiting: dict[str, str] = field(default_factory=dict)  # a node: the faulty one upstream that it waits for
    idle: set[str] = field(default_factory=set)  # disabled, or fed by a disabled node

    def wire(self, source: Source) -> Wire:
        return self.stages[source.node].outputs[source.port - 1]

    def wires_into(self, name: str) -> tuple[Wire, ...]:
        return tuple(map(self.wire, self.sources.get(name, ())))

    @property
    def inputs(self) -> dict[str, Input]:
        """By name, in the file's order. `wire(Source(name))` has the schema."""
        operators = {name: node.operator for name, node in self.flow.nodes.items() if name in self.stages}
        return {name: operator for name, operator in operators.items() if isinstance(operator, Input)}

    @property
    def outputs(self) -> dict[str, Wire]:
        operators = {name: node.operator for name, node in self.flow.nodes.items() if name in self.stages}
        outputs = {name: operator for name, operator in operators.items() if isinstance(operator, Output)}
        return {output.name or name: self.wires_into(name)[0] for name, output in outputs.items()}

    @property
    def errors(self) -> list[Problem]:
        return [problem for problem in self.problems if not problem.warning]

    def runnable(self) -> "Plan":
        if self.errors:
            raise FlowError(*self.errors)
        return self

    def report(self, name: str, *problems: Problem) -> None:
        place = {"node": name, "file": self.flow.file, "line": self.flow.lines.get(name, 0)}
        place["column"] = self.flow.columns.get(name, 0)
        self.problems += [replace(problem, **place) for problem in problems]  # type: ignore[arg-type]


def check_flow(flow: Flow) -> Plan:
    plan = Plan(flow)
    try:
        with within("tick"):
            plan.tick = parse_interval(flow.tick) if flow.tick else 0
            if flow.tick and plan.tick <= 0:
                raise refuse("a tick must last at least a microsecond")
    except FlowError as error:
        plan.report("", *error.problems)
    order = sources_first(flow)
    surroundings = Surroundings((), plan.tick, {name: node.operator for name, node in flow.nodes.items()})
    for name in order:
        try:
            check_node(plan, name, flow.nodes[name], surroundings)
        except FlowError as error:
            plan.report(name, *error.problems)
    if unordered := flow.nodes.keys() - order:
        _report_loop(plan, [name for name in flow.nodes if name in unordered])
    return plan


def sources_first(flow: Flow) -> list[str]:
    """The file's order, as far as the wires allow. Nodes in or after a loop are left out."""
    names = list(flow.nodes)
    readers = defaultdict(list)
    unmet = []
    for index, node in enumerate(flow.nodes.values()):
        feeders = {source.node for source in node.sources if source} | set(_linked(flow, node))
        unmet.append(len(feeders))
        for feeder in feeders:
            readers[feeder].append(index)
    ready = [index for index, count in enumerate(unmet) if not count]
    order = []
    while ready:
        order.append(names[heapq.heappop(ready)])
        for reader in readers[order[-1]]:
            unmet[reader] -= 1
            if not unmet[reader]:
                heapq.heappush(ready, reader)
    return order


def _linked(flow: Flow, node: Node) -> list[str]:
    """The nodes that its settings name. One that has inputs is a mistake, which the operator reports."""
    named = (name for name in node.operator.links().values() if name in flow.nodes)
    return [name for name in named if flow.nodes[name].operator.entry.inputs == (0, 0)]


def check_node(plan: Plan, name: str, node: Node, surroundings: Surroundings) -> None:
    operator, (fewest, _) = node.operator, node.operator.entry.inputs
    wired = [source for source in node.sources if source]
    sources = tuple(source for source in wired if source.node not in plan.idle)
    linked = _linked(plan.flow, node)
    if node.disabled or plan.idle.intersection(linked) or (len(sources) < len(wired) and len(sources) < fewest):
        plan.idle.add(name)
        return
    if len(sources) < fewest:
        needs = "its input" if fewest == 1 else plural(fewest, "input")
        raise refuse(f"{operator.entry.title} needs {needs} wired", "from")
    for source in sources:
        if source.port > (ports := len(plan.flow.nodes[source.node].operator.output_labels())):
            raise refuse(f"a wire to nowhere: `{source}`, as {source.node} has {plural(ports, 'output port')}", "from")
        if source.node not in plan.stages:
            plan.waiting[name] = plan.waiting.get(source.node, source.node)
            return
    plan.sources[name] = sources
    if faulty := [other for other in linked if other not in plan.stages]:
        plan.waiting[name] = faulty[0]
        return
    inputs = plan.wires_into(name)
    with within("from"):
        for wire in inputs:
            operator.check_input(wire)
    with within():
        check_applicable(operator)
        plan.stages[name] = operator.check(replace(surroundings, inputs=inputs))
    plan.report(name, *plan.stages[name].warnings)


def _report_loop(plan: Plan, unordered: list[str]) -> None:
    stuck, trail = set(unordered), {unordered[0]: 0}
    name = unordered[0]
    while (name := next(s.node for s in plan.flow.nodes[name].sources if s and s.node in stuck)) not in trail:
        trail[name] = len(trail)
    loop = [name, *reversed(list(trail)[trail[name] :])]
    plan.report(name, Problem(f"the wires form a loop: {' → '.join(loop)}", setting=("from",)))
    plan.waiting |= {other: name for other in unordered if other != name}
