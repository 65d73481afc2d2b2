"""This package's panes, and how they lead to one another."""

from PySide6.QtCore import QObject, Signal

from headrace_studio.replay.changes_pane import ChangesPane
from headrace_studio.replay.errands import Errands
from headrace_studio.replay.explain_pane import ExplainPane
from headrace_studio.replay.history_pane import HistoryPane
from headrace_studio.replay.questions import Questions
from headrace_studio.replay.stepper import Stepper
from headrace_studio.replay.tests_pane import FlowTestsPane
from headrace_studio.replay.timeline_pane import TimelinePane
from headrace_studio.running.session import Session
from headrace_studio.widgets.log_table import LogTable


class ReplayPanes(QObject):
    said = Signal(str)
    pane_wanted = Signal(str)

    def __init__(self, session: Session, output: LogTable) -> None:
        super().__init__(session)
        self._output = output
        self.errands = Errands(self)
        self.questions, self.stepper = Questions(session, self.errands), Stepper(session, self.errands)
        self.explain, self.timeline = ExplainPane(self.questions), TimelinePane(self.questions)
        self.history = HistoryPane(session, self.errands, self.questions, self.stepper)
        self.changes, self.tests = ChangesPane(session, output), FlowTestsPane(self.errands)
        session.stopped.connect(self.errands.stand_down)  # after the questions and the stepper have given theirs up
        output.selectionModel().selectionChanged.connect(self._follow_output)
        for chosen in self.explain.tuple_chosen, self.timeline.view.tuple_chosen:
            chosen.connect(self._follow_tuple)
        for requested in self.history.test_requested, self.tests.save_requested:
            requested.connect(self.save_test)
        for said in self.history.said, self.changes.said, self.tests.said, self.stepper.said:
            said.connect(self.said)

    def save_test(self) -> None:
        if (run := self.history.run) is None:
            self.said.emit("A test is made of the history: run the flow, and send it some tuples first")
            return
        self.tests.ask_to_save(self.history.runs.recordings[run])
        self.pane_wanted.emit("Tests")

    def run_tests(self) -> None:
        self.pane_wanted.emit("Tests")
        self.tests.run()

    def _follow_output(self) -> None:
        chosen, asked = self._output.selected_row(), self.questions.subject
        chosen = chosen if chosen and chosen.order >= 0 else None  # a relation's contents have no stamps
        if chosen != asked and (chosen or not isinstance(asked, int)):
            self.questions.ask(chosen)
            if chosen:
                self.pane_wanted.emit("Explain")

    def _follow_tuple(self, number: int) -> None:
        self.pane_wanted.emit("History")
        self.history.select(number)
        self._output.clearSelection()
