"""The groups of an aggregated read, which last for one tuple."""

from headrace.expressions.summaries import Summary
from headrace.kernel.state import Record, Rows, Transient, reserve
from headrace.kernel.tables import Keyed, KeyedRow


class Total(KeyedRow):
    def __init__(self, key: Record, summary: Summary) -> None:
        super().__init__(key)
        self.summary = summary


class Totals(Transient):
    """Write a row's group to `groups.probe` and its arguments to `arguments`; then `add` it."""

    def __init__(self, key: type[Record], summary: type[Summary], arguments: type[Record]) -> None:
        self.groups = Keyed(lambda: Total(key(), summary()))
        self.arguments = arguments()
        self.order = Rows(int)  # of the groups, as first seen

    def group(self) -> int:
        index = self.groups.find()
        if not index:
            reserve(self.order, self.groups.held + 1)
            index = self.groups.add()
            self.order[self.groups.held - 1] = index
            self.groups.rows[index].summary.clear()
        return index

    def add(self, arrival: int) -> None:
        index = self.group()
        self.groups.rows[index].summary.add(self.arguments, arrival)

    def clear(self) -> None:
        while self.groups.held:
            index = self.order[self.groups.held - 1]
            self.groups.rows[index].summary.clear()
            self.groups.remove(index)
