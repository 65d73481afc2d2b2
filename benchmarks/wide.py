"""Every app of `catalogue.py` through every interface, on ten rows and on many.

Usage: python benchmarks/wide.py [--rows N] [--through INTERFACE,...] [PART OF A CASE'S NAME]...

tables: `headrace.run` from memory. send: one row at a time, with a subscriber. run: the whole command, from a CSV file
to CSV. server: the whole of a piped `headrace enqueue`. studio: the file played flat out, with a chart and monitors.
Kernels are in the cache. auto: the time of `headrace run` with an empty cache, over that of the better tier, at
whichever size it is worst.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from functools import cached_property, partial
from pathlib import Path
from zlib import crc32

import pyarrow as pa
import pyarrow.csv
from catalogue import CASES, OPERATORS
from market import trades
from server import COMMAND, piped_seconds, served
from workloads import as_dicts, best_seconds
lazy from studio_feed import Studio, beats_until

import headrace
from headrace.flow.building import build_program
from headrace.flow.checking import check_flow
from headrace.flow.feeds import Feed
from headrace.hosts.server.client import Client
from headrace.operators import palette

FEW, SENT = 10, 50_000
AUTO_SIZES = (30_000, 300_000)
CLOCK = {"In": "time"}


class Trial:
    """Each interface is a method, which gives the seconds that so many rows take."""

    def __init__(self, name: str, rows: int, folder: Path, data: Path) -> None:
        """`data` is a folder that the trials share."""
        case, self._data = CASES[name], data
        self.app, self.table = case.saved_in(folder), case.twist(trades(max(SENT, round(rows * case.share))))
        self.flow = headrace.load(self.app)
        self.plan = check_flow(self.flow)
        self.python_only = build_program(self.plan).python_only
        self.engine = "python" if self.python_only else "native"
        self.tables(SENT)  # which fills the cache

    def _engine(self, rows: int) -> str:
        return "auto" if rows == FEW else self.engine

    def _file(self, rows: int, *columns: str) -> Path:
        times = self.table["time"][:rows].cast(pa.timestamp("ms"))  # Arrow is slow to write a zone
        table = self.table[:rows].drop_columns("time").append_column("time", times)
        table = table.select(columns or table.column_names)
        if not (file := self._data / f"{rows}-{crc32(str(table[:FEW]).encode())}.csv").exists():
            pyarrow.csv.write_csv(table, file, pyarrow.csv.WriteOptions(quoting_style="none"))
        return file

    @cached_property
    def _fields(self) -> list[str]:
        return list(self.plan.inputs["In"].types)

    def tables(self, rows: int) -> float:
        run = partial(headrace.run, self.flow, time_fields=CLOCK, engine=self._engine(rows), fresh=True)
        return best_seconds(partial(run, {"In": self.table[:rows]}), repeats=2 if rows == FEW else 1)

    def send(self, rows: int) -> float:
        sent = as_dicts(self.table[:rows])
        tuples = [{field: row[field] for field in self._fields} for row in sent]
        moves = [None if self.plan.inputs["In"].time_field else row["time"] for row in sent]
        with headrace.start(self.flow, clock=0, engine=self._engine(rows), fresh=True) as application:
            application.subscribe("Out", lambda row: None)
            began = time.perf_counter()
            for row, at in zip(tuples, moves, strict=True):
                application.send("In", row, at=at)
            return time.perf_counter() - began

    def run(self, rows: int, engine: str = "", **environment: str) -> float:
        command = [*COMMAND, "run", self.app, "--input", f"In={self._file(rows)}", "--time-field", "In=time"]
        command += ["--fresh", "--engine", engine or self._engine(rows)]
        quietly = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        work = partial(subprocess.run, command, env=os.environ | environment, check=True, **quietly)
        return best_seconds(work, repeats=2 if rows == FEW else 1)

    def server(self, rows: int) -> float:
        with served(self.app, "--engine", self._engine(rows)) as port, closing(Client(port)) as client:
            seconds = piped_seconds(port, self._file(rows, *self._fields))
            assert client.status()["nodes"]["In"]["rows"] == [rows]
        return seconds

    def studio(self, rows: int) -> float:
        for state in self.app.parent.glob("*.state"):
            shutil.rmtree(state)
        studio = Studio(self.app, "Out", Feed(file=str(self._file(rows)), time_column="time"))
        seconds = best_seconds(studio.play, repeats=1)
        if rows == FEW and not studio.session.durable:  # which would pass over the rows that it has played
            seconds = min(seconds, best_seconds(studio.play, repeats=1))
        beats_until(lambda: not studio.session.busy)
        studio.session.poll()
        assert studio.session.counts["In", 1] == rows
        studio.close()
        return seconds

    def auto(self) -> float:
        def cold(rows: int, engine: str) -> float:
            with tempfile.TemporaryDirectory() as cache:
                return self.run(rows, engine, HEADRACE_CACHE=cache)

        return max(cold(n, "auto") / min(cold(n, tier) for tier in {"python", self.engine}) for n in AUTO_SIZES)


def in_bulk(interface: Callable[[Trial, int], float], trial: Trial) -> str:
    rows = len(trial.table)
    return f"{rows / interface(trial, rows) / 1e6:10.2f}{interface(trial, FEW) * 1e3:5.0f}"


COLUMNS: dict[str, tuple[str, Callable[[Trial], str]]] = {
    "tables": ("  M rows/s   ms", partial(in_bulk, Trial.tables)),
    "send": ("      µs", lambda trial: f"{trial.send(SENT) / SENT * 1e6:8.1f}"),
    "run": ("  M rows/s   ms", partial(in_bulk, Trial.run)),
    "server": ("  M rows/s   ms", partial(in_bulk, Trial.server)),
    "studio": ("  M rows/s   ms", partial(in_bulk, Trial.studio)),
    "auto": ("   ratio", lambda trial: f"{trial.auto():8.2f}"),
}


def measure(name: str, rows: int, interfaces: list[str], data: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        os.environ["HEADRACE_STUDIO_HOME"] = folder
        os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
        trial = Trial(name, rows, Path(folder), data)
        figures = "".join(COLUMNS[interface][1](trial) for interface in interfaces)
        print(f"{name:36}{figures}{f'  Python tier: {trial.python_only}' if trial.python_only else ''}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*")
    parser.add_argument("--rows", type=int, default=10_000_000)
    parser.add_argument("--through", default=",".join(COLUMNS))
    parser.add_argument("--only", nargs=2, help=argparse.SUPPRESS)
    options = parser.parse_args()
    interfaces = options.through.split(",")
    if options.only:
        measure(options.only[0], options.rows, interfaces, Path(options.only[1]))
        return
    covered = {type_ for name in OPERATORS for type_ in name.split(", ")}
    print("Operators with no case:", ", ".join(sorted(set(palette()) - covered)))
    print(" " * 36 + "".join(f"{interface:>{len(COLUMNS[interface][0])}}" for interface in interfaces))
    print(" " * 36 + "".join(COLUMNS[interface][0] for interface in interfaces), flush=True)
    chosen = (name for name in CASES if not options.cases or any(part in name for part in options.cases))
    with tempfile.TemporaryDirectory() as data:
        for name in chosen:
            command = [sys.executable, "-W", "ignore", __file__, *sys.argv[1:], "--only", name, data]
            child = subprocess.run(command, stderr=subprocess.PIPE, text=True, check=False)
            if child.returncode:
                print(f"{name:36}failed:\n{child.stderr[-1000:]}", flush=True)


if __name__ == "__main__":
    main()
