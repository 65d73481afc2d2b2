"""Conversions. A value that does not fit rejects the row."""

from functools import partial

from headrace.expressions.functions import Library
from headrace.values import cells
from headrace.values.types import INT_MAX, INT_MIN, LONG_MIN, SIMPLE_TYPES, STRING

casts = Library("Conversions")
_DIGITS = f"{{0}} >= {LONG_MIN + 1}", "str({0})"

_NOT_INT, _NOT_LONG = "the value does not fit an int", "the value does not fit a long"
casts.compiled(
    "int(x: long) -> int",
    "{0}",
    "To an int, truncating toward zero.",
    (f"not {INT_MIN} <= {{0}} <= {INT_MAX}", _NOT_INT),
)
casts.compiled("int(x: double) -> int", "int({0})", "", (f"not {INT_MIN - 1} < {{0}} < {INT_MAX + 1}", _NOT_INT))
casts.compiled("int(x: bool) -> int", "int({0})")
casts.compiled("long(x: long) -> long", "{0}", "To a long, truncating toward zero.")
casts.compiled("long(x: double) -> long", "int({0})", "", (f"not {-(2.0**63)} <= {{0}} < {2.0**63}", _NOT_LONG))
casts.compiled("long(x: bool) -> long", "int({0})")
casts.compiled("float(x: double) -> float", cells.to_single, "To the nearest 32-bit float.")
casts.compiled("double(x: double) -> double", "{0}", "To a double.")
casts.compiled("double(x: bool) -> double", "1.0 if {0} else 0.0")
casts.compiled("bool(x: bool) -> bool", "{0}", "To a bool: a number is true unless it is zero.")
casts.compiled("bool(x: double) -> bool", "{0} != 0.0")
casts.compiled("string(x: string) -> string", "{0}", "To text, as an output would show it.")
casts.compiled("blob(x: string) -> string", "{0}", "The same text: StreamBase's blobs are held as strings.")
casts.compiled("timestamp(x: timestamp) -> timestamp", "{0}", "From seconds since 1970, or from ISO 8601 text.")
casts.compiled("interval(x: interval) -> interval", "{0}", "From seconds, or from text such as `5 min`.")
for name, type_ in SIMPLE_TYPES.items():
    if type_ != STRING:
        casts.hosted(f"string(x: {name}) -> string", quick=_DIGITS if type_.is_integer else None)(
            partial(cells.to_text, type_=type_)
        )
        casts.hosted(f"{name}(x: string) -> {name}")(partial(cells.read_value, type_=type_))
