"""Sets of values. A set is held as text, a JSON array in a fixed order, so both tiers can store and compare it."""

import json
from typing import Any

from headrace.expressions.functions import Library
from headrace.values.problems import shorten

sets = Library("Sets")
EMPTY = "[]"


def _members(text: str) -> set[str]:
    try:
        members = json.loads(text)
    except ValueError, RecursionError:
        members = None
    if not isinstance(members, list):
        raise ValueError(f'`{shorten(text)}` is not a set, such as ["a", "b"]')
    return {_spelled(member) for member in members}


def _spelled(member: Any) -> str:
    return json.dumps(member, ensure_ascii=False)


for name in ("string", "bool", "long", "double"):
    sets.hosted(f"set_of(x: {name}) -> string", "The set that holds just x, as JSON text.")(lambda x: _spelled([x]))


@sets.hosted("set_size(set: string) -> int", "How many members a set has.")
def size(text: str) -> int:
    return len(_members(text))


def union(first: str, second: str) -> str:
    return f"[{', '.join(sorted(_members(first) | _members(second)))}]"
