import pytest

from tests.engine.harness import Run, both_tiers, problems_of

IN = """
    In: {type: input, schema: {k: string, a: int, b: double}}
    Out: {type: output, from: Grid}
"""
ROWS = [("x", 1, -2.0), ("x", 3, 4.0)]


def last_row(nodes, engine="python"):
    run = Run(IN + nodes, engine).send(*ROWS)
    assert run.causes == []
    return list(zip(run.app.plan.outputs["Out"].schema, run.out[-1], strict=True))


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ("drop: [a], prefix: in_, suffix: _1, fields: {c: a}", {"in_k_1": "x", "in_b_1": 4.0, "c": 3}),
        ("fields: {'*': '-(* except (k))'}", {"k": "x", "a": -3, "b": -4.0}),
        ("keep: none, fields: {'*': input.*, a: a + 1, c: a}", {"k": "x", "a": 4, "b": 4.0, "c": 3}),
        (
            "keep: none, fields: {let t: 'tuple(a, b)', p_*: t.*, '*_s': string(t.*)}",
            {"p_a": 3, "p_b": 4.0, "a_s": "3", "b_s": "4.0"},
        ),
        ("keep: [a], fields: {let a: a * 10, c: a + input.a, d: c + 1}", {"a": 3, "c": 33, "d": 34}),
        (
            "keep: none, fields: {let r: random(), same: r == r, c: input.a, '*': (input).* except (k)}",
            {"same": True, "c": 3, "a": 3, "b": 4.0},
        ),
    ],
)
def test_a_map(settings, expected):
    assert last_row(f"    Grid: {{type: map, from: In, {settings}}}") == list(expected.items())


GRID = "{let v: a * b, first_*: 'firstval(* except (k))', total: sum(v), let n: count(), mean: total / n}"
EXPECTED = {"k": "x", "first_a": 1, "first_b": -2.0, "total": 10.0, "mean": 5.0}


@both_tiers
def test_an_aggregate(engine):
    head = "    Grid: {type: aggregate, from: In, dimensions: {D: {type: tuple, size: 2}}, group_by: {k: k}, fields: "
    assert last_row(head + GRID + "}", engine) == list(EXPECTED.items())
    assert last_row(head + "{'*': lastval(*)}}") == [("k", "x"), ("a", 3), ("b", 4.0)]


def test_a_local_that_is_only_aggregated_cannot_fail_the_window():
    grid = "{let r: 7 % (a - 3), s: sum(if a == 3 then 0 else r)}"
    nodes = f"    Grid: {{type: aggregate, from: In, dimensions: {{D: {{type: tuple, size: 2}}}}, fields: {grid}}}"
    assert last_row(nodes) == [("s", 1)]


def test_a_relation_aggregate():
    nodes = f"""
    Last: {{type: window, from: In, by: rows, size: 5}}
    Grid: {{type: relation_aggregate, from: Last, group_by: {{k: k}}, fields: {GRID}, having: mean > 0}}
    """
    assert last_row(nodes) == list(EXPECTED.items())


@both_tiers
def test_a_join(engine):
    nodes = """
    Last: {type: window, from: In, by: rows, size: 1}
    Grid:
      type: join
      from: [Last, In]
      fields: {let s: input1.a + input2.a, "*": "input1.* except (a, b)", "**": "input2.* except (k, b)", s2: s * 2}
    """
    assert last_row(nodes, engine) == [("k", "x"), ("a", 3), ("s2", 12)]


def test_a_query():
    nodes = """
    T: {type: table, schema: {a: int, xs: list(int)}, rows: [[1, "[2, 4]"], [2, "[6]"]]}
    Grid: {type: query, from: In, table: T, operation: read, keep: none, fields: %s}
    """
    assert last_row(nodes % "{let m: avg(current.xs), r_*: current.*, m2: m * 2}") == [
        ("r_a", 2),
        ("r_xs", (6,)),
        ("m2", 12.0),
    ]
    assert last_row(nodes % "{let m: current.a * input.a, s: sum(m), in_*: 'input.* except (k, b)'}") == [
        ("s", 9),
        ("in_a", 3),
    ]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ("fields: {'*': a}", "needs a wildcard"),
        ("fields: {'*': a.*}", "only an input or a tuple has fields"),
        ("fields: {p_*: abs(*)}", "abs cannot take (`k` (string))"),
        ("fields: {'*': '*', '**': input.*}", "would come out twice"),
        ("fields: {'*': '* except (c)'}", "no field `c`"),
        ("fields: {c: later, let later: 1}", "no field `later`"),
        ("drop: [c]", "no field `c`"),
    ],
)
def test_faults(settings, message):
    (problem,) = problems_of(f"{IN}    Grid: {{type: map, from: In, {settings}}}")
    assert message in problem


def test_locals_that_double_up_are_refused_inside_an_aggregate_function():
    rows = ", ".join(f"let v{n + 1}: v{n} + v{n}" for n in range(60))
    grid = f"dimensions: {{D: {{type: tuple, size: 2}}}}, fields: {{let v0: a, {rows}, s: sum(v60)}}"
    assert "too large" in problems_of(f"{IN}    Grid: {{type: aggregate, from: In, {grid}}}")[0]
