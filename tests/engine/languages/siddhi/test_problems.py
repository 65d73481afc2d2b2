import random
import re
from pathlib import Path

import pytest
import yaml

from headrace.flow.checking import check_flow
from headrace.languages.siddhi import LANGUAGE
from tests.engine.languages.siddhi.running import S, out, problems

CASES = sorted((Path(__file__).parents[3] / "conformance" / "siddhi").glob("*.yaml"))
REFUSED = {
    "define aggregation A from S select k aggregate every sec": "`define aggregation` is not supported",
    "define function f[js] return int { return 1 }": "`define function` is not supported",
    "define trigger T at '0 0 9 15W * ?'": "does not fit a schedule's day",
    "define stream S (v int)": "`S` is already defined",
    "define stream T (v int, v int)": "two attributes named `v`",
    "@OnError(action='stream') define stream T (v int)": "`@OnError` is not supported",
    "from S insert into Out; define stream T (v int)": "before the first query",
    "from !S insert into Out": "fault streams",
    "from S#window.length(2)#log() insert into Out": "`#log` is not supported",
    "from S#window.frequent(2) insert into Out": "`frequent` is not supported",
    "from S#window.session(1 sec, k, 1 sec) insert into Out": "`session` does not support this argument",
    "from S#window.session(1 sec, v) insert into Out": "of type string",
    "from S#window.length(v) insert into Out": "needs a constant",
    "from S#window.time(5 ms) insert into Out": "found `ms`",
    "from S#window.time(1.5 sec) insert into Out": "found `1.5`",
    "from S#window.time(1 sec 1 min) insert into Out": "the largest first",
    "from S select geo:distance(v) as d insert into Out": "no function `geo:distance`",
    "from S select AVG(v) as d insert into Out": "did you mean `avg`",
    "from S select -v as w insert into Out": "write 0 - x",
    "from S select 3000000000 as w insert into Out": "end it with L",
    "from S select v + 1 insert into Out": "expected `as`",
    "from S select v as w, w + 1 as x insert into Out": "no attribute `w`",
    "from S select k having v > 1 insert into Out": "no attribute `v`",
    "from S select k order by v insert into Out": "no attribute `v`",
    "from S select v as w group by w insert into Out": "no attribute `w`",
    "from S select count(*) as n insert into Out": "`*` stands for every attribute",
    "from S select min(k) as n insert into Out": "`min` cannot take (`k` (string))",
    "from S select sum(avg(v)) as n insert into Out": "`avg` is an aggregator",
    "from S select coalesce(v, 1L) as n insert into Out": "all of one type",
    "from S select default(v, v) as n insert into Out": "default(x, constant)",
    "from S[not v > 3] insert into Out": "expected a condition",
    "from S[k < 'b'] insert into Out": "`<` cannot take `k` (string) and string",
    "from S[k + k == k] insert into Out": "use str:concat",
    "from S[v == null] insert into Out": "no attribute `null`",
    "define stream Out (k string, v long); from S insert into Out": "gives (k string, v int)",
    "define table T (v int); from T insert into Out": "`T` is a table",
    "from S insert into M; from M insert into S": "a loop is not supported",
    "from S insert into #M": "inside a partition",
    "from S join S insert into Out": "both sides are named `S`",
    "from S as a join S as b insert into Out": "two output attributes are named `k`",
    "define stream T (v int); partition with (k of S) begin from T insert into Out end": "add `... of T`",
    "from S[" + "(" * 500: "nested at most",
    "from S[" + "v > 1 or " * 500 + "true] insert into Out": "nested at most",
}


@pytest.mark.parametrize(("text", "cause"), REFUSED.items(), ids=lambda text: text[:50])
def test_refused_by_name_and_line(text, cause):
    (problem,) = problems(f"{S}\n{text}")
    assert problem.startswith("line 2, column")
    assert cause in problem


def test_a_faulty_query_costs_only_itself_and_is_reported_once():
    text = S + "from S select nope insert into M; from M insert into N; from S insert into Out"
    translation = LANGUAGE.translate(text, "")
    assert len(translation.problems) == 1
    assert list(check_flow(translation.flow).outputs) == ["Out"]


def test_a_long_row_of_logs_is_translated():
    assert not problems(S + "from S" + "#log()" * 1500 + " insert into Out")


def test_older_annotations_and_notices():
    text = """@Plan:name('Rooms')
        @Import('org.in:1.0.0') @source(type='kafka', topic.list='t', @map(type='json')) define stream S (v int);
        @Export('org.example.out:1.0.0') @sink(type='http') define stream Out (v int);
        from S insert into Out"""
    assert [problem.partition("warning: ")[2] for problem in problems(text)] == [
        "the kafka source is not connected: `S` is a plain input",
        "the http sink is not connected: `Out` is a plain output",
    ]
    assert LANGUAGE.translate(text, "").flow.description == "Rooms"
    assert out(text, (1,)) == [(1,)]


def test_keywords_serve_as_names():
    text = """define stream every (in int, not int, min int, then int);
              from every[in > 0] select not, min as select, sum(then) as if group by in insert into Out"""
    assert out(text, ("every", (1, 2, 3, 4))) == [(2, 3, 4)]


@pytest.mark.parametrize(
    ("typed", "word"),
    [
        ("from ", "S"),
        ("from S#window.", "timeBatch"),
        ("from S select ", "v"),
        ("from S as p select p.", "k"),
        ("from S[math:", "abs"),
    ],
)
def test_suggestions(typed, word):
    assert word in [each.word for each in LANGUAGE.suggest(S + typed, len(S + typed))]


def test_mangled_texts_give_a_flow_or_a_message_with_a_position():
    chance = random.Random(5)
    apps = [re.findall(r"\w+|\n|\S", yaml.safe_load(path.read_text(encoding="utf-8"))["app"]) for path in CASES]
    words = [*sorted({word for app in apps for word in app}), "\0", "é", "9" * 5000, "1e999", "/*", '"""', "0"]
    flows = 0
    for _ in range(1500):
        app = list(chance.choice(apps))
        for _ in range(chance.randint(1, 2)):
            start = chance.randrange(len(app))
            app[start : start + chance.randint(0, 2)] = chance.choices(
                chance.choice([words, app]), k=chance.randint(0, 1)
            )
        text = re.sub(r" ?([^\w\s]) ?", r"\1", " ".join(app))
        translation = LANGUAGE.translate(text, "")
        assert all(problem.line and problem.column for problem in translation.problems), text
        assert not check_flow(translation.flow).errors, text
        flows += all(problem.warning for problem in translation.problems)
        list(LANGUAGE.suggest(text, chance.randint(0, len(text))))
    assert flows > 100
