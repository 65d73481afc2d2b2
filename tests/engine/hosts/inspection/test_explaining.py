import math
import random

import pytest

from headrace.flow.graph import Source
from headrace.hosts.inspection.explaining import describe_tuples
from headrace.languages import language_of
from headrace.values.problems import HeadraceError
from tests.engine.inspecting import TRADES, Inspected, two_dimensions

IN = "In: {type: input, schema: {k: string, v: int, t: int}}\n"
FIELDS = "group_by: {k: k}, fields: {n: count(), total: sum(v), low: min(v), last: lastval(v)}"


def told(run, index):
    return (explanation := run.explain(index)).sentence, explanation.numbers


def test_the_two_dimension_sample():
    run = two_dimensions()
    assert told(run, 1) == ("TimeDim closed [60, 120) when tuple 8 arrived with time 121.", [6, 7])
    assert told(run, 2) == ("CountDim closed [120, 180) when tuple 10 arrived, completing its count of 5.", [8, 9, 10])
    assert run.explain(2).summary == "It rests on tuples 8 to 10."


def random_dimension(chance):
    advance = chance.randint(1, 5)
    size = advance * chance.randint(1, 3) + chance.randint(0, 1)
    return chance.choice(
        [
            f"{{type: tuple, advance: {advance}, size: {size}, emit: {chance.randint(1, 9)}}}",
            f"{{type: tuple, advance: {advance}, size: {size}}}",
            f"{{type: field, field: t, advance: {advance}, size: {size}, lateness: {chance.randint(0, 3)}}}",
            f"{{type: field, field: t, size: {size}, per_group: true}}",
            f"{{type: time, advance: {advance}, size: {size}, partial: true}}",
            f"{{type: predicate, close: sum(v) > {20 * size}, timeout: 7}}",
        ]
    )


def random_flow(chance):
    if chance.random() < 0.6:
        dimensions = ", ".join(f"D{n}: {random_dimension(chance)}" for n in range(chance.choice([1, 1, 2])))
        nodes = f"Sums: {{type: aggregate, from: Some, dimensions: {{{dimensions}}}, {FIELDS}}}"
    else:
        by = chance.choice(["rows", "time", "field, field: t", "rows, partition_by: [v % 2]"])
        nodes = f"Recent: {{type: window, from: Some, by: {by}, size: {chance.randint(1, 12)}}}\n"
        nodes += f"Sums: {{type: relation_aggregate, from: Recent, {FIELDS}}}"
    return f"{IN}Some: {{type: filter, from: In, predicates: [v != 3]}}\n{nodes}\nOut: {{type: output, from: Sums}}"


@pytest.mark.parametrize("seed", range(60))
def test_an_aggregate_recomputed_from_the_tuples_named_gives_the_row(seed, monkeypatch):
    """With short stretches and spans, so that most explanations start from a snapshot and must look further back."""
    monkeypatch.setattr("headrace.hosts.inspection.history._STRETCH_ENTRIES", 16)
    monkeypatch.setattr("headrace.hosts.inspection.history._SNAPSHOT_SHARE", math.inf)
    monkeypatch.setattr("headrace.hosts.inspection.explaining.SPANS", (2, 8, 32, 128))
    chance, sent = random.Random(seed), []
    run = Inspected(random_flow(chance))
    for number in range(100):
        sent.append([chance.choice("abc"), chance.randint(0, 9), number // 2 - chance.choice([0, 0, 0, 4])])
        run.send(sent[-1], at=number // 3)
    run.driver.finish()
    assert run.rows
    for index in chance.sample(range(len(run.rows)), min(8, len(run.rows))):
        explanation = run.explain(index)
        assert explanation.lineage.complete
        (key,) = {sent[number - 1][0] for number in explanation.numbers}
        values = [sent[number - 1][1] for number in explanation.numbers]
        assert explanation.row.values == (key, len(values), sum(values), min(values), values[-1])


def test_through_a_filter_and_a_map():
    nodes = "Big: {type: filter, from: In, predicates: [v > 1]}\nTwice: {type: map, from: Big, fields: {v: v * 2}}\n"
    run = Inspected(f"{IN}{nodes}Out: {{type: output, from: Twice}}").send(["a", 1, 0], ["a", 2, 0])
    assert told(run, 0) == ("Tuple 2 came through Big and Twice from In.", [2])
    assert run.follow(1).endings == ["It stopped at Big (v > 1)."]
    assert run.follow(2).endings == ["It reached Out in 1 row."]
    assert [(hop.source.node, hop.values[1]) for hop in run.follow(2).hops] == [("In", 2), ("Big", 2), ("Twice", 4)]


def test_through_a_join_in_cql():
    text = """REGISTER STREAM A (k INTEGER); REGISTER STREAM B (k INTEGER);
    REGISTER QUERY Out AS ISTREAM (SELECT count(*) FROM A [RANGE 5 SECONDS], B [ROWS 2] WHERE A.k = B.k);"""
    run = Inspected(language_of(".cql").translate(text, "").runnable())
    for at, (stream, key) in enumerate([("A", 1), ("A", 2), ("B", 2), ("B", 1)]):
        run.send([key], stream=stream, at=at)
    run.driver.advance_to(20_000_000)
    explained = [run.explain(index) for index, row in enumerate(run.rows) if row[4] != (0,)]
    assert [(each.row.values, each.numbers) for each in explained] == [
        ((1,), [2, 3]),
        ((2,), [1, 2, 3, 4]),
        ((1,), [2, 3]),
    ]
    assert "when the clock reached 5 s and a row left" in explained[2].sentence


def test_through_a_pattern_in_siddhi():
    text = """define stream S (v int);
    from a=S[v == 1] -> every (b=S[v == 2] -> c=S[v == 3]) select c.v insert into Out;"""
    run = Inspected(language_of(".siddhi").translate(text, "").runnable()).send([1], [9], [2], [3], [2], [9], [3])
    assert [run.explain(index).numbers for index in range(2)] == [[1, 3, 4], [1, 5, 7]]
    assert run.explain(1).sentence.endswith("completed a match when tuple 7 arrived.")


def test_through_a_table_to_the_tuple_that_wrote_it():
    text = """define stream Put (k int, v int); define stream Ask (k int); define table T (k int, v int);
    from Put select k, v insert into T;
    from Ask join T on Ask.k == T.k select T.v insert into Out;"""
    run = Inspected(language_of(".siddhi").translate(text, "").runnable())
    run.send([1, 10], [2, 20], stream="Put").send([2], stream="Ask")
    assert run.explain(-1).numbers == [2, 3]


def test_through_a_gather_and_an_error_port():
    nodes = """Other: {type: input, schema: {k: string}}
Both: {type: gather, from: [In, Other], key: k, fields: {v: input1.v}}
Huge: {type: map, from: Both, error_port: true, fields: {x: v * 9223372036854775807}}
Out: {type: output, from: "Huge:2"}"""
    run = Inspected(IN + nodes).send(["a", 2, 0], ["b", 3, 0]).send(["b"], stream="Other")
    assert run.explain(0).summary == "It rests on tuples 2 and 3."


def test_an_operator_that_says_nothing_is_taken_to_rest_on_all_that_it_received(monkeypatch):
    monkeypatch.setattr("headrace.kernel.code.Code.rests_on", lambda *_: None)
    nodes = "All: {type: aggregate, from: In, dimensions: {D: {type: tuple, size: 2}}, fields: {n: count()}}\n"
    run = Inspected(f"{IN}{nodes}Out: {{type: output, from: All}}").send(*[["a", 1, 1]] * 5)
    assert run.explain(1).summary == "It may rest on any of what All had received: tuples 1 to 4."


def test_a_row_that_goes_back_further_than_is_looked_says_so(monkeypatch):
    monkeypatch.setattr("headrace.hosts.inspection.explaining.SPANS", (4, 8))
    nodes = "All: {type: aggregate, from: In, dimensions: {D: {type: tuple, size: 50}}, fields: {n: count()}}\n"
    run = Inspected(f"{IN}{nodes}Out: {{type: output, from: All}}").send(*[["a", 1, 1]] * 50)
    assert run.explain(0).summary == "It rests on tuples 43 to 50, and on earlier tuples that are too far back to list."


def test_a_tuple_that_is_held_late_or_unreadable():
    run = two_dimensions([*TRADES[:8], [9, "AMAT", 1, 3]])
    run.driver.refuse("TradesIn", "unreadable")
    waiting = "holds it in the open window [120, 180), waiting for 2 more tuples, or time reaching 180."
    assert run.follow(8).endings == [f"Aggregate2Dimensions {waiting}"]
    assert run.follow(9).endings[0].startswith("Aggregate2Dimensions rejected it: late")
    assert Source("ConvertTimeToSeconds") in run.follow(6).sources
    with pytest.raises(HeadraceError, match="never entered"):
        run.follow(10)


def test_the_timeline_has_lanes_dots_and_bars():
    run = two_dimensions([*TRADES[:8], [9, "IBM", 80, 130], [10, "IBM", 1, 3]])
    timeline = run.timeline("Aggregate2Dimensions")
    amat, ibm = timeline.lanes
    assert (amat.group, amat.entries.tolist(), ibm.late.tolist()) == ("AMAT", list(range(1, 9)), [False, True])
    assert [(timeline.show(bar.start), timeline.show(bar.end), bar.note) for bar in amat.bars] == [
        ("0", "41", "CountDim closed [0, 60)"),
        ("60", "120", "TimeDim closed [60, 120)"),
        ("120", "180", "waiting for 2 more tuples, or time reaching 180"),
    ]
    assert timeline.values_of(ibm.bars[0]).startswith("numberShares 1, averagePricePerShare 80")


def test_the_timeline_of_a_sliding_window_shows_fields_that_nothing_reads():
    nodes = "Recent: {type: window, from: In, by: time, size: 10, partition_by: [k]}\n"
    nodes += "Count: {type: relation_aggregate, from: Recent, fields: {n: count()}}\n"
    run = Inspected(f"{IN}{nodes}Out: {{type: output, from: Count}}")
    for at in (0, 6, 12):
        run.send(["a", at, 0], at=at)
    ((bar,),) = [lane.bars for lane in run.timeline("Recent").lanes]
    assert (bar.title, bar.note) == ("2 rows held", "the oldest leaves when the clock reaches 16")
    assert [(hop.sign, hop.values) for hop in run.follow(1).hops if hop.source.node == "Recent"][-1] == (
        -1,
        ("a", 0, 0),
    )


@pytest.mark.parametrize(
    ("numbers", "text"),
    [
        ([4], "tuple 4"),
        ([1, 3, 8, 9, 10], "tuples 1, 3 and 8 to 10"),
        (range(1, 2000, 2), "1,000 tuples between 1 and 1,999"),
    ],
)
def test_runs_of_tuples_are_put_briefly(numbers, text):
    assert describe_tuples(list(numbers)) == text
