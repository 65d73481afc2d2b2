"""What the operators that reach a database share."""

import re
from dataclasses import dataclass
from typing import Any

from headrace.connectors.sql_addresses import ROW_NUMBER, check_database, without_password
from headrace.operators.settings import TEXT, Text, setting
from headrace.values.problems import refuse, within
from headrace.values.types import Schema

_LONGEST_NAME = 63  # bytes. PostgreSQL cuts a longer one short without a word


@dataclass(frozen=True)
class DatabaseText(Text):
    """Even a flow that is saved half finished holds no password."""

    def write(self, value: str) -> str:
        return without_password(value)


def database_setting(**options: Any) -> Any:
    return setting(
        "Database",
        "An SQLite file, or a URL such as postgresql://user@host/shop. If blank, an SQLite file named after the flow.",
        DatabaseText(),
        **options,
    )


def password_setting(**options: Any) -> Any:
    return setting("Password variable", "The environment variable that holds the password.", TEXT, **options)


def check_connection(database: str, password_variable: str) -> None:
    with within("database"):
        check_database(database)
    if password_variable and not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", password_variable):
        raise refuse("expected the name of an environment variable, such as SHOP_PASSWORD", "password_variable")


def check_written_names(table: str, schema: Schema) -> None:
    if not table.isprintable() or len(table.encode()) > _LONGEST_NAME:
        raise refuse(f"a table's name is at most {_LONGEST_NAME} bytes, with no control characters", "table")
    if table.lower().startswith(("headrace_", "sqlite_")):
        raise refuse("names that start with headrace_ or sqlite_ are reserved", "table")
    taken = {ROW_NUMBER: ROW_NUMBER}
    for field in schema:
        if field.lower() in taken:
            raise refuse(f"a database cannot tell the column `{field}` from `{taken[field.lower()]}`", "from")
        if len(field.encode()) > _LONGEST_NAME:
            raise refuse(f"`{field}` is too long for a column's name, which is at most {_LONGEST_NAME} bytes", "from")
        taken[field.lower()] = field
