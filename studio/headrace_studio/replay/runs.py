"""What was sent in this run and the last few, and what can be done with it."""

from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtCore import QObject, Signal

from headrace.hosts.inspection.entries import Entry
from headrace.hosts.inspection.history import History
from headrace.hosts.inspection.recording import Recording
from headrace.values.cells import to_text
from headrace.values.problems import HeadraceError
from headrace_studio.running.reruns import only_previews
from headrace_studio.running.session import Session

RUNS_KEPT = 5
LINES_LISTED = 10_000


class Line(NamedTuple):
    run: int
    recording: Recording
    entry: Entry


class Runs(QObject):
    changed = Signal()
    run_requested = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.number = 0  # of this run
        self._session = session
        self._earlier: dict[int, Recording] = {}
        self._history: History | None = None  # of this run, while it is listed as such
        self._hidden = 0  # its entries that have been cleared from the list
        session.started.connect(self._begin)
        session.replayed.connect(self._follow_replay)

    @property
    def recordings(self) -> dict[int, Recording]:
        """By the number of the run; only those that have something in them."""
        current = self._history.recording if self._history else None
        return self._earlier | ({self.number: current} if current and current.entries > self._hidden else {})

    def is_current(self, run: int) -> bool:
        return run == self.number and self._history is not None

    def lines(self, recordings: dict[int, Recording]) -> list[Line]:
        """From any thread."""
        lines = deque[Line](maxlen=LINES_LISTED)
        for run, recording in recordings.items():
            after = max(recording.entries - LINES_LISTED, self._hidden if run == self.number else 0)
            lines.extend(Line(run, recording, entry) for entry in recording.listed(after))
        return list(lines)

    def _put_by(self) -> None:
        self._earlier = dict(list(self.recordings.items())[-RUNS_KEPT:])
        self.number += self.number in self._earlier or not self.number
        self._hidden = 0

    def _begin(self) -> None:
        self._put_by()
        self._history = self._session.history
        self.changed.emit()

    def _follow_replay(self) -> None:
        self._history = self._session.history
        self.changed.emit()

    # Each of these raises `HeadraceError`

    def resend(self, lines: Sequence[Line]) -> None:
        session = self._started()
        for _, recording, entry in (line for line in lines if line.entry.stream):
            declared = recording.plan.inputs[entry.stream]
            texts = dict(zip(declared.types, map(to_text, entry.values, declared.types.values()), strict=True))
            later = session.virtual and not declared.time_field and entry.at > (session.now or 0)
            session.send(entry.stream, texts, entry.sign, entry.at if later else None)

    def replay(self, run: int) -> None:
        """From the start, clock and all, in place of what this run has been sent."""
        recording, session = self._whole(run), self._started()
        assert session.plan
        if not (self.is_current(run) or only_previews(session.plan)):
            self._put_by()
        session.rerun(session.plan, lambda _: recording)

    def edit(self, run: int, changes: dict[int, Entry | None]) -> None:
        recording, session = self._whole(run), self._session
        if self.is_current(run) and session.running and session.plan:
            session.rerun(session.plan, lambda latest: latest.edited(changes))
            return
        self._history = None if self.is_current(run) else self._history
        self._earlier[run] = recording.edited(changes)
        self.changed.emit()

    def clear(self) -> None:
        """A running flow starts afresh, since its state came of that input; unless it has to run on."""
        session, self._earlier = self._session, {}
        if self._history and session.running and session.plan and not only_previews(session.plan):
            session.rerun(session.plan, Recording.emptied)
        elif self._history:
            self._hidden = self._history.recording.entries
        self.changed.emit()

    def _whole(self, run: int) -> Recording:
        if (recording := self.recordings[run]).forgotten:
            raise HeadraceError("this run's history no longer goes back to its start")
        return recording

    def _started(self) -> Session:
        if not self._session.running:
            self.run_requested.emit()
        if not self._session.running:
            raise HeadraceError("the flow is not running")
        return self._session
