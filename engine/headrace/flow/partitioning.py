"""The key by which a flow's input can be split, so that each part, run alone, gives its share of the results."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from headrace.expressions.checking import Checker
from headrace.expressions.functions import FUNCTIONS
from headrace.expressions.library.attempts import OVER_ELEMENTS
from headrace.expressions.python import GROUP
from headrace.expressions.scope import Scope, sharing
from headrace.expressions.syntax import Call, Name, Tree, names_in, parse_expression
from headrace.flow.building import build_program
from headrace.flow.graph import Source
from headrace.flow.key_tracing import Trace, Traced, agreed, of_input, trace
from headrace.flow.plan import Plan
from headrace.kernel.snapshots import describe_nodes
from headrace.operators.keying import Keying, Value
from headrace.operators.operator import Operator
from headrace.operators.settings import AMOUNT, EXPRESSION, Group
from headrace.values.problems import FlowError, Problem

Key = Mapping[str, Tree]  # by input: an expression of its fields
_MOST_CHOICES, _MOST_KEYS = 256, 4


@dataclass(frozen=True)
class Partitioning:
    keys: Sequence[Key]  # rows bear on one another only if they agree in all of these. An input in none goes anywhere
    watchers: Sequence[str]  # the Aggregates and Joins that must be told how far the tuples of all keys have come
    clock_users: Sequence[str]

    def of_input(self, name: str) -> list[Tree]:
        return [key[name] for key in self.keys if name in key]


def partition(plan: Plan) -> Partitioning:
    """Raises `FlowError`, naming the operator that prevents it."""
    return _Derivation(plan.runnable()).result()


class _Derivation:
    def __init__(self, plan: Plan) -> None:
        self._plan, self._program = plan, build_program(plan)
        self._holders = set(describe_nodes(self._program))
        self._wires: dict[Source, Traced] = {}
        self._keyings: dict[str, Keying] = {}
        self._choices: list[Key] = [{}]
        self._keyed: list[str] = []

    def result(self) -> Partitioning:
        plan = self._plan
        for name in plan.stages:
            if name in plan.inputs:
                self._wires[Source(name)] = of_input(name, plan.wire(Source(name)))
                self._wires[Source(name, 2)] = Traced(plan.stages[name].outputs[-1], frozenset([name]))
            else:
                self._follow(name, self._keying(name))
        for name, keying in self._keyings.items():
            self._check_what_is_global(name, keying)
            self._check_ending(name, keying)
        watchers = [name for name, keying in self._keyings.items() if keying.watches]
        clock_users = [name for name in plan.stages if name in self._program.clock_users]
        return Partitioning(list(filter(None, self._choices[:_MOST_KEYS])), watchers, clock_users)

    def _refusal(self, name: str, because: str) -> FlowError:
        report = Plan(self._plan.flow)
        report.report(name, Problem(f"this cannot be split across a cluster: {because}"))
        return FlowError(*report.problems)

    def _keying(self, name: str) -> Keying:
        plan, node = self._plan, self._plan.nodes[name]
        if plan.loops.get(name):
            raise self._refusal(name, "a wire loops back to it")
        if (name, "random") in self._program.parts:
            raise self._refusal(name, "its random numbers are drawn in one order over all keys")
        for function in _impure_functions(node.operator):
            raise self._refusal(name, f"{function}() may depend on the calls before it; if not, mark it pure=True")
        with sharing(plan.shared_with(name)):
            keying = node.operator.keying(plan.wires_into(name))
        title = node.operator.entry.title
        if not keying and (name in self._holders or not plan.sources[name]):
            raise self._refusal(name, f"{title} keeps its state in one place, not by key")
        if not keying and not node.operator.output_labels():
            raise self._refusal(name, f"{title} writes to one place; use an Output")
        if keying and keying.keys is not None and node.error_port:
            raise self._refusal(name, "its error port shows the latest tuple of any key")
        self._keyings[name] = keying or Keying()
        return self._keyings[name]

    def _follow(self, name: str, keying: Keying) -> None:
        ports = [self._wires[source] for source in self._plan.sources[name]]
        shared = self._plan.shared_with(name)
        constants = {each: value for each, value in shared.items() if not value.changes}
        if keying.keys is not None:
            if not keying.keys:
                raise self._refusal(name, keying.lacking)
            self._narrow(name, [each for key in keying.keys if (each := trace(key, ports, constants))])
        inputs = frozenset(*port.inputs for port in ports)
        for number, wire in enumerate(self._plan.stages[name].outputs[: len(keying.outputs)]):
            fields = {}
            for field, value in keying.outputs[number].items():
                if field in wire.schema and (found := trace(value, ports, constants)):
                    fields[field] = replace(found, sealed=found.sealed or keying.mixes or _widens(field, value, ports))
            self._wires[Source(name, number + 1)] = Traced(wire, inputs, fields)
        for number, wire in enumerate(self._plan.stages[name].outputs, 1):
            self._wires.setdefault(Source(name, number), Traced(wire, inputs))

    def _narrow(self, name: str, keys: Sequence[Trace]) -> None:
        """Keep the choices that suit this node too."""
        if not (usable := [key.terms for key in keys if self._can_be_hashed(key)]):
            raise self._refusal(name, "none of its keys can be computed from the fields of an input row alone")
        choices: list[Key] = []
        for choice in self._choices:
            for key in usable:
                if (both := agreed([choice, key])) and both not in choices and len(choices) < _MOST_CHOICES:
                    choices.append(both)
        if not choices:
            others = ", ".join(self._keyed)
            raise self._refusal(
                name, f"it is keyed by {_fields(usable)}, but {others} must be split by {_fields(self._choices)}"
            )
        self._choices = choices
        self._keyed.append(name)

    def _can_be_hashed(self, key: Trace) -> bool:
        try:
            checked = [Checker(Scope(self._plan.inputs[name].types)).tree(term) for name, term in key.terms.items()]
        except FlowError:
            return False
        return not any(each.type.is_composite for each in checked)

    def _check_what_is_global(self, name: str, keying: Keying) -> None:
        plan = self._plan
        if not (keying.watches or keying.follows_runs or keying.in_steps):
            return
        feeders = plan.feeding([name]) - {name}
        holder = next((each for each in plan.stages if each in feeders and each in self._holders), "")
        joins = len(plan.sources[name]) > 1
        if keying.watches and holder:
            because = f"it depends on how far all keys have come, which is not known after {holder}"
            remedy = "join two Windows instead" if joins else "set `per_group` or `partial` on the dimension"
            raise self._refusal(name, f"{because}; {remedy}")
        if keying.watches and joins and self._routes(name) > 1:
            raise self._refusal(name, "one input row can reach it twice; join two Windows instead")
        if keying.follows_runs and (holder or plan.tick):
            raise self._refusal(name, "it ends a step wherever the key changes, in one order over all keys")
        watchers = [each for each in self._keyings if each in feeders and self._keyings[each].watches]
        if keying.in_steps and not plan.tick and sum(map(self._routes, watchers)) > 1:
            raise self._refusal(name, f"one tuple can close windows of {' and '.join(watchers)} twice in one step")

    def _check_ending(self, name: str, keying: Keying) -> None:
        """At the end of input the nodes take turns, and each partition runs the clock on only as far as it needs."""
        plan, names = self._plan, list(self._keyings)
        others = names if keying.repeats else names[: names.index(name)] if keying.flushes else []
        drainer = next((each for each in others if self._keyings[each].drains and each != name), "")
        if drainer and name in plan.feeding(self._program.clock_users):
            raise self._refusal(name, f"its last rows depend on how far {drainer} runs the clock on, for all keys")

    def _routes(self, name: str) -> int:
        """Whether one input row can reach a node once, or more often."""
        return 1 + any(map(self._multiplies, self._plan.feeding([name])))

    def _multiplies(self, name: str) -> bool:
        """Whether two branches of an input meet at a node, or it does not say what becomes of a row."""
        inputs = [self._wires[source].inputs for source in self._plan.sources[name]]
        silent = name in self._keyings and not self._keyings[name].outputs
        return silent or sum(map(len, inputs)) > len(frozenset().union(*inputs))


def _impure_functions(operator: Operator) -> Iterator[str]:
    """Those of the user's own that it calls."""
    trees: list[Tree] = []
    for _, shape, text in Group(type(operator)).leaves(operator):
        if shape in (EXPRESSION, AMOUNT):  # a dimension's `emit` may be either
            with suppress(FlowError):
                trees.append(parse_expression(text))
    while trees:
        if isinstance(tree := trees.pop(), Call):
            trees += tree.arguments
            mapped = tree.arguments[0] if tree.function in OVER_ELEMENTS and tree.arguments else None
            function = FUNCTIONS.get(mapped.name.lower() if isinstance(mapped, Name) else tree.function)
            if function and function.group == GROUP and function.volatile:
                yield function.name


def _widens(field: str, value: Value, ports: Sequence[Traced]) -> bool:
    """Whether a field comes by several ports, with types that differ."""
    return len({ports[port].wire.schema.get(field) for port in value}) > 1


def _fields(keys: Sequence[Key]) -> str:
    names = (f"`{name.name}`" for key in keys for term in key.values() for name in names_in(term))
    return ", ".join(dict.fromkeys(names))
