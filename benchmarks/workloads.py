"""The data and the three workloads that the benchmarks share, on Headrace and on csp.

filter: price > 50, then price * 2. tumbling: the count and mean of each symbol in each minute. sliding: the mean of
each symbol's last 60 seconds, on every trade.
"""

import time
from collections.abc import Callable, Iterator
from datetime import datetime, timedelta
from typing import Any

import numpy as np
import pyarrow as pa

from headrace.flow.file import parse_flow
from headrace.flow.graph import Flow

SYMBOLS = [f"S{number:04d}" for number in range(1000)]
WORKLOADS = {
    "filter": """
  Dear: {type: filter, from: In, predicates: [price > 50]}
  Result: {type: map, from: Dear, keep: [symbol], fields: {doubled: price * 2}}""",
    "tumbling": """
  Result:
    type: aggregate
    from: In
    dimensions: {Minute: {type: field, field: time, advance: 60, size: 60}}
    group_by: {symbol: symbol}
    fields: {trades: count(), mean: avg(price)}""",
    "sliding": """
  Recent: {type: window, from: In, by: field, field: time, size: 60}
  Result:
    type: relation_aggregate
    from: Recent
    group_by: {symbol: symbol}
    fields: {mean: avg(price)}
    emits: inserted""",
}


def trades(rows: int, seed: int = 1) -> pa.Table:
    """A thousand a second, over a thousand symbols."""
    random = np.random.default_rng(seed)
    columns = {
        "seqnum": np.arange(1, rows + 1),
        "symbol": pa.array(SYMBOLS).take(random.integers(0, len(SYMBOLS), rows)),
        "price": random.integers(100, 10_000, rows) / 100,
        "time": pa.array(np.arange(rows) * 1_000_000, pa.timestamp("ns", "UTC")),
    }
    return pa.table(columns)


def trades_flow(nodes: str) -> Flow:
    """From `In`, which takes trades, through nodes of which the last is `Result`, to `Out`."""
    source = "In: {type: input, schema: {seqnum: long, symbol: string, price: double, time: timestamp}}"
    return parse_flow(f"format: 1\nnodes:\n  {source}{nodes}\n  Out: {{type: output, from: Result}}\n")


def best_seconds(work: Callable[[], object], repeats: int = 3, clock: Callable[[], float] = time.perf_counter) -> float:
    def timed() -> float:
        began = clock()
        work()
        return clock() - began

    return min(timed() for _ in range(repeats))


def csp_rate(workload: str, table: pa.Table) -> tuple[float, int]:
    """Events a second, and rows out."""
    seconds, rows, _ = run_csp(workload, table)
    return len(table) / seconds, rows


def run_csp(workload: str, table: pa.Table, *, summing: bool = False) -> tuple[float, int, float]:
    """Seconds, rows out and their sum. csp has its best case: the keys are known ahead, and wiring is not timed."""
    import csp
    from csp.adapters.parquet import ParquetReader
    from csp.impl.wiring.runtime import build_graph

    minute, epoch = timedelta(minutes=1), datetime(1970, 1, 1)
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
        window: dict[str, Any] = {"interval": minute, "min_window": timedelta(0)}
        if workload == "tumbling":
            ends = [(minute * number - timedelta(microseconds=500), True) for number in range(1, minutes + 1)]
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

    span = {"starttime": epoch, "endtime": epoch + minute * minutes}
    built = build_graph(graph, **span)
    began = time.perf_counter()
    outputs = csp.run(built, **span)
    seconds = time.perf_counter() - began
    rows, total = (
        sum(ticks[-1][1] for name, ticks in outputs.items() if name.startswith(kind) and ticks)
        for kind in ("rows", "total")
    )
    return seconds, rows, total
