"""Tokens to expressions."""

import math

from headrace.languages.siddhi.tokens import Token, Tokens
from headrace.languages.siddhi.tree import Attribute, Call, Constant, Expression, InTable, depth_of
from headrace.values.cells import to_single
from headrace.values.problems import refuse, shorten
from headrace.values.types import BOOL, DOUBLE, FLOAT, INT, LONG, LONG_MAX, STRING

MAX_DEPTH = 150
_LEVELS = (("or",), ("and",), ("in",), ("==", "!="), ("<", "<=", ">", ">="), ("+", "-"), ("*", "/", "%"))
_LEVEL_OF = {symbol: level for level, symbols in enumerate(_LEVELS) for symbol in symbols}
_DAY = 86_400_000
UNITS = {
    spelling: length
    for names, length in {
        "year": 365 * _DAY,
        "month": 30 * _DAY,
        "week": 7 * _DAY,
        "day": _DAY,
        "hour": 3_600_000,
        "min minute": 60_000,
        "sec second": 1000,
        "millisec millisecond": 1,
    }.items()
    for spelling in (*names.split(), names.split()[-1] + "s")
}
_NOT_UNITS = ("ms", "s", "secs", "mins", "millisecs", "millis")


def expression(tokens: Tokens, level: int = 0) -> Expression:
    start = tokens.peek()
    left = _operand(tokens)
    while _LEVEL_OF.get(symbol := tokens.peek().spelling, -1) >= level:
        tokens.take()
        if symbol == "in":
            left = InTable(left, tokens.name("the name of a table"), at=tokens.since(start))
        else:
            right = expression(tokens, _LEVEL_OF[symbol] + 1)
            left = Call(symbol, (left, right), operator=True, at=tokens.since(start))
        if depth_of(left) > MAX_DEPTH:
            raise refuse(f"an expression may be nested at most {MAX_DEPTH} deep", span=left.at)
    return left


def _operand(tokens: Tokens) -> Expression:
    start, following = tokens.peek(), tokens.peek(1)
    if tokens.sees("not") and (following.kind != "symbol" or following.text == "(") and following.spelling != "as":
        tokens.take()
        with tokens.nested():
            return Call("not", (_operand(tokens),), operator=True, at=tokens.since(start))
    if tokens.accept("("):
        with tokens.nested():
            inner = expression(tokens)
        tokens.expect(")")
        return inner
    if start.kind == "text":
        return Constant(tokens.string(), STRING, at=start.at)
    if start.kind == "number" or start.spelling in ("+", "-"):
        return _number(tokens)
    if truth := tokens.choice("true", "false"):
        return Constant(truth == "true", BOOL, at=start.at)
    if not start.is_name and not tokens.sees("#"):
        raise tokens.expected("an expression")
    value = call(tokens) if following.spelling in ("(", ":") else attribute(tokens)
    if tokens.accept("is"):
        tokens.expect("null")
        return Call("is null", (value,), operator=True, at=tokens.since(start))
    return value


def call(tokens: Tokens) -> Call:
    start = tokens.peek()
    name = tokens.name().text
    if tokens.accept(":"):
        name += f":{tokens.name().text}"
    tokens.expect("(")
    with tokens.nested():
        star = tokens.accept("*")
        arguments = () if star or tokens.sees(")") else tokens.several(lambda: expression(tokens))
    tokens.expect(")")
    return Call(name, arguments, star=star, at=tokens.since(start))


def attribute(tokens: Tokens) -> Attribute:
    start = tokens.peek()
    first, index = (tokens.stream() if tokens.sees("#") else tokens.name("an attribute")).text, None
    if tokens.accept("["):
        if tokens.accept("last"):
            index = -1 - (tokens.whole_number() if tokens.accept("-") else 0)
        else:
            index = tokens.whole_number()
        tokens.expect("]")
        if tokens.sees("is"):
            return Attribute("", first, index, at=tokens.since(start))
    elif not tokens.sees("."):
        return Attribute(first, at=tokens.since(start))
    tokens.expect(".")
    return Attribute(tokens.name("an attribute").text, first, index, at=tokens.since(start))


def duration(tokens: Tokens) -> int:
    """In milliseconds."""
    start, total, last = tokens.peek(), 0, math.inf
    while last == math.inf or (tokens.peek().kind == "number" and tokens.peek(1).spelling in UNITS):
        amount = tokens.whole_number()
        if UNITS.get(tokens.peek().spelling, last) >= last:
            raise tokens.expected("a unit of time, such as millisec, sec, min or hour, the largest first")
        last = UNITS[tokens.take().spelling]
        total += amount * int(last)
    if total > LONG_MAX:
        raise refuse("this time does not fit a long", span=tokens.since(start))
    return total


def _number(tokens: Tokens) -> Constant:
    start = tokens.peek()
    if start.kind == "number" and tokens.peek(1).spelling in (*UNITS, *_NOT_UNITS):
        return Constant(duration(tokens), LONG, at=tokens.since(start))
    sign = tokens.choice("+", "-") or ""
    if tokens.peek().kind != "number":
        raise refuse(f"`{sign}` can only stand before a number: write 0 {sign} x", span=start.at)
    return _constant(sign + tokens.take().text.lower(), tokens, start)


def _constant(text: str, tokens: Tokens, start: Token) -> Constant:
    at, digits = tokens.since(start), text.rstrip("lfd")
    whole = digits.lstrip("+-").isdigit()
    type_ = {"l": LONG, "f": FLOAT, "d": DOUBLE}.get(text[-1], INT if whole else DOUBLE)
    if type_.is_floating:
        value = to_single(float(digits)) if type_ == FLOAT else float(digits)
        if math.isfinite(value):
            return Constant(value, type_, at=at)
    elif whole and len(digits) < 40 and -(limit := 2 ** (31 if type_ == INT else 63)) <= int(digits) < limit:
        return Constant(int(digits), type_, at=at)
    hint = "; end it with L for a long" if type_ == INT else ""
    raise refuse(f"`{shorten(text)}` does not fit the type {type_}{hint}", span=at)
