"""Lists and tuples as raw values.

A list is a Python tuple of raw values. A tuple is text, the same for equal tuples, so that both tiers can hold it.
"""

import json
import math
from collections.abc import Iterable
from functools import lru_cache
from json.encoder import encode_basestring
from typing import Any

from headrace.values.types import Type

MAX_VALUES = 1_000_000  # in a list or a tuple that an expression builds, counting those nested in it
_CHARACTERS_PER_VALUE = 16
_encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


def pack(raws: Iterable[Any], type_: Type) -> str:
    """A tuple, from the values of its fields."""
    return f"[{','.join([_spelled(raw, each) for raw, (_, each) in zip(raws, type_.fields, strict=True)])}]"


def _spelled(raw: Any, type_: Type) -> str:
    if raw is None:
        return "null"
    if type(raw) is str:
        return raw if type_.fields else encode_basestring(raw)
    if type_.element:
        return f"[{','.join([_spelled(item, type_.element) for item in raw])}]"
    if type(raw) is float or type_.is_floating:
        return repr(raw + 0.0) if math.isfinite(raw) else _encode(raw)
    return str(raw) if type(raw) is int else _encode(raw)


@lru_cache(maxsize=8)  # the fields of one tuple are often read in a row
def _parsed(text: str) -> Any:
    return json.loads(text)


def unpack(text: str, type_: Type) -> list[Any]:
    """The values of a tuple's fields."""
    return [_raw(data, each) for data, (_, each) in zip(_parsed(text), type_.fields, strict=True)]


def member(text: str, type_: Type, place: int) -> Any:
    return _raw(_parsed(text)[place], type_.fields[place][1])


def _raw(data: Any, type_: Type) -> Any:
    if data is None or not type_.is_composite:
        return data
    if type_.element:
        return tuple(_raw(item, type_.element) for item in data)
    return _encode(data)


def widened(raw: Any, given: Type, wanted: Type) -> Any:
    """As a value of a type that holds all those of `given`."""
    if raw is None or given == wanted:
        return raw
    if given.element and wanted.element:
        return tuple(widened(item, given.element, wanted.element) for item in raw)
    if given.fields:
        return pack(map(widened, unpack(raw, given), given.schema.values(), wanted.schema.values()), wanted)
    return float(raw) if wanted.is_floating else raw


def sort_key(raw: Any) -> Any:
    """Under which null equals null and NaN equals NaN. NaN sorts after every number, and null last."""
    if type(raw) is tuple:
        return 0, tuple(map(sort_key, raw))
    return (2,) if raw is None else (0, raw) if raw == raw else (1,)


def check_count(count: int) -> None:
    if count > MAX_VALUES:
        raise ValueError(f"the result would hold more than {MAX_VALUES:,} values")


def weight(raw: Any, before: int = 0) -> int:
    """How many values it counts as, on top of those `before` it. Raises `ValueError` as soon as they are too many."""
    if type(raw) is tuple and raw:
        for item in raw:
            before = weight(item, before)
        return before
    check_count(total := before + 1 + (len(raw) // _CHARACTERS_PER_VALUE if type(raw) is str else 0))
    return total


def bounded(items: Iterable[Any]) -> tuple[Any, ...]:
    weight(built := tuple(items))
    return built
