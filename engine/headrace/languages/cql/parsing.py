"""Text to statements. Each is parsed by itself, so that one fault hides no other."""

from collections.abc import Collection
from functools import cache
from itertools import islice
from typing import Any

from lark import Lark, TextSlice, UnexpectedInput

from headrace.expressions.parsers import parser_of
from headrace.languages.cql.building import Trees
from headrace.languages.cql.faults import fault
from headrace.languages.cql.grammar import GRAMMAR, KEYWORDS, RESERVED
from headrace.languages.cql.tree import InputStatement, Statement, TickStatement, Word
from headrace.languages.scanning import tokens
from headrace.values.problems import FlowError, Problem, Span, listed, shorten

MAX_NESTING = 32
_TERMINALS = {
    "$END": "`;`",
    "NAME": "a name",
    "NUMBER": "a number",
    "TEXT": "a string",
    "COMPARISON": "a comparison",
    "EVERY": "ALL",
    **{name: f"`{mark}`" for name, mark in {"LPAR": "(", "RPAR": ")", "RSQB": "]", "OPEN": "[", "COMMA": ","}.items()},
}
_CONTINUATIONS = {"COMPARISON", "AND", "OR", "IS", "IN", "NOT", "BETWEEN", "UNION", "EXCEPT", "INTERSECT"}
_CONTINUATIONS |= {"CROSS", "INNER", "LEFT", "RIGHT", "FULL", "JOIN", "LIKE", "PRECEDING"}


@cache
def _parser() -> Lark:
    return parser_of(GRAMMAR, Trees(), start="statement")


def parse_statement(text: str, span: Span, problems: list[Problem]) -> Statement:
    try:
        body = _parse(text, span[0], span[1] - (text[span[1] - 1] == ";"))
    except FlowError as error:
        problems += error.problems
        return _sketch(text, span)
    if isinstance(body, TickStatement):
        return Statement(span, body, kind="tick")
    return Statement(span, body, body.name, "input" if isinstance(body, InputStatement) else "query")


def _sketch(text: str, span: Span) -> Statement:
    match list(islice(tokens(text, *span), 3)):
        case [first, kind, name] if first[0].lower() == "register" and name[0].isidentifier():
            is_input = kind[0].lower() in ("stream", "relation")
            return Statement(span, None, Word(name[0], name.start()), "input" if is_input else "query")
        case [first, *_] if first[0].lower() == "set":
            return Statement(span, None, kind="tick")
    return Statement(span, None)


def _parse(text: str, start: int, end: int) -> Any:
    depth = 0
    for token in tokens(text, start, end):
        depth += (token[0] == "(") - (token[0] == ")")
        if depth > MAX_NESTING:
            raise fault(f"brackets may be nested at most {MAX_NESTING} deep", token.start())
        if token["comment"]:
            raise fault("this comment is never closed", token.start())
        if token["string"] and (len(token[0]) == 1 or token[0][-1] != token[0][0]):
            raise fault("this quote is never closed", token.start())
    try:
        return _parser().parse(TextSlice(text, start, end))
    except UnexpectedInput as error:
        raise _unexpected(error, text, start, end) from None


def _unexpected(error: Any, text: str, start: int, end: int) -> FlowError:
    ended = hasattr(error, "token") and error.token.type == "$END"
    before = list(tokens(text, start, end if ended else error.pos_in_stream))
    expected = _expected(error.interactive_parser.accepts())
    if ended:
        return fault(f"the statement stops too soon{expected}", before[-1].start() if before else start)
    found = next(tokens(text, error.pos_in_stream, end))[0]
    if found.lower() == "register" and "$END" in error.interactive_parser.accepts():
        return fault("a `;` is missing after this", before[-1].start())
    if found == "[" and len(before) > 1 and before[-2][0].lower() not in ("from", "join", ",", "select"):
        expected = "; a window comes before the alias, as in S [ROWS 5] AS A"
    if {found.lower(), *(token[0].lower() for token in before[-1:])} & {"order", "limit"}:
        expected += ". A relation has no order, so there is no ORDER BY or LIMIT"
    if found.lower() in RESERVED and expected.endswith("expected a name"):
        expected += f", and {found.upper()} is reserved"
    if not before or (len(before) == 1 and before[0][0].lower() not in KEYWORDS):
        return fault("a statement starts with REGISTER, SELECT or SET TICK", start)
    return fault(f"unexpected `{shorten(found)}`{expected}", error.pos_in_stream)


def _expected(terminals: Collection[str]) -> str:
    if {"NUMBER", "TEXT"} <= set(terminals):
        return "; expected a column or a value"
    names = {name.lstrip("_") for name in terminals}
    names = names - _CONTINUATIONS or names
    choices = sorted(_TERMINALS.get(name, name) for name in names if name in _TERMINALS or name.lower() in KEYWORDS)
    return f"; expected {listed(choices, 'or')}" if choices else ""
