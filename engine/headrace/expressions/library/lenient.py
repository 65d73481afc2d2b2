"""Arithmetic and conversions that never reject a row: they wrap round, stop at a limit, or give null."""

import math
import re
from decimal import Decimal
from functools import partial

import numpy as np

from headrace.expressions.functions import Library
from headrace.expressions.library.arithmetic import product_overflows, quotient, sum_overflows
from headrace.values.cells import to_single
from headrace.values.types import INT_MAX, INT_MIN, LONG_MAX, LONG_MIN

maths, casts = Library("Maths"), Library("Conversions")
_BEYOND_LONG = 2.0**63
_DECIMAL = re.compile(r"([+-]?(?:NaN|Infinity))|([+-]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][+-]?[0-9]+)?)[fFdD]?")


def wrap_int(x: int) -> int:
    return ((x & 0xFFFFFFFF) ^ 0x80000000) - 0x80000000


def wrapping_add(a: int, b: int) -> int:
    if not sum_overflows(a, b):
        return a + b
    return (a + LONG_MIN) + (b + LONG_MIN) if b > 0 else (a - LONG_MIN) + (b - LONG_MIN)


def wrapping_subtract(a: int, b: int) -> int:
    return ~wrapping_add(~a, b)


def wrapping_multiply(a: int, b: int) -> int:
    if not product_overflows(a, b):
        return a * b
    product = 0
    for bit in range(64):
        if (b >> bit) & 1:
            product = wrapping_add(product, a)
        a = wrapping_add(a, a)
    return product


def wrapping_divide(a: int, b: int) -> int:
    return wrapping_subtract(0, a) if b == -1 else quotient(a, b)


_WRAPS = "past the end of its type it wraps round."
_BY_ZERO = ("{1} == 0", "division by zero")
maths.compiled("wrapping_add(a: int, b: int) -> int", lambda a, b: wrap_int(a + b), f"a + b; {_WRAPS}")
maths.compiled("wrapping_add(a: long, b: long) -> long", wrapping_add)
maths.compiled("wrapping_subtract(a: int, b: int) -> int", lambda a, b: wrap_int(a - b), f"a - b; {_WRAPS}")
maths.compiled("wrapping_subtract(a: long, b: long) -> long", wrapping_subtract)
maths.compiled("wrapping_multiply(a: int, b: int) -> int", lambda a, b: wrap_int(a * b), f"a * b; {_WRAPS}")
maths.compiled("wrapping_multiply(a: long, b: long) -> long", wrapping_multiply)
maths.compiled(
    "wrapping_divide(a: int, b: int) -> int", lambda a, b: wrap_int(quotient(a, b)), f"div(a, b); {_WRAPS}", _BY_ZERO
)
maths.compiled("wrapping_divide(a: long, b: long) -> long", wrapping_divide, "", _BY_ZERO)


def clamp_long(x: float) -> int:
    if abs(x) < _BEYOND_LONG:
        return int(x)
    return LONG_MAX if x > 0.0 else LONG_MIN if x < 0.0 else 0


casts.compiled("wrap_int(x: long) -> int", wrap_int, "The lowest 32 bits, as an int.")
casts.compiled(
    "clamp_long(x: double) -> long", clamp_long, "Truncated, or the nearest long that there is. NaN gives 0."
)
casts.compiled(
    "clamp_int(x: double) -> int",
    lambda x: max(INT_MIN, min(clamp_long(x), INT_MAX)),
    "Truncated, or the nearest int that there is. NaN gives 0.",
)


def _whole(text: str, highest: int) -> int | None:
    found = re.fullmatch(r"([+-]?)0*([0-9]{1,19})", text)
    return number if found and -highest - 1 <= (number := int(found[1] + found[2])) <= highest else None


@casts.hosted("double_or_null(text: string) -> double", "The number in the text, or null.")
def _double_or_null(text: str) -> float | None:
    return float(found[1] or found[2]) if (found := _DECIMAL.fullmatch(text.strip())) else None


@casts.hosted("float_or_null(text: string) -> float", "The number in the text, or null.")
def _float_or_null(text: str) -> float | None:
    return None if (number := _double_or_null(text)) is None else to_single(number)


_WHOLE_HELP = "The whole number that the text spells, or null."
casts.hosted("int_or_null(text: string) -> int", _WHOLE_HELP)(partial(_whole, highest=INT_MAX))
casts.hosted("long_or_null(text: string) -> long", _WHOLE_HELP)(partial(_whole, highest=LONG_MAX))


def _java_text(x: float, *, single: bool) -> str:
    if not math.isfinite(x):
        return "NaN" if math.isnan(x) else "Infinity" if x > 0 else "-Infinity"
    shortest = Decimal(str(np.float32(x)) if single else repr(x)).normalize()
    plain = not x or 1e-3 <= abs(x) < 1e7
    digits = f"{shortest if plain else shortest.scaleb(-shortest.adjusted()):f}"
    return digits + ("" if "." in digits else ".0") + ("" if plain else f"E{shortest.adjusted()}")


casts.hosted("java_text(x: float) -> string", "As Java prints it: 4.0, 1.23456785E7.")(partial(_java_text, single=True))
casts.hosted("java_text(x: double) -> string")(partial(_java_text, single=False))


@casts.hosted(
    "digits(x: long, base: long, bits: long) -> string", "The lowest bits of x in base 2, 8 or 16, without a sign."
)
def _digits(x: int, base: int, bits: int) -> str:
    if base not in (2, 8, 16) or not 0 < bits <= 64:
        raise ValueError("digits takes a base of 2, 8 or 16, and from 1 to 64 bits")
    return format(x % 2**bits, {2: "b", 8: "o", 16: "x"}[base])
