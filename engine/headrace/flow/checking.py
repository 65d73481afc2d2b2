"""Push schemas downstream, and find what is wrong."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from headrace.expressions.checking import Checker
from headrace.expressions.constants import evaluate
from headrace.expressions.functions import literal
from headrace.expressions.python import is_loaded
from headrace.expressions.scope import Expression, Scope, sharing
from headrace.flow.expansion import expand
from headrace.flow.graph import Flow, Node, Source
from headrace.flow.ordering import a_loop_among, linked, sources_first
from headrace.flow.plan import Plan, prefix_of
from headrace.flow.variant import Variant
from headrace.operators.error_port import with_error_port
from headrace.operators.loops import check_loop
from headrace.operators.module import Module
from headrace.operators.operator import Stage, Surroundings
from headrace.operators.settings import check_applicable
from headrace.operators.variable import Variable
from headrace.values.problems import FlowError, Problem, plural, refuse, within
from headrace.values.times import parse_interval
from headrace.values.types import check_name, parse_type
from headrace.values.wires import Wire


def check_flow(flow: Flow, earlier: Plan | None = None) -> Plan:
    """With the plan from before an edit, it checks again only what the edit can have changed."""
    expansion = expand(flow)
    plan = Plan(
        flow,
        expanded=flow.running if isinstance(flow, Variant) else expansion.nodes,
        files=expansion.files,
        python_files=expansion.python_files,
    )
    with plan.blaming(""), within("tick"):
        plan.tick = parse_interval(flow.tick) if flow.tick else 0
        if flow.tick and plan.tick <= 0:
            raise refuse("a tick must last at least a microsecond")
    for name, problems in expansion.faults.items():
        plan.report(name, *problems)
    for prefix, constants in expansion.constants.items():
        plan.shared[prefix] = _shared_names(plan, prefix, constants, expansion.schemas.get(prefix, {}))
    ordering = sources_first(plan.nodes)
    earlier = earlier if earlier and _is_plain(earlier) and _is_plain(plan) and earlier.tick == plan.tick else None
    surroundings = Surroundings((), plan.tick, {name: node.operator for name, node in plan.nodes.items()})
    for name in (name for name in ordering.names if name not in expansion.faults):
        node, returning = plan.nodes[name], ordering.loops.get(name)
        if returning:
            plan.loops[name] = tuple(source for source in node.sources if source and source.node in returning)
            node = node.wired([source for source in node.sources if source not in plan.loops[name]])
        with plan.blaming(name), sharing(plan.shared_with(name)):
            check_node(plan, name, node, surroundings, earlier)
    _check_loops(plan)
    if ordering.stuck:
        name, *_ = loop = a_loop_among(plan.nodes, ordering.stuck)
        cause = f"the wires form a loop: {' → '.join(loop)}; a loop must come back to a Union that has another input"
        plan.report(name, Problem(cause, setting=("from",)))
        plan.waiting |= dict.fromkeys(ordering.stuck, name)
    outermost = {name: faulty.partition(".")[0] for name, faulty in plan.waiting.items()}
    plan.waiting = {name: faulty for name, faulty in outermost.items() if name != faulty}
    _explain_missing_functions(plan)
    return plan


def _explain_missing_functions(plan: Plan) -> None:
    for path in (path for path in plan.python_files if not is_loaded(path)):
        advice = f"if you trust it, give --functions {path}, or load it in the studio"
        hint = f". This flow asks for {path.name}, " + (
            f"which is not loaded: {advice}" if path.is_file() else "which is not there"
        )
        plan.problems = [
            replace(p, message=p.message + hint) if "no function `" in p.message else p for p in plan.problems
        ]


def _is_plain(plan: Plan) -> bool:
    """Whether its expressions see nothing but their inputs."""
    return not (plan.python_files or plan.loops or any(plan.shared.values()))


def _still_good(earlier: Plan, name: str, node: Node, inputs: Sequence[Wire]) -> Stage | None:
    """Never for a node that names another, nor for an output, whose name must be the only one of its kind."""
    stage = earlier.stages.get(name)
    if not (stage and stage.outputs) or node.operator.links():
        return None
    was = earlier.nodes[name]
    same_node = was.operator is node.operator and was.error_port == node.error_port
    same_inputs = [(w, *w.schema) for w in earlier.wires_into(name)] == [(w, *w.schema) for w in inputs]  # in order
    return stage if same_node and same_inputs else None


def _shared_names(
    plan: Plan, prefix: str, constants: Mapping[str, str], schemas: Mapping[str, str]
) -> dict[str, Expression]:
    """Of one flow or module. A constant may use those above it."""
    shared: dict[str, Expression] = {}
    for name, text in schemas.items():
        with plan.blaming(prefix), within("schemas", name):
            shared[f"{name}()"] = literal(None, parse_type(text))
    for name, text in constants.items():
        with plan.blaming(prefix), within("constants", name):
            constant = Checker(Scope(shared=shared)).field(text)
            shared[check_name(name)] = literal(evaluate(constant), constant.type)
    variables = {}
    for name, node in plan.nodes.items():
        if isinstance(node.operator, Variable) and prefix_of(name) == prefix:
            with suppress(FlowError), sharing(shared):  # the node's own check reports it
                variables[name.removeprefix(prefix)] = node.operator.reading(name)
    return shared | variables


def _check_loops(plan: Plan) -> None:
    for name, returning in list(plan.loops.items()):
        plan.loops[name] = tuple(source for source in returning if source.node in plan.stages)
        with plan.blaming(name):
            for source in plan.loops[name]:
                _check_port(plan, source)
                check_loop(plan.wire(source), plan.stages[name].outputs[0], source.node)


def _check_port(plan: Plan, source: Source) -> None:
    stage = plan.stages.get(source.node)
    if source.port > (ports := len(stage.outputs if stage else plan.nodes[source.node].output_labels())):
        raise refuse(f"a wire to nowhere: `{source}`, as {source.node} has {plural(ports, 'output port')}", "from")


def check_node(plan: Plan, name: str, node: Node, surroundings: Surroundings, earlier: Plan | None = None) -> None:
    operator, (fewest, _) = node.operator, node.operator.entry.inputs
    wired = [source for source in node.sources if source]
    sources = tuple(source for source in wired if source.node not in plan.idle)
    named = linked(plan.nodes, node)
    fewest = len(wired) if isinstance(operator, Module) else fewest
    if node.disabled or plan.idle.intersection(named) or (len(sources) < len(wired) and len(sources) < fewest):
        plan.idle.add(name)
        return
    if len(sources) < fewest:
        needs = "its input" if fewest == 1 else plural(fewest, "input")
        raise refuse(f"{operator.entry.title} needs {needs} wired", "from")
    for source in sources:
        _check_port(plan, source)
        if source.node not in plan.stages:
            plan.waiting[name] = plan.waiting.get(source.node, source.node)
            return
    plan.sources[name] = sources
    if faulty := [other for other in named if other not in plan.stages]:
        plan.waiting[name] = faulty[0]
        return
    inputs = plan.wires_into(name)
    stage = _still_good(earlier, name, node, inputs) if earlier else None
    plan.stages[name] = stage = stage or _stage_of(node, replace(surroundings, inputs=inputs))
    plan.report(name, *stage.warnings)


def _stage_of(node: Node, around: Surroundings) -> Stage:
    with within("from"):
        for wire in around.inputs:
            node.operator.check_input(wire)
    with within():
        check_applicable(node.operator)
        stage = node.operator.check(around)
    return with_error_port(stage) if node.error_port else stage
