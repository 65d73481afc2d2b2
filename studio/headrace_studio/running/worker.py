"""The thread that owns a running application. It knows nothing of Qt, and signals nothing: the window polls."""

import threading
import time
import traceback
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from functools import cached_property
from queue import Empty, SimpleQueue

from headrace.flow.plan import Plan
from headrace.hosts.brokers.driver import BrokerDriver, Undelivered
from headrace.hosts.driving import Driver
from headrace.hosts.durable.driver import DurableDriver
from headrace.hosts.durable.keeping import Keeping
from headrace.hosts.durable.viewing import TableView, view_table
from headrace.hosts.inspection.history import History
from headrace.hosts.inspection.rerunning import keeps_clock
from headrace.hosts.monitoring import TICK
from headrace.hosts.playing import Player
from headrace.kernel.program import Status
from headrace.runtime.anatomy import Anatomy, Survey, anatomy_of
from headrace.runtime.application import Stopped
from headrace.runtime.batches import Emitted
from headrace.values.problems import HeadraceError
from headrace.values.times import SECOND
from headrace_studio.running.reruns import Rerun
from headrace_studio.running.results import Results
from headrace_studio.running.traces import Trace

type Command = Callable[[Driver], object]
# Seconds that a feed plays at a stretch. Compiled code lets go of the interpreter, so the window need not wait for it.
_SLICES = {"python": 0.004, "native": 0.02}
_COMMITTING_SLICE = 0.1  # each batch waits for the disk, and would shrink to one row to fit a shorter slice
_LONGEST_YIELD = 0.05  # seconds, so that a window that is never idle cannot starve the flow
_LONGEST_SLEEP = 1.0  # seconds, in case the wall clock is set or the machine suspended
_READING_INTERVAL = 0.1
_PATIENCE = 2.0  # seconds that Stop waits for a broker that takes nothing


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
        self.history = self._make_history()
        self.reruns: deque[Rerun] = deque()  # those that are over, for the window to take
        self.changing = threading.Lock()  # held while a rerun takes the place of the run
        self._rerun: Rerun | None = None  # the latest asked for
        self._window_idle = window_idle
        self._commands: SimpleQueue[Command] = SimpleQueue()
        self._players: list[Player] = []
        self._commands_given = self._commands_done = 0
        self._ended = self._stopping = False
        self._next_sample = 0.0
        self._take_reading()

    def _make_driver(self, plan: Plan, virtual: bool | None, keeping: Keeping | None) -> Driver:
        listeners = self._on_output, self.results.reject
        return BrokerDriver(
            plan, *listeners, keeping=keeping, virtual=virtual, on_notice=self.notices.append, announces=False
        )

    def _make_history(self) -> History | None:
        return History(self.driver.app)

    # Called by the window

    @cached_property
    def anatomy(self) -> Anatomy:
        return anatomy_of(self.driver.app)

    @property
    def brokers(self) -> BrokerDriver | None:
        """The driver, if it has any."""
        return driver if isinstance(driver := self.driver, BrokerDriver) and driver.links else None

    def rerun(self, rerun: Rerun) -> None:
        """One that has yet to finish gives way, unless it changes the history."""
        with self.changing:
            if self._rerun and not self._rerun.rewrite:
                self._rerun.driver.app.interrupt()
            self._rerun = rerun
        self.do(lambda _: self._play_again(rerun))

    def view_table(self, node: str) -> TableView:
        """From any thread."""
        assert isinstance(self.driver, DurableDriver)
        return view_table(*self.driver.table_places[node])

    @property
    def busy(self) -> bool:
        return self.reading.commands_done < self._commands_given or any(not each.paused for each in self._players[:])

    @property
    def rerunning(self) -> bool:
        return bool(self._rerun or self.reruns)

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
        if rerun := self._rerun:
            rerun.driver.app.interrupt()
        if brokers := self.brokers:
            brokers.hurry(_PATIENCE)
        self.driver.app.interrupt()
        self.do(lambda _: None)
        self._window_idle.set()
        self.join()
        self._close_players()  # any that came after a failure had ended the thread

    # On the thread

    def run(self) -> None:
        try:
            with ExitStack() as closing, suppress(Stopped):
                closing.callback(lambda: self.driver.close())  # whichever it is by then
                while not self._stopping:
                    self._turn()
        except Undelivered as error:
            self.notices.append(str(error))
        except HeadraceError as error:
            self.failure = str(error)
        except Exception:
            self.failure = f"the flow stopped because of a fault in Headrace\n\n{traceback.format_exc()}"
        else:
            self._take_reading()
        finally:
            self._close_players()
            _release(self.driver, self.history)

    def _turn(self) -> None:
        waits = [*map(self._play_slice, self._players[:]), self._sample(), self._receive()]
        waits += [_LONGEST_SLEEP, None if self._ended else self.driver.seconds_to_wait()]
        wait = min(each for each in waits if each is not None)
        resting = wait > _READING_INTERVAL / 2 or not (self._players or self.brokers)
        if (resting and self._commands.empty()) or time.monotonic() > self._next_reading:
            self._take_reading()
        try:
            command = self._commands.get(timeout=wait)
        except Empty:
            if wait and self.driver.needs_clock and not self._ended:
                self.driver.poll()
        else:
            command(self.driver)
            self._commands_done += 1

    def _receive(self) -> float | None:
        """It gives the seconds until there may be more from a broker."""
        if not (brokers := self.brokers):
            return None
        if brokers.seconds_to_wait() == 0:
            self._window_idle.wait(_LONGEST_YIELD)
        if brokers.needs_clock and not self._ended:
            brokers.poll()
        brokers.receive()
        return _READING_INTERVAL if self._ended else brokers.seconds_to_wait()

    def _play_slice(self, player: Player) -> float | None:
        """It gives the seconds until there is more to play."""
        if not player.paused:
            self._window_idle.wait(_LONGEST_YIELD)
        commits = isinstance(driver := self.driver, DurableDriver) and driver.commits
        wait = player.play(driver, _COMMITTING_SLICE if commits else _SLICES[driver.app.tiers.current])
        if player.done:
            self._take_reading()
            self._players.remove(player)
        return wait

    def _play_again(self, rerun: Rerun) -> None:
        assert self.history
        spent = rerun.driver, rerun.history  # unless it takes the run's place
        try:
            try:
                rerun.play(self.history.recording, self.results.so_far(), self._pause_rerun)
            except HeadraceError as error:
                rerun.failure = str(error)
            with self.changing:
                superseded = self._stopping or (self._rerun is not rerun and not rerun.rewrite)
                if not (superseded or rerun.failure or rerun.preview):
                    spent = self.driver, self.history
                    self._adopt(rerun)
                self.reruns += [] if superseded else [rerun]
                self._rerun = None if self._rerun is rerun else self._rerun
        finally:
            spent[0].close()
            _release(*spent)

    def _pause_rerun(self) -> None:
        if self._stopping:  # `stop` interrupts only the latest, which may still be waiting its turn
            raise Stopped("the application was stopped")
        self._window_idle.wait(_LONGEST_YIELD)

    def _adopt(self, rerun: Rerun) -> None:
        old = self.driver
        if rerun.rewrite or any(rerun.plan.inputs.get(name) != each for name, each in old.inputs.items()):
            self._close_players()
        self.driver, self.history, self.results, self.traces = rerun.driver, rerun.history, rerun.results, ()
        rerun.deliver, self._ended = self._on_output, rerun.ended
        del self.anatomy
        if not old.virtual and keeps_clock(old.plan, rerun.plan):
            self.driver.virtual = False
        self._take_reading()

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


def _release(closed: Driver, history: History | None) -> None:
    """The window goes on referring to an application that is over, so its state has to be emptied to be freed."""
    if history:
        history.close()
    closed.app.discard()
