"""Awkward data and large flows through `headrace.run`, as ratios to the plain tumbling workload in the same run.

Usage: python benchmarks/wide.py [ROWS] [CASE]...
"""

import sys
import time
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from workloads import WORKLOADS, best_seconds, trades, trades_flow

import headrace
from headrace.flow.file import parse_flow
from headrace.flow.graph import Flow

RANDOM = np.random.default_rng(2)
Case = tuple[str, Callable[[], tuple[Flow, pa.Table]]]


def aggregate(dimension: str, fields: str = "{mean: avg(price)}") -> str:
    grouping = "group_by: {symbol: symbol}"
    return f"\n  Result: {{type: aggregate, from: In, dimensions: {{{dimension}}}, {grouping}, fields: {fields}}}"


def mapping(expression: str) -> str:
    return f'\n  Result: {{type: map, from: In, keep: none, fields: {{r: "{expression}"}}}}'


def keyed(table: pa.Table, keys: np.ndarray, prefix: str = "") -> pa.Table:
    return table.set_column(1, "symbol", pc.binary_join_element_wise(prefix, pa.array(keys).cast(pa.string()), ""))


def with_nulls(table: pa.Table) -> pa.Table:
    for index in (1, 2):
        column = pc.if_else(pa.array(RANDOM.random(len(table)) < 0.4), None, table.column(index))
        table = table.set_column(index, table.field(index), column)
    return table


def fifty_columns(table: pa.Table) -> tuple[Flow, pa.Table]:
    wide = pa.table({f"c{number}": table["price" if number % 5 else "symbol"] for number in range(50)})
    schema = ", ".join(f"c{number}: {'double' if number % 5 else 'string'}" for number in range(50))
    nodes = f"In: {{type: input, schema: {{{schema}}}}}, F: {{type: filter, from: In, predicates: [c1 > 90]}}"
    return parse_flow(f"format: 1\nnodes: {{{nodes}, Out: {{type: output, from: F}}}}"), wide


def hundred_nodes() -> str:
    kinds = ("type: map, fields: {price: price + 1}", "type: filter, predicates: [price > 0]")
    chain = "".join(f"\n  N{n}: {{from: {f'N{n - 1}' if n else 'In'}, {kinds[n % 2]}}}" for n in range(97))
    return chain + WORKLOADS["tumbling"].replace("from: In", "from: N96")


def cases(table: pa.Table) -> Iterator[Case]:
    rows, minute = len(table), "T: {type: field, field: time, advance: 60, size: 60}"
    datasets = {
        "": lambda: table,
        ", a million keys": lambda: keyed(table, RANDOM.integers(0, 10**6, rows)),
        ", skewed keys": lambda: keyed(table, RANDOM.zipf(1.2, rows)),
        ", 100-byte keys": lambda: keyed(table, RANDOM.integers(0, 1000, rows), "x" * 97),
        ", 40% nulls": lambda: with_nulls(table),
    }
    for name in ("tumbling", "sliding", "filter"):
        for twist, data in datasets.items():
            yield name + twist, lambda name=name, data=data: (trades_flow(WORKLOADS[name]), data())
    flows = {
        "two dimensions": aggregate("N: {type: tuple, advance: 5, size: 5}, " + minute),
        "size/advance 6": aggregate("T: {type: field, field: time, advance: 60, size: 360}"),
        "size/advance 3,600": aggregate("T: {type: field, field: time, advance: 60, size: 216000}"),
        "moving average of 100": aggregate("N: {type: tuple, advance: 1, size: 100}"),
        "median": aggregate(minute, "{m: median(price)}"),
        "moving median of 20": aggregate("N: {type: tuple, advance: 1, size: 20}", "{m: median(price)}"),
        "count_distinct": aggregate(minute, "{m: count_distinct(price)}"),
        "sliding max": WORKLOADS["sliding"].replace("avg", "max"),
        "string functions": mapping("lower(symbol) + substr(symbol, 1, 2)"),
        "string functions, unique values": mapping("symbol + string(seqnum)"),
        "100 nodes": hundred_nodes(),
    }
    for name, nodes in flows.items():
        yield name, lambda nodes=nodes: (trades_flow(nodes), table)
    unique = partial(keyed, table, np.arange(rows), "https://example.com/")
    yield (
        "string tests, unique values",
        lambda: (trades_flow(mapping("contains(symbol, '77') or strlen(symbol) > 25")), unique()),
    )
    yield "filter, unique strings", lambda: (trades_flow(WORKLOADS["filter"]), unique())
    yield "filter, 50 columns", lambda: fifty_columns(table)


def main(rows: int, chosen: list[str]) -> None:
    plain = 0.0
    print(f"{'':34}{'M rows/s':>9}{'ratio':>7}{'10 rows, ms':>13}")
    for name, make in cases(trades(rows)):
        if plain and chosen and not any(part in name for part in chosen):
            continue
        flow, table = make()
        headrace.run(flow, {"In": table[:10]}, engine="native")
        rate = rows / best_seconds(partial(headrace.run, flow, {"In": table}, engine="native"), 2, time.process_time)
        small = best_seconds(partial(headrace.run, flow, {"In": table[:10]}))
        plain = plain or rate
        print(f"{name:34}{rate / 1e6:9.1f}{rate / plain:7.2f}{small * 1e3:13.0f}")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 10_000_000, sys.argv[2:])
