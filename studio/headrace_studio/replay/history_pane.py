"""What has been sent: to look through, send again, edit and save."""

from collections.abc import Callable
from functools import partial
from itertools import groupby
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeySequence, QPaintEvent, QShortcut
from PySide6.QtWidgets import QFileDialog, QWidget

from headrace.hosts.inspection.journeys import Journey
from headrace.hosts.inspection.recording import Recording
from headrace.values.problems import HeadraceError, shorten
from headrace.values.times import describe_time
from headrace_studio.replay.entry_dialog import EntryDialog
from headrace_studio.replay.errands import Errands
from headrace_studio.replay.questions import Questions
from headrace_studio.replay.runs import LINES_LISTED, Line, Runs
from headrace_studio.replay.step_bar import StepBar
from headrace_studio.replay.stepper import Stepper
from headrace_studio.replay.wording import values_text
from headrace_studio.running.session import Session
from headrace_studio.widgets.basics import column, label, row, say, tool
from headrace_studio.widgets.log_model import Column
from headrace_studio.widgets.log_table import LogTable

_ENDINGS_SHOWN = 4


class HistoryPane(QWidget):
    said = Signal(str)
    test_requested = Signal()

    def __init__(self, session: Session, errands: Errands, questions: Questions, stepper: Stepper) -> None:
        super().__init__()
        self.setObjectName("history")
        self.setAccessibleName("History")
        self.runs = Runs(session)
        self._errands, self._questions, self._stepper = errands, questions, stepper
        self._listed: dict[int, Recording] = {}
        self._wanted = 0  # an entry to select once it is listed
        self._refilling = False
        self.steps = StepBar(session, stepper)
        self.table = LogTable("Input history", LINES_LISTED)
        self.table.hint.setText("What you send, and what a feed plays, is listed here. It stays across Stop and Run.")
        self.table.verticalHeader().hide()
        self.table.horizontalHeader().setStretchLastSection(True)
        self.table.selectionModel().selectionChanged.connect(self._follow_selection)
        self.table.activated.connect(self.ask_to_edit)
        key = QShortcut(QKeySequence.StandardKey.Delete, self.table, self.delete)
        key.setContext(Qt.ShortcutContext.WidgetShortcut)  # beside a callable, the constructor ignores this
        self.journey = label(wrap=True)
        self.journey.setAccessibleName("Where the tuple went")
        self._on_lines = (
            tool("send-outline", "Resend", self.resend),
            tool("pencil-outline", "Edit Tuple", self.ask_to_edit),
            tool("trash-can-outline", "Delete from History", self.delete),
            tool("debug-step-into", "Step Through", self.step_through),
        )
        self._on_runs = (
            tool("replay", "Replay the Run", self.replay),
            tool("tray-arrow-down", "Save as Events", self.ask_to_save),
            tool("flask-outline", "Save as Test", self.test_requested.emit),
            tool("broom", "Clear History", self.clear),
        )
        bar = row(*self._on_lines, None, *self._on_runs, spacing=2)
        column(bar, self.table, self.journey, self.steps, on=self, margin=6, spacing=4).setStretch(1, 1)
        self.runs.changed.connect(self._list_again)
        session.polled.connect(self._refresh)
        stepper.moved.connect(self._follow_step)
        questions.answered.connect(self._show_journey)
        self._show_journey()
        self._enable()

    @property
    def chosen(self) -> list[Line]:
        return [self.table.log.row_at(place) for place in self.table.selected_positions()]

    @property
    def run(self) -> int | None:
        """That of the selected line, or else the latest that has any."""
        line, runs = self.table.selected_row(), self.runs.recordings
        return line.run if line and line.run in runs else max(runs, default=None)

    def select(self, number: int) -> None:
        """An entry of this run."""
        self._wanted = number
        self._questions.ask(number)
        self._select_wanted()

    def resend(self) -> None:
        self._try(lambda: self.runs.resend(self.chosen))

    def replay(self) -> None:
        if (run := self.run) is not None:
            self._try(lambda: self.runs.replay(run))

    def delete(self) -> None:
        for run, lines in groupby(self.chosen, lambda line: line.run):
            self._try(partial(self.runs.edit, run, {line.entry.number: None for line in lines}))
        self.table.clearSelection()

    def clear(self) -> None:
        self._try(self.runs.clear)

    def step_through(self) -> None:
        if (line := self.table.selected_row()) and self.runs.is_current(line.run):
            self._stepper.step_into(line.entry.number)

    def ask_to_edit(self) -> None:
        if (line := self.table.selected_row()) and line.entry.stream:
            dialog = EntryDialog(self, line.recording.plan.inputs[line.entry.stream], line.entry)
            dialog.edited.connect(lambda entry: self._try(lambda: self.runs.edit(line.run, {entry.number: entry})))
            dialog.open()

    def ask_to_save(self) -> None:
        if (run := self.run) is None:
            return
        recording = self.runs.recordings[run]
        proposed = (
            Path(recording.plan.flow.file).with_name("events.jsonl") if recording.plan.flow.file else "events.jsonl"
        )
        if path := QFileDialog.getSaveFileName(self, "Save as Events", str(proposed), "Events (*.jsonl)")[0]:
            work = partial(recording.save_events, Path(path), self._errands.pause)
            self._errands.ask(Path(path), work, lambda _: self.said.emit(f"Saved {path}"), self.said.emit)

    def _try(self, act: Callable[[], None]) -> None:
        try:
            act()
        except HeadraceError as error:
            self.said.emit(f"Not done: {error}")

    def paintEvent(self, event: QPaintEvent) -> None:
        self._refresh()  # it may just have come into view

    def _list_again(self) -> None:
        self._listed = {}
        self._fill([]) if not self.runs.recordings else self._refresh()

    def _refresh(self) -> None:
        if self.visibleRegion().isEmpty():
            return
        self.steps.refresh()
        undisturbed = sum(part.height() for part in self.table.selectionModel().selection().toList()) < 2
        if (
            (undisturbed or not self._listed)
            and self._errands.is_rested("history")
            and (recordings := self.runs.recordings) != self._listed
        ):
            self._listed = recordings
            self._errands.ask("history", lambda: self.runs.lines(recordings), self._fill, self.said.emit)

    def _fill(self, lines: list[Line]) -> None:
        chosen, place = self.table.selected_row(), self.table.verticalScrollBar().value()
        self._refilling = True
        self.table.show_rows(self._columns(lines), lines)
        if chosen:
            self._select(chosen.run, chosen.entry.number)
            self.table.verticalScrollBar().setValue(place)
        self._refilling = False
        self._select_wanted()
        self._enable()
        self._refresh()

    def _columns(self, lines: list[Line]) -> list[Column]:
        def ink(line: Line) -> str:
            to_come = self._stepper.entry is not None and not 0 < line.entry.number <= self._stepper.entry
            return "text" if self.runs.is_current(line.run) and not to_come else "wire" if to_come else "muted"

        def fields(line: Line) -> str:
            entry, plan = line.entry, line.recording.plan
            if not entry.stream:
                return "no row" if entry.number else "the clock moved"
            named = f"{entry.stream}: " if len(plan.inputs) > 1 else ""
            return named + values_text(plan.stages[entry.stream].outputs[0], entry.values, entry.sign)

        runs = (
            [Column("Run", lambda line: str(line.run), ink=ink)] if lines and lines[0].run != self.runs.number else []
        )
        clock = Column(
            "Clock", lambda line: describe_time(line.entry.at).rpartition("T")[2][:12].rstrip("Z"), True, ink
        )
        number = Column("#", lambda line: f"{line.entry.number:,}" if line.entry.number else "", ink=ink)
        return [*runs, number, clock, Column("Tuple", fields, ink=ink)] if lines else []

    def _follow_step(self) -> None:
        if (entry := self._stepper.entry) and (place := self._place_of(self.runs.number, entry)) is not None:
            self.table.scrollTo(self.table.log.index(place, 0), LogTable.ScrollHint.PositionAtCenter)
        self.table.viewport().update()

    def _place_of(self, run: int, number: int) -> int | None:
        log = self.table.log
        found = (
            n
            for n in reversed(range(log.rowCount()))
            if (log.row_at(n).run, log.row_at(n).entry.number) == (run, number)
        )
        return next(found, None)

    def _select(self, run: int, number: int) -> bool:
        if (place := self._place_of(run, number)) is not None:
            self.table.selectRow(place)
        return place is not None

    def _select_wanted(self) -> None:
        if self._wanted and self._select(self.runs.number, self._wanted):
            self._wanted = 0

    def _follow_selection(self) -> None:
        line, asked = self.table.selected_row(), self._questions.subject
        number = line.entry.number if line and self.runs.is_current(line.run) else 0
        if not self._refilling and number != asked and (number or isinstance(asked, int)):
            self._questions.ask(number or None)
        self._enable()

    def _enable(self) -> None:
        line = self.table.selected_row()
        has_row = bool(line and line.entry.stream)
        for button, usable in zip(
            self._on_lines, (has_row, has_row, line, has_row and self.runs.is_current(line.run)), strict=True
        ):
            button.setEnabled(bool(usable))
        for button in self._on_runs:
            button.setEnabled(self.table.log.rowCount() > 0)

    def _show_journey(self) -> None:
        answer, about_a_tuple = self._questions.answer, isinstance(self._questions.subject, int)
        endings = (
            answer.endings[:_ENDINGS_SHOWN]
            if isinstance(answer, Journey)
            else [about_a_tuple * self._questions.problem]
        )
        say(self.journey, "\n".join(shorten(ending, 300) for ending in endings))
        if not about_a_tuple and self._questions.subject is not None:
            self.table.clearSelection()
