"""Parameters, constants, variables, named schemas, modules, loops and error ports."""

import json
from dataclasses import replace

import pytest

from headrace.flow.checking import check_flow
from headrace.flow.file import format_flow, load_flow, parse_flow
from headrace.values.problems import FlowError
from tests.engine.harness import Run, both_tiers, flow_of, problems_of

EVERY = """
format: 1
parameters: {N: 2}
constants: {scale: 10}
nodes:
  Numbers: {type: input, schema: {n: long}}
  Last: {type: variable, from: Numbers, initial: 0, update: n}
  Total: {type: aggregate, from: Last, dimensions: {D: {type: tuple, size: "${N}"}}, fields: {n: sum(n) * scale + Last}}
  Totals: {type: output, from: Total}
  Copies: {type: output, from: Numbers}
"""


def messages(flow):
    return [str(problem) for problem in check_flow(flow).problems]


def beside(folder, nodes, **files):
    for name, text in files.items():
        (folder / f"{name}.flow.yaml").write_text(text)
    (path := folder / "Main.flow.yaml").write_text(format_flow(flow_of(nodes, "constants: {scale: 1}")))
    return load_flow(path)


def test_parameters_fill_any_setting_and_can_be_overridden():
    flow = parse_flow(EVERY)
    assert parse_flow(format_flow(flow)) == flow
    assert Run(flow).send((1,), (2,), (3,), stream="Numbers").rows["Totals"] == [(32,)]
    assert Run(flow.with_parameters({"N": "3"})).send((1,), (2,), (3,), stream="Numbers").rows["Totals"] == [(63,)]
    with pytest.raises(FlowError, match="no parameter `n`; did you mean `N`"):
        flow.with_parameters({"n": "3"})
    (problem,) = messages(parse_flow(EVERY.replace("${N}", "${M}")))
    assert "Total, dimensions.D.size, character 1: no parameter `M`" in problem


def test_a_constant_may_use_those_above_it_and_a_field_hides_it():
    nodes = """
        In: {type: input, schema: {a: int}}
        Op: {type: map, from: In, fields: {r: a + c}}
        Out: {type: output, from: Op}
    """
    assert Run(flow_of(nodes, "constants: {a: 100, b: a * 2, c: strlen(string(b))}")).send((1,)).out == [(1, 4)]
    assert "constants.c: remainder by zero" in messages(flow_of(nodes, "constants: {c: 1 % 0}"))[0]
    assert "cannot read the clock" in messages(flow_of(nodes, "constants: {c: now()}"))[0]


@both_tiers
def test_a_variable_is_read_anywhere_and_updated_by_its_stream(engine):
    run = Run(
        """
        In: {type: input, schema: {price: double}}
        Dear: {type: filter, from: In, predicates: [price > Limit]}
        Out: {type: output, from: Dear}
        Raises: {type: input, schema: {by: int}}
        Limit: {type: variable, from: Raises, initial: 10.0, update: Limit + by}
        """,
        engine,
    )
    assert run.send((9.0,), (11.0,)).send((5,), stream="Raises").send((12.0,), (16.0,)).out == [(11.0,), (16.0,)]
    assert run.app.statuses()["Limit"].text == "15.0"


def test_what_changes_cannot_be_read_on_a_relation():
    (problem,) = problems_of("""
        In: {type: input, schema: {price: double}}
        Limit: {type: variable, from: In, initial: 10.0, update: price}
        Held: {type: window, from: In, by: rows, size: 5}
        Dear: {type: filter, from: Held, predicates: [price > Limit]}
    """)
    assert "Limit could differ when the row leaves the relation" in problem


def test_named_schemas_stand_for_their_fields():
    heading = (
        "schemas: {Trade: {symbol: string, price: double}, Timed: {'*': Trade, time: timestamp}, Self: {'*': Self}}"
    )
    flow = flow_of("In: {type: input, schema: Timed}\nMore: {type: input, schema: {id: int, '*': Trade}}", heading)
    assert "schema: Timed" in format_flow(flow)
    assert [list(each.types) for each in check_flow(flow).inputs.values()] == [
        ["symbol", "price", "time"],
        ["id", "symbol", "price"],
    ]
    assert "did you mean `Trade`" in messages(flow_of("In: {type: input, schema: Trad}", heading))[0]
    assert "holds itself" in messages(flow_of("In: {type: input, schema: Self}", heading))[0]


@both_tiers
def test_each_use_of_a_module_has_its_own_state_parameters_and_names(tmp_path, engine):
    flow = beside(
        tmp_path,
        """
        In: {type: input, schema: {extra: bool, n: int}}
        Pairs: {type: module, from: In, file: Every.flow.yaml, outputs: [Copies, Totals]}
        Triples: {type: module, from: Pairs, file: Every.flow.yaml, outputs: [Totals], parameters: {N: 3}}
        Both: {type: union, from: ["Pairs:2", Triples]}
        Scaled: {type: map, from: Both, fields: {n: n * scale}}
        Out: {type: output, from: Scaled}
        """,
        Every=EVERY,
    )
    run = Run(flow, engine).send((True, 1), (True, 2), (True, 3))
    assert run.rows == {"Out": [(32,), (63,)]}
    assert (list(run.app.plan.inputs), run.app.counts()["Pairs", 1]) == (["In"], 3)


@pytest.mark.parametrize(
    ("settings", "inner", "cause"),
    [
        (
            "outputs: [Totals]",
            EVERY.replace("sum(n)", "sum(m)"),
            "within it, Total, fields.n, character 5: no field `m`",
        ),
        (
            "outputs: [Totals]",
            EVERY.replace("n: long", "n: long, more: int"),
            "the wire into this input has no field `more`",
        ),
        ("outputs: [Totals]", "format: 1\nnodes: [", "Every.flow.yaml, line 3, column 1: broken YAML"),
        ("outputs: [Total]", EVERY, "outputs.1: no output `Total`; did you mean `Totals`?"),
        ("outputs: []", EVERY, "say which of its outputs become ports: Totals, Copies"),
        ("parameters: {M: 1}", EVERY, "no parameter `M`"),
        (
            "outputs: [Totals]",
            EVERY + "  Again: {type: module, file: Main.flow.yaml}",
            "Main.flow.yaml would hold itself",
        ),
        (
            "outputs: [Totals]",
            EVERY + "  Other: {type: input, schema: {a: int}}",
            "needs 2 inputs wired: Numbers, Other",
        ),
    ],
    ids=range(8),
)
def test_a_fault_in_a_module_is_reported_on_its_node(tmp_path, settings, inner, cause):
    nodes = f"""
        In: {{type: input, schema: {{n: int}}}}
        Use: {{type: module, from: In, file: Every.flow.yaml, {settings}}}
        Out: {{type: output, from: Use}}
    """
    plan = check_flow(beside(tmp_path, nodes, Every=inner))
    (problem,) = plan.problems
    assert (problem.node, cause in str(problem)) == ("Use", True), problem


COUNTDOWN = """
    In: {type: input, schema: {n: long}}
    Again: {type: union, from: [In, Less]}
    Positive: {type: filter, from: Again, predicates: [n > 0]}
    Less: {type: map, from: Positive, fields: {n: n - 1}}
    Out: {type: output, from: Positive}
"""


@both_tiers
def test_a_loop_runs_dry_before_the_next_input_without_recursing(engine):
    run = Run(COUNTDOWN, engine).play([(3,), (2,)])
    assert run.out == [(3,), (2,), (1,), (2,), (1,)]
    assert len(run.send((20_000,)).out) == 20_005
    assert run.app.clock_users == []


@both_tiers
def test_a_runaway_loop_is_stopped_by_name_and_the_flow_goes_on(engine):
    doubling = COUNTDOWN.replace("[In, Less]", "[In, Less, Less], most_turns: 100")
    run = Run(doubling, engine).send((50,))
    assert [(r.node, "the loop from Less" in r.cause and "100" in r.cause) for r in run.rejections] == [("Again", True)]
    assert run.send((2,)).out[-3:] == [(2,), (1,), (1,)]


def test_a_loop_must_bring_back_what_came_in():
    (problem,) = problems_of(COUNTDOWN.replace("n - 1", "n / 2"))
    assert "the loop from Less brings `n` as double, and the other inputs as long" in problem


@both_tiers
def test_an_error_port_takes_the_errors_of_its_own_node_only(engine):
    flow = flow_of("""
        In: {type: input, schema: {text: string, n: int}}
        Parsed: {type: map, from: In, error_port: true, keep: [n], fields: {r: int(text) % n}}
        Further: {type: map, from: Parsed, keep: none, fields: {r: 1 % r}}
        Out: {type: output, from: Further}
        Caught: {type: output, from: "Parsed:2"}
    """)
    run = Run(flow, engine).play([("7", 4), ("seven", 4), ("7", 0), ("8", 4), ("7", 5)])
    assert (run.out, [rejection.node for rejection in run.rejections]) == ([(1,), (1,)], ["Further"])
    assert [(node, cause, json.loads(row)) for node, cause, _, row in run.rows["Caught"]] == [
        ("Parsed", "`seven` is not an int", {"text": "seven", "n": 4}),
        ("Parsed", "remainder by zero", {"text": "7", "n": 0}),
    ]
    assert run.after["Caught"] == [2, 3]
    assert "a wire to nowhere" in messages(flow.with_node("Parsed", replace(flow.nodes["Parsed"], error_port=False)))[0]
