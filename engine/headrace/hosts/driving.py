"""An application with a clock, which takes rows as people give them. It starts no thread."""

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from types import TracebackType
from typing import Any, Self

import numpy as np

from headrace.connectors.chunks import NO_TIME, NULL_TIME
from headrace.connectors.rows import BadRow, RowReader, find_name
from headrace.connectors.vectors import mask
from headrace.flow.plan import Plan
from headrace.kernel.driver import NO_SOURCE
from headrace.runtime.application import Application
from headrace.runtime.batches import Batch, Emitted, Rejection
from headrace.runtime.tiers import Engine
from headrace.values.arrays import raw_values
from headrace.values.cells import named_values
from headrace.values.problems import HeadraceError, unknown
from headrace.values.times import SECOND, describe_interval, describe_time, format_timestamp, in_too_small_a_unit
from headrace.values.types import TIMESTAMP
from headrace.values.wires import PLUS

_ELSEWHERE = (0, False)  # the place of a time field that the schema lacks


def wall_time() -> int:
    return time.time_ns() // 1000


class Driver:
    """Use it from one thread at a time. Times are microseconds.

    The clock is the wall's, unless it is `virtual`: by default, where `start` is given or an input has a time field.
    A virtual clock with no `start` starts at the first time that it is given.
    On the wall clock, call `poll` whenever `seconds_to_wait` have passed.
    """

    def __init__(
        self,
        plan: Plan,
        on_output: Callable[[Sequence[Emitted]], None],
        on_reject: Callable[[Rejection], None],
        *,
        virtual: bool | None = None,
        start: int | None = None,
        time_fields: Mapping[str, str] | None = None,
        on_notice: Callable[[str], None] = lambda _: None,
        engine: Engine = "auto",
        stamps: bool = True,
        checked: bool = False,
    ) -> None:
        self.plan = plan.runnable()
        self.inputs = plan.inputs
        self._readers = {name: RowReader(each.types, each.time_unit) for name, each in self.inputs.items()}
        self.time_fields = {name: each.time_field for name, each in self.inputs.items() if each.time_field}
        if not isinstance(time_fields or {}, Mapping):
            raise HeadraceError(f"give the time fields by input, as in {{{next(iter(self.inputs), 'In')!r}: 'time'}}")
        self.time_fields |= {self.check_input(name): column for name, column in (time_fields or {}).items()}
        self._time_places = {
            name: (list(types).index(found[0]), types[found[0]] == TIMESTAMP)
            for name, field in self.time_fields.items()
            if (found := find_name(field, types := self.inputs[name].types))
        }
        self.virtual = (start is not None or bool(self.time_fields)) if virtual is None else virtual
        self.app = Application(plan, on_output, on_reject, engine=engine, stamps=stamps, checked=checked)
        self.needs_clock = bool(plan.tick or self.app.clock_users)
        self.on_notice = on_notice
        self.latest = NO_TIME  # the clock, before it is rounded down to a tick
        self._watch_for_fine_times = bool(plan.tick and self.virtual)
        self._tick_has_rows = False
        self._unseen = set(self.inputs)
        self._begin(start)

    def _begin(self, start: int | None) -> None:
        if not self.virtual:
            self.poll()
        elif start is not None:
            self.advance_to(start)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, traceback: TracebackType | None) -> None:
        self.close()

    def close(self) -> None:
        self.app.close()

    def check_input(self, stream: str) -> str:
        if stream not in self._readers:
            raise HeadraceError(unknown("input", stream, self._readers))
        return stream

    # Rows

    def read(self, stream: str, row: Any) -> list[Any]:
        """The raw values of a mapping, a list or a record. Raises `BadRow`, with a cause for each field at fault."""
        return self._readers[self.check_input(stream)].read(row)

    def read_typed(self, stream: str, texts: Mapping[str, str] | Sequence[str]) -> list[Any]:
        """As `read`, for what a person typed."""
        return self._readers[self.check_input(stream)].read_typed(texts)

    def send(self, stream: str, row: Any, sign: int = PLUS, at: int | None = None) -> None:
        """Raises `BadRow`, having sent nothing, if the row cannot be read."""
        reader = self._readers.get(stream) or self._readers[self.check_input(stream)]
        self.send_raw(stream, reader.read(row), sign, at, row)

    def send_raw(
        self, stream: str, raws: Sequence[Any], sign: int = PLUS, at: int | None = None, given: Any = None
    ) -> None:
        """`given` is the row as it came, where the time field may be one that the schema lacks."""
        if sign != PLUS:
            self.check_sign(stream, sign)
        if stream in self._unseen:
            self._note_first_row(stream, raws)
        if not self.virtual:
            if at is not None:
                self._check_virtual(at)
            moment = wall_time() if self.needs_clock else None
        elif (moment := self.time_of(stream, raws, given) if at is None else at) is not None:
            if moment < self.latest and (self.needs_clock or at is not None):
                return self.refuse(stream, _backwards(moment, self.latest))
            if self._watch_for_fine_times and moment % self.plan.tick:
                self._note_times(moment)
        self._tick_has_rows = True
        if moment is None or moment <= self.latest:
            return self.app.send(stream, raws, sign)
        self.latest = moment
        return self.app.send(stream, raws, sign, moment)

    def check_sign(self, stream: str, sign: int) -> None:
        if sign != PLUS and not self.inputs[stream].relation:
            raise BadRow({"": f"{stream} is a stream, and only a relation's rows can leave"})

    def time_of(self, stream: str, raws: Sequence[Any], given: Any = None) -> int | None:
        """What a row's time field says, if its input has one. Raises `BadRow`."""
        place, is_timestamp = self._time_places.get(stream, _ELSEWHERE)
        if is_timestamp and raws[place] is not None:
            return raws[place]  # type: ignore[no-any-return]
        if not (field := self.time_fields.get(stream)):
            return None
        if stream in self._time_places:
            value = raws[place]
        else:
            named = {str(key): value for key, value in (named_values(given) or {}).items()}
            value = next((named[key] for key in find_name(field, named)), None)
        try:
            moment: int | None = self._readers[stream].read_moment(value)
        except ValueError as error:
            raise BadRow({field: str(error)}) from None
        if moment is None and self.needs_clock:
            raise BadRow({field: NULL_TIME})
        return moment

    def refuse(self, stream: str, cause: str, origin: str = "") -> None:
        """Put a row on the error stream. It counts as an entry."""
        entry = np.array([NO_SOURCE])
        self.app.play(Batch({}, entry, refused={0: (stream, cause)}, origin=lambda _: origin))

    def play(self, batch: Batch, strict: bool = False) -> None:
        """Its times may hold `NO_TIME`. If `strict`, time running backwards is refused even where it is harmless."""
        if not len(batch):
            return
        for stream in [name for name, rows in batch.rows.items() if name in self._unseen and len(rows)]:
            columns = map(raw_values, batch.rows[stream][:1].columns, self.inputs[stream].types.values())
            clock = None if batch.times is None or len(batch.rows) > 1 else int(batch.times[0])
            self._note_first_row(stream, [column[0] for column in columns], clock)
        if not self.virtual:
            self.poll()
            batch = replace(batch, times=None)
        elif batch.times is not None:
            times = batch.times
            if not self.app.started:
                given = times[times != NO_TIME]
                self._move(int(given[0]) if len(given) else 0)
            if strict or self.needs_clock:
                batch = self._without_backwards(batch, times)
            self._note_times(times)
            self.latest = max(self.latest, int(times.max()))
        self._tick_has_rows = True
        self.app.play(batch)

    def _without_backwards(self, batch: Batch, times: Any) -> Batch:
        if times[0] >= self.latest and (times[1:] >= times[:-1]).all():
            return batch
        reached = np.maximum(np.maximum.accumulate(times), self.latest)
        behind = (times < reached) & (times != NO_TIME)
        sources = np.zeros(len(batch), np.int64) if batch.sources is None else batch.sources
        names = [*batch.rows, ""]
        refused = {
            entry: (names[sources[entry]], _backwards(int(times[entry]), int(reached[entry])))
            for entry in np.flatnonzero(behind).tolist()
        }
        kept = {name: ~behind[sources == number] for number, name in enumerate(batch.rows)}
        return replace(
            batch,
            rows={name: rows.filter(mask(kept[name])) for name, rows in batch.rows.items()},
            sources=np.where(behind, NO_SOURCE, sources),
            signs={name: signs[kept[name]] for name, signs in batch.signs.items()},
            refused={**refused, **batch.refused},
        )

    def _note_first_row(self, stream: str, raws: Sequence[Any], clock: int | None = None) -> None:
        self._unseen.discard(stream)
        declared = self.inputs[stream]
        stamps = [raw for raw, type_ in zip(raws, declared.types.values(), strict=True) if type_ == TIMESTAMP]
        if doubtful := [each for each in (*stamps, clock) if each and in_too_small_a_unit(each, declared.time_unit)]:
            self.on_notice(
                f"the times of {stream} start at {format_timestamp(doubtful[0])}; if they are numbers of a larger "
                "unit, such as seconds read as milliseconds, change the input's time_unit"
            )

    def _note_times(self, times: Any) -> None:
        if self._watch_for_fine_times and np.any((times % self.plan.tick != 0) & (times != NO_TIME)):
            self._watch_for_fine_times = False
            self.on_notice(
                f"the input's times are finer than the tick of {describe_interval(self.plan.tick)}, and the rows of "
                "one tick count as simultaneous: a trade would meet a later quote of the same tick. "
                "Set a shorter tick to keep them apart"
            )

    # The clock

    @property
    def now(self) -> int:
        return self.app.now if self.latest == NO_TIME else self.latest

    @property
    def has_virtual_time(self) -> bool:
        """Whether something other than the wall has set the clock."""
        return self.virtual and self.app.started

    @property
    def next_wake(self) -> int | None:
        """When something may next come out with no more input: a timer, or the results of this tick."""
        timer, tick = self.app.next_timer, self.plan.tick
        return self.app.now + tick if tick and self._tick_has_rows else timer

    def seconds_to_wait(self) -> float | None:
        """Until `poll` has work to do. None where it never will without more input."""
        wake = None if self.virtual else self.next_wake
        return None if wake is None else max(0, wake - wall_time()) / SECOND

    def use_wall_clock(self) -> None:
        self.virtual = self._watch_for_fine_times = False
        self.poll()

    def poll(self) -> None:
        """Bring the clock up to the wall's, firing what is due. It does nothing to a virtual clock."""
        if not self.virtual:
            self._move(wall_time())

    def advance(self, interval: int) -> None:
        self.advance_to(self.now + interval)

    def advance_to(self, moment: int) -> None:
        self._check_virtual(moment)
        if moment < self.latest:
            raise HeadraceError(_backwards(moment, self.latest))
        self._move(moment)

    def advance_to_next_timer(self) -> bool:
        """False if there is none."""
        if (wake := self.next_wake) is not None:
            self.advance_to(max(wake, self.now))
        return wake is not None

    def _check_virtual(self, moment: int | None) -> None:
        if moment is not None and not self.virtual:
            raise HeadraceError("this application runs on the wall clock, which cannot be set; use a virtual clock")

    def _move(self, moment: int) -> None:
        if moment > self.latest:
            self.latest, tick = moment, self.plan.tick
            if tick:  # a timer that fires in the tick now entered has results that wait for the next, as a row has
                entered, timer = moment - moment % tick, self.app.next_timer
                if not self.app.started or entered > self.app.now:
                    self._tick_has_rows = not self.app.started or (timer is not None and timer <= entered)
            self.app.advance(moment)

    def finish(self, keep_open: bool = False) -> dict[str, str]:
        """End the input. It gives what each node still holds. With `keep_open`, only the last tick completes."""
        self.poll()
        if not self.app.started:
            self._move(0)
        if not keep_open:
            return self.app.finish()
        self.app.complete_tick()
        return {}


def _backwards(moment: int, clock: int) -> str:
    return f"time runs backwards: {describe_time(moment)} is before the clock's {describe_time(clock)}"
