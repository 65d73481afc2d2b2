"""A flow that ends in a table, trades for it, and the table that they should lead to."""

import random
import sqlite3
from contextlib import closing

from tests.engine.command import written


def stock_flow(folder, table="table: totals", size=100, more="", heading=""):
    text = f"""format: 1
{heading}
nodes:
  Trades: {{type: input, schema: {{symbol: string, shares: int, time: timestamp}}, time_field: time}}
  Recent: {{type: window, from: Trades, by: time, size: {size}}}
  Totals:
    type: relation_aggregate
    from: Recent
    group_by: {{symbol: symbol}}
    fields: {{trades: count(), shares: sum(shares)}}
  Kept: {{type: table_output, from: Totals, {table}}}
{more}"""
    return written(folder / "Stock.flow.yaml", text)


def trades(count, seed=1, each_second=1):
    chance = random.Random(seed)
    return [(f"S{chance.randrange(20)}", chance.randrange(1, 100), n // each_second) for n in range(count)]


def as_lines(rows):
    return "".join(",".join(map(str, row)) + "\n" for row in rows)


def totals(rows, size=100):
    recent = [row for row in rows if row[2] > rows[-1][2] - size]
    groups = {symbol: [shares for other, shares, _ in recent if other == symbol] for symbol, _, _ in recent}
    return sorted((symbol, len(shares), sum(shares)) for symbol, shares in groups.items())


def query(database, sql):
    with closing(sqlite3.connect(database)) as connection, connection:
        return connection.execute(sql).fetchall()


def stored_totals(folder):
    return query(folder / "Stock.sqlite", "select symbol, trades, shares from totals order by symbol")
