"""Tokens to what follows `from`: a stream, a join, a pattern or a sequence."""

from dataclasses import replace
from typing import Literal

from headrace.languages.siddhi.parse_expressions import call, duration, expression
from headrace.languages.siddhi.tokens import Tokens
from headrace.languages.siddhi.tree import LOG, Absent, Element, Every, Expression, Join, Logical, Pattern, Side, Step
from headrace.values.problems import refuse

_JOINS: dict[str, Literal["inner", "left", "right", "full"]] = {
    "join": "inner",
    "inner join": "inner",
    "left outer join": "left",
    "right outer join": "right",
    "full outer join": "full",
    "outer join": "full",
}
_AFTER_A_STEP = ("->", ",", "=", "and", "or", "<", "*", "+", "?", "within")
_AFTER_A_STREAM = ("[", "#", "select", "insert", "as", "join", "=", "->", ",")
_SUFFIXES = {"*": (0, None), "+": (1, None), "?": (0, 1)}


def query_input(tokens: Tokens) -> Side | Join | Pattern:
    start, place = tokens.peek(), tokens.place
    if tokens.sees("from") or tokens.sees("(", "from"):
        raise refuse("a query inside `from` is not supported: insert it into a stream, and read that", span=start.at)
    if tokens.sees("(") or _keyword(tokens, "every") or _keyword(tokens, "not"):
        return _Patterns(tokens).pattern()
    left = _side(tokens)
    if tokens.peek().spelling in _AFTER_A_STEP:
        tokens.place = place
        return _Patterns(tokens).pattern()
    if not (kind := tokens.choice(*_JOINS)):
        if left.unidirectional:
            raise tokens.expected("`join`")
        return left
    right = _side(tokens)
    if left.unidirectional and right.unidirectional:
        raise refuse("only one side of a join can be `unidirectional`", span=right.at)
    on = expression(tokens) if tokens.accept("on") else None
    if tokens.sees("within"):
        raise refuse("`within` on a join is not supported: give each side a window", span=tokens.peek().at)
    return Join(left, right, _JOINS[kind], on, at=tokens.since(start))


def _keyword(tokens: Tokens, spelling: str) -> bool:
    """Whether the next word is this keyword, rather than a stream of that name."""
    return tokens.sees(spelling) and (
        tokens.peek(1).spelling not in _AFTER_A_STREAM
        or (tokens.sees(spelling, "#") and not tokens.sees(spelling, "#", "window"))
    )


def _side(tokens: Tokens) -> Side:
    start = tokens.peek()
    stream, filters = tokens.stream(), _filters(tokens, logs=True)
    window = call(tokens) if tokens.accept("#", "window", ".") else None
    later_filters = _filters(tokens)
    if tokens.sees("#", "window", "."):
        raise refuse("a stream can have only one window", span=tokens.peek(1).at)
    early = tokens.accept("unidirectional")
    alias = tokens.name().text if tokens.accept("as") else ""
    unidirectional = early or tokens.accept("unidirectional")
    return Side(stream, filters, window, later_filters, alias, unidirectional, at=tokens.since(start))


def _filters(tokens: Tokens, logs: bool = False) -> tuple[Expression, ...]:
    filters = []
    while True:
        if tokens.accept("[") or tokens.accept("#", "["):
            filters.append(expression(tokens))
            tokens.expect("]")
        elif tokens.sees("#", "window", ".") or not tokens.accept("#"):
            return tuple(filters)
        elif (processor := call(tokens)).name == "log" and logs:
            filters.append(replace(processor, name=LOG))
        else:
            place = " here, only before a query's window" if processor.name == "log" else ""
            raise refuse(f"the stream function `#{processor.name}` is not supported{place}", span=processor.at)


class _Patterns:
    def __init__(self, tokens: Tokens) -> None:
        self._tokens = tokens
        self._separator = ""  # whichever of `->` and `,` came first

    def pattern(self) -> Pattern:
        tokens = self._tokens
        start = tokens.peek()
        elements = self._chain()
        within = duration(tokens) if tokens.accept("within") else None
        return Pattern(elements, self._separator == ",", within, at=tokens.since(start))

    def _chain(self) -> tuple[Element, ...]:
        elements = [*self._link()]
        while separator := self._tokens.choice("->", ","):
            self._separate_by(separator)
            elements += self._link()
        return tuple(elements)

    def _separate_by(self, separator: str) -> None:
        if self._separator not in ("", separator):
            cause = "a pattern has `->` between its steps; `,`, `*`, `+` and `?` belong to sequences"
            raise refuse(cause, span=self._tokens.peek(-1).at)
        self._separator = separator

    def _link(self) -> tuple[Element, ...]:
        tokens = self._tokens
        start = tokens.peek()
        every = _keyword(tokens, "every") and tokens.accept("every")
        if tokens.accept("("):
            with tokens.nested():
                elements = self._chain()
            tokens.expect(")")
        else:
            elements = (self._logical(),)
        return (Every(elements, at=tokens.since(start)),) if every else elements

    def _logical(self) -> Element:
        tokens = self._tokens
        start = tokens.peek()
        left = self._presence()
        if tokens.accept("and"):
            return Logical("and", left, self._presence(), at=tokens.since(start))
        if tokens.accept("or"):
            return Logical("or", left, self._presence(), at=tokens.since(start))
        if isinstance(left, Absent) and left.wait is None:
            raise tokens.expected("`for` and a time, or `and` and another step")
        return left

    def _presence(self) -> Step | Absent:
        tokens = self._tokens
        start = tokens.peek()
        if _keyword(tokens, "not") and tokens.accept("not"):
            step = self._step("")
            return Absent(step, duration(tokens) if tokens.accept("for") else None, at=tokens.since(start))
        alias = ""
        if tokens.peek(1).spelling == "=":
            alias = tokens.name().text
            tokens.take()
        return replace(self._step(alias), count=self._count(), at=tokens.since(start))

    def _step(self, alias: str) -> Step:
        tokens = self._tokens
        start = tokens.peek()
        step = Step(tokens.stream(), _filters(tokens), alias, at=tokens.since(start))
        if tokens.sees("#"):
            raise refuse("a step of a pattern cannot have a window", span=tokens.peek(1).at)
        return step

    def _count(self) -> tuple[int, int | None] | None:
        tokens = self._tokens
        if suffix := tokens.choice(*_SUFFIXES):
            self._separate_by(",")
            return _SUFFIXES[suffix]
        if not tokens.accept("<"):
            return None
        fewest = 0 if tokens.sees(":") else tokens.whole_number()
        most: int | None = fewest
        if tokens.accept(":"):
            most = None if tokens.sees(">") else tokens.whole_number()
        tokens.expect(">")
        return fewest, most
