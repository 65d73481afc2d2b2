import math
import random

import pytest

from tests.engine.harness import Run, both_tiers, problems_of, same

SECOND = 1_000_000


def aggregate(dimensions, fields="{n: count()}", schema="{t: long}", more=""):
    return f"""
        In: {{type: input, schema: {schema}}}
        Op: {{type: aggregate, from: In, dimensions: {{{dimensions}}}, fields: {fields}{more}}}
        Out: {{type: output, from: Op}}
    """


def test_a_late_tuple_names_its_value_the_highest_and_both_remedies():
    run = Run(aggregate("T: {type: field, field: t, advance: 10, size: 10}")).send((2,), (11,), (8,))
    assert run.out == [(1,)]
    (rejection,) = run.rejections
    assert all(part in rejection.cause for part in ("t is 8", "reached 11", "`lateness`", "`per_group`"))
    assert (rejection.node, rejection.entry, rejection.row) == ("Op", 3, {"t": 8})
    assert run.app.statuses()["Op"].text == "1 window open, next closes when t reaches 20, 1 late"


def test_lateness_holds_closing_back():
    run = Run(aggregate("T: {type: field, field: t, advance: 10, size: 10, lateness: 5}")).send((2,), (11,), (8,))
    assert run.out == []
    assert run.send((15,)).out == [(2,)]


@both_tiers
def test_a_double_on_a_decimal_bound_starts_the_next_window(engine):
    flow = aggregate("T: {type: field, field: t, advance: 0.1, size: 0.1}", "{a: openval(), n: count()}", "{t: double}")
    run = Run(flow, engine).send((0.2,), (0.29999999999999993,), (0.3,), (math.nan,), (None,), (0.7,))
    assert run.out == [(0.2, 2), (0.3, 1)]
    assert [("NaN" in cause, "null" in cause) for cause in run.causes] == [(True, False), (False, True)]


def test_all_input_fields_are_those_of_the_last_tuple():
    more = ", all_input_fields: true, prefix: last_, group_by: {half: id % 2}"
    run = Run(aggregate("N: {type: tuple, advance: 2, size: 2}", schema="{id: int, 'a b': string}", more=more))
    assert run.send((1, "x"), (2, "y"), (3, None)).out == [(1, 3, None, 2)]
    assert list(run.app.plan.outputs["Out"].schema) == ["half", "last_id", "last_a b", "n"]


def test_a_timeout_starts_a_fresh_batch_where_nothing_else_opens_windows():
    run = Run(aggregate("N: {type: tuple, size: 3, timeout: 5}")).send((1,), (2,))
    run.app.advance(5 * SECOND)
    assert run.send((3,), (4,), (5,)).out == [(2,), (3,)]


def test_the_end_of_input_says_what_a_count_still_holds():
    run = Run(aggregate("N: {type: tuple, advance: 5, size: 5}")).send((1,), (2,))
    assert run.app.finish() == {"Op": "1 window open, each closes at 5 tuples"}
    assert run.out == []


@both_tiers
def test_a_sum_may_pass_through_overflow_but_not_end_there(engine):
    run = Run(aggregate("N: {type: tuple, advance: 3, size: 3}", "{total: sum(t)}"), engine)
    run.send((2**63 - 1,), (5,), (-10,), (2**63 - 1,), (1,), (0,), (-(2**63),), (0,), (0,))
    assert run.out == [(2**63 - 6,), (-(2**63),)]
    assert ["overflow" in cause for cause in run.causes] == [True]


def test_a_tuple_that_cannot_be_computed_leaves_no_trace():
    run = Run(aggregate("N: {type: tuple, advance: 2, size: 2}", "{n: count(), rest: sum(7 % t)}")).send(
        (4,), (0,), (5,)
    )
    assert (run.out, run.causes) == ([(2, 5)], ["remainder by zero"])


@both_tiers
def test_doubles_keep_their_digits(engine):
    fields = "{total: sum(t), low: min(t), middle: median(t), spread: variancep(t)}"
    run = Run(aggregate("N: {type: tuple, advance: 3, size: 3}", fields, "{t: double}"), engine)
    run.send((1e17,), (3.0,), (-1e17,), (1.0,), (math.nan,), (0.0,), (1e9 + 0.125,), (1e9 + 0.25,), (1e9 + 0.75,))
    assert same(run.out, [(3.0, -1e17, 3.0, 2e34 / 3), (math.nan,) * 4, (3e9 + 1.125, 1e9 + 0.125, 1e9 + 0.25, 7 / 96)])


def test_groups_are_forgotten_as_their_windows_close():
    run = Run(aggregate("T: {type: field, field: t, advance: 10, size: 10}", more=", group_by: {t: t}"))
    held = run.play([(t,) for t in range(100)]).app.bytes_held("Op")
    assert run.play([(t,) for t in range(100, 5000)]).app.bytes_held("Op") == held


def test_a_million_overlapping_windows_share_panes():
    run = Run(aggregate("N: {type: tuple, advance: 1, size: 1000000, partial: true}", "{total: sum(t)}"))
    assert run.send((1,), (2,), (3,)).out == [(1,), (3,), (6,)]


@both_tiers
@pytest.mark.parametrize("window", ["by: rows, size: 7", "by: rows, size: 3, partition_by: [k]"])
def test_a_relation_aggregate_equals_recomputing_whatever_has_passed_through(engine, window):
    run = Run(
        f"""
        In: {{type: input, schema: {{k: int, v: double}}}}
        Held: {{type: window, from: In, {window}}}
        Op: {{type: relation_aggregate, from: Held, fields: {{total: sum(v), high: max(v), id: lastval(k)}}}}
        Latest: {{type: to_stream, from: Op, rows: all}}
        Out: {{type: output, from: Latest}}
        """,
        engine,
    )
    chance, rows = random.Random(1), []
    odd = [3.4e38, 1e20, -1e20, 1e-30, 1e300, -1e300, 5e-324, math.inf, 0.1, 0.0]
    for _ in range(600):
        rows.append((chance.randrange(3), chance.choice(odd) if chance.random() < 0.3 else chance.gauss(0, 1)))
        held = (
            [row for key in range(3) for row in [row for row in rows if row[0] == key][-3:]]
            if "k" in window
            else rows[-7:]
        )
        total, high, last = run.send(rows[-1]).out[-1]
        assert math.isclose(total, math.fsum(value for _, value in held), rel_tol=1e-14)
        assert (high, last) == (max(value for _, value in held), rows[-1][0])


@pytest.mark.parametrize(
    ("dimensions", "cause"),
    [
        ("", "add a dimension"),
        (
            "N: {type: tuple, advance: 5, size: 2}",
            "dimensions.N.advance: an advance of 5 and a size of 2 would leave gaps",
        ),
        ("N: {type: tuple, size: 2.5}", "dimensions.N.size: `2.5` must be a whole number"),
        ("N: {type: tuple, size: 0}", "above zero"),
        ("N: {type: tuple, size: 5 min}", "expected a number of tuples"),
        ("N: {type: tuple, size: 5, offset: 1}", "`offset` does not apply where type is `tuple`"),
        ("T: {type: field, field: tt, size: 5}", "no field `tt`; did you mean `t`?"),
        ("T: {type: time, size: 5 minuts}", "no unit of time `minuts`"),
        ("T: {type: time, advance: 5, partial: true}", "partial windows need a size"),
        ("P: {type: predicate, open: count() > 1}", "dimensions.P.open, character 1: count is an aggregate function"),
        ("P: {type: predicate, close: t}", "a condition must be true or false"),
        (
            "N: {type: tuple, advance: 1, size: 1000}, T: {type: time, advance: 1, size: 1000}",
            "more than 100,000 windows",
        ),
    ],
)
def test_a_wrong_dimension_is_refused_by_name(dimensions, cause):
    (problem,) = problems_of(aggregate(dimensions))
    assert cause in problem
