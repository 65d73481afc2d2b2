"""What the forms need to know of settings, beyond their declarations."""

from collections.abc import Mapping
from typing import Any

from headrace.operators.aggregate import Dimension
from headrace.operators.settings import EXPRESSION, Setting, Shape, settings_of
from headrace.values.problems import SettingPath


def declarations(owner: object) -> Mapping[str, Setting]:
    declared: type = type(owner)
    return settings_of(declared)


def value_at(owner: Any, path: SettingPath) -> Any:
    """None where the path leads nowhere, as it may just after a row is removed."""
    for key in path:
        if isinstance(owner, Mapping):
            owner = owner.get(key)
        elif isinstance(key, int):
            owner = owner[key] if isinstance(owner, tuple) and key < len(owner) else None
        else:
            owner = getattr(owner, key, None)
    return owner


def actual_shape(owner: object, name: str | int, declared: Shape) -> Shape:
    """A predicate dimension emits on a condition; the others, after an amount."""
    return EXPRESSION if isinstance(owner, Dimension) and owner.type == "predicate" and name == "emit" else declared
