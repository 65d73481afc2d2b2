"""One open document: its canvas or its text, and the care of its file."""

from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QStackedWidget, QWidget

from headrace.values.problems import HeadraceError
from headrace_studio.canvas.canvas import Canvas
from headrace_studio.document.document import Document
from headrace_studio.document.recovery import RecoveryCopy
from headrace_studio.document.storage import Storage
from headrace_studio.document.text_document import TextDocument
from headrace_studio.text.page import TextPage
from headrace_studio.widgets.basics import column
from headrace_studio.window.banner import Banner
from headrace_studio.window.dependencies import Dependencies
from headrace_studio.window.dialogs import ask


class FlowTab(QWidget):
    retitled = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__()
        document.setParent(self)
        self.document = document
        self.page = TextPage(document) if isinstance(document, TextDocument) else None
        self.canvas = self.page.canvas if self.page else Canvas(document)
        self.storage = Storage(document)
        self.recovery = RecoveryCopy(document)
        self.banner = Banner({"Dismiss": lambda: None})
        self._pages = QStackedWidget()
        self._pages.addWidget(self.page or self.canvas)
        self.dependencies = Dependencies(document)
        column(self.banner, self.dependencies, self._pages, on=self, spacing=0).setStretch(2, 1)
        self.setFocusProxy(self.page or self.canvas)
        self.storage.changed_outside.connect(self._follow_file)
        self.recovery.failed.connect(self.canvas.said)
        document.undo_stack.cleanChanged.connect(self.retitled)

    def show_instead(self, other: QWidget | None) -> None:
        """In place of the canvas or the text; None brings that back."""
        if other and self._pages.indexOf(other) < 0:
            self._pages.addWidget(other)
        self._pages.setCurrentWidget(shown := other or self.page or self.canvas)
        self.setFocusProxy(shown)
        self.setFocus()

    def save(self, path: Path) -> None:
        self.storage.save(path)
        self.recovery.discard()
        self.banner.hide()
        self.retitled.emit()

    def release(self) -> None:
        self.storage.close()
        self.dependencies.stop()
        self.recovery.close()

    def _follow_file(self) -> None:
        document = self.document
        assert document.path
        try:
            text = document.on_disk(document.path)
            if self.storage.has_edits and text != document.written():
                question = f"Another program has changed {document.path.name}, and you have unsaved edits here."
                if ask(self, "The file has changed", question, ["Reload"], "Keep My Edits") != "Reload":
                    document.undo_stack.resetClean()
                    return
                text = document.on_disk(document.path)  # it may have changed again while we asked
        except HeadraceError as error:
            self.banner.say(f"The file has changed on disk, but what you see here is as you left it. {error}")
            document.undo_stack.resetClean()
            return
        document.rewrite("Reload", text)  # a step, so that what was here can be had back
        self.storage.agree()
        self.banner.hide()
        self.canvas.said.emit(f"{document.path.name} changed on disk, and has been reloaded")
