"""Every function that a user can call, for completion and for the reference."""

from dataclasses import dataclass

from headrace.expressions.aggregates import AGGREGATES
from headrace.expressions.checking import BOUNDS
from headrace.expressions.functions import FUNCTIONS


@dataclass(frozen=True)
class Listing:
    name: str
    group: str
    signatures: tuple[str, ...]
    help: str
    aggregate: bool = False


def catalogue() -> tuple[Listing, ...]:
    return (
        *(Listing(f.name, f.group, tuple(f.signatures), f.help) for f in FUNCTIONS.values() if not f.is_operator),
        *(Listing(name, "Aggregates", (each.signature,), each.help, True) for name, each in AGGREGATES.items()),
        *(Listing(name, "Aggregates", (f'{name}("Dimension")',), help_, True) for name, help_ in BOUNDS.items()),
    )
