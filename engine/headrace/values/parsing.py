"""Parsing a setting's text, with the parser's faults told as problems that say where."""

from collections.abc import Mapping
from typing import Any

from lark import Lark, UnexpectedInput

from headrace.values.problems import refuse, shorten


def parse_with(parser: Lark, text: str, what: str, instead: Mapping[str, str] | None = None) -> Any:
    """`instead` says what to write in place of the words and signs of other languages."""
    try:
        return parser.parse(text)
    except UnexpectedInput as error:
        token, at = getattr(error, "token", None), error.pos_in_stream or 0
    if token is not None and token.type == "$END":
        cause = "a `)` is missing" if text.count("(") > text.count(")") else f"the {what} stops too soon"
        raise refuse(cause, span=(len(text.rstrip()) - 1, len(text.rstrip())))
    if (found := str(token or text[at])) in ('"', "'"):
        raise refuse("this quote is never closed", span=(at, at + 1))
    advice = (instead or {}).get(found.lower())
    raise refuse(f"unexpected `{shorten(found)}`" + (f"; write {advice}" if advice else ""), span=(at, at + len(found)))
