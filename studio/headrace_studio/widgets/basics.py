"""Small widgets, made the same way everywhere: named for a screen reader, and never showing rich text."""

from collections.abc import Callable, Mapping
from itertools import pairwise
from typing import Any

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QFrame,
    QLabel,
    QLayout,
    QLineEdit,
    QPushButton,
    QScrollArea,
    QToolButton,
    QWidget,
)

from headrace_studio import theme

type Part = QWidget | QLayout | None  # None stretches


def label(text: str = "", role: str = "", *, wrap: bool = False) -> QLabel:
    made = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    made.setProperty("role", role)
    if wrap:  # so that one long word cannot widen a dock
        made.setMinimumWidth(1)
    return made


def say(where: QLabel, text: str, role: str | None = None) -> None:
    """Show the label only while it has something to say."""
    where.setText(text)
    where.setVisible(bool(text))
    if role is not None:
        set_role(where, role)


def set_role(widget: QWidget, role: str) -> None:
    if widget.property("role") != role:
        widget.setProperty("role", role)
        widget.style().unpolish(widget)
        widget.style().polish(widget)


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def literal(text: str) -> str:
    """For a tab, button or menu, where `&` would mark a shortcut."""
    return text.replace("&", "&&")


def line_edit(name: str, placeholder: str = "") -> QLineEdit:
    made = QLineEdit(placeholderText=placeholder, maxLength=2**30)
    made.setAccessibleName(name)
    return made


def show_text(edit: QLineEdit, text: str) -> None:
    """Leaves the cursor alone where the text is already right."""
    if edit.text() != text:
        edit.setText(text)
        edit.setCursorPosition(0)


def button(text: str, clicked: Callable[[], object], icon: str = "", role: str = "") -> QPushButton:
    made = QPushButton(text, autoDefault=False)
    made.setAccessibleName(text)
    made.setProperty("role", role)
    if icon:
        made.setIcon(theme.icon(icon, "on_select" if role == "primary" else "text"))
    made.clicked.connect(lambda: clicked())
    return made


def tool(icon: str, name: str, clicked: Callable[[], object] | None = None) -> QToolButton:
    made = QToolButton()
    made.setIcon(theme.icon(icon, "muted"))
    made.setMinimumSize(18, 18)  # a layout that has yet to settle would leave the icon less than no room
    made.setText(name)
    made.setAccessibleName(name)
    made.setToolTip(theme.plain_tip(name))
    if clicked:
        made.clicked.connect(lambda: clicked())
    else:
        made.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        made.setStyleSheet("QToolButton::menu-indicator { image: none; }")
    return made


def dialog_buttons(dialog: QDialog) -> QDialogButtonBox:
    """OK and Cancel."""
    made = QDialogButtonBox(QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel)
    made.accepted.connect(dialog.accept)
    made.rejected.connect(dialog.reject)
    return made


def row(*parts: Part, on: QWidget | None = None, margin: int = 0, spacing: int = 6) -> QBoxLayout:
    return _box(QBoxLayout.Direction.LeftToRight, parts, on, margin, spacing)


def column(*parts: Part, on: QWidget | None = None, margin: int = 0, spacing: int = 6) -> QBoxLayout:
    return _box(QBoxLayout.Direction.TopToBottom, parts, on, margin, spacing)


def _box(
    direction: QBoxLayout.Direction, parts: tuple[Part, ...], on: QWidget | None, margin: int, spacing: int
) -> QBoxLayout:
    box = QBoxLayout(direction, on)
    box.setContentsMargins(margin, margin, margin, margin)
    box.setSpacing(spacing)
    for part in parts:
        if part is None:
            box.addStretch(1)
        elif isinstance(part, QLayout):
            box.addLayout(part)
        else:
            box.addWidget(part)
    return box


def scrolling() -> QScrollArea:
    area = QScrollArea(widgetResizable=True)
    area.setFrameShape(QFrame.Shape.NoFrame)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    return area


def discard(widget: QWidget) -> None:
    """Safe even while the widget is handling an event."""
    widget.hide()
    widget.setParent(None)
    widget.deleteLater()


def keep_as_many[W: QWidget](widgets: list[W], count: int, make: Callable[[], W], box: QLayout) -> None:
    """Drop the last, or add new ones to `box`."""
    while len(widgets) > count:
        discard(widgets.pop())
    while len(widgets) < count:
        widgets.append(make())
        box.addWidget(widgets[-1])


def tab_before(added: QWidget, follower: QWidget) -> None:
    """Qt would put the controls of a widget that is added late at the very end of the tab order."""
    inside = (each for each in added.findChildren(QWidget) if added.isAncestorOf(each) and not each.focusProxy())
    stops = [each for each in inside if each.focusPolicy() & Qt.FocusPolicy.TabFocus]
    for first, second in pairwise([follower, *stops, follower] if stops else []):
        QWidget.setTabOrder(first, second)


def refill(area: QScrollArea, content: QWidget) -> None:
    if old := area.takeWidget():
        discard(old)
    area.setWidget(content)
    content.show()


class Chooser(QComboBox):
    """A combo box that may be narrow, and that scrolling past does not change."""

    def __init__(self, name: str, choices: Mapping[Any, str] | None = None) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setProperty("role", "chooser")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(6)
        self._choices: list[tuple[Any, str]] = []
        self.offer(choices or {})

    @property
    def chosen(self) -> Any:
        return self._choices[self.currentIndex()][0] if self.currentIndex() >= 0 else None

    def offer(self, choices: Mapping[Any, str]) -> None:
        """Keeps the choice if it is still there. Like `choose`, it signals nothing."""
        if list(choices.items()) != self._choices:
            chosen, self._choices = self.chosen, list(choices.items())
            self.blockSignals(True)
            self.clear()
            self.addItems(list(choices.values()))
            self.blockSignals(False)
            self.choose(chosen)

    def choose(self, key: Any) -> None:
        if key in (keys := [each for each, _ in self._choices]):
            self.blockSignals(True)
            self.setCurrentIndex(keys.index(key))
            self.blockSignals(False)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        with QPainter(self) as painter:  # a style sheet could take the arrow only from a file
            theme.icon("chevron-down", "muted").paint(painter, self.width() - 19, (self.height() - 16) // 2, 16, 16)


class ElidedLabel(QLabel):
    """One line that gives way, with the whole text as its tooltip."""

    def __init__(self, text: str = "", role: str = "") -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText)
        self.setProperty("role", role)
        self.setText(text)

    def setText(self, text: str) -> None:
        super().setText(" ".join(text.split()))
        self.setToolTip(theme.plain_tip(text))

    def minimumSizeHint(self) -> QSize:
        return QSize(min(24, self.sizeHint().width()), super().minimumSizeHint().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, self.width() + 1)
        with QPainter(self) as painter:
            painter.drawText(self.rect(), self.alignment(), text)
