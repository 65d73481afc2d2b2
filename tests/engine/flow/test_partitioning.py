import pytest

from headrace.expressions.syntax import parse_expression
from headrace.flow.checking import check_flow
from headrace.flow.file import load_flow
from headrace.flow.partitioning import partition
from headrace.values.problems import FlowError
from tests.engine.harness import flow_of

INPUTS = [
    "A: {type: input, schema: {k: string, n: long, t: timestamp}}",
    "B: {type: input, schema: {j: string, m: int, t: timestamp}}",
]
WINDOWS = ["L: {type: window, from: A, by: time, size: 5}", "R: {type: window, from: B, by: time, size: 5}"]
MINUTES = "{type: field, field: t, advance: 60, size: 60}"


def counted(source, groups, name="X", dimension="{type: tuple, size: 2}"):
    settings = f"dimensions: {{D: {dimension}}}, group_by: {{{groups}}}, fields: {{c: count(), t: lastval(t)}}"
    return f"{name}: {{type: aggregate, from: {source}, {settings}}}"


def joined(predicate, more=""):
    return [*WINDOWS, f"J: {{type: join, from: [L, R], predicate: {predicate}, {more}}}"]


def totals(source, key):
    return f"X: {{type: relation_aggregate, from: {source}, group_by: {{g: {key}}}, fields: {{c: count()}}}}"


def split(nodes, heading=""):
    return partition(check_flow(flow_of("\n".join([*INPUTS, *nodes]), heading)))


@pytest.mark.parametrize(
    ("nodes", "keys"),
    [
        (["M: {type: map, from: A, fields: {x: n + 1}}"], []),
        ([counted("A", "k: k")], [{"A": "k"}]),
        ([counted("A", "k: k, n: n")], [{"A": "k"}, {"A": "n"}]),
        ([counted("A", "k: k, n: n", "P"), counted("P", "n: n")], [{"A": "n"}]),
        (["M: {type: map, from: A, prefix: p_, fields: {t: t}}", counted("M", "g: p_k")], [{"A": "k"}]),
        (["M: {type: map, from: A, fields: {k: lower(k)}}", counted("M", "k: k")], [{"A": "lower(k)"}]),
        (["M: {type: map, from: A, fields: {let h: n % 9, g: h + 1}}", counted("M", "g: g")], [{"A": "n % 9 + 1"}]),
        (["M: {type: map, from: A, fields: {'x_*': '*'}}", counted("M", "g: x_n")], [{"A": "n"}]),
        (
            ["M: {type: map, from: B, fields: {k: j}}", "U: {type: union, from: [A, M]}", counted("U", "k: k")],
            [{"A": "k", "B": "j"}],
        ),
        (joined("k == j and n > m"), [{"A": "k", "B": "j"}]),
        ([*joined("k == j and input2.m == input1.n"), totals("J", "m")], [{"A": "n", "B": "m"}]),
    ],
)
def test_keys_are_traced_back_to_the_inputs(nodes, keys):
    assert split(nodes).keys == [{name: parse_expression(text) for name, text in key.items()} for key in keys]


def test_a_key_may_use_a_constant():
    (key,) = split([counted("A", "g: n % BUCKETS")], "constants: {BUCKETS: 3 + 4}").keys
    assert key["A"].arguments[1].value == 7


def test_a_key_is_traced_through_a_module(tmp_path):
    inner = ["In: {type: input, schema: {k: string, t: timestamp}}", counted("In", "k: k", dimension=MINUTES)]
    flows = {
        "inner": [*inner, "Out: {type: output, from: X}"],
        "outer": [INPUTS[0], "M: {type: module, from: A, file: inner.flow.yaml}", counted("M", "k: k")],
    }
    for name, nodes in flows.items():
        (tmp_path / f"{name}.flow.yaml").write_text("format: 1\nnodes:\n" + "".join(f"  {each}\n" for each in nodes))
    found = partition(check_flow(load_flow(tmp_path / "outer.flow.yaml")))
    assert (found.keys, found.watchers) == ([{"A": parse_expression("k")}], ["M.X"])


@pytest.mark.parametrize(
    ("nodes", "node", "cause"),
    [
        ([counted("A", "")], "X", "no Group by"),
        ([counted("A", "k: k", "P"), counted("A", "n: n")], "X", "keyed by `n`, but P must be split by `k`"),
        ([counted("A", "k: k", "P"), counted("P", "g: c")], "X", "none of its keys"),
        ([counted("A", "g: now()")], "X", "none of its keys"),
        (["U: {type: union, from: [A, B]}", counted("U", "k: k")], "X", "none of its keys"),
        ([counted("A", "k: k", "P"), counted("P", "k: k", dimension=MINUTES)], "X", "not known after P"),
        (["W: {type: window, from: A, by: rows, size: 3}"], "W", "no Partition by"),
        (joined("n < m"), "J", "no equality"),
        ([*joined("k == j", "kind: left"), totals("J", "j")], "X", "none of its keys"),
        (["J: {type: join, from: [A, B], by: tuples, first_size: 3, predicate: k == j, kind: left}"], "J", "unmatched"),
        (["J: {type: join, from: [A, A], by: tuples, first_size: 3, predicate: input1.k == input2.k}"], "J", "twice"),
        (["M: {type: map, from: A, fields: {r: random()}}"], "M", "random numbers"),
        (["V: {type: variable, from: A, initial: 0, update: n}"], "V", "Variable keeps its state in one place"),
        (["T: {type: top, from: A, limit: 1}"], "T", "keeps its state in one place"),
        (["M: {type: metronome, every: 1}"], "M", "keeps its state in one place"),
        (["L: {type: log, from: A}"], "L", "use an Output"),
        (["U: {type: union, from: [A, F]}", "F: {type: filter, from: U, predicates: [false]}"], "U", "loops back"),
    ],
)
def test_a_refusal_names_the_operator(nodes, node, cause):
    with pytest.raises(FlowError) as refusal:
        split(nodes)
    (problem,) = refusal.value.problems
    assert problem.node == node
    assert cause in problem.message
