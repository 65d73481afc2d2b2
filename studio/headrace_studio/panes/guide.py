"""A sample's walk-through. One click on a step fills in Manual Input; another button sends it too."""

from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFrame, QWidget

from headrace.samples import Guide, Step, guide_beside
from headrace.values.problems import HeadraceError
from headrace.values.times import parse_interval
from headrace.values.wires import MINUS, PLUS
from headrace_studio import theme
from headrace_studio.document.document import Document
from headrace_studio.panes.manual_input import ManualInput
from headrace_studio.running.session import Session
from headrace_studio.widgets.basics import button, column, label, refill, row, say, scrolling, tool


class StepCard(QFrame):
    def __init__(self, pane: GuidePane, number: int, step: Step) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self._number = number
        self._mark = label(role="muted")
        self._mark.setFixedWidth(20)
        self._mark.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.do = tool("play", f"Do step {number + 1}", lambda: pane.perform(number))
        self.do.setIcon(theme.icon("play", "success"))
        self.fill = button("Fill in", lambda: pane.fill(number))
        self.fill.setAccessibleName(f"Fill in step {number + 1}")
        action = row(self._mark, label(_action(step), "heading", wrap=True), self.fill, self.do, spacing=4)
        action.setStretch(1, 1)
        lines = [label(step.say, wrap=True)] if step.say else []
        for stream, rows in step.expect.items():
            lines.append(label("\n".join([f"{stream} emits", *rows]), "success", wrap=True))
        for line in lines:
            line.setContentsMargins(24, 0, 0, 0)
        column(action, *lines, on=self, margin=5, spacing=2)
        self.fill.setVisible(bool(step.row))

    def show_done(self, done: bool) -> None:
        if done:
            self._mark.setPixmap(theme.icon("check-circle", "success").pixmap(16))
        else:
            self._mark.setText(str(self._number + 1))


def _action(step: Step) -> str:
    if step.row:
        return ("Delete " if step.delete else "") + ", ".join(step.row)
    return f"Advance the clock by {step.advance}" if step.advance else "End the input"


class GuidePane(QWidget):
    run_requested = Signal()  # a step needs the flow to be running
    restart_requested = Signal()  # the first step needs a run that holds nothing yet
    play_requested = Signal()

    def __init__(self, session: Session, manual_input: ManualInput) -> None:
        super().__init__()
        self.setObjectName("guide")
        self.setAccessibleName("Guide")
        self.guide: Guide | None = None
        self.cards: list[StepCard] = []
        self.done = 0
        self._session, self._manual_input = session, manual_input
        self._app: Path | None = None
        self._running_app: Path | None = None  # whose guide was on show when the run began
        self._area = scrolling()
        self._message = label(role="error", wrap=True)
        self._message.setContentsMargins(8, 4, 8, 4)
        column(self._area, self._message, on=self, spacing=0)
        session.started.connect(self._restart)
        manual_input.sent.connect(self._follow)
        theme.signals.changed.connect(self._show_progress)
        self.set_guide(None)

    def set_document(self, document: Document | None) -> None:
        """Shows the guide that lies beside it, if it is a sample's copy."""
        self.show_guide_beside(document.path if document else None)

    def show_guide_beside(self, app: Path | None) -> None:
        self._app = app
        try:
            self.set_guide(guide_beside(app) if app else None)
        except HeadraceError as error:
            self.set_guide(None)
            say(self._message, str(error))

    def set_guide(self, guide: Guide | None) -> None:
        say(self._message, "")
        if guide and guide == self.guide:
            return
        self.guide = guide
        self.cards = [StepCard(self, number, step) for number, step in enumerate(guide.steps if guide else ())]
        head: list[QWidget]
        if guide:
            head = [label(guide.title, "heading", wrap=True), label(guide.about or guide.blurb, "muted", wrap=True)]
            head.append(button("Play the sample's data, or follow the steps", self._play, role="link"))
        else:
            head = [label("Each sample has a guide. Open one with File > Load Sample.", "muted", wrap=True)]
        content = QWidget()
        column(*head, *self.cards, None, on=content, margin=8, spacing=5)
        refill(self._area, content)
        self._reach(0)

    def fill(self, number: int) -> bool:
        step = self._steps[number]
        return self._manual_input.fill(step.stream, step.row, MINUS if step.delete else PLUS)

    def perform(self, number: int) -> None:
        step, session = self._steps[number], self._session
        say(self._message, obstacle := self._get_ready_for(number))
        if obstacle:
            return
        if any(each.advance for each in self._steps):
            session.use_virtual_clock()
        if step.row:
            if self.fill(number):
                self.done = number
                self._manual_input.send()
            return
        try:
            session.advance(parse_interval(step.advance)) if step.advance else session.end_input()
        except ValueError as error:
            say(self._message, str(error))
        else:
            self._reach(number + 1)

    def _play(self) -> None:
        """Saved state would take the data for a repeat, whose times run backwards."""
        session = self._session
        if self._running_app == self._app and session.durable and any(session.counts.values()):
            self.restart_requested.emit()
            if any(session.counts.values()):
                return
        self.play_requested.emit()

    def _get_ready_for(self, number: int) -> str:
        """It gives what still stands in the way."""
        if not self._runs_here:
            self.run_requested.emit()
        if not self._runs_here:
            return "Press Run first."
        if number == 0 and self._is_under_way:
            self.restart_requested.emit()
            return "The steps need a fresh start." if self._is_under_way else ""
        return "" if self._session.accepting else "The input has ended. Step 1 starts over."

    @property
    def _runs_here(self) -> bool:
        return self._session.running and self._running_app == self._app

    @property
    def _is_under_way(self) -> bool:
        return bool(self.done) or self._session.continues or not self._session.accepting

    @property
    def _steps(self) -> tuple[Step, ...]:
        return self.guide.steps if self.guide else ()

    def _restart(self) -> None:
        self._running_app = self._app
        say(self._message, "")
        self._reach(0)

    def _follow(self, stream: str, texts: tuple[str, ...]) -> None:
        if any((step.stream, step.row) == (stream, tuple(texts)) for step in self._steps[self.done : self.done + 1]):
            self._reach(self.done + 1)

    def _reach(self, done: int) -> None:
        self.done = done
        self._show_progress()
        if 0 < done < len(self.cards):
            self._area.ensureWidgetVisible(self.cards[done], 0, 8)

    def _show_progress(self) -> None:
        for number, card in enumerate(self.cards):
            card.show_done(number < self.done)
