"""Two CQL queries from memory on the native tier, and the cost for each row as their windows grow a hundredfold.

join: two [ROWS n] windows, equal on a key. Over 1,000 keys, a larger window gives more pairs. With as many keys as
rows, a row meets one row on average whatever n is, and what grows is the time that the processor waits for memory.
average: the mean of each of 1,000 keys over a [RANGE] window, at 1,000 rows a second.
"""

import argparse
import time
from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa

from headrace.flow.checking import check_flow
from headrace.languages.cql import translate
from headrace.runtime.application import Application
from headrace.runtime.batches import Batch, Emitted

STREAMS = "REGISTER STREAM R (k INTEGER, v FLOAT); REGISTER STREAM S (k INTEGER, v FLOAT);"
JOIN = "SELECT R.k, R.v, S.v FROM R [ROWS {0}], S [ROWS {0}] WHERE R.k = S.k"
AVERAGE = "SELECT k, AVG(v) FROM R [RANGE {0} SECONDS] GROUP BY k"
MICROSECONDS_APART = 1000


def arrivals(rows: int, keys: int, streams: Sequence[str]) -> Batch:
    """The streams take turns."""
    random, each = np.random.default_rng(1), rows // len(streams)
    tables = {
        name: pa.record_batch({"k": random.integers(0, keys, each), "v": random.random(each)}) for name in streams
    }
    entries = np.arange(each * len(streams))
    return Batch(tables, entries % len(streams) if streams[1:] else None, entries * MICROSECONDS_APART)


def measure(query: str, batch: Batch) -> tuple[float, int]:
    """The processor's seconds, at best of three and without compiling, and the rows out."""
    plan, counts, seconds = check_flow(translate(STREAMS + query).runnable()), [], []

    def count(outputs: Sequence[Emitted]) -> None:
        counts.extend(emitted.count for emitted in outputs)

    for _ in range(3):
        counts.clear()
        with Application(plan, count, print, engine="native", stamps=False) as app:
            began = time.process_time()
            app.play(batch)
            app.finish()
            seconds.append(time.process_time() - began)
    return min(seconds), sum(counts)


def workloads(rows: int) -> Iterator[tuple[str, int, str, Batch]]:
    for size in 1000, 10_000, 100_000:
        yield "join, 1,000 keys", size, JOIN, arrivals(rows if size == 1000 else rows // 20, 1000, "RS")
    for size in 1000, 10_000, 100_000:
        yield "join, as many keys", size, JOIN, arrivals(rows, size, "RS")
    for size in 60, 600, 6000:
        yield "average", size, AVERAGE, arrivals(rows, 1000, "R")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=12_000_000)
    firsts: dict[str, float] = {}
    print(f"{'':20}{'window':>8}{'rows in a second':>18}{'out for each in':>17}{'ns a row, in or out':>21}")
    for label, size, query, batch in workloads(parser.parse_args().rows):
        seconds, out = measure(query.format(size), batch)
        cost = seconds / (len(batch) + out) * 1e9
        figures = f"{len(batch) / seconds:18,.0f}{out / len(batch):17.1f}{cost:21.1f}"
        print(f"{label:20}{size:8,}{figures}{cost / firsts.setdefault(label, cost):7.2f}x", flush=True)


if __name__ == "__main__":
    main()
