"""Memory of a field window over tuples whose keys never repeat: it should follow what is open, not what has been seen.

Usage: python benchmarks/memory.py [ROWS]
"""

import sys

import numpy as np
import psutil
import pyarrow as pa
import pyarrow.compute as pc
from workloads import WORKLOADS, trades_flow

from headrace.flow.checking import check_flow
from headrace.runtime.application import Application
from headrace.runtime.batches import Batch

CHUNK = 100_000


def unique_trades(start: int) -> pa.RecordBatch:
    numbers = pa.array(np.arange(start, start + CHUNK))
    symbols = pc.binary_join_element_wise("session-", numbers.cast(pa.string()), "")
    times = pc.multiply(numbers, 1000).cast(pa.timestamp("us", "UTC"))
    return pa.record_batch({"seqnum": numbers, "symbol": symbols, "price": np.ones(CHUNK), "time": times})


def main(rows: int) -> None:
    for workload in ("tumbling", "sliding"):
        plan, resident = check_flow(trades_flow(WORKLOADS[workload])), []
        with Application(plan, lambda _: None, print, engine="native", stamps=False) as app:
            for start in range(0, rows, CHUNK):
                app.play(Batch({"In": unique_trades(start)}))
                resident.append(psutil.Process().memory_info().rss / 2**20)
        fifth = len(resident) // 5
        early, late = max(resident[:fifth]), max(resident[-fifth:])
        print(f"{workload}: {early:.0f} MiB in the first fifth, {late:.0f} MiB in the last: ratio {late / early:.2f}")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 10_000_000)
