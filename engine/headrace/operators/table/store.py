"""The rows of a Table, and its indexes."""

from collections.abc import Callable

from headrace.kernel.forest import Forest, Tree, TreeNode
from headrace.kernel.state import Record, Rows, Struct, reserve
from headrace.kernel.tables import Keyed, KeyedRow, Pool, link, unlink


class TableRow(Struct):
    def __init__(self, values: Record) -> None:
        self.values = values  # the fields, then whatever the indexes compute from them
        self.serial = 0  # in the order inserted
        self.next = 0
        self.previous = 0


class Store(Pool[TableRow]):
    index: Callable[[int], None]  # bring every index up to date with a row
    unindex: Callable[[int], None]
    release_key: Callable[[int], None]  # take a row out of the primary index alone
    holder: Callable[[Record], int]  # the row that has the primary key of these values, or 0

    def __init__(self, values: type[Record]) -> None:
        super().__init__(lambda: TableRow(values()))
        self.row = values()
        self.first = 0
        self.last = 0
        self.inserted = 0
        self.loaded = False  # with the initial rows

    def insert(self, values: Record) -> None:
        index = self.take()
        self.inserted += 1
        self.rows[index].serial = self.inserted
        link(self.rows, self, self.last, index, 0)
        self.write(index, values)

    def write(self, index: int, values: Record) -> None:
        self.rows[index].values.copy(values)
        self.index(index)

    def delete(self, index: int) -> None:
        self.unindex(index)
        unlink(self.rows, self, self.rows[index])
        self.give(index)


class HashEntry(KeyedRow):
    def __init__(self, key: Record) -> None:
        super().__init__(key)
        self.row = 0


class HashIndex(Keyed[HashEntry]):
    """Write a key to `probe`; then `place` a row under it, or ask for its `holder`."""

    def __init__(self, key: type[Record]) -> None:
        super().__init__(lambda: HashEntry(key()))
        self.places = Rows(int)  # the entry of each row

    def holder(self) -> int:
        entry = self.find()
        return self.rows[entry].row if entry else 0

    def place(self, row: int) -> None:
        reserve(self.places, row + 1)
        if not (self.places[row] and self.rows[self.places[row]].key.equals(self.probe)):
            self.drop(row)
            entry = self.places[row] = self.add()
            self.rows[entry].row = row

    def drop(self, row: int) -> None:
        if self.places[row]:
            self.remove(self.places[row])
            self.places[row] = 0


class OrderedEntry(TreeNode):
    def __init__(self, key: Record) -> None:
        super().__init__(key)
        self.row = 0


class OrderedIndex(Forest[OrderedEntry]):
    """Used as a `HashIndex` is, and it can also be walked either way."""

    def __init__(self, key: type[Record]) -> None:
        super().__init__(lambda: OrderedEntry(key()))
        self.places = Rows(int)
        self.tree = Tree()

    def holder(self) -> int:
        entry = self.find(self.tree)
        return self.rows[entry].row if entry else 0

    def place(self, row: int) -> None:
        reserve(self.places, row + 1)
        if not (self.places[row] and self.rows[self.places[row]].key.equals(self.probe)):
            self.drop(row)
            entry = self.places[row] = self.take()
            self.rows[entry].row = row
            self.plant(self.tree, entry)

    def drop(self, row: int) -> None:
        if self.places[row]:
            self.uproot(self.tree, self.places[row])
            self.places[row] = 0

    def end(self, higher: bool) -> int:
        """The row that sorts last, or first, of an index that has some."""
        return self.rows[self.furthest(self.tree.root, higher)].row
