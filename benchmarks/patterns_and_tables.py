"""What one tuple costs a Pattern and a Query as their state grows a hundredfold: flat, or logarithmic where ordered.

The first ratio is for tuples of the same keys as before, and shows the work done. The second is for tuples spread over
all the keys, and adds what it costs the processor to reach state that no longer fits its cache.
"""

import sys
import time

import numpy as np
import pyarrow as pa

from headrace.flow.checking import check_flow
from headrace.flow.file import parse_flow
from headrace.runtime.application import Application
from headrace.runtime.batches import Batch
from headrace.runtime.tiers import Engine

SMALL, LARGE = 1_000, 100_000
TUPLES = {"native": 200_000, "python": 5_000}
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


def nanoseconds(nodes: str, engine: Engine) -> list[float]:
    """With the small state; with the large, for tuples of the same keys; and for tuples spread over all its keys."""
    inputs = "".join(f"\n  {name}: {{type: input, schema: {{k: long, v: long}}}}" for name in ("Fill", "In"))
    plan = check_flow(parse_flow(f"format: 1\nnodes:{inputs}{nodes}\n  Out: {{type: output, from: Result}}\n"))
    random, count = np.random.default_rng(1), TUPLES[engine]
    with Application(plan, lambda _: None, lambda rejection: sys.exit(rejection.cause), engine=engine) as app:

        def cost(keys: int) -> float:
            app.advance(app.now + SECOND)
            tuples = batch("In", random.integers(0, keys, count), random.integers(0, keys, count))
            began = time.process_time()
            app.play(tuples)
            return (time.process_time() - began) / count * 1e9

        costs = []
        for held, size, spreads in ((0, SMALL, [SMALL]), (SMALL, LARGE, [SMALL, LARGE])):
            app.play(batch("Fill", np.arange(held, size), held + random.permutation(size - held)))
            costs += [min(cost(keys) for _ in range(3)) for keys in spreads]
    return costs


def main() -> None:
    engines: tuple[Engine, ...] = ("native", "python")
    for engine in engines:
        print(f"\n{f'{engine}, ns for a tuple':32}{SMALL:>10,}{LARGE:>10,}{'ratio':>7}{'all keys':>10}{'ratio':>7}")
        for name, nodes in WORKLOADS.items():
            small, large, spread = nanoseconds(nodes, engine)
            print(f"{name:32}{small:10,.0f}{large:10,.0f}{large / small:7.1f}{spread:10,.0f}{spread / small:7.1f}")


if __name__ == "__main__":
    main()
