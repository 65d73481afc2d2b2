"""Ways to keep each group's summary while its rows come and go.

Counts, sums and bags can take a row back. For min, stdev, firstval and the like, every row's own summary is kept, and
those that remain are merged.
"""

from typing import Self

from headrace.expressions.summaries import Summary
from headrace.kernel.forest import Forest, Tree, TreeNode
from headrace.kernel.state import Record, Rows, Struct, reserve
from headrace.kernel.tables import Pool


class Holder(Struct):
    """The kernel stores a row's `arguments` before `add` or `remove`. This one is for rows that never leave."""

    def __init__(self, arguments: type[Record], summary: type[Summary]) -> None:
        self.arguments = arguments()
        self.summaries = Rows(summary)  # by group

    def add(self, group: int, arrival: int) -> None:
        reserve(self.summaries, group + 1)
        self.summaries[group].add(self.arguments, arrival)

    def remove(self, group: int) -> None:
        pass

    def read(self, group: int) -> Summary:
        reserve(self.summaries, group + 1)
        return self.summaries[group]

    def clear(self, group: int) -> None:
        self.read(group).clear()


class Lasting(Holder):
    """For functions that remember rows which have left."""

    def clear(self, group: int) -> None:
        pass


class Reversible(Holder):
    """For functions that can take a row back."""

    def remove(self, group: int) -> None:
        self.read(group).remove(self.arguments)


class Stacked(Struct):
    def __init__(self, summary: Summary) -> None:
        self.summary = summary
        self.below = 0


class Stacks(Struct):
    def __init__(self) -> None:
        self.front = 0  # the oldest row on top, each summing up itself and those below it
        self.back = 0  # the newest row on top


class InOrder(Holder):
    """Two stacks, for rows that leave oldest first. `summaries` sums up each back stack."""

    def __init__(self, arguments: type[Record], summary: type[Summary]) -> None:
        super().__init__(arguments, summary)
        self.rows = Pool(lambda: Stacked(summary()))
        self.stacks = Rows(Stacks)
        self.whole = summary()

    def of(self, group: int) -> Stacks:
        reserve(self.stacks, group + 1)
        reserve(self.summaries, group + 1)
        return self.stacks[group]

    def add(self, group: int, arrival: int) -> None:
        stacks, index = self.of(group), self.rows.take()
        row = self.rows.rows[index]
        row.summary.clear()
        row.summary.add(self.arguments, arrival)
        row.below, stacks.back = stacks.back, index
        self.summaries[group].add(self.arguments, arrival)

    def remove(self, group: int) -> None:
        stacks, rows = self.of(group), self.rows.rows
        if not stacks.front:
            self.summaries[group].clear()
            while stacks.back:
                row = rows[stacks.back]
                if stacks.front:
                    row.summary.merge(rows[stacks.front].summary)
                row.below, stacks.front, stacks.back = stacks.front, stacks.back, row.below
        if stacks.front:
            self.rows.give(stacks.front)
            stacks.front = rows[stacks.front].below

    def read(self, group: int) -> Summary:
        front = self.of(group).front
        self.whole.clear()
        if front:
            self.whole.merge(self.rows.rows[front].summary)
        self.whole.merge(self.summaries[group])
        return self.whole

    def clear(self, group: int) -> None:
        while self.of(group).front or self.of(group).back:
            self.remove(group)


class SummaryNode(TreeNode):
    def __init__(self, key: Record, own: Summary, subtree: Summary) -> None:
        super().__init__(key)
        self.own = own
        self.subtree = subtree

    def gather(self, left: Self, right: Self) -> None:
        self.subtree.clear()
        self.subtree.merge(left.subtree)
        self.subtree.merge(self.own)
        self.subtree.merge(right.subtree)


class AnyOrder(Holder):
    """A tree for each group, in which a leaving row is found by its arguments."""

    def __init__(self, arguments: type[Record], summary: type[Summary]) -> None:
        super().__init__(arguments, summary)
        self.forest = Forest(lambda: SummaryNode(arguments(), summary(), summary()))
        self.trees = Rows(Tree)

    def of(self, group: int) -> Tree:
        reserve(self.trees, group + 1)
        reserve(self.forest.rows, 1)
        return self.trees[group]

    def add(self, group: int, arrival: int) -> None:
        node = self.forest.take()
        self.forest.rows[node].own.clear()
        self.forest.rows[node].own.add(self.arguments, arrival)
        self.forest.probe.copy(self.arguments)
        self.forest.plant(self.of(group), node)

    def remove(self, group: int) -> None:
        self.forest.probe.copy(self.arguments)
        node = self.forest.find(self.of(group))
        if node:
            self.forest.uproot(self.of(group), node)

    def read(self, group: int) -> Summary:
        root = self.of(group).root
        return self.forest.rows[root].subtree

    def clear(self, group: int) -> None:
        self.forest.fell(self.of(group))
