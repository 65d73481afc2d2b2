"""The thread that owns a running application. It knows nothing of Qt, and signals nothing: the window polls."""

import threading
import time
import traceback
from collections import deque
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from queue import Empty, SimpleQueue
from typing import cast

from headrace.flow.checking import Plan
from headrace.hosts.driving import Driver
from headrace.kernel.program import Status
from headrace.runtime.anatomy import Survey
from headrace.runtime.application import Application, Stopped
from headrace.values.problems import HeadraceError
from headrace_studio.running.journal import Journal
from headrace_studio.running.results import Results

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
        self.driver = self._make_driver(plan, virtual, keeping)
        self.journal = Journal(self.driver.app)
        self.driver.app = cast(Application, self.journal)
        self._window_idle = window_idle
        self._commands: SimpleQueue[Command] = SimpleQueue()
        self._feeds: deque[Iterator[tuple[Batch, Batch | None]]] = deque()
        self._commands_given = self._commands_done = 0
        self._ended = self._stopping = False
        self._next_note = 0.0
        self._take_reading()

    def _make_driver(self, plan: Plan, virtual: bool | None, keeping: Keeping | None) -> Driver:
        listeners = self.results.add, self.results.reject
        return DurableDriver(plan, *listeners, keeping=keeping, virtual=virtual, on_notice=self.notices.append)

    # Called by the window

    def recent(self, source: Source) -> list[OutputRow]:
        return self.journal.recent(source)

    def view_table(self, node: str) -> TableView:
        """From any thread."""
        assert isinstance(self.driver, DurableDriver)
        return view_table(*self.driver.table_places[node])

    @property
    def busy(self) -> bool:
        return self.reading.commands_done < self._commands_given or bool(self._feeds)

    def do(self, command: Command) -> None:
        self._commands_given += 1
        self._commands.put(command)

    def play(self, batches: Iterable[Batch]) -> None:
        tiers = self.driver.app.tiers
        slices = (part for batch in batches for part in batch.cut(_SLICE_ENTRIES[tiers.current]))
        self.do(
            lambda _: self._feeds.append(cast(Iterator[tuple[Batch, Batch | None]], pairwise(chain(slices, [None]))))
        )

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

    def _turn(self) -> None:
        wait = 0 if self._feeds else None if self._ended else self.driver.seconds_to_wait()
        try:
            command = self._commands.get(timeout=wait and min(wait, _LONGEST_SLEEP))
        except Empty:
            self._play_slice() if self._feeds else self.driver.poll()
        else:
            command(self.driver)
            self._commands_done += 1
        if (self._commands.empty() and not self._feeds) or time.monotonic() > self._next_reading:
            self._take_reading()

    def _play_slice(self) -> None:
        self._window_idle.wait(_LONGEST_YIELD)
        if not (found := next(self._feeds[0], None)):
            self._take_reading()
            self._feeds.popleft()
            return
        part, following = found
        if following is None or time.monotonic() > self._next_note:
            self._play_noting_the_end(part)
        else:
            self.journal.noting = False
            self.driver.play(part)
        self.journal.noting = True

    def _play_noting_the_end(self, part: Batch) -> None:
        """Noting takes a snapshot, so the more state there is, the more seldom it is done."""
        began, pieces = time.thread_time(), list(part.cut(_NOTED_ENTRIES))
        for index, piece in enumerate(pieces):
            self.journal.noting = index >= len(pieces) - 2  # two, as the very last may be short
            self.driver.play(piece)
        self._next_note = time.monotonic() + max(_READING_INTERVAL, (time.thread_time() - began) / _NOTING_SHARE)

    def _finish(self, driver: Driver) -> None:
        self._feeds.clear()
        self._ended = True
        self.notices.extend(f"{node} still holds tuples: {text}" for node, text in driver.finish().items())

    def _take_reading(self) -> None:
        driver, app = self.driver, self.driver.app
        now, timer = driver.now if app.started else None, None if self._ended else driver.next_wake
        self.reading = Reading(app.counts(), app.statuses(), now, timer, self._commands_done)
        self._note_reading()

    def _note_reading(self) -> None:
        self._next_reading = time.monotonic() + _READING_INTERVAL
