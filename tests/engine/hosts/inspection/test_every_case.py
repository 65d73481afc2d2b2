"""Whatever operators a flow uses, tracing it changes nothing, and every row and tuple can be asked about."""

import pytest

from headrace.hosts.events import events_batch
from headrace.hosts.flow_tests.cases import load_case
from headrace.hosts.flow_tests.running import flow_of
from headrace.hosts.inspection.explaining import has_timeline, output_sources
from headrace.hosts.inspection.timeline import timeline_of
from tests.conformance.test_cases import CASES, name
from tests.engine.inspecting import Inspected

RUNNABLE = [path for path in CASES if "\nrejects:" not in path.read_text(encoding="utf-8")]


def played(path):
    case = load_case(path)
    run = Inspected(flow_of(case, path))
    run.driver.advance_to(0)
    run.driver.play(events_batch(run.driver, case.events, str), strict=True)
    run.driver.finish(keep_open=not case.ends)
    return run


def check_tracing(run):
    half = run.recording.entries // 2
    for after in (half, 0):
        trace = run.replayer.trace(run.recording, after, exactly=True)
        for output, source in output_sources(run.plan).items():
            tap = trace.on(source)
            traced = [(h.entry, h.sign, h.values) for h in trace.hops(tap.links[tap.links <= trace.last]) if h.sign]
            rows = [row[2:] for row in run.rows if row[1] == output and (row[2] > after or not after)]
            assert repr(traced) == repr(rows)
    return trace


@pytest.mark.parametrize("path", RUNNABLE, ids=name)
def test_on_the_python_tier(path):
    run = played(path)
    trace = check_tracing(run)
    for index in {0, len(run.rows) // 2, len(run.rows) - 1} if run.rows else ():
        explanation = run.explain(index)
        assert explanation.sentence.endswith(".")
        assert explanation.lineage.complete
        assert all(number <= explanation.row.entry for number in explanation.numbers)
        for number in sorted(set(explanation.numbers) - {0})[-1:] if not explanation.lineage.vague else ():
            assert explanation.row.source in run.follow(number).sources
    for node in (node for node in run.plan.stages if has_timeline(run.plan, node)):
        timeline = timeline_of(trace, node)
        assert all(
            bar.start <= bar.end and (bar.title or timeline.values_of(bar) or bar.note)
            for lane in timeline.lanes
            for bar in lane.bars
        )


@pytest.mark.slow
@pytest.mark.parametrize("path", RUNNABLE[::8], ids=name)
def test_on_the_native_tier(path, monkeypatch):
    monkeypatch.setenv("HEADRACE_BOUNDS_CHECK", "1")
    run = played(path)
    told = [(each.sentence, each.summary) for each in map(run.explain, range(min(len(run.rows), 8)))]
    monkeypatch.setattr("headrace.hosts.inspection.replaying.WORTH_COMPILING", 0)
    run.replayer.prepare(run.recording, wait=True)
    assert run.replayer.tier == "native"
    check_tracing(run)
    assert [(each.sentence, each.summary) for each in map(run.explain, range(len(told)))] == told
