"""The three workloads that the benchmarks share.

filter: price > 50, then price * 2. tumbling: the count and mean of each symbol in each minute. sliding: the mean of
each symbol's last 60 seconds, on every trade.
"""

import time
from collections.abc import Callable
from datetime import UTC
from typing import Any

import pyarrow as pa

from headrace.flow.file import parse_flow
from headrace.flow.graph import Flow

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


def as_dicts(table: pa.Table) -> list[dict[str, Any]]:
    """With the standard library's times, where Arrow would take pandas' or pytz's."""
    rows = table.drop_columns("time").append_column("time", table["time"].cast(pa.timestamp("us"))).to_pylist()
    return [row | {"time": row["time"].replace(tzinfo=UTC)} for row in rows]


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
