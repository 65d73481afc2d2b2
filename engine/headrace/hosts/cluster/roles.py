"""The two flows that a split one becomes: a scout, which sees every row, and a member, which each partition runs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace

from headrace.expressions.checking import Checker
from headrace.expressions.scope import Scope
from headrace.expressions.syntax import Tree
from headrace.flow.checking import check_flow
from headrace.flow.graph import Flow, Node, Source
from headrace.flow.partitioning import partition
from headrace.flow.plan import Plan
from headrace.flow.variant import variant_of
from headrace.kernel.code import Code, Row
from headrace.operators.aggregate import sharing as aggregates
from headrace.operators.aggregate.operator import Aggregate
from headrace.operators.input import Input
from headrace.operators.join import sharing as joins
from headrace.operators.map import Map
from headrace.operators.operator import Operator, Stage, Surroundings
from headrace.operators.output import Output
from headrace.values.wires import Wire


@dataclass(frozen=True, kw_only=True)
class Keys(Map):
    terms: Sequence[Tree]

    def check(self, around: Surroundings) -> Stage:
        checker = Checker(Scope(around.inputs[0].schema))
        keys = {f"key{number}": checker.tree(term) for number, term in enumerate(self.terms)}

        def written(code: Code, row: Row) -> Row:
            return row.holding({name: key.write(code, row.fields) for name, key in keys.items()})

        wire = Wire({name: key.type for name, key in keys.items()})
        return Stage((wire,), lambda site: lambda code, _, row: site.pass_on(code, written(code, row)))


def keys_of(input_: str) -> str:
    """The scout's output. No node that a user has named has a space."""
    return f"{input_} keys"


def progress_of(watcher: str) -> str:
    """An output of the scout, and an input of the members."""
    return f"{watcher} progress"


@dataclass(frozen=True)
class Watcher:
    """An operator that depends on how far the tuples of all keys have come."""

    scout: Operator  # its last port reports that progress
    member: Operator  # and its last input hears it
    grids: Mapping[str, tuple[int, int]]  # progress that passes one of these must be heard at once
    needs_own: bool  # whether a member must also hear the progress that its own rows make


def _watcher(operator: Operator, inputs: Sequence[Wire]) -> Watcher:
    settings = {each.name: getattr(operator, each.name) for each in fields(operator)}
    if isinstance(operator, Aggregate):
        grids = aggregates.closing_grids(operator, inputs[0].schema)
        return Watcher(aggregates.Scout(**settings), aggregates.Member(**settings), grids, needs_own=False)
    return Watcher(joins.Scout(**settings), joins.Member(**settings), {}, needs_own=True)


class Roles:
    """Raises `FlowError` if the flow cannot be split."""

    def __init__(self, plan: Plan) -> None:
        self.plan, self.partitioning = plan, partition(plan)
        self.watchers = {
            name: _watcher(plan.nodes[name].operator, plan.wires_into(name)) for name in self.partitioning.watchers
        }
        self.scout = check_flow(variant_of(plan.flow, self._scout_nodes())).runnable()
        self.member: Flow = variant_of(plan.flow, self._member_nodes())

    def _scout_nodes(self) -> Mapping[str, Node]:
        plan = self.plan
        needed = plan.feeding(self.watchers)
        nodes = {name: node.wired(plan.sources[name]) for name, node in plan.nodes.items() if name in needed}
        for name, declared in plan.inputs.items():
            nodes[name] = replace(plan.nodes[name], operator=replace(declared, relation=False))
            if terms := self.partitioning.of_input(name):
                nodes[f"{name} terms"] = Node(Keys(terms=terms), (Source(name),))
                nodes[keys_of(name)] = Node(Output(), (Source(f"{name} terms"),))
        for name, watcher in self.watchers.items():
            nodes[name] = replace(nodes[name], operator=watcher.scout)
            nodes[progress_of(name)] = Node(Output(), (Source(name, len(watcher.scout.output_labels())),))
        return nodes

    def _member_nodes(self) -> Mapping[str, Node]:
        nodes = dict(self.plan.nodes)
        for name, watcher in self.watchers.items():
            told = self.scout.outputs[progress_of(name)].schema
            nodes[progress_of(name)] = Node(Input(schema={field: str(type_) for field, type_ in told.items()}))
            sources = (*self.plan.sources[name], Source(progress_of(name)))
            nodes[name] = replace(nodes[name], operator=watcher.member, sources=sources)
        return nodes
