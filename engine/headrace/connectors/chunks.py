"""What every source shares: what is asked of it, which column gives each field, and the chunks that it yields."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pyarrow as pa

from headrace.connectors.columns import convert
from headrace.connectors.rows import find_name, read_sign, sign_column
from headrace.connectors.spellings import Ambiguous, Spelling, infer_date_order, infer_decimal, read_cell
from headrace.connectors.vectors import Integers
from headrace.values.arrays import arrow_schema, nulls_of, numbers_of
from headrace.values.problems import HeadraceError, shorten, unknown
from headrace.values.times import find_zone
from headrace.values.types import LONG, LONG_MIN, STRING, TIMESTAMP, Schema, Type

NO_TIME = LONG_MIN  # of an entry that leaves the clock where it is


@dataclass(frozen=True, kw_only=True)
class Reading:
    """How to read a file. What is blank or `auto` is worked out from the file. A feed's settings explain each."""

    format: str = "auto"
    columns: Mapping[str, str] = field(default_factory=dict)
    timestamps: bool = False
    time_column: str = ""
    header: str = "auto"
    skip: int = 0
    delimiter: str = "auto"
    decimal: str = "auto"
    date_order: str = "auto"
    zone: str = ""
    time_unit: str = "s"
    encoding: str = ""
    nulls: tuple[str, ...] = ()


@dataclass(frozen=True)
class Target:
    """The input that a source is read for."""

    schema: Schema
    relation: bool = False
    reading: Reading = field(default_factory=Reading)
    needs_times: bool = False  # a row whose time is null is refused

    def column_for(self, name: str) -> str:
        return self.reading.columns.get(name) or name

    @property
    def time_field(self) -> str:
        """The field that gives the time, if one does."""
        return next(iter(find_name(self.reading.time_column, self.schema)), "")


@dataclass(frozen=True)
class Chunk:
    """Consecutive entries. One that is `refused`, or only a `beat` of the clock, has a row that is not to be played."""

    rows: pa.RecordBatch
    origin: Callable[[int], str]
    times: Integers | None = None
    signs: Integers | None = None
    refused: Mapping[int, str] = field(default_factory=dict)
    beats: Sequence[int] = ()
    progress: float | None = None  # how much of the source has been read with this, from 0 to 1


Job = Callable[[], Chunk]


@dataclass(frozen=True)
class Picks:
    """Which of a source's columns give what."""

    names: Sequence[str]
    fields: Mapping[str, int]
    time: int | None = None
    sign: int | None = None

    @property
    def used(self) -> list[int]:
        return sorted({*self.fields.values(), *(index for index in (self.time, self.sign) if index is not None)})


class Source:
    """Opening one raises `HeadraceError` unless it fits its target. Its jobs may run in any thread, at once."""

    picks: Picks
    live = False  # reading may wait for a person or another program
    notice = ""  # of a guess that it had to make

    @property
    def timed(self) -> bool:
        return self.picks.time is not None

    def jobs(self) -> Iterator[Job]:
        raise NotImplementedError

    def close(self) -> None:
        pass


def find_column(wanted: str, names: Sequence[str]) -> int | None:
    """By its name, or else by its number from 1."""
    if len(found := find_name(wanted, names)) > 1:
        raise ValueError(f"{len(found)} columns are called `{wanted}`; give its number in the feed's `columns`")
    if found:
        return names.index(found[0])
    return int(wanted) - 1 if wanted.isdecimal() and 0 < int(wanted) <= len(names) else None


def pick_by_name(names: Sequence[str], target: Target) -> Picks:
    """Raises `ValueError` for a column that is not there."""
    found = {name: find_column(target.column_for(name), names) for name in target.schema}
    fields = {name: index for name, index in found.items() if index is not None}
    spare = [name for index, name in enumerate(names) if index not in fields.values() and name]
    for name in target.schema:
        if name not in fields:
            missing = unknown("column", target.column_for(name), spare)
            raise ValueError(f"{missing}{'' if missing[-1] == '?' else '.'} The feed's `columns` can map it to another")
    sign = find_column(sign_column(target.schema), names) if target.relation else None
    time = None
    if target.time_field:
        time = fields[target.time_field]
    elif wanted := target.reading.time_column:
        if (time := find_column(wanted, names)) is None:
            raise ValueError(f"for the clock: {unknown('column', wanted, names)}")
    elif target.reading.timestamps:
        time = 0
    return Picks(names, fields, time, sign)


def settled_spelling(
    target: Target, picks: Picks, sample: Sequence[tuple[str, Mapping[int, Any]]], usual_decimal: str = "point"
) -> Spelling:
    """From the settings, and from some rows, each with its origin. It refuses a file that they leave ambiguous."""
    reading = target.reading
    types = {index: target.schema[name] for name, index in picks.fields.items()}
    types = types if picks.time is None else {picks.time: TIMESTAMP} | types
    cells = [
        (origin, index, text, type_)
        for origin, row in sample
        for index, type_ in types.items()
        if (type_.is_number or type_.is_time) and isinstance(text := row.get(index), str) and not text.isdigit()
    ]
    decimal, order = reading.decimal, reading.date_order
    if decimal == "auto":
        commas = any("," in text and type_.is_number for *_, text, type_ in cells)
        decimal = infer_decimal((text, type_) for *_, text, type_ in cells) or ("" if commas else usual_decimal)
    if order == "auto":
        order = infer_date_order(text for *_, text, type_ in cells if type_ == TIMESTAMP)
    spelling = Spelling(reading.time_unit, decimal, order, find_zone(reading.zone) if reading.zone else None)
    for origin, index, text, type_ in cells:
        if not decimal or (not order and type_ == TIMESTAMP and not text[:4].isdigit()):
            try:
                read_cell(text, type_, spelling)
            except Ambiguous as error:
                raise HeadraceError(f"{origin}: column {picks.names[index]}: {error}") from None
            except ValueError:
                continue  # that row alone is refused, when its turn comes
    return replace(spelling, nulls=reading.nulls)


def make_chunk(
    columns: Mapping[int, Any],
    target: Target,
    picks: Picks,
    spelling: Spelling,
    origin: Callable[[int], str],
    *,
    refused: Mapping[int, str] | None = None,
    beats: Sequence[int] = (),
    progress: float | None = None,
) -> Chunk:
    causes = dict(refused or {})

    def refuse(index: int, faults: Mapping[int, str]) -> None:
        for entry, cause in faults.items():
            causes.setdefault(entry, f"column {shorten(picks.names[index])}: {cause}")

    def read(index: int, type_: Type) -> pa.Array:
        array, faults = convert(columns[index], type_, spelling)
        refuse(index, faults)
        return array

    arrays = {name: read(picks.fields[name], type_) for name, type_ in target.schema.items()}
    signs = times = None
    if picks.sign is not None:
        signs, faults = _read_signs(read(picks.sign, STRING))
        refuse(picks.sign, {entry: faults[entry] for entry in faults.keys() - set(beats)})
    if picks.time is not None:
        ready = (arrays[name] for name in arrays if picks.fields[name] == picks.time)
        moments = next((array for array in ready if pa.types.is_timestamp(array.type)), None)
        moments = read(picks.time, TIMESTAMP) if moments is None else moments
        times = numbers_of(moments, LONG)
        if moments.null_count or causes:
            times = np.where(nulls := nulls_of(moments), NO_TIME, times)
            if target.needs_times:
                refuse(picks.time, dict.fromkeys(np.flatnonzero(nulls).tolist(), NULL_TIME))
            times[list(causes)] = NO_TIME
    rows = pa.RecordBatch.from_arrays(list(arrays.values()), schema=arrow_schema(target.schema))
    return Chunk(rows, origin, times, signs, causes, beats, progress)


NULL_TIME = "it drives the clock, and so cannot be null"


def _read_signs(texts: pa.Array) -> tuple[Integers, dict[int, str]]:
    encoded = texts.dictionary_encode(null_encoding="encode")
    codes = numbers_of(encoded.indices.cast(pa.int64()), LONG)
    signs = np.ones(len(encoded.dictionary), np.int64)
    faults: dict[int, str] = {}
    for code, text in enumerate(encoded.dictionary.to_pylist()):
        try:
            signs[code] = read_sign("null" if text is None else text)
        except ValueError as error:
            faults |= dict.fromkeys(np.flatnonzero(codes == code).tolist(), str(error))
    return signs[codes], faults
