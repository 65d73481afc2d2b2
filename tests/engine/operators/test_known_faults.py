"""Faults that users of other engines have reported, each with the right result. Those of CSV are with the readers."""

import math

import pytest

from headrace.values.cells import read_value, to_text
from headrace.values.types import TIMESTAMP
from tests.engine.harness import Run, both_tiers, same

SECOND = 1_000_000
TEN = "type: field, field: t, advance: 10, size: 10"


def windows(dimension=TEN, result="sum(v)", engine="python", more="", t="long"):
    flow = f"""
        In: {{type: input, schema: {{k: string, t: {t}, v: double}}}}
        Op: {{type: aggregate, from: In, dimensions: {{D: {{{dimension}}}}}, fields: {{r: "{result}"}}{more}}}
        Out: {{type: output, from: Op}}
    """
    return Run(flow + ("    Late: {type: output, from: 'Op:2'}" if "late_port" in more else ""), engine)


def keyed(dimension=TEN, **settings):
    return windows(dimension, more=", group_by: {k: k}", **settings)


def at(*times):
    return [("A", time, 1.0) for time in times]


def ended(run):
    run.app.finish()
    return [row if len(row) > 1 else row[0] for row in run.out]


def moment(text):
    return read_value(text, TIMESTAMP)


def test_the_last_window_closes_at_the_end_of_input():
    assert ended(windows().send(("A", 1, 2.0), ("A", 4, 3.0), ("A", 12, 7.0))) == [5, 7]


def test_the_clock_closes_a_quiet_stream_once():
    run = windows("type: time, advance: 10, size: 10", "count()")
    run.app.send("In", ("A", 0, 1.0), time=SECOND)
    run.app.advance(10 * SECOND)
    assert run.out == [(1,)]
    run.app.advance(100 * SECOND)
    assert run.out == [(1,)]


def test_one_key_closes_the_window_of_an_idle_one():
    assert keyed().send(("A", 1, 4.0), ("B", 2, 1.0), ("B", 15, 1.0)).out == [("A", 4), ("B", 1)]


def test_a_full_count_window_does_not_wait():
    assert windows("type: tuple, advance: 2, size: 2").send(("A", 0, 5.0), ("A", 0, 6.0)).out == [(11,)]


def test_an_old_file_replays_by_its_own_times():
    run = windows("type: field, field: t, advance: 1 min, size: 1 min", "count()", t="timestamp")
    assert ended(run.send(*at(*(moment(f"2001-01-01 00:{t}") for t in ("00:05", "00:50", "01:10"))))) == [2, 1]


@both_tiers
def test_empty_windows_come_out_only_on_request(engine):
    assert ended(windows(TEN, "count()").send(*at(1, 25))) == [1, 1]
    assert ended(windows(f"{TEN}, empty_windows: true", "count()", engine).send(*at(1, 25))) == [1, 0, 1]


@pytest.mark.parametrize(
    ("dimension", "expected"),
    [
        (TEN, [("A", 0), ("B", 10), ("A", 10), ("B", 20), ("A", 20), ("B", 30), ("A", 30)]),
        (f"{TEN}, per_group: true", [("A", 0), ("A", 10), ("A", 20), ("B", 10), ("A", 30)]),
    ],
)
def test_empty_windows_follow_each_group_from_its_first_tuple(dimension, expected):
    run = keyed(f"{dimension}, empty_windows: true", result="openval()").send(
        ("A", 1, 1.0), ("B", 12, 1.0), ("A", 35, 1.0)
    )
    assert sorted(ended(run)) == sorted(expected)


def test_empty_time_windows_go_on_through_a_silence():
    run = windows("type: time, advance: 5, size: 10, empty_windows: true", "count()").send(*at(0))
    run.app.advance(21 * SECOND)
    assert run.out == [(1,), (0,), (0,)]


def test_a_row_for_each_group_or_for_each_event():
    rows = ("A", 1, 1.0), ("A", 2, 2.0), ("B", 3, 5.0)
    assert ended(keyed().send(*rows)) == [("A", 3), ("B", 5)]
    assert keyed(TEN + "}, Each: {type: tuple, emit: 1").send(*rows).out == [("A", 1), ("A", 3), ("B", 5)]


def test_an_event_on_a_boundary_counts_once():
    assert ended(windows().send(("A", 0, 1.0), ("A", 10, 2.0), ("A", 20, 4.0))) == [1, 2, 4]


def test_no_result_leaves_before_the_lateness_has_passed():
    run = windows(f"{TEN}, lateness: 5", "count()").send(*at(2, 11, 8))
    assert run.out == []
    assert run.send(*at(15)).out == [(2,)]


@both_tiers
def test_a_late_event_goes_to_its_port_and_is_counted(engine):
    run = windows(TEN, "count()", engine, ", late_port: true").send(*at(2, 11, 8))
    assert (run.out, run.rows["Late"], run.rejections) == ([(1,)], at(8), [])
    assert run.app.statuses()["Op"].text.endswith("1 late")


@both_tiers
def test_a_jump_into_the_future_is_named_or_refused(engine):
    run = windows(TEN, "count()").send(*at(1, 9_000_000, 2, 3))
    assert ["reached 9000000, in a jump from 1" in cause for cause in run.causes] == [True, True]
    run = windows(f"{TEN}, max_jump: 3600", "count()", engine).send(*at(1, 9_000_000, 2, 3))
    assert (ended(run), run.causes) == ([3], ["t jumps from 1 to 9000000, further than D's `max_jump`"])


@pytest.mark.parametrize(("unit", "counts"), [("s", [2, 1]), ("ms", [3])])
def test_the_unit_of_an_epoch_number_is_declared(unit, counts):
    times = (read_value(number, TIMESTAMP, unit) for number in (1700000000, 1700000005, 1700000010))
    assert ended(windows(TEN, "count()", t="timestamp").send(*at(*times))) == counts


@both_tiers
def test_days_break_at_midnight_in_the_zone(engine):
    result = (
        "string(count()) + ' in ' + string(to_seconds(closeval() - openval()) / 3600) + ' h from ' + string(openval())"
    )
    run = windows("type: field, field: t, calendar: day, zone: Europe/Berlin", result, engine, t="timestamp")
    run.send(*at(*(moment(f"2024-{t}") for t in ("03-30 22:30", "03-30 23:30", "03-31 21:30", "03-31 22:30"))))
    assert ended(run) == [
        "1 in 24.0 h from 2024-03-29T23:00:00Z",
        "2 in 23.0 h from 2024-03-30T23:00:00Z",
        "1 in 24.0 h from 2024-03-31T22:00:00Z",
    ]


@pytest.mark.parametrize(
    ("unit", "starts"),
    [("week", ["02-26", "03-04", "03-11"]), ("month", ["02-01", "03-01"]), ("quarter", ["01-01"]), ("year", ["01-01"])],
)
def test_longer_periods_on_the_clock(unit, starts):
    run = windows(f"type: time, calendar: {unit}, empty_windows: true", "format_time(openval(), 'MM-dd')")
    for time in ("2024-02-29", "2024-03-11"):
        run.app.send("In", ("A", 0, 1.0), time=moment(time))
    assert ended(run) == starts


def test_windows_far_from_the_origin():
    run = windows("type: field, field: t, advance: 100 ms, size: 100 ms", "to_milliseconds(openval())", t="timestamp")
    assert ended(run.send(*at(1700000000050_000, 1700000000100_000))) == [1700000000000, 1700000000100]


def test_microseconds_keep_their_order():
    run = windows("type: tuple, size: 2", "withmax(t, k) + ' ' + string(min(t))", t="timestamp")
    assert run.send(("b", moment(1.000002), 0.0), ("a", moment(1.000001), 0.0)).out == [
        ("b 1970-01-01T00:00:01.000001Z",)
    ]
    assert moment(to_text(1_000_002, TIMESTAMP)) == 1_000_002


@pytest.mark.parametrize(
    ("function", "size", "values", "expected"),
    [
        ("sum", 2, [0.1, 0.2, 0.0, 0.0], [0.1, 0.1 + 0.2, 0.2, 0.0]),
        ("sum", 2, [1e17, 3.0, 3.0, 3.0], [1e17, 1e17, 6.0, 6.0]),
        (
            "avg",
            2,
            [2.0, math.nan, 4.0, 6.0, math.inf, 6.0, 8.0],
            [2.0, math.nan, math.nan, 5.0, math.inf, math.inf, 7.0],
        ),
        ("stdev", 3, [1000000001.0, 1000000002.0, 1000000003.0], [None, math.sqrt(0.5), 1.0]),
        ("min", 2, [7.0, None, None, 9.0], [7.0, 7.0, None, 9.0]),
    ],
)
def test_a_value_that_has_left_leaves_no_trace(function, size, values, expected):
    rows = [("A", 0, value) for value in values]
    over_relation = Run(f"""
        In: {{type: input, schema: {{k: string, t: long, v: double}}}}
        Last: {{type: window, from: In, by: rows, size: {size}}}
        Op: {{type: relation_aggregate, from: Last, fields: {{r: {function}(v), step: lastval(t)}}}}
        Each: {{type: to_stream, from: Op}}
        Out: {{type: output, from: Each}}
    """).send(*(("A", step, value) for step, value in enumerate(values)))
    aggregated = windows(f"type: tuple, advance: 1, size: {size}, partial: true", f"{function}(v)").send(*rows)
    for run in (aggregated, over_relation):
        assert same([row[0] for row in run.out], expected)
        assert run.out[-1][0] == expected[-1]


def test_keys_that_never_return_are_forgotten():
    run = keyed(result="count()")
    for second in range(2000):
        assert run.send((str(second), second, 1.0)).app.statuses()["Op"].held <= 10
    run.app.finish()
    assert run.app.statuses()["Op"].held == 0
