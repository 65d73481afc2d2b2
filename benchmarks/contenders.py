"""One engine on one workload, for `rivals.py`. It also runs on the older Pythons that csp and Bytewax need.

Usage: python benchmarks/contenders.py ENGINE WORKLOAD ROWS [FILE]
"""

import json
import resource
import sys
import time
from collections import deque
from collections.abc import Callable, Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from market import SYMBOLS, trades

Outcome = tuple[float, int, float]  # seconds, rows out, and the sum of their last column
CHECKED_ROWS = 200_000
MINUTE = timedelta(minutes=1)


def read(source: pa.Table | Path) -> tuple[pa.Table, float]:
    """The rivals are given Arrow's own parser, on every core."""
    began = time.perf_counter()
    table = pyarrow.csv.read_csv(source) if isinstance(source, Path) else source
    return table, time.perf_counter() - began


def on_headrace(workload: str, source: pa.Table | Path) -> Outcome:
    from workloads import WORKLOADS, trades_flow

    import headrace

    began = time.perf_counter()
    out = headrace.run(trades_flow(WORKLOADS[workload]), {"In": source}, engine="native")["Out"]
    return time.perf_counter() - began, len(out), pc.sum(out.columns[-1]).as_py()


def on_csp(workload: str, source: pa.Table | Path) -> Outcome:
    """It has its best case: the keys are known ahead, and wiring is not timed."""
    import csp
    from csp.adapters.parquet import ParquetReader
    from csp.impl.wiring.runtime import build_graph

    table, reading = read(source)
    epoch, summing = datetime(1970, 1, 1), len(table) == CHECKED_ROWS
    minutes = len(table) // 60_000 + 1

    def one_table(start: datetime, end: datetime) -> Iterator[pa.Table]:
        yield table

    def results(reader: Any) -> Iterator[Any]:
        if workload == "filter":
            price = reader.subscribe_all(float, "price")
            dear = price > csp.const(50.0)
            csp.add_graph_output("symbol", csp.filter(dear, reader.subscribe_all(str, "symbol")), tick_count=1)
            yield csp.filter(dear, price) * csp.const(2.0)
            return
        window: dict[str, Any] = {"interval": MINUTE, "min_window": timedelta(0)}
        if workload == "tumbling":
            ends = [(MINUTE * number - timedelta(microseconds=500), True) for number in range(1, minutes + 1)]
            window["trigger"] = csp.curve(bool, ends)
        for symbol in SYMBOLS:
            price = reader.subscribe(symbol, float, "price")
            if workload == "tumbling":
                csp.add_graph_output(symbol, csp.stats.count(price, **window), tick_count=1)
            yield csp.drop_nans(csp.stats.mean(price, **window))

    @csp.graph
    def graph() -> None:
        key = None if workload == "filter" else "symbol"
        reader = ParquetReader(one_table, key, "time", binary_arrow=True, read_from_memory_tables=True)
        for number, result in enumerate(results(reader)):
            csp.add_graph_output(f"rows {number}", csp.count(result), tick_count=1)
            if summing:
                csp.add_graph_output(f"total {number}", csp.accum(result), tick_count=1)

    span = {"starttime": epoch, "endtime": epoch + MINUTE * minutes}
    built = build_graph(graph, **span)
    began = time.perf_counter()
    outputs = csp.run(built, **span)
    seconds = time.perf_counter() - began
    rows, total = (
        sum(ticks[-1][1] for name, ticks in outputs.items() if name.startswith(kind) and ticks)
        for kind in ("rows", "total")
    )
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


def measure(engine: str, workload: str, rows: int, file: str = "") -> None:
    run = ENGINES[engine]
    _, *result = run(workload, trades(CHECKED_ROWS))
    source = Path(file) if file else trades(rows)
    seconds = min(run(workload, source)[0] for _ in range(5))
    print(json.dumps([rows / seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024, *result]))


if __name__ == "__main__":
    measure(sys.argv[1], sys.argv[2], int(sys.argv[3]), *sys.argv[4:])
