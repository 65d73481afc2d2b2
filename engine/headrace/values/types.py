"""The types of fields. Any value may also be null."""

import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import Any

from headrace.values.problems import shorten, unknown

LONG_MIN, LONG_MAX = -(2**63), 2**63 - 1
INT_MIN, INT_MAX = -(2**31), 2**31 - 1
MAX_NESTING = 16
MAX_PARTS = 10_000  # of one type, counting those nested in it
_PLAIN_NAME = r'[^:,()"]+'
_QUOTED_NAME = r'"(?:[^"\\]|\\.)*"'
_TOO_DEEP = f"lists and tuples may be nested at most {MAX_NESTING} deep"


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
    TUPLE = "tuple"
    NULL = "null"  # of the bare literal, which fits any other


@dataclass(frozen=True)
class Type:
    kind: Kind
    size: int | None = None  # the most characters that a string may have
    element: Type | None = None
    fields: tuple[tuple[str, Type], ...] = ()

    def __str__(self) -> str:
        detail = self.size or self.element or ", ".join(spell_field(name, type_) for name, type_ in self.fields)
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
    def is_composite(self) -> bool:
        return self.kind in (Kind.LIST, Kind.TUPLE)

    @property
    def is_ordered(self) -> bool:
        return not self.is_composite

    @property
    def is_text(self) -> bool:
        """Whether its raw values are `str`."""
        return self.kind in (Kind.STRING, Kind.TUPLE)

    @property
    def has_lists(self) -> bool:
        return self.holds(Kind.LIST)

    @property
    def schema(self) -> dict[str, Type]:
        return dict(self.fields)

    @property
    def parts(self) -> list[Type]:
        return [self.element] if self.element else [type_ for _, type_ in self.fields]

    @cached_property
    def extent(self) -> tuple[int, int]:
        """How deep it is nested, and how many types make it up."""
        inner = [part.extent for part in self.parts]
        return max((depth + 1 for depth, _ in inner), default=0), 1 + sum(count for _, count in inner)

    def holds(self, kind: Kind) -> bool:
        return self.kind == kind or any(part.holds(kind) for part in self.parts)

    def is_shaped_like(self, other: Type) -> bool:
        """Two lists, or two tuples whose fields have the same names."""
        return self.kind == other.kind and list(self.schema) == list(other.schema)

    @property
    def zero(self) -> Any:
        """What the engine holds beside the flag of a null."""
        return _ZEROS.get(self.kind, 0)


_ZEROS = {Kind.BOOL: False, Kind.FLOAT: 0.0, Kind.DOUBLE: 0.0, Kind.STRING: "", Kind.TUPLE: "", Kind.LIST: ()}

BOOL, INT, LONG, FLOAT, DOUBLE = map(Type, (Kind.BOOL, Kind.INT, Kind.LONG, Kind.FLOAT, Kind.DOUBLE))
STRING, TIMESTAMP, INTERVAL, NULL = map(Type, (Kind.STRING, Kind.TIMESTAMP, Kind.INTERVAL, Kind.NULL))
SIMPLE_TYPES = {str(type_): type_ for type_ in (BOOL, INT, LONG, FLOAT, DOUBLE, STRING, TIMESTAMP, INTERVAL)}

Schema = Mapping[str, Type]


def list_of(element: Type) -> Type:
    return _within_limits(Type(Kind.LIST, element=element))


def tuple_of(fields: Iterable[tuple[str, Type]]) -> Type:
    schema: dict[str, Type] = {}
    for name, type_ in fields:
        if name in schema:
            raise ValueError(f"the tuple has two fields named `{shorten(name)}`")
        schema[check_field_name(name)] = type_
    if not schema:
        raise ValueError("a tuple needs at least one field")
    return _within_limits(Type(Kind.TUPLE, fields=tuple(schema.items())))


def _within_limits(type_: Type) -> Type:
    depth, count = type_.extent
    if depth > MAX_NESTING or count > MAX_PARTS:
        raise ValueError(_TOO_DEEP if depth > MAX_NESTING else f"a tuple may have at most {MAX_PARTS:,} fields in all")
    return type_


def spell_field(name: str, type_: Type | str) -> str:
    """As within `tuple(...)`."""
    return f"{name if re.fullmatch(_PLAIN_NAME, name) else json.dumps(name, ensure_ascii=False)}: {type_}"


def parse_type(text: str, depth: int = 0) -> Type:
    if depth > MAX_NESTING:
        raise ValueError(_TOO_DEEP)
    if nested := re.fullmatch(r"(list|tuple)\s*\((.*)\)", text.strip(), re.IGNORECASE | re.DOTALL):
        if nested[1].lower() == "list":
            return list_of(parse_type(nested[2], depth + 1))
        return tuple_of(_parse_field(each, depth + 1) for each in _between_commas(nested[2]) if nested[2].strip())
    text = "".join(text.split()).lower()
    if text in SIMPLE_TYPES:
        return SIMPLE_TYPES[text]
    if sized := re.fullmatch(r"string\((.*)\)", text):
        if not re.fullmatch(r"[1-9][0-9]{0,8}", sized[1]):
            raise ValueError(f"a string's size is a whole number above 0, not `{shorten(sized[1])}`")
        return Type(Kind.STRING, size=int(sized[1]))
    raise ValueError(unknown("type", text, [*SIMPLE_TYPES, "string(n)", "list(T)", "tuple(name: T)"]))


def _between_commas(text: str) -> Iterable[str]:
    start = depth = 0
    for found in re.finditer(rf"{_QUOTED_NAME}?|[(),]", text):  # a quote left open is passed over only once
        depth += (found[0] == "(") - (found[0] == ")")
        if found[0] == "," and not depth:
            yield text[start : found.start()]
            start = found.end()
    yield text[start:]


def _parse_field(text: str, depth: int) -> tuple[str, Type]:
    if not (found := re.fullmatch(rf"(?:({_QUOTED_NAME})\s*|({_PLAIN_NAME})):(.*)", text.strip(), re.DOTALL)):
        raise ValueError(f"a tuple's field is a name and a type, as in tuple(a: int), not `{shorten(text.strip())}`")
    return json.loads(found[1]) if found[1] else found[2].strip(), parse_type(found[3], depth)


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
    if a.is_composite and a.is_shaped_like(b):
        parts = list(filter(None, map(common_type, a.parts, b.parts)))
        if len(parts) == len(a.parts):
            return list_of(parts[0]) if a.element else tuple_of(zip(a.schema, parts, strict=True))
    return None


def describe_schema(schema: Schema) -> str:
    """As in `symbol string, price double`. Checkpoints hold this text, so it must not change."""
    return ", ".join(f"{field} {type_}" for field, type_ in schema.items())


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
