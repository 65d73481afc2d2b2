"""State and tables that an earlier release left behind must open in this one.

If this fails, add a conversion rather than store the folder again. To store one for a new format, run
`python -m tests.engine.hosts.durable.test_stored_state`.
"""

import shutil
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

import pytest

import headrace as hr
from headrace.hosts.durable.frames import FORMAT
from tests.engine.harness import both_tiers
from tests.engine.stock import query, stock_flow, stored_totals, totals, trades

STORED = Path(__file__).with_name("stored")
MORE = """\
  Log: {type: table_append, from: Trades, table: log}
  Fives: {type: aggregate, from: Trades, dimensions: {N: {type: tuple, advance: 5, size: 5}}, fields: {n: sum(shares)}}
  Out: {type: output, from: Fives}
"""
ROWS, BEFORE = trades(20), 13


@both_tiers
@pytest.mark.filterwarnings("ignore::headrace.Notice")
@pytest.mark.parametrize("number", range(1, FORMAT + 1))
def test_a_crashed_run_of_each_format_continues(tmp_path, number, engine):
    shutil.copytree(STORED / f"format{number}", tmp_path, dirs_exist_ok=True)
    with closing(sqlite3.connect(tmp_path / "Stock.sqlite")) as database:
        database.executescript((tmp_path / "tables.sql").read_text())
    results = hr.run(tmp_path / "Stock.flow.yaml", {"Trades": ROWS[BEFORE:]}, state=tmp_path / "state", engine=engine)
    assert stored_totals(tmp_path) == totals(ROWS, 10)
    assert query(tmp_path / "Stock.sqlite", "select symbol, shares from log") == [row[:2] for row in ROWS]
    assert results["Out"]["n"].to_pylist() == [sum(row[1] for row in ROWS[start : start + 5]) for start in (10, 15)]


def store(live, kept):
    """A checkpoint, and a journal after it, as a kill would leave them."""
    flow = stock_flow(live, size=10, more=MORE)
    hr.run(flow, {"Trades": ROWS[: BEFORE - 2]}, state=live / "state", keep_open=True)
    with hr.start(flow, state=live / "state") as app, closing(sqlite3.connect(live / "Stock.sqlite")) as database:
        for row in ROWS[BEFORE - 2 : BEFORE]:
            app.send("Trades", row)
        shutil.copytree(live, kept, ignore=shutil.ignore_patterns("*.sqlite*", "*.lock"), dirs_exist_ok=True)
        (kept / "tables.sql").write_text("\n".join(database.iterdump()) + "\n")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        store(Path(folder), STORED / f"format{FORMAT}")
