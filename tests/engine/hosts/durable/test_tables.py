"""Table Output, Append to Table and Table Input."""

import math
import sqlite3
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

import pytest

import headrace as hr
from headrace.flow.file import format_flow, load_flow
from tests.engine.command import headrace, written
from tests.engine.harness import both_tiers, problems_of
from tests.engine.stock import as_lines, query, stock_flow, stored_totals, totals, trades

pytestmark = [pytest.mark.usefixtures("own_settings"), pytest.mark.filterwarnings("ignore::headrace.Notice")]


def relation_flow(folder, schema, table="table: t"):
    nodes = (
        f"  In: {{type: input, relation: true, schema: {{{schema}}}}}\n  T: {{type: table_output, from: In, {table}}}"
    )
    return written(folder / "R.flow.yaml", f"format: 1\nnodes:\n{nodes}")


def table_names(database):
    return {name for (name,) in query(database, "select name from sqlite_master where type = 'table'")}


@both_tiers
def test_the_table_equals_the_relation_after_every_row(tmp_path, engine):
    rows = trades(150)
    with hr.start(stock_flow(tmp_path), engine=engine) as app:
        for count, row in enumerate(rows, 1):
            app.send("Trades", row)
            assert stored_totals(tmp_path) == totals(rows[:count])
    assert stored_totals(tmp_path) == totals(rows)


@both_tiers
@pytest.mark.parametrize("heading", ["", "tick: 1"])
def test_the_size_of_a_batch_makes_no_difference(tmp_path, engine, heading):
    more = "  Rows: {type: table_output, from: Recent, table: recent}"
    flow, rows, seen = stock_flow(tmp_path, size=5, more=more, heading=heading), trades(6000, each_second=40), []
    for size, tier in ((len(rows), engine), (440, "python")):
        for start in range(0, len(rows), size):
            hr.run(flow, {"Trades": rows[start : start + size]}, engine=tier, fresh=not start)
        seen.append([query(tmp_path / "Stock.sqlite", f"select * from {name}") for name in ("totals", "recent")])
    assert (seen[0], stored_totals(tmp_path)) == (seen[1], totals(rows, 5))


def test_a_reader_in_a_transaction_holds_nothing_up(tmp_path):
    with hr.start(stock_flow(tmp_path)) as app, closing(sqlite3.connect(tmp_path / "Stock.sqlite")) as reader:
        reader.execute("begin")
        assert reader.execute("select * from totals").fetchall() == []
        app.send("Trades", ["A", 1, 0])
        assert stored_totals(tmp_path) == [("A", 1, 1)]


def test_a_tick_reaches_the_table_only_once_it_is_whole(tmp_path):
    with hr.start(
        stock_flow(tmp_path, heading="tick: 1", more="  Rows: {type: table_output, from: Recent, table: r}")
    ) as app:
        app.send("Trades", ["A", 1, 0])
        app.send("Trades", ["A", 2, 0.5])
        assert stored_totals(tmp_path) == query(tmp_path / "Stock.sqlite", "select * from r") == []
        app.send("Trades", ["A", 4, 1])
        assert stored_totals(tmp_path) == [("A", 2, 3)]
        assert query(tmp_path / "Stock.sqlite", "select shares from r") == [(1,), (2,)]
    assert stored_totals(tmp_path) == [("A", 3, 7)]


def test_equal_rows_nulls_and_nan_leave_one_at_a_time(tmp_path):
    flow, rows = (
        relation_flow(tmp_path, "x: double, tags: list(double)"),
        [[1, []], [None, None], [math.nan, [math.nan]]],
    )
    with hr.start(flow) as app:
        for row in rows[:2] * 3:
            app.send("In", row)
    with hr.start(flow) as app:
        for row in rows[:2] * 2:
            app.send("In", row, "-")
    assert query(tmp_path / "R.sqlite", "select * from t") == [(1.0, "[]", 1), (None, None, 2)]
    (other := tmp_path / "other").mkdir()
    for sign in "++--":
        with hr.start(relation_flow(other, "x: double")) as app:
            app.send("In", [float("nan")], sign)
    assert query(other / "R.sqlite", "select * from t") == []


def test_names_and_values_stay_text(tmp_path):
    nasty = 'a"; drop table t; -- %s :x ?'
    with hr.start(relation_flow(tmp_path, f"'{nasty}': string, select: timestamp", f"table: '{nasty}'")) as app:
        app.send("In", [nasty, datetime(2020, 1, 2, tzinfo=UTC)])
    quoted = '"' + nasty.replace('"', '""') + '"'
    assert query(tmp_path / "R.sqlite", f'select {quoted}, date("select") from {quoted}') == [(nasty, "2020-01-02")]


def test_a_local_table_goes_at_stop(tmp_path):
    with hr.start(stock_flow(tmp_path, "database: local.db")) as app:
        app.send("Trades", ["A", 1, 0])
        [name] = table_names(tmp_path / "local.db") - {"headrace_tables"}
        assert query(tmp_path / "local.db", f"select symbol from {name}") == [("A",)]
    assert table_names(tmp_path / "local.db") == {"headrace_tables"}
    assert not (tmp_path / "Stock.state").exists()


@pytest.mark.parametrize("name", ["totals", "TOTALS"])
def test_a_table_of_the_users_own_is_never_emptied(tmp_path, name):
    hr.start(flow := stock_flow(tmp_path)).close()
    for sql in ("drop table totals", f"create table {name} (mine)", f"insert into {name} values (1)"):
        query(tmp_path / "Stock.sqlite", sql)
    with pytest.raises(hr.HeadraceError, match="did not create the table `totals`"):
        hr.start(flow, fresh=True)
    assert query(tmp_path / "Stock.sqlite", "select * from totals") == [(1,)]


def test_a_table_whose_state_is_elsewhere_is_emptied_only_on_request(tmp_path):
    with hr.start(flow := stock_flow(tmp_path)) as app:
        app.send("Trades", ["A", 1, 0])
    with pytest.raises(hr.HeadraceError, match="holds the rows of a run with other state"):
        hr.start(flow, state=tmp_path / "other")
    assert stored_totals(tmp_path) == [("A", 1, 1)]
    hr.start(flow, state=tmp_path / "other", fresh=True).close()
    assert stored_totals(tmp_path) == []


def test_a_lost_table_is_filled_again_from_the_state(tmp_path):
    hr.run(flow := stock_flow(tmp_path), {"Trades": trades(50)})
    (tmp_path / "Stock.sqlite").unlink()
    hr.start(flow).close()
    assert stored_totals(tmp_path) == totals(trades(50))


def test_appending_keeps_what_is_there(tmp_path):
    query(tmp_path / "Stock.sqlite", "create table log (id integer primary key, symbol, shares, time)")
    flow = stock_flow(tmp_path, more="  Log: {type: table_append, from: Trades, table: log}")
    for fresh, symbol in ((False, "A"), (False, "B"), (True, "C")):
        hr.run(flow, {"Trades": [[symbol, 1, 0]]}, fresh=fresh)
    assert query(tmp_path / "Stock.sqlite", "select id, symbol from log") == [(1, "A"), (2, "B"), (3, "C")]


def lookup_flow(folder, source):
    text = f"""format: 1
nodes:
  In: {{type: input, schema: {{id: int}}}}
  Names: {{type: table_input, {source}, schema: {{id: int, name: string}}}}
  Named: {{type: join, from: [In, Names], predicate: input1.id == input2.id, kind: left, fields: {{name: input2.name}}}}
  Out: {{type: output, from: Named}}
"""
    return written(folder / "Lookup.flow.yaml", text)


@both_tiers
def test_reference_data_from_a_file_follows_the_file_at_a_restart(tmp_path, engine):
    flow, ids = lookup_flow(tmp_path, "file: names.csv"), {"In": [[1], [2], [3]]}
    for text, names in (("1,one\n2,two", ["one", "two", None]), ("1,one\n3,three", ["one", None, "three"])):
        written(tmp_path / "names.csv", f"id,name\n{text}\n")
        assert hr.run(flow, ids, state=tmp_path / "state", engine=engine)["Out"]["name"].to_pylist() == names
    written(tmp_path / "names.csv", "id,name\n1,one\nx,two\n")
    with pytest.raises(hr.HeadraceError, match=r"Names: .*names.csv, line 3"):
        hr.run(flow, ids)


def test_the_manuals_example(tmp_path):
    page = (Path(__file__).parents[4] / "docs" / "database-tables.md").read_text(encoding="utf-8")
    flow = written(tmp_path / "Prices.flow.yaml", page.split("```yaml")[1].split("```")[0])
    written(tmp_path / "companies.csv", "symbol,name\nA,Acme\n")
    hr.run(flow, {"Trades": [["A", 1], ["A", 2]]})
    assert query(tmp_path / "Prices.sqlite", "select name, price from prices") == [("Acme", 2)]
    assert query(tmp_path / "Prices.sqlite", "select * from trades") == [("Acme", 1), ("Acme", 2)]


def test_reference_data_from_a_table(tmp_path):
    flow, ids = lookup_flow(tmp_path, "database: shop.db, table: names"), written(tmp_path / "ids.csv", "2\n")
    assert "there is no such database" in headrace("run", flow, "--input", ids).err
    query(tmp_path / "shop.db", "create table names as select 'two' as name, 2 as id, 0 as other")
    [event] = headrace("run", flow, "--input", ids, "--format", "jsonl").events
    assert (event["after"], event["row"]) == (1, {"name": "two"})


@pytest.mark.parametrize("database", ["../out.db", "link/out.db", "sqlite:///../out.db"])
def test_writing_outside_the_flows_folder_needs_agreement(tmp_path, database):
    (inner := tmp_path / "inner").mkdir()
    (inner / "link").symlink_to(tmp_path)
    flow = stock_flow(inner, f"table: totals, database: '{database}'")
    command = ("run", flow, "--input", written(inner / "t.csv", as_lines(trades(5))))
    refused = headrace(*command)
    assert (refused.status, "--allow-outside" in refused.err, list(tmp_path.iterdir())) == (2, True, [inner])
    assert headrace(*command, "--allow-outside").status == 0
    assert "totals" in table_names(tmp_path / "out.db")


@pytest.mark.parametrize("url", ["postgresql://me:s3cr@t@localhost/db", "postgresql://me@localhost/db?password=s3cr"])
def test_a_password_is_refused_and_never_saved(tmp_path, url):
    flow = stock_flow(tmp_path, f"table: totals, database: '{url}'")
    checked = headrace("check", flow)
    assert (checked.status, "never kept in a flow" in checked.err, "s3cr" in checked.err) == (2, True, False)
    assert "postgresql://me@localhost/db" in (saved := format_flow(load_flow(flow)))
    assert "s3cr" not in saved


def test_what_no_database_could_hold_is_a_problem_in_the_flow():
    def problem(schema, table):
        source = f"In: {{type: input, schema: {{{schema}}}}}"
        [found] = problems_of(f"{source}\nT: {{type: table_append, from: In, table: {table}}}")
        return found

    assert "cannot tell the column `A` from `a`" in problem("a: int, A: int", "t")
    assert "reserved" in problem("a: int", "headrace_tables")
    assert "at most 63 bytes" in problem("a: int", "t" * 64)
