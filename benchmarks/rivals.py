"""Filter, tumbling and sliding on Headrace, csp, Bytewax and Polars, from memory and from a CSV file.

Usage: python benchmarks/rivals.py [ROWS]    (needs the `benchmarks` extra)

Each engine runs in a process of its own. Polars, on one thread, is a batch library: a ceiling rather than a peer.
"""

import json
import math
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections import deque
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from workloads import WORKLOADS, run_csp, trades, trades_flow

from headrace.flow.file import save_flow

Outcome = tuple[float, int, float]  # seconds, rows out, and the sum of their last column
CHECKED_ROWS = 200_000
BYTEWAX_ROWS = 300_000  # it is too slow to be given them all
MINUTE = timedelta(minutes=1)


def read(source: pa.Table | Path) -> tuple[pa.Table, float]:
    """The rivals are given Arrow's own parser, on every core."""
    began = time.perf_counter()
    table = pyarrow.csv.read_csv(source) if isinstance(source, Path) else source
    return table, time.perf_counter() - began


def on_headrace(workload: str, source: pa.Table | Path) -> Outcome:
    import headrace

    began = time.perf_counter()
    out = headrace.run(trades_flow(WORKLOADS[workload]), {"In": source}, engine="native")["Out"]
    return time.perf_counter() - began, len(out), pc.sum(out.columns[-1]).as_py()


def on_csp(workload: str, source: pa.Table | Path) -> Outcome:
    table, reading = read(source)
    seconds, rows, total = run_csp(workload, table, summing=len(table) == CHECKED_ROWS)
    return reading + seconds, rows, total


def on_polars(workload: str, source: pa.Table | Path) -> Outcome:
    import polars as pl

    frame = source if isinstance(source, Path) else pl.DataFrame(source)
    began = time.perf_counter()
    frame = (
        pl.read_csv(frame, schema_overrides={"time": pl.Datetime("ns", "UTC")}) if isinstance(frame, Path) else frame
    )
    price = pl.col("price")
    if workload == "filter":
        out = frame.filter(price > 50).select("symbol", price * 2)
    elif workload == "tumbling":
        out = frame.group_by("symbol", pl.col("time").dt.truncate("1m")).agg(pl.len(), price.mean())
    else:
        out = frame.select("symbol", price.rolling_mean_by("time", "60s").over("symbol"))
    return time.perf_counter() - began, len(out), out["price"].sum()


def _slide(state: Any, trade: tuple[datetime, float]) -> tuple[Any, float]:
    held, total = state or (deque(), 0.0)
    while held and held[0][0] <= trade[0] - MINUTE:
        total -= held.popleft()[1]
    held.append(trade)
    return (held, total + trade[1]), (total + trade[1]) / len(held)


def on_bytewax(workload: str, source: pa.Table | Path) -> Outcome:
    import bytewax.operators as op
    from bytewax.dataflow import Dataflow
    from bytewax.operators import windowing
    from bytewax.testing import TestingSink, TestingSource, run_main

    table, reading = read(source)
    began = time.perf_counter()
    times = table["time"].cast(pa.timestamp("us", "UTC")).to_pylist()
    events = list(zip(table["symbol"].to_pylist(), zip(times, table["price"].to_pylist(), strict=True), strict=True))
    reading += (time.perf_counter() - began) * isinstance(source, Path)  # from memory, it starts with Python objects
    flow, out, epoch = Dataflow("trades"), [], datetime(1970, 1, 1, tzinfo=UTC)
    stream = op.input("in", flow, TestingSource(events, batch_size=10_000))
    if workload == "filter":
        stream = op.flat_map_batch("dear", stream, lambda batch: [(key, p * 2) for key, (_, p) in batch if p > 50])
    elif workload == "tumbling":
        clock = windowing.EventClock(
            lambda trade: trade[0], timedelta(0), now_getter=lambda: epoch, to_system_utc=lambda _: None
        )
        windows = windowing.TumblingWindower(MINUTE, epoch)
        folding = (lambda: (0, 0.0), lambda held, trade: (held[0] + 1, held[1] + trade[1]), lambda a, _: a)
        sums = windowing.fold_window("minute", stream, clock, windows, *folding, ordered=False).down
        stream = op.map_value("mean", sums, lambda window: window[1][1] / window[1][0])
    else:
        stream = op.stateful_map("slide", stream, _slide)
    op.output("out", stream, TestingSink(out))
    began = time.perf_counter()
    run_main(flow)
    return reading + time.perf_counter() - began, len(out), sum(value for _, value in out)


ENGINES: dict[str, Callable[[str, Any], Outcome]] = {
    "Headrace": on_headrace,
    "csp": on_csp,
    "Bytewax": on_bytewax,
    "Polars": on_polars,
}


def measure(engine: str, workload: str, rows: int, file: str) -> None:
    """In the child."""
    run = ENGINES[engine]
    _, *result = run(workload, trades(CHECKED_ROWS))
    source = Path(file) if file else trades(rows)
    seconds = min(run(workload, source)[0] for _ in range(3))
    print(json.dumps([rows / seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024, *result]))


def child(*arguments: object, **environment: str) -> str:
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, env=os.environ | environment, stdout=subprocess.PIPE, text=True, check=True).stdout


def compare(workload: str, sizes: dict[str, int], folder: Path | None) -> None:
    results = {
        engine: json.loads(
            child(
                __file__,
                "measure",
                engine,
                workload,
                rows,
                folder / f"{rows}.csv" if folder else "",
                POLARS_MAX_THREADS="1",
            )
        )
        for engine, rows in sizes.items()
    }
    ours, _, our_rows, our_total = results["Headrace"]
    for engine, (rate, memory, rows, total) in results.items():
        if rows != our_rows or not math.isclose(total, our_total, rel_tol=1e-9):
            sys.exit(
                f"{engine} disagrees on {workload}: {rows} rows summing to {total}, not {our_rows} and {our_total}"
            )
        where = "CSV" if folder else "memory"
        print(f"{workload:9}{where:7}{engine:9}{rate / 1e6:9.2f}{ours / rate:12.1f}{memory:10.0f}", flush=True)


def starts(folder: Path, rows: int) -> None:
    save_flow(trades_flow(WORKLOADS["tumbling"]), flow := folder / "Tumbling.flow.yaml")
    for size, cache in ((10, "cold"), (rows, "cold"), (rows, "warm")):
        began = time.perf_counter()
        child(
            "-m", "headrace.cli", "run", flow, "--input", folder / f"{size}.csv", HEADRACE_CACHE=str(folder / "cache")
        )
        print(f"headrace run, tumbling, {size:,} rows, {cache} cache: {time.perf_counter() - began:.2f} s")


def main(rows: int) -> None:
    sizes = dict.fromkeys(ENGINES, rows) | {"Bytewax": min(rows, BYTEWAX_ROWS)}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for size in {10, *sizes.values()}:
            child(__file__, "write", size, folder / f"{size}.csv")  # a child's peak memory starts from its parent's
        print(f"{'':25}{'M rows/s':>9}{'Headrace is':>12}{'peak MiB':>10}")
        for source in (None, folder):
            for workload in WORKLOADS:
                compare(workload, sizes, source)
        starts(folder, rows)


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["measure", engine, workload, rows, file]:
            measure(engine, workload, int(rows), file)
        case ["write", rows, file]:
            pyarrow.csv.write_csv(trades(int(rows)), file, pyarrow.csv.WriteOptions(quoting_style="none"))
        case arguments:
            main(int(arguments[0]) if arguments else 5_000_000)
