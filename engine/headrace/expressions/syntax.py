"""Expression text to a tree. Operators become calls, so that the tree has three kinds of node."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from functools import cache, lru_cache
from typing import Any

from lark import Lark, Token, Transformer, v_args

from headrace.expressions.parsers import parser_of
from headrace.values.cells import read_value
from headrace.values.parsing import parse_with
from headrace.values.problems import Span, refuse
from headrace.values.types import BOOL, DOUBLE, INT, INT_MAX, INT_MIN, LONG, NULL, STRING, Type

MAX_DEPTH = 200
MAX_LENGTH = 100_000
_INSTEAD = {  # of what other languages have
    "is": "isnull(x) or notnull(x)",
    "like": "regexmatch(pattern, text)",
    "when": "if a then b else c",
    "?": "if a then b else c",
    "^": "pow(x, y)",
}
KEYWORDS = ("and", "between", "else", "false", "if", "in", "not", "null", "or", "then", "true")
MEMBER, INDEX, WILDCARD, SEVERAL = ".", "[]", ".*", ","  # calls that no name can spell
_GRAMMAR = r"""
?start: choice
?choice: either | IF choice _THEN choice _ELSE choice -> conditional
?either: both | either (OR | BARS) both -> binary
?both: negation | both (AND | AMPERSANDS) negation -> binary
?negation: equality | NOT negation -> unary
?equality: order | equality EQUALITY order -> binary
?order: sum | order ORDER sum -> binary
      | order [NOT] BETWEEN sum AND sum -> between
      | order [NOT] IN sum -> among
?sum: product | sum SIGN product -> binary
?product: signed | product (TIMES | STAR) signed -> binary
?signed: access | (SIGN | BANG) signed -> unary
?access: atom | access "." name -> member | access "[" choice END -> index
       | [access "."] STAR [EXCEPT "(" names CLOSE] -> wildcard
?atom: NUMBER -> number | TEXT -> text | (TRUE | FALSE | NULL) -> word
     | name -> reference
     | NAME "(" [arguments] CLOSE -> call
     | START [arguments] END -> items
     | "(" choice ")" | "(" choice ("," choice)+ ")" -> several
?name: NAME | ODD_NAME | AS | EXCEPT
names: name ("," name)*
arguments: argument ("," argument)*
argument: choice [AS name]

IF: "if"i
_THEN: "then"i
_ELSE: "else"i
OR: "or"i
AND: "and"i
NOT: "not"i
BETWEEN: "between"i
IN: "in"i
AS: "as"i
EXCEPT: "except"i
TRUE: "true"i
FALSE: "false"i
NULL: "null"i
BARS: "||"
AMPERSANDS: "&&"
BANG: "!"
CLOSE: ")"
START: "["
END: "]"
STAR: "*"
EQUALITY.2: "==" | "!=" | "<>" | "="
ORDER: "<=" | ">=" | "<" | ">"
SIGN: "+" | "-"
TIMES: "/" | "%"
NAME: /[^\W\d]\w*/
ODD_NAME: /#"(?:[^"\\]|\\.)*"/
NUMBER: /[0-9]+[lL]|(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]{1,3})?/
TEXT: /"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'/s
COMMENT.3: /--[^\n]*|\/\*.*?\*\//s
%ignore /\s+/
%ignore COMMENT
"""
_SPELLINGS = {"||": "or", "&&": "and", "!": "not", "=": "==", "<>": "!="}
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "\\": "\\", '"': '"', "'": "'"}


@dataclass(frozen=True)
class Literal:
    value: Any
    type: Type
    span: Span = field(compare=False, repr=False)
    depth = 0


@dataclass(frozen=True)
class Name:
    name: str
    qualifier: str
    span: Span = field(compare=False, repr=False)
    depth = 0


@dataclass(frozen=True)
class Call:
    function: str
    arguments: tuple[Tree, ...]
    span: Span = field(compare=False, repr=False)
    depth: int = field(compare=False, repr=False)
    labels: tuple[str, ...] = ()  # of each argument, given by AS; the field of a member; those that a wildcard skips
    spelling: str = field(default="", compare=False, repr=False)  # of the function, as written


Tree = Literal | Name | Call


def _span(*parts: Any) -> Span:
    spans: list[Any] = [(part.start_pos, part.end_pos) if isinstance(part, Token) else part.span for part in parts]
    return min(start for start, _ in spans), max(end for _, end in spans)


def _call(function: str, arguments: tuple[Tree, ...], *tokens: Token, labels: tuple[str, ...] = ()) -> Call:
    span, depth = _span(*arguments, *tokens), 1 + max((argument.depth for argument in arguments), default=0)
    if depth > MAX_DEPTH:
        raise refuse(f"an expression may be nested at most {MAX_DEPTH} deep", span=span)
    return Call(_SPELLINGS.get(function, function.lower()), arguments, span, depth, labels, str(function))


def _unquoted(text: str) -> str:
    """An escape that means nothing here stays as it is, for the sake of regular expressions."""
    return re.sub(r"\\(.)", lambda found: _ESCAPES.get(found[1], found[0]), text[1:-1], flags=re.DOTALL)


def _spelled(name: Token) -> str:
    return _unquoted(name[1:]) if name.type == "ODD_NAME" else str(name)


def _number(text: str, span: Span) -> Literal:
    digits = text.rstrip("lL")
    try:
        if not digits.lstrip("-").isdigit():
            return Literal(read_value(digits, DOUBLE), DOUBLE, span)
        value = read_value(digits, LONG)
    except ValueError as error:
        raise refuse(str(error), span=span) from None
    return Literal(value, INT if digits == text and INT_MIN <= value <= INT_MAX else LONG, span)


@v_args(inline=True)
class _Trees(Transformer[Token, Tree]):
    def conditional(self, keyword: Token, *parts: Tree) -> Tree:
        return _call("if", parts, keyword)

    def binary(self, left: Tree, operator: Token, right: Tree) -> Tree:
        return _call(operator, (left, right))

    def unary(self, operator: Token, operand: Tree) -> Tree:
        if operator == "-" and isinstance(operand, Literal) and operand.type.is_number and operand.value > 0:
            return Literal(-operand.value, operand.type, _span(operator, operand))
        return _call(operator, (operand,), operator)

    def between(self, value: Tree, negated: Token | None, _: Token, low: Tree, __: Token, high: Tree) -> Tree:
        test = _call("between", (value, low, high))
        return _call("not", (test,)) if negated else test

    def among(self, value: Tree, negated: Token | None, _: Token, choices: Tree) -> Tree:
        if isinstance(choices, Call) and choices.spelling in ("list", SEVERAL) and not choices.labels:
            test = _call("in", (value, *choices.arguments))
        else:
            test = replace(_call("holds x", (choices, value)), spelling="in")
        return _call("not", (test,)) if negated else test

    def number(self, token: Token) -> Tree:
        return _number(str(token), _span(token))

    def text(self, token: Token) -> Tree:
        return Literal(_unquoted(token), STRING, _span(token))

    def word(self, token: Token) -> Tree:
        value = {"true": True, "false": False}.get(token.lower())
        return Literal(value, NULL if value is None else BOOL, _span(token))

    def reference(self, name: Token) -> Tree:
        return Name(_spelled(name), "", _span(name))

    def member(self, whole: Tree, name: Token) -> Tree:
        """Whether the `a` of `a.b` is an input or a tuple is for the checker to say."""
        if isinstance(whole, Name) and not whole.qualifier:
            return Name(_spelled(name), whole.name, _span(whole, name))
        return _call(MEMBER, (whole,), name, labels=(_spelled(name),))

    def index(self, items: Tree, place: Tree, end: Token) -> Tree:
        return _call(INDEX, (items, place), end)

    def wildcard(self, whole: Tree | None, star: Token, _: Token | None, skipped: Any, close: Token | None) -> Tree:
        return _call(WILDCARD, (whole,) if whole else (), star, close or star, labels=skipped or ())

    def names(self, *names: Token) -> tuple[str, ...]:
        return tuple(map(_spelled, names))

    def several(self, *trees: Tree) -> Tree:
        return _call(SEVERAL, trees)

    def items(self, start: Token, arguments: Any, end: Token) -> Tree:
        return self.call(start.update(value="list"), arguments, end)

    def call(self, name: Token, arguments: Any, close: Token) -> Tree:
        trees, labels = arguments or ((), ())
        return _call(name, trees, name, close, labels=labels if any(labels) else ())

    def arguments(self, *arguments: tuple[Tree, str]) -> Any:
        return tuple(zip(*arguments, strict=True))

    def argument(self, tree: Tree, _: Token | None, label: Token | None) -> tuple[Tree, str]:
        return tree, _spelled(label) if label else ""


@cache
def _parser() -> Lark:
    return parser_of(_GRAMMAR, _Trees(), lexer="basic")


@lru_cache(maxsize=8192)
def parse_expression(text: str) -> Tree:
    if not text.strip():
        raise refuse("an expression is needed here")
    if len(text) > MAX_LENGTH:
        raise refuse(f"an expression may have at most {MAX_LENGTH:,} characters", span=(MAX_LENGTH, len(text)))
    tree: Tree = parse_with(_parser(), text, "expression", _INSTEAD)
    return tree


def quote_name(name: str) -> str:
    """A field's name as an expression must spell it."""
    plain = re.fullmatch(r"[^\W\d]\w*", name) and name.lower() not in KEYWORDS
    return name if plain else f"#{quote_text(name)}"


def quote_text(text: str) -> str:
    return '"' + text.translate({ord(plain): f"\\{escape}" for escape, plain in _ESCAPES.items() if plain != "'"}) + '"'


def names_in(tree: Tree) -> list[Name]:
    if isinstance(tree, Call):
        return [*names_in(argument) for argument in tree.arguments]
    return [tree] if isinstance(tree, Name) else []


def calls_in(tree: Tree) -> list[Call]:
    return [tree, *(*calls_in(each) for each in tree.arguments)] if isinstance(tree, Call) else []


def rename_field(text: str, old: str, new: str, other_sides: Collection[str] = (), tuples: Collection[str] = ()) -> str:
    """The same text, comments and spacing included, with another name for one field.

    `tuples` are the fields that are tuples, once it is renamed.
    """
    for name in sorted(names_in(parse_expression(text)), key=lambda name: name.span, reverse=True):
        if name.qualifier == old and new in tuples:
            text = f"{text[: name.span[0]]}{quote_name(new)}.{quote_name(name.name)}{text[name.span[1] :]}"
        elif name.name == old and name.qualifier not in (*other_sides, *tuples):
            prefix = f"{quote_name(name.qualifier)}." if name.qualifier else ""
            text = text[: name.span[0]] + prefix + quote_name(new) + text[name.span[1] :]
    return text
