"""A template's text to a tree."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from typing import Any

from lark import Lark, Token, Transformer, v_args

from headrace.expressions.parsers import parser_of
from headrace.kernel.state import NEVER
from headrace.values.parsing import parse_with
from headrace.values.problems import Span, refuse, shorten, within
from headrace.values.times import parse_interval

MAX_STEPS = 60  # a set of steps is the bits of one integer
MAX_LENGTH = 10_000
THEN, AND, OR, EVERY = range(1, 5)
_GRAMMAR = r"""
?start: chain
?chain: link (_THEN link)*
?link: either | EVERY either -> every
?either: both (_OR both)*
?both: atom (_AND atom)*
?atom: "(" chain ")" | step [COUNT] -> present | _NOT step [_FOR AMOUNT] -> absent
step: NAME [_AS NAME]

_THEN.2: /then\b/i | "->"
_OR.2: /or\b/i | "||"
_AND.2: /and\b/i | "&&"
_NOT.2: /not\b/i | "!"
_FOR.2: /for\b/i
_AS.2: /as\b/i
EVERY.2: /every\b/i
NAME: /[^\W\d]\w*/
COUNT: /[*+?]|<\s*[0-9]{1,9}\s*(:\s*[0-9]{0,9}\s*)?>|<\s*:\s*[0-9]{1,9}\s*>/
AMOUNT: /[0-9][0-9.]*(\s*(?!(then|and|or)\b)[a-z]+)?(\s+[0-9][0-9.]*\s*(?!(then|and|or)\b)[a-z]+)*/i
%ignore /\s+/
"""
_SUFFIXES = {"*": "<0:>", "+": "<1:>", "?": "<0:1>"}


@dataclass(frozen=True)
class Step:
    name: str
    port: int  # from 0
    span: Span
    least: int = 1
    most: int = 1
    absent: bool = False
    wait: int = 0  # how long an absence must last


@dataclass(frozen=True)
class Compound:
    kind: int
    parts: tuple[Part, ...]
    span: Span


Part = Step | Compound


def steps_in(part: Part) -> Iterator[Step]:
    if isinstance(part, Step):
        yield part
    else:
        for each in part.parts:
            yield from steps_in(each)


def can_be_empty(part: Part) -> bool:
    """Whether it can be met with no tuple and no wait."""
    if isinstance(part, Step):
        return not part.wait if part.absent else not part.least
    return (any if part.kind == OR else all)(map(can_be_empty, part.parts))


def _compound(kind: int, parts: Sequence[Part]) -> Part:
    flat = [*(part.parts if isinstance(part, Compound) and part.kind == kind else [part]) for part in parts]
    if kind != THEN:
        _refuse_repeats(flat)
    return flat[0] if len(flat) == 1 else Compound(kind, tuple(flat), (flat[0].span[0], flat[-1].span[1]))


def repeats_in(part: Part) -> Iterator[Compound]:
    if isinstance(part, Compound):
        yield from [part] if part.kind == EVERY else ()
        for each in part.parts:
            yield from repeats_in(each)


def _refuse_repeats(parts: Sequence[Part]) -> None:
    for part in parts:
        if inner := next(repeats_in(part), None):
            raise refuse("`every` cannot stand inside `and`, `or` or another `every`", span=inner.span)


def _span(first: Any, last: Any) -> Span:
    return first.start_pos, last.end_pos


@v_args(inline=True)
class _Parts(Transformer[Token, Part]):
    def chain(self, *parts: Part) -> Part:
        return _compound(THEN, parts)

    def either(self, *parts: Part) -> Part:
        return _compound(OR, parts)

    def both(self, *parts: Part) -> Part:
        return _compound(AND, parts)

    def every(self, keyword: Token, part: Part) -> Part:
        return _repeating([part], _span(keyword, keyword))

    def step(self, source: Token, alias: Token | None) -> Step:
        if not (port := re.fullmatch(r"input([1-9][0-9]{0,2})?", source)):
            cause = f"name an input by its port, as in `input1 as {shorten(source)}`"
            raise refuse(cause, span=_span(source, source))
        return Step(str(alias or source), int(port[1] or 1) - 1, _span(source, alias or source))

    def present(self, step: Step, count: Token | None) -> Step:
        if not count:
            return step
        least, colon, most = "".join(_SUFFIXES.get(count, count).split())[1:-1].partition(":")
        counted = replace(step, least=int(least or 0), most=int(most or NEVER) if colon else int(least))
        if counted.most < max(1, counted.least):
            raise refuse(f"no count of tuples above zero fits `{count}`", span=_span(count, count))
        return counted

    def absent(self, step: Step, amount: Token | None) -> Step:
        if not amount:
            return replace(step, absent=True)
        with within(span=_span(amount, amount)):
            if (wait := parse_interval(str(amount))) <= 0:
                raise ValueError("an absence must last longer than zero")
        return replace(step, absent=True, wait=wait)


def _repeating(parts: Sequence[Part], span: Span) -> Compound:
    _refuse_repeats(parts)
    return Compound(EVERY, (_compound(THEN, parts),), span)


@cache
def _parser() -> Lark:
    return parser_of(_GRAMMAR, _Parts())


@lru_cache(maxsize=256)
def parse_template(text: str) -> Part:
    if not text.strip():
        raise refuse("a template is needed, such as: every input1 as a -> input1 as b")
    if len(text) > MAX_LENGTH or text.count("(") > 2 * MAX_STEPS:
        raise refuse(f"a template may have at most {MAX_LENGTH:,} characters and {2 * MAX_STEPS} pairs of brackets")
    tree = parse_with(_parser(), text, "template")
    _check_steps(list(steps_in(tree)))
    return _widened(tree)


def _check_steps(steps: Sequence[Step]) -> None:
    if len(steps) > MAX_STEPS:
        raise refuse(f"a template may have at most {MAX_STEPS} steps", span=steps[MAX_STEPS].span)
    for number, step in enumerate(steps):
        if any(other.name == step.name for other in steps[:number]):
            raise refuse(f"two steps are called `{step.name}`; give one another name with `as`", span=step.span)


def _widened(tree: Part) -> Part:
    """An `every` that would repeat without end on nothing takes in the steps after it: `every (a* -> b)`."""
    parts = list(tree.parts if isinstance(tree, Compound) and tree.kind == THEN else [tree])
    done = []
    while parts:
        part = parts.pop(0)
        while isinstance(part, Compound) and part.kind == EVERY and can_be_empty(part):
            if not parts:
                raise refuse("`every` needs a step that takes a tuple or waits", span=part.span)
            part = _repeating([*part.parts, parts.pop(0)], part.span)
        done.append(part)
    if can_be_empty(whole := _compound(THEN, done)):
        raise refuse("this template would match before any tuple came: it needs a step that takes one or waits")
    return whole
