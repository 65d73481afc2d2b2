"""A server killed under load, again and again, ends with the tables of one that was left alone."""

import random
import signal
import threading
import time

import pytest

from tests.engine.servers import eventually
from tests.engine.stock import as_lines, query, stock_flow, stored_totals, totals, trades

LOG = """\
  Large: {type: filter, from: Trades, predicates: [shares > 90]}
  Log: {type: table_append, from: Large, table: log}
"""


def tables(folder):
    return [query(folder / "Stock.sqlite", f"select * from {name} order by rowid") for name in ("totals", "log")]


@pytest.mark.parametrize("kills", [5, pytest.param(50, marks=pytest.mark.slow)])
def test_sigkill_at_random_moments(processes, tmp_path, kills):
    (calm := tmp_path / "calm").mkdir()
    flow, chance = stock_flow(tmp_path, more=LOG), random.Random(kills)
    server = processes.serve(flow)
    with (said := tmp_path / "enqueue.log").open("w") as log:
        enqueue, enough = server.start("enqueue", "Trades", "--retry", 120, stderr=log), threading.Event()
    rows, sent = trades(12_000 * kills, each_second=50), []

    def load():
        while not enough.is_set() and len(sent) < len(rows):
            sent.extend(part := rows[len(sent) : len(sent) + chance.randrange(1, 100)])
            enqueue.stdin.write(as_lines(part))
            enqueue.stdin.flush()
            time.sleep(0.01)
        enqueue.stdin.close()

    (loader := threading.Thread(target=load, daemon=True)).start()
    eventually(lambda: stored_totals(tmp_path) or said.read_text())
    for moment in [chance.uniform(0, 0.4) for _ in range(kills)]:
        time.sleep(moment)
        server.process.kill()
        assert server.process.wait() == -signal.SIGKILL, server.process.stderr.read()
        server = processes.serve(flow, port=server.port)
    assert loader.is_alive(), "the load ended before the kills did"
    enough.set()
    assert enqueue.wait(120) == 0, said.read_text()
    server.process.kill()  # what has been acknowledged is there already

    undisturbed = processes.serve(stock_flow(calm, more=LOG))
    assert undisturbed.run("enqueue", "Trades", typed=as_lines(sent)).returncode == 0
    assert tables(tmp_path) == tables(calm)
    assert stored_totals(tmp_path) == totals(sent)
    assert len(tables(tmp_path)[1]) == sum(shares > 90 for _, shares, _ in sent)
