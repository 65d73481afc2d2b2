"""What only a drawn flow can ask of the operators on relations. Random CQL covers the rest."""

import random
from collections import Counter, defaultdict

import pytest

from headrace.flow.checking import check_flow
from headrace.runtime.application import Application
from headrace.values.times import SECOND
from tests.engine.harness import Run, both_tiers, flow_of, problems_of

STREAM = "In: {type: input, schema: {k: string, v: int}}\n"
RELATIONS = "".join(f"{name}: {{type: input, relation: true, schema: {{k: string, v: int}}}}\n" for name in "PQ")
A1, A2, B1 = ("a", 1), ("a", 2), ("b", 1)


def steps(nodes, *entries, engine="python"):
    """What `Op` emits for each entry: an input, a sign and a row, or else a time. Rejections show as their causes."""
    emitted = []

    def keep(outputs):
        for each in outputs:
            signs = ["+" if sign > 0 else "-" for sign in each.signs] or [""] * each.count
            emitted[-1] += [sign + " ".join(map(str, row)) for sign, row in zip(signs, each.raw_rows(), strict=True)]

    plan = check_flow(flow_of(f"{STREAM}{RELATIONS}{nodes}\nOut: {{type: output, from: Op}}"))
    with Application(plan, keep, lambda rejection: emitted[-1].append(rejection.cause), engine=engine) as app:
        app.start(0)
        for entry in entries:
            emitted.append([])
            app.advance(entry * SECOND) if isinstance(entry, int) else app.send(entry[0], entry[2], entry[1])
    return [", ".join(each) for each in emitted]


def arriving(*rows):
    return [("In", 1, row) for row in rows]


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ("rows: inserted", ["a 1", "a 1", "b 1", ""]),
        ("rows: inserted, net: true", ["a 1", "", "b 1", ""]),
        ("rows: deleted", ["", "a 1", "a 1", ""]),
        ("rows: deleted, net: true", ["", "", "a 1", ""]),
        ("rows: both", ["a 1", "a 1, a 1", "a 1, b 1", ""]),
        ("rows: all", ["a 1", "a 1", "b 1", ""]),
        ("rows: all, every: 2", ["a 1", "", "", "b 1, b 1"]),
    ],
)
def test_to_stream_with_and_without_cancelling(settings, expected):
    nodes = f"W: {{type: window, from: In, by: rows, size: 1}}\nOp: {{type: to_stream, from: W, {settings}}}"
    assert steps(nodes, *arriving(A1, A1, B1), 5) == expected


@pytest.mark.parametrize(
    ("node", "expected"),
    [
        ("union", ["+a 1", "+a 1", "+a 1", "-a 1", "-a 1"]),
        ("union, distinct: true", ["+a 1", "", "", "", ""]),
        ("except", ["+a 1", "+a 1", "-a 1", "+a 1", "-a 1"]),
        ("except, distinct: true", ["+a 1", "", "-a 1", "+a 1", ""]),
        ("intersect", ["", "", "+a 1", "-a 1", ""]),
    ],
)
def test_bags_and_sets(node, expected):
    entries = [(name, sign, A1) for name, sign in zip("PPQQP", (1, 1, 1, -1, -1), strict=True)]
    assert steps(f"Op: {{type: {node}, from: [P, Q]}}", *entries) == expected


@both_tiers
def test_a_window_by_field_drops_a_row_once_one_exceeds_it_by_the_size(engine):
    nodes = "Op: {type: window, from: In, by: field, field: v, size: 3, partition_by: [k]}"
    *changes, refusal = steps(nodes, *arriving(A1, A2, ("b", 9), ("a", 4), ("a", 8), ("a", None)), engine=engine)
    assert changes == ["+a 1", "+a 2", "+b 9", "-a 1, +a 4", "-a 2, -a 4, +a 8"]
    assert "`v` is null" in refusal


@both_tiers
def test_a_stream_looks_a_relation_up_and_is_not_kept(engine):
    nodes = "Op: {type: join, from: [In, P], kind: left, predicate: input1.k == input2.k, fields: {v: input2.v}}"
    entries = ("In", 1, A1), ("P", 1, A1), ("P", 1, A2), ("In", 1, A1), ("P", -1, A1), ("In", 1, A1)
    assert steps(nodes, *entries, engine=engine) == ["None", "", "", "1, 2", "", "2"]


def test_deleting_a_row_that_is_not_there_is_a_rejected_row():
    changes = steps("Op: {type: map, from: P}", ("P", 1, A1), ("P", -1, A2), ("P", -1, A1), ("P", -1, A1))
    assert changes[::2] == ["+a 1", "-a 1"]
    assert all("does not hold it" in cause for cause in changes[1::2])


@pytest.mark.parametrize(
    ("node", "grows"),
    [
        ("join, from: [All, P]", True),
        ("join, from: [In, P]", False),
        ("relation_aggregate, from: All, group_by: {k: k}", True),
        ("relation_aggregate, from: All, fields: {m: median(v)}", True),
        ("relation_aggregate, from: All, fields: {n: count()}", False),
        ("relation_aggregate, from: P, group_by: {k: k}", False),
    ],
)
def test_state_that_can_only_grow_is_flagged(node, grows):
    problems = problems_of(f"{STREAM}{RELATIONS}All: {{type: window, from: In, by: unbounded}}\nOp: {{type: {node}}}")
    assert ["warning: its state can only grow" in problem for problem in problems] == [True] * grows


@pytest.mark.parametrize(
    ("node", "cause"),
    [
        ("join, from: [In, In]", "put a Window before"),
        ("window, from: P, by: now", "takes a stream, not a relation"),
        ("to_stream, from: In", "takes a relation, not a stream"),
        ("to_stream, from: P, rows: all, every: tick", "no tick"),
    ],
)
def test_the_wrong_kind_of_wire_is_refused(node, cause):
    (problem,) = problems_of(f"{STREAM}{RELATIONS}Op: {{type: {node}}}")
    assert cause in problem


@both_tiers
def test_a_reset_mark_empties_the_groups_of_its_own_partition_alone(engine):
    run = Run(
        """
        In: {type: input, schema: {p: long, g: long}}
        Batch: {type: batch_window, from: In, by: rows, size: 3, partition_by: [p]}
        Empty: {type: table, schema: {k: long}, primary_key: [k]}
        Read: {type: query, from: Batch, table: Empty, no_match: nulls}
        Count:
          {type: relation_aggregate, from: Read, partition_by: [p], group_by: {g: g}, emits: inserted,
           fields: {p: p, n: count()}}
        Out: {type: output, from: Count}
        """,
        engine,
    )
    chance, batches, expected = random.Random(0), defaultdict(list), []
    for _ in range(2000):
        run.send((p := chance.randrange(30), g := chance.randrange(3)))
        batches[p].append(g)
        if len(batches[p]) == 3:
            expected += [(group, p, count) for group, count in Counter(batches.pop(p)).items()]
    assert run.out == expected
