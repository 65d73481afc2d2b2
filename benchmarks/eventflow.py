"""What one tuple costs the operators that order and pair streams, as their state grows a hundredfold."""

import sys
import time
from collections.abc import Callable

import numpy as np
import pyarrow as pa

from headrace.flow.checking import check_flow
from headrace.flow.file import parse_flow
from headrace.runtime.application import Application
from headrace.runtime.batches import Batch
from headrace.runtime.tiers import Engine

SIZES = (1_000, 100_000)
TUPLES = {"native": 300_000, "python": 10_000}

# Each tuple of In has a rising `t`, a `near` that is out of order by up to SIZE, and one of SIZE keys `k`.
# Behind is the same stream, SIZE further back, so that an operator with two inputs holds about that many tuples.
SOURCES = """
  In: {type: input, schema: {t: long, near: long, k: long}}
  Behind: {type: map, from: In, fields: {t: t - SIZE}}
  Timed: {type: map, from: In, fields: {t: from_milliseconds(t)}}"""
BOTH, SAME_T = "from: [In, Behind]", "predicate: input1.t == input2.t"
WORKLOADS = {
    "merge": f"type: merge, {BOTH}, field: t",
    "merge, by partition": "type: merge, from: [In, In], field: t, partition_by: [k]",
    "gather": f"type: gather, {BOTH}, key: t",
    "gather, with a timeout (log)": f"type: gather, {BOTH}, key: t, timeout: 1 h",
    "bsort by tuples (log)": "type: bsort, from: In, field: near, size: SIZE",
    "bsort by values (log)": "type: bsort, from: In, field: near, by: values, size: SIZE",
    "join by tuples": f"type: join, {BOTH}, {SAME_T}, by: tuples, first_size: SIZE_AND_ONE, second_size: 1",
    "join by values": f"type: join, {BOTH}, {SAME_T}, by: values, first_field: t, first_size: 5",
    "sequence, by partition": "type: sequence, from: In, partition_by: [k]",
    "heartbeat (holds nothing)": "type: heartbeat, from: Timed, field: t, every: 10 ms",
}


def source(size: int) -> Callable[[int], Batch]:
    random, sent = np.random.default_rng(1), 0

    def batch(count: int) -> Batch:
        nonlocal sent
        t, sent = np.arange(sent, sent + count), sent + count
        return Batch(
            {"In": pa.record_batch({"t": t, "near": t - random.integers(0, size, count), "k": t * 7919 % size})}
        )

    return batch


def nanoseconds(settings: str, size: int, engine: Engine) -> float:
    nodes = f"{SOURCES}\n  Result: {{{settings}}}\n  Out: {{type: output, from: Result}}\n"
    nodes = nodes.replace("SIZE_AND_ONE", str(size + 1)).replace("SIZE", str(size))
    plan, batch, timings = check_flow(parse_flow(f"format: 1\nnodes:{nodes}")), source(size), []
    with Application(plan, lambda _: None, lambda rejection: sys.exit(rejection.cause), engine=engine) as app:
        app.play(batch(size + size // 4))
        for _ in range(3):
            tuples, began = batch(TUPLES[engine]), time.process_time()
            app.play(tuples)
            timings.append(time.process_time() - began)
    return min(timings) / TUPLES[engine] * 1e9


def main() -> None:
    engines: tuple[Engine, ...] = ("python", "native")
    print(f"{'ns for a tuple, with state of':32}" + f"{SIZES[0]:>10,}{SIZES[1]:>10,}{'ratio':>7}" * 2)
    print(f"{'':32}" + "".join(f"{engine:>27}" for engine in engines))
    for name, settings in WORKLOADS.items():
        costs = ([nanoseconds(settings, size, engine) for size in SIZES] for engine in engines)
        print(f"{name:32}" + "".join(f"{small:10,.0f}{large:10,.0f}{large / small:7.1f}" for small, large in costs))


if __name__ == "__main__":
    main()
