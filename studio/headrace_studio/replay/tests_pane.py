"""The flow tests beside the document in front."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtGui import QFontDatabase, QPaintEvent
from PySide6.QtWidgets import QFileDialog, QPlainTextEdit, QSplitter, QWidget

from headrace.hosts.flow_tests.cases import SUFFIX
from headrace.hosts.flow_tests.reports import tally
from headrace.hosts.flow_tests.running import Verdict, run_test
from headrace.hosts.flow_tests.saving import save_test
from headrace.hosts.inspection.recording import Recording
from headrace_studio.document.document import Document
from headrace_studio.replay.errands import Errands
from headrace_studio.widgets.basics import ElidedLabel, button, column, row
from headrace_studio.widgets.log_model import Column
from headrace_studio.widgets.log_table import LogTable

_HINT = "No tests are beside this flow yet. Send some tuples, then press Save as Test."


class FlowTestsPane(QWidget):
    said = Signal(str)
    save_requested = Signal()

    def __init__(self, errands: Errands) -> None:
        super().__init__()
        self.setObjectName("tests")
        self.setAccessibleName("Tests")
        self.paths: list[Path] = []
        self.verdicts: dict[Path, Verdict] = {}
        self._errands = errands
        self._document: Document | None = None
        self._waiting: list[Path] = []
        self._saved: list[Path] = []  # elsewhere, perhaps
        self.summary = ElidedLabel(role="muted")
        self.table = LogTable("Flow tests", 10_000)
        self.table.hint.setText(_HINT)
        self.table.verticalHeader().hide()
        self.table.horizontalHeader().setStretchLastSection(True)
        self.table.selectionModel().selectionChanged.connect(self._show_report)
        self.table.activated.connect(lambda index: self.run([self.paths[index.row()]]))
        self.report = QPlainTextEdit(
            readOnly=True, lineWrapMode=QPlainTextEdit.LineWrapMode.NoWrap, tabChangesFocus=True
        )
        self.report.setAccessibleName("How the test failed")
        (face := QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont)).setPixelSize(12)
        self.report.setFont(face)
        self.report.hide()
        (split := QSplitter(childrenCollapsible=False)).addWidget(self.table)
        split.addWidget(self.report)
        split.setSizes([300, 700])
        self._run = button("Run Tests", self.run, "play")
        bar = row(self._run, button("Save as Test…", self.save_requested.emit, "flask-outline"), self.summary, None)
        column(bar, split, on=self, margin=6, spacing=4).setStretch(1, 1)

    def set_document(self, document: Document | None) -> None:
        if document is not self._document:
            self._errands.cancel("test")
            self._document, self._waiting, self._saved, self.verdicts = document, [], [], {}
            self.summary.setText("")
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        self._look()  # it may just have come into view

    def run(self, paths: list[Path] | None = None) -> None:
        self._look()
        self._waiting = list(paths or self.paths)
        self.verdicts = {path: verdict for path, verdict in self.verdicts.items() if path not in self._waiting}
        self._run_next()

    def ask_to_save(self, recording: Recording) -> None:
        if not (document := self._document):
            return
        proposed = (document.folder or Path()) / f"{document.name.split('.')[0]}{SUFFIX}"
        if not (typed := QFileDialog.getSaveFileName(self, "Save as Test", str(proposed), f"Tests (*{SUFFIX})")[0]):
            return
        path = Path(typed if typed.endswith(SUFFIX) else typed.removesuffix(".yaml") + SUFFIX).resolve()
        if not typed.endswith(SUFFIX) and path.exists():  # the dialog asked only about the name as typed
            self.said.emit(f"Not saved: {path.name} already exists")
            return

        def saved(_: None) -> None:
            self._saved.append(path)
            self.said.emit(f"Saved {path}")
            self.run([path])

        work = partial(save_test, recording, path, document.path)
        self._errands.ask(path, work, saved, lambda problem: self.said.emit(f"Not saved: {problem}"))

    def _look(self) -> None:
        folder = self._document.folder if self._document and self._document.path else None
        found = [path for place in (folder, folder / "tests") for path in place.glob(f"*{SUFFIX}")] if folder else []
        if (paths := sorted({*found, *filter(Path.exists, self._saved)})) != self.paths or not self.table.log.columns:
            self.paths = paths
            result = Column("Result", lambda path: self._result(path)[0], ink=lambda path: self._result(path)[1])
            self.table.show_rows([result, Column("Test", lambda path: path.name.removesuffix(SUFFIX))], paths)
            self.table.horizontalHeader().setVisible(bool(paths))
            self._run.setEnabled(bool(paths))
            self._show_report()

    def _result(self, path: Path) -> tuple[str, str]:
        if not (verdict := self.verdicts.get(path)):
            return "Running" if path in self._waiting else "Not run", "muted"
        return ("Passed", "success") if verdict.passed else ("Broken" if verdict.error else "Failed", "error")

    def _run_next(self) -> None:
        self.table.viewport().update()
        self._show_report()
        if self._waiting:
            path = self._waiting[0]
            work = partial(run_test, path, pause=self._errands.pause)
            self._errands.ask("test", work, self._take, lambda problem: self._take(Verdict(path, error=problem)))
            return
        unsaved = " · tests run the saved file, and this one has unsaved edits" * bool(
            self._document and self._document.modified
        )
        self.summary.setText(tally(list(self.verdicts.values())) + unsaved)
        failed = (place for place, path in enumerate(self.paths) if self._result(path)[1] == "error")
        if (place := next(failed, None)) is not None:
            self.table.selectRow(place)

    def _take(self, verdict: Verdict) -> None:
        self.verdicts[self._waiting.pop(0)] = verdict
        self._run_next()

    def _show_report(self) -> None:
        verdict = self.verdicts.get(self.table.selected_row())
        self.report.setPlainText(verdict.report if verdict else "")
        self.report.setVisible(bool(verdict and not verdict.passed))
