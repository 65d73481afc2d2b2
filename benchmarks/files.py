"""`headrace run` from CSV to each format: speed beside Arrow's own CSV reader, and memory as the file grows."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROWS = 10_000_000
FLOW = """format: 1
nodes:
  In: {type: input, schema: {seqnum: int, symbol: string, price: double, time: timestamp}}
  Dear: {type: filter, from: In, predicates: [price > 90]}
  Out: {type: output, from: Dear}
"""
# Both run in a child, since a child's peak memory starts from its parent's.
WRITE = """
import sys, numpy as np, pyarrow as pa, pyarrow.csv as csv
random, numbers = np.random.default_rng(1), np.arange(rows := int(sys.argv[2]))
symbols = pa.array([f"S{number}" for number in range(1000)]).take(random.integers(0, 1000, rows))
prices = random.uniform(1, 100, rows).round(2)
table = pa.table({"seqnum": numbers, "symbol": symbols, "price": prices, "time": 1_700_000_000 + numbers // 1000})
csv.write_csv(table, sys.argv[1], csv.WriteOptions(quoting_style="none"))
"""
PARSE = "import sys, pyarrow.csv\nfor _ in pyarrow.csv.open_csv(sys.argv[1]): pass"


def measured(*arguments: object) -> tuple[float, float]:
    """The seconds and the peak mebibytes of the quickest of three runs of Python."""
    runs = []
    for _ in range(3):
        started = time.perf_counter()
        child = subprocess.Popen([sys.executable, *map(str, arguments)])
        _, child.returncode, usage = os.wait4(child.pid, 0)
        if child.returncode:
            sys.exit("a run failed")
        runs.append((time.perf_counter() - started, usage.ru_maxrss / 1024))
    return min(runs)


def main(folder: Path) -> None:
    (flow := folder / "Dear.flow.yaml").write_text(FLOW)
    files = {rows: folder / f"{rows}.csv" for rows in (10, ROWS // 5, ROWS)}
    for rows, file in files.items():
        subprocess.run([sys.executable, "-c", WRITE, file, str(rows)], check=True)

    def run(rows: int, suffix: str) -> tuple[float, float]:
        return measured("-m", "headrace.cli", "run", flow, "--input", files[rows], "--output", folder / f"out{suffix}")

    print(f"10 rows: {run(10, '.csv')[0]:.2f} s")
    parsing, _ = measured("-c", PARSE, files[ROWS])
    for suffix in (".csv", ".jsonl", ".parquet"):
        (short, little), (seconds, memory) = run(ROWS // 5, suffix), run(ROWS, suffix)
        print(
            f"to {suffix}: {ROWS / seconds / 1e6:.1f}M rows/s in all, {ROWS * 0.8 / (seconds - short) / 1e6:.1f}M once "
            f"started; {seconds / parsing:.1f} times as long as Arrow's parsing alone; "
            f"{memory:.0f} MiB, or {memory / little:.2f} times that of a fifth of the rows"
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
