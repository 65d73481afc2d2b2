"""What an operator says of its keys, so that a flow can be split among machines."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

from headrace.expressions.checking import Checker
from headrace.expressions.grids import LOCAL, Grid
from headrace.expressions.scope import Scope
from headrace.expressions.syntax import Name, Tree, parse_expression
from headrace.values.problems import FlowError
from headrace.values.wires import Wire

type Value = Mapping[int, Tree]  # by input port: an expression of a row that came in there
type Values = Mapping[str, Value]  # by field; one that is left out cannot serve as a key


@dataclass(frozen=True)
class Keying:
    outputs: Sequence[Values] = ()  # where the fields at each output port come from
    keys: Sequence[Value] | None = None  # rows bear on one another only if they agree in all these. None: they never do
    lacking: str = "it has no Partition by"  # why it cannot be split, where there are no keys
    mixes: bool = False  # whether the fields of one output row may come from several input rows
    in_steps: bool = False  # whether it matters to its results where a step ends
    follows_runs: bool = False  # whether it matters in what order the keys of one step come
    watches: bool = False  # whether it follows how far the tuples of all keys have come: see its `sharing`
    drains: bool = False  # whether it runs the clock on at the end of input
    flushes: bool = False  # whether it then emits rows at whatever time the clock has reached
    repeats: bool = False  # whether it keeps emitting for as long as the clock is run on


def unsplittable(because: str) -> Keying:
    return Keying(keys=(), lacking=because)


def named(name: str) -> Name:
    return Name(name, "", (0, 0))


def at_every_port(trees: Iterable[Tree], inputs: Sequence[Wire]) -> list[Value]:
    return [dict.fromkeys(range(len(inputs)), tree) for tree in trees]


def unchanged(inputs: Sequence[Wire]) -> Values:
    """The fields that every input has."""
    names = [name for name in inputs[0].schema if all(name in wire.schema for wire in inputs)]
    return dict(zip(names, at_every_port(map(named, names), inputs), strict=True))


def computed(texts: Mapping[str, str], scope: Scope) -> dict[str, Value]:
    """The fields of a grid over one input."""
    rows: list[tuple[Scope, Tree]] = []

    def noted(tree: Tree) -> Tree:
        rows.append((grid.scope, tree))
        return tree

    grid, fields = Grid(Checker(scope), rewrite=noted), dict[str, Value]()
    for row, text in texts.items():
        rows.clear()
        for name, (seen, tree) in zip(grid.add(row, text), rows, strict=True):
            if not row.startswith(LOCAL):
                fields.pop(name, None)
                with suppress(FlowError):  # too large, with the rows above filled in
                    fields[name] = {0: seen.inlined(tree)}
    return fields


def copies(fields: Values, originals: Values) -> dict[str, Value]:
    """Those of a grid's fields that only name one of the originals."""
    bare: dict[Tree, Value] = {named(name): value for name, value in originals.items()}
    return {field: bare[value[0]] for field, value in fields.items() if value[0] in bare}


def partitions(partition_by: Sequence[str], inputs: Sequence[Wire]) -> list[Value]:
    return at_every_port(map(parse_expression, partition_by), inputs)


def by_partition(partition_by: Sequence[str], inputs: Sequence[Wire], **traits: bool) -> Keying:
    """Of an operator that keeps each partition's rows apart, and passes them on as they are."""
    return Keying([unchanged(inputs)], partitions(partition_by, inputs), "it has no Partition by", **traits)


def by_whole_row(inputs: Sequence[Wire]) -> Keying:
    """Of an operator in which only equal rows bear on one another."""
    return Keying([fields := unchanged(inputs)], list(fields.values()), in_steps=True)
