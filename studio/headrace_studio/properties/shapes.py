"""What the forms need to know of settings, beyond their declarations."""

from collections.abc import Mapping

from headrace.operators.aggregate import Dimension
from headrace.operators.settings import EXPRESSION, Setting, Shape, settings_of


def declarations(owner: object) -> Mapping[str, Setting]:
    declared: type = type(owner)
    return settings_of(declared)


def actual_shape(owner: object, name: str | int, declared: Shape) -> Shape:
    """A predicate dimension emits on a condition; the others, after an amount."""
    return EXPRESSION if isinstance(owner, Dimension) and owner.type == "predicate" and name == "emit" else declared
