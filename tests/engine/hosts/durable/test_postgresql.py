"""Tables on a real PostgreSQL. `scripts/with_postgresql.sh COMMAND` starts one for these."""

import os
import secrets
from datetime import UTC, datetime

import pytest
import sqlalchemy as sa

import headrace as hr
from tests.engine.command import written
from tests.engine.stock import as_lines, stock_flow, totals, trades

URL, PASSWORD = os.environ.get("HEADRACE_TEST_POSTGRESQL", ""), "HEADRACE_TEST_POSTGRESQL_PASSWORD"
CONNECTION = f"database: '{URL}', password_variable: {PASSWORD}"
pytestmark = [
    pytest.mark.skipif(not URL, reason="no PostgreSQL to test on: run under scripts/with_postgresql.sh"),
    pytest.mark.usefixtures("own_settings"),
    pytest.mark.filterwarnings("ignore::headrace.Notice"),
]


@pytest.fixture
def query():
    engine = sa.create_engine(sa.make_url(URL).set(drivername="postgresql+pg8000", password=os.environ[PASSWORD]))

    def run(sql):
        with engine.begin() as connection:
            result = connection.exec_driver_sql(sql)
            return sorted(map(tuple, result)) if result.returns_rows else None

    yield run
    engine.dispose()


@pytest.fixture
def table():
    return f"t{secrets.token_hex(6)}"


def test_tables_follow_a_server_through_a_kill(processes, tmp_path, query, table):
    log = f"  Log: {{type: table_append, from: Trades, table: {table}_log, {CONNECTION}}}"
    flow, rows = stock_flow(tmp_path, f"table: {table}, {CONNECTION}", more=log), trades(900)
    for end in (300, 600, 900):
        server = processes.serve(flow, "--allow-outside")
        server.ask("enqueue", "Trades", as_lines(rows[end - 300 : end]).encode())
        assert server.ask("table", "Log")["count"] == end
        server.process.kill()
        server.process.wait()
        assert query(f"select symbol, trades, shares from {table}") == totals(rows[:end])
        assert query(f"select symbol, shares from {table}_log") == sorted(row[:2] for row in rows[:end])


def test_every_type_there_and_back(tmp_path, query, table):
    schema = "{'Odd \"name\" %s :x': string, b: bool, n: long, x: double, t: timestamp, i: interval, l: list(int)}"
    text = f"""format: 1
nodes:
  In: {{type: input, relation: true, schema: {schema}}}
  Kept: {{type: table_output, from: In, table: {table}, {CONNECTION}}}
"""
    row = ["it's; 100%\0", True, 2**63 - 1, float("inf"), datetime(2020, 1, 2, 3, 4, 5, 6, UTC), 1.5, [1, None]]
    hr.run(written(tmp_path / "W.flow.yaml", text), {"In": [row]}, allow_outside=True)
    assert query(f"select * from {table}") == [("it's; 100%�", *row[1:6], "[1, null]", 1)]
    text = f"""format: 1
nodes:
  Read: {{type: table_input, table: {table}, {CONNECTION}, schema: {schema}}}
  Out: {{type: output, from: Read}}
"""
    [read] = hr.run(written(tmp_path / "R.flow.yaml", text), {}, allow_outside=True)["Out"].to_pylist()
    assert [read[field] for field in "bnxtl"] == [*row[1:5], row[6]]


def test_a_local_table_is_dropped_and_a_foreign_one_left_alone(tmp_path, query, table):
    local = "select tablename from pg_tables where starts_with(tablename, 'headrace_local')"
    with hr.start(stock_flow(tmp_path, CONNECTION), allow_outside=True):
        assert len(query(local)) == 1
    assert query(local) == []
    query(f"create table {table} as select 1 as mine")
    with pytest.raises(hr.HeadraceError, match="did not create"):
        hr.start(stock_flow(tmp_path, f"table: {table}, {CONNECTION}"), allow_outside=True, fresh=True)
    assert query(f"select * from {table}") == [(1,)]


def test_connecting_needs_agreement_and_the_password(tmp_path, monkeypatch, table):
    flow = stock_flow(tmp_path, f"table: {table}, {CONNECTION}")
    with pytest.raises(hr.HeadraceError, match="outside its own folder"):
        hr.start(flow)
    monkeypatch.setenv(PASSWORD, "not-the-one")
    with pytest.raises(hr.HeadraceError, match="password authentication failed") as refusal:
        hr.start(flow, allow_outside=True)
    assert "not-the-one" not in str(refusal.value)
    monkeypatch.delenv(PASSWORD)
    with pytest.raises(hr.HeadraceError, match=f"{PASSWORD}, for its password, is not set"):
        hr.start(flow, allow_outside=True)
