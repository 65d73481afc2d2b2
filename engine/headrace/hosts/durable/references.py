"""Reference data: the rows of a Table Input, read once at the start of each run."""

from collections import Counter
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np

from headrace.connectors.chunks import Source, Target
from headrace.connectors.files import open_file
from headrace.connectors.tables import Table
from headrace.hosts.durable.encoding import tupled
from headrace.hosts.durable.keeping import Home
from headrace.hosts.durable.sinks import Row, as_key
from headrace.operators.table_input import TableInput
from headrace.runtime.batches import Batch
from headrace.values.arrays import raw_values, record_batch
from headrace.values.problems import HeadraceError
from headrace.values.types import Schema
from headrace.values.wires import MINUS, PLUS
lazy from headrace.connectors.sql import Database


class Reference:
    def __init__(self, name: str, node: TableInput, schema: Schema, home: Home) -> None:
        self._name, self._schema = name, schema
        self._held: list[Row] = []  # by the flow
        self._read: list[Row] = []
        try:
            with closing(_open(node, Target(schema), home)) as source:
                self._read_all(source)
        except (HeadraceError, ValueError) as error:
            raise HeadraceError(f"{name}: {error}") from None

    def _read_all(self, source: Source) -> None:
        for job in source.jobs():
            chunk = job()
            if chunk.refused:  # a join would go wrong without that row, and in silence
                entry = min(chunk.refused)
                raise HeadraceError(f"{chunk.origin(entry)}: {chunk.refused[entry]}")
            columns = map(raw_values, chunk.rows.columns, self._schema.values())
            self._read += map(as_key, zip(*columns, strict=True))

    def changes(self) -> Batch:
        """What brings the flow from the rows that it holds to those just read."""
        gone, come = _without(self._held, self._read), _without(self._read, self._held)
        self._held, batch = self._read, record_batch(gone + come, self._schema)
        signs = np.repeat(np.array([MINUS, PLUS], np.int64), [len(gone), len(come)])
        return Batch({self._name: batch}, signs={self._name: signs}, origin=lambda _: self._name)

    def save(self) -> dict[str, Any]:
        return {"rows": self._held}

    def restore(self, saved: dict[str, Any]) -> None:
        self._held = [as_key(tupled(row)) for row in saved["rows"]]


def _without(rows: list[Row], others: list[Row]) -> list[Row]:
    unmatched, left = Counter(others), []
    for row in rows:
        if unmatched.get(row):
            unmatched[row] -= 1
        else:
            left.append(row)
    return left


def _open(node: TableInput, target: Target, home: Home) -> Source:
    if not (address := home.address(node)):
        return open_file(home.folder / Path(node.file).expanduser(), target)
    with closing(Database(address)) as database:
        names, rows, _ = database.read(node.table)
    columns = {name: [row[index] for row in rows] for index, name in enumerate(names)}
    return Table(f"table {node.table}", columns, target)
