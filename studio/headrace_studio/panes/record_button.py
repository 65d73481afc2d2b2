"""Starts and ends the recording of outputs to files."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QMenu

from headrace.flow.file import feeds_path
from headrace.hosts.recording import Recorder
from headrace.values.problems import HeadraceError, plural
from headrace.values.wires import Wire
from headrace_studio import theme
from headrace_studio.panes.document_pane import DocumentPane
from headrace_studio.running.session import Session
from headrace_studio.widgets.basics import label, row, say, tool

_SPREADSHEET = "CSV for a spreadsheet, with no formulas (*.csv)"
_KINDS = {
    "CSV (*.csv)": ".csv",
    _SPREADSHEET: ".csv",
    "JSON Lines (*.jsonl)": ".jsonl",
    "Parquet (*.parquet)": ".parquet",
}


class RecordButton(DocumentPane):
    """It offers the running flow's outputs, or else those of the document."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._recordings = session, session.recordings
        self._menu = QMenu(self)
        self._menu.aboutToShow.connect(self._fill_menu)
        self.button = tool("record-circle-outline", "Record to a file")
        self.button.setMenu(self._menu)
        self.count = label(role="error")
        row(self.count, self.button, on=self, spacing=2)
        for signal in session.started, session.polled, session.recorded:
            signal.connect(self._refresh)
        self._refresh()

    @property
    def outputs(self) -> Mapping[str, Wire]:
        plan = self._document.plan if self._document and not self._session.accepting else self._session.plan
        return plan.outputs if plan else {}

    def offer(self) -> None:
        """Where there is only one thing to choose, it is taken as chosen."""
        only = len(self.outputs) == 1 and not self._recordings.recorders
        self.ask(*self.outputs) if only else self.button.showMenu()

    def ask(self, output: str) -> None:
        folder = (self._document and self._document.folder) or Path.cwd()
        typed, kind = QFileDialog.getSaveFileName(self, "Record to a File", str(folder / output), ";;".join(_KINDS))
        if typed:
            path = Path(typed)
            named = path if path.suffix else path.with_suffix(_KINDS.get(kind, ".csv"))
            if named != path and named.exists():  # the dialog asked only about the name as typed
                self._session.recorded.emit(f"Not recording: {named} already exists. Choose it by name to replace it")
            else:
                self.record(output, named, for_spreadsheet=kind == _SPREADSHEET)

    def record(self, output: str, path: Path, *, for_spreadsheet: bool = False) -> None:
        if not (wire := self.outputs.get(output)):
            return
        try:
            recorder = Recorder(path, wire, inputs=self._files_in_use(), for_spreadsheet=for_spreadsheet)
        except HeadraceError as error:
            self._session.recorded.emit(f"Not recording: {error}")
        else:
            self._recordings.begin(output, wire, recorder)
            self._refresh()

    def end(self, output: str) -> None:
        self._recordings.end(output)
        self._refresh()

    def _files_in_use(self) -> list[Path]:
        files = [recorder.path for recorder in self._recordings.recorders.values()]
        if document := self._document:
            files += [(document.folder or Path()) / feed.file for feed in document.flow.feeds.values() if feed.file]
            files += [document.path, feeds_path(document.path)] if document.path else []
        return files

    def _fill_menu(self) -> None:
        self._menu.clear()
        recorders = self._recordings.recorders
        for output in {**self.outputs, **recorders}:
            if output in recorders:
                self._menu.addAction(theme.icon("stop"), f"Stop Recording {output}", partial(self.end, output))
            else:
                self._menu.addAction(theme.icon("record", "error"), f"Record {output}…", partial(self.ask, output))

    def _refresh(self) -> None:
        recorders = self._recordings.recorders.values()
        self.button.setEnabled(bool(recorders or self.outputs))
        self.button.setIcon(theme.icon("record-circle-outline", "error" if recorders else "muted"))
        say(self.count, f"Recording: {plural(sum(each.count for each in recorders), 'row')}" if recorders else "")
