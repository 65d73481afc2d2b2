"""The server, on real processes: a piped enqueue's rate and one tuple's round trip, with and without --state.

The rate is of the whole `headrace enqueue` command, start-up included, into a server that has compiled its flow.
A round trip lasts from sending a tuple until both its acknowledgement and its output row are back.
"""

import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections import deque
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from threading import Thread

import pyarrow.csv
from market import trades
from workloads import WORKLOADS, trades_flow

from headrace.flow.file import save_flow
from headrace.flow.graph import Node, Source
from headrace.hosts.server.client import Client
from headrace.operators.table_output import TableOutput

ROWS, TRIPS = 5_000_000, 1000
TARGET_RATE, TARGET_MS = 1_000_000, 5
COMMAND = [sys.executable, "-m", "headrace.cli"]


@contextmanager
def served(flow: Path, *options: str) -> Iterator[str]:
    """It gives the port."""
    command = [*COMMAND, "serve", str(flow), "-p", "0", "--engine", "native", "--fresh", *options]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            port = next(found[1] for line in server.stderr if (found := re.search(r"listening on port (\d+)", line)))
            Thread(target=deque, args=(server.stderr, 0), daemon=True).start()  # or a Log would fill the pipe
            yield port
        finally:
            server.terminate()


def piped_seconds(port: str, rows: Path) -> float:
    began = time.perf_counter()
    with subprocess.Popen(["cat", rows], stdout=subprocess.PIPE) as source:
        subprocess.run([*COMMAND, "enqueue", "In", "-p", port], stdin=source.stdout, check=True)
    return time.perf_counter() - began


def piped_rate(flow: Path, rows: Path, *options: str) -> float:
    with served(flow, *options) as port, closing(Client(port)) as client:
        seconds = piped_seconds(port, rows)
        assert client.status()["nodes"]["In"]["rows"] == [ROWS]
    return ROWS / seconds


def round_trips(flow: Path, *options: str) -> list[float]:
    """In milliseconds."""
    with served(flow, *options) as port, closing(Client(port)) as sender, closing(Client(port)) as reader:
        lines, taken = reader.dequeue("Out"), []
        for number in range(1, TRIPS + 1):
            began = time.perf_counter()
            sender.enqueue("In", b"%d,AMAT,%d,%d\n" % (number, 100 + number, number), sender="trips", batch=number)
            next(lines)
            taken.append(1000 * (time.perf_counter() - began))
    return taken


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        table = trades(ROWS)
        seconds = table["time"].cast("int64").to_numpy() / 1e9
        plain = pyarrow.csv.WriteOptions(quoting_style="none")
        pyarrow.csv.write_csv(table.set_column(3, "time", [seconds]), rows := folder / "trades.csv", plain)
        for workload, nodes in WORKLOADS.items():
            save_flow(trades_flow(nodes), folder / f"{workload}.flow.yaml")
        sliding = trades_flow(WORKLOADS["sliding"].replace("emits: inserted", ""))  # a relation
        kept = sliding.with_node("Kept", Node(TableOutput(table="means"), (Source("Result"),)))
        save_flow(kept, with_table := folder / "table.flow.yaml")
        state = ("--state", str(folder / "state"))

        print(f"Piped enqueue of {ROWS:,} rows, in rows a second (target: {TARGET_RATE:,})")
        for workload in WORKLOADS:
            bare, durable = (piped_rate(folder / f"{workload}.flow.yaml", rows, *options) for options in ((), state))
            print(f"  {workload:<24}{bare:>12,.0f}   with --state {durable:>12,.0f} ({durable / bare:.2f}x)")
        print(f"  {'sliding, global table':<24}{'':>12}   with --state {piped_rate(with_table, rows, *state):>12,.0f}")

        print(f"Round trip of one tuple, in ms (target: under {TARGET_MS})")
        flow = folder / "sliding.flow.yaml"
        for label, arguments in (("sliding", [flow]), ("with --state", [flow, *state]), ("global table", [with_table])):
            taken = round_trips(*arguments)
            print(
                f"  {label:<24}median {statistics.median(taken):.2f}   99% {statistics.quantiles(taken, n=100)[-1]:.2f}"
            )


if __name__ == "__main__":
    main()
