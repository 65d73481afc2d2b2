"""Functions of numbers. Outside its domain a function of doubles gives NaN or an infinity."""

import math
from collections.abc import Sequence

import numpy as np

from headrace.expressions.functions import Library
from headrace.expressions.library.arithmetic import OVERFLOW, ieee, quotient
from headrace.expressions.library.logic import extreme, extreme_of_known
from headrace.expressions.scope import Expression, Fields
from headrace.kernel.code import NO, Code, Value
from headrace.kernel.state import Struct
from headrace.values.types import DOUBLE, LONG_MIN

maths = Library("Maths")
_ALL_WHOLE = 2.0**52  # no double beyond this has a fraction
power = ieee(math.pow, np.power)


def floor(x: float) -> float:
    return float(math.floor(x)) if abs(x) < _ALL_WHOLE else x


def ceil(x: float) -> float:
    return float(math.ceil(x)) if abs(x) < _ALL_WHOLE else x


def round_half_away(x: float) -> float:
    whole = floor(abs(x))
    return math.copysign(whole + 1.0 if abs(x) - whole >= 0.5 else whole, x) + 0.0


def round_to(x: float, places: int) -> float:
    scale = power(10.0, min(abs(float(places)), 308.0))
    if places < 0:
        return round_half_away(x / scale) * scale
    return round_half_away(x * scale) / scale if abs(x * scale) < _ALL_WHOLE else x


maths.compiled("abs(x: long) -> long", "abs({0})", "The absolute value.", (f"{{0}} < {LONG_MIN + 1}", OVERFLOW))
maths.compiled("abs(x: double) -> double", "abs({0})")
maths.compiled("sign(x: double) -> int", "1 if {0} > 0 else -1 if {0} < 0 else 0", "1, -1, or 0 for zero and NaN.")
for name, rounding, help_ in (
    ("floor", floor, "Rounds down."),
    ("ceil", ceil, "Rounds up."),
    ("round", round_half_away, "Rounds to a whole number, or to so many decimal places. Halves go away from zero."),
):
    maths.compiled(f"{name}(x: long) -> long", "{0}", help_)
    maths.compiled(f"{name}(x: double) -> double", rounding)
maths.compiled("round(x: double, places: long) -> double", round_to)
maths.compiled(
    "div(a: long, b: long) -> long",
    quotient,
    "Integer division, truncated toward zero.",
    ("{1} == 0", "division by zero"),
    (f"{{1}} == -1 and {{0}} < {LONG_MIN + 1}", OVERFLOW),
)
maths.compiled("pow(x: double, y: double) -> double", power, "x to the power y.")
maths.compiled("atan2(y: double, x: double) -> double", ieee(math.atan2, np.arctan2), "The angle of the point (x, y).")
for name, function, ufunc, help_ in (
    ("sqrt", math.sqrt, np.sqrt, "The square root."),
    ("cbrt", math.cbrt, np.cbrt, "The cube root."),
    ("exp", math.exp, np.exp, "e to the power x."),
    ("ln", math.log, np.log, "The natural logarithm."),
    ("log10", math.log10, np.log10, "The logarithm to base 10."),
    ("log2", math.log2, np.log2, "The logarithm to base 2."),
    ("sin", math.sin, np.sin, "The sine of x radians."),
    ("cos", math.cos, np.cos, "The cosine of x radians."),
    ("tan", math.tan, np.tan, "The tangent of x radians."),
    ("sinh", math.sinh, np.sinh, "The hyperbolic sine."),
    ("cosh", math.cosh, np.cosh, "The hyperbolic cosine."),
    ("tanh", math.tanh, np.tanh, "The hyperbolic tangent."),
    ("asin", math.asin, np.arcsin, "The arc sine, in radians."),
    ("acos", math.acos, np.arccos, "The arc cosine, in radians."),
    ("atan", math.atan, np.arctan, "The arc tangent, in radians."),
):
    maths.compiled(f"{name}(x: double) -> double", ieee(function, ufunc), help_)
maths.compiled("degrees(x: double) -> double", f"{{0}} * {180 / math.pi}", "From radians.")
maths.compiled("radians(x: double) -> double", f"{{0}} * {math.pi / 180}", "From degrees.")
maths.compiled("copysign(x: double, y: double) -> double", lambda x, y: math.copysign(x, y), "x, with the sign of y.")
maths.compiled("isinf(x: double) -> bool", lambda x: abs(x) == math.inf, "Whether x is an infinity.")
maths.compiled(
    "round_half_up(x: double) -> double",
    lambda x: floor(x) + (1.0 if x - floor(x) >= 0.5 else 0.0),
    "Rounds to a whole number. Halves go up, so -2.5 gives -2.",
)
maths.compiled("pi() -> double", repr(math.pi), "3.14159…")
maths.compiled("bitand(a: long, b: long) -> long", "{0} & {1}", "The bits set in both.")
maths.compiled("bitor(a: long, b: long) -> long", "{0} | {1}", "The bits set in either.")
maths.compiled("bitxor(a: long, b: long) -> long", "{0} ^ {1}", "The bits set in just one.")
maths.compiled("bitnot(a: long) -> long", "~{0}", "Every bit flipped.")
maths.special("min(a, b, ...)", "The least of its arguments.")(extreme("<"))
maths.special("max(a, b, ...)", "The greatest of its arguments.")(extreme(">"))
maths.special("minnonnull(a, b, ...)", "The least of its arguments that are not null.")(extreme_of_known("<"))
maths.special("maxnonnull(a, b, ...)", "The greatest of its arguments that are not null.")(extreme_of_known(">"))


class Random(Struct):
    """L'Ecuyer's combined generator, whose products fit 64 bits."""

    def __init__(self, seed: Sequence[int]) -> None:
        self.first, self.second = np.random.default_rng(seed).integers(1, 2**31 - 250, 2).tolist()

    def draw(self) -> float:
        self.first = self.first * 40014 % 2147483563
        self.second = self.second * 40692 % 2147483399
        return float((self.first - self.second) % 2147483562) / 2147483562.0


@maths.special("random() -> double", "From 0 up to 1. The flow's seed fixes the sequence.", volatile=True)
def _random(arguments: Sequence[Expression]) -> Expression | None:
    def writer(code: Code, _: Fields, __: str) -> Value:
        siblings = sum(node == code.node for node, _ in code.module.program.parts)
        state = code.module.part(code.node, "random", Random([code.module.seed, siblings, *code.node.encode()]))
        return Value(code.let(f"{state}.draw()"), NO, DOUBLE)

    return None if arguments else Expression(DOUBLE, writer)
