"""Keeping work through faults: offering what a killed studio left, and surviving an unexpected exception."""

import traceback
from types import TracebackType

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QApplication, QMessageBox

from headrace.values.problems import shorten
from headrace_studio.document.recovery import orphans
from headrace_studio.window.banner import Banner
from headrace_studio.window.dialogs import tell
from headrace_studio.window.filing import Filing
from headrace_studio.window.workspace import Workspace

INTERRUPTED = 130


class Rescue(QObject):
    def __init__(self, workspace: Workspace, filing: Filing) -> None:
        super().__init__(workspace)
        self._workspace, self._filing = workspace, filing
        self._orphans = orphans()
        self._reporting = False
        self.banner = Banner({"Restore": self._restore, "Discard": self._discard})
        if self._orphans:
            names = shorten(", ".join(orphan.name for orphan in self._orphans), 120)
            self.banner.say(f"Headrace did not close properly, and kept your unsaved work on {names}.")

    def report_exception(self, kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        traceback.print_exception(kind, error, trace)
        if self._reporting:  # a fault in painting, say, would otherwise pile up dialogs
            return
        self._reporting = True
        kept = ", and a recovery copy of it has been kept" if self._keep_copies() else ""
        text = f"Headrace met a fault of its own. Your work is still open{kept}.\n\n{kind.__name__}: {error}"
        details = "".join(traceback.format_exception(kind, error, trace))
        box = tell(self._workspace, "Something went wrong", text, details, QMessageBox.Icon.Critical)
        box.finished.connect(self._reported)

    def leave_at_once(self) -> None:
        """With no questions: unsaved work is offered next time."""
        self._keep_copies()
        QApplication.exit(INTERRUPTED)

    def release(self) -> None:
        """What was neither restored nor discarded is offered again next time."""
        while self._orphans:
            self._orphans.pop().lock.unlock()

    def _keep_copies(self) -> bool:
        written = [tab.recovery.write() for tab in self._workspace.tabs]
        return all(written)

    def _reported(self) -> None:
        self._reporting = False

    def _restore(self) -> None:
        while self._orphans:
            self._filing.restore(self._orphans.pop(0))

    def _discard(self) -> None:
        while self._orphans:
            self._orphans.pop().discard()
