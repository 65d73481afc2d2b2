import pytest

from headrace.flow.checking import check_flow
from headrace.flow.file import format_flow, parse_flow
from tests.engine.harness import Run, both_tiers, flow_of, problems_of

ROWS = "[[a, red, 1], [b, blue, 2], [c, red, 3]]"


def nodes(query, table="primary_key: [id]", rows=ROWS):
    return f"""
    In: {{type: input, schema: {{id: string, n: int}}}}
    Q: {{type: query, from: In, table: T, {query}}}
    Out: {{type: output, from: Q}}
    T: {{type: table, schema: {{id: string(3), colour: string, n: int}}, rows: {rows}, {table}}}
    Ask: {{type: input, schema: {{x: int}}}}
    ReadAll: {{type: query, from: Ask, table: T, keep: none}}
    All: {{type: output, from: ReadAll}}
    """


def lists(rows):
    return [list(row) for row in rows]


def contents(run):
    return lists(run.send([0], stream="Ask").rows.pop("All", []))


@both_tiers
def test_a_read_adds_the_fields_of_each_row(engine):
    run = Run(nodes("where: current.id == input.id, no_match: nulls"), engine).send(["b", 0], ["z", 0])
    assert list(run.app.plan.outputs["Out"].schema) == ["id", "n", "current_id", "colour", "current_n"]
    assert lists(run.out) == [["b", 0, "b", "blue", 2], ["z", 0, None, None, None]]


@pytest.mark.parametrize(
    ("settings", "out", "row", "rejected"),
    [
        ("if_exists: error", [], ["a", "red", 1], 1),
        ("if_exists: ignore, no_match: nulls", [[None, None]], ["a", "red", 1], 0),
        ("if_exists: overwrite", [[1, 5]], ["a", None, 5], 0),
        ("if_exists: update", [[1, 5]], ["a", "red", 5], 0),
        ("if_exists: update, changes: {n: old.n + input.n}", [[1, 6]], ["a", "red", 6], 0),
    ],
)
def test_inserting_a_key_that_exists(settings, out, row, rejected):
    run = Run(nodes(f"operation: insert, keep: none, fields: {{was: old.n, is: new.n}}, {settings}"))
    run.send(["d", 4], ["a", 5])
    assert (lists(run.out), contents(run)[0], len(run.causes)) == ([[None, 4], *out], row, rejected)


def test_an_update_can_insert_what_is_missing():
    query = "where: current.id == input.id, if_missing: insert, values: {colour: '\"new\"'}, changes: {n: old.n * 10}"
    run = Run(nodes(f"operation: update, {query}")).send(["b", 7], ["d", 7])
    assert contents(run) == [["a", "red", 1], ["b", "blue", 20], ["c", "red", 3], ["d", "new", 7]]


def test_rows_may_take_each_others_keys():
    run = Run(nodes("operation: update, changes: {n: old.n + 1}", "primary_key: [n]")).send(["", 0])
    assert [row[2] for row in contents(run)] == [2, 3, 4]


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ("n: 6 % (3 - old.n)", "zero"),
        ("id: old.colour", "3"),
        ("id: '\"x\"'", "primary key"),
        ("n: old.n * 1000000000", "int"),
    ],
)
def test_an_update_that_fails_changes_nothing(changes, cause):
    run = Run(nodes(f"operation: update, changes: {{{changes}}}", "primary_key: [id], indexes: [[n]]"))
    before = contents(run)
    run.send(["", 0])
    assert (contents(run), run.out, len(run.causes)) == (before, [], 1)
    assert cause in run.causes[0]


@both_tiers
def test_a_read_can_aggregate(engine):
    fields = "fields: {rows: count(), more: sum(current.n) + input.n, middle: median(current.n)}"
    run = Run(nodes(f"where: current.n > input.n, keep: [id], {fields}"), engine).send(["x", 1], ["y", 9], ["z", 0])
    assert lists(run.out) == [["x", 2, 6, 2.5], ["y", 0, None, None], ["z", 3, 6, 2.0]]


def test_input_fields_are_there_when_no_row_is():
    run = Run(nodes("where: 'false', keep: none, fields: {asked: input.id, rows: count()}")).send(["x", 1])
    assert lists(run.out) == [["x", 0]]


def test_groups_come_out_as_first_seen():
    query = "where: current.n > input.n, keep: none, group_by: {colour: colour}, fields: {total: sum(current.n)}"
    run = Run(nodes(query)).send(["", 0], ["", 1], ["", 3])
    assert lists(run.out) == [["red", 4], ["blue", 2], ["blue", 2], ["red", 3]]


@pytest.mark.parametrize("table", ["", "indexes: [[n]]", "primary_key: [n], ordered: true"])
@pytest.mark.parametrize(
    ("where", "found"),
    [
        ("current.n in [3, input.n, 3]", [1, 3]),
        ("current.n between input.n + 1 and 9", [2, 3]),
        ("input.n != 1 and current.n > 5 % (input.n - 1) or false", []),
        ("input.n != 1 and current.n > 5 % (input.n - 1)", []),
    ],
)
def test_an_index_changes_no_result(table, where, found):
    run = Run(nodes(f"where: '{where}', keep: none, fields: {{n: current.n}}", table)).send(["", 1])
    assert ([row[0] for row in run.out], run.causes) == (found, [])


@pytest.mark.parametrize("where", ["current.n == input.n", "current.n > 1", "current.n in [2, 3]", 'current.id == "b"'])
def test_rows_that_an_index_rules_out_are_never_tested(where):
    query = f"where: '1 % (current.n - 1) >= 0 and {where}', limit: 1, keep: none, fields: {{id: current.id}}"
    run = Run(nodes(query, "primary_key: [id], indexes: [[n]]")).send(["", 2])
    assert (lists(run.out), run.causes) == ([["b"]], [])


def test_a_limit_may_come_from_the_tuple():
    run = Run(nodes("limit: input.n, descending: true, keep: none")).send(["", 2], ["", -1])
    assert ([row[0] for row in run.out], run.causes) == (["c", "b"], ["the limit is null or below zero"])


@both_tiers
def test_what_follows_a_read_may_change_the_table(engine):
    later = """
    Clear: {type: query, from: Q, table: T, operation: delete, where: current.n <= input.n + 1, limit: 1}
    Again: {type: query, from: Clear, table: T, operation: insert, values: {n: input.n + 10}}
    """
    run = Run(nodes("keep: none", "indexes: [[n]]") + later, engine).send(["", 0])
    assert [row[2] for row in run.out] == [1, 2, 3]
    assert [row[2] for row in contents(run)] == [11, 12, 13]


def test_a_table_survives_a_change_of_tier():
    before, after = (Run(nodes("operation: delete, where: current.id == input.id"), e) for e in ("python", "native"))
    after.app.restore(before.send(["a", 0]).app.snapshot())
    assert contents(after.send(["c", 0])) == [["b", "blue", 2]]


def test_a_query_follows_its_table():
    flow = flow_of(nodes("limit: 1")).renamed("T", "Stock")
    assert flow.nodes["Q"].operator.table == "Stock"
    assert parse_flow(format_flow(flow)) == flow
    assert "no Table `Stock`" in check_flow(flow.without(["Stock"])).problems[0].message


def test_a_query_rests_while_its_table_is_disabled():
    plan = check_flow(flow_of(nodes("limit: 1", "disabled: true")))
    assert (plan.problems, "Q" in plan.idle) == ([], True)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["where: id == input.id"], "`id` is ambiguous"),
        (["limit: 1.5"], "a limit is a whole number"),
        (["operation: insert, values: {color: id}"], "did you mean `colour`"),
        (["operation: insert, values: {n: id}"], "the table's `n` is of type int"),
        (["operation: update, values: {n: 1}"], "under `changes`"),
        (["operation: insert, if_exists: ignore", ""], "has no primary key"),
        (["", "primary_key: [idd]"], "did you mean `id`"),
        (["", "ordered: true"], "only a table with a primary key"),
        (["", "indexes: [[random()]]"], "random()"),
        (["", "primary_key: [colour]"], "rows.3: row 1 already has this primary key"),
        (["", "", "[[a, red]]"], "2 values for 3 fields"),
        (["", "", "[[a, red, many]]"], "many"),
    ],
)
def test_mistakes_are_named(arguments, message):
    (problem,) = problems_of(nodes(arguments[0] or "limit: 1", *arguments[1:]))
    assert message in problem
