"""What an operator may tell of itself, to be put into explanations and drawn on a timeline. All of it is optional."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple


class Telling(NamedTuple):
    """About one window, as it gives a row."""

    deed: str  # "TimeDim closed [60, 120)"
    bounds: str = ""  # "[60, 120)"
    field: str = ""  # of the arriving tuple, if its value was the cause
    reason: str = ""  # "completing its count of 5"
    reached_end: bool = False  # whether it ran to the end of its extent on the timeline
    closed: bool = True
    awaits: str = ""  # of a window that is still open: "2 more tuples, or time reaching 120"


@dataclass
class Story:
    deed: str = ""  # what it did to give a row: "completed a match"
    axis: str = ""  # what the positions in its notes measure. If blank, tuples lie in their order of arrival
    show: Callable[[int], str] = str  # a position
    unit: int = 1  # positions to a second, or to 1
    tell: Callable[..., Telling] | None = None  # given the details in a note about a window
    awaits: Callable[[int, int], str] | None = None  # of a sliding window: given its oldest position, and its size
