"""The arithmetic operators. Integers are computed in 64 bits, and tested for overflow beforehand."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from headrace.expressions.functions import Library
from headrace.values.types import LONG_MAX, LONG_MIN

operators = Library("Operators")
OVERFLOW = "integer overflow: the result does not fit a long"


def ieee(function: Callable[..., float], ufunc: Any) -> Callable[..., float]:
    """`function`, giving NaN or an infinity as compiled code does, where CPython would raise."""

    def quiet(*arguments: float) -> float:
        try:
            return function(*arguments)
        except ValueError, ArithmeticError:
            with np.errstate(all="ignore"):
                return float(ufunc(*arguments))

    quiet.__name__ = quiet.__dict__["c_name"] = function.__name__  # what the native tier calls in its place
    return quiet


def divide(a: float, b: float) -> float:
    return a / b if b else a * math.copysign(math.inf, b)


float_remainder = ieee(math.fmod, np.fmod)


def sum_overflows(a: int, b: int) -> bool:
    return a > LONG_MAX - b if b > 0 else a < LONG_MIN - b


def difference_overflows(a: int, b: int) -> bool:
    return a < LONG_MIN + b if b > 0 else a > LONG_MAX + b


def product_overflows(a: int, b: int) -> bool:
    if abs(float(a) * float(b)) < 9e18:
        return False
    if a > 0:
        return a > LONG_MAX // b if b > 0 else b < quotient(LONG_MIN, a)
    return a < quotient(LONG_MIN, b) if b > 0 else a < quotient(LONG_MAX, b)


def quotient(a: int, b: int) -> int:
    """Truncated toward zero."""
    floored = a // b
    return floored + 1 if floored < 0 and floored * b != a else floored


def remainder(a: int, b: int) -> int:
    """With the sign of `a`."""
    return 0 if b == -1 else a - quotient(a, b) * b


operators.compiled("+(a: long, b: long) -> long", "{0} + {1}", "Adds, or joins strings.", (sum_overflows, OVERFLOW))
operators.compiled("+(a: double, b: double) -> double", "{0} + {1}")
operators.compiled("+(a: long) -> long", "{0}")
operators.compiled("+(a: double) -> double", "{0}")
operators.compiled("-(a: long, b: long) -> long", "{0} - {1}", "Subtracts.", (difference_overflows, OVERFLOW))
operators.compiled("-(a: double, b: double) -> double", "{0} - {1}")
operators.compiled("-(a: long) -> long", "-{0}", "", (f"{{0}} < {LONG_MIN + 1}", OVERFLOW))
operators.compiled("-(a: double) -> double", "-{0}")
operators.compiled("*(a: long, b: long) -> long", "{0} * {1}", "Multiplies.", (product_overflows, OVERFLOW))
operators.compiled("*(a: double, b: double) -> double", "{0} * {1}")
operators.compiled("/(a: double, b: double) -> double", divide, "Divides, giving a double even for two integers.")
operators.compiled(
    "%(a: long, b: long) -> long", remainder, "The remainder, with the sign of a.", ("{1} == 0", "remainder by zero")
)
operators.compiled("%(a: double, b: double) -> double", float_remainder)
