"""CQL's names for the types of a flow."""

from headrace.values.problems import unknown
from headrace.values.types import BOOL, DOUBLE, INTERVAL, LONG, STRING, TIMESTAMP, Kind, Type, parse_type

TYPES = {
    **dict.fromkeys(("INTEGER", "INT", "BIGINT"), LONG),
    **dict.fromkeys(("FLOAT", "REAL", "DOUBLE"), DOUBLE),
    **dict.fromkeys(("CHAR", "VARCHAR"), STRING),
    "BYTE": Type(Kind.STRING, size=1),
    "BOOLEAN": BOOL,
    "TIMESTAMP": TIMESTAMP,
    "INTERVAL": INTERVAL,
}


def read_type(name: str, size: str | None) -> Type:
    if name.upper() not in TYPES:
        raise ValueError(unknown("type", name, TYPES))
    if size and TYPES[name.upper()] != STRING:
        raise ValueError(f"{name.upper()} takes no size")
    return parse_type(f"string({size})") if size else TYPES[name.upper()]


def family(type_: Type) -> str:
    """Types of one family can share a column."""
    kind = Kind.LONG if type_.is_integer else Kind.DOUBLE if type_.is_floating else type_.kind
    return next((name for name, each in TYPES.items() if each.kind == kind), kind.upper())


def type_name(type_: Type) -> str:
    return family(type_) + (f"({type_.size})" if type_.size else "")
