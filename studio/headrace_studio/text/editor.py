"""The editor of a text document. Its keystrokes become the document's undo steps."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QFocusEvent, QKeyEvent, QKeySequence, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QWidget

from headrace.values.problems import Problem
from headrace_studio import theme
from headrace_studio.document.text_document import TextDocument
from headrace_studio.text.query_edit import QueryEdit
from headrace_studio.widgets.code_edit import qt_offset


class Editor(QueryEdit):
    def __init__(self, document: TextDocument) -> None:
        super().__init__(document.language, f"{document.language.name} text")
        self._source = document
        self._gutter = _Gutter(self)
        self.setUndoRedoEnabled(False)
        self.setAcceptDrops(False)  # so that a dropped file reaches the window
        self.setPlainText(document.text)
        self._shown = self.text  # which differs from the document's where Qt cannot hold a character
        self.textChanged.connect(self._report_edit)
        self.updateRequest.connect(self._place_gutter)
        document.text_changed.connect(self._follow_text)
        document.changed.connect(self._follow_problems)
        self._follow_problems()

    def go_to(self, problem: Problem) -> None:
        self.select(self.span_of(problem))
        self.setFocus()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Undo):
            self._source.undo_stack.undo()
        elif event.matches(QKeySequence.StandardKey.Redo):
            self._source.undo_stack.redo()
        elif event.key() == Qt.Key.Key_Tab and not self.completing:
            self.insertPlainText("  ")
        elif event.key() == Qt.Key.Key_Backtab and not self.completing:
            QWidget.focusNextPrevChild(self, False)
        else:
            super().keyPressEvent(event)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self._source.catch_up()
        super().focusOutEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._place_gutter()

    def _report_edit(self) -> None:
        """What is typed on one line is one step; a paste is one of its own."""
        before, self._shown = self._shown, self.text
        if before != self._shown:
            typing = self.hasFocus() and abs(len(before) - len(self._shown)) <= 24
            self._source.rewrite("Typing", self._shown, self.textCursor().blockNumber() if typing else None)

    def _follow_text(self) -> None:
        """Only the part that differs is replaced, so that the view stays where it is."""
        old, new = self._shown, self._source.text
        if old == new:
            return
        start = _shared_start(old, new)
        kept = _shared_start(old[start:][::-1], new[start:][::-1])
        cursor = self.textCursor()
        cursor.setPosition(qt_offset(old, start))
        cursor.setPosition(qt_offset(old, len(old) - kept), cursor.MoveMode.KeepAnchor)
        self.blockSignals(True)
        cursor.insertText(new[start : len(new) - kept])
        self.blockSignals(False)
        self._shown = self.text
        self.setTextCursor(cursor)

    def _follow_problems(self) -> None:
        self.mark(self._source.plan.problems)
        self._gutter.update()

    def _place_gutter(self) -> None:
        width = self.fontMetrics().horizontalAdvance(f"{self.blockCount():02}") + 14
        if self.viewportMargins().left() != width:
            self.setViewportMargins(width, 0, 0, 0)
        view = self.viewport().geometry()
        self._gutter.setGeometry(view.left() - width, view.top(), width, view.height())
        self._gutter.update()


def _shared_start(one: str, other: str) -> int:
    """How many characters they begin with in common."""
    differing = (place for place, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differing, min(len(one), len(other)))


class _Gutter(QWidget):
    """Line numbers, coloured where the line has a problem."""

    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self._editor = editor

    def paintEvent(self, event: QPaintEvent) -> None:
        editor, block = self._editor, self._editor.firstVisibleBlock()
        with QPainter(self) as painter:
            painter.setFont(editor.font())
            while block.isValid():
                top = editor.blockBoundingGeometry(block).translated(editor.contentOffset()).top()
                if top > self.height():
                    break
                room = QRectF(0, top, self.width(), editor.fontMetrics().height())
                role = min((each.severity for each in editor.problems_on(block.blockNumber())), default="muted")
                if role != "muted":
                    painter.fillRect(room, theme.faded(theme.colours()[role], 0.14))
                painter.setPen(theme.colours()[role])
                painter.drawText(room.adjusted(0, 0, -8, 0), Qt.AlignmentFlag.AlignRight, str(block.blockNumber() + 1))
                block = block.next()
