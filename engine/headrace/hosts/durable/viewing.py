"""A look at what a table holds now, read from the database itself."""

from contextlib import closing
from typing import Any, TypedDict

from headrace.connectors.sql_addresses import ROW_NUMBER, Address
lazy from headrace.connectors.sql import Database

ROWS_VIEWED = 1000


class TableView(TypedDict):
    """Plain data, which a server can send."""

    place: str
    columns: list[str]
    rows: list[list[Any]]  # the newest, oldest first. A cell is None, a number or text
    count: int


def view_table(address: Address, table: str) -> TableView:
    with closing(Database(address)) as database:
        names, rows, count = database.read(table, ROWS_VIEWED)
    shown = [index for index, name in enumerate(names) if name != ROW_NUMBER]
    cells = [[_plain(row[index]) for index in shown] for row in rows]
    return TableView(place=f"{table} in {address}", columns=[names[n] for n in shown], rows=cells, count=count)


def _plain(cell: Any) -> Any:
    return cell if cell is None or isinstance(cell, int | float) else str(cell)
