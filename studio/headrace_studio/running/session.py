"""The running flow, as the window sees it."""

import threading
from collections.abc import Mapping, Sequence

from PySide6.QtCore import QAbstractEventDispatcher, QObject, QTimer, Signal

from headrace.connectors.rows import BadRow
from headrace.flow.graph import Source
from headrace.flow.plan import Plan
from headrace.hosts.brokers.bindings import broker_feeds
from headrace.hosts.brokers.driver import BrokerDriver
from headrace.hosts.driving import Driver, wall_time
from headrace.hosts.durable.driver import DurableDriver
from headrace.hosts.durable.keeping import Keeping, table_nodes
from headrace.hosts.durable.viewing import TableView
from headrace.hosts.inspection.history import History
from headrace.hosts.inspection.recording import Recording
from headrace.hosts.playing import Player
from headrace.kernel.program import Status
from headrace.runtime.anatomy import Anatomy, Survey
from headrace.values.problems import HeadraceError
from headrace.values.times import checked_timestamp
from headrace.values.wires import PLUS
from headrace_studio.running.looking import Past, Peeks
from headrace_studio.running.recordings import Recordings
from headrace_studio.running.reruns import Rerun, Rewrite
from headrace_studio.running.rows import OutputRow, Values
from headrace_studio.running.traces import Trace
from headrace_studio.running.worker import Command, Reading, Worker
lazy from headrace_studio.running.attachment import Attachment

_POLL_MS = 200
_POURING_MS, _POURING_ROWS = 500, 50_000  # past that many rows between polls, the window leaves more time to the flow
_ANSWER_MS = 10  # what a person has just sent is looked for sooner


class Session(QObject):
    """Its figures and rows outlast Stop, until the next Run."""

    started = Signal()
    renewed = Signal()  # forget the rows so far: a run starts, or they are about to arrive as of another moment or flow
    replayed = Signal(object)  # a `Rerun` that is over
    stopped = Signal()
    polled = Signal()
    arrived = Signal(object)  # `Arrivals`, just before `polled`, if there are any
    noticed = Signal(str)
    failed = Signal(str)
    recorded = Signal(str)  # how a recording ended

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.plan: Plan | None = None
        self.running = False
        self.ended = False  # the input has
        self.virtual = False
        self.attached = ""  # where the server is, if the flow runs on one
        self.prefers_virtual: bool | None = None  # for the next run. None: virtual where an input has a time field
        self.expects_times = False  # a feed that has times is about to play, so that None means virtual
        self.recordings = Recordings(self.recorded.emit)
        self.past: Past | None = None  # the earlier moment that is shown
        self.rerun_before = False  # this run has taken the place of another
        self._peeks = Peeks()
        self._refitting: Rerun | None = None  # one under way whose inputs differ
        self._finishing = False
        self._worker: Worker | None = None
        self._reading = Reading()
        self._window_idle = threading.Event()
        self._timer = QTimer(self, interval=_POLL_MS)
        self._timer.timeout.connect(self.poll)
        self._answer = QTimer(self, interval=_ANSWER_MS, singleShot=True)
        self._answer.timeout.connect(self.poll)

    def start(self, plan: Plan, keeping: Keeping | None = None) -> None:
        """Raises `HeadraceError` if the flow cannot run, leaving the last run as it was unless both have tables."""
        if not plan.runnable().inputs:
            raise HeadraceError("there is nothing to run: the flow needs an Input")
        if self.plan and table_nodes(self.plan) and table_nodes(plan):
            self.stop()  # it may hold the state that this run needs
        if self.brokers and broker_feeds(plan):
            self.stop()  # a broker takes one client of each name
        virtual = True if self.prefers_virtual is None and self.expects_times else self.prefers_virtual
        self._launch(Worker(plan, virtual, self._window_idle, keeping))

    def attach(self, address: str) -> Plan:
        """To a server, by its port or URL. Raises `HeadraceError`."""
        attachment = Attachment(address, self._window_idle)
        self._launch(attachment, attachment.place)
        return attachment.plan

    def _launch(self, worker: Worker, attached: str = "") -> None:
        self.stop()
        plan, self.attached = worker.driver.plan, attached
        self.recordings.keep_fitting(plan.outputs)
        worker.record = self.recordings.write
        self.plan, self._worker, self._reading = plan, worker, worker.reading
        self.running, self.virtual = True, worker.driver.virtual
        self.ended = self._finishing = self.rerun_before = False
        self.past = self._refitting = None
        dispatcher = QAbstractEventDispatcher.instance()
        dispatcher.aboutToBlock.connect(self._rest)
        dispatcher.awake.connect(self._wake)
        worker.start()
        self._timer.start()
        self.renewed.emit()
        self.started.emit()

    def rerun(self, plan: Plan, rewrite: Rewrite | None = None) -> None:
        """Play the history through `plan`, which then runs on. Raises `HeadraceError`, leaving the run as it is."""
        if not (self.running and self._worker and self._worker.history and self.plan):
            raise HeadraceError("no flow is running here")
        rerun = Rerun(self.plan, plan.runnable(), rewrite, self._worker.notices.append)
        if not rerun.preview:
            self.recordings.keep_fitting(plan.outputs)
            self._refitting = rerun if plan.inputs != self.plan.inputs else None
        self._worker.rerun(rerun)
        self._await_answer()

    def show_past(self, past: Past | None) -> None:
        """None comes back to the present."""
        if self._worker and (past or self.past):
            self.past = past
            self._renew()
            self.poll()

    def _renew(self) -> None:
        assert self._worker
        self.renewed.emit()
        self.arrived.emit(self.past.arrivals if self.past else self._worker.results.so_far(taking=True))

    def _take_up(self, rerun: Rerun) -> None:
        self._refitting = None if rerun is self._refitting else self._refitting
        if not (rerun.failure or rerun.preview):
            self.plan, self.past, self.rerun_before = rerun.plan, None, True
            self.virtual |= rerun.driver.virtual
            self.ended = rerun.ended if rerun.rewrite else self.ended
            self._renew()
        self.replayed.emit(rerun)

    def stop(self) -> None:
        if not (self.running and self._worker):
            return
        self.running = False
        self._timer.stop()
        self._answer.stop()
        dispatcher = QAbstractEventDispatcher.instance()
        dispatcher.aboutToBlock.disconnect(self._rest)
        dispatcher.awake.disconnect(self._wake)
        self._worker.stop()
        self.recordings.discard() if self._worker.failure else self.recordings.end_run()
        self.poll()
        self._peeks.close()
        self.stopped.emit()
        if failure := self._worker.failure:
            self.failed.emit(failure)

    def close(self) -> None:
        self.stop()
        self.recordings.discard()
        self._peeks.close()

    def poll(self) -> None:
        if not (worker := self._worker):
            return
        before = self._busiest
        with worker.changing:
            self._reading, results, reruns = worker.reading, worker.results, list(worker.reruns)
            worker.reruns.clear()
        if (interval := _POURING_MS if self._busiest - before > _POURING_ROWS else _POLL_MS) != self._timer.interval():
            self._timer.setInterval(interval)
        for rerun in reruns:
            self._take_up(rerun)
        if ((arrivals := results.take()).batches or arrivals.rejections) and not self.past:
            self.arrived.emit(arrivals)
        while worker.notices:
            self.noticed.emit(worker.notices.popleft())
        if self._finishing and self.running and not self.busy:
            self._finishing = False
            self.recordings.end_run(even_empty=True)
        if worker.rerunning and self.running:
            self._await_answer()
        self.polled.emit()
        if self.running and not worker.is_alive():
            self.stop()

    @property
    def _busiest(self) -> int:
        return max(self._reading.counts.values(), default=0)

    def _rest(self) -> None:
        self._window_idle.set()

    def _wake(self) -> None:
        self._window_idle.clear()

    # Figures

    @property
    def accepting(self) -> bool:
        return self.running and not self.ended

    @property
    def steerable(self) -> bool:
        """Whether the clock can be moved, and the input ended."""
        return self.accepting and not self.attached

    @property
    def durable(self) -> bool:
        """Whether its state outlives Stop."""
        return bool(self._worker and isinstance(driver := self._worker.driver, DurableDriver) and driver.durable)

    @property
    def continues(self) -> bool:
        """Whether it began with the state that an earlier run left."""
        driver = self._worker and self._worker.driver
        return bool(isinstance(driver, DurableDriver) and driver.ledger and driver.ledger.resumed)

    @property
    def needs_clock(self) -> bool:
        """Whether the results depend on the clock."""
        return bool(self._worker and self._worker.driver.needs_clock)

    @property
    def busy(self) -> bool:
        """Whether some of what it was given has yet to be played."""
        return self.running and bool(self._worker and self._worker.busy)

    @property
    def counts(self) -> Mapping[tuple[str, int], int]:
        return (self.past or self._reading).counts

    @property
    def statuses(self) -> Mapping[str, Status]:
        links = brokers.link_statuses() if (brokers := self.brokers) else {}
        return {**(self.past or self._reading).statuses, **links}

    @property
    def brokers(self) -> BrokerDriver | None:
        """Of a flow that is running here, and is bound to any."""
        return self._worker.brokers if self.running and self._worker else None

    @property
    def now(self) -> int | None:
        if self.past:
            return self.past.now
        return wall_time() if self.accepting and not self.virtual else self._reading.now

    @property
    def next_timer(self) -> int | None:
        return self._reading.next_timer

    @property
    def anatomy(self) -> Anatomy | None:
        return self._worker.anatomy if self._worker and not self.attached else None

    @property
    def history(self) -> History | None:
        return self._worker.history if self._worker else None

    @property
    def recording(self) -> Recording | None:
        """Of the input, up to the moment that is shown."""
        return self.past.recording if self.past else self.history.recording if self.history else None

    @property
    def survey(self) -> Survey | None:
        return self._reading.survey

    def watch(self, traces: Sequence[Trace]) -> None:
        """Run these monitors, in place of any others. They must have been made for `anatomy`."""
        if self.running and self._worker:
            self._worker.traces = tuple(traces)
            self._worker.do(lambda _: None)

    def recent(self, source: Source) -> list[OutputRow]:
        """The latest rows on a wire, oldest first. `plan.wire(source)` has their schema."""
        if not (recording := self.recording) or (source.node, source.port) not in self.counts:
            return []
        return self._peeks.latest(recording, source, busy=self.busy)

    def view_table(self, node: str) -> TableView:
        """From any thread, since a database may be slow. Raises `HeadraceError`."""
        assert self._worker
        return self._worker.view_table(node)

    def contents(self, output: str) -> tuple[list[Values], int]:
        """The newest rows that a relation holds, and how many it holds in all."""
        if self.past:
            return self.past.results.contents(output)
        return self._worker.results.contents(output) if self._worker else ([], 0)

    # Input

    def send(
        self, stream: str, texts: Mapping[str, str] | Sequence[str], sign: int = PLUS, at: int | None = None
    ) -> None:
        """A row as a person types it. Raises `BadRow`, having sent nothing."""
        driver = self._accepting_worker().driver
        if self._refitting:
            raise BadRow({"": "the history is being replayed through the new inputs"})
        raws = driver.read_typed(stream, texts)
        driver.check_sign(stream, sign)
        if self.virtual and at is None:
            driver.time_of(stream, raws)
        elif not self.virtual and at is not None:
            raise BadRow({"": "only a virtual clock can be set"})

        def send(driver: Driver) -> None:
            driver.poll()  # so that the history has its time, even where the flow has no use for one
            driver.send_raw(stream, raws, sign, at)

        self._do(send)

    def play(self, player: Player) -> None:
        """Beside any others. The session closes it."""
        self._accepting_worker().play(player)

    def resume(self, player: Player) -> None:
        player.paused = False
        self._do(lambda _: None)

    def step(self, player: Player) -> None:
        player.paused = True
        self._do(player.step)

    def drop(self, player: Player) -> None:
        self._do(lambda _: player.close())

    def use_virtual_clock(self) -> None:
        """From now on, the clock moves only when it is told to."""
        if self.steerable and not self.virtual:
            self.virtual = True
            self._do(_leave_the_wall)

    def advance(self, interval: int) -> None:
        """Raises `ValueError` for an amount that the clock cannot move by."""
        if interval <= 0:
            raise ValueError("the clock only moves forward")
        checked_timestamp((self.now or 0) + interval)
        self.use_virtual_clock()
        self._do(lambda driver: driver.advance(interval))

    def advance_to_next_timer(self) -> None:
        self.use_virtual_clock()
        self._do(Driver.advance_to_next_timer)

    def end_input(self) -> None:
        if self.steerable:
            self._accepting_worker().end_input()
            self.ended = self._finishing = True
            self._answer.start()

    def _do(self, command: Command) -> None:
        self._accepting_worker().do(command)
        self.show_past(None)
        self._await_answer()

    def _await_answer(self) -> None:
        if not self._answer.isActive():
            self._answer.start()

    def _accepting_worker(self) -> Worker:
        if not (self.accepting and self._worker):
            raise HeadraceError("the input has ended" if self.running else "the flow is not running")
        return self._worker


def _leave_the_wall(driver: Driver) -> None:
    driver.poll()
    driver.virtual = True
