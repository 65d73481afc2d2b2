"""Functions of strings. Positions count characters, from 0."""

import re
from collections.abc import Sequence
from typing import Any

from headrace.expressions.functions import Library
from headrace.expressions.scope import Expression, Fields
from headrace.kernel.code import Code, Value
from headrace.kernel.host_calls import call_host
from headrace.values.cells import to_python
from headrace.values.problems import shorten
from headrace.values.types import STRING, Kind

text = Library("Strings")
MAX_TEXT = 2**24


def _within_limit(length: int) -> None:
    if length > MAX_TEXT:
        raise ValueError(f"the result would be longer than {MAX_TEXT:,} characters")


@Library("Operators").hosted("+(a: string, b: string) -> string")
def concatenate(a: str, b: str) -> str:
    _within_limit(len(a) + len(b))
    return a + b


text.hosted("strlen(text: string) -> int", "The number of characters.")(len)
text.hosted("upper(text: string) -> string", "In capitals.")(str.upper)
text.hosted("lower(text: string) -> string", "In small letters.")(str.lower)
text.hosted("trim(text: string) -> string", "Without white space at either end.")(str.strip)
text.hosted("indexof(text: string, part: string) -> int", "Where part first starts, or -1.")(str.find)
text.hosted("lastindexof(text: string, part: string) -> int", "Where part last starts, or -1.")(str.rfind)
text.hosted("startswith(text: string, part: string) -> bool", "Whether text starts with part.")(str.startswith)
text.hosted("endswith(text: string, part: string) -> bool", "Whether text ends with part.")(str.endswith)
text.hosted("contains(text: string, part: string) -> bool", "Whether part occurs in text.")(str.__contains__)


@text.hosted("substr(text: string, start: long) -> string")
@text.hosted("substr(text: string, start: long, length: long) -> string", "The characters from start on.")
def substring(value: str, start: int, length: int | None = None) -> str:
    if start < 0 or (length or 0) < 0:
        raise ValueError("substr takes no negative start or length")
    return value[start:][:length]


@text.hosted("replace(text: string, old: string, new: string) -> string", "With every old replaced by new.")
def replace(value: str, old: str, new: str) -> str:
    _within_limit(len(value) + value.count(old) * (len(new) - len(old)))
    return value.replace(old, new)


def _pattern(pattern: str) -> re.Pattern[str]:
    try:
        return re.compile(pattern)
    except (re.error, RecursionError) as error:
        raise ValueError(f"`{shorten(pattern)}` is not a regular expression: {error}") from None


@text.hosted("regexmatch(pattern: string, text: string) -> bool", "Whether the whole text matches the pattern.")
def matches(pattern: str, value: str) -> bool:
    return bool(_pattern(pattern).fullmatch(value))


@text.hosted(
    "regexreplace(text: string, pattern: string, new: string) -> string",
    "With every match replaced by new, in which $1 is the first group.",
)
def replace_matches(value: str, pattern: str, new: str) -> str:
    length = len(value)

    def replacement(match: re.Match[str]) -> str:
        nonlocal length
        written = re.sub(r"\\(.)|\$(\d)", lambda part: part[1] or match[int(part[2])] or "", new)
        _within_limit(length := length + len(written) - len(match[0]))
        return written

    try:
        return _pattern(pattern).sub(replacement, value)
    except IndexError:
        raise ValueError(f"`{shorten(new)}` names a group that the pattern does not have") from None


@text.special("format(pattern: string, a, ...) -> string", 'In the manner of printf: format("%.2f", price).')
def _format(arguments: Sequence[Expression]) -> Expression | None:
    def formatted(pattern: str, *raws: Any) -> str:
        if re.search(r"%[^a-zA-Z%]*(\d{4}|\*)", pattern):
            raise ValueError("format takes widths up to 999")
        try:
            return pattern % tuple(map(to_python, raws, (argument.type for argument in arguments[1:])))
        except TypeError as error:
            raise ValueError(f"the format `{shorten(pattern)}` does not fit its arguments: {error}") from None

    def writer(code: Code, fields: Fields, skip: str) -> Value:
        return call_host(code, formatted, [argument.write(code, fields, skip) for argument in arguments], STRING, skip)

    return Expression(STRING, writer) if arguments and arguments[0].type.kind == Kind.STRING else None
