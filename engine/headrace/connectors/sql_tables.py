"""The tables that Headrace writes, and the two in which it keeps track of them. Their columns must never change."""

import secrets
from collections.abc import Collection, Mapping, Sequence
from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa

from headrace.connectors.sql import Database, columns_for
from headrace.connectors.sql_addresses import ROW_NUMBER
from headrace.values.problems import HeadraceError, unknown
from headrace.values.types import Schema

Row = Sequence[Any]
_DELETED_AT_ONCE = 500
_MIRRORS = sa.Table(
    "headrace_tables",
    sa.MetaData(),
    sa.Column("name", sa.Unicode(255), primary_key=True),
    sa.Column("fields", sa.UnicodeText()),
    sa.Column("owner", sa.String(64)),  # the state that the table agrees with
    sa.Column("writer", sa.String(64)),  # the run that opened it last
    sa.Column("updated_at", sa.DateTime(timezone=True)),
)
_APPENDS = sa.Table(
    "headrace_appends",
    sa.MetaData(),
    sa.Column("writer", sa.Unicode(255), primary_key=True),  # a state and a node
    sa.Column("appended", sa.BigInteger()),
)


class MirrorTable:
    """A table of Headrace's own, whose rows are numbered."""

    def __init__(self, database: Database, name: str, schema: Schema, owner: str) -> None:
        self._database, self._name, self._owner = database, name, owner
        self._writer = secrets.token_hex(16)
        self._fields = ", ".join(f"{field} {type_.kind}" for field, type_ in schema.items())
        number_type = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
        self._number = sa.Column(ROW_NUMBER, number_type, primary_key=True, autoincrement=False)
        self._table = sa.Table(name, sa.MetaData(), *columns_for(schema), self._number, quote=True)
        self._bind = database.binder(schema)
        self._mine = (_MIRRORS.c.name == name) & (_MIRRORS.c.writer == self._writer)

    def holds_rows_of_another(self, connection: sa.Connection) -> bool:
        """Raises `HeadraceError` if there is a table of this name that Headrace did not create."""
        entry = self._entry(connection)
        if not entry or entry.owner == self._owner:
            return False
        return connection.execute(sa.select(self._number).limit(1)).first() is not None

    def take_over(self, connection: sa.Connection) -> None:
        """Leave it empty, with the right columns. Indexes and views last where the columns do."""
        entry = self._entry(connection)
        if entry and entry.fields == self._fields:
            connection.execute(self._table.delete())
        else:
            self._table.drop(connection, checkfirst=True)
            self._table.create(connection)
        _MIRRORS.create(connection, checkfirst=True)
        connection.execute(_MIRRORS.delete().where(_MIRRORS.c.name == self._name))
        claim = {"name": self._name, "fields": self._fields, "owner": self._owner, "writer": self._writer}
        connection.execute(_MIRRORS.insert(), claim)

    def change(self, connection: sa.Connection, gone: Collection[int], come: Mapping[int, Row]) -> None:
        if not connection.execute(_MIRRORS.update().where(self._mine), {"updated_at": datetime.now(UTC)}).rowcount:
            raise HeadraceError(f"{self._database.address}: another run has taken over the table `{self._name}`")
        numbers = list(gone)
        for start in range(0, len(numbers), _DELETED_AT_ONCE):
            connection.execute(self._table.delete().where(self._number.in_(numbers[start : start + _DELETED_AT_ONCE])))
        if come:
            rows = [self._bind(row) | {ROW_NUMBER: number} for number, row in come.items()]
            connection.execute(self._table.insert(), rows)

    def drop(self, connection: sa.Connection) -> None:
        if self._entry(connection) and connection.execute(_MIRRORS.delete().where(self._mine)).rowcount:
            self._table.drop(connection)

    def _entry(self, connection: sa.Connection) -> Any:
        if not (inspector := sa.inspect(connection)).has_table(self._name):
            return None
        listed = sa.select(_MIRRORS).where(_MIRRORS.c.name == self._name)
        entry = connection.execute(listed).first() if inspector.has_table(_MIRRORS.name) else None
        if not entry or ROW_NUMBER not in (column["name"] for column in inspector.get_columns(self._name)):
            raise HeadraceError(
                f"{self._database.address}: Headrace did not create the table `{self._name}`, "
                "and will not empty it; choose another name"
            )
        return entry


class AppendTable:
    """Any table with the right columns. It counts what it has been given, so that a replay adds nothing twice."""

    def __init__(self, database: Database, name: str, schema: Schema, writer: str) -> None:
        self._database, self._name, self._schema, self._writer = database, name, schema, writer
        self._table = sa.Table(name, sa.MetaData(), *columns_for(schema), quote=True)
        self._bind = database.binder(schema)
        self._appended = 0

    def check(self, connection: sa.Connection) -> None:
        if (inspector := sa.inspect(connection)).has_table(self._name):
            columns = [column["name"] for column in inspector.get_columns(self._name)]
            same = str.lower if self._database.address.file else str
            for field in self._schema:
                if same(field) not in map(same, columns):
                    missing = unknown("column", field, columns)
                    raise HeadraceError(f"{self._database.address}: the table `{self._name}` has {missing}")

    def open(self, connection: sa.Connection) -> None:
        self._table.create(connection, checkfirst=True)
        _APPENDS.create(connection, checkfirst=True)
        count = connection.scalar(sa.select(_APPENDS.c.appended).where(_APPENDS.c.writer == self._writer))
        if count is None:
            connection.execute(_APPENDS.insert(), {"writer": self._writer, "appended": 0})
        self._appended = count or 0

    def append(self, connection: sa.Connection, rows: Sequence[Row], total: int) -> None:
        """`rows` are the last of the `total` that there have ever been."""
        if total > self._appended and (unseen := rows[self._appended - total :]):
            connection.execute(self._table.insert(), list(map(self._bind, unseen)))
            connection.execute(_APPENDS.update().where(_APPENDS.c.writer == self._writer), {"appended": total})
            self._appended = total
