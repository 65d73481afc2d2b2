"""From the annotations of a user's Python function to types, and its values to raw ones and back."""

import dataclasses
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from numbers import Integral, Real
from types import NoneType
from typing import Any, TypeAliasType, Union, get_args, get_origin, get_type_hints, is_typeddict

import numpy as np

from headrace.values.cells import named_values, to_python
from headrace.values.composites import unpack
from headrace.values.types import (
    BOOL,
    DOUBLE,
    INTERVAL,
    LONG,
    MAX_NESTING,
    STRING,
    TIMESTAMP,
    Kind,
    Type,
    list_of,
    tuple_of,
)

_SIMPLE = {bool: BOOL, int: LONG, float: DOUBLE, str: STRING, datetime: TIMESTAMP, timedelta: INTERVAL}
_CLASSES: dict[Kind, Any] = {
    Kind.BOOL: bool | np.bool_,
    Kind.LONG: Integral,
    Kind.DOUBLE: Real,
    Kind.STRING: str,
    Kind.TIMESTAMP: datetime,
    Kind.INTERVAL: timedelta,
    Kind.LIST: list | tuple | np.ndarray,
}


@dataclass(frozen=True)
class Annotation:
    type: Type
    optional: bool = False
    parts: tuple[Annotation, ...] = ()
    make: Callable[..., Any] = dict  # a tuple, from its fields by name

    def to_python(self, raw: Any) -> Any:
        if raw is None or not self.parts:
            return to_python(raw, self.type)
        if self.type.element:
            return list(map(self.parts[0].to_python, raw))
        values = map(Annotation.to_python, self.parts, unpack(raw, self.type))
        return self.make(**dict(zip(self.type.schema, values, strict=True)))


def read_annotation(hint: Any, depth: int = 0) -> Annotation:
    origin, arguments = get_origin(hint), get_args(hint)
    if depth > MAX_NESTING:
        raise ValueError("its types are nested too deep")
    if isinstance(hint, TypeAliasType):
        return read_annotation(hint.__value__, depth + 1)
    if origin is Union and len(arguments) == 2 and NoneType in arguments:
        return dataclasses.replace(read_annotation(arguments[arguments[0] is NoneType], depth), optional=True)
    if origin in (list, Sequence) and arguments:
        element = read_annotation(arguments[0], depth + 1)
        return Annotation(list_of(element.type), parts=(element,))
    if isinstance(hint, type) and (is_typeddict(hint) or dataclasses.is_dataclass(hint) or hasattr(hint, "_fields")):
        fields = {name: read_annotation(each, depth + 1) for name, each in get_type_hints(hint).items()}
        return Annotation(tuple_of((name, f.type) for name, f in fields.items()), False, tuple(fields.values()), hint)
    if isinstance(hint, type) and hint in _SIMPLE:
        return Annotation(_SIMPLE[hint])
    choices = "bool, int, float, str, datetime, timedelta, list[...], a NamedTuple, a TypedDict or a dataclass"
    raise ValueError(f"`{getattr(hint, '__name__', hint)}` is not a type that a flow has; use {choices}")


def is_of_type(value: Any, type_: Type) -> bool:
    """Strictly: text is no number here, as it would be in a file."""
    if value is None:
        return True
    if type_.fields:
        named = None if isinstance(value, type) else named_values(value)
        schema = type_.schema
        return named is not None and all(name in schema and is_of_type(named[name], schema[name]) for name in named)
    if not isinstance(value, _CLASSES[type_.kind]) or (isinstance(value, bool) and type_ != BOOL):
        return False
    return not type_.element or all(is_of_type(item, type_.element) for item in value)
