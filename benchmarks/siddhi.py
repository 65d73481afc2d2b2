"""A grouped `externalTime` sliding average written in Siddhi, against csp; and memory where keys never repeat."""

import argparse
import time
from collections.abc import Sequence

import numpy as np
import psutil
import pyarrow as pa
import pyarrow.compute as pc
from market import trades
from rivals import measured

from headrace.flow.checking import check_flow
from headrace.flow.plan import Plan
from headrace.languages.siddhi import translate
from headrace.runtime.application import Application
from headrace.runtime.batches import Batch, Emitted

STREAM = "define stream In (symbol string, price double, ts long);"
AVERAGE = "from In#window.{} select symbol, avg(price) as mean {} insert into Out"
WINDOWS = ("time(10 sec)", "timeBatch(10 sec)", "session(10 sec, symbol)")
PART = 100_000


def plan_of(query: str) -> Plan:
    return check_flow(translate(STREAM + query).runnable())


def speed(rows: int, csp_rows: int) -> None:
    table = trades(rows)
    columns = {"symbol": table["symbol"], "price": table["price"], "ts": np.arange(rows)}
    batches = [Batch({"In": part}) for part in pa.table(columns).to_batches(PART)]
    plan, counts, seconds = plan_of(AVERAGE.format("externalTime(ts, 60 sec)", "group by symbol")), [], []

    def count(outputs: Sequence[Emitted]) -> None:
        counts.extend(emitted.count for emitted in outputs)

    for _ in range(3):
        counts.clear()
        with Application(plan, count, print, engine="native", stamps=False) as app:
            began = time.perf_counter()
            for batch in batches:
                app.play(batch)
            seconds.append(time.perf_counter() - began)
    ours, (theirs, *_) = rows / min(seconds), measured("csp", "sliding", csp_rows)
    print(f"Headrace {ours:14,.0f} events a second, {sum(counts):,} rows out of {rows:,}")
    print(f"csp      {theirs:14,.0f} events a second, over {csp_rows:,}")
    print(f"ratio    {ours / theirs:14.1f}\n", flush=True)


def memory(label: str, query: str, rows: int) -> None:
    """Every row has a new key, at a thousand rows a second."""
    plan, marks = plan_of(query), []
    with Application(plan, lambda _: None, print, engine="native", stamps=False) as app:
        for start in range(0, rows, PART):
            numbers = np.arange(start, start + PART)
            part = pa.record_batch({"symbol": pc.cast(numbers, pa.string()), "price": numbers / 100, "ts": numbers})
            app.play(Batch({"In": part}, times=numbers * 1000))
            marks.append((sum(map(app.bytes_held, plan.stages)), psutil.Process().memory_info().rss))
    early, late = (np.max(part, axis=0) / 2**20 for part in (marks[: len(marks) // 4], marks))
    print(f"{label:36}{early[0]:10.1f}{late[0]:10.1f}{early[1]:12.0f}{late[1]:10.0f}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=4_000_000)
    parser.add_argument("--csp-rows", type=int, default=1_000_000)
    options = parser.parse_args()
    speed(options.rows, min(options.csp_rows, options.rows))
    print(f"{'peak MiB, by a quarter and the end':36}{'state':>10}{'':10}{'process':>12}")
    for window in (*WINDOWS, "externalTime(ts, 10 sec)"):
        memory(f"{window}, grouped", AVERAGE.format(window, "group by symbol"), options.rows)
    for window in WINDOWS:
        query = f"partition with (symbol of In) begin {AVERAGE.format(window, '')} end"
        memory(f"{window}, partitioned", query, options.rows)


if __name__ == "__main__":
    main()
