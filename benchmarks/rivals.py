"""Filter, tumbling and sliding on Headrace, csp, Bytewax and Polars, from memory and from a CSV file.

Usage: python benchmarks/rivals.py [ROWS]

Each engine runs in a process of its own. Polars, on one thread, is a batch library: a ceiling rather than a peer.
csp and Bytewax have no build for this Python, so the first run installs each on the newest that it has one for.
"""

import json
import math
import os
import shutil
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from pathlib import Path

import pyarrow.csv
from contenders import ENGINES
from market import trades
from workloads import WORKLOADS, trades_flow

from headrace.flow.file import save_flow

BYTEWAX_ROWS = 300_000  # it is too slow to be given them all
BUILT_FOR = {"csp": ("3.14", "3.13", "3.12", "3.11"), "Bytewax": ("3.12", "3.11")}


def child(*command: object, **environment: str) -> str:
    words = list(map(str, command))
    return subprocess.run(words, env=os.environ | environment, stdout=subprocess.PIPE, text=True, check=True).stdout


@cache
def python_for(engine: str) -> Path:
    if engine not in BUILT_FOR:
        return Path(sys.executable)
    python = (home := Path(sys.prefix, "rivals", engine)) / "bin" / "python"
    if not python.exists():
        found = filter(None, (shutil.which(f"python{version}") for version in BUILT_FOR[engine]))
        if not any(subprocess.run([each, "-m", "venv", home], capture_output=True).returncode == 0 for each in found):
            sys.exit(f"{engine} needs one of Python {', '.join(BUILT_FOR[engine])}, with its venv module")
    child(python, "-m", "pip", "install", "--quiet", engine, "numpy", "pyarrow")
    return python


def measured(engine: str, workload: str, rows: int, *file: Path) -> list[float]:
    """Rows a second, peak MiB, and for a small input the rows out and their sum."""
    script = Path(__file__).with_name("contenders.py")
    return json.loads(child(python_for(engine), script, engine, workload, rows, *file, POLARS_MAX_THREADS="1"))


def compare(workload: str, sizes: dict[str, int], folder: Path | None) -> None:
    results = {
        engine: measured(engine, workload, rows, *([folder / f"{rows}.csv"] if folder else []))
        for engine, rows in sizes.items()
    }
    ours, _, our_rows, our_total = results["Headrace"]
    for engine, (rate, memory, rows, total) in results.items():
        if rows != our_rows or not math.isclose(total, our_total, rel_tol=1e-9):
            sys.exit(
                f"{engine} disagrees on {workload}: {rows} rows summing to {total}, not {our_rows} and {our_total}"
            )
        where = "CSV" if folder else "memory"
        print(f"{workload:9}{where:7}{engine:9}{rate / 1e6:9.2f}{ours / rate:12.1f}{memory:10.0f}", flush=True)


def starts(folder: Path, rows: int) -> None:
    save_flow(trades_flow(WORKLOADS["tumbling"]), flow := folder / "Tumbling.flow.yaml")
    for size, warmth in ((10, "cold"), (rows, "cold"), (rows, "warm")):
        began = time.perf_counter()
        command = [sys.executable, "-m", "headrace.cli", "run", flow, "--input", folder / f"{size}.csv"]
        child(*command, HEADRACE_CACHE=str(folder / "cache"))
        print(f"headrace run, tumbling, {size:,} rows, {warmth} cache: {time.perf_counter() - began:.2f} s")


def write_trades(rows: int, folder: Path) -> None:
    pyarrow.csv.write_csv(trades(rows), folder / f"{rows}.csv", pyarrow.csv.WriteOptions(quoting_style="none"))


def main(rows: int) -> None:
    sizes = dict.fromkeys(ENGINES, rows) | {"Bytewax": min(rows, BYTEWAX_ROWS)}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        with ProcessPoolExecutor(1) as apart:  # a child's peak memory starts from its parent's
            for size in {10, *sizes.values()}:
                apart.submit(write_trades, size, folder).result()
        print(f"{'':25}{'M rows/s':>9}{'Headrace is':>12}{'peak MiB':>10}")
        for source in (None, folder):
            for workload in WORKLOADS:
                compare(workload, sizes, source)
        starts(folder, rows)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 5_000_000)
