"""What the operators that order and pair streams refuse, reject and report."""

import math

import pytest

from tests.engine.harness import Run, problems_of

INPUTS = """
In: {type: input, schema: {k: int, t: double, flag: bool, time: timestamp}}
Other: {type: input, schema: {k: long, t: int, note: string}}
Out: {type: output, from: It}
It: """
BOTH = "from: [In, Other]"


def running(settings):
    return Run(f"{INPUTS}{{{settings}}}")


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        (f"type: merge, {BOTH}", "field: choose a field"),
        (f"type: merge, {BOTH}, field: time", "input 2 has no field `time`"),
        ("type: bsort, from: In, field: flag, size: 2", "choose a number, a time or a string"),
        ("type: bsort, from: In, field: t", "size: say how much"),
        ("type: bsort, from: Other, field: note, by: values, size: 2", "a number or a time"),
        (f"type: gather, {BOTH}, key: flag", "key: input 2 has no field `flag`"),
        (f"type: gather, {BOTH}, key: k, field: t", "span: say how far"),
        (f"type: gather, {BOTH}, key: k, span: 5", "field: choose a field"),
        ("type: heartbeat, from: In, field: t, every: 1", "needs a timestamp"),
        ("type: heartbeat, from: In, field: time, every: 0", "must be above zero"),
        ("type: sequence, from: In, field: k", "already has a field `k`"),
        ("type: sequence, from: In, update: id / 2", "must be a whole one"),
        (f"type: join, {BOTH}", "join by values or tuples"),
        (f"type: join, {BOTH}, by: tuples", "first_size: say how long"),
        (f"type: join, {BOTH}, by: values, first_size: 1, first_field: time", "second_field: no field `time`"),
        (f"type: join, {BOTH}, by: values, first_size: 1, first_field: time, second_field: t", "of type timestamp"),
    ],
)
def test_what_is_refused(settings, message):
    (problem,) = problems_of(f"{INPUTS}{{{settings}}}")
    assert message in problem


@pytest.mark.parametrize("settings", [f"type: merge, {BOTH}", "type: bsort, from: In, size: 3"])
def test_a_tuple_with_no_place_in_the_order_is_rejected(settings):
    run = running(f"{settings}, field: t").send((1, None, True, 0), (2, math.nan, True, 0), (3, 1.5, True, 0))
    assert run.app.finish() == {}
    assert [row[0] for row in run.out] == [3]
    assert run.causes == ["`t` is null or NaN, so the tuple has no place in the order"] * 2


def test_a_merge_says_which_input_it_waits_for():
    run = running(f"type: merge, {BOTH}, field: t").send((1, 1.5, True, 0))
    assert run.app.statuses()["It"].text == "1 tuple waiting, for input 2"
    assert run.send((2, 2, "x"), stream="Other").app.statuses()["It"].text == "1 tuple waiting, for input 1"


def test_a_gather_says_what_never_came_together():
    run = running(f"type: gather, {BOTH}, key: k, fields: {{k: k, note: note, flag: flag}}")
    run.send((1, 0.0, True, 0), (2, 0.0, False, 0)).send((2, 0, "x"), stream="Other")
    assert run.app.finish() == {"It": "1 key waiting for another input"}
    assert list(map(tuple, run.out)) == [(2, "x", False)]


def test_a_join_measures_a_double_against_an_int():
    run = running(f"type: join, {BOTH}, by: values, first_field: t, first_size: 0.5, fields: {{k: input1.k}}")
    run.send((1, 1.4, True, 0), (2, 1.5, True, 0)).send((0, 2, "x"), stream="Other")
    run.send((3, 2.5, True, 0), (4, 2.6, True, 0))
    assert [row[0] for row in run.out] == [2, 3]
    assert not run.causes


def test_a_rejected_tuple_takes_no_number():
    run = running("type: sequence, from: Other, update: id + t")
    run.send((0, 2, ""), (0, None, ""), (0, 3, ""), stream="Other")
    assert [row[-1] for row in run.out] == [2, 5]
    assert run.causes == ["the next number is null"]


def test_each_released_tuple_is_a_step_of_its_own():
    run = Run("""
        In: {type: input, schema: {t: long}}
        Sorted: {type: bsort, from: In, field: t, size: 9}
        Total: {type: relation_aggregate, from: Sorted, fields: {total: sum(t)}}
        Changes: {type: to_stream, from: Total}
        Out: {type: output, from: Changes}""")
    run.send((3,), (1,), (2,)).app.finish()
    assert [row[0] for row in run.out][-3:] == [1, 3, 6]
