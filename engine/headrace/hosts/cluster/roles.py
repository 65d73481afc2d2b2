"""The two flows that a split one becomes: a scout, which sees every row, and a member, which each partition runs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from headrace.expressions.checking import Checker
from headrace.expressions.scope import Scope
from headrace.expressions.syntax import Tree
from headrace.flow.checking import Plan, check_flow
from headrace.flow.graph import Flow, Node, Source
from headrace.flow.partitioning import partition, upstream
from headrace.flow.variant import variant_of
from headrace.kernel.code import Code, Row
from headrace.operators.aggregate.operator import Aggregate
from headrace.operators.aggregate.sharing import PROGRESS_PORT, Member, Scout, closing_grids, progress_schema, recast
from headrace.operators.input import Input
from headrace.operators.map import Map
from headrace.operators.operator import Stage, Surroundings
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


def progress_of(aggregate: str) -> str:
    """An output of the scout, and an input of the members."""
    return f"{aggregate} progress"


class Roles:
    """Raises `FlowError` if the flow cannot be split."""

    def __init__(self, plan: Plan) -> None:
        self.plan, self.partitioning = plan, partition(plan)
        self._watchers = {
            name: (operator, plan.wires_into(name)[0].schema)
            for name in self.partitioning.watchers
            if isinstance(operator := plan.nodes[name].operator, Aggregate)
        }
        self.grids = {progress_of(name): closing_grids(*watcher) for name, watcher in self._watchers.items()}
        self.scout = check_flow(variant_of(plan.flow, self._scout_nodes())).runnable()
        self.member: Flow = variant_of(plan.flow, self._member_nodes())

    def _scout_nodes(self) -> Mapping[str, Node]:
        plan = self.plan
        needed = set(self._watchers).union(*(upstream(plan, name) for name in self._watchers))
        nodes = {name: node.wired(plan.sources[name]) for name, node in plan.nodes.items() if name in needed}
        for name, declared in plan.inputs.items():
            nodes[name] = replace(plan.nodes[name], operator=replace(declared, relation=False))
            if terms := self.partitioning.of_input(name):
                nodes[f"{name} terms"] = Node(Keys(terms=terms), (Source(name),))
                nodes[keys_of(name)] = Node(Output(), (Source(f"{name} terms"),))
        for name, (aggregate, _) in self._watchers.items():
            nodes[name] = replace(nodes[name], operator=recast(aggregate, Scout))
            nodes[progress_of(name)] = Node(Output(), (Source(name, PROGRESS_PORT),))
        return nodes

    def _member_nodes(self) -> Mapping[str, Node]:
        nodes = dict(self.plan.nodes)
        for name, (aggregate, schema) in self._watchers.items():
            told = {field: str(type_) for field, type_ in progress_schema(aggregate, schema).items()}
            nodes[progress_of(name)] = Node(Input(schema=told))
            sources = (*self.plan.sources[name], Source(progress_of(name)))
            nodes[name] = replace(nodes[name], operator=recast(aggregate, Member), sources=sources)
        return nodes
