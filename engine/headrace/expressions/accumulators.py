"""The running state of aggregate functions. All merge in any order, and none ever subtracts a float."""

import math
from typing import Any, Self

from headrace.expressions.exact_total import rounded_off
from headrace.kernel.state import Struct


class Tally(Struct):
    def __init__(self) -> None:
        self.count = 0

    def clear(self) -> None:
        self.count = 0

    def add(self) -> None:
        self.count += 1

    def remove(self) -> None:
        self.count -= 1

    def merge(self, other: Self) -> None:
        self.count += other.count


class IntegerTotal(Struct):
    """In two halves, so that a sum may pass through overflow on its way."""

    def __init__(self) -> None:
        self.count = self.high = self.low = 0

    def clear(self) -> None:
        self.count = self.high = self.low = 0

    def add(self, value: int) -> None:
        self.absorb(1, value >> 32, value & 0xFFFFFFFF)

    def remove(self, value: int) -> None:
        self.absorb(-1, -(value >> 32), -(value & 0xFFFFFFFF))

    def merge(self, other: Self) -> None:
        self.absorb(other.count, other.high, other.low)

    def absorb(self, count: int, high: int, low: int) -> None:
        low += self.low
        self.count += count
        self.high += high + (low >> 32)
        self.low = low & 0xFFFFFFFF

    def overflows(self) -> bool:
        return not -0x80000000 <= self.high < 0x80000000

    def exact(self) -> int:
        return self.high * 0x100000000 + self.low

    def total(self) -> float:
        return float(self.high) * 4294967296.0 + float(self.low)


class Total(Struct):
    """What each addition rounds off is kept apart, and added at the end."""

    def __init__(self) -> None:
        self.count = 0
        self.sum = self.lost = 0.0

    def clear(self) -> None:
        self.count = 0
        self.sum = self.lost = 0.0

    def add(self, value: float) -> None:
        total = self.sum + value
        self.count += 1
        self.lost += rounded_off(self.sum, value, total)
        self.sum = total

    def merge(self, other: Self) -> None:
        self.add(other.sum)
        self.count += other.count - 1
        self.lost += other.lost

    def total(self) -> float:
        return self.sum + self.lost if math.isfinite(self.lost) else self.sum


class Weighted(Struct):
    def __init__(self) -> None:
        self.products = Total()
        self.weights = Total()

    def clear(self) -> None:
        self.products.clear()
        self.weights.clear()

    def add(self, value: float, weight: float) -> None:
        self.products.add(value * weight)
        self.weights.add(weight)

    def merge(self, other: Self) -> None:
        self.products.merge(other.products)
        self.weights.merge(other.weights)


class Moments(Struct):
    """The mean is measured from the first value, so that a small spread far from zero keeps its digits."""

    def __init__(self) -> None:
        self.count = 0
        self.origin = self.mean = self.squares = 0.0

    def clear(self) -> None:
        self.count = 0

    def add(self, value: float) -> None:
        self.absorb(1, value, 0.0, value - value)

    def merge(self, other: Self) -> None:
        if other.count:
            self.absorb(other.count, other.origin, other.mean, other.squares)

    def gap_to(self, other: Self) -> float:
        return (other.origin - self.origin) + (other.mean - self.mean)

    def absorb(self, count: int, origin: float, mean: float, squares: float) -> None:
        if not self.count:
            self.count, self.origin, self.mean, self.squares = count, origin, mean, squares
            return
        gap = (origin - self.origin) + (mean - self.mean)
        share = count / (self.count + count)
        self.mean += gap * share
        self.squares += squares + gap * gap * share * self.count
        self.count += count


class CoMoments(Struct):
    def __init__(self) -> None:
        self.x = Moments()
        self.y = Moments()
        self.products = 0.0  # of the distances from the two means

    def clear(self) -> None:
        self.x.clear()
        self.y.clear()

    def add(self, x: float, y: float) -> None:
        self.absorb(1, (x - self.x.origin) - self.x.mean, (y - self.y.origin) - self.y.mean, (x - x) * (y - y))
        self.x.add(x)
        self.y.add(y)

    def merge(self, other: Self) -> None:
        if other.x.count:
            self.absorb(other.x.count, self.x.gap_to(other.x), self.y.gap_to(other.y), other.products)
            self.x.merge(other.x)
            self.y.merge(other.y)

    def absorb(self, count: int, x_gap: float, y_gap: float, products: float) -> None:
        if self.x.count:
            products += self.products + x_gap * y_gap * (count / (self.x.count + count)) * self.x.count
        self.products = products

    def intercept(self) -> float:
        return self.y.origin + self.y.mean - self.products / self.x.squares * (self.x.origin + self.x.mean)


_SCALE = 2.0**256


class Product(Struct):
    """`value` times `_SCALE` to the power `scale`, so that a product may pass through overflow on its way."""

    def __init__(self) -> None:
        self.count = self.scale = 0
        self.value = 0.0

    def clear(self) -> None:
        self.count = 0

    def add(self, value: float) -> None:
        self.absorb(1, value, 0)

    def merge(self, other: Self) -> None:
        if other.count:
            self.absorb(other.count, other.value, other.scale)

    def absorb(self, count: int, value: float, scale: int) -> None:
        if not self.count:
            self.value, self.scale = 1.0, 0
        self.count += count
        self.scale += scale
        value = self.reduced(value)
        self.value = self.reduced(self.value * value)

    def reduced(self, value: float) -> float:
        while _SCALE < abs(value) < math.inf:
            value, self.scale = value / _SCALE, self.scale + 1
        while 0.0 < abs(value) < 1.0 / _SCALE:
            value, self.scale = value * _SCALE, self.scale - 1
        return value

    def product(self) -> float:
        value = self.value
        for _ in range(min(abs(self.scale), 8)):
            value *= _SCALE if self.scale > 0 else 1.0 / _SCALE
        return value


class Least(Struct):
    """The value that came with the least key, the earliest among equals. NaN beats every number."""

    def __init__(self, key: Any, value: Any) -> None:
        self.arrival = 0  # none yet
        self.key = key
        self.value = value
        self.null = False

    def beaten_by(self, key: Any) -> bool:
        return bool(key < self.key)

    def clear(self) -> None:
        self.arrival = 0

    def add(self, arrival: int, key: Any, value: Any, null: bool) -> None:
        if self.arrival and not self.beaten_by(key):
            tied = key == self.key or key != key
            if not tied or (arrival > self.arrival and (key == key or self.key != self.key)):
                return
        self.arrival, self.key, self.value, self.null = arrival, key, value, null

    def merge(self, other: Self) -> None:
        if other.arrival:
            self.add(other.arrival, other.key, other.value, other.null)


class Greatest(Least):
    def beaten_by(self, key: Any) -> bool:
        return bool(key > self.key)
