"""The types of fields. Any value may also be null."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from headrace.values.problems import shorten, unknown

LONG_MIN, LONG_MAX = -(2**63), 2**63 - 1
INT_MIN, INT_MAX = -(2**31), 2**31 - 1
MAX_LIST_NESTING = 16


class Kind(StrEnum):
    BOOL = "bool"
    INT = "int"
    LONG = "long"
    FLOAT = "float"
    DOUBLE = "double"
    STRING = "string"
    TIMESTAMP = "timestamp"
    INTERVAL = "interval"
    LIST = "list"
    NULL = "null"  # of the bare literal, which fits any other


@dataclass(frozen=True)
class Type:
    kind: Kind
    size: int | None = None  # the most characters that a string may have
    element: "Type | None" = None

    def __str__(self) -> str:
        detail = self.size or self.element
        return f"{self.kind}({detail})" if detail else str(self.kind)

    @property
    def is_integer(self) -> bool:
        return self.kind in (Kind.INT, Kind.LONG)

    @property
    def is_floating(self) -> bool:
        return self.kind in (Kind.FLOAT, Kind.DOUBLE)

    @property
    def is_number(self) -> bool:
        return self.is_integer or self.is_floating

    @property
    def is_time(self) -> bool:
        return self.kind in (Kind.TIMESTAMP, Kind.INTERVAL)

    @property
    def zero(self) -> Any:
        """What the engine holds beside the flag of a null."""
        return 0.0 if self.is_floating else {Kind.BOOL: False, Kind.STRING: "", Kind.LIST: ()}.get(self.kind, 0)


BOOL, INT, LONG, FLOAT, DOUBLE = map(Type, (Kind.BOOL, Kind.INT, Kind.LONG, Kind.FLOAT, Kind.DOUBLE))
STRING, TIMESTAMP, INTERVAL, NULL = map(Type, (Kind.STRING, Kind.TIMESTAMP, Kind.INTERVAL, Kind.NULL))
SIMPLE_TYPES = {str(type_): type_ for type_ in (BOOL, INT, LONG, FLOAT, DOUBLE, STRING, TIMESTAMP, INTERVAL)}

Schema = Mapping[str, Type]


def parse_type(text: str) -> Type:
    text = "".join(text.split()).lower()
    if text in SIMPLE_TYPES:
        return SIMPLE_TYPES[text]
    if text.count("(") > MAX_LIST_NESTING:
        raise ValueError(f"lists may be nested at most {MAX_LIST_NESTING} deep")
    if sized := re.fullmatch(r"string\((.*)\)", text):
        if not re.fullmatch(r"[1-9][0-9]{0,8}", sized[1]):
            raise ValueError(f"a string's size is a whole number above 0, not `{shorten(sized[1])}`")
        return Type(Kind.STRING, size=int(sized[1]))
    if listed := re.fullmatch(r"list\((.*)\)", text):
        return Type(Kind.LIST, element=parse_type(listed[1]))
    raise ValueError(unknown("type", text, [*SIMPLE_TYPES, "string(n)", "list(T)"]))


def common_type(a: Type, b: Type) -> Type | None:
    """The narrowest type that holds the values of both, if there is one."""
    if a == b or b == NULL:
        return a
    if a == NULL:
        return b
    if a.is_number and b.is_number:
        return LONG if a.is_integer and b.is_integer else DOUBLE
    if a.kind == b.kind == Kind.STRING:
        return Type(Kind.STRING, size=max(a.size, b.size)) if a.size and b.size else STRING
    return None


def check_name(name: str) -> str:
    """Nodes and dimensions are named with letters, digits and `_`."""
    if not re.fullmatch(r"(?!\d)\w+", name):
        raise ValueError(f"`{shorten(name)}` is not a name: use letters, digits and _, and do not start with a digit")
    return name


def check_field_name(name: str) -> str:
    """A field may have any name that a file's column has, short of control characters."""
    if not name or name != name.strip() or not name.isprintable():
        raise ValueError(f"{shorten(name)!r} cannot name a field" if name else "a field needs a name")
    return name
