"""The thread that owns a running application. It knows nothing of Qt, and signals nothing: the window polls."""

import threading
import time
import traceback
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from queue import Empty, SimpleQueue
from typing import cast

from headrace.flow.checking import Plan
from headrace.flow.graph import Source
from headrace.hosts.driving import Driver
from headrace.hosts.durable.driver import DurableDriver
from headrace.hosts.durable.keeping import Keeping
from headrace.hosts.durable.viewing import TableView, view_table
from headrace.hosts.monitoring import TICK
from headrace.hosts.playing import Player
from headrace.kernel.program import Status
from headrace.runtime.anatomy import Anatomy, Survey, anatomy_of
from headrace.runtime.application import Application, Stopped
from headrace.runtime.batches import Emitted
from headrace.values.problems import HeadraceError
from headrace.values.times import SECOND
from headrace_studio.running.journal import Journal
from headrace_studio.running.results import Results
from headrace_studio.running.rows import OutputRow
from headrace_studio.running.traces import Trace

Command = Callable[[Driver], object]
# Seconds that a feed plays at a stretch. Compiled code lets go of the interpreter, so the window need not wait for it.
_SLICES = {"python": 0.004, "native": 0.02}
_LONGEST_YIELD = 0.05  # seconds, so that a window that is never idle cannot starve the flow
_LONGEST_SLEEP = 1.0  # seconds, in case the wall clock is set or the machine suspended
_READING_INTERVAL = 0.1


@dataclass(frozen=True)
class Reading:
    """The application's figures at one moment."""

    counts: Mapping[tuple[str, int], int] = field(default_factory=dict)
    statuses: Mapping[str, Status] = field(default_factory=dict)
    now: int | None = None  # None until the clock has started
    next_timer: int | None = None
    commands_done: int = 0
    survey: Survey | None = None


class Worker(threading.Thread):
    def __init__(
        self, plan: Plan, virtual: bool | None, window_idle: threading.Event, keeping: Keeping | None = None
    ) -> None:
        super().__init__(name="headrace-run", daemon=True)
        self.results = Results()
        self.notices: deque[str] = deque()
        self.failure = ""
        self.traces: Sequence[Trace] = ()
        self.record: Callable[[Sequence[Emitted]], None] = lambda _: None
        self.driver = self._make_driver(plan, virtual, keeping)
        self.journal = Journal(self.driver.app)
        self.driver.app = cast(Application, self.journal)
        self._window_idle = window_idle
        self._commands: SimpleQueue[Command] = SimpleQueue()
        self._players: list[Player] = []
        self._commands_given = self._commands_done = 0
        self._ended = self._stopping = False
        self._next_sample = 0.0
        self._take_reading()

    def _make_driver(self, plan: Plan, virtual: bool | None, keeping: Keeping | None) -> Driver:
        listeners = self._on_output, self.results.reject
        return DurableDriver(plan, *listeners, keeping=keeping, virtual=virtual, on_notice=self.notices.append)

    # Called by the window

    @cached_property
    def anatomy(self) -> Anatomy:
        return anatomy_of(self.driver.app)

    def recent(self, source: Source) -> list[OutputRow]:
        return self.journal.recent(source)

    def view_table(self, node: str) -> TableView:
        """From any thread."""
        assert isinstance(self.driver, DurableDriver)
        return view_table(*self.driver.table_places[node])

    @property
    def busy(self) -> bool:
        return self.reading.commands_done < self._commands_given or any(not each.paused for each in self._players[:])

    def do(self, command: Command) -> None:
        self._commands_given += 1
        self._commands.put(command)

    def play(self, player: Player) -> None:
        self._players.append(player)
        self.do(lambda _: None)

    def end_input(self) -> None:
        self.do(self._finish)

    def stop(self) -> None:
        self._stopping = True
        self.driver.app.interrupt()
        self.do(lambda _: None)
        self._window_idle.set()
        self.join()

    # On the thread

    def run(self) -> None:
        try:
            with self.driver, suppress(Stopped):
                while not self._stopping:
                    self._turn()
        except HeadraceError as error:
            self.failure = str(error)
        except Exception:
            self.failure = f"the flow stopped because of a fault in Headrace\n\n{traceback.format_exc()}"
        else:
            self._take_reading()
        finally:
            self._close_players()

    def _turn(self) -> None:
        waits = [*map(self._play_slice, self._players[:]), self._sample()]
        waits += [_LONGEST_SLEEP, None if self._ended else self.driver.seconds_to_wait()]
        wait = min(each for each in waits if each is not None)
        resting = wait > _READING_INTERVAL / 2 or not self._players
        if (resting and self._commands.empty()) or time.monotonic() > self._next_reading:
            self._take_reading()
        try:
            command = self._commands.get(timeout=wait)
        except Empty:
            if wait and not self._ended:
                self.driver.poll()
        else:
            command(self.driver)
            self._commands_done += 1

    def _play_slice(self, player: Player) -> float | None:
        """It gives the seconds until there is more to play."""
        if not player.paused:
            self._window_idle.wait(_LONGEST_YIELD)
        self.journal.player = player
        wait = player.play(self.driver, _SLICES[self.driver.app.tiers.current])
        self.journal.player = None
        if player.done:
            self._take_reading()
            self._players.remove(player)
        return wait

    def _sample(self) -> float | None:
        """It gives the seconds until the monitors' next tick."""
        if not (traces := self.traces):
            return None
        if (now := time.monotonic()) >= self._next_sample:
            survey, tick = self.anatomy.survey(self.driver.app), TICK / SECOND
            for trace in traces:
                trace.sample(survey, now)
            self._next_sample = now - now % tick + tick
        return max(0.0, self._next_sample - time.monotonic())

    def _on_output(self, outputs: Sequence[Emitted]) -> None:
        self.record(outputs)
        self.results.add(outputs)

    def _close_players(self) -> None:
        while self._players:
            self._players.pop().close()

    def _finish(self, driver: Driver) -> None:
        self._close_players()
        self._ended = True
        self.notices.extend(f"{node} still holds tuples: {text}" for node, text in driver.finish().items())

    def _take_reading(self) -> None:
        driver, app = self.driver, self.driver.app
        now, timer = driver.now if app.started else None, None if self._ended else driver.next_wake
        self.reading = Reading(app.counts(), app.statuses(), now, timer, self._commands_done, self.anatomy.survey(app))
        self._note_reading()

    def _note_reading(self) -> None:
        self._next_reading = time.monotonic() + _READING_INTERVAL
