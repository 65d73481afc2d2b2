"""Two CQL queries from memory on the native tier, and the cost for each row as their windows grow a hundredfold.

join: two [ROWS n] windows, equal on one of n keys, so that a row meets one row on average whatever n is.
average: the mean of each of 1,000 keys over a [RANGE] window, at 1,000 rows a second.
"""

import argparse
import time
from collections.abc import Sequence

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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=12_000_000)
    rows = parser.parse_args().rows
    print(f"{'query':30}{'rows in a second':>18}{'ns a row':>10}{'against first':>15}{'rows out':>14}")
    for label, query, sizes in (
        ("join, ROWS", JOIN, (1000, 10_000, 100_000)),
        ("average, RANGE", AVERAGE, (60, 600, 6000)),
    ):
        first = 0.0
        for size in sizes:
            batch = arrivals(rows, size, "RS") if query is JOIN else arrivals(rows, 1000, "R")
            seconds, out = measure(query.format(size), batch)
            first = first or seconds
            figures = f"{rows / seconds:18,.0f}{seconds / rows * 1e9:10.1f}{seconds / first:14.2f}x{out:14,}"
            print(f"{f'{label} {size:,}':30}{figures}", flush=True)


if __name__ == "__main__":
    main()
