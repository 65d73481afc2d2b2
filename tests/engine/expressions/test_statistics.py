import math
import random
import statistics
from functools import reduce

import pytest

from headrace.expressions.library import sets
from tests.engine.harness import Run, both_tiers, problems_of, same


def _pairs(function, least=1):
    def of(rows):
        known = [(x, y) for x, y in rows if y is not None]
        return function(*zip(*known, strict=True)) if len(known) >= least else None

    return of


def _known(rows):
    return [y for _, y in rows if y is not None]


NUMBERS = {
    "slope(x, y)": _pairs(lambda x, y: statistics.linear_regression(x, y).slope, 2),
    "intercept(x, y)": _pairs(lambda x, y: statistics.linear_regression(x, y).intercept, 2),
    "beta(y, x)": _pairs(lambda x, y: statistics.linear_regression(x, y).slope, 2),
    "alpha(y, x)": _pairs(lambda x, y: statistics.linear_regression(x, y).intercept, 2),
    "correlation_coefficient(x, y)": _pairs(statistics.correlation, 2),
    "covariance(x, y)": _pairs(statistics.covariance, 2),
    "product(y)": _pairs(lambda _, y: math.prod(y)),
    "avgif(x > 0, y)": lambda rows: _pairs(lambda _, y: statistics.fmean(y))([row for row in rows if row[0] > 0]),
    "median(y)": _pairs(lambda _, y: statistics.median(y)),
    "count_distinct(x > 0)": lambda rows: len({x > 0 for x, _ in rows}),
    "sum_distinct(round(x))": lambda rows: float(sum({round(x) for x, _ in rows})),
    "lag(y, 2)": lambda rows: rows[-3][1] if len(rows) > 2 else None,
    "lag(string(x), 0)": lambda rows: str(rows[-1][0]),
}
AVERAGE = {"exp_moving_avg(y, 3)": _pairs(lambda _, y: reduce(lambda mean, value: (mean + value) / 2, y))}
LISTS = {
    "aggregatelist(y)": lambda rows: [y for _, y in rows],
    "aggregatelistnonnull(y)": _known,
    "firstn(2, y)": lambda rows: [y for _, y in rows[:2]],
    "lastn(2, y)": lambda rows: [y for _, y in rows[-2:]],
    "minn(3, y)": lambda rows: sorted(_known(rows))[:3],
    "maxn(3, y)": lambda rows: sorted(_known(rows), reverse=True)[:3],
    "max(aggregatelist(y))": lambda rows: max(_known(rows), default=None),
}
WINDOWS = {
    "panes": "W: {type: aggregate, from: In, dimensions: {D: {type: tuple, size: 5, advance: 1, partial: true}}, %s}",
    "relation": "L: {type: window, from: In, by: rows, size: 5}\n"
    "W: {type: relation_aggregate, from: L, emits: inserted, %s}",
}


def check(functions, window, engine):
    chance = random.Random(0)
    rows = [(chance.uniform(-9, 9), None if chance.random() < 0.3 else chance.uniform(-9, 9)) for _ in range(80)]
    fields = {f"f{number}": text for number, text in enumerate(functions)}
    nodes = "In: {type: input, schema: {x: double, y: double}}\nOut: {type: output, from: W}\n"
    run = Run(nodes + WINDOWS[window] % f"fields: {fields}", engine).play(rows)
    for end, row in zip(range(1, 81), run.out, strict=True):
        for (text, reference), value in zip(functions.items(), row, strict=True):
            assert same(value, reference(rows[max(0, end - 5) : end])), (text, end)


@both_tiers
@pytest.mark.parametrize(
    ("functions", "window"), [(NUMBERS, "panes"), (AVERAGE, "panes"), (NUMBERS | AVERAGE, "relation")]
)
def test_numbers_agree_with_recomputing(functions, window, engine):
    check(functions, window, engine)


@pytest.mark.parametrize("window", WINDOWS)
def test_lists_agree_with_recomputing(window):
    check(LISTS, window, "python")


def whole(fields):
    return f"""
    In: {{type: input, schema: {{x: double}}}}
    W: {{type: aggregate, from: In, dimensions: {{D: {{type: tuple, size: 4}}}}, fields: {fields}}}
    Out: {{type: output, from: W}}
    """


@both_tiers
def test_edges(engine):
    run = Run(whole({"p": "product(x)", "s": "slope(x, x)", "r": "correlation_coefficient(x, 1)"}), engine)
    run.play([(x,) for x in (1e300, 1e300, 1e-300, 1e-300, 2.0, 2.0, 2.0, 2.0, 0.0, math.inf, 1.0, 1.0, *[None] * 4)])
    assert run.out[0][0] == pytest.approx(1.0)
    assert same(run.out[1:], [(16.0, None, None), (math.nan, math.nan, None), (None, None, None)])


def test_a_count_must_be_known_beforehand():
    assert "the n of lag is a whole number" in problems_of(whole({"r": "lag(x, int(x))"}))[0]


@both_tiers
def test_a_union_of_many_sets_reads_each_member_only_a_few_times(engine, monkeypatch):
    lengths, union = [], sets.union
    monkeypatch.setattr(sets, "union", lambda a, b: lengths.append(len(a + b)) or union(a, b))
    flow = """
        In: {type: input, schema: {s: string}}
        Sets: {type: aggregate, from: In, dimensions: {Rows: {type: tuple, size: 1000}}, fields: {all: set_union(s)}}
        Out: {type: output, from: Sets}
    """
    rows = [f"[{number + 1},{number}]" for number in range(1000, 2000)] + [None] * 1999 + ["[2,1,2]"]
    whole = str(list(range(1000, 2001)))
    assert Run(flow, engine).play([(row,) for row in rows]).out == [(whole,), ("[]",), ("[1, 2]",)]
    assert sum(lengths) < 20 * len(whole)
