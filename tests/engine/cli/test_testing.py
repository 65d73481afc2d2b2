from pathlib import Path
from xml.etree import ElementTree

import pytest

from headrace.hosts.flow_tests.saving import save_test
from headrace.samples import sample
from tests.engine.command import echo_flow, headrace, written
from tests.engine.inspecting import Inspected, two_dimensions

EVENTS = "app: echo.flow.yaml\nevents:\n" + "".join(f"  - {{stream: In, row: [{n}, {n}.5]}}\n" for n in (1, 2, 3))


def checking(folder, rest, name="Echo"):
    echo_flow(folder, "n: int, x: double")
    return written(folder / f"{name}.test.yaml", EVENTS + rest)


def test_a_difference_names_the_row_and_the_field(tmp_path):
    done = headrace(
        "test", checking(tmp_path, "expect: {Out: [{row: [1, 1.5]}, {after: 2, row: [2, 9]}, {row: {n: 3}}]}")
    )
    assert done.status == 1
    assert done.err.splitlines()[1:] == [
        "  Out (n, x):",
        "    row 2: expected [2, 9] after event 2",
        "    row 2: got      [2, 2.5] after event 2  <- x",
        "0 passed, 1 failed",
    ]


@pytest.mark.parametrize(
    ("rest", "said"),
    [
        ("expect: {Out: [{row: [1, 1.5]}, {row: [3, 3.5]}]}", "row 2: got      [2, 2.5]"),
        ("expect: {Out: []}", "expected 0 rows, got 3"),
        ("expect: {Out: [{after: 2, row: [1, 1.5]}, {row: [2, 2.5]}, {row: [3, 3.5]}]}", "after event 1"),
        ("expect: {Out: [{row: [1, 1.5001]}, {row: [2, 2.5]}, {row: [3, 3.5]}]}", "<- x"),
        ("expect: {Out: [{row: [1]}, {row: [2, null]}, {row: {y: 3}}]}", "row 3: expected"),
        ("expect: {Otu: []}", "did you mean `Out`?"),
        ("rejected_rows: 1", "expected 1 rejected row, got 0"),
        ("  - {stream: In, row: [x, 1]}\nrejected_rows: 0", "event 4: In: n: `x` is not an int"),
        ("rejects: anything", "the app was accepted"),
        ("", "it checks nothing"),
        ("expects: {}", "did you mean `expect`?"),
        ("expect: {Out: [3]}", "expect"),
        ("expect: {Out: [}", "broken YAML"),
        ("start: soon\nexpect: {Out: []}", "soon"),
        ("dialect: sql\nexpect: {Out: []}", "no dialect `sql`"),
    ],
)
def test_what_fails_says_why(tmp_path, rest, said):
    done = headrace("test", checking(tmp_path, rest))
    assert (done.status, said in done.err) == (1, True), done.err


def test_net_changes_of_cql_are_in_any_order_but_must_balance(tmp_path):
    app = "dialect: cql\napp: REGISTER STREAM S (v INTEGER); REGISTER QUERY Out AS SELECT v FROM S [ROWS 1];\n"
    app += "events: [{at: 1, stream: S, row: [1]}, {at: 2, stream: S, row: [2]}]\nexpect:\n  Out: "
    rows = ['{at: 2, sign: "+", row: [2]}', '{at: 1, sign: "+", row: [1]}', '{at: 2, sign: "-", row: [1]}']
    assert headrace("test", written(tmp_path / "a.test.yaml", f"{app}[{', '.join(rows)}]")).status == 0
    assert (
        "at 2: got      - [1]"
        in headrace("test", written(tmp_path / "a.test.yaml", f"{app}[{', '.join(rows[:2])}]")).err
    )


def test_a_folder_as_junit_xml(tmp_path):
    checking(tmp_path, "rejected_rows: 0", "Good")
    checking(tmp_path, 'expect: {Out: [{row: ["<\\x01>", 1]}]}', "Bad")
    written(tmp_path / "Lost.test.yaml", "app: gone.cql\nrejects: cannot be read")
    report = tmp_path / "report.xml"
    assert headrace("test", tmp_path, "--junit", report).status == 1
    suite = ElementTree.parse(report).find("testsuite")
    assert [suite.get(count) for count in ("tests", "failures", "errors")] == ["3", "1", "1"]
    assert {case.get("name"): [each.tag for each in case] for case in suite} == {
        "Bad.test.yaml": ["failure"],
        "Good.test.yaml": [],
        "Lost.test.yaml": ["error"],
    }


def test_nothing_to_run_is_not_a_pass(tmp_path):
    assert [headrace("test", path).status for path in (tmp_path, tmp_path / "missing")] == [2, 2]


def test_a_saved_test_passes_until_the_flow_changes(tmp_path):
    app = sample("AggregateByDim").copy_to(tmp_path)
    save_test(two_dimensions().recording, path := tmp_path / "Trades.test.yaml", app)
    assert headrace("test", path).status == 0
    app.write_text(app.read_text().replace("avg(price)", "max(price)"))
    assert "<- averagePricePerShare" in headrace("test", path).err


def test_awkward_values_survive_saving(tmp_path):
    run = Inspected(
        "In: {type: input, schema: {s: string, x: double, t: timestamp, i: interval, f: float}}\n"
        "Out: {type: output, from: In}"
    )
    texts = ["null", "No", "1e3", "", "a\nb: [", None, "2020-01-01", "~"]
    numbers = [float("nan"), 1e300, -0.0, float("inf"), 1e-7, None, 0.1, 3]
    run.send(
        *([text, number, 1.000001, 0.25, 0.1] for text, number in zip(texts, numbers, strict=True)), at=1_800_000_000
    )
    save_test(run.recording, path := tmp_path / "Odd.test.yaml", None)
    assert headrace("test", path).status == 0
    assert "rejected_rows" not in path.read_text()


def test_a_test_reads_reference_data_and_writes_no_table(tmp_path):
    written(tmp_path / "names.csv", "n,name\n1,one\n")
    more = """  Names: {type: table_input, file: names.csv, schema: {n: int, name: string}}
  Named: {type: join, from: [In, Names], predicate: input1.n == input2.n, fields: {name: input2.name}}
  Seen: {type: output, from: Named}
  Kept: {type: table_append, from: In, table: kept}
"""
    path = checking(tmp_path, "expect: {Seen: [{after: 1, row: [one]}]}")
    echo_flow(tmp_path, "n: int, x: double", more=more)
    before = set(tmp_path.iterdir())
    assert headrace("test", path).err == "1 passed, 0 failed\n"
    assert set(tmp_path.iterdir()) == before


def test_the_manual_s_example(tmp_path):
    page = (Path(__file__).parents[3] / "docs" / "flow-tests.md").read_text()
    example = page.split("```yaml\n")[1].split("```")[0]
    assert headrace("test", written(tmp_path / "Trades.test.yaml", example)).status == 0
    failed = headrace("test", written(tmp_path / "Trades.test.yaml", example.replace("[AMAT, 2]", "[AMAT, 3]")))
    assert failed.err.split("\n", 1)[1] in page


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("app: echo.flow.yaml\nevents: [{advance: null}]\nexpect: {Out: []}", "`advance` needs an amount of time"),
        ("app: echo.flow.yaml\nevents: [{stream: In, row: [[1]]}]\nexpect: {Out: [{row: [5]}]}", "expected [5]"),
        (
            "app: REGISTER STREAM S (v INTEGER); REGISTER QUERY Q AS SELECT v FROM S;\ndialect: cql\n"
            "expect: {Q: [{row: [1], at: ''}, {row: [2], at: 1}]}",
            "expected 2 rows, got 0",
        ),
    ],
)
def test_a_blank_time_or_a_number_for_a_list_fails_plainly(tmp_path, text, said):
    echo_flow(tmp_path, "v: list(int)")
    done = headrace("test", written(tmp_path / "a.test.yaml", text))
    assert done.status == 1
    assert said in done.err
