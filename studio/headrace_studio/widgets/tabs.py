"""Tabs that wrap onto a second line, so that a narrow dock hides none of them."""

from collections.abc import Sequence

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QIcon, QResizeEvent
from PySide6.QtWidgets import QButtonGroup, QSizePolicy, QToolButton, QWidget

from headrace_studio import theme
from headrace_studio.widgets.basics import literal

_GAP = 2


class WrappingTabs(QWidget):
    chosen = Signal(str)

    def __init__(self, titles: Sequence[str]) -> None:
        super().__init__()
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self.buttons: dict[str, QToolButton] = {}
        group = QButtonGroup(self)
        for title in titles:
            tab = self.buttons[title] = QToolButton(self)
            tab.setText(literal(title))
            tab.setAccessibleName(f"{title} tab")
            tab.setProperty("role", "tab")
            tab.setCheckable(True)
            tab.setFocusPolicy(Qt.FocusPolicy.StrongFocus)  # or a click would leave the focus in a hidden form
            tab.setIconSize(QSize(12, 12))
            tab.toggled.connect(lambda on, title=title: self.chosen.emit(title) if on else None)
            group.addButton(tab)

    def choose(self, title: str) -> None:
        self.buttons[title].setChecked(True)

    def mark_faults(self, titles: set[str]) -> None:
        styles = Qt.ToolButtonStyle
        for title, tab in self.buttons.items():
            tab.setIcon(theme.icon("alert-circle", "error") if title in titles else QIcon())
            tab.setToolButtonStyle(styles.ToolButtonTextBesideIcon if title in titles else styles.ToolButtonTextOnly)
        self._arrange()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def _arrange(self) -> None:
        x = y = 0
        height = max((tab.sizeHint().height() for tab in self.buttons.values()), default=0)
        for tab in self.buttons.values():
            width = tab.fontMetrics().horizontalAdvance(tab.text()) + 30  # room for a mark, so that none ever moves
            if x and x + width > self.width():
                x, y = 0, y + height + _GAP
            tab.setGeometry(x, y, width, height)
            x += width + _GAP
        self.setFixedHeight(y + height)
