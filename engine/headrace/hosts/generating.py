"""Rows made from a schema and a seed."""

import zlib
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import count
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from headrace.connectors.chunks import Job, Picks, Source, Target, make_chunk
from headrace.connectors.spellings import Spelling
from headrace.connectors.vectors import taken
from headrace.flow.feeds import Feed, Recipe
from headrace.operators.settings import check_applicable
from headrace.values.arrays import from_numbers, to_array
from headrace.values.cells import read_text, with_article
from headrace.values.problems import refuse, unknown, within
from headrace.values.times import EPOCH_UNITS, SECOND, parse_interval, parse_timestamp
from headrace.values.types import DOUBLE, INTERVAL, LONG, TIMESTAMP, Kind, Type

_CHUNK_ROWS = 2**15
Numbers = NDArray[Any]
Maker = Callable[[NDArray[np.int64]], Numbers]  # from the numbers of some rows, counted from 0


class Generator(Source):
    """Each field has random numbers of its own, so that editing one leaves the others as they were."""

    def __init__(self, name: str, feed: Feed, target: Target) -> None:
        self._name, self._feed, self._target = name, feed, target
        with within("start"):
            self._start = parse_timestamp(feed.start)
        with within("interval"):
            if (interval := parse_interval(feed.interval)) < 0:
                raise refuse("time cannot run backwards")
        self._interval = interval
        for field in feed.fields.keys() - target.schema.keys():
            raise refuse(unknown("field", field, target.schema), "fields", field)
        self._columns = [self._column(field, type_) for field, type_ in target.schema.items()]
        fields = {field: index for index, field in enumerate(target.schema)}
        self.picks = Picks([*fields, "time"], fields, fields.get(target.time_field, len(fields)))

    def jobs(self) -> Iterator[Job]:
        total, spelling = self._feed.rows, Spelling(self._target.reading.time_unit)
        for start in range(0, total, _CHUNK_ROWS) if total else count(0, _CHUNK_ROWS):
            rows = np.arange(start, start + _CHUNK_ROWS)  # always as many, so that a longer feed starts the same
            size = min(_CHUNK_ROWS, total - start) if total else _CHUNK_ROWS
            columns = [*(column(rows) for column in self._columns), from_numbers(self._times(rows), None, TIMESTAMP)]
            yield partial(
                make_chunk,
                {index: column[:size] for index, column in enumerate(columns)},
                self._target,
                self.picks,
                spelling,
                partial(self._origin, start),
                progress=(start + size) / total if total else None,
            )

    def _origin(self, start: int, entry: int) -> str:
        return f"the generator of {self._name}, row {start + entry + 1}"

    def _times(self, rows: NDArray[np.int64]) -> Numbers:
        return self._start + rows * self._interval

    def _column(self, field: str, type_: Type) -> Callable[[Numbers], pa.Array]:
        recipe = self._feed.fields.get(field, Recipe())
        random, gaps = np.random.default_rng([self._feed.seed, zlib.crc32(f"{self._name} {field}".encode())]).spawn(2)
        held = DOUBLE if type_.is_floating else type_ if type_.is_time else LONG
        with within("fields", field):
            check_applicable(recipe)
            if recipe.kind == "auto" and type_ == TIMESTAMP:
                make: Maker = self._times
            elif recipe.kind == "auto" and field == self._target.time_field:
                unit, held = float(EPOCH_UNITS[self._target.reading.time_unit]), DOUBLE
                make = lambda rows: self._times(rows) / unit if type_.is_floating else self._times(rows) // unit  # noqa: E731
            elif (recipe := _suited(recipe, type_)).kind == "choice":
                return _chooser(recipe, type_, random, gaps)
            else:
                make = _numbers(recipe, type_, random, self._start)
        return lambda rows: from_numbers(make(rows), gaps.random(len(rows)) * 100 < recipe.nulls, held)


def _suited(recipe: Recipe, type_: Type) -> Recipe:
    if recipe.kind != "auto":
        return recipe
    choices = {Kind.BOOL: ("true", "false"), Kind.STRING: tuple("ABCDE"), Kind.LIST: ("[]",), Kind.TUPLE: ("{}",)}.get(
        type_.kind
    )
    return replace(recipe, kind="choice", choices=choices) if choices else replace(recipe, kind="range")


def _chooser(
    recipe: Recipe, type_: Type, random: np.random.Generator, gaps: np.random.Generator
) -> Callable[[Numbers], pa.Array]:
    with within("choices"):
        if not (number := len(recipe.choices)):
            raise refuse("give at least one choice")
        choices = to_array([*(read_text(text, type_) for text in recipe.choices), None], type_)
    return lambda rows: taken(
        choices, np.where(gaps.random(len(rows)) * 100 < recipe.nulls, number, random.integers(0, number, len(rows)))
    )


def _numbers(recipe: Recipe, type_: Type, random: np.random.Generator, first_time: int) -> Maker:
    """A string takes whole numbers, as text."""
    if type_.kind == Kind.BOOL or type_.is_composite:
        raise refuse(f"{with_article(type_)} can only have choices", "kind")
    type_ = LONG if type_.kind == Kind.STRING else DOUBLE if type_.is_floating else type_
    one, zero = SECOND if type_.is_time else 1, first_time if type_ == TIMESTAMP else 0

    def value(setting: str, default: Any, of: Type = type_) -> Any:
        with within(setting):
            given = read_text(getattr(recipe, setting), of)
            if given is not None and not abs(given) < 2**62:
                raise refuse("this is too large")
        return default if given is None else given

    step = value("step", one, INTERVAL if type_.is_time else type_)
    if recipe.kind == "sequence":
        start = value("start", zero if type_.is_time else 1)
        return lambda rows: np.round(start + rows * step, 12) if type_.is_floating else start + rows * step
    centre = value("start", None)
    low = value("low", min(zero, value("high", zero + 1) - one) if centre is None else min(zero, 2 * centre - zero))
    high = value("high", max(low + 100 * one, low if centre is None else 2 * centre - low))
    if low > high:
        raise refuse("`low` is above `high`", "low")

    def draw(least: Any, most: Any, size: int) -> Numbers:
        return (
            random.uniform(least, most, size)
            if type_.is_floating
            else random.integers(least, most, size, endpoint=True)
        )

    def tidy(numbers: Numbers) -> Numbers:
        return np.clip(np.round(numbers, recipe.decimals), low, high) if type_.is_floating else numbers

    if recipe.kind == "range" or low == high:
        return lambda rows: tidy(draw(low, high, len(rows)))
    if centre is not None and not low <= centre <= high:
        raise refuse("a walk must start between `low` and `high`", "start")
    width = high - low
    place = (width / 2 if type_.is_floating else width // 2) if centre is None else centre - low

    def walk(rows: Numbers) -> Numbers:
        nonlocal place
        moves = draw(-abs(step), abs(step), len(rows))
        places = (place + np.cumsum(moves) - moves) % (2 * width)
        place = places[-1] + moves[-1]
        return tidy(high - np.abs(places - width))  # it bounces off its bounds

    return walk
