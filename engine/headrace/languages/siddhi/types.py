"""Siddhi's types."""

from headrace.values.types import BOOL, DOUBLE, FLOAT, INT, LONG, STRING, Kind, Type


class _Object(Type):
    """A string to the flow, but never equal to one here."""


OBJECT = _Object(Kind.STRING)
TYPES = {str(type_): type_ for type_ in (INT, LONG, FLOAT, DOUBLE, STRING, BOOL)} | {"object": OBJECT}


def type_name(type_: Type) -> str:
    return "object" if type_ == OBJECT else str(type_)
