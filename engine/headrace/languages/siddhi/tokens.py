"""Text to tokens, and a cursor over them. A keyword is only a word in the right place, so any may serve as a name."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from headrace.languages.siddhi.tree import Word
from headrace.values.problems import FlowError, Span, refuse, shorten

MAX_NESTING = 40
_TOKEN = re.compile(
    r"""(?P<blank>\s+|--[^\n]*|/\*.*?\*/)
      | (?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?(?:[lLfFdD](?![A-Za-z]))?)
      | (?P<word>[A-Za-z_][A-Za-z0-9_]*)
      | `(?P<quoted>[A-Za-z_][A-Za-z0-9_]*)`
      | (?P<text>\"\"\".*?\"\"\"|"[^"\n]*"|'[^'\n]*')
      | (?P<symbol>->|[=!<>]=|/(?!\*)|[-+*%<>=()\[\]{},;:.@\#?!])""",
    re.VERBOSE | re.DOTALL,
)
_FAULTS = {
    "'": "this quote is never closed",
    '"': "this quote is never closed",
    "/": "this comment is never closed",
    "`": "backquotes hold a name of letters, digits and _",
}


@dataclass(frozen=True)
class Token:
    kind: str  # a group of `_TOKEN`, or "end"
    text: str
    at: Span

    @property
    def is_name(self) -> bool:
        return self.kind in ("word", "quoted")

    @property
    def spelling(self) -> str:
        """As a keyword or a symbol."""
        return self.text.lower() if self.kind in ("word", "symbol") else ""


def _scan(text: str) -> Iterator[Token]:
    start = end = 0
    while start < len(text):
        if not (found := _TOKEN.match(text, start)) or not (kind := found.lastgroup):
            yield Token("fault", _FAULTS.get(text[start], f"unexpected {text[start]!r}"), (start, start + 1))
            return
        start = found.end()
        if kind != "blank":
            yield Token(kind, found[kind], found.span())
            end = start
    yield Token("end", "", (max(end - 1, 0), end))


class Tokens:
    def __init__(self, text: str) -> None:
        self._tokens = list(_scan(text))
        self._nesting = 0
        self.place = 0

    def peek(self, ahead: int = 0) -> Token:
        return self._tokens[min(self.place + ahead, len(self._tokens) - 1)]

    def take(self) -> Token:
        self.place += 1
        return self.peek(-1)

    def sees(self, *spellings: str) -> bool:
        """Whether these come next, one after another."""
        return all(self.peek(ahead).spelling == spelling for ahead, spelling in enumerate(spellings))

    def accept(self, *spellings: str) -> bool:
        if seen := self.sees(*spellings):
            self.place += len(spellings)
        return seen

    def expect(self, *spellings: str) -> None:
        for spelling in spellings:
            if not self.accept(spelling):
                raise self.expected(f"`{spelling}`")

    def choice[T](self, *spellings: T) -> T | None:
        return next((spelling for spelling in spellings if self.accept(*str(spelling).split())), None)

    def expected(self, what: str) -> FlowError:
        token = self.peek()
        found = "the text ends" if token.kind == "end" else f"found `{shorten(token.text)}`"
        return refuse(token.text if token.kind == "fault" else f"expected {what}, but {found}", span=token.at)

    def since(self, start: Token) -> Span:
        return start.at[0], self.peek(-1).at[1]

    def name(self, what: str = "a name") -> Word:
        if not self.peek().is_name:
            raise self.expected(what)
        token = self.take()
        return Word(token.text, at=token.at)

    def stream(self) -> Word:
        start = self.peek()
        if self.sees("!"):
            raise refuse("fault streams (`!Name`) are not supported", span=start.at)
        mark = "#" if self.accept("#") else ""
        return Word(mark + self.name("the name of a stream").text, at=self.since(start))

    def string(self) -> str:
        if self.peek().kind != "text":
            raise self.expected("text in quotes")
        text = self.take().text
        return text[3:-3] if text.startswith('"""') else text[1:-1]

    def whole_number(self) -> int:
        if not re.fullmatch(r"[0-9]{1,18}[lL]?", self.peek().text):
            raise self.expected("a whole number")
        return int(self.take().text.rstrip("lL"))

    def several[T](self, read: Callable[[], T], separator: str = ",") -> tuple[T, ...]:
        items = [read()]
        while self.accept(separator):
            items.append(read())
        return tuple(items)

    @contextmanager
    def nested(self) -> Iterator[None]:
        self._nesting += 1
        if self._nesting > MAX_NESTING:
            raise refuse(f"brackets may be nested at most {MAX_NESTING} deep", span=self.peek().at)
        yield
        self._nesting -= 1
