import json
import re

import pytest

from tests.engine.harness import Run, both_tiers, problems_of


def nodes(template, **settings):
    """Each of A, B and C in the template stands for an input."""
    streams = sorted(set(re.findall(r"\b[ABC]\b", template)))
    template = re.sub(r"\b[ABC]\b", lambda found: f"input{streams.index(found[0]) + 1}", template)
    inputs = "".join(f"{name}: {{type: input, schema: {{k: int, v: int}}}}\n" for name in "ABC")
    node = json.dumps({"type": "pattern", "from": streams or ["A"], "template": template, **settings})
    return f"{inputs}P: {node}\nOut: {{type: output, from: P}}\n"


def play(script, template, fields, engine="python", **settings):
    """In the script, `A5` is a tuple with v 5, `A5k2` has the key 2, and `@3` moves the clock to 3 s."""
    run = Run(nodes(template, fields={f"f{n}": text for n, text in enumerate(fields.split())}, **settings), engine)
    run.app.start(0)
    for word in script.split():
        if word[0] == "@":
            run.app.advance(round(float(word[1:]) * 10**6))
        else:
            v, _, k = word[1:].partition("k")
            run.send((int(k or 0), int(v)), stream=word[0])
    return run


def matches(*arguments, **settings):
    return [tuple(row) for row in play(*arguments, **settings).out]


@pytest.mark.parametrize(
    ("template", "script", "fields", "wanted"),
    [
        ("every (A as a -> B as b)", "A1 A2 B3 B4 A5 B6", "a.v b.v", [(1, 3), (5, 6)]),
        ("A as a -> every (B as b THEN C as c)", "A1 B2 B3 C4 B5 C6", "a.v b.v c.v", [(1, 2, 4), (1, 5, 6)]),
        ("every A as a -> B as b<2:4>", "A1 B2 B3 B4", "b_0.v b_last.v b_2.v", [(2, 3, None)]),
        ("every A as a -> B as b || C as c", "A1 C2 B3 A4 B5", "b.v c.v", [(None, 2), (5, None)]),
        ("A as a && B as b", "B1 B2 A3", "a.v b.v", [(3, 1)]),
        ("every A as a -> !B and C as c", "A1 B2 C3 A4 C5", "a.v c.v", [(4, 5)]),
        ("every (not B and C as c)", "C1 B2 C3 C4", "c.v", [(1,), (4,)]),
        ("every A as a -> not B -> C as c", "A1 B2 A3 C4", "a.v c.v", [(3, 4)]),
        ("not A for 5 -> B as b", "@3 A1 @7 B2 @8 A3 B4", "b.v", [(4,)]),
        ("every not A for 5 s", "@4 A1 @8.9 @19", "to_seconds(now())", [(9.0,), (14.0,), (19.0,)]),
        ("every A as a -> not B for 5 or C as c", "A1 B2 @6 C3 A4 @11", "a.v c.v", [(1, 3), (4, None)]),
        ("every A as a -> not B for 1 min 5 s and C as c", "A1 C2 @64 A3 @65 B4 @200 C5", "a.v c.v", [(1, 2)]),
        ("(A as a -> B as b) or C as c", "A1 C2", "a.v c.v", [(None, 2)]),
        ("every A as a* -> B as b", "B1 A2 A3 B4", "a_0.v a.v b.v", [(None, None, 1), (2, 3, 4)]),
    ],
)
def test_templates(template, script, fields, wanted):
    assert matches(script, template, fields) == wanted


def test_a_time_out_ends_a_single_attempt_for_good():
    run = play("A1 @6 A2 B3", "A as a -> B", "a.v", within=5)
    assert not run.out
    assert "tried once" in run.app.statuses()["P"].text


def test_a_time_out_reopens_a_group():
    assert matches("A1 @3 A2 @6 A3 B4", "every (A as a -> B)", "a.v", within=5) == [(3,)]


def test_the_end_of_the_window_can_be_left_out():
    assert matches("A1 @1 A2 @5 B3", "every A as a -> B", "a.v", within=5, exclusive=True) == [(2,)]


def test_attempts_complete_in_the_order_that_they_began_to_wait():
    conditions = {"b": "v > a.v"}
    assert matches("A5 A1 B3 B9 C0", "every A as a -> B as b -> C", "a.v", conditions=conditions) == [(1,), (5,)]


def test_a_counted_step_sees_its_own_earlier_tuples():
    conditions = {"a": "k == a_0.k and (isnull(a_last.v) or v > a_last.v)"}
    assert matches("A2k1 A5k2 A1k1 A3k1 A4k1", "A as a<3>", "a_0.v a_1.v a_2.v", conditions=conditions) == [(2, 3, 4)]


@both_tiers
def test_a_run_of_consecutive_tuples_is_found_once(engine):
    settings = {"match": "consecutive", "conditions": {"up": "v >= a.v", "down": "v < up.v"}}
    found = matches("A1 A2 A3 A4 A2", "every A as a -> A as up+ -> A as down", "a.v up.v down.v", engine, **settings)
    assert found == [(1, 4, 2)]


@both_tiers
def test_a_last_absence_is_met_when_the_window_closes(engine):
    settings = {"match": "all", "within": 5, "exclusive": True, "predicate": "a.k == b.k"}
    assert matches("A1k1 A2k2 @1 B0k1 @5", "A as a then not B as b", "a.v", engine, **settings) == [(2,)]


def test_a_repeated_last_absence_ends_with_the_window():
    assert matches("A1 B2 @9 B3 @20", "A -> every (B as b -> not C)", "b.v", within=5) == [(2,)]


def test_a_first_absence_looks_back_over_the_window():
    assert matches("B1 A0 @4 B2 @5 B3", "not A -> B as b", "b.v", match="all", within=5, exclusive=True) == [(1,), (3,)]


def test_an_absence_beside_a_step_lasts_until_the_next():
    settings = {"match": "all", "within": 60, "predicate": "shelf.k == till.k and shelf.k == door.k"}
    script = "B0k9 A0k1 A0k2 B0k1 C0k1 C0k2"
    assert matches(script, "(A as shelf and not B as till) then C as door", "door.k", **settings) == [(2,)]


def test_a_tuple_a_whole_window_late_is_rejected():
    run = play("A20 A18 B10 B23 B24", "A as a -> B as b", "a.v b.v", match="all", within=5, field="v")
    assert [tuple(row) for row in run.out] == [(20, 23), (18, 23), (20, 24)]
    assert run.causes == ["`v` is a whole window behind the highest seen, so the tuple is too late to match"]


def test_a_condition_that_fails_leaves_the_attempt_as_it_was():
    run = play("A7 B0 B7", "every A as a -> B as b", "a.v b.v", conditions={"b": "a.v % v == 0"})
    assert ([tuple(row) for row in run.out], len(run.causes)) == ([(7, 7)], 1)


def test_state_is_freed_as_attempts_end():
    script = " ".join(f"B0k{k} A1k{k} " + (f"B2k{k}" if k % 2 else "") for k in range(50))
    run = play(script, "every A as a -> B", "k", partition_by=["k"], within=5)
    assert (len(run.out), run.app.statuses()["P"].held) == (25, 50)
    run.app.advance(6 * 10**6)
    assert run.app.statuses()["P"].held == 0


def test_the_end_of_input_raises_no_alarm():
    run = play("A1", "every A as a -> not B for 5", "a.v")
    assert "waiting out an absence" in run.app.finish()["P"]
    assert not run.out


def test_attempts_survive_a_change_of_tier():
    settings = {"partition_by": ["k"], "conditions": {"b": "v == a.v"}}
    before = play("A1k1 A2k2", "every A as a -> not B as b for 5", "a.v", **settings)
    after = play("", "every A as a -> not B as b for 5", "a.v", "native", **settings)
    after.app.restore(before.app.snapshot())
    after.send((1, 1), stream="B").app.advance(5 * 10**6)
    assert [tuple(row) for row in after.out] == [(2,)]


def test_without_output_fields_all_come_out():
    assert list(Run(nodes("A as a -> not B for 1")).app.plan.outputs["Out"].schema) == ["a_k", "a_v"]


@pytest.mark.parametrize(
    ("template", "settings", "message"),
    [
        ("", {}, "a template is needed"),
        ("A ->", {}, "stops too soon"),
        ("A ; B", {}, "character 8: unexpected `;`"),
        ("A -> Trades", {}, "name an input by its port"),
        ("A -> input2", {}, "there is no input2"),
        ("A -> A", {}, "two steps are called `input1`"),
        ("A<3:2>", {}, "no count"),
        ("A -> not B", {}, "say how long"),
        ("A -> not B for 5 moons", {}, "moons"),
        ("A*", {}, "would match before any tuple"),
        ("every (A -> every B)", {}, "`every` cannot stand inside"),
        ("every A -> B", {"match": "all"}, "leave `every` out"),
        ("A -> B", {"match": "all"}, "can only grow"),
        ("A", {"from": ["A", "B"]}, "input2 is wired, but no step names it"),
        ("A as first", {"conditions": {"frist": "v > 1"}}, "did you mean `first`"),
        ("A as a", {"conditions": {"a": "v"}}, "must be true or false"),
        ("A -> not B as b -> C as c", {"predicate": "b.k == c.k"}, "cannot name a step that comes later"),
        ("A", {"field": "v"}, "needs a size"),
        (" -> ".join(f"A as a{n}" for n in range(61)), {}, "at most 60 steps"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_mistakes_are_named(template, settings, message):
    (problem,) = problems_of(nodes(template, **settings))
    assert message in problem
