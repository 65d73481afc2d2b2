"""A database, through SQLAlchemy, which quotes every name and binds every value. It is slow to import."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

import sqlalchemy as sa

from headrace.connectors.sql_addresses import Address
from headrace.values.cells import to_json, to_text
from headrace.values.problems import HeadraceError, unknown
from headrace.values.times import to_datetime
from headrace.values.types import Kind, Schema, Type

_LOCK_WAIT = 30  # seconds, for another writer of an SQLite file
_COLUMN_TYPES: dict[Kind, Any] = {
    Kind.BOOL: sa.Boolean(),
    Kind.INT: sa.Integer(),
    Kind.LONG: sa.BigInteger(),
    Kind.FLOAT: sa.Double(),
    Kind.DOUBLE: sa.Double(),
    Kind.TIMESTAMP: sa.DateTime(timezone=True),
    Kind.INTERVAL: sa.Double(),
}


class Database:
    def __init__(self, address: Address, writing: bool = False, replaceable: bool = False) -> None:
        """If what is written is `replaceable`, a commit need not wait for the disk: a power cut may undo the last."""
        self.address = address
        with self._plain_faults():
            self._engine = _open_sqlite(address, writing, replaceable) if address.file else _open_server(address)

    @contextmanager
    def transaction(self) -> Iterator[sa.Connection]:
        with self._plain_faults(), self._engine.begin() as connection:
            yield connection

    def close(self) -> None:
        self._engine.dispose()

    def read(self, table: str, limit: int | None = None) -> tuple[list[str], Sequence[Sequence[Any]], int]:
        """The names of a table's columns, its rows, and how many it has. With a limit, those with the highest keys."""
        with self.transaction() as connection:
            if not (inspector := sa.inspect(connection)).has_table(table):
                raise HeadraceError(f"{self.address}: {unknown('table', table, inspector.get_table_names())}")
            found = sa.Table(table, sa.MetaData(), autoload_with=connection, resolve_fks=False)
            # SQLite's columns hold whatever was put there, so its values are taken as they are.
            columns = [sa.type_coerce(each, sa.types.NULLTYPE) if self.address.file else each for each in found.c]
            keys: list[Any] = list(found.primary_key) or (
                [sa.literal_column("rowid")] if limit and self.address.file else []
            )
            rows = connection.execute(sa.select(*columns).order_by(*map(sa.desc, keys)).limit(limit)).all()
            cut = len(rows) == limit
            count = connection.execute(sa.select(sa.func.count()).select_from(found)).scalar_one() if cut else len(rows)
        return [column.name for column in found.c], rows[::-1] if keys else rows, count

    def binder(self, schema: Schema) -> Callable[[Sequence[Any]], dict[str, Any]]:
        """From a row of raw values to the parameters for `columns_for(schema)`."""
        keys = [f"c{number}" for number in range(len(schema))]
        spellers = zip(keys, map(self._speller, schema.values()), strict=True)
        spelled = [(key, spell) for key, spell in spellers if spell]

        def bind(row: Sequence[Any]) -> dict[str, Any]:
            values = dict(zip(keys, row, strict=True))
            for key, spell in spelled:
                if values[key] is not None:
                    values[key] = spell(values[key])
            return values

        return bind

    def _speller(self, type_: Type) -> Callable[[Any], Any] | None:
        if type_.kind == Kind.STRING and self._engine.dialect.name == "postgresql":
            return lambda text: text.replace("\0", "\N{REPLACEMENT CHARACTER}")  # its text cannot hold a NUL
        if type_.kind == Kind.TIMESTAMP:
            return to_datetime
        if type_.kind == Kind.INTERVAL:
            return partial(to_json, type_=type_)
        return partial(to_text, type_=type_) if type_.is_composite else None

    @contextmanager
    def _plain_faults(self) -> Iterator[None]:
        try:
            yield
        except ImportError as error:
            install = "'headrace[postgresql]'" if error.name == "pg8000" else error.name
            raise HeadraceError(f"{self.address}: its driver is missing; run: pip install {install}") from None
        except (sa.exc.SQLAlchemyError, OSError, ValueError) as error:
            cause = getattr(error, "orig", None) or error
            detail = cause.args[0] if cause.args and not isinstance(cause, OSError) else cause
            raise HeadraceError(f"{self.address}: {detail.get('M') if isinstance(detail, dict) else detail}") from None


def columns_for(schema: Schema) -> list[sa.Column[Any]]:
    return [
        sa.Column(name, _COLUMN_TYPES.get(type_.kind, sa.UnicodeText()), key=f"c{number}", quote=True)
        for number, (name, type_) in enumerate(schema.items())
    ]


def _open_sqlite(address: Address, writing: bool, replaceable: bool) -> sa.Engine:
    assert address.file
    if not writing and not address.file.is_file():
        raise HeadraceError(f"{address}: there is no such database")
    engine = sa.create_engine(sa.URL.create("sqlite", database=str(address.file)), connect_args={"timeout": _LOCK_WAIT})

    @sa.event.listens_for(engine, "connect")
    def prepare(connection: Any, _: object) -> None:
        connection.isolation_level = None  # otherwise CREATE and DROP would fall outside the transaction
        if writing:
            connection.execute("PRAGMA journal_mode = WAL")  # readers and the writer never wait for each other
            connection.execute("PRAGMA synchronous = NORMAL" if replaceable else "PRAGMA synchronous = FULL")

    @sa.event.listens_for(engine, "begin")
    def begin(connection: sa.Connection) -> None:
        connection.exec_driver_sql("BEGIN IMMEDIATE" if writing else "BEGIN")

    if writing:
        address.file.parent.mkdir(parents=True, exist_ok=True)
    return engine


def _open_server(address: Address) -> sa.Engine:
    url = sa.make_url(address.url)
    if url.drivername in ("postgresql", "postgres"):
        url = url.set(drivername="postgresql+pg8000")
    if variable := address.password_variable:
        if variable not in os.environ:
            raise HeadraceError(f"{address.url}: the environment variable {variable}, for its password, is not set")
        url = url.set(password=os.environ[variable])
    return sa.create_engine(url, pool_pre_ping=True)
