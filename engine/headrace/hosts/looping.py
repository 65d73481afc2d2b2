"""A file played over and over. Its times move on with each lap, or every later row would be late."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import count

import numpy as np
import pyarrow as pa

from headrace.connectors.chunks import NO_TIME, Chunk, Job, Source, Target
from headrace.connectors.vectors import Integers, taken
from headrace.values.arrays import from_numbers, nulls_of, numbers_of
from headrace.values.times import EPOCH_UNITS, LATEST, SECOND
from headrace.values.types import LONG, TIMESTAMP

_SHORT_ROWS = 4096  # a file of fewer is kept in memory, and played several laps at a time


class Loop(Source):
    def __init__(self, first: Source, reopen: Callable[[], Source], target: Target) -> None:
        self._source, self._reopen, self._target = first, reopen, target
        self.picks, self.notice = first.picks, first.notice

    def close(self) -> None:
        self._source.close()

    def jobs(self) -> Iterator[Job]:
        earliest, latest, entries, rows, chunks = LATEST, NO_TIME, 0, 0, 0
        for job in self._source.jobs():
            chunk = job()
            if len(times := self._times_of(chunk)):
                earliest, latest = min(earliest, int(times.min())), max(latest, int(times.max()))
            entries, chunks = entries + len(chunk.rows), chunks + 1
            rows += len(chunk.rows) - len(chunk.refused)
            yield partial(replace, chunk)
        if not rows:
            return
        span = max(0, latest - earliest)
        lap = -(-(span + (span // max(1, entries - 1) or 1)) // SECOND) * SECOND  # with the usual gap, in whole seconds
        at_once = max(1, _SHORT_ROWS // entries) if chunks == 1 else 1
        for first in count(1, at_once):
            shifts = [number * lap for number in range(first, first + at_once) if latest + number * lap <= LATEST]
            if not shifts:
                return
            if chunks == 1:
                yield partial(self._shifted, partial(replace, chunk), shifts)
                continue
            self._source.close()
            self._source = self._reopen()
            yield from (partial(self._shifted, job, shifts) for job in self._source.jobs())

    def _times_of(self, chunk: Chunk) -> Integers:
        """Those that move the clock, or else those of the first timestamp field."""
        if chunk.times is not None:
            return chunk.times.compress(chunk.times != NO_TIME)
        column = next((column for column in chunk.rows.columns if pa.types.is_timestamp(column.type)), None)
        return np.empty(0, np.int64) if column is None else numbers_of(column, LONG)[~nulls_of(column)]

    def _shifted(self, job: Job, shifts: Sequence[int]) -> Chunk:
        """One lap for each shift."""
        chunk, laps = job(), len(shifts)
        size = len(chunk.rows)
        entries, shift = np.tile(np.arange(size), laps), np.repeat(shifts, size)
        rows = taken(chunk.rows, entries) if laps > 1 else chunk.rows
        for index, (name, type_) in enumerate(self._target.schema.items()):
            if type_ == TIMESTAMP or (name == self._target.time_field and type_.is_number):
                unit = 1 if type_ == TIMESTAMP else EPOCH_UNITS[self._target.reading.time_unit]
                moved = numbers_of(rows[index], type_) + shift // SECOND * int(SECOND / unit)
                rows = rows.set_column(index, name, from_numbers(moved, nulls_of(rows[index]), type_))
        times = None if chunk.times is None else chunk.times[entries]
        return Chunk(
            rows,
            lambda entry: chunk.origin(entry % size),
            None if times is None else np.where(times == NO_TIME, NO_TIME, times + shift),
            None if chunk.signs is None else chunk.signs[entries],
            {lap * size + entry: cause for lap in range(laps) for entry, cause in chunk.refused.items()},
            [lap * size + entry for lap in range(laps) for entry in chunk.beats],
        )
