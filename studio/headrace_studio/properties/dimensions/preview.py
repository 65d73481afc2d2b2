"""The windows that a dimension makes, found by running the engine over made-up tuples."""

import math
import random
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from headrace.expressions.syntax import Call, Literal, Tree, parse_expression, quote_name
from headrace.flow.checking import check_flow
from headrace.flow.graph import Flow, Node, Source
from headrace.kernel.state import NEVER
from headrace.operators.aggregate import Aggregate, Dimension
from headrace.operators.input import Input
from headrace.operators.output import Output
from headrace.runtime.application import Application
from headrace.runtime.batches import Emitted
from headrace.values.cells import to_brief_text
from headrace.values.problems import HeadraceError
from headrace.values.times import LATEST, SECOND
from headrace.values.types import BOOL, DOUBLE, INT, INT_MAX, INTERVAL, LONG, Kind, Schema, Type

_TUPLES = 30
_MOST_TUPLES = 120
_MOST_OVERLAP = 60


@dataclass
class Window:
    first: int  # the tuples that it holds, from 0
    last: int
    emissions: list[int] = field(default_factory=list)  # for each, the last tuple that it covered


@dataclass(frozen=True)
class Preview:
    labels: Sequence[str] = ()  # one for each tuple
    windows: Sequence[Window] = ()
    caption: str = ""


@dataclass(frozen=True)
class Trial:
    dimension: Dimension
    schema: Schema
    rows: Sequence[Sequence[Any]]
    labels: Sequence[str]
    caption: str
    times: Sequence[int] = ()


def preview(dimension: Dimension, schema: Schema) -> Preview:
    """Raises `HeadraceError` where no picture can be drawn."""
    if dimension.calendar != "none":
        raise HeadraceError("calendar windows follow one another, each as long as the calendar says")
    dimension = replace(dimension, empty_windows=False, max_jump="")  # neither shows among evenly spaced tuples
    trial = _tested(dimension, schema) if dimension.type == "predicate" else _measured(dimension, schema)
    windows: dict[tuple[Any, int], Window] = {}
    # A second dimension that emits at every tuple shows what each window holds, even one that never closes.
    for start, first, last in _run(trial, {"Each": Dimension(type="tuple", emit="1")}):
        windows.setdefault((start, first), Window(first, last)).last = last
    for start, first, last in _run(trial, {}):
        windows.setdefault((start, first), Window(first, last)).emissions.append(last)
    return Preview(trial.labels, sorted(windows.values(), key=lambda each: (each.first, each.last)), trial.caption)


def _run(trial: Trial, others: Mapping[str, Dimension]) -> list[tuple[Any, ...]]:
    number = "n" * (1 + max(map(len, trial.schema), default=0))  # longer than any other field's name
    start = "0" if trial.dimension.type == "predicate" else 'openval("Shown")'
    fields = {"start": start, "first": f"firstval({quote_name(number)})", "last": f"lastval({quote_name(number)})"}
    nodes = {
        "In": Node(Input(schema={name: str(type_) for name, type_ in {**trial.schema, number: LONG}.items()})),
        "Windows": Node(Aggregate(dimensions={"Shown": trial.dimension, **others}, fields=fields), (Source("In"),)),
        "Out": Node(Output(), (Source("Windows"),)),
    }
    outputs: list[Emitted] = []
    with Application(check_flow(Flow(nodes)), outputs.extend, lambda _: None, engine="python") as app:
        for index, row in enumerate(trial.rows):
            app.send("In", [*row, index], time=trial.times[index] if trial.times else None)
    return [row for emitted in outputs for row in emitted.raw_rows()]


def _measured(dimension: Dimension, schema: Schema) -> Trial:
    scale = dimension.scale(schema)
    axis = dimension.axis(scale)
    given = {"advance": axis.advance, "size": axis.size, "emit": axis.every}
    named = {name: amount for name, amount in given.items() if 0 < amount < NEVER}
    amounts = named.values()
    if max(amounts, default=0) > _MOST_OVERLAP * min(amounts, default=0):
        raise HeadraceError("these windows overlap or emit too often to draw")
    if (span := 3 * max(amounts, default=0)) > LATEST:
        raise HeadraceError("these windows are too long to draw")
    if dimension.type == "tuple":
        unit = math.gcd(*amounts) if span > _MOST_TUPLES else 1
        scaled: dict[str, Any] = {name: str(amount // unit) for name, amount in named.items()}
        count = min(max(span // unit + 1, 16), _MOST_TUPLES)
        labels = [f"{(index + 1) * unit:,}" for index in range(count)]
        caption = "Each dot is a tuple." if unit == 1 else f"Each dot stands for {unit:,} tuples."
        return Trial(replace(dimension, **scaled), {}, [()] * count, labels, caption)
    step = max(1, span // _TUPLES) if span else SECOND if scale.type.is_time else scale.per_unit
    positions = [index * step for index in range(_TUPLES + 3)]
    if scale.type.is_time:
        labels = [to_brief_text(position, INTERVAL) for position in positions]
    else:
        labels = [scale.show(position) for position in positions]
    unit_name = ", in seconds" if scale.type.is_time else ""
    if dimension.type == "time":
        return Trial(dimension, {}, [()] * len(labels), labels, f"Tuples, by the clock{unit_name}.", positions)
    rows = [[position / scale.per_unit if scale.type.is_floating else position] for position in positions]
    return Trial(dimension, {dimension.field: scale.type}, rows, labels, f"Tuples, by {dimension.field}{unit_name}.")


def _tested(dimension: Dimension, schema: Schema) -> Trial:
    """Fields take values round the constants in the conditions, so that each is sometimes true."""
    trees = [parse_expression(text) for text in (dimension.open, dimension.emit, dimension.close) if text]
    constants = [each for tree in trees for each in _literals(tree)]
    choose = random.Random(1).choice
    rows = [[choose(_values(type_, constants, index)) for type_ in schema.values()] for index in range(_TUPLES)]
    return Trial(dimension, schema, rows, [str(index + 1) for index in range(_TUPLES)], "Tuples with made-up values.")


def _literals(tree: Tree) -> Iterator[Literal]:
    if isinstance(tree, Call):
        for argument in tree.arguments:
            yield from _literals(argument)
    elif isinstance(tree, Literal):
        yield tree


def _values(type_: Type, constants: Sequence[Literal], index: int) -> Sequence[Any]:
    if type_.is_number:
        numbers = [each.value for each in constants if each.type in (INT, LONG, DOUBLE) and abs(each.value) < INT_MAX]
        return [type(type_.zero)(number + step) for number in numbers or [1] for step in (-1, 0, 0, 1)]
    if type_.kind == Kind.STRING:
        return ["a", "b", *(each.value for each in constants if each.type.kind == Kind.STRING)]
    return [index * SECOND] if type_.is_time else [False, False, True] if type_ == BOOL else [type_.zero]
