"""What a kernel's state is made of.

The Python tier uses these objects as they are. The native tier lays the same fields out in flat memory and compiles
the same methods, so a method keeps to ints, floats, bools, text (see `native.strings`), other structs, `while`,
`for ... in range`, and calls with positional arguments. A variable or a field keeps one type, and
nothing recurses. The same holds for any function that a method calls.
"""

from collections.abc import Callable
from typing import Any, Self

NEVER = 2**62  # later than any time, and further than any position


class Struct:
    """Its fields are whatever `__init__` sets: scalars, structs, tuples of like structs, `Rows`, functions."""


class Transient(Struct):
    """A part of the state that a snapshot leaves out: it starts afresh after a restore."""


class Record(Struct):
    """The values of one row, as fields `v0`, `n0` (null), `v1`... The builder writes a subclass for each schema."""

    def copy(self, other: Self) -> None:
        raise NotImplementedError

    def equals(self, other: Self) -> bool:
        """As keys: null equals null, and NaN equals NaN."""
        raise NotImplementedError

    def compare(self, other: Self) -> int:
        """Negative if this one sorts first. NaN sorts after every number, and null last."""
        raise NotImplementedError

    def digest(self) -> int:
        raise NotImplementedError


class Rows[T](list[T]):
    """An array of scalars, or of structs that hold no `Rows`. New items are all zero. It never shrinks."""

    def __init__(self, blank: Callable[[], T]) -> None:
        super().__init__()
        self.blank = blank

    def grow(self, size: int) -> None:
        self.extend([self.blank() for _ in range(size - len(self))])


class Scratch[T](Rows[T]):
    """Rows that a snapshot leaves out: they are empty after a restore."""


def reserve(rows: Rows[Any], size: int) -> None:
    if len(rows) < size:
        rows.grow(max(size, 2 * len(rows)))


def mix(digest: int, value: object) -> int:
    """Fold a value into a hash. The tiers hash differently, so no result may depend on one."""
    return hash((digest, value))
