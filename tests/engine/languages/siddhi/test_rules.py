"""The rules that no conformance case shows, and the faults of Siddhi that are not copied."""

import pytest

from headrace.operators.batch_window import batches
from tests.engine.languages.siddhi.running import LR, S, out, played, rows, started

A1, A2, A4, B2, B8 = ("a", 1), ("a", 2), ("a", 4), ("b", 2), ("b", 8)
TIMED = "define stream S (ts long, origin long, v int);"


def keyed(query):
    return f"{S} partition with (k of S) begin {query}; end"


def test_sliding_min_remembers_a_repeated_value():
    text = "from S#window.length(3) select min(v) as m insert into Out"
    assert out(S + text, *(("a", v) for v in (5, 3, 5, 9, 9)))[-1] == (5,)


def test_forever_outlasts_batches_and_emptied_groups():
    text = "from S#window.lengthBatch(1) select k, maxForever(v) as m group by k insert into Out"
    assert out(S + text, A4, B2, A1) == [A4, B2, A4]


def test_null_and_the_word_null_are_different_groups():
    assert out(S + "from S select count() as n group by k insert into Out", (None, 1), ("null", 1)) == [(1,), (1,)]


def test_every_key_has_its_own_batch_boundaries_through_silence():
    text = keyed("from S#window.timeBatch(10 sec) select k, currentTimeMillis() / 1000 as t insert into Out")
    assert out(text, 1, A1, 4, B2, 95, A1, B2, 200) == [("a", 11), ("b", 14), ("a", 101), ("b", 104)]


def test_a_boundary_at_the_start_time_counts_for_an_earlier_row():
    text = "from S#window.timeBatch(10 sec, 5000) select currentTimeMillis() as t insert into Out"
    assert out(S + text, 1, A1, 30) == [(5000,)]


def test_a_row_sent_by_a_timer_on_a_boundary_opens_the_next_batch():
    text = "define trigger T at every 1 sec; from T#window.timeBatch(3 sec) select count() as n insert into Out"
    assert out(text, 7) == [(3,), (3,)]


def test_a_row_sent_by_a_timer_does_not_meet_one_that_expires_just_then():
    text = "define trigger T at every 1 sec; from T#window.time(2 sec) select count() as n insert into Out"
    assert out(text, 4) == [(1,), (2,), (2,), (2,)]


def test_an_external_batch_may_start_from_an_attribute():
    text = "from S#window.externalTimeBatch(ts, 10, origin) select sum(v) as s insert into Out"
    assert out(TIMED + text, (7, 5, 1), (14, 0, 2), (15, 0, 4), (99, 0, 8)) == [(3,), (4,)]


def test_a_batch_that_timed_out_is_sent_again_only_if_it_grew():
    text = "from S#window.externalTimeBatch(ts, 10, 0, 5 sec) select v insert into Out"
    assert out(TIMED + text, (1, 0, 1), 6, (2, 0, 2), 30, (11, 0, 4), 34) == [(1,), (1,), (2,)]


def test_a_row_leaving_a_window_is_aged_from_then():
    text = """from S#window.time(5 sec) insert expired events into Gone;
              from Gone#window.time(5 sec) select eventTimestamp() as t insert expired events into Out"""
    assert out(S + text, 1, A1, 20) == [(11000,)]


def test_queries_that_meet_again_keep_their_order_and_their_steps():
    text = """from S#window.lengthBatch(2) insert into Mid;
              from Mid select sum(v) as v insert into Both;
              from Mid select convert(v, 'long') as v insert into Both;
              from Both select count() as n, v insert into Out"""
    run = played(S + text, A1, A2)
    assert rows(run, "Both") == [(3,), (1,), (2,)]
    assert rows(run) == [(1, 3), (3, 2)]


def test_timers_of_one_instant_fire_in_the_order_of_their_queries():
    text = "".join(
        f"from {stream}#window.time(1 sec) select {number} as n insert expired events into Out;"
        for number, stream in enumerate("LRL")
    )
    assert out(LR + text, ("R", A1), ("L", A1), 1) == [(0,), (1,), (2,)]


def test_a_later_query_may_feed_an_earlier_one():
    text = "define stream M (k string, v int); from M select sum(v) as s insert into Out; from S insert into M"
    run = played(S + text, A1, ("M", A2))
    assert rows(run) == [(1,), (3,)]
    assert rows(run, "M") == [A1, A2]


def test_a_stream_that_only_queries_fill_is_no_input():
    plan = started(S + "define stream Out (k string, v int); from S insert into Out").app.plan
    assert (list(plan.inputs), list(plan.outputs)) == (["S"], ["Out"])


def test_an_inner_stream_stays_within_its_key():
    text = keyed("from S select v * 2 as w insert into #M; from #M#window.length(2) select sum(w) as s insert into Out")
    assert out(text, A1, B8, A2, A4) == [(2,), (16,), (6,), (12,)]


def test_an_event_goes_to_every_range_that_accepts_it():
    text = """partition with (v > 0 as 'some' or v > 3 as 'many' of S)
              begin from S select count() as n insert into Out end"""
    assert out(S + text, A1, A4, ("a", 0)) == [(1,), (2,), (1,)]


def test_keys_of_different_types_meet_by_their_text():
    text = """partition with (k of L, b of R) begin
              from L#window.length(1) join R#window.length(1) select a, b insert into Out end"""
    assert out(LR + text, ("L", ("2", 7)), ("R", A1), ("R", A2)) == [(7, 2)]


def test_a_side_without_a_window_shows_each_result_twice_and_starts_afresh():
    text = "from L join R#window.length(3) on L.k == R.k select count() as n insert {} events into Out"
    events = ("R", A1), ("R", A2), ("L", A1), ("L", A1)
    assert out(LR + text.format("all"), *events) == [(2,), (0,), (2,), (0,)]
    assert out(LR + text.format("current"), *events) == [(2,), (2,)]


def test_an_eviction_and_its_arrival_give_separate_rows_in_a_join():
    text = "from L#window.length(1) join R#window.length(2) select sum(a) as s insert all events into Out"
    assert out(LR + text, ("R", A1), ("L", A2), ("L", A4)) == [(2,), (None,), (4,)]


def test_a_padded_row_is_never_taken_back():
    text = "from L#window.time(5 sec) left outer join R#window.time(1 sec) select a, b insert all events into Out"
    assert out(LR + text, ("L", A1), 1, ("R", A2), 9) == [(1, None), (1, 2), (1, 2), (1, None)]


def test_a_unidirectional_join_subtracts_only_what_it_added():
    text = "from L#window.length(1) unidirectional join R#window.length(9) select count() as n insert into Out"
    assert out(LR + text, ("L", A1), ("R", A1), ("L", A1), ("R", A1), ("L", A1)) == [(1,), (2,)]


def test_a_self_join_plays_its_left_side_first():
    text = "from S as p left outer join S#window.length(2) as q select p.v, q.v as w insert into Out"
    assert out(S + text, A1, A2) == [(1, None), (2, 1)]


@pytest.mark.parametrize(("window", "sums"), [("length(1)", [1, 3, 7, 15]), ("lengthBatch(2)", [3, 12])])
def test_readers_of_current_events_never_subtract_but_a_batch_resets_them(window, sums):
    text = f"""define window W (k string, v int) {window} output current events;
               from S insert into W; from W select sum(v) as s insert into Out"""
    assert out(S + text, A1, A2, A4, B8) == [(each,) for each in sums]


def test_a_named_window_is_up_to_date_before_its_readers_run():
    text = """define window W (k string, v int) length(2); from S insert into W;
              from W select max(v) as top insert into Tops;
              from Tops join W on v == top select k insert into Out"""
    assert out(S + text, A1, B8, A2) == [("a",), ("b",), ("b",)]


def test_first_of_every_one_event_passes_them_all():
    assert out(S + "from S output first every 1 events insert into Out", A1, A2) == [A1, A2]


def test_a_rate_groups_by_an_attribute_that_is_not_selected():
    text = "from S select v group by k output last every 3 events insert into Out"
    assert out(S + text, A1, B8, A2) == [(2,), (8,)]


@pytest.mark.parametrize(
    ("window", "expected"), [("", [("a", 5), B8] * 2), ("#window.time(5 sec)", [B8, ("a", 5), ("a", 4)])]
)
def test_a_snapshot_shows_each_group(window, expected):
    text = f"from S{window} select k, sum(v) as s group by k output snapshot every 4 sec insert into Out"
    assert out(S + text, A1, B8, 3.5, A4, 8) == expected


def test_rates_and_triggers_tick_from_the_start():
    run = started("define trigger Boot at 'start'; from Boot output every 4 sec insert into Out", at=1)
    run.app.advance(4_999_999)
    assert not rows(run)
    run.app.advance(5_000_000)
    assert rows(run) == [(1000,)]


@pytest.mark.parametrize(
    ("window", "last", "unfinished"),
    [
        ("timeBatch(1 min)", [(3,)], False),
        ("externalTimeBatch(ts, 1 min)", [(3,)], False),
        ("delay(1 min)", [(3,)], False),
        ("session(1 min)", [(None,)], False),
        ("lengthBatch(5)", [], True),
        ("time(1 min)", [], False),
    ],
)
def test_the_end_of_input(window, last, unfinished):
    run = played(TIMED + f"from S#window.{window} select sum(v) as s insert all events into Out", (1, 0, 1), (2, 0, 2))
    before = len(rows(run))
    assert bool(run.app.finish()) == unfinished
    assert rows(run)[before:] == last


@pytest.mark.parametrize("window", ["time(1 sec)", "timeBatch(1 sec)", "session(1 sec)", "delay(1 sec)"])
@pytest.mark.parametrize("rate", ["", "output first every 1 sec", "output last every 1 sec"])
def test_keys_that_fall_silent_are_forgotten(window, rate, monkeypatch):
    monkeypatch.setattr(batches, "IDLE_KEYS_KEPT", 4)
    items = "k" if window.startswith("delay") else "max(v) as m group by v"
    run = started(keyed(f"from S#window.{window} select {items} {rate} insert into Out"))

    def state_after(seconds):
        for second in seconds:
            run.app.send("S", (str(second), second), time=second * 1_000_000)
        return sum(len(column) for column in run.app.snapshot().values() if isinstance(column, list))

    assert 0 < state_after(range(50)) == state_after(range(50, 300))


def test_a_log_sink_logs(capsys):
    played(f"@sink(type='log', prefix='Seen') {S}", 1, ("a\nb", None))
    assert capsys.readouterr().err == "1970-01-01T00:00:01Z Seen: k='a\\nb', v=null\n"
