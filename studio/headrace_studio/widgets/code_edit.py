"""A text editor for a small language: highlighting, completion, and a fault underlined in place."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from PySide6.QtCore import QEvent, QModelIndex, Qt
from PySide6.QtGui import (
    QColor,
    QFontDatabase,
    QKeyEvent,
    QStandardItem,
    QStandardItemModel,
    QSyntaxHighlighter,
    QTextCharFormat,
    QTextCursor,
    QTextDocument,
)
from PySide6.QtWidgets import QCompleter, QPlainTextEdit, QTextEdit, QTreeView

from headrace.values.problems import Span
from headrace_studio import theme

TOKEN = re.compile(
    r"""(?P<comment>--.*|/\*.*?(?:\*/|$))
    |(?P<field>\#"(?:[^"\\]|\\.)*"?)
    |(?P<string>"(?:[^"\\]|\\.)*"?|'(?:[^'\\]|\\.)*'?)
    |(?P<function>[^\W\d]\w*(?=\s*\())
    |(?P<name>[^\W\d]\w*)
    |(?P<number>\d[\w.]*)""",
    re.VERBOSE,
)
_POPUP_KEYS = (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Tab, Qt.Key.Key_Backtab, Qt.Key.Key_Escape)
_WIDEST_POPUP = 460


@dataclass(frozen=True)
class Completion:
    word: str
    detail: str  # a type or a signature
    role: str  # "field", "function" or "keyword"
    inserted: str
    help: str = ""


def qt_offset(text: str, offset: int) -> int:
    """Qt counts UTF-16 units where Python counts characters."""
    return len(text[:offset].encode("utf-16-le", "surrogatepass")) // 2


def wavy_mark(cursor: QTextCursor, ink: QColor) -> QTextEdit.ExtraSelection:
    look = QTextCharFormat()
    look.setUnderlineStyle(QTextCharFormat.UnderlineStyle.WaveUnderline)
    look.setUnderlineColor(ink)
    look.setBackground(theme.faded(ink, 0.14))
    mark = QTextEdit.ExtraSelection()
    mark.cursor, mark.format = cursor, look
    return mark


class Highlighter(QSyntaxHighlighter):
    def __init__(self, document: QTextDocument, keywords: Collection[str]) -> None:
        super().__init__(document)
        self._keywords = keywords

    def highlightBlock(self, text: str) -> None:
        for token in TOKEN.finditer(text):
            role = "keyword" if token[0].lower() in self._keywords else str(token.lastgroup).replace("name", "field")
            start, end = qt_offset(text, token.start()), qt_offset(text, token.end())
            self.setFormat(start, end - start, theme.colours()[role])


class CodeEdit(QPlainTextEdit):
    """A subclass supplies `completions`."""

    def __init__(self, keywords: Collection[str]) -> None:
        super().__init__()
        font = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont)
        font.setPointSizeF(self.font().pointSizeF() * 0.95)
        self.setFont(font)
        self._highlighter = Highlighter(self.document(), keywords)
        self._offered: Sequence[Completion] = ()
        self._fault: Span | None = None
        self.completer: QCompleter | None = None  # made on first use: a form may hold many editors
        theme.signals.changed.connect(self._recolour)

    def completions(self) -> Sequence[Completion]:
        return ()

    @property
    def completing(self) -> bool:
        return bool(self.completer and (popup := self.completer.popup()) and popup.isVisible())

    def text_before_cursor(self) -> str:
        cursor = self.textCursor()
        cursor.setPosition(0, QTextCursor.MoveMode.KeepAnchor)
        return cursor.selection().toPlainText()

    def underline(self, span: Span | None) -> None:
        self._fault = span
        self.setExtraSelections([wavy_mark(self._cursor_over(span), theme.colours().error)] if span else [])

    def select(self, span: Span) -> None:
        self.setTextCursor(self._cursor_over(span))

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ShortcutOverride and isinstance(event, QKeyEvent) and _asks(event):
            event.accept()
            return True
        return super().event(event)

    def focusNextPrevChild(self, forward: bool) -> bool:
        return not self.completing and super().focusNextPrevChild(forward)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self.completing and event.key() in _POPUP_KEYS:
            event.ignore()  # the completer then acts on it
        elif _asks(event):
            self._offer(asked=True)
        else:
            super().keyPressEvent(event)
            if self.completing or re.fullmatch(r"\w", event.text()):
                self._offer(asked=False)

    def _word(self) -> str | None:
        """What is being typed. None within a string, a number or a comment."""
        before = self.text_before_cursor().rpartition("\n")[2]
        last = next((token for token in TOKEN.finditer(before) if token.end() == len(before)), None)
        return "" if not last else last[0] if last.lastgroup == "name" else None

    def _offer(self, asked: bool) -> None:
        word = self._word()
        wanted = word is not None and (asked or word)
        self._offered = (
            [c for c in self.completions() if c.word.lower().startswith(str(word).lower())] if wanted else []
        )
        if not asked and any(each.inserted == word for each in self._offered):
            self._offered = []  # it is whole already, and Enter or Tab must not change it
        self.completer = completer = self.completer or self._make_completer()
        popup, model = completer.popup(), completer.model()
        assert isinstance(popup, QTreeView)
        assert isinstance(model, QStandardItemModel)
        if not self._offered:
            popup.hide()
            return
        model.clear()
        for each in self._offered:
            name, detail = QStandardItem(each.word), QStandardItem(each.detail)
            name.setForeground(theme.colours()[each.role])
            detail.setForeground(theme.colours().muted)
            for item in (name, detail):
                item.setToolTip(theme.plain_tip(each.help))
            model.appendRow([name, detail])
        popup.showColumn(1)
        popup.resizeColumnToContents(0)
        place = self.cursorRect()
        place.setWidth(min(popup.columnWidth(0) + popup.sizeHintForColumn(1) + 28, _WIDEST_POPUP))
        completer.complete(place.translated(0, 4))
        popup.setCurrentIndex(completer.completionModel().index(0, 0))

    def _make_completer(self) -> QCompleter:
        completer = QCompleter(QStandardItemModel(self), self)
        completer.setWidget(self)
        completer.setCompletionMode(QCompleter.CompletionMode.UnfilteredPopupCompletion)
        popup = QTreeView(headerHidden=True, rootIsDecorated=False, uniformRowHeights=True, allColumnsShowFocus=True)
        popup.setAccessibleName("Completions")
        completer.setPopup(popup)
        completer.activated[QModelIndex].connect(self._complete)  # type: ignore[index]
        return completer

    def _complete(self, index: QModelIndex) -> None:
        inserted, cursor = self._offered[index.row()].inserted, self.textCursor()
        word = self._word() or ""
        cursor.setPosition(cursor.position() - qt_offset(word, len(word)), QTextCursor.MoveMode.KeepAnchor)
        cursor.insertText(inserted)
        self.setTextCursor(cursor)

    def _cursor_over(self, span: Span) -> QTextCursor:
        text, cursor = self.toPlainText(), QTextCursor(self.document())
        cursor.setPosition(qt_offset(text, span[0]))
        cursor.setPosition(qt_offset(text, span[1]), QTextCursor.MoveMode.KeepAnchor)
        return cursor

    def _recolour(self) -> None:
        self._highlighter.rehighlight()
        self.underline(self._fault)


def _asks(event: QKeyEvent) -> bool:
    return event.key() == Qt.Key.Key_Space and bool(event.modifiers() & Qt.KeyboardModifier.ControlModifier)
