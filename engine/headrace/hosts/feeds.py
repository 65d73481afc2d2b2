"""From a feed's settings to a track, a preview or a proposed input."""

import dataclasses
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from headrace.connectors.chunks import NO_TIME, Job, Reading, Source, Target
from headrace.connectors.files import open_file
from headrace.connectors.rows import SIGN, find_name
from headrace.flow.feeds import Feed
from headrace.flow.graph import Flow
from headrace.hosts.tracks import Part, Track, batch_of
from headrace.operators.input import Input
from headrace.values.arrays import raw_values
from headrace.values.problems import HeadraceError, refuse, unknown, within
from headrace.values.types import TIMESTAMP
lazy from headrace.connectors.glances import glance
lazy from headrace.connectors.tables import Table
lazy from headrace.hosts.generating import Generator
lazy from headrace.hosts.looping import Loop


def folder_of(flow: Flow) -> Path:
    """Where its feeds' paths start."""
    return Path(flow.file).parent


def reading_of(feed: Feed, declared: Input) -> Reading:
    reading = Reading(**{each.name: getattr(feed, each.name) for each in dataclasses.fields(Reading)})
    return replace(
        reading,
        time_unit=declared.time_unit if feed.time_unit == "auto" else feed.time_unit,
        time_column=feed.time_column or ("" if feed.timestamps else declared.time_field),
    )


def _target(feed: Feed, declared: Input, needs_times: bool) -> Target:
    for field in feed.columns.keys() - declared.types.keys():
        raise refuse(unknown("field", field, declared.types), "columns", field)
    return Target(declared.types, declared.relation, reading_of(feed, declared), needs_times)


def _open(name: str, declared: Input, feed: Feed, folder: Path, needs_times: bool) -> Source:
    with within("feeds", name):
        if feed.broker:
            raise refuse("a broker is read only by `headrace run`, `headrace serve` and the studio", "broker")
        target = _target(feed, declared, needs_times)
        if feed.source == "generator":
            return Generator(name, feed, target)
        if not feed.file:
            raise refuse("a feed needs a file", "file")
    source = open_file(folder / feed.file, target)
    if not feed.loop or source.live:
        return source
    return Loop(source, partial(open_file, folder / feed.file, target), target)


def _parts(name: str, source: Source) -> Iterator[Callable[[], Part]]:
    def read(job: Job) -> Part:
        return batch_of(name, job())

    return (partial(read, job) for job in source.jobs())


def open_feed(name: str, declared: Input, feed: Feed, folder: Path, needs_times: bool = False) -> Track:
    """`needs_times` is the driver's `needs_clock`. Raises `HeadraceError` if the feed does not fit the input."""
    source = _open(name, declared, feed, folder, needs_times)
    endless = not feed.rows if feed.source == "generator" else feed.loop and not source.live
    file = None if feed.source == "generator" or endless or source.live else folder / feed.file
    parts = _parts(name, source)
    return Track(name, parts, source.timed, source.close, endless, source.live, file=file, notice=source.notice)


def open_table(name: str, declared: Input, data: Any, feed: Feed, needs_times: bool = False) -> Track:
    source = Table(name, data, _target(feed, declared, needs_times))
    return Track(name, _parts(name, source), source.timed, in_memory=True)


@dataclass(frozen=True)
class PreviewRow:
    origin: str
    values: tuple[Any, ...]  # raw; empty for a row that is refused, or that only moves the clock
    time: int | None = None
    sign: int | None = None
    cause: str = ""


@dataclass(frozen=True)
class Preview:
    rows: Sequence[PreviewRow] = ()
    columns: Mapping[str, str] = dataclasses.field(default_factory=dict)  # the one that gives each field
    timed: bool = False
    problem: str = ""  # why the feed cannot play. `glance` still shows what is in the file


def preview(name: str, declared: Input, feed: Feed, folder: Path, most: int = 50) -> Preview:
    """The first rows, as they would be played."""
    try:
        with closing(_open(name, declared, replace(feed, loop=False), folder, False)) as source:
            chunk = next((chunk for job in source.jobs() if len((chunk := job()).rows)), None)
    except HeadraceError as error:
        return Preview(problem=str(error))
    rows = []
    if chunk:
        head = map(raw_values, chunk.rows[:most].columns, declared.types.values())
        for entry, values in enumerate(zip(*head, strict=True)):
            cause = chunk.refused.get(entry, "")
            time, sign = (None if each is None or cause else int(each[entry]) for each in (chunk.times, chunk.signs))
            played = () if cause or entry in chunk.beats else values
            rows.append(PreviewRow(chunk.origin(entry), played, None if time == NO_TIME else time, sign, cause))
    picks = source.picks
    return Preview(rows, {field: picks.names[index] for field, index in picks.fields.items()}, source.timed)


def propose_input(file: Path, folder: Path | None, feed: Feed | None = None) -> tuple[Input, Feed]:
    """An input with a field for each column, and its feed. The first timestamp drives the clock."""
    feed = feed or Feed()
    seen = glance(file, reading_of(feed, Input()))
    signs = (n for n in range(len(seen.columns)) if seen.rows and all(row[n] in ("+", "-") for row in seen.rows))
    sign = next((n for n in signs if not seen.header or seen.columns[n].lower() == SIGN), None)
    schema: dict[str, str] = {}
    columns = {}
    for index, (column, type_) in enumerate(zip(seen.columns, seen.types, strict=True)):
        if index != sign and (column or any(row[index] for row in seen.rows)):
            name = re.sub(r"\W+", "_", column).strip("_") if seen.header else ""
            name = name if name and not name[0].isdigit() else f"column{name or index + 1}"
            while find_name(name, schema):
                name += str(index + 1)
            schema[name] = str(type_)
            if seen.header and find_name(name, seen.columns) != [column]:
                columns[name] = column if find_name(column, seen.columns) == [column] != [""] else str(index + 1)
    if not schema:
        raise HeadraceError(f"{file}: it has no columns")
    clock = next((name for name, type_ in schema.items() if type_ == str(TIMESTAMP)), "")
    header = "yes" if columns and feed.header == "auto" else feed.header
    declared = Input(schema=schema, time_field=clock, relation=sign is not None)
    return declared, replace(feed, columns=columns, header=header).bound_to(file, folder)
