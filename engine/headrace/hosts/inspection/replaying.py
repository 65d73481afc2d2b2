"""Plays a recording again, through copies of its flow that reach no table, file or broker."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from headrace.flow.plan import Plan
from headrace.hosts.durable.encoding import Move
from headrace.hosts.inspection.recording import Recording, Stretch
from headrace.hosts.inspection.trace import Tap, Trace
from headrace.kernel.program import Snapshot, Status
from headrace.runtime.application import Application
from headrace.runtime.batches import Emitted, Rejection
from headrace.runtime.compilation import Compilation, CompilerFailed
from headrace.runtime.tiers import WORTH_COMPILING

_WORTH_WAITING = 100_000  # entries, which the Python tier would not finish before the compiler
_WAYPOINT_BEHIND = 2**17  # entries
_LINK_COLUMNS = ("kinds", "firsts", "seconds", "marks", "earliest")


@dataclass(frozen=True)
class Moment:
    """An application's figures, just after some entry."""

    counts: Mapping[tuple[str, int], int]
    statuses: Mapping[str, Status]
    now: int | None


class _Copy:
    """It changes tier only between replays, since a trace would not survive the move."""

    def __init__(self, plan: Plan, *, traced: bool) -> None:
        self.on_output: Callable[[Sequence[Emitted]], None] = lambda _: None
        self.on_reject: Callable[[Rejection], None] = lambda _: None
        self.app = Application(
            plan, lambda rows: self.on_output(rows), lambda row: self.on_reject(row), engine="python", traced=traced
        )
        self.app.program.replaying = True
        self._fresh = self.app.snapshot()
        self._compilation: Compilation | None = None
        self._may_compile = not self.app.program.python_only

    def compile(self, pause: Callable[[], None], *, wait: bool) -> None:
        if not self._may_compile:
            return
        try:
            self._compilation = self._compilation or Compilation(self.app.plan.flow, self.app.program)
            while wait and not self._compilation.done:
                pause()
                time.sleep(0.01)
            if self._compilation.done:
                self._may_compile = False
                self._compilation.result()
                self.restore(None)
                self.app.tiers.go_native()
        except CompilerFailed:  # the Python tier gives the same answers
            self._may_compile = False

    def restore(self, snapshot: Snapshot | None) -> None:
        self.app.restore(self._fresh if snapshot is None else snapshot)
        self.app.started = snapshot is not None

    def close(self) -> None:
        self.app.close()
        if self._compilation:
            self._compilation.cancel()


class Replayer:
    """For the recordings of one plan. Use it from one thread at a time. `pause` is called often, and may raise."""

    def __init__(self, plan: Plan, pause: Callable[[], None] = lambda: None) -> None:
        self.plan, self.pause = plan, pause
        self._waypoint: tuple[object, int, Snapshot] = None, 0, {}  # the checkpoint it came from, its entry, its state

    @cached_property
    def _plain(self) -> _Copy:
        return _Copy(self.plan, traced=False)

    @cached_property
    def _traced(self) -> _Copy:
        return _Copy(self.plan, traced=True)

    @property
    def tier(self) -> str:
        """That traces are made on."""
        return self._traced.app.tiers.current

    def close(self) -> None:
        for name in vars(self).keys() & {"_plain", "_traced"}:
            vars(self).pop(name).close()

    def prepare(self, recording: Recording, *, wait: bool = False) -> None:
        """Have a long recording's kernels compiled ahead of need."""
        if recording.entries - recording.forgotten >= WORTH_COMPILING:
            self._traced.compile(self.pause, wait=wait)
            self._plain.compile(self.pause, wait=wait)

    def moment(
        self,
        recording: Recording,
        until: int | None,
        on_output: Callable[[Sequence[Emitted]], None] = lambda _: None,
        on_reject: Callable[[Rejection], None] = lambda _: None,
        since: int | None = None,
    ) -> Moment:
        """The listeners hear all that came out after the entry `since`, and perhaps some from before."""
        copy, end = self._plain, recording.entries if until is None else until
        start = recording.checkpoint(end if since is None else since)
        if end - start.after >= WORTH_COMPILING:
            copy.compile(self.pause, wait=end - start.after >= 4 * _WORTH_WAITING)
        copy.restore(start.before and start.before())
        copy.on_output, copy.on_reject = on_output, on_reject
        self._play(copy.app, recording.moves(start.after, until))
        return Moment(copy.app.counts(), copy.app.statuses(), copy.app.now if copy.app.started else None)

    def trace(self, recording: Recording, after: int, until: int | None = None, *, exactly: bool = False) -> Trace:
        """Unless `exactly`, it may begin somewhat earlier. Raises `TraceTooLong`."""
        after, start = max(after, recording.forgotten), recording.checkpoint(after)
        until = None if until is None or until >= recording.entries else until
        length = (recording.entries if until is None else until) - after
        self.prepare(recording, wait=length >= _WORTH_WAITING)
        if after - start.after <= (0 if exactly else length // 4):
            after, before = start.after, start.before and start.before()
        else:
            self.moment(self._with_waypoint(recording, after), after)
            before = self._plain.app.snapshot()
        self._traced.restore(before)
        return self._follow(recording.moves(after, until), after, until is None)

    def _with_waypoint(self, recording: Recording, entry: int) -> Recording:
        """Questions come in runs about one place, so a state somewhat before it is kept, to save the long way there."""
        start, (base, place, state) = recording.checkpoint(entry), self._waypoint
        if base is not start.moves or not place <= entry <= place + 2 * _WAYPOINT_BEHIND:
            if (place := entry - _WAYPOINT_BEHIND) <= start.after:
                return recording
            self.moment(recording, place)
            self._waypoint = _, _, state = start.moves, place, self._plain.app.snapshot()
        moves = partial(recording.moves, place, entry)
        return Recording(self.plan, [Stretch(place, entry - place, 0, lambda: list(moves()), lambda: state)])

    def _follow(self, moves: Iterable[Move], after: int, to_end: bool) -> Trace:
        copy, parts, refusals = self._traced, defaultdict(list), {}
        program, machine, links = copy.app.program, copy.app.tiers.machine, copy.app.program.links
        assert links

        def keep(outputs: Sequence[Emitted]) -> None:
            for emitted in outputs:
                parts[emitted.stream].append(emitted)

        def refuse(rejection: Rejection) -> None:
            if hand := program.hands.get(rejection.node):
                refusals[rejection.node, machine.get(links, hand)] = rejection.cause

        copy.on_output, copy.on_reject, counts = keep, refuse, copy.app.counts()
        self._play(copy.app, moves)
        last = machine.get(links, "top")
        copy.app.reveal()
        size = machine.get(links, "top") + 1
        columns = (machine.column(getattr(links, name), ())[:size] if size > 1 else [0] for name in _LINK_COLUMNS)
        kinds, firsts, seconds, marks, earliest = (np.asarray(column, np.int64) for column in columns)
        taps = {name: Tap(emitted) for name, emitted in parts.items()}
        copy.restore(None)  # to free its rows
        place = (self.plan, program.stories, after, after == 0, to_end)
        return Trace(*place, kinds, firsts, seconds, marks, earliest, last, taps, refusals, counts)

    def _play(self, app: Application, moves: Iterable[Move]) -> None:
        for name, arguments in moves:
            if name == "play":
                for part in arguments[0].cut(1024 if app.tiers.current == "python" else 2**16):
                    self.pause()
                    app.play(part)
            else:  # a state that has been restored has started already
                getattr(app, "advance" if name == "start" else name)(*arguments)
