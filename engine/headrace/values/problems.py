"""Problems are data, so that the studio and the command line show the same ones."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from difflib import get_close_matches
from typing import Any

SettingPath = tuple[str | int, ...]
Span = tuple[int, int]


@dataclass(frozen=True)
class Problem:
    message: str
    node: str = ""
    setting: SettingPath = ()  # ("fields", "mean") or ("predicates", 0)
    span: Span | None = None  # the characters at fault, within that setting's text
    file: str = ""
    line: int = 0  # from 1; 0 where unknown
    column: int = 0
    warning: bool = False

    @property
    def severity(self) -> str:
        return "warning" if self.warning else "error"

    def __str__(self) -> str:
        in_file = [self.file, self.line and f"line {self.line}", self.column and f"column {self.column}"]
        setting = ".".join(part if isinstance(part, str) else str(part + 1) for part in self.setting)
        in_node = [self.node, setting, self.span and f"character {self.span[0] + 1}"]
        places = [", ".join(str(part) for part in parts if part) for parts in (in_file, in_node)]
        return ": ".join(filter(None, [*places, "warning" if self.warning else "", self.message]))


class HeadraceError(Exception):
    """A fault in what the user gave us. Its text is the whole message: never show a traceback for one."""


class FlowError(HeadraceError):
    def __init__(self, *problems: Problem) -> None:
        super().__init__(*problems)
        self.problems = problems

    def __str__(self) -> str:
        return "\n".join(map(str, self.problems))


def refuse(message: str, *setting: str | int, span: Span | None = None) -> FlowError:
    return FlowError(Problem(message, setting=setting, span=span))


@contextmanager
def within(*setting: str | int, **place: Any) -> Iterator[None]:
    """Say where the problems raised inside belong. A `ValueError` becomes one."""
    try:
        yield
    except FlowError as error:
        raise FlowError(*(replace(p, setting=setting + p.setting, **place) for p in error.problems)) from None
    except ValueError as error:
        raise FlowError(Problem(str(error), setting=setting, **place)) from None


def unknown(what: str, name: str, known: Iterable[str]) -> str:
    """The message for a name that is not there, with the near miss or else the choices."""
    names = {candidate.lower(): candidate for candidate in known}
    message = f"no {what} `{shorten(name)}`" if name else f"no {what} is given"
    if near := get_close_matches(name.lower()[:100], names, n=1):
        return f"{message}; did you mean `{names[near[0]]}`?"
    if 0 < len(names) <= 12:
        return f"{message}; choose from {', '.join(names.values())}"
    return message


def shorten(text: str, limit: int = 60) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


def listed(words: Sequence[str], conjunction: str = "and") -> str:
    """As in `a, b and c`."""
    return f" {conjunction} ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def cause_of(error: Exception) -> str:
    """The system's own words for a fault, without its number or the file's name."""
    return str(getattr(error, "strerror", None) or error).lower()
