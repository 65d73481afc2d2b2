"""Typing straight onto the canvas: a node's name, or a note's text."""

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtCore import QEvent, QObject, QRectF, QSize, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QApplication, QLineEdit, QPlainTextEdit, QToolTip, QWidget

from headrace.flow.graph import Note
from headrace.values.problems import HeadraceError
from headrace_studio.canvas.diagram import DiagramView
from headrace_studio.document.arranging import with_note
from headrace_studio.document.document import Document
from headrace_studio.theme import plain_tip


def rename_node(view: DiagramView, document: Document, name: str) -> None:
    view.bring_into_view(name)
    editor = QLineEdit(name, view.viewport())
    editor.setAccessibleName("Node name")
    editor.selectAll()
    box = view.diagram.nodes[name].box
    line = QRectF(box.left() + 8, box.center().y() - 14, box.width() - 16, 28)
    _Typing(view, editor, line, lambda: document.rename(name, editor.text().strip()))


def write_note(view: DiagramView, document: Document, index: int, note: Note) -> None:
    """An index past the last is a new note, which is added only if something is typed."""
    editor = QPlainTextEdit(note.text, view.viewport(), placeholderText="Type a note. Ctrl+Enter ends it.")
    editor.setAccessibleName("Note")
    editor.setTabChangesFocus(True)
    editor.selectAll()
    is_new = index == len(document.flow.notes)

    def accept() -> None:
        if (text := editor.toPlainText()).strip() or not is_new:
            flow = with_note(document.flow, index, replace(note, text=text))
            document.edit("Add Note" if is_new else "Edit Note", flow)

    view.ensureVisible(over := QRectF(*note.at, *note.size), 0, 0)
    _Typing(view, editor, over, accept)


class _Typing(QObject):
    """Enter or leaving accepts; Esc gives up. What is refused stays open after Enter, with the reason."""

    def __init__(self, view: DiagramView, editor: QWidget, over: QRectF, accept: Callable[[], None]) -> None:
        super().__init__(editor)
        self._view, self._editor, self._accept = view, editor, accept
        place = view.mapFromScene(over).boundingRect()
        place.setSize(place.size().expandedTo(QSize(144, 26)))
        editor.setGeometry(place)
        editor.show()
        editor.setFocus()
        editor.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.FocusOut and not QApplication.activePopupWidget():
            self._try_to_accept()
            self._close()
        if event.type() != QEvent.Type.KeyPress or not isinstance(event, QKeyEvent):
            return False
        ends = isinstance(self._editor, QLineEdit) or event.modifiers() & Qt.KeyboardModifier.ControlModifier
        entered = bool(ends) and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
        if event.key() == Qt.Key.Key_Escape or (entered and self._try_to_accept()):
            self._close()
            return True
        return entered

    def _try_to_accept(self) -> bool:
        try:
            self._accept()
        except HeadraceError as error:
            QToolTip.showText(self._editor.mapToGlobal(self._editor.rect().bottomLeft()), plain_tip(str(error)))
            return False
        return True

    def _close(self) -> None:
        self._editor.removeEventFilter(self)
        if self._editor.hasFocus():
            self._view.setFocus()
        self._editor.hide()
        self._editor.deleteLater()
