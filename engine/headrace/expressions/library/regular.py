"""Regular expressions. A pattern can backtrack for years, so each use has a time limit."""

import re
from collections.abc import Callable
from functools import lru_cache
from math import prod
from typing import Any

lazy import regex
lazy from regex import Match, Pattern

from headrace.expressions.library.text import check_length, text
from headrace.values.problems import shorten

MAX_SECONDS = 5
MAX_REPEATS = 100_000
_REFERENCE = re.compile(r"\\(.)|\$(\d)")


@lru_cache(maxsize=512)
def _compile(source: str) -> Pattern[str]:
    # Compiling spells each counted repeat out, and those of groups can nest.
    repeats = [(before == ")", max(int(count), 1)) for before, count in re.findall(r"(\)?)\s*\{(\d+)", source)]
    largest = max((count for of_group, count in repeats if not of_group), default=1)
    if largest * prod(count for of_group, count in repeats if of_group) > MAX_REPEATS:
        raise ValueError(f"the counts in `{shorten(source)}` multiply to more than {MAX_REPEATS:,}")
    try:
        return regex.compile(source)
    except (regex.error, RecursionError) as error:
        raise ValueError(f"`{shorten(source)}` is not a regular expression: {error}") from None


def _used[T](source: str, use: Callable[..., T], *arguments: Any) -> T:
    """`use` is a method of the pattern."""
    try:
        return use(*arguments, timeout=MAX_SECONDS)
    except TimeoutError:
        raise ValueError(f"the regular expression `{shorten(source)}` took more than {MAX_SECONDS} s") from None


@text.hosted("regexmatch(pattern: string, text: string) -> bool", "Whether the whole text matches the pattern.")
def matches(source: str, value: str) -> bool:
    return bool(_used(source, _compile(source).fullmatch, value))


@text.hosted(
    "regexextract(text: string, pattern: string, group: long) -> string",
    "That group of the first match, 0 being the whole of it. Empty if nothing matches.",
)
def extract_match(value: str, source: str, group: int) -> str | None:
    if not 0 <= group <= (pattern := _compile(source)).groups:
        raise ValueError(f"`{shorten(source)}` has no group {group}")
    return found[group] if (found := _used(source, pattern.search, value)) else ""


@text.hosted(
    "regexpart(text: string, separator: string, n: long) -> string",
    "Part n, from 0, of the text split at each match of the separator. Null if there are too few.",
)
def split_part(value: str, separator: str, number: int) -> str | None:
    pattern = _compile(separator)
    parts = _used(separator, pattern.split, value)[:: pattern.groups + 1]
    return parts[number] if 0 <= number < len(parts) else None


@text.hosted("regexreplace(text: string, pattern: string, new: string, most: long) -> string")
@text.hosted(
    "regexreplace(text: string, pattern: string, new: string) -> string",
    "With every match, or the first so many, replaced by new, in which $1 is the first group.",
)
def replace_matches(value: str, source: str, new: str, most: int | None = None) -> str:
    length = len(value)

    def replacement(match: Match[str]) -> str:
        nonlocal length
        written = _REFERENCE.sub(lambda part: part[1] or match[int(part[2])] or "", new)
        check_length(length := length + len(written) - len(match[0]))
        return written

    pattern = _compile(source)
    if most is not None and most <= 0:
        return value
    try:
        return _used(source, pattern.sub, replacement, value, most or 0)
    except IndexError:
        raise ValueError(f"`{shorten(new)}` names a group that the pattern does not have") from None
