import math
import random
from datetime import UTC, datetime

import msgspec
import pyarrow.parquet as pq
import pytest

import headrace
from headrace.expressions.aggregates import AGGREGATES
from headrace.expressions.functions import FUNCTIONS
from headrace.flow.building import build_program
from headrace.flow.checking import check_flow
from headrace.flow.graph import Node, Source
from headrace.hosts.durable.encoding import decode_snapshot, encode_snapshot
from headrace.operators.aggregate import Aggregate, Dimension
from headrace.values.arrays import raw_values, to_array
from headrace.values.cells import read_text, to_python
from headrace.values.problems import FlowError
from headrace.values.types import parse_type
from tests.engine.command import headrace as headrace_command
from tests.engine.expressions.test_expressions import mapping
from tests.engine.harness import Run, both_tiers, flow_of, problems_of

SCHEMA = {"i": "int", "xs": "list(int)", "t": "tuple(a: int, Inner: tuple(s: string, at: timestamp))"}
TEXTS = ("2", "[3, null, 1, 3]", '{"a": 7, "Inner": {"s": "é\\"", "at": 60}}')
INNER = {"s": 'é"', "at": datetime(1970, 1, 1, 0, 1, tzinfo=UTC)}
GROUPS = ("Lists", "Tuples", "Errors", "Conversions")
OF_TUPLES = {
    "t.a + input.t.a": 14,
    "t.Inner": INNER,
    "upper(t.Inner.s)": 'É"',
    "tuple(i, t.a, i * 0.5 AS half)": {"i": 2, "a": 7, "half": 1.0},
    "tuple(t.* except (Inner), int(null) as b)": {"a": 7, "b": None},
    "tuple(t.Inner AS x).x == t.Inner": True,
    "tuple(1 AS x) == tuple(1.0 AS x) and tuple(1 AS x) != tuple(2 AS x)": True,
    "if i > 1 then tuple(1 AS x) else tuple(0.5 AS x)": {"x": 1.0},
    "(if i > 5 then t else null).Inner.s": None,
    "coalesce_tuples(tuple(1 AS a, int(null) AS b), tuple(2 AS a, 3 AS b))": {"a": 1, "b": 3},
    "string(tuple(i))": '{"i": 2}',
    "hash(t) == hash(t) and hash(i) != hash(i + 1) and hash(0.0) == hash(-0.0)": True,
    "catchexception(1 % 0, long('x'), i)": 2,
    "catchexception(i, error('never'))": 2,
    "catchexception(catchexception(error('a'), 1 % 0), 5)": 5,
    "if i > 5 then catchexception(1 % 0, error('never')) else 1": 1,
}
OF_LISTS = {
    "[1, 2.5, null]": [1.0, 2.5, None],
    "[[1], []][0][0] + xs[i]": 2,
    "[t][0].Inner.at": INNER["at"],
    "tuple(xs, [t.Inner] AS ts)": {"xs": [3, None, 1, 3], "ts": [INNER]},
    "1 in xs and 1.0 in (xs) and i in (2) and 5 not in filternull(xs)": True,
    "5 in xs": None,
    "contains(xs, 5) or xs != [3, null, 1, 3.0]": False,
    "[length(xs), indexof(xs, 3), lastindexof(xs, 3), indexof(xs, 9)]": [4, 0, 3, -1],
    "concat(append(sublist(xs, 2), 0.5), prepend(emptylist(0), i))": [1.0, 3.0, 0.5, 2.0],
    "sort(unique(xs))": [1, 3, None],
    "sort([tuple(10 as a, 1 as b), tuple(9 as a, 3 as b), tuple(9 as a, 2 as b)])[0].b": 2,
    "[variance([1, 3]), variancep([1, 3]), stdevp([1, 5, null]), stdev([1])]": [2.0, 1.0, 2.0, None],
    "reverse(range(0, 6, i))": [4, 2, 0],
    "append(nulllist(0), 1)": None,
    "join('-', split('a,,b', ',')) + join(',', xs)": "a--b3,null,1,3",
    "[sum(xs), avg(sublist(xs, 0, 3)), min(xs), max(xs), median(xs), avg(emptylist(0))]": [
        7.0,
        2.0,
        1.0,
        3.0,
        3.0,
        None,
    ],
    "filterlist(element > i, xs)": [3, 3],
    "maplist(string, filterlist(notnull, xs))": ["3", "1", "3"],
    "maplist(sum(maplist(element * 2, element)), [[1, 2], [3]])": [6, 6],
    "catchexception(maplist(1 % (element - 1), xs), [0])": [0],
}


def values_of(texts, engine):
    run = Run(mapping(SCHEMA, {f"f{number}": text for number, text in enumerate(texts)}), engine)
    run.send([read_text(text, parse_type(type_)) for text, type_ in zip(TEXTS, SCHEMA.values(), strict=True)])
    assert run.causes == []
    values = map(to_python, run.rows["Out0"][0], run.app.plan.outputs["Out0"].schema.values())
    return dict(zip(texts, map(repr, values), strict=True))


@both_tiers
def test_tuples(engine, monkeypatch):
    monkeypatch.setitem(SCHEMA, "xs", "string")
    assert values_of(OF_TUPLES, engine) == {text: repr(value) for text, value in OF_TUPLES.items()}


def test_lists():
    assert values_of(OF_LISTS, "python") == {text: repr(value) for text, value in OF_LISTS.items()}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[1, 'a']", "elements are of one type"),
        ("[]", "emptylist(0)"),
        ("t.b", "the tuple has no field `b`"),
        ("i.a", "only a tuple has fields"),
        ("i[0]", "takes a list and a whole number"),
        ("tuple(i + 1)", "give this field a name"),
        ("tuple(i, i)", "two fields named `i`"),
        ("abs(i AS x)", "AS names a field"),
        ("t < t", "`<` cannot take"),
        ("max(t, t)", "max cannot take"),
        ("'a' in xs", "`in` cannot take"),
        ("(1, 2)", "several values"),
        ("t.*", "a wildcard belongs"),
        ("[" * 17 + "1" + "]" * 17, "at most 16 deep"),
        ("catchexception(" * 30 + "1" + ", 1)" * 30, "at most 8 deep"),
    ],
)
def test_faults(text, message):
    (problem,) = check_flow(mapping(SCHEMA, {"r": text})).problems
    assert message in problem.message


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("range(0, 10000000000)", "more than 1,000,000 values"),
        ("concat(range(0, 600000), range(0, 600000))", "more than 1,000,000 values"),
        ("maplist(range(0, 400000), range(0, 400000))", "more than 1,000,000 values"),
        ("tuple(repeat('ab', 5000000) AS a, repeat('ab', 5000000) AS b)", "more than 1,000,000 values"),
        ("join(repeat('a', 1000000), range(0, 100))", "longer than"),
        ("[1][i]", "no element 1 in a list of 1 element"),
        ("if i > 0 then error('too ' + 'big') else 1", "too big"),
    ],
)
def test_rejections(text, cause):
    (given,) = Run(mapping({"i": "int"}, {"r": text})).send((1,)).causes
    assert cause in given


def test_any_mixture_gives_a_running_flow_or_a_problem():
    chance, ran = random.Random(0), 0
    names = [*(name for name, each in FUNCTIONS.items() if each.group in GROUPS), *AGGREGATES, "coalesce", "nullif"]
    forms = ["[{}, {}]", "({})[{}]", "({}).a", "{} in {}", "{} == {}", "if i > 1 then {} else {}", "tuple({} AS a)"]

    def text(depth):
        if not depth or chance.random() < 0.3:
            return chance.choice(["i", "xs", "xs", "t", "null", "1", "0.5", "'a'", "[]", "element", "input", "*", "v"])
        parts = text(depth - 1), text(depth - 1)
        call = f"{chance.choice(names)}({', '.join(parts[: chance.choice([0, 1, 1, 1, 2, 2])])})"
        return call if chance.random() < 0.6 else chance.choice(forms).format(*parts)

    types = [parse_type(type_) for type_ in SCHEMA.values()]
    for _ in range(1500):
        fields = {"let v": chance.choice(["xs", "t", "[t]"]), chance.choice(["r", "r_*"]): text(2)}
        window = Aggregate(dimensions={"D": Dimension(type="tuple", size="1")}, fields=fields)
        flow = mapping(SCHEMA, fields)
        try:
            run = Run(flow.with_node("Map0", Node(window, (Source("In"),))) if chance.random() < 0.5 else flow)
        except FlowError:
            continue
        ran += 1
        run.send(list(map(read_text, TEXTS, types)), [None] * 3)
        assert len(run.rows["Out0"]) + len(run.rejections) == 2, fields
        for place, type_ in enumerate(run.app.plan.outputs["Out0"].schema.values()):
            column = [row[place] for row in run.rows["Out0"]]
            assert repr(raw_values(to_array(column, type_), type_)) == repr(column), fields
    assert ran > 300


def test_a_list_within_an_expression_keeps_the_flow_on_the_python_tier():
    def reason(text):
        return build_program(check_flow(mapping({"s": "string"}, {"r": text}))).python_only

    assert reason("length(split(s, ','))") == "Map0 uses lists"
    assert reason("s in ['a', 'b']") == reason("tuple(s)") == ""


@both_tiers
def test_named_schemas_construct_tuples(engine):
    nodes = """
    In: {type: input, schema: {s: string, n: long}}
    Made: {type: map, from: In, keep: none, fields: {a: "Point(s, n)", b: "Point(n AS x)", c: Point(), d: Point(*)}}
    Out: {type: output, from: Made}
    """
    flow = flow_of(nodes, "schemas: {Point: {odd name: string(2), x: int}}")
    run = Run(flow, engine).send(("ab", 1), ("abc", 1), ("a", 2**40))
    whole = {"odd name": "ab", "x": 1}
    type_ = run.app.plan.outputs["Out"].schema["a"]
    assert [to_python(raw, type_) for raw in run.out[0]] == [whole, {"odd name": None, "x": 1}, None, whole]
    assert ["too many" in run.causes[0], "does not fit" in run.causes[1]] == [True, True]


@both_tiers
def test_tuples_are_keys_and_pass_in_batches(engine):
    run = Run(
        """
        In: {type: input, schema: {t: "tuple(name: string, n: double)"}}
        N: {type: aggregate, from: In, dimensions: {D: {type: tuple, size: 2}}, group_by: {t: t}, fields: {c: count()}}
        Out: {type: output, from: N}
        """,
        engine,
    )
    type_ = run.app.plan.inputs["In"].types["t"]
    keys = [None, *(read_text(f'["a long name", {n}]', type_) for n in [*range(500), "NaN", "null"])]
    assert run.play([(key,) for key in keys * 2]).out == [(key, 2) for key in keys]


def test_lists_with_nulls_and_nan_leave_a_relation():
    run = Run("""
        In: {type: input, schema: {xs: list(double)}}
        Last: {type: window, from: In, by: rows, size: 2}
        Counts: {type: relation_aggregate, from: Last, fields: {n: count_distinct(xs)}}
        Now: {type: to_stream, from: Counts}
        Out: {type: output, from: Now}
    """)
    run.send(*([(None, float("nan"))] for _ in range(3)), [(1.0, math.inf)], [(1.0, math.inf)])
    assert run.out == [(1,), (2,), (1,)]


PASSING = """format: 1
nodes:
  In: {type: input, schema: {t: "tuple(a: string(3), at: timestamp, xs: list(double))", ts: "list(tuple(b: bool))"}}
  Out: {type: output, from: In}
"""
LINES = """{"t": {"a": "x,\\"", "at": "2026-01-01T00:00:00Z", "xs": [1.0, "NaN", null]}, "ts": [{"b": true}, null]}
{"t": null, "ts": []}
{"t": {"a": null, "at": null, "xs": null}, "ts": null}
"""


@pytest.mark.parametrize("suffix", ["csv", "parquet", "jsonl"])
def test_files_keep_them(tmp_path, suffix):
    (flow := tmp_path / "a.flow.yaml").write_text(PASSING)
    (tmp_path / "in.jsonl").write_text(LINES)
    for source, target in (("in.jsonl", f"between.{suffix}"), (f"between.{suffix}", "out.jsonl")):
        done = headrace_command("run", flow, "--input", tmp_path / source, "--output", tmp_path / target)
        assert done.status == 0
    assert (tmp_path / "out.jsonl").read_text() == LINES
    if suffix == "parquet":
        assert pq.read_table(tmp_path / "between.parquet")["ts"][0].as_py() == [{"b": True}, None]


def test_the_python_api_takes_and_gives_dicts_and_lists(tmp_path):
    (path := tmp_path / "a.flow.yaml").write_text(PASSING)
    row, seen = {"t": {"a": "x", "at": INNER["at"], "xs": [0.5]}, "ts": [{"b": False}]}, []
    with headrace.start(headrace.load(path)) as app:
        app.subscribe("Out", seen.append)
        app.send("In", row)
        with pytest.raises(headrace.HeadraceError, match="too many"):
            app.send("In", {"t": {"a": "long"}})
    table = headrace.run(headrace.load(path), {"In": [row] * 50})["Out"]
    assert seen * 50 == table.to_pylist() == [row] * 50
    assert headrace.run(headrace.load(path), {"In": table.slice(7)})["Out"].equals(table.slice(7))


def test_a_checkpoint_keeps_gathered_lists():
    nodes = """
    In: {type: input, schema: {xs: list(int)}}
    All:
      type: aggregate
      from: In
      dimensions: {D: {type: tuple, size: 3}}
      fields: {all: aggregatelist(tuple(xs)), last: "lastn(2, xs)", first: firstval(xs)}
    Out: {type: output, from: All}
    """
    rows = [[(1, None)], [None], [()]]
    saved = msgspec.msgpack.encode(encode_snapshot(Run(nodes).send(*rows[:2]).app.snapshot()))
    resumed = Run(nodes)
    resumed.app.restore(decode_snapshot(msgspec.msgpack.decode(saved)))
    assert resumed.send(rows[2]).out == Run(nodes).send(*rows).out != []


def iterating(settings):
    return f"""
    In: {{type: input, schema: {{id: int, xs: list(int)}}}}
    Each: {{type: iterate, from: In, over: xs, {settings}}}
    Out: {{type: output, from: Each}}
    """


def test_iterate_gives_each_element_and_nothing_for_none():
    run = Run(iterating("drop: [xs]")).send((1, (5, None)), (2, None), (3, ()))
    assert run.out == [(1, 5), (1, None)]


def test_iterate_stops_at_its_condition_and_skips_by_its_filter():
    settings = "keep: none, condition: sum(element) < 10, filter: index != 1, fields: {r: 'each.sourcelist[index]'}"
    assert Run(iterating(settings)).send((1, (1, 2, 3, 4, -9)), (2, (9, 1))).out == [(1,), (3,), (9,)]


def test_iterate_rejects_only_the_element_at_fault():
    run = Run(iterating("keep: none, fields: {r: 7 % element}")).send((1, (4, 0, 5)))
    assert (run.out, run.causes) == ([(3,), (2,)], ["remainder by zero"])
    assert "needs a list" in problems_of(iterating("").replace("over: xs", "over: id"))[0]
