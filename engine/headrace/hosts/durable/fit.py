"""Whether state that one flow saved means the same to another."""

from collections.abc import Mapping
from typing import Any

from headrace.flow.plan import Plan
from headrace.hosts.durable.keeping import table_nodes
from headrace.operators.settings import Group, NodeName
from headrace.operators.table_append import TableAppend
from headrace.operators.table_input import TableInput
from headrace.operators.table_output import TableOutput
from headrace.values.types import describe_schema

Outline = dict[str, Any]


def outline(plan: Plan, shapes: Mapping[str, str]) -> Outline:
    """Of the nodes that hold state or reach another's, and of all that feed them."""
    tables = table_nodes(plan)
    holding = [name for name in plan.stages if name in shapes or name in tables or _names_a_node(plan, name)]
    found = plan.feeding(holding)
    return {
        "tick": plan.tick,
        "seed": plan.flow.seed,
        "inputs": {name: _settings(plan, name) for name in plan.inputs},
        "nodes": {name: _describe(plan, name, shapes.get(name, "")) for name in plan.stages if name in found},
    }


def _names_a_node(plan: Plan, name: str) -> bool:
    operator = plan.nodes[name].operator
    return any(isinstance(shape, NodeName) and value for _, shape, value in Group(type(operator)).leaves(operator))


def _describe(plan: Plan, name: str, shape: str) -> dict[str, Any]:
    kind, sources = plan.nodes[name].operator.entry.type, list(map(str, plan.sources[name]))
    return {"type": kind, "from": sources, "settings": _settings(plan, name), "shape": shape}


def _settings(plan: Plan, name: str) -> str:
    """Defaults are left out, so a new setting changes nothing. So is where rows come from or go."""
    operator = plan.nodes[name].operator
    if isinstance(operator, TableOutput | TableAppend):
        return ""
    if name in plan.inputs or isinstance(operator, TableInput):
        wire = plan.stages[name].outputs[0]
        return f"{wire.kind}({describe_schema(wire.schema)})"
    return repr(Group(type(operator)).write(operator))


def misfits(saved: Outline, now: Outline, has_journal: bool) -> list[str]:
    found = [f"its {name} has changed" for name in ("tick", "seed") if saved[name] != now[name]]
    before, after = saved["nodes"], now["nodes"]
    for name in {**before, **after}:
        if name not in after:
            found.append(f"{name} is gone, or no longer feeds anything that holds state")
        elif name not in before:
            found.append(f"{name} is new")
        elif (before[name]["type"], before[name]["settings"]) != (after[name]["type"], after[name]["settings"]):
            found.append(f"the settings of {name} have changed")
        elif before[name]["from"] != after[name]["from"]:
            found.append(f"{name} is wired differently")
        elif before[name]["shape"] != after[name]["shape"]:
            found.append(f"{name} has to hold other fields")
    if has_journal and not found:
        changed = (name for name, schema in saved["inputs"].items() if now["inputs"].get(name) != schema)
        found += [f"the input {name} has changed, and the journal has yet to be replayed" for name in changed]
    return found
