"""The two-dimension sample over one file, on one machine and on Spark. It needs the spark extra and Java."""

import subprocess
import sys
import tempfile
import timeit
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv

FLOW = Path(__file__).parents[1] / "samples/AggregateByDim/AggregateByDim.flow.yaml"
EVENTS, SYMBOLS = 2_000_000, 1000


def seconds(*options: object) -> float:
    """The better of two runs, as the first may have to compile."""
    command = list(map(str, [sys.executable, "-m", "headrace.cli", "run", FLOW, *options]))
    return min(timeit.repeat(lambda: subprocess.run(command, check=True), number=1, repeat=2))


def main() -> None:
    chance, numbers = np.random.default_rng(0), np.arange(EVENTS)
    symbols = np.char.add("S", chance.integers(SYMBOLS, size=EVENTS).astype(str))
    trades = {"seqnum": numbers, "symbol": symbols, "price": chance.random(EVENTS).round(2), "time": numbers / 1000}
    with tempfile.TemporaryDirectory() as folder:
        pyarrow.csv.write_csv(pa.table(trades), f"{folder}/trades.csv")
        options = ["--input", f"{folder}/trades.csv", "--output", f"{folder}/out.parquet"]
        alone, cluster = seconds(*options), seconds(*options, "--cluster", "local[2]", "--partitions", 2)
    print(f"{EVENTS:,} events: {alone:.1f} s alone, {cluster:.1f} s on Spark, {cluster / alone:.1f} times as long")


if __name__ == "__main__":
    main()
