"""Metronome, and the operators that hold rows back, as a drawn flow uses them."""

import pytest

from tests.engine.harness import Run, problems_of

SECOND = 1_000_000
OUT = "Out: {type: output, from: It}"


def flow(settings):
    return f"In: {{type: input, schema: {{k: string, x: double}}}}\nIt: {{from: In, {settings}}}\n{OUT}"


@pytest.mark.parametrize(
    ("settings", "seconds"),
    [("every: 1.5", [2.5, 4]), ("every: 1, at_start: true, count: 3", [1, 2, 3]), ("at_start: true", [1])],
)
def test_a_metronome_counts_from_the_start_and_stops_with_the_input(settings, seconds):
    run = Run(f"It: {{type: metronome, {settings}}}\n{OUT}")
    run.app.start(SECOND)
    run.app.advance(5 * SECOND)
    run.app.finish()
    assert [row[0] / SECOND for row in run.out] == seconds


def test_a_batch_may_be_a_stretch_of_a_double():
    run = Run(flow("type: batch_window, by: field, field: x, size: 0.1, start: 0"))
    run.send(("a", 0.25), ("b", 0.29), ("c", None), ("d", 0.3))
    assert [row[0] for row in run.out] == ["a", "b"]
    assert run.causes == ["`x` is null, so the tuple has no place in a window"]
    assert run.app.statuses()["It"].text == "1 row in an open batch"


@pytest.mark.parametrize(
    "settings",
    [
        "type: batch_window, by: time, size: 3, partition_by: [k]",
        "type: session_window, gap: 3, partition_by: [k]",
        "type: sort_window, size: 2, order_by: {x: desc}",
        "type: delay, by: 3",
        "type: output_rate, rows: last, every: 3, group_by: [k]",
    ],
)
def test_a_snapshot_carries_what_is_held(settings):
    def play(run, seconds):
        for second in seconds:
            run.app.send("In", ("ab"[second % 2], second * 7.0 % 5), time=second * SECOND)
        return run

    whole, first, second = (
        play(Run(flow(settings)), range(1, 12)),
        play(Run(flow(settings)), range(1, 6)),
        Run(flow(settings)),
    )
    second.app.restore(first.app.snapshot())
    assert first.out + play(second, range(6, 12)).out == whole.out != []


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ("type: batch_window, by: rows", "size: a batch needs a size"),
        ("type: batch_window, by: field, field: x, size: 1, start_field: k", "no field of type double `k`"),
        ("type: session_window", "needs a gap"),
        ("type: sort_window, size: 2, order_by: {y: asc}", "no field `y`"),
        ("type: top, limit: -1", "must be zero or more"),
        ("type: delay", "say how long"),
        ("type: output_rate, rows: first", "say how often"),
        ("type: partition, keys: [k, x]", "of one type"),
        ("type: partition, keys: [k], field: x", "already has a field `x`"),
    ],
)
def test_what_is_refused(settings, cause):
    (problem,) = problems_of(flow(settings))
    assert cause in problem


def test_two_outputs_cannot_share_a_name():
    (problem,) = problems_of(flow("type: map") + "\nOther: {type: output, from: In, name: Out}")
    assert "another output is named `Out`" in problem
