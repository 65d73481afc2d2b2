"""Many ordered trees (treaps) in one pool. Each node knows its subtree's size, so the nth row is found quickly."""

from collections.abc import Callable
from typing import Self

from headrace.kernel.state import Record, Struct
from headrace.kernel.tables import Pool


class Tree(Struct):
    def __init__(self) -> None:
        self.root = 0
        self.nodes = 0


class TreeNode(Struct):
    def __init__(self, key: Record) -> None:
        self.key = key
        self.copies = 0
        self.size = 0  # copies, here and below
        self.parent = 0
        self.left = 0
        self.right = 0
        self.priority = 0

    def gather(self, left: Self, right: Self) -> None:
        """Bring up to date what this node knows of its subtree. A missing child is a blank node."""
        self.size = left.size + self.copies + right.size


class Forest[N: TreeNode](Pool[N]):
    """Write a key to `probe`, then `find` or `plant` it."""

    def __init__(self, blank: Callable[[], N]) -> None:
        super().__init__(blank)
        self.probe = blank().key
        self.chance = 1

    def find(self, tree: Tree) -> int:
        """The oldest node with the key."""
        node, found = tree.root, 0
        while node:
            order = self.probe.compare(self.rows[node].key)
            if not order:
                found = node
            node = self.rows[node].right if order > 0 else self.rows[node].left
        return found

    def plant(self, tree: Tree, node: int) -> None:
        """Give the key to a node just taken, and put it after its equals."""
        rows, parent, below, on_left = self.rows, 0, tree.root, False
        while below:
            parent, on_left = below, self.probe.compare(rows[below].key) < 0
            below = rows[below].left if on_left else rows[below].right
        self.attach(tree, node, 1, parent, on_left)
        self.refresh(node)

    def attach(self, tree: Tree, node: int, copies: int, parent: int, on_left: bool) -> None:
        """As a leaf, which then rises to its place. It and those above it have yet to `gather`."""
        self.chance = self.chance * 48271 % 2147483647
        rows, new = self.rows, self.rows[node]
        new.key.copy(self.probe)
        new.copies, new.left, new.right, new.parent, new.priority = copies, 0, 0, parent, self.chance
        if not parent:
            tree.root = node
        elif on_left:
            rows[parent].left = node
        else:
            rows[parent].right = node
        tree.nodes += 1
        while new.parent and rows[new.parent].priority < new.priority:
            self.lift(tree, node)

    def uproot(self, tree: Tree, node: int) -> None:
        rows, old = self.rows, self.rows[node]
        while old.left and old.right:
            self.lift(tree, old.left if rows[old.left].priority > rows[old.right].priority else old.right)
        self.relink(tree, node, old.left or old.right)
        self.refresh(old.parent)
        tree.nodes -= 1
        self.give(node)

    def size(self, tree: Tree) -> int:
        return self.rows[tree.root].size if tree.root else 0

    def nth(self, tree: Tree, rank: int) -> int:
        """From 0, counting copies."""
        rows, node = self.rows, tree.root
        while True:
            before = rows[rows[node].left].size
            if rank < before:
                node = rows[node].left
            elif rank < before + rows[node].copies:
                return node
            else:
                rank -= before + rows[node].copies
                node = rows[node].right

    def child(self, node: int, higher: bool) -> int:
        return self.rows[node].right if higher else self.rows[node].left

    def furthest(self, node: int, higher: bool) -> int:
        """The last or the first node of a subtree, which may be empty."""
        while node and self.child(node, higher):
            node = self.child(node, higher)
        return node

    def neighbour(self, node: int, higher: bool) -> int:
        if self.child(node, higher):
            return self.furthest(self.child(node, higher), not higher)
        while self.rows[node].parent and self.child(self.rows[node].parent, higher) == node:
            node = self.rows[node].parent
        return self.rows[node].parent

    def fell(self, tree: Tree) -> None:
        node = tree.root
        while node:
            row = self.rows[node]
            if row.left or row.right:
                node = row.left or row.right
            else:
                self.relink(tree, node, 0)
                self.give(node)
                node = row.parent
        tree.nodes = 0

    def lift(self, tree: Tree, node: int) -> None:
        """Rotate a node above its parent."""
        rows, parent = self.rows, self.rows[node].parent
        rising, sinking = rows[node], rows[parent]
        self.relink(tree, parent, node)
        if sinking.left == node:
            moved = sinking.left = rising.right
            rising.right = parent
        else:
            moved = sinking.right = rising.left
            rising.left = parent
        if moved:
            rows[moved].parent = parent
        sinking.parent = node
        sinking.gather(rows[sinking.left], rows[sinking.right])

    def relink(self, tree: Tree, old: int, new: int) -> None:
        parent = self.rows[old].parent
        if new:
            self.rows[new].parent = parent
        if not parent:
            tree.root = new
        elif self.rows[parent].left == old:
            self.rows[parent].left = new
        else:
            self.rows[parent].right = new

    def refresh(self, node: int) -> None:
        while node:
            row = self.rows[node]
            row.gather(self.rows[row.left], self.rows[row.right])
            node = row.parent
