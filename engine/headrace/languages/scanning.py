"""Comments, strings and statements, which CQL and Siddhi write alike. A text need not be sound to be scanned."""

import re
from collections.abc import Iterator

from headrace.values.problems import Span

# Each also matches one that is left open.
COMMENT = r"--[^\n]*|/\*.*?(?:\*/|\Z)"
STRING = r""""[^"\n]*"?|'[^'\n]*'?"""
_TOKEN = re.compile(rf"(?P<comment>{COMMENT})|(?P<string>{STRING})|\w+|\S", re.DOTALL)


def tokens(text: str, start: int, end: int) -> Iterator[re.Match[str]]:
    return (token for token in _TOKEN.finditer(text, start, end) if not token["comment"] or _left_open(token[0]))


def _left_open(comment: str) -> bool:
    return comment.startswith("/*") and not comment[2:].endswith("*/")


def statement_spans(text: str) -> Iterator[Span]:
    """Each from its first word to its `;`, which the last may lack."""
    start = end = None
    for token in tokens(text, 0, len(text)):
        if token[0] != ";":
            start, end = token.start() if start is None else start, token.end()
        elif start is not None:
            yield start, token.end()
            start = None
    if start is not None and end:
        yield start, end


def statement_at(text: str, at: int) -> Span:
    """The one being typed there, which is empty between statements."""
    spans = (span for span in statement_spans(text) if span[0] <= at and (at < span[1] or text[span[1] - 1] != ";"))
    return next(spans, (at, at))
