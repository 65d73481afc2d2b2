"""A box that narrows a list as you type: for operators, nodes and commands alike."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

from PySide6.QtCore import QEvent, QModelIndex, QObject, QPersistentModelIndex, QPoint, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QIcon, QKeyEvent, QPainter
from PySide6.QtWidgets import (
    QApplication,
    QFrame,
    QGraphicsDropShadowEffect,
    QListWidget,
    QListWidgetItem,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QWidget,
)

from headrace_studio.theme import colours
from headrace_studio.widgets.basics import column, label, line_edit

ROW_HEIGHT, MOST_ROWS = 28, 9
_ASIDE = Qt.ItemDataRole.AccessibleDescriptionRole


@dataclass(frozen=True)
class Option:
    title: str
    choose: Callable[[], object]
    icon: QIcon = field(default_factory=QIcon)
    aside: str = ""  # shown at the right
    help: str = ""  # shown below the list
    keywords: Sequence[str] = ()
    available: bool = True  # one that is not is listed last, and greyed


def closeness(query: str, title: str, keywords: Iterable[str], help_: str) -> int | None:
    """Lower is closer; None is no match."""
    query, title, keywords = query.strip().casefold(), title.casefold(), [word.casefold() for word in keywords]
    everything = " ".join([title, *keywords, help_.casefold()])
    tests = (
        query in ("", title),
        title.startswith(query),
        all(any(word.startswith(part) for word in title.split()) for part in query.split()),
        any(word.startswith(query) for word in keywords),
        query in title,
        all(word in everything for word in query.split()),
    )
    return tests.index(True) if any(tests) else None


class SearchBox(QFrame):
    """It floats over the window of `owner`, and goes away on Esc, on a choice, or when the focus leaves it."""

    def __init__(self, owner: QWidget, prompt: str, options: Sequence[Option], at: QPoint | None = None) -> None:
        super().__init__(owner.window())
        self.setProperty("role", "popup")
        shadow = QGraphicsDropShadowEffect(self, blurRadius=28, color=QColor(0, 0, 0, 70))
        shadow.setOffset(0, 6)
        self.setGraphicsEffect(shadow)
        self._options, self._shown = options, list(options)
        self._came_from = QApplication.focusWidget() or owner
        self.query = line_edit(prompt, prompt)
        self.rows = QListWidget()
        self.rows.setAccessibleName("Matches")
        self.rows.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.rows.setUniformItemSizes(True)
        self.rows.setProperty("role", "flat")
        self.rows.setItemDelegate(_Row(self))
        self.rows.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.rows.setIconSize(QSize(18, 18))
        self._help = label(role="muted", wrap=True)
        self._help.setAlignment(Qt.AlignmentFlag.AlignTop)
        self._help.setFixedHeight(self.fontMetrics().lineSpacing() * (2 if at is not None else 1))
        column(self.query, self.rows, self._help, on=self, margin=8)
        self.setFocusProxy(self.query)
        self.query.textChanged.connect(self._narrow)
        self.query.installEventFilter(self)
        self.rows.currentRowChanged.connect(self._explain)
        self.rows.itemClicked.connect(self._choose)
        self._narrow()
        self._open_at(owner, at)

    def _open_at(self, owner: QWidget, at: QPoint | None) -> None:
        window = owner.window()
        self.setFixedWidth(440 if at is None else 340)
        self.adjustSize()
        at = QPoint((window.width() - self.width()) // 2, 72) if at is None else owner.mapTo(window, at)
        right, bottom = window.width() - self.width() - 8, window.height() - self.height() - 8
        self.move(max(0, min(at.x(), right)), max(0, min(at.y(), bottom)))
        self.show()
        window.activateWindow()  # a floating pane may have the keyboard
        self.query.setFocus()

    def _narrow(self) -> None:
        scored = [(closeness(self.query.text(), o.title, o.keywords, o.help), o) for o in self._options]
        matches = [(score, option) for score, option in scored if score is not None]
        self.rows.clear()
        self._shown = [option for _, option in sorted(matches, key=lambda match: (not match[1].available, match[0]))]
        for option in self._shown:
            row = QListWidgetItem(option.icon, option.title, self.rows)
            row.setData(_ASIDE, option.aside)
            row.setForeground(colours().text if option.available else colours().wire)
        self.rows.setCurrentRow(0)
        self.rows.setFixedHeight(ROW_HEIGHT * min(MOST_ROWS, len(self._shown)))
        self.adjustSize()
        self._explain()

    def _explain(self) -> None:
        if not self._shown:
            self._help.setText("Nothing matches")
        elif (current := self._shown[self.rows.currentRow()]).available:
            self._help.setText(current.help or "Enter chooses, Esc closes")
        else:
            self._help.setText(f"{current.help}: not available just now")

    def _choose(self) -> None:
        if self._shown and self._shown[self.rows.currentRow()].available:
            self._dismiss()
            self._shown[self.rows.currentRow()].choose()

    def _dismiss(self) -> None:
        self.query.removeEventFilter(self)
        if self.query.hasFocus():
            self._came_from.setFocus()
        self.hide()
        self.deleteLater()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.FocusOut:
            self._dismiss()
        if event.type() != QEvent.Type.KeyPress or not isinstance(event, QKeyEvent):
            return False
        match event.key():
            case Qt.Key.Key_Escape:
                self._dismiss()
            case Qt.Key.Key_Return | Qt.Key.Key_Enter:
                self._choose()
            case Qt.Key.Key_Up | Qt.Key.Key_Down | Qt.Key.Key_PageUp | Qt.Key.Key_PageDown:
                self.rows.keyPressEvent(event)
            case _:
                return False
        return True


class _Row(QStyledItemDelegate):
    def initStyleOption(self, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex) -> None:
        super().initStyleOption(option, index)
        option.features |= option.ViewItemFeature.HasDecoration  # so that titles line up, with an icon or without
        option.decorationSize = QSize(18, 18)

    def sizeHint(self, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex) -> QSize:
        return QSize(0, ROW_HEIGHT)

    def paint(
        self, painter: QPainter, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex
    ) -> None:
        super().paint(painter, option, index)
        painter.setPen(colours().muted)
        right = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
        painter.drawText(QRectF(option.rect).adjusted(0, 0, -8, 0), right, index.data(_ASIDE))
