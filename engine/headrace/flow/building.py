"""From a checked plan to one kernel."""

import sys

from headrace.flow.plan import Plan
from headrace.kernel.code import Module
from headrace.kernel.entries import write_entries
from headrace.kernel.layout import members
from headrace.kernel.program import Program
from headrace.kernel.site import Site
from headrace.kernel.state import Rows, Struct
from headrace.operators.loops import Loop
from headrace.operators.table_input import TableInput
from headrace.operators.union import Union

_LONGEST_RUN = 20  # of operators written into one function; compile time grows faster than a function's length
_FRAMES_PER_NODE = 12


def build_program(plan: Plan, traced: bool = False) -> Program:
    """A traced kernel takes up the plain one's snapshots, and has a tap on every wire."""
    module = Module(plan.tick, plan.flow.seed, build_program(plan) if traced else None)
    program = module.program
    sites: dict[str, Site] = {}
    depths: dict[str, int] = {}
    for rank, (name, stage) in enumerate(plan.runnable().stages.items()):
        sites[name] = Site(module, name, rank, plan.wires_into(name), stage.outputs, [[] for _ in stage.outputs])
        depths[name] = max((depths[source.node] + 1 for source in plan.sources[name]), default=0)
        module.part(name, "counts", program.counts.setdefault(name, Struct()))
        for port, wire in enumerate(stage.outputs, 1):
            setattr(program.counts[name], f"port{port}", 0)
            if any(type_.has_lists for type_ in wire.schema.values()):
                module.keep_to_python(f"{name} has a field that is a list")
    loops = {name: _loop(plan, sites[name]) for name, returning in plan.loops.items() if returning}
    for name in (name for name in plan.nodes if name in sites):  # branches run in the file's order
        for port, source in enumerate(plan.sources[name]):
            sites[source.node].readers[source.port - 1].append((sites[name], port))
        for source in plan.loops.get(name, ()):
            tail = Site(module, name, sites[name].rank, [plan.wire(source)], [], [], loops[name].receiver())
            sites[source.node].readers[source.port - 1].append((tail, 0))
    # A tuple goes depth first, so a long flow is a deep stack.
    sys.setrecursionlimit(max(sys.getrecursionlimit(), 1000 + _FRAMES_PER_NODE * max(depths.values(), default=0)))
    for name, site in reversed(sites.items()):
        site.receiver = plan.stages[name].build(site)
        if name in loops:
            loops[name].close()
        if depths[name] % _LONGEST_RUN == 0:
            for port in range(len(site.inputs)):
                site.function(port)
    references = [site for name, site in sites.items() if isinstance(plan.nodes[name].operator, TableInput)]
    write_entries(module, list(sites.values()), [*(sites[name] for name in plan.inputs), *references])
    program.initial = {path: value for path, _, _, value in members(program) if not isinstance(value, Rows)}
    return program


def _loop(plan: Plan, site: Site) -> Loop:
    union = plan.nodes[site.node].operator
    assert isinstance(union, Union)
    return Loop(site, " and ".join(source.node for source in plan.loops[site.node]), union.most_turns)
