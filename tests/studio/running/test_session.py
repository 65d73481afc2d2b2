import itertools
import threading
import time

import pyarrow as pa
import pytest

from headrace.connectors.rows import BadRow
from headrace.flow.graph import Source
from headrace.hosts.durable.ledger import Ledger
from headrace.runtime.batches import Batch
from headrace.values.problems import HeadraceError
from headrace.values.times import SECOND
from tests.studio.flows import plan_of, player_of, settle, wait_until

NUMBERS = "In: {type: input, schema: {n: long}}"
RUNNING_TOTAL = (
    NUMBERS,
    "Total: {type: aggregate, from: In, dimensions: {All: {type: tuple, emit: 1}}, fields: {total: sum(n)}}",
    "Large: {type: filter, from: Total, predicates: [total < 0], unmatched: true}",
    "Out: {type: output, from: Large}",
)


def timed(size, source=NUMBERS):
    window = f"{{type: time, advance: {size}, size: {size}}}"
    counted = f"Each: {{type: aggregate, from: In, dimensions: {{T: {window}}}, fields: {{rows: count()}}}}"
    return plan_of(source, counted, "Out: {type: output, from: Each}")


def numbers(count):
    return Batch({"In": pa.record_batch({"n": pa.array(range(1, count + 1), pa.int64())})})


@pytest.fixture
def rows(session):
    seen = []
    session.arrived.connect(lambda arrivals: seen.extend(row.values for row in arrivals.rows))
    return seen


@pytest.mark.parametrize(("nodes", "cause"), [((), "needs an Input"), (("In: {type: input}",), "at least one field")])
def test_a_flow_that_cannot_run_is_refused(session, nodes, cause):
    with pytest.raises(HeadraceError, match=cause):
        session.start(plan_of(*nodes))
    assert not session.running


def test_counts_outlast_stop_and_no_thread_does(session):
    before = threading.enumerate()
    session.start(plan_of(*RUNNING_TOTAL))
    session.send("In", ["5"])
    settle(session)
    session.stop()
    assert session.counts == {("In", 1): 1, ("Total", 1): 1, ("Large", 1): 0, ("Large", 2): 1}
    assert threading.enumerate() == before
    with pytest.raises(HeadraceError, match="not running"):
        session.send("In", ["5"])


def test_stop_ends_an_endless_feed(session):
    before = threading.enumerate()
    session.start(plan_of(*RUNNING_TOTAL))
    session.play(player_of(itertools.repeat(numbers(1000))))
    wait_until(lambda: session.counts["In", 1])
    session.stop()
    assert threading.enumerate() == before


def test_the_wall_clock_closes_a_window_unprompted(session, rows):
    session.start(timed("50 ms"))
    session.send("In", ["1"])
    wait_until(lambda: rows)
    assert (session.virtual, rows) == (False, [(1,)])


def test_advancing_leaves_the_wall_clock(session, rows):
    session.start(timed("24 h"))
    session.send("In", ["1"])
    session.advance_to_next_timer()
    settle(session)
    assert (session.virtual, rows, session.now % (86_400 * SECOND)) == (True, [(1,)], 0)
    with pytest.raises(ValueError, match="9999"):
        session.advance(9000 * 365 * 86_400 * SECOND)


def test_a_time_field_drives_a_virtual_clock_that_never_goes_back(session, rows):
    rejected = []
    session.arrived.connect(lambda arrivals: rejected.extend(arrivals.rejections))
    session.start(timed(60, "In: {type: input, schema: {at: timestamp}, time_field: at}"))
    for at in ("10", "20", "70", "5"):
        session.send("In", [at])
    with pytest.raises(BadRow, match="cannot be null"):
        session.send("In", [""])
    settle(session)
    assert (session.now, rows) == (70 * SECOND, [(2,)])
    assert ["backwards" in each.cause for each in rejected] == [True]


def test_a_fault_while_playing_stops_the_run_and_is_told(session):
    def feed():
        yield numbers(3)
        raise HeadraceError("the file has gone")

    failures = []
    session.failed.connect(failures.append)
    session.start(plan_of(*RUNNING_TOTAL))
    session.play(player_of(feed()))
    wait_until(lambda: failures)
    assert (failures, session.running) == (["the file has gone"], False)


@pytest.mark.parametrize("count", [3, 4500])
def test_any_wire_shows_its_latest_rows(session, count):
    session.start(plan_of(*RUNNING_TOTAL))
    assert session.recent(Source("Total")) == []
    for n in range(1, count + 1):
        session.send("In", [str(n)])
    settle(session)
    totals = [(total,) for total in itertools.accumulate(range(1, count + 1))][-100:]
    assert [row.values for row in session.recent(Source("Large", 2))] == totals
    assert session.recent(Source("Large", 1)) == session.recent(Source("Gone")) == []


@pytest.mark.parametrize("native", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_a_wire_shows_the_end_of_a_large_feed(session, native):
    session.start(plan_of(*RUNNING_TOTAL))
    if native:
        session._do(lambda driver: driver.app.tiers.go_native())
    session.play(player_of([numbers(15_000)]))
    settle(session)
    assert session.recent(Source("Total"))[-1].values == (15_000 * 15_001 // 2,)


def test_a_fault_is_told_even_if_stop_comes_before_the_next_poll(session):
    def feed():
        yield numbers(3)
        raise HeadraceError("the file has gone")

    failures = []
    session.failed.connect(failures.append)
    session.start(plan_of(*RUNNING_TOTAL))
    session.play(player_of(feed()))
    session._worker.join()
    session.stop()
    assert failures == ["the file has gone"]


def test_a_feed_into_a_table_is_not_cut_down_to_a_commit_for_each_row(session, monkeypatch):
    commits, commit = [], Ledger.commit

    def slowly(*arguments):
        commits.append(time.sleep(0.005))
        commit(*arguments)

    monkeypatch.setattr(Ledger, "commit", slowly)
    session.start(
        plan_of(NUMBERS, "Kept: {type: table_output, from: Held}", "Held: {type: window, from: In, by: rows, size: 5}")
    )
    session.play(player_of([numbers(1000)]))
    settle(session)
    assert (session.counts["In", 1], len(commits) < 200) == (1000, True)
