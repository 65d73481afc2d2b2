"""Rewinding to an earlier input, stepping from wire to wire, and stopping at breakpoints."""

from collections.abc import Callable, Mapping, Sequence

from PySide6.QtCore import QObject, Signal

from headrace.flow.graph import Source
from headrace.hosts.inspection.recording import Recording
from headrace.hosts.inspection.stepping import Place, next_break, steps_of
from headrace.hosts.inspection.trace import Hop
from headrace_studio.replay.errands import Errands
from headrace_studio.running.looking import Past, past_at
from headrace_studio.running.session import Session

_LAST = -1  # as a step


class Stepper(QObject):
    """The flow itself is never held back: the panes show a replay of the moment, until they come back to now."""

    moved = Signal()
    broke = Signal()  # at a breakpoint
    carried_on = Signal()
    said = Signal(str)

    def __init__(self, session: Session, errands: Errands) -> None:
        super().__init__(session)
        self.breakpoints: Callable[[], Mapping[Source, str]] = dict
        self.entry: int | None = None  # None is now
        self.step: int | None = None  # None is after all of that entry's steps
        self.steps: Sequence[Hop] = ()
        self._session, self._errands = session, errands
        self._checked: Place | Recording = Place(0, 0)  # breakpoints have been looked for as far as this, or its end
        self._seen: Recording | None = None
        session.started.connect(lambda: setattr(self, "_checked", Place(0, 0)))
        session.replayed.connect(self.watch_from_now)
        session.renewed.connect(self._follow_session)
        session.polled.connect(self._watch)
        session.stopped.connect(lambda: errands.cancel("past", "break"))

    @property
    def hop(self) -> Hop | None:
        return None if self.step is None else self.steps[self.step]

    @property
    def moving(self) -> bool:
        return self._errands.is_pending("past")

    @property
    def _whole(self) -> Recording | None:
        return self._session.history.recording if self._session.history else None

    def rewind(self, entry: int) -> None:
        """To just after an entry."""
        if (whole := self._whole) and entry < whole.entries:
            self._go(whole, max(entry, whole.forgotten), None)
        else:
            self.come_back()

    def come_back(self) -> None:
        self._errands.cancel("past")
        self._session.show_past(None)

    def step_into(self, entry: int) -> None:
        if (whole := self._whole) and whole.forgotten < entry <= whole.entries:
            self._go(whole, entry, 0)
        else:
            self.come_back()

    def forward(self) -> None:
        """From now, into the latest entry."""
        if not (whole := self._whole):
            return
        if self.entry is not None and self.step is not None and self.step + 1 < len(self.steps):
            self._go(whole, self.entry, self.step + 1)
        else:
            self.step_into(whole.entries if self.entry is None else self.entry + 1)

    def back(self) -> None:
        if not (whole := self._whole):
            return
        entry = whole.entries if self.entry is None else self.entry
        if self.step:
            self._go(whole, entry, self.step - 1)
        elif (entry := entry - (self.step is not None)) > whole.forgotten:
            self._go(whole, entry, _LAST)
        else:
            self.rewind(entry)

    def carry_on(self) -> None:
        """To the next breakpoint, or else to now."""
        if self.entry is not None:
            self._checked = Place(self.entry + 1, -1) if self.step is None else Place(self.entry, self.step)
            self._look(carrying_on=True)

    def watch_from_now(self) -> None:
        self._errands.cancel("break")
        self._checked = self._whole or Place(0, 0)

    def _go(self, whole: Recording, entry: int, step: int | None) -> None:
        def work() -> tuple[Sequence[Hop], int | None, Past]:
            replayer = self._errands.replayer(whole.plan)
            steps = [] if step is None else steps_of(replayer, whole, entry)
            index = None if step is None or not steps else min(step, len(steps) - 1) % len(steps)
            return steps, index, past_at(replayer, whole, entry, [] if index is None else steps[index + 1 :])

        def arrive(found: tuple[Sequence[Hop], int | None, Past]) -> None:
            self.entry, (self.steps, self.step, past) = entry, found
            self._session.show_past(past)

        self._errands.ask("past", work, arrive, self.said.emit)

    def _follow_session(self) -> None:
        if not self._session.past:
            self._errands.cancel("past", "break")
            self.entry = self.step = self._seen = None
        self.moved.emit()

    def _watch(self) -> None:
        idle = self._errands.is_rested("break") and self._errands.is_rested("past")
        if self.entry is None and idle and self.breakpoints() and self._whole is not self._seen:
            self._look()

    def _look(self, carrying_on: bool = False) -> None:
        breakpoints, checked = dict(self.breakpoints()), self._checked
        if not (whole := self._whole):
            return
        self._seen = whole

        def work() -> Place | None:
            replayer, since = self._errands.replayer(whole.plan), checked
            if isinstance(since, Recording):
                since = Place(since.entries, len(steps_of(replayer, since, since.entries)) - 1)
            return next_break(replayer, whole, breakpoints, since)

        def arrive(place: Place | None) -> None:
            self._checked = place or whole
            if place:
                self.broke.emit()
                self._go(whole, *place)
            elif carrying_on:
                self.come_back()
                self.carried_on.emit()

        def fail(problem: str) -> None:
            self.said.emit(f"A breakpoint cannot be tested: {problem}")
            arrive(None)

        self._errands.ask("break", work, arrive, fail)
