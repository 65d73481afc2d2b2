"""The command on real Spark, on this machine alone."""

import json
import os
import random
import signal
import subprocess
import sys
import time
from collections import defaultdict
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

from headrace.hosts.cluster.session import missing
from tests.engine.command import headrace, written

if lack := missing():
    pytest.skip(lack, allow_module_level=True)

pytestmark = [pytest.mark.slow, pytest.mark.spark]

TRADES = Path(__file__).parents[4] / "samples/AggregateByDim/AggregateByDim.flow.yaml"
JOIN = """format: 1
nodes:
  Orders: {type: input, schema: {symbol: long, size: long, time: timestamp}, time_field: time}
  Quotes: {type: input, schema: {symbol: long, price: double, time: timestamp}, time_field: time}
  Recent: {type: window, from: Orders, by: time, size: 2}
  Latest: {type: window, from: Quotes, by: rows, size: 1, partition_by: [symbol]}
  Priced:
    type: join
    from: [Recent, Latest]
    kind: left
    predicate: input1.symbol == input2.symbol
    fields: {symbol: input1.symbol, size: size, price: price}
  Near:
    type: join
    from: [Orders, Quotes]
    by: values
    first_field: time
    first_size: 3
    predicate: input1.symbol == input2.symbol
    fields: {symbol: input1.symbol, size: size, price: price}
  Out: {type: output, from: Priced}
  Pairs: {type: output, from: Near}
"""
PATIENCE = 600  # seconds


def times(chance, count):
    """Some are late."""
    return [1000 + number / 10 - chance.choice([0] * 60 + [1, 200]) for number in range(count)]


def trades(count):
    chance = random.Random(1)
    symbols, prices = [*(f"S{number}" for number in range(30)), ""], ["", "NaN", *range(40)]
    numbered = enumerate(times(chance, count), 2**31 - 1 - count)
    return [f"{number},{chance.choice(symbols)},{chance.choice(prices)},{at:.1f}\n" for number, at in numbered]


def trades_file(path, rows):
    return written(path, "seqnum,symbol,price,time\n" + "".join(rows))


def by_symbol(lines):
    found = defaultdict(list)
    for line in lines.splitlines():
        found[json.loads(line).get("row", json.loads(line))["symbol"]].append(line)
    return found


@contextmanager
def started(*arguments, **environment):
    """Whatever is left of it afterwards, Java included, is killed."""
    command = [sys.executable, "-m", "headrace.cli", "run", *map(str, arguments)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, env=os.environ | environment, start_new_session=True, **pipes) as process:
        try:
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def compare_on_two_executors(folder, *arguments):
    settings = {
        "eventLog.enabled": "true",
        "eventLog.dir": folder,
        "eventLog.compress": "false",
        "eventLog.rolling.enabled": "false",
        "cores.max": 2,
        "scheduler.minRegisteredResourcesRatio": 1,
        "scheduler.maxRegisteredResourcesWaitingTime": "300s",
    }
    written(folder / "spark-defaults.conf", "".join(f"spark.{name} {value}\n" for name, value in settings.items()))
    arguments = [*arguments, "--format", "jsonl", "--errors", errors := folder / "errors.jsonl"]
    alone = headrace("run", *arguments)
    rejected = errors.read_text()
    errors.unlink()
    cluster = ["--cluster", "local-cluster[2,1,2048]", "--partitions", 4]
    with started(*arguments, *cluster, SPARK_CONF_DIR=str(folder)) as process:
        out, err = process.communicate(timeout=PATIENCE)
    assert (process.returncode, err) == (1, alone.err)
    assert by_symbol(out) == by_symbol(alone.out)
    assert errors.read_text() == rejected
    (log,) = folder.glob("app-*")
    tasks = [each for each in map(json.loads, log.read_text().splitlines()) if each["Event"] == "SparkListenerTaskEnd"]
    assert len({task["Task Info"]["Executor ID"] for task in tasks if task["Task Type"] == "ResultTask"}) == 2
    return out, rejected


def test_the_two_dimension_sample_on_two_executors(tmp_path):
    file = trades_file(tmp_path / "trades.csv", trades(25_000))
    out, rejected = compare_on_two_executors(tmp_path, TRADES, "--input", file)
    assert '"symbol": null' in out
    assert "late: time is" in rejected


def test_a_keyed_join_on_two_executors(tmp_path):
    chance = random.Random(2)
    symbols, inputs = ["", *range(12), 2**53, 2**53 + 1, -(2**63)], []
    for name, field, values in [("Orders", "size", ["", 1, 2**63 - 1]), ("Quotes", "price", ["", "NaN", 0.1, 7])]:
        rows = [f"{chance.choice(symbols)},{chance.choice(values)},{at:.1f}\n" for at in times(chance, 2000)]
        file = written(tmp_path / f"{name}.csv", f"symbol,{field},time\n" + "".join(rows))
        inputs += ["--input", f"{name}={file}"]
    out, rejected = compare_on_two_executors(tmp_path, written(tmp_path / "join.flow.yaml", JOIN), *inputs)
    assert f'"symbol": {2**53 + 1}, "size": {2**63 - 1}, "price": "NaN"' in out
    assert "time runs backwards" in rejected


def wait_for(path, process):
    deadline = time.monotonic() + PATIENCE
    while not path.exists():
        assert process.poll() is None, process.stderr.read()
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_a_stream_that_is_killed_mid_batch_loses_and_doubles_no_row(tmp_path):
    rows, folder, out, state = trades(9000), tmp_path / "in", tmp_path / "out.jsonl", tmp_path / "state"
    folder.mkdir()

    def arrive(number):
        trades_file(folder / ".new", rows[number * 3000 : (number + 1) * 3000]).rename(folder / f"{number}.csv")

    arguments = [TRADES, "--input", folder, "--output", out, "--errors", errors := tmp_path / "errors"]
    arguments += ["--cluster", "local[2]", "--partitions", 4, "--state", state]
    arrive(0)
    with started(*arguments) as process:
        wait_for(out / "part-00000001.jsonl", process)
        arrive(1)
        wait_for(state / "cluster/spark/state/0/0/2.delta", process)  # one partition has stored its next snapshot
    assert not (state / "cluster/spark/commits/1").exists()
    arrive(2)
    with started(*arguments, "--once") as process:
        err = process.communicate(timeout=PATIENCE)[1]
    assert process.returncode == 1, err

    whole, rejected = tmp_path / "whole.jsonl", tmp_path / "rejected.jsonl"
    headrace("run", TRADES, "--input", trades_file(tmp_path / "all.csv", rows), "--output", whole, "--errors", rejected)

    def joined(parts):
        return "".join(part.read_text() for part in sorted(parts.glob("part-*")))

    def entries(lines):
        return [(each["entry"], each["cause"]) for each in map(json.loads, lines.splitlines())]

    assert by_symbol(joined(out)) == by_symbol(whole.read_text())
    assert entries(joined(errors)) == entries(rejected.read_text())
