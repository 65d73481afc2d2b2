"""What recording costs, how soon an edit is replayed, and how soon a row is explained after a long feed.

Run it from the project's folder: python -m benchmarks.inspection
"""

import os
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager

import pyarrow as pa
from PySide6.QtCore import QEventLoop
from PySide6.QtWidgets import QApplication

from benchmarks.market import trades
from benchmarks.workloads import best_seconds, trades_flow
from headrace.flow.checking import check_flow
from headrace.flow.feeds import Feed
from headrace.flow.plan import Plan
from headrace.hosts.driving import Driver
from headrace.hosts.feeds import open_table
from headrace.hosts.inspection.explaining import explain
from headrace.hosts.inspection.history import History
from headrace.hosts.inspection.replaying import Replayer
from headrace.hosts.inspection.timeline import timeline_of
from headrace.hosts.playing import Player
from headrace.runtime.batches import Emitted
from headrace_studio.running.session import Session

HISTORY, FEED, WINDOW = 10_000, 5_000_000, 100_000
AGGREGATE = """
  Result:
    type: aggregate
    from: In
    dimensions: {{D: {{type: field, field: time, advance: {advance}, size: {size}}}}}
    {groups}
    fields: {{trades: count(), mean: avg(price)}}"""
BY_SYMBOL = "group_by: {symbol: symbol}"
SLIDING = """
  Recent: {{type: window, from: In, by: field, field: time, size: 100}}
  Means: {{type: relation_aggregate, from: Recent, {groups} fields: {{mean: avg(price)}}}}
  Result: {{type: to_stream, from: Means}}"""
LONG_WINDOWS = {  # a hundred seconds are 100,000 trades
    "tumbling, one group": AGGREGATE.format(advance=100, size=100, groups=""),
    "tumbling, 1,000 groups": AGGREGATE.format(advance=100, size=100, groups=BY_SYMBOL),
    "overlapping, one group": AGGREGATE.format(advance=10, size=100, groups=""),
    "sliding, one group": SLIDING.format(groups=""),
    "sliding, 1,000 groups": SLIDING.format(groups=f"{BY_SYMBOL},"),
}


@contextmanager
def timed(times: list[str]) -> Iterator[None]:
    wall, processor = time.perf_counter(), time.process_time()
    yield
    times.append(f"{1000 * (time.perf_counter() - wall):.0f} ms ({1000 * (time.process_time() - processor):.0f} CPU)")


def plan_of(nodes: str) -> Plan:
    return check_flow(trades_flow(nodes)).runnable()


def replay_after_an_edit(sizes: Sequence[int], groups: str) -> None:
    """From the edited plan to the marked rows in the window's hands, through the studio's own session."""
    plans = [plan_of(AGGREGATE.format(advance=size, size=size, groups=groups)) for size in sizes]
    session, loop, seconds, reruns = Session(), QEventLoop(), [], []
    session.start(plans[0])
    for row in trades(HISTORY).to_pylist():
        session.send("In", [str(row["seqnum"]), row["symbol"], str(row["price"]), str(row["time"].timestamp())])
    while session.busy:
        time.sleep(0.01)
    session.replayed.connect(reruns.append)
    session.replayed.connect(loop.quit)
    for plan in plans[1:]:
        with timed(seconds):
            session.rerun(plan)
            loop.exec()
    session.close()
    assert all(rerun.history.recording.entries == HISTORY for rerun in reruns)
    marked = max(len(rerun.differences) for rerun in reruns)
    print(f"  {'1,000 groups' if groups else 'one group':<24}{', '.join(seconds)}, marking up to {marked:,} rows")


def feed(plan: Plan, table: pa.Table, recorded: bool) -> tuple[float, History | None, tuple[str, int, int]]:
    """The seconds taken, the history, and the stamps of the last row out."""
    last: list[Emitted] = []

    def keep(outputs: Sequence[Emitted]) -> None:
        last[:] = outputs

    with Driver(plan, keep, lambda _: None, virtual=True, engine="native") as driver:
        history = History(driver.app) if recorded else None
        began = time.perf_counter()
        with closing(Player([open_table("In", plan.inputs["In"], table, Feed())])) as player:
            while player.play(driver, 0.02) is not None:
                pass
        return time.perf_counter() - began, history, ("Out", int(last[0].entries[-1]), int(last[0].order[-1]))


def explain_after_a_feed(name: str, plan: Plan, table: pa.Table) -> None:
    plain = min(feed(plan, table, False)[0] for _ in range(2))
    recorded, history, stamps = min((feed(plan, table, True) for _ in range(2)), key=lambda run: run[0])
    assert history
    with closing(Replayer(plan)) as replayer:
        replayer.prepare(recording := history.recording, wait=True)  # the studio does this while the feed plays
        with timed(taken := list[str]()):
            explanation = explain(replayer, recording, *stamps)
        drawn = best_seconds(
            lambda: timeline_of(explanation.trace, explanation.windows[0], explanation.lineage.rows), 1
        )
    assert explanation.lineage.complete
    print(
        f"  {name:<24}{taken[0]} for {len(explanation.inputs):>7,} tuples; its timeline "
        f"{drawn:.2f} s; the feed took {plain:.2f} s, or {recorded:.2f} s recorded"
    )


def main() -> None:
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    QApplication.instance() or QApplication([])
    print(f"{HISTORY:,} tuples replayed after each of four edits")
    for groups in ("", BY_SYMBOL):
        replay_after_an_edit([2, 3, 4, 5, 2], groups)
    print(f"The last row explained after {FEED:,} rows, with windows that span {WINDOW:,}")
    table = trades(FEED)
    for name, nodes in LONG_WINDOWS.items():
        explain_after_a_feed(name, plan_of(nodes), table)


if __name__ == "__main__":
    main()
