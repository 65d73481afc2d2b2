"""What a Pattern's expressions may name: each step's tuple, and those of a counted step by their place."""

import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

from headrace.expressions.syntax import names_in, parse_expression
from headrace.operators.pattern.template import Step
from headrace.values.problems import FlowError

MOST_BACK = 100  # each place back from the last is kept


@dataclass(frozen=True)
class Pick:
    step: int
    place: int  # from 0, or back from the last, which is -1
    plain: bool = False  # in the step's own condition, that is the arriving tuple


def pick_name(step: str, place: int) -> str:
    return f"{step}_{place}" if place >= 0 else f"{step}_last" if place == -1 else f"{step}_last_{-1 - place}"


def picks_in(texts: Iterable[str], steps: Sequence[Step]) -> Mapping[str, Pick]:
    """Every step by its name, and the places that the texts mention: `a_0`, `a_last`, `a_last_1`."""
    numbers = {step.name: number for number, step in enumerate(steps)}
    picks = {name: Pick(number, -1, plain=True) for name, number in numbers.items()}
    for text in texts:
        with suppress(FlowError):
            for name in names_in(parse_expression(text)):
                found = re.fullmatch(r"(.+?)_(?:last(?:_([0-9]{1,3}))?|([0-9]{1,9}))", name.qualifier)
                if found and found[1] in numbers and int(found[2] or 0) <= MOST_BACK:
                    place = int(found[3]) if found[3] else -1 - int(found[2] or 0)
                    picks.setdefault(name.qualifier, Pick(numbers[found[1]], place))
    return picks
