"""What travels between two nodes."""

from dataclasses import dataclass
from enum import IntEnum

from headrace.values.types import Schema

PLUS, MINUS = 1, -1
RESET = 0  # the sign of a mark that says: forget the rows so far. It carries a row, whose key says whose rows


class Leaving(IntEnum):
    """How the rows of a relation leave it. The further down, the less that an operator may assume."""

    NEVER = 0
    IN_ORDER = 1  # oldest first
    ANY_ORDER = 2
    UNMATCHED = 3  # a `-` need not match an earlier `+`

    @property
    def matched(self) -> bool:
        """Whether a row that leaves must be recognised as one that entered."""
        return self in (Leaving.IN_ORDER, Leaving.ANY_ORDER)


@dataclass(frozen=True)
class Wire:
    schema: Schema
    relation: bool = False  # rows enter (`+`) and leave (`-`); otherwise a stream
    leaving: Leaving = Leaving.NEVER
    resets: bool = False

    @property
    def kind(self) -> str:
        return "relation" if self.relation else "stream"
