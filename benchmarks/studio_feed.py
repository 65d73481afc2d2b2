"""The studio with a large file playing flat out, a chart and two monitors open, against `headrace run`.

    python benchmarks/studio_feed.py [ROWS] [WORKLOAD]...

`headrace run` records to the null device. Its time on a file of one row is taken off, so that starting Python does not
flatter the studio. Both find the compiled kernel in the cache. Delay is how late a 5 ms timer in the window fires.
Other programs lengthen all of that, so the same is also given in processor time, which they do not.
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import median

import numpy as np
import psutil
import pyarrow.csv
from market import trades
from numpy.typing import NDArray
from PySide6.QtCore import QEventLoop, Qt, QTimer
from workloads import WORKLOADS, best_seconds, trades_flow

from headrace.flow.feeds import Feed
from headrace.flow.file import save_flow
from headrace.hosts.monitoring import Property
from headrace.hosts.playing import FLAT_OUT
from headrace.runtime.anatomy import Component, Kind
from headrace.values.times import SECOND
from headrace_studio import open_window

BEAT = 0.005  # seconds
REPEATS = 3
LOOPED_SECONDS = 10
Delays = list[tuple[float, float]]  # how late each beat was, and how long the window had worked since the last


def beats_until(done: Callable[[], object]) -> Delays:
    loop, timer = QEventLoop(), QTimer(interval=round(1000 * BEAT), timerType=Qt.TimerType.PreciseTimer)
    beats = [(time.perf_counter(), time.thread_time())]

    def beat() -> None:
        beats.append((time.perf_counter(), time.thread_time()))
        if done():
            loop.quit()

    timer.timeout.connect(beat)
    timer.start()
    loop.exec()
    timer.stop()
    return [(max(0, passed - BEAT), worked) for passed, worked in np.diff(beats, axis=0)]


def beats_for(seconds: float) -> Delays:
    end = time.monotonic() + seconds
    return beats_until(lambda: time.monotonic() > end)


def cost_of(work: Callable[[], object]) -> NDArray[np.float64]:
    """Seconds on the clock, and seconds of processor time."""
    began, used = time.perf_counter(), sum(os.times()[:4])
    work()
    return np.array([time.perf_counter() - began, sum(os.times()[:4]) - used])


def command_cost(app: Path, data: Path, *more: str) -> NDArray[np.float64]:
    command = [Path(sys.executable).with_name("headrace"), "run", app, "--input", f"In={data}", *more]
    run = partial(subprocess.run, [*command, "--output", f"Out={os.devnull}"], check=True)
    return np.min([cost_of(run) for _ in range(REPEATS)], axis=0)


class Studio:
    def __init__(self, app: Path, monitored: str = "Result", feed: Feed | None = None) -> None:
        self.window = window = open_window(app)
        window.resize(1280, 720)
        self.feeds, self.session = window.panes.feeds, window.session
        self.delays: Delays = []
        if feed:
            self.feeds.bind("In", feed)
        window.panes.docks.bring_up("Chart")
        inspector = window.panes.inspection.inspector
        inspector.add(Component(Kind.OPERATOR, "In"), Property.RATE, 2 * SECOND)
        inspector.add(Component(Kind.OPERATOR, monitored), Property.SELECTIVITY, 2 * SECOND)
        self.feeds.set_pace("In", FLAT_OUT)
        beats_for(0.5)

    def play(self) -> None:
        """From the click to the last row."""
        self.feeds.play_all()
        self.delays += beats_until(lambda: self.feeds.player("In").done)

    def loop(self) -> list[float]:
        """Megabytes in use each second."""
        self.feeds.bind("In", replace(self.feeds.bound["In"], loop=True))
        self.feeds.play_all()
        memory = []
        for _ in range(LOOPED_SECONDS):
            self.delays += beats_for(1)
            memory.append(psutil.Process().memory_info().rss / 1e6)
        return memory

    def stop_seconds(self) -> float:
        self.feeds.play_all()
        beats_for(0.7)
        return best_seconds(self.session.stop, repeats=1)

    def close(self) -> None:
        self.window.tab.document.undo_stack.setClean()
        self.window.close()


def measure(workload: str, folder: Path, rows: int) -> None:
    app = folder / f"{workload}.flow.yaml"
    save_flow(trades_flow(WORKLOADS[workload]).with_feed("In", Feed(file="trades.csv")), app)
    starting = command_cost(app, folder / "one.csv")
    command = command_cost(app, folder / "trades.csv", "--engine", "native") - starting
    studio = Studio(app)
    studio.play()
    beats_for(0.5)
    studio.delays.clear()
    cost = np.min([cost_of(studio.play) for _ in range(REPEATS)], axis=0)
    beats_for(0.5)
    assert studio.session.counts["In", 1] == rows
    assert studio.window.panes.chart.plot.isVisible()
    memory, played = studio.loop(), studio.session.counts["In", 1]
    stop = max(studio.stop_seconds() for _ in range(REPEATS))
    studio.close()
    (share, share_by_work), half = command / cost, len(memory) // 2
    (delay, work), longest = 1000 * np.percentile(studio.delays, 99, axis=0), 1000 * max(studio.delays)[0]
    print(f"{workload}: {rows / cost[0] / 1e6:.1f}M rows/s, with a load of {psutil.getloadavg()[0]:.1f}")
    print(f"  {share:.0%} of the throughput of `headrace run` ({share_by_work:.0%} by processor time)")
    print(f"  delay {delay:.0f} ms at the 99th percentile ({work:.0f} ms of processor time), {longest:.0f} ms at most")
    print(f"  Stop {1000 * stop:.0f} ms at most")
    print(f"  memory {median(memory[:half]):.0f} MB, then {median(memory[half:]):.0f} MB, over {played:,} rows")


def main() -> None:
    rows = int(sys.argv[1]) if sys.argv[1:] else 5_000_000
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        os.environ["HEADRACE_STUDIO_HOME"] = name
        if not os.environ.get("DISPLAY") and sys.platform == "linux":
            os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
        for file, count in ("trades.csv", rows), ("one.csv", 1):
            pyarrow.csv.write_csv(trades(count), folder / file)
        for workload in sys.argv[2:] or WORKLOADS:
            measure(workload, folder, rows)


if __name__ == "__main__":
    main()
