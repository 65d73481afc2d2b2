import random
import re
from pathlib import Path

import pytest
import yaml

from headrace.flow.checking import check_flow
from headrace.flow.file import load_flow
from headrace.languages.cql import LANGUAGE, translate
from tests.engine.command import headrace, written
from tests.engine.harness import Run
from tests.engine.languages.cql.brute_force import INPUTS, Maker

ROOT = Path(__file__).parents[4]
STREAMS = """REGISTER STREAM S (v INTEGER, x FLOAT, k CHAR(8));
REGISTER STREAM T (v INT, k CHAR(4)); REGISTER RELATION P (v INTEGER, k CHAR(8));
"""


def flow_of(text):
    return translate(STREAMS + text).runnable()


def kinds(text):
    return [node.operator.entry.type for node in flow_of(text).nodes.values()][3:]


def answer(query, *rows):
    run = Run(flow_of(query)).send(*rows, stream="S")
    run.app.complete_tick()
    return run.rows["Query1"], run.causes


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("v / 2", -3),
        ("v / 2.0", -3.5),
        ("x / 2", 0.75),
        ("- -v", -7),
        ("v - (v - 1)", 1),
        ("2 * (v % 4)", -6),
        ("v * 1000000000", -7000000000),
        ("x > 1 AND NOT v = 3", True),
        ("(v < 0) = (x < 0)", False),
        ("v <> NULL", None),
        ("k || v || '''s'", "a-7's"),
        ('"a\\n;--"', "a\\n;--"),
        ("k < 'B'", False),
        ("CASE k WHEN 'b' THEN 1 WHEN 'a' THEN 2 END", 2),
        ("CASE WHEN NULL THEN 1 ELSE 3 END", 3),
        ("CAST(x AS INTEGER)", 1),
        ("v NOT BETWEEN -7 AND 0", False),
        ("k IN ('a')", True),
        ("Abs(v) /* any case */", 7),
    ],
)
def test_expressions_keep_cql_s_rules(expression, value):
    ((given,),), _ = answer(f"select {expression} from S", (-7, 1.5, "a"))
    assert (given, type(given)) == (value, type(value))


def test_integer_division_by_zero_rejects_the_row_once():
    rows, causes = answer("SELECT ISTREAM(6 / v) FROM S [ROWS 1]", (0, 0.0, "a"), (2, 0.0, "a"))
    assert (rows, len(causes)) == ([(3,)], 1)


def test_having_guards_what_is_selected():
    assert answer("SELECT 1 / SUM(v) FROM S [ROWS 2] HAVING SUM(v) <> 0", (0, 0.0, "a")) == ([], [])


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("SELECT ISTREAM(DISTINCT k) FROM S [ROWS 2]", "ISTREAM(SELECT DISTINCT k FROM S [ROWS 2])"),
        ("SELECT Rstream(*) FROM S [Now]", "RSTREAM(SELECT * FROM S [NOW])"),
        ("SELECT k FROM S [ROWS UNBOUNDED]", "SELECT k FROM S"),
        ("SELECT k FROM S [RANGE 120]", "SELECT k FROM S [range 2 minutes]"),
        ("SELECT A.* FROM S [PARTITION BY A.k ROWS 1] AS A", "SELECT * FROM S [PARTITION BY S.k ROWS 1] A"),
        ("SELECT v / 2 h FROM S [NOW] GROUP BY h", "SELECT v / 2 AS h FROM S [NOW] GROUP BY 1"),
        ("T UNION ALL P", "T UNION P"),
    ],
)
def test_two_spellings_give_one_flow(one, other):
    assert flow_of(one) == flow_of(other)


@pytest.mark.parametrize("name", ["In", "Left", "view", "time", "count", "range", "end", "all", "on", "if", "now", "é"])
def test_a_word_that_stream_does_not_reserve_can_be_a_name(name):
    text = """REGISTER STREAM N (N INTEGER); REGISTER QUERY Out AS SELECT N, N.N + 1 FROM N [PARTITION BY N ROWS 1],
    N [NOW] AS B WHERE N.N = B.N GROUP BY N.N""".replace("SELECT N,", "SELECT B.N + 0 AS N,").replace(
        "BY N.N", "BY N.N, B.N"
    )
    run = Run(translate(re.sub(r"\bN\b", name, text)).runnable()).send([1], stream=name)
    run.app.complete_tick()
    assert run.out == [(1, 2)]


def test_windows_are_shared_and_filters_go_below_the_join():
    query = "SELECT S.k FROM S [ROWS 5], T [ROWS 5] WHERE S.k = T.k AND S.v > 1"
    assert kinds(query) == ["window", "window", "filter", "join", "output"]
    assert kinds(f"{query}; REGISTER VIEW N AS SELECT COUNT(*) FROM S [ROWS 5]")[5:] == ["relation_aggregate"]


def test_columns_get_readable_names():
    outputs = check_flow(flow_of("SELECT * FROM T, P; SELECT k, COUNT(*), AVG(x), 1, 2 FROM S GROUP BY k")).outputs
    assert [list(wire.schema) for wire in outputs.values()] == [
        ["T_v", "T_k", "P_v", "P_k"],
        ["k", "count", "avg_x", "value", "value2"],
    ]


@pytest.mark.parametrize(
    ("marked", "cause"),
    [
        ("SELECT ^w FROM S", "no column `w`"),
        ("SELECT ^V FROM S", "did you mean `v`"),
        ("SELECT ^S.v FROM S AS A", "no table or alias `S`"),
        ("SELECT ^S.w FROM S", "S has no column `w`"),
        ("SELECT * FROM ^s", "no stream or relation `s`"),
        ("SELECT * FROM S, ^S", "`S` is named twice"),
        ("SELECT * FROM S AS A, T AS ^A", "`A` is named twice"),
        ("SELECT ^k FROM S, T", "write S.k or T.k"),
        ("SELECT ^v, COUNT(*) FROM S GROUP BY k", "`v` is neither in GROUP BY"),
        ("SELECT ^* FROM S GROUP BY k", "`v` is neither in GROUP BY"),
        ("SELECT k FROM S WHERE ^SUM(v) > 1", "use HAVING"),
        ("SELECT MAX(^SUM(v)) FROM S", "inside another"),
        ("SELECT ^SUM(k) FROM S", "`SUM` cannot take `k` (CHAR(8))"),
        ("SELECT ^k / 2 FROM S", "`/` cannot take `k` (CHAR(8)) and INTEGER"),
        ("SELECT k FROM S WHERE ^v", "true or false"),
        ("SELECT ^NULL FROM S", "CAST(NULL AS INTEGER)"),
        ("SELECT ^99999999999999999999 FROM S", "99999999999999999999"),
        ("SELECT ^sqr(v) FROM S", "did you mean `sqrt`"),
        ("SELECT ^between(v) FROM S", "BETWEEN needs a value before it"),
        ("SELECT v FROM S WHERE ^IN (1, 2)", "IN needs a value before it"),
        ("SELECT v FROM S [NOW] A ^un\u0131on T", "unexpected"),
        ("SELECT ^random() FROM P", "differ when the row leaves"),
        ("SELECT * FROM P ^[RANGE UNBOUNDED]", "`P` is a relation"),
        ("SELECT * FROM S ^[ROWS 0]", "above zero"),
        ("SELECT * FROM S ^[ROWS 1.5]", "whole number"),
        ("SELECT * FROM S [RANGE ^2 FORTNIGHTS]", "no unit of time"),
        ("SELECT * FROM S [PARTITION BY ^w ROWS 1]", "no column `w`"),
        ("SELECT * FROM S AS A ^[ROWS 1]", "before the alias"),
        ("SELECT * FROM S [ROWS ^2", "stops too soon"),
        ("SELECT ^FROM S", "unexpected `FROM`"),
        ("SELECT v FROM S WHERE k = ^'a", "never closed"),
        ("SELECT v FROM S ^/* a", "never closed"),
        ("SELECT v FROM ^S REGISTER QUERY B AS S", "a `;` is missing"),
        ("^CREATE STREAM A (v INT)", "starts with REGISTER"),
        ("SELECT v FROM S UNION ^SELECT x FROM S", "`v` of the first query is INTEGER, but `x`"),
        ("SELECT v FROM S WHERE v = (^SELECT v FROM T)", "several rows"),
        ("SELECT v FROM S WHERE v IN (^SELECT * FROM T)", "one column"),
        ("REGISTER STREAM ^S (v INT)", "`S` is registered twice"),
        ("REGISTER STREAM A (v INT, ^v INT)", "two columns are named `v`"),
        ("REGISTER STREAM A (v ^INTEGR)", "did you mean `INTEGER`"),
        ("REGISTER STREAM A (v ^CHAR(0))", "above 0"),
        ("REGISTER STREAM A (v CHAR(2)) TIME BY ^v", "the clock needs"),
        ("REGISTER QUERY A (^a) AS SELECT * FROM T", "1 name for a query of 2 columns"),
        ("REGISTER QUERY A AS SELECT * FROM ^A", "cannot read itself"),
        ("SELECT * FROM ^A; REGISTER VIEW A AS S", "further down"),
        ("REGISTER VIEW A AS SELECT ^w FROM S; SELECT * FROM A", "no column `w`"),
        ("SET TICK ^0", "at least a microsecond"),
        ("SET TICK 1; SET TICK ^2", "twice"),
    ],
)
def test_a_wrong_query_gets_its_line_column_and_cause(marked, cause):
    (problem,) = translate(STREAMS + marked.replace("^", ""), "app.cql").problems
    assert str(problem).startswith(f"app.cql, line 3, column {marked.index('^') + 1}: ")
    assert cause in problem.message


def test_one_fault_hides_no_other_and_the_sound_queries_remain():
    translation = translate(STREAMS + "SELECT FROM S;\nSELECT w FROM S [NOW];\nSELECT v FROM S")
    assert [problem.line for problem in translation.problems] == [3, 4]
    assert list(translation.flow.nodes) == ["S", "T", "P", "Query3_Select", "Query3"]


@pytest.mark.parametrize(
    "text",
    [
        "SELECT " + "(" * 50_000 + "v" + ")" * 50_000 + " FROM S",
        "SELECT " + "- " * 5000 + "v FROM S",
        "SELECT v" + " + v" * 5000 + " FROM S",
        "SELECT " + "CASE " * 30 + "v" + " WHEN 1 THEN 2 WHEN 2 THEN 3 END" * 30 + " FROM S",
        "SELECT v FROM S WHERE " + "(" * 25 + "v > 0" + " IN (SELECT v > 0 FROM T))" * 25,
        "SELECT 1 FROM " + ", ".join(f"S A{number}" for number in range(3000)),
        "T" + " UNION T EXCEPT T" * 3000,
        "T" + " UNION T" * 3000,
        "SELECT " + "*, " * 5000 + "v FROM S",
        "SELECT v FROM S;" * 3000,
        "!;" * 100_000,
        " " * 5_000_000,
    ],
    ids=lambda text: text[:20],
)
def test_what_is_too_deep_or_too_large_is_refused(text):
    problems = translate(STREAMS + text).problems
    assert 0 < len(problems) <= 60
    assert all(problem.line and problem.column for problem in problems)


def test_any_text_gives_a_flow_or_a_message_with_a_position():
    chance, refused = random.Random(0), 0
    texts = [INPUTS + Maker(chance).register("V")[0] for _ in range(20)]
    texts += [yaml.safe_load(path.read_text())["app"] for path in sorted(ROOT.glob("tests/conformance/cql/[rs]*"))]
    pieces = [re.findall(r"\w+|\S", text) for text in [*texts, SCRIPT]]
    spare = [*sorted(LANGUAGE.keywords), *"()[],;.*'\"\\\n\0é٣²", "1e999", "/*", "--", *pieces[0]]
    for _ in range(1200):
        words = list(chance.choice(pieces))
        for _ in range(chance.choice([1, 1, 2, 4])):
            at = chance.randrange(len(words))
            words[at : at + chance.randrange(2)] = chance.choices(chance.choice([spare, words]), k=chance.randrange(2))
        translation = translate(text := " ".join(words))
        assert not check_flow(translation.flow).errors, text
        assert all(problem.line and problem.column and problem.message for problem in translation.problems), text
        refused += bool(translation.problems)
        assert all(each.word for each in LANGUAGE.suggest(text, chance.randrange(len(text))))
    assert 300 < refused < 1100


@pytest.mark.parametrize(
    ("marked", "offered", "withheld"),
    [
        ("SELECT ^ FROM T", {"v", "k", "COUNT", "DISTINCT"}, {"x"}),
        ("SELECT A.^ FROM S [ROWS 2] AS A, T", {"v", "x", "k"}, {"COUNT", "T"}),
        ("SELECT v FROM ^", {"S", "T", "P"}, {"v", "COUNT"}),
        ("SELECT v FROM S [^", {"ROWS", "SECONDS", "k"}, {"COUNT"}),
        ("SELECT v AS ^", set(), {"v", "COUNT"}),
        ("REGISTER STREAM A (v ^", {"INTEGER"}, {"S"}),
    ],
)
def test_completion_offers_what_can_stand_there(marked, offered, withheld):
    text = STREAMS + marked
    words = {each.word for each in LANGUAGE.suggest(text.replace("^", ""), text.index("^"))}
    assert offered <= words
    assert not withheld & words


def played(folder, text, *options, times=(0,)):
    lines = [f'{{"at": {at}, "stream": "T", "row": [1, "a"]}}' for at in times] + ['{"at": 2}']
    app, events = written(folder / "app.cql", STREAMS + text), written(folder / "events.jsonl", "\n".join(lines))
    return headrace("run", app, "--events", events, "--format", "jsonl", *options)


@pytest.mark.parametrize(("heading", "options"), [("SET TICK 500 MILLISECONDS;", ()), ("", ("--tick", "0.5"))])
def test_now_and_rstream_follow_the_tick(tmp_path, heading, options):
    done = played(tmp_path, f"{heading} SELECT * FROM T [NOW]; RSTREAM(SELECT * FROM T [RANGE 1])", *options)
    changes = sorted((each["stream"], each["at"], each.get("sign")) for each in done.events)
    assert changes == [("Query1", 0, "+"), ("Query1", 0.5, "-"), ("Query2", 0, None), ("Query2", 0.5, None)]


def test_times_finer_than_the_tick_are_pointed_out(tmp_path):
    assert "finer than the tick" in played(tmp_path, "SELECT * FROM T [NOW]", times=(0.25,)).err


def test_time_running_backwards_is_a_rejected_row(tmp_path):
    done = played(tmp_path, "SELECT * FROM T", times=(1, 0))
    assert (done.status, len(done.rows)) == (1, 1)
    assert "time runs backwards" in done.err


def test_state_that_can_only_grow_is_flagged_once_and_in_place(tmp_path):
    done = headrace("check", written(tmp_path / "app.cql", STREAMS + "SELECT * FROM S [NOW], T"))
    assert (done.status, done.err.count("can only grow")) == (0, 1)
    assert "line 3, column 24" in done.err


SCRIPT = """# totals
table  : register stream R (name char(20), value integer);
source : R.dat

vquery : select name, value from R where value > 2;
vtable : register stream Big (name char(20), amount integer);
query  : select name, sum(amount) from Big [rows 5] group by name;
dest   : totals.txt
"""


def test_a_script_converts_with_its_sources_as_feeds(tmp_path):
    script, flow = written(tmp_path / "script", SCRIPT), tmp_path / "out" / "app.flow.yaml"
    written(tmp_path / "R.dat", "i,c20,i\n1,ann,7\n2,ann,1\n4,ann,3\n9\n")
    flow.parent.mkdir()
    assert headrace("convert", script, flow).status == 0
    assert load_flow(flow).layout.keys() == load_flow(flow).nodes.keys()
    events = headrace("run", flow, "--format", "jsonl").events
    assert [(each["stream"], each["at"], each["sign"], *each["row"].values()) for each in events] == [
        ("totals", 1, "+", "ann", 7),
        ("totals", 4, "-", "ann", 7),
        ("totals", 4, "+", "ann", 10),
    ]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("value > 2", "valu > 2", "line 5, column 42: no column `valu`"),
        ("source : R.dat", "", "line 5, column 1: expected `source : …`"),
        ("dest   : totals.txt", "", "line 7, column 1: a `query` line needs a `dest` line"),
        ("amount integer", "amount float", "line 6, column 26: `amount` of `Big` is FLOAT"),
        ("R where", "R [now] where", "line 6, column 26: `Big` is registered as a stream"),
    ],
)
def test_a_script_s_faults_are_placed_in_the_script(old, new, message):
    (problem,) = translate(SCRIPT.replace(old, new)).problems
    assert str(problem).startswith(message)


def test_the_manual_s_examples_are_sound():
    examples = re.findall(r"```sql\n(.*?)```", (ROOT / "docs" / "cql.md").read_text(encoding="utf-8"), re.DOTALL)
    assert check_flow(translate("".join(examples)).runnable()).outputs


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("k LIKE 'a%'", True),
        ("k LIKE 'a_[*]'", True),
        ("k LIKE 'a'", False),
        ("k LIKE '_.%'", True),
        ("k LIKE '.%'", False),
        ("k NOT LIKE '%*'", True),
        ("SUBSTRING(k, 1, 2)", "a."),
        ("SUBSTR(k, 3)", "[*]"),
        ("MOD(v, 4) + POWER(2, 3) + CEILING(x)", 13.0),
        ("GREATEST(v, 9) - LEAST(v, 9)", 2),
    ],
)
def test_the_spellings_of_sql(expression, value):
    assert answer(f"SELECT {expression} FROM S", (7, 1.5, "a.[*]")) == ([(value,)], [])


@pytest.mark.parametrize("engine", ["python", "native"])
def test_distinct_values_count_once_while_any_copy_is_in_the_window(engine):
    query = "RSTREAM(SELECT SUM(DISTINCT v), AVG(DISTINCT x), MAX(DISTINCT v), SUM(v) FROM S [ROWS 3 PRECEDING])"
    run = Run(flow_of(query), engine)
    for second, v in enumerate([2, 2, 5, None, 1]):
        run.app.send("S", (v, v and v / 2, "a"), time=second * 1_000_000)
    run.app.complete_tick()
    assert run.rows["Query1"] == [(2, 1.0, 2, 2), (2, 1.0, 2, 4), (7, 1.75, 5, 9), (7, 1.75, 5, 7), (6, 1.5, 5, 6)]
