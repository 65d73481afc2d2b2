"""Events such as `{"at": 1.5, "stream": "R", "row": ["a", 1], "sign": "+"}`: rows for any input, and clock moves."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from headrace.connectors.chunks import NO_TIME
from headrace.connectors.json_lines import numbered_lines, parse_line, require_lines
from headrace.connectors.rows import read_sign
from headrace.connectors.streams import ByteStream, count_lines, reading
from headrace.hosts.driving import Driver
from headrace.hosts.tracks import Part, Track
from headrace.kernel.driver import NO_SOURCE
from headrace.runtime.batches import Batch
from headrace.values.arrays import record_batch
from headrace.values.cells import read_value
from headrace.values.problems import HeadraceError, unknown
from headrace.values.types import TIMESTAMP
from headrace.values.wires import PLUS

_KEYS = ("at", "stream", "row", "sign", "after")  # `after` lets one run's output be another's events


def open_events(path: Path, driver: Driver) -> Track:
    stream = ByteStream(path)

    def jobs() -> Iterator[Callable[[], Part]]:
        first = 1
        while data := stream.lines():
            if first == 1:
                with reading(stream.name):
                    require_lines(data)
            yield partial(read, dict(numbered_lines(data, first)), stream.progress)
            first += count_lines(data)

    def read(texts: dict[int, bytes], progress: float | None) -> Part:
        lines = list(texts)
        return events_batch(driver, list(texts.values()), lambda entry: f"{stream.name}, line {lines[entry]}"), progress

    file = None if stream.live else path
    return Track(stream.name, jobs(), timed=True, close=stream.close, live=stream.live, strict=True, file=file)


def events_batch(driver: Driver, events: Sequence[Any], origin: Callable[[int], str]) -> Batch:
    """Of mappings, or of lines of JSON as bytes. Play it with `strict`."""
    numbers = {name: number for number, name in enumerate(driver.inputs)}
    sources, times = np.full(len(events), NO_SOURCE), np.full(len(events), NO_TIME)
    rows, signs, refused = defaultdict(list), defaultdict(list), {}
    for entry, given in enumerate(events):
        stream = ""
        try:
            event = _checked(parse_line(given) if isinstance(given, bytes) else given)
            if (at := _read_time(event.get("at"))) is not None:
                times[entry] = at
            if "stream" in event:
                stream = driver.check_input(str(event["stream"]))
                raws = driver.read(stream, event["row"])
                driver.check_sign(stream, sign := PLUS if event.get("sign") is None else read_sign(event["sign"]))
                if at is None and (at := driver.time_of(stream, raws, event["row"])) is not None:
                    times[entry] = at
                sources[entry] = numbers[stream]
                rows[stream].append(raws)
                signs[stream].append(sign)
        except (ValueError, HeadraceError) as error:
            refused[entry] = (stream, str(error))
    tables = {name: record_batch(rows[name], declared.types) for name, declared in driver.inputs.items()}
    return Batch(tables, sources, times, {name: np.array(each) for name, each in signs.items()}, refused, origin)


def _checked(event: Any) -> dict[str, Any]:
    if not isinstance(event, dict) or not event:
        raise ValueError('an event is an object such as {"at": 1.5, "stream": "R", "row": ["a", 1]}')
    for key in event:
        if key not in _KEYS:
            raise ValueError(unknown("key", str(key), _KEYS[:4]))
    if ("stream" in event) != ("row" in event):
        raise ValueError("an event needs both a `stream` and a `row`, or neither")
    return event


def _read_time(value: Any) -> Any:
    try:
        return read_value(value, TIMESTAMP)
    except ValueError as error:
        raise ValueError(f"at: {error}") from None
