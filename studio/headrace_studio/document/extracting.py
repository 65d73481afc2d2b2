"""Turning some nodes of a flow into a module."""

from collections.abc import Collection, Iterable
from dataclasses import replace
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

from headrace.flow.checking import check_flow
from headrace.flow.expansion import with_files_moved
from headrace.flow.file import SUFFIX, save_flow
from headrace.flow.graph import Flow, Node, Source
from headrace.flow.layout import corner, tidy
from headrace.flow.plan import Plan
from headrace.operators.input import Input
from headrace.operators.module import Module
from headrace.operators.output import Output
from headrace.values.problems import HeadraceError


def extracted(plan: Plan, names: Collection[str], name: str, file: str) -> tuple[Flow, Flow, str]:
    """The flow with a Module node in place of those nodes, the module's own flow, and that node's name."""
    flow = plan.flow
    inside = {each: node for each, node in flow.nodes.items() if each in names}
    outside = {each: node for each, node in flow.nodes.items() if each not in names}
    entering, leaving = _crossing(inside.values(), outside), _crossing(outside.values(), inside)
    inputs, outputs = _ports("In", entering, inside), _ports("Out", leaving, inside)
    nodes = {port: Node(_input_for(plan, source)) for source, port in inputs.items()}
    nodes |= _rewired(inside, {source: Source(port) for source, port in inputs.items()})
    nodes |= {port: Node(Output(), (source,)) for source, port in outputs.items()}
    inner = Flow(nodes, tick=flow.tick, parameters=flow.parameters, constants=flow.constants, schemas=flow.schemas)
    name = flow.unused_name(name) if name in outside else name
    module = Module(
        file=file,
        outputs=tuple(outputs.values()) if len(outputs) > 1 else (),
        parameters={each: f"${{{each}}}" for each in flow.parameters},
    )
    rewired = _rewired(outside, {source: Source(name, port) for port, source in enumerate(outputs, 1)})
    in_order = {each if each in outside else name: None for each in flow.nodes}  # branches run in the file's order
    outer = replace(
        flow,
        nodes={each: rewired.get(each) or Node(module, tuple(inputs)) for each in in_order},
        layout={each: at for each, at in flow.layout.items() if each in outside}
        | {name: corner([flow.layout[each] for each in names])},
    )
    return outer, tidy(replace(inner, functions=flow.functions), ()), name


def check_extractable(plan: Plan, names: Collection[str]) -> None:
    nodes = plan.flow.nodes
    for name, node in nodes.items():
        if name in names and isinstance(node.operator, Input | Output):
            raise HeadraceError(f"{name} is one of this flow's own inputs and outputs. Leave it out of the selection.")
        for other in node.operator.links().values():
            if other in nodes and (other in names) != (name in names):
                raise HeadraceError(f"{name} works on {other}. Select both, or neither.")
        for source in filter(None, node.sources if name in names else ()):
            if source.node not in names and source.node not in plan.stages:
                raise HeadraceError(f"The fields that {source.node} gives are not known yet. Mend it first.")
    with TemporaryDirectory() as folder:  # a variable or a loop, for instance, may not survive being cut in two
        outer, inner, _ = extracted(plan, names, "Module", str(trial := Path(folder, f"Module{SUFFIX}")))
        save_flow(with_files_moved(inner, Path(plan.flow.home).parent, trial.parent), trial)
        if not plan.errors and (errors := check_flow(outer).errors):
            raise HeadraceError(f"The flow would no longer run. {errors[0]}")


def _crossing(readers: Iterable[Node], others: Collection[str]) -> list[Source]:
    return list(dict.fromkeys(each for node in readers for each in node.sources if each and each.node in others))


def _ports(stem: str, sources: list[Source], taken: Collection[str]) -> dict[Source, str]:
    names = (f"{stem}{number if number > 1 else ''}" for number in count(1))
    return dict(zip(sources, (name for name in names if name not in taken), strict=False))


def _input_for(plan: Plan, source: Source) -> Input:
    wire = plan.wire(source)
    return Input(schema={name: str(type_) for name, type_ in wire.schema.items()}, relation=wire.relation)


def _rewired(nodes: dict[str, Node], moved: dict[Source, Source]) -> dict[str, Node]:
    return {name: node.wired([each and moved.get(each, each) for each in node.sources]) for name, node in nodes.items()}
