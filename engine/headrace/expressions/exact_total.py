"""A sum of doubles from which any can be taken out again, leaving no trace.

The sum is held exactly, as doubles that do not overlap (Shewchuk's expansion). Two nearly always suffice.
"""

import math

from headrace.kernel.state import Struct
from headrace.kernel.tables import Pool

_HUGE = 2.0**950  # larger values are summed apart, scaled down, so that no part overflows
_SCALE = 2.0**80


def rounded_off(a: float, b: float, total: float) -> float:
    """What `total`, which is a + b, lacks."""
    taken = total - a
    return (a - (total - taken)) + (b - taken)


class Part(Struct):
    def __init__(self) -> None:
        self.value = 0.0
        self.next = 0


class Expansions(Pool[Part]):
    """Each is a list of parts, the smallest first, known by its first row."""

    def __init__(self) -> None:
        super().__init__(Part)

    def grown(self, part: int, value: float) -> int:
        first = last = 0
        while part or value:
            if part:
                held, following = self.rows[part].value, self.rows[part].next
                self.give(part)
                total = value + held
                kept, value, part = rounded_off(value, held, total), total, following
            else:
                kept, value = value, 0.0
            if kept:
                new = self.take()
                self.rows[new].value, self.rows[new].next = kept, 0
                if last:
                    self.rows[last].next = new
                first, last = first or new, new
        return first

    def total(self, part: int) -> float:
        total = 0.0
        while part:
            total, part = total + self.rows[part].value, self.rows[part].next
        return total

    def drop(self, part: int) -> None:
        while part:
            self.give(part)
            part = self.rows[part].next


class ExactTotal(Struct):
    def __init__(self) -> None:
        self.count = 0
        self.high = self.low = 0.0  # the sum, unless there are `parts`
        self.parts = self.huge_parts = 0
        self.rising = self.falling = 0  # infinities; a NaN counts as one of each
        self.value = 0.0

    def clear(self, expansions: Expansions) -> None:
        expansions.drop(self.parts)
        expansions.drop(self.huge_parts)
        self.count = self.parts = self.huge_parts = self.rising = self.falling = 0
        self.high = self.low = self.value = 0.0

    def change(self, expansions: Expansions, value: float, sign: int) -> None:
        self.count += sign
        if abs(value) < _HUGE:
            self.absorb(expansions, value * sign)
        elif math.isfinite(value):
            self.huge_parts = expansions.grown(self.huge_parts, value * sign / _SCALE)
        else:
            self.rising += 0 if value < 0.0 else sign
            self.falling += 0 if value > 0.0 else sign
        self.value = expansions.total(self.parts) if self.parts else self.high
        if self.rising or self.falling:
            self.value = (math.inf if self.rising else 0.0) - (math.inf if self.falling else 0.0)
        elif self.huge_parts:
            self.value = (expansions.total(self.huge_parts) + self.value / _SCALE) * _SCALE

    def absorb(self, expansions: Expansions, value: float) -> None:
        if self.parts:
            self.parts = expansions.grown(self.parts, value)
            self.shrink(expansions)
            return
        high = self.high + value
        lost = rounded_off(self.high, value, high)
        low = self.low + lost
        if rounded_off(self.low, lost, low):
            self.parts = expansions.grown(expansions.grown(expansions.grown(0, self.low), self.high), value)
        else:
            self.settle(high, low)

    def shrink(self, expansions: Expansions) -> None:
        """Go back to two doubles, if they can hold the sum."""
        high, low, part = 0.0, 0.0, self.parts
        while part:
            value = expansions.rows[part].value
            lost = rounded_off(high, value, high + value)
            if rounded_off(low, lost, low + lost):
                return
            high, low, part = high + value, low + lost, expansions.rows[part].next
        expansions.drop(self.parts)
        self.parts = 0
        self.settle(high, low)

    def settle(self, high: float, low: float) -> None:
        self.high = high + low
        self.low = rounded_off(high, low, self.high)

    def total(self) -> float:
        return self.value
