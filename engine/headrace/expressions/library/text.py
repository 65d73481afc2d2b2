"""Functions of strings. Positions count characters, from 0."""

import re
from collections.abc import Sequence
from functools import lru_cache, reduce
from hashlib import blake2b
from typing import Any
from uuid import UUID

from headrace.expressions.functions import FUNCTIONS, Library, fits, widen
from headrace.expressions.scope import Expression, Fields
from headrace.kernel.code import NO, Code, Value
from headrace.kernel.host_calls import call_host
from headrace.values.cells import to_python
from headrace.values.problems import shorten
from headrace.values.types import STRING, TIMESTAMP, Kind

text = Library("Strings")
MAX_TEXT = 2**24
_ANY_LENGTH = 2**40


def check_length(length: int) -> None:
    if length > MAX_TEXT:
        raise ValueError(f"the result would be longer than {MAX_TEXT:,} characters")


@Library("Operators").hosted(
    "+(a: string, b: string) -> string", quick=(f"len({{0}}) + len({{1}}) <= {MAX_TEXT}", "{0} + {1}")
)
def concatenate(a: str, b: str) -> str:
    check_length(len(a) + len(b))
    return a + b


_ASCII = "{0}.isascii()"
text.compiled("strlen(text: string) -> int", "len({0})", "The number of characters.")
text.hosted("upper(text: string) -> string", "In capitals.", (_ASCII, "{0}.upper()"))(str.upper)
text.hosted("lower(text: string) -> string", "In small letters.", (_ASCII, "{0}.lower()"))(str.lower)
text.hosted("trim(text: string) -> string", "Without white space at either end.", (_ASCII, "{0}.strip()"))(str.strip)
text.compiled("indexof(text: string, part: string) -> int", "{0}.find({1})", "Where part first starts, or -1.")
text.hosted("lastindexof(text: string, part: string) -> int", "Where part last starts, or -1.")(str.rfind)
text.compiled("startswith(text: string, part: string) -> bool", "{0}.startswith({1})", "Whether text starts with part.")
text.compiled("endswith(text: string, part: string) -> bool", "{0}.endswith({1})", "Whether text ends with part.")
text.compiled("contains(text: string, part: string) -> bool", "{0}.find({1}) >= 0", "Whether part occurs in text.")
_NEGATIVE = "substr takes no negative start or length"
text.compiled(
    "substr(text: string, start: long, length: long) -> string",
    f"{{0}}[min({{1}}, {_ANY_LENGTH}) : min({{1}}, {_ANY_LENGTH}) + min({{2}}, {_ANY_LENGTH})]",
    "The characters from start on.",
    ("{1} < 0 or {2} < 0", _NEGATIVE),
)
text.compiled(
    "substr(text: string, start: long) -> string", f"{{0}}[{{1}} : {_ANY_LENGTH}]", "", ("{1} < 0", _NEGATIVE)
)


@text.hosted("replace(text: string, old: string, new: string) -> string", "With every old replaced by new.")
def replace(value: str, old: str, new: str) -> str:
    check_length(len(value) + value.count(old) * (len(new) - len(old)))
    return value.replace(old, new)


@text.hosted("repeat(text: string, times: long) -> string", "The text so many times over.")
def repeat(value: str, times: int) -> str:
    check_length(len(value) * times)
    return value * times


@text.hosted("reverse(text: string) -> string", "Back to front.")
def reverse(value: str) -> str:
    return value[::-1]


@text.hosted(
    "strcmp(a: string, b: string) -> int", "How far apart the first characters that differ are, or else the lengths."
)
def compare(a: str, b: str) -> int:
    return next((ord(x) - ord(y) for x, y in zip(a, b, strict=False) if x != y), len(a) - len(b))


@text.special("concat(a: string, ...) -> string", "Its arguments one after another, leaving nulls out.")
def _concat(arguments: Sequence[Expression]) -> Expression | None:
    def writer(code: Code, fields: Fields, skip: str) -> Value:
        parts = [Value(widen(code, each.write(code, fields, skip), STRING).code, NO, STRING) for each in arguments]
        return call_host(code, lambda *texts: reduce(concatenate, texts), parts, STRING, skip)

    return Expression(STRING, writer) if arguments and all(fits(each.type, STRING) for each in arguments) else None


@text.special("uuid() -> string", "A new identifier. The flow's seed and the clock fix the sequence.", volatile=True)
def _uuid(arguments: Sequence[Expression]) -> Expression | None:
    def identifier(*chances: float) -> str:
        return str(UUID(bytes=blake2b(repr(chances).encode(), digest_size=16).digest(), version=4))

    def writer(code: Code, fields: Fields, skip: str) -> Value:
        random = FUNCTIONS["random"].apply([])
        assert random
        chances = [random.write(code, fields, skip) for _ in range(2)]
        return call_host(code, identifier, [*chances, Value("clock.now", NO, TIMESTAMP)], STRING, skip)

    return None if arguments else Expression(STRING, writer)


@lru_cache(maxsize=512)
def _narrow(pattern: str) -> str:
    if re.search(r"%[^a-zA-Z%]*(\d{4}|\*)", pattern):
        raise ValueError("format takes widths up to 999")
    return pattern


@text.special("format(pattern: string, a, ...) -> string", 'In the manner of printf: format("%.2f", price).')
def _format(arguments: Sequence[Expression]) -> Expression | None:
    types = [argument.type for argument in arguments[1:]]
    plain = not any(type_.is_time or type_.is_composite for type_ in types)

    def formatted(pattern: str, *raws: Any) -> str:
        try:
            return _narrow(pattern) % (raws if plain else tuple(map(to_python, raws, types)))
        except TypeError as error:
            raise ValueError(f"the format `{shorten(pattern)}` does not fit its arguments: {error}") from None

    def writer(code: Code, fields: Fields, skip: str) -> Value:
        return call_host(code, formatted, [argument.write(code, fields, skip) for argument in arguments], STRING, skip)

    return Expression(STRING, writer) if arguments and arguments[0].type.kind == Kind.STRING else None
