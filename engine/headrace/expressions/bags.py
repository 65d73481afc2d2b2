"""Every value in order, with its number of copies, for the aggregate functions that no few numbers sum up."""

import math

from headrace.kernel.forest import Forest, Tree, TreeNode


class Bag(Tree):
    """An accumulator whose values lie in a `Bags`."""


class Bags(Forest[TreeNode]):
    """Write a value to `probe`; then `count_in` or `count_out` some copies of it."""

    def count_in(self, bag: Bag, copies: int) -> None:
        rows, parent, node, order = self.rows, 0, bag.root, 0
        while node:
            rows[node].size += copies
            parent, order = node, self.probe.compare(rows[node].key)
            if not order:
                rows[node].copies += copies
                return
            node = self.child(node, order > 0)
        node = self.take()
        self.attach(bag, node, copies, parent, order < 0)
        rows[node].gather(rows[rows[node].left], rows[rows[node].right])

    def count_out(self, bag: Bag, copies: int) -> None:
        """Nothing happens if it holds none."""
        node = self.find(bag)
        if node and self.rows[node].copies > copies:
            self.rows[node].copies -= copies
            self.refresh(node)
        elif node:
            self.uproot(bag, node)

    def pour(self, source: Bag, target: Bag, entering: bool) -> None:
        """Count all the values of one bag into another, or out of it."""
        node = self.furthest(source.root, False)
        while node:
            self.probe.copy(self.rows[node].key)
            if entering:
                self.count_in(target, self.rows[node].copies)
            else:
                self.count_out(target, self.rows[node].copies)
            node = self.neighbour(node, True)

    def number(self, bag: Bag, rank: int) -> float:
        return float(self.rows[self.nth(bag, rank)].key.v0)  # type: ignore[attr-defined]

    def percentile(self, bag: Bag, percent: float) -> float:
        """Between two values, it interpolates."""
        last = self.size(bag) - 1
        if math.isnan(self.number(bag, last)):
            return math.nan
        place = last * percent / 100.0
        share = place - int(place)
        below = self.number(bag, int(place))
        above = self.number(bag, int(place) + 1) if share else below
        return below if below == above else below * (1.0 - share) + above * share
