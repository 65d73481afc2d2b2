"""Random dimensions, batch sizes and points of tier change, against the brute-force reference."""

import random

import numpy as np
import pytest

from headrace.flow.graph import Flow, Node, Source
from headrace.operators.aggregate import Aggregate, Dimension
from headrace.operators.input import Input
from headrace.operators.output import Output
from tests.engine.harness import Run, same
from tests.engine.operators.aggregate_reference import CONDITIONS, HOLISTIC, MERGEABLE, Reference

SCHEMA = {"id": "long", "k": "string", "v": "double", "t": "long", "u": "int", "flag": "bool"}
KEYS = ["a", "b", None, "a key too long to pack"]


def random_dimension(chance):
    def maybe(share, **settings):
        return settings if chance.random() < share else {}

    kind = chance.choice(["tuple", "field", "field", "time", "predicate"])
    dimension = {"type": kind} | maybe(0.12, timeout=chance.randint(1, 15))
    if kind == "predicate":
        choices = {"open": ["flag", "v > 7"], "emit": list(CONDITIONS), "close": list(CONDITIONS)}
        return dimension | {name: chance.choice(tests) for name, tests in choices.items() if chance.random() < 0.6}
    advance = chance.randint(1, 6)
    dimension |= maybe(0.8, advance=advance) | maybe(
        0.9, size=advance * chance.randint(1, 3) + chance.choice([0, 0, 1, 2])
    )
    dimension |= maybe(0.15, emit=chance.randint(1, 4)) | maybe(0.4 * ("size" in dimension), partial=True)
    if kind != "tuple":
        dimension |= maybe(0.3 * ("advance" in dimension), offset=chance.randint(-3, 7))
    if kind == "field":
        dimension |= (
            {"field": chance.choice("tu")} | maybe(0.4, lateness=chance.randint(1, 9)) | maybe(0.2, per_group=True)
        )
    return dimension


def random_rows(chance, count):
    rows, times, t, u, now = [], [], chance.randint(-20, 20), 0, 0
    for number in range(1, count + 1):
        t, u, now = (each + chance.choice([0, 0, 1, 1, 2, 3] * 4 + [14]) for each in (t, u, now))
        value = None if chance.random() < 0.15 else chance.randint(-8, 40) / 4
        disorder = chance.choice([0, 0, 0, chance.randint(1, 12)])
        rows.append((number, chance.choice(KEYS), value, t - disorder, u, chance.choice([True, False, False, None])))
        times.append(now)
    return rows, times


def flow_with(dimensions, functions):
    def written(dimension):
        """The reference's clock counts microseconds."""
        in_time = {"timeout", *(("advance", "size", "offset", "emit") if dimension["type"] == "time" else ())}
        unit = {name: " us" if name in in_time else "" for name in dimension}
        return {name: value if value is True else f"{value}{unit[name]}" for name, value in dimension.items()}

    aggregate = Aggregate(
        dimensions={f"D{number}": Dimension(**written(each)) for number, each in enumerate(dimensions)},
        group_by={"k": "k"},
        fields={f"f{number}": text for number, text in enumerate(functions)},
    )
    return Flow(
        {
            "In": Node(Input(schema=SCHEMA)),
            "Op": Node(aggregate, (Source("In"),)),
            "Out": Node(Output(), (Source("Op"),)),
        }
    )


def played(flow, rows, times, chance, move_at=None):
    run, done = Run(flow), 0
    run.app.start(0)
    while done < len(rows):
        if move_at is not None and done >= move_at:
            run.app.tiers.go_native()
        size = chance.choice([1, 1, 2, 7, 30])
        if size == 1 and times[done] == run.app.now:
            run.send(rows[done])
        else:
            run.play(rows[done : done + size], np.array(times[done : done + size]))
        done += size
    run.app.finish()
    return list(zip(run.after["Out"], run.out, strict=True)), len(run.rejections)


def random_case(seed):
    chance = random.Random(seed)
    dimensions = [random_dimension(chance) for _ in range(chance.choice([1, 1, 1, 2, 2, 3]))]
    functions = MERGEABLE | (HOLISTIC if chance.random() < 0.25 else {})
    return chance, dimensions, functions, *random_rows(chance, 20 if len(dimensions) == 3 else 60)


def compare_with_reference(chance, dimensions, functions, rows, times, seed):
    reference = Reference(dimensions, functions.values())
    for row, time in zip(rows, times, strict=True):
        reference.arrive(row, time)
    reference.finish()
    out, rejected = played(flow_with(dimensions, functions), rows, times, chance)
    assert same(out, reference.out), (seed, dimensions)
    assert rejected == reference.late, (seed, dimensions)


@pytest.mark.parametrize("first", range(0, 400, 100))
def test_aggregate_agrees_with_the_reference(first):
    for seed in range(first, first + 100):
        compare_with_reference(*random_case(seed), seed)


def test_overlapping_medians_agree_with_the_reference_out_of_order():
    for seed in range(60):
        chance = random.Random(seed)
        extent = {"advance": chance.randint(1, 4), "size": chance.randint(5, 30), "lateness": chance.randint(0, 6)}
        dimension = {"type": "field", "field": "t"} | extent | ({"per_group": True} if seed % 3 == 0 else {})
        compare_with_reference(chance, [dimension], HOLISTIC | {"count()": len}, *random_rows(chance, 80), seed)


def test_a_moving_median_may_be_longer_than_a_tuple_could_have_windows():
    dimension = {"type": "tuple", "advance": 1, "size": 1_000_000, "partial": True}
    rows = [(number, "a", value, 0, 0, None) for number, value in enumerate([5.0, 1.0, 2.0, 9.0])]
    assert Run(flow_with([dimension], ["median(v)"])).play(rows).out == [("a", 5.0), ("a", 3.0), ("a", 2.0), ("a", 3.5)]


@pytest.mark.parametrize("seed", [*range(8), *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(8, 60))])
def test_the_tiers_agree_exactly_wherever_the_move_comes(seed):
    chance, dimensions, functions, rows, times = random_case(seed)
    flow = flow_with(dimensions, functions)
    expected = played(flow, rows, times, chance)
    for move_at in (0, chance.randrange(len(rows)), chance.randrange(len(rows))):
        assert played(flow, rows, times, chance, move_at) == expected, dimensions
