import random
from dataclasses import replace

import pytest
import yaml

from headrace.flow.checking import check_flow
from headrace.flow.file import format_flow, load_flow, parse_flow, save_flow
from headrace.flow.graph import Flow, Node, Note, Source
from headrace.operators import palette
from headrace.operators.input import Input
from headrace.operators.map import Map
from headrace.operators.output import Output
from headrace.values.problems import FlowError, HeadraceError
from tests.engine.harness import Run, flow_of, problems_of

TEXT = """\
format: 1
nodes:
  TradesIn:
    type: input
    schema:
      symbol: string(12)
      price: double
      time: timestamp
  PerMinute:
    type: aggregate
    from: TradesIn
    dimensions:
      TimeDim: {type: field, field: time, advance: 60, size: 1 min}
    group_by:
      symbol: symbol
    fields:
      mean: avg(price)
  Busy:
    type: filter
    from: PerMinute
    predicates:
      - mean > 100
    unmatched: true
  Out:
    type: output
    from: Busy:2
layout:
  TradesIn: [0, 0]
"""


def test_saving_is_stable_and_leaves_defaults_out():
    assert format_flow(parse_flow(TEXT)) == TEXT
    assert format_flow(parse_flow(TEXT.replace("size: 1 min", "size: 1 min, partial: false"))) == TEXT


def test_a_file_saved_on_windows_reads_the_same(tmp_path):
    (path := tmp_path / "a.flow.yaml").write_bytes(b"\xef\xbb\xbf" + TEXT.replace("\n", "\r\n").encode())
    assert load_flow(path) == parse_flow(TEXT)


@pytest.mark.parametrize("name", ["No", "on", "class", "null", "y", "Größe", "_1e3"])
def test_awkward_names_survive_saving_and_running(name):
    fields = {"007": "1.0", "1:30": "'no'", "~": f'#"{name}"', "a: b": "true", "small": "0.00001"}
    flow = Flow(
        {
            name: Node(Input(schema={name: "int"})),
            "Op": Node(Map(keep=(name,), fields=fields), (Source(name),), description="two\nlines \x85 #"),
            "Out": Node(Output(), (Source("Op"),)),
        },
        notes=(Note("off", (1, -2)),),
    )
    assert parse_flow(text := format_flow(flow)) == flow
    assert yaml.safe_load(text)["nodes"]["Op"]["from"] == name
    assert Run(parse_flow(text)).send((5,), stream=name).out == [(5, 1.0, "no", 5, True, 0.00001)]


def test_a_half_finished_flow_saves_and_opens():
    flow = Flow({f"New_{type_}": Node(operator()) for type_, operator in palette().items()})
    flow = flow.with_node("Gap", Node(palette()["union"](), (None, Source("New_split", 2))))
    assert parse_flow(format_flow(flow)) == flow
    assert check_flow(flow).errors


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("format: 1", "format: 2", "line 1, column 1: format: format 2 is newer than this Headrace"),
        ("format: 1", "", "line 2, column 1: this is not a flow"),
        ("mean > 100", "é\0", "line 22, column 10: broken YAML: the character '\\x00' is not allowed"),
        ("mean > 100", "\ud800", "line 22, column 9: broken YAML"),
        ("mean > 100", "!%ed%a0%80 x", "line 22, column "),
        ("from: Busy:2", "from: a" + " " * 100_000 + ":b", "is not a node or `Node:port`"),
        (
            "advance: 60",
            "advnace: 60",
            "line 13, column 43: PerMinute, dimensions.TimeDim.advnace: no setting `advnace`; did you mean `advance`?",
        ),
        ("layout:", "layuot:", "no setting `layuot`; did you mean `layout`?"),
        ("type: filter", "type: fliter", "Busy, type: no type of node `fliter`; did you mean `filter`?"),
        ("from: PerMinute", "from: PerMinut", "line 20, column 5: Busy, from: a wire to nowhere: no node `PerMinut`"),
        ("from: Busy:2", "from: [Busy, Busy]", "Output takes 1 input, not 2"),
        ("  Busy:", "  PerMinute:", "line 18, column 3: duplicate key `PerMinute` in nodes, first on line 9"),
        ("unmatched: true", "unmatched: perhaps", "Busy, unmatched: expected true or false"),
        ("      price: double", "     price: double", "line 7, column 6: broken YAML"),
        ("mean: avg(price)", "{mean: round(avg(price), 2)}", "an expression that holds a comma needs quotes"),
        ("mean > 100", "!!python/object/apply:os.getcwd []", "is not allowed"),
        ("[0, 0]", "[0, .nan]", "expected two numbers"),
        ("[0, 0]", "[" * 100 + "]" * 100, "nested more than 40 deep"),
        ("[0, 0]", "[" * 100_000, "nest"),
        ("[0, 0]", "&a [*a]", "counting aliases"),
    ],
    ids=lambda text: ascii(text[:20]),
)
def test_a_malformed_file_names_the_file_the_place_and_the_cause(old, new, message):
    with pytest.raises(FlowError) as caught:
        parse_flow(TEXT.replace(old, new), "t.flow.yaml")
    assert str(caught.value).startswith("t.flow.yaml")
    assert message in str(caught.value)


def test_aliases_cannot_multiply_without_bound():
    levels = "".join(f"a{n + 1}: &a{n + 1} [{', '.join([f'*a{n}'] * 10)}]\n" for n in range(12))
    with pytest.raises(FlowError, match="counting aliases"):
        parse_flow(f"format: 1\na0: &a0 x\n{levels}")


def test_any_damage_gives_a_plan_or_a_problem():
    chance, outcomes = random.Random(0), set()
    for _ in range(1500):
        text = TEXT
        for _ in range(chance.randint(1, 3)):
            at = chance.randrange(len(text))
            text = text[:at] + chance.choice([*"[]{}:,-#&*!|'\"\n\t 0~\0", ""]) + text[at + chance.choice([0, 1, 8]) :]
        try:
            flow = parse_flow(text)
        except FlowError as error:
            outcome, placed = "refused", [problem.line and problem.column for problem in error.problems]
        else:
            placed = [problem.line for problem in check_flow(flow).problems]
            outcome = "problems" if placed else "sound"
        assert all(placed), text
        outcomes.add(outcome)
    assert outcomes == {"sound", "problems", "refused"}


def test_a_problem_with_the_flows_own_settings_has_its_line():
    plan = check_flow(parse_flow("format: 1\ntick: soon\nconstants: {a: b}"))
    assert [(problem.setting[0], problem.line) for problem in plan.problems] == [("tick", 2), ("constants", 3)]


def test_a_named_schema_in_a_fields_name_stays_a_name():
    nodes = """In: {type: input, schema: {t: 'tuple(Trade id: int, "(Trade)": Trade)'}}"""
    plan = check_flow(flow_of(nodes, "schemas: {Trade: {x: int}}")).runnable()
    assert str(plan.wire(Source("In")).schema["t"]) == 'tuple(Trade id: int, "(Trade)": tuple(x: int))'


def test_a_failed_save_leaves_nothing_behind(tmp_path):
    with pytest.raises(HeadraceError, match="cannot be written: no such file or directory"):
        save_flow(parse_flow(TEXT), tmp_path / "missing" / "a.flow.yaml")
    assert list(tmp_path.iterdir()) == []


def test_only_the_node_at_fault_has_a_problem():
    plan = check_flow(parse_flow(TEXT.replace("avg(price)", "avg(prise)")))
    assert [(problem.node, problem.setting, problem.span) for problem in plan.problems] == [
        ("PerMinute", ("fields", "mean"), (4, 9))
    ]
    assert plan.waiting == {"Busy": "PerMinute", "Out": "PerMinute"}


def test_a_port_that_is_not_there_is_a_wire_to_nowhere():
    (problem,) = check_flow(parse_flow(TEXT.replace("Busy:2", "Busy:3"))).problems
    assert problem.message == "a wire to nowhere: `Busy:3`, as Busy has 2 output ports"


def test_a_loop_is_named():
    (problem,) = problems_of("Out: {type: output, from: B}\nA: {type: map, from: B}\nB: {type: map, from: A}")
    assert "the wires form a loop: B → A → B; a loop must come back to a Union" in problem


def test_a_disabled_node_silences_what_only_it_feeds():
    flow = flow_of("""
        In: {type: input, schema: {n: int}}
        Off: {type: map, from: In, fields: {n: wrong}, disabled: true}
        Both: {type: union, from: [Off, In]}
        Silent: {type: output, from: Off}
        Out: {type: output, from: Both}
    """)
    assert Run(flow).send((1,)).rows == {"Out": [(1,)]}
    assert check_flow(flow.with_node("Off", replace(flow.nodes["Off"], disabled=False))).errors


def test_renaming_and_deleting_keep_the_wires_right():
    flow = parse_flow(TEXT).renamed("Busy", "Quiet")
    assert flow.nodes["Out"].sources == (Source("Quiet", 2),)
    assert flow.without(["Quiet"]).nodes["Out"].sources == ()
