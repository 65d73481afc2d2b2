"""The contents of a relation: its rows by key, oldest first."""

from headrace.kernel.state import Record, Struct
from headrace.kernel.tables import Keyed, KeyedRow, Pool, link, unlink


class Chain(KeyedRow):
    def __init__(self, key: Record) -> None:
        super().__init__(key)
        self.first = 0
        self.last = 0


class StoredRow(Struct):
    def __init__(self, values: Record) -> None:
        self.values = values
        self.chain = 0
        self.next = 0  # with the same key
        self.previous = 0
        self.twin = 0  # the next with the same values
        self.matches = 0  # for an outer join


class RowStore(Struct):
    """Write a row to `row` and its key to `chains.probe`; then `add`, `find` or `first`."""

    def __init__(self, key: type[Record], values: type[Record], *, any_order: bool) -> None:
        self.rows = Pool(lambda: StoredRow(values()))
        self.chains = Keyed(lambda: Chain(key()))
        self.twins = Keyed(lambda: Chain(values()))
        self.any_order = any_order  # whether a row that leaves must be looked for; otherwise it is its key's oldest
        self.row = values()

    def first(self) -> int:
        chain = self.chains.find()
        return self.chains.rows[chain].first if chain else 0

    def add(self) -> int:
        index, chain = self.rows.take(), self.chains.find() or self.chains.add()
        row, same_key = self.rows.rows[index], self.chains.rows[chain]
        row.values.copy(self.row)
        row.chain, row.twin, row.matches = chain, 0, 0
        link(self.rows.rows, same_key, same_key.last, index, 0)
        if self.any_order:
            self.twins.probe.copy(self.row)
            twins = self.twins.rows[self.twins.find() or self.twins.add()]
            if twins.first:
                self.rows.rows[twins.last].twin = index
            twins.first, twins.last = twins.first or index, index
        return index

    def take_out(self) -> int:
        """Remove the oldest row equal to `row`. It gives that row, which can be read until the next `add`, or 0."""
        index = self.take_twin() if self.any_order else self.first()
        if index:
            row = self.rows.rows[index]
            same_key = self.chains.rows[row.chain]
            unlink(self.rows.rows, same_key, row)
            if not same_key.first:
                self.chains.remove(row.chain)
            self.rows.give(index)
        return index

    def take_twin(self) -> int:
        self.twins.probe.copy(self.row)
        found = self.twins.find()
        if not found:
            return 0
        index = self.twins.rows[found].first
        self.twins.rows[found].first = self.rows.rows[index].twin
        if not self.twins.rows[found].first:
            self.twins.remove(found)
        return index
