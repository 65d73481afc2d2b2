"""What one tuple costs a Pattern and a Query as their state grows a hundredfold: flat, or logarithmic where ordered."""

import sys
import time

import numpy as np
import pyarrow as pa

from headrace.flow.checking import check_flow
from headrace.flow.file import parse_flow
from headrace.runtime.application import Application
from headrace.runtime.batches import Batch
from headrace.runtime.tiers import Engine

SIZES = (1_000, 100_000)
TUPLES = {"native": 300_000, "python": 10_000}
SECOND = 1_000_000


def pattern(settings: str) -> str:
    """The state is the attempts opened by `Fill`; a tuple of `In` completes one and opens another."""
    return f"""
  Both: {{type: union, from: [Fill, In]}}
  Result: {{type: pattern, from: Both, fields: {{v: a.v}}, {settings}}}"""


def query(table: str, settings: str) -> str:
    return f"""
  T: {{type: table, schema: {{k: long, v: long}}, {table}}}
  Load: {{type: query, from: Fill, table: T, operation: insert}}
  Result: {{type: query, from: In, table: T, {settings}}}"""


NEXT, BY_KEY, HASHED = "template: every input1 as a -> input1 as b", "where: current.k == input.k", "primary_key: [k]"
WORKLOADS = {
    "pattern, by an equality": pattern(f"{NEXT}, conditions: {{b: k == a.k}}"),
    "pattern, by partition": pattern(f"{NEXT}, partition_by: [k]"),
    "sequence, by partition": pattern(f"{NEXT}, partition_by: [k], match: consecutive"),
    "pattern, with a window (log)": pattern(f"{NEXT}, partition_by: [k], within: 1 h"),
    "absence (log)": pattern("template: every input1 as a -> not input1 as b for 1 h, partition_by: [k]"),
    "all combinations": """
  Result:
    {type: pattern, from: [Fill, In], template: input1 -> input2, predicate: input1.k == input2.k, match: all}""",
    "read by key": query(HASHED, BY_KEY),
    "upsert by key": query(HASHED, "operation: insert, if_exists: update, changes: {v: old.v + 1}"),
    "delete and insert": query(HASHED, f"operation: delete, {BY_KEY}")
    + "\n  Back: {type: query, from: Result, table: T, operation: insert}",
    "read 5 of a range (log)": query(f"{HASHED}, ordered: true", "where: current.k >= input.k, limit: 5"),
    "read by an index (log)": query("indexes: [[v]]", "where: current.v == input.v"),
    "update an indexed field (log)": query(f"{HASHED}, indexes: [[v]]", f"operation: update, {BY_KEY}"),
    "top 3 (log)": query("indexes: [[v]]", "order_by: [current.v], descending: true, limit: 3"),
}


def batch(stream: str, keys: np.ndarray, values: np.ndarray) -> Batch:
    return Batch({stream: pa.record_batch({"k": keys, "v": values})})


def nanoseconds(nodes: str, size: int, engine: Engine) -> float:
    inputs = "".join(f"\n  {name}: {{type: input, schema: {{k: long, v: long}}}}" for name in ("Fill", "In"))
    plan = check_flow(parse_flow(f"format: 1\nnodes:{inputs}{nodes}\n  Out: {{type: output, from: Result}}\n"))
    random, count, timings = np.random.default_rng(1), TUPLES[engine], []
    with Application(plan, lambda _: None, lambda rejection: sys.exit(rejection.cause), engine=engine) as app:
        app.play(batch("Fill", np.arange(size), random.permutation(size)))
        for _ in range(3):
            app.advance(app.now + SECOND)
            tuples = batch("In", random.integers(0, size, count), random.integers(0, size, count))
            began = time.process_time()
            app.play(tuples)
            timings.append(time.process_time() - began)
    return min(timings) / count * 1e9


def main() -> None:
    engines: tuple[Engine, ...] = ("python", "native")
    print(f"{'ns for a tuple, with state of':32}" + f"{SIZES[0]:>10,}{SIZES[1]:>10,}{'ratio':>7}" * 2)
    print(f"{'':32}" + "".join(f"{engine:>27}" for engine in engines))
    for name, nodes in WORKLOADS.items():
        costs = ([nanoseconds(nodes, size, engine) for size in SIZES] for engine in engines)
        print(f"{name:32}" + "".join(f"{small:10,.0f}{large:10,.0f}{large / small:7.1f}" for small, large in costs))


if __name__ == "__main__":
    main()
