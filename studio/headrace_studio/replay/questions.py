"""What is being asked about: an output row or an input tuple, and the node whose windows are drawn."""

from PySide6.QtCore import QObject, Signal

from headrace.hosts.inspection.explaining import Explanation, explain, has_timeline
from headrace.hosts.inspection.journeys import Journey, follow
from headrace.hosts.inspection.recording import Recording
from headrace.hosts.inspection.timeline import Timeline, timeline_of
from headrace.kernel.code import TraceTooLong
from headrace.runtime.tiers import WORTH_COMPILING
from headrace_studio.replay.errands import Errands
from headrace_studio.running.rows import OutputRow
from headrace_studio.running.session import Session

TIMELINE_ENTRIES = 20_000
_GIVEN_UP = "The replay behind this was given up at Stop."


class Questions(QObject):
    asked = Signal()
    answered = Signal()
    drawn = Signal()

    def __init__(self, session: Session, errands: Errands) -> None:
        super().__init__(session)
        self.subject: OutputRow | int | None = None  # a row, or the number of an entry
        self.answer: Explanation | Journey | None = None
        self.problem = ""
        self.node = ""
        self.timeline: Timeline | None = None
        self.why_no_timeline = ""
        self._session, self._errands = session, errands
        self._seen: Recording | None = None
        self._answered: OutputRow | int | None = None  # the subject that `answer` is about
        self._prepared = False
        self._rows = 0  # on the busiest wire, at the last poll
        session.stopped.connect(self._give_up)
        session.renewed.connect(self._start_again)
        session.polled.connect(self._keep_up)

    def ask(self, subject: OutputRow | int | None) -> None:
        self.subject = subject
        if subject is None or not (recording := self._session.recording):
            self._errands.cancel("answer")
            self._take(None, "" if subject is None else "Only a flow that runs here can be explained.")
            return
        self._seen = recording

        def work() -> Explanation | Journey:
            replayer = self._errands.replayer(recording.plan)
            if isinstance(subject, int):
                return follow(replayer, recording, subject)
            return explain(replayer, recording, subject.stream, subject.entry, subject.order)

        self._errands.cancel("timeline")  # it is drawn anew with the answer
        self.asked.emit()
        self._errands.ask("answer", work, self._take, lambda problem: self._take(None, problem))

    def show_node(self, node: str) -> None:
        """A blank name stops the drawing."""
        if node != self.node:
            self.node, self.timeline = node, None
            self._draw()

    def _take(self, answer: Explanation | Journey | None, problem: str = "") -> None:
        self.answer, self.problem, self._answered = answer, problem, self.subject
        self.answered.emit()
        self._draw()

    def _draw(self) -> None:
        node, answer = self.node, self.answer
        recording = self._session.recording if node else None
        if not (recording and has_timeline(recording.plan, node)):
            self._errands.cancel("timeline")
            self._show(None, "Run the flow, and this node's windows appear here.")
            return
        self._seen = self._seen if answer else recording

        def work() -> Timeline:
            if answer:
                return timeline_of(
                    answer.trace, node, answer.rows if isinstance(answer, Journey) else answer.lineage.rows
                )
            replayer = self._errands.replayer(recording.plan)
            try:
                return timeline_of(replayer.trace(recording, recording.entries - TIMELINE_ENTRIES), node)
            except TraceTooLong:
                return timeline_of(replayer.trace(recording, recording.entries - TIMELINE_ENTRIES // 100), node)

        self._errands.ask("timeline", work, self._show, lambda problem: self._show(None, problem))

    def _show(self, timeline: Timeline | None, why_not: str = "") -> None:
        self.timeline, self.why_no_timeline = timeline, why_not
        self.drawn.emit()

    def _start_again(self) -> None:
        self._prepared = False
        self.ask(None)

    def _give_up(self) -> None:
        """What is on show stays, even if it was being brought up to date."""
        if self._answered != self.subject:
            self._take(None, _GIVEN_UP)
        if self._errands.is_pending("timeline") and not self.timeline:
            self._show(None, _GIVEN_UP)
        self._errands.cancel("prepare", "answer", "timeline")

    def _keep_up(self) -> None:
        session, errands = self._session, self._errands
        before, self._rows = self._rows, max(session.counts.values(), default=0)
        spare = not session.busy or 0 < self._rows - before < WORTH_COMPILING  # compiling would slow a fast feed
        if spare and not self._prepared and self._rows >= WORTH_COMPILING and (long := session.recording):
            self._prepared = long.entries >= WORTH_COMPILING
            errands.ask("prepare", lambda: errands.replayer(long.plan).prepare(long), lambda _: None, lambda _: None)
        following = self.answer.trace.to_end if self.answer else bool(self.node)
        if (
            following
            and errands.is_rested("answer")
            and errands.is_rested("timeline")
            and session.recording is not self._seen
        ):
            self.ask(self.subject) if self.answer else self._draw()
