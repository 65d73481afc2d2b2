"""Memory over a long life: each sample's feeds, looped, and cycles of open, Run, Stop and close in the studio.

Usage: python benchmarks/soak.py samples [EVENTS] [SAMPLE]...  |  python benchmarks/soak.py studio [CYCLES]
"""

import gc
import os
import sys
import tempfile
import threading
import time
from collections import Counter
from dataclasses import replace
from pathlib import Path

import psutil

from headrace.flow.checking import check_flow
from headrace.flow.feeds import Feed, Recipe
from headrace.flow.plan import Plan
from headrace.hosts.driving import Driver
from headrace.hosts.feeds import open_feed
from headrace.hosts.playing import Player
from headrace.languages import load_app
from headrace.operators.aggregate import Aggregate
from headrace.runtime.compilation import CompilerFailed
from headrace.samples import Sample, sample, samples


def resident() -> float:
    return psutil.Process().memory_info().rss / 2**20


def growth(readings: list[float]) -> str:
    fifth = max(1, len(readings) // 5)
    early, late = max(readings[:fifth]), max(readings[-fifth:])
    return f"{early:5.0f} MiB in the first fifth, {late:5.0f} in the last: {late / early:.2f}"


def endless(feed: Feed, plan: Plan, name: str, generated: bool) -> Feed:
    """A loop moves times on, but no other field that windows follow; so such a field is generated instead."""
    aggregates = (node.operator for node in plan.nodes.values() if isinstance(node.operator, Aggregate))
    followed = {dimension.field for each in aggregates for dimension in each.dimensions.values()}
    rising = [field for field, type_ in plan.inputs[name].types.items() if field in followed and type_.is_number]
    if rising or generated:
        return Feed(source="generator", rows=0, fields=dict.fromkeys(rising, Recipe(kind="sequence")))
    return replace(feed, loop=feed.source == "file", rows=0)


def soak(each: Sample, events: int, generated: bool = False) -> str:
    plan, rejected = check_flow(load_app(each.app, lambda _: None)), Counter[str]()
    try:
        driver = Driver(
            plan, lambda _: None, lambda r: rejected.update([r.node]), virtual=True, engine="native", stamps=False
        )
    except CompilerFailed as error:
        return str(error)
    with driver:
        looped = {name: endless(feed, plan, name, generated) for name, feed in plan.flow.feeds.items()}
        player = Player(
            [open_feed(n, plan.inputs[n], feed, each.app.parent, driver.needs_clock) for n, feed in looped.items()]
        )
        readings, began = [], time.process_time()
        while driver.app.entries < events and not player.done and rejected.total() < 10_000:
            player.play(driver, 0.02)
            readings.append(resident())
        player.close()
        played, seconds = driver.app.entries, time.process_time() - began
    if played < events and not (rejected or generated):
        return f"{soak(each, events, generated=True)}; generated, as its looped times reach the year 9999"
    late = f"; stopped, as {', '.join(rejected)} rejects the looped rows" if played < events and rejected else ""
    return f"{played:>12,} events at {played / seconds / 1e6:5.1f} M/s; {growth(readings)}{late}"


def cycle_studio(cycles: int, folder: Path) -> None:
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    os.environ["HEADRACE_STUDIO_HOME"] = str(folder)
    from PySide6.QtCore import QEvent, QEventLoop, QTimer
    from PySide6.QtGui import QAction
    from PySide6.QtWidgets import QApplication

    from headrace_studio import open_window

    application, readings = QApplication([]), []
    path = sample("AggregateByDim").copy_to(folder)
    for _ in range(cycles):
        window = open_window(path)
        for text in ("Run", "Stop"):
            next(action for action in window.findChildren(QAction) if action.text() == text).trigger()
            QTimer.singleShot(20, (loop := QEventLoop()).quit)
            loop.exec()
        window.close()
        window.deleteLater()
        del window
        application.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        gc.collect()
        readings.append(resident())
    left = f"{threading.active_count()} thread and {len(application.allWidgets())} widgets left"
    print(f"{cycles} cycles: {growth(readings)}; {left}")


if __name__ == "__main__":
    if sys.argv[1:2] == ["studio"]:
        with tempfile.TemporaryDirectory() as name:
            cycle_studio(int(sys.argv[2]) if sys.argv[2:] else 200, Path(name))
    else:
        for chosen in map(sample, sys.argv[3:]) if sys.argv[3:] else samples():
            print(f"{chosen.name:22}{soak(chosen, int(sys.argv[2]) if sys.argv[2:] else 100_000_000)}", flush=True)
