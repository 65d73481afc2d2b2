import math
import random

import pytest

from headrace.flow.checking import check_flow
from headrace.flow.graph import Source
from headrace.hosts.driving import Driver
from headrace.hosts.inspection.entries import Entry, pack
from headrace.hosts.inspection.rerunning import rerun
from headrace.hosts.inspection.stepping import Place, next_break, steps_of
from headrace.samples import sample
from headrace.values.problems import HeadraceError
from tests.engine.command import headrace
from tests.engine.harness import flow_of
from tests.engine.inspecting import Inspected, stamped, two_dimensions

TIMED = """
In: {type: input, schema: {k: string, v: int}}
Sums:
  type: aggregate
  from: In
  dimensions: {D: {type: time, advance: 2, size: 5}}
  group_by: {k: k}
  fields: {s: sum(v)}
Out: {type: output, from: Sums}
"""


@pytest.fixture
def short_stretches(monkeypatch):
    monkeypatch.setattr("headrace.hosts.inspection.history._STRETCH_ENTRIES", 10)
    monkeypatch.setattr("headrace.hosts.inspection.history._SNAPSHOT_SHARE", math.inf)
    monkeypatch.setattr("headrace.hosts.inspection.spool._MOST_WAITING", 1)


def randomly_fed(seed, **options):
    chance, run, clock = random.Random(seed), Inspected(TIMED, **options), 0
    for _ in range(40):
        clock += chance.randint(0, 2)
        rows = [
            Entry(0, clock * 10**6, "In", (chance.choice("ab"), chance.randint(0, 9)))
            for _ in range(chance.randint(1, 7))
        ]
        match chance.randrange(3):
            case 0:
                run.driver.advance_to(clock * 10**6)
            case 1:
                run.send(rows[0].values, at=clock)
            case 2:
                run.driver.play(pack(run.plan, rows))
    return run


def replayed(recording, plan):
    rows = []
    with Driver(plan, lambda outputs: rows.extend(sorted(stamped(outputs))), print, virtual=True) as driver:
        for batch in rerun(recording, driver):
            driver.play(batch)
    return [row[4] for row in rows]


@pytest.mark.parametrize("seed", range(12))
def test_rewinding_then_going_forward_changes_nothing(seed, short_stretches):
    run = randomly_fed(seed)
    recording, live = run.recording, run.driver.app
    for entry in random.Random(seed).sample(range(recording.entries), 6):
        rows = []
        keep = lambda outputs, rows=rows: rows.extend(stamped(outputs))  # noqa: E731
        assert run.replayer.moment(recording.up_to(entry), None, keep, since=0).counts["In", 1] == entry
        onwards = run.replayer.trace(recording, entry, exactly=True)
        later = [hop.values for hop in onwards.hops(onwards.rows()) if hop.source.node == "Sums"]
        assert [row[4] for row in rows] + later == [row[4] for row in run.rows]
    end = run.replayer.moment(recording, None)
    assert (end.counts, end.statuses, end.now) == (live.counts(), live.statuses(), live.now)
    assert replayed(recording, run.plan) == [row[4] for row in run.rows]


def test_the_oldest_input_is_forgotten_and_the_latest_still_explained(short_stretches):
    run = randomly_fed(1, most_bytes=3000)
    assert 0 < run.recording.forgotten < run.recording.entries
    assert run.explain(-1).numbers
    with pytest.raises(HeadraceError, match="too far back"):
        run.explain(0)


def test_with_no_room_on_disk_the_flow_runs_on(short_stretches, monkeypatch, tmp_path):
    (tmp_path / "file").touch()
    monkeypatch.setenv("HEADRACE_CACHE", str(tmp_path / "file" / "cache"))
    run = randomly_fed(1)
    assert run.recording.forgotten
    assert run.replayer.moment(run.recording, None).counts == run.driver.app.counts()


def test_editing_and_deleting_entries(short_stretches):
    run = Inspected(TIMED)
    for at in range(25):
        run.send(["a", 1], at=at)
    third = list(run.recording.listed())[2]
    edited = run.recording.edited({3: third._replace(values=("b", 7)), 12: None})
    assert [entry.number for entry in edited.listed()] == list(range(1, 25))
    assert {("a", 4), ("b", 7)} <= set(replayed(edited, run.plan)) - set(replayed(run.recording, run.plan))


def test_a_history_is_refitted_to_inputs_that_have_changed():
    run = Inspected(TIMED).send(["a", 1], ["b", 2], at=1)
    changed = "Rows: {type: input, schema: {k: string, w: double, more: int}}\nOut: {type: output, from: Rows}"
    assert replayed(run.recording, check_flow(flow_of(changed))) == [("a", 1.0, None), ("b", 2.0, None)]


def test_saved_events_give_the_same_rows_from_a_terminal(tmp_path):
    two_dimensions().recording.save_events(path := tmp_path / "events.jsonl")
    done = headrace("run", sample("AggregateByDim").app, "--events", path)
    assert done.out.splitlines()[-2:] == ["AMAT,2,25.5,60,120,6,7", "AMAT,3,28,120,180,8,10"]


def test_steps_and_breakpoints():
    run, source = two_dimensions(), Source("Aggregate2Dimensions")
    steps = steps_of(run.replayer, run.recording, 8)
    assert [hop.source.node for hop in steps] == ["TradesIn", "Aggregate2Dimensions", "ConvertTimeToSeconds"]
    places = [Place(0, 0)]
    while place := next_break(
        run.replayer, run.recording, {source: "numberShares < 5", Source("TradesIn"): "seqnum == 8"}, places[-1]
    ):
        places.append(place)
    assert places[1:] == [(8, 0), (8, 1), (10, 1)]


def test_a_flow_that_is_not_inspected_has_nothing_of_tracing():
    program = two_dimensions().driver.app.program
    assert not any(word in text for text in program.source.values() for word in ("links", "origin"))
