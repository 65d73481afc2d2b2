"""A running flow's database tables. Those of one database change together, in one transaction."""

from collections.abc import Iterator, Mapping
from contextlib import ExitStack, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy import Connection

from headrace.connectors.sql import Database
from headrace.connectors.sql_addresses import Address
from headrace.connectors.sql_tables import AppendTable, MirrorTable
from headrace.flow.plan import Plan
from headrace.hosts.durable.keeping import Home, NeedsFreshStart
from headrace.hosts.durable.sinks import Appender, Mirror, Sink
from headrace.values.problems import HeadraceError, cause_of


class Tables:
    def __init__(self, plan: Plan, sinks: Mapping[str, Sink], owner: str, closing: ExitStack) -> None:
        """`owner` names the state that the tables agree with."""
        self.places: dict[str, tuple[Address, str]] = {}  # of each node: its database and table
        self.writes = 0
        self._home, self._sinks = Home(plan), sinks
        self._databases: dict[Address, Database] = {}
        self._tables: dict[str, MirrorTable | AppendTable] = {}
        only_mirrors = all(isinstance(sink, Mirror) for sink in sinks.values())  # which each run fills anew
        for name, sink in sinks.items():
            address = self._home.address(self._home.nodes[name]) or _scratch_database(closing)
            table, schema = self._home.table_name(name), plan.wires_into(name)[0].schema
            for other, (its_address, its_table) in self.places.items():
                both_append = isinstance(sink, Appender) and isinstance(sinks[other], Appender)
                if (its_address, its_table.lower()) == (address, table.lower()) and not both_append:
                    raise HeadraceError(f"{other} and {name} both write the table `{table}`")
            if address not in self._databases:
                self._databases[address] = Database(address, writing=True, replaceable=only_mirrors)
                closing.callback(self._databases[address].close)
            self.places[name], database = (address, table), self._databases[address]
            if isinstance(sink, Mirror):
                self._tables[name] = MirrorTable(database, table, schema, owner)
            else:
                self._tables[name] = AppendTable(database, table, schema, f"{owner} {name}")
        closing.callback(self._drop_local)

    def check(self, fresh: bool) -> None:
        """Refuse, before anything is written, whatever would lose rows that are there."""
        for name, (address, table_name) in self.places.items():
            with self._databases[address].transaction() as connection:
                if isinstance(table := self._tables[name], AppendTable):
                    table.check(connection)
                elif table.holds_rows_of_another(connection) and self._home.nodes[name].table and not fresh:
                    raise NeedsFreshStart(
                        f"{address}: the table `{table_name}` holds the rows of a run with other state"
                    )

    def write(self, opening: bool = False) -> None:
        for database, names in self._by_database(opening):
            with database.transaction() as connection:
                for name in names:
                    self._write(connection, self._tables[name], self._sinks[name], opening)
            self.writes += 1

    def _by_database(self, everything: bool) -> Iterator[tuple[Database, list[str]]]:
        for address, database in self._databases.items():
            there = (name for name, place in self.places.items() if place[0] == address)
            if names := [name for name in there if everything or self._sinks[name].unwritten]:
                yield database, names

    def _write(self, connection: Connection, table: MirrorTable | AppendTable, sink: Sink, opening: bool) -> None:
        if isinstance(table, MirrorTable) and isinstance(sink, Mirror):
            if opening:
                table.take_over(connection)
            table.change(connection, sink.gone, sink.come)
            sink.gone, sink.come = [], {}
        elif isinstance(table, AppendTable) and isinstance(sink, Appender):
            if opening:
                table.open(connection)
            table.append(connection, sink.rows, sink.settled)
            sink.rows = []

    def _drop_local(self) -> None:
        for name, table in self._tables.items():
            if isinstance(table, MirrorTable) and not self._home.nodes[name].table and self.writes:
                database = self._databases[self.places[name][0]]
                with suppress(HeadraceError), database.transaction() as connection:  # or else the next run does
                    table.drop(connection)


def _scratch_database(closing: ExitStack) -> Address:
    try:
        folder = closing.enter_context(TemporaryDirectory(prefix="headrace-", ignore_cleanup_errors=True))
    except OSError as error:
        raise HeadraceError(f"a local table cannot be kept: {cause_of(error)}") from None
    return Address(Path(folder) / "local.sqlite")
