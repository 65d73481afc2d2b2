"""Which colour is which series."""

from collections.abc import Sequence

from PySide6.QtCore import QPointF, QRect, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from headrace_studio import theme

SERIES_ROLES = ("select", "combine", "input", "output", "window", "transform", "error", "state")
_DOT, _GAP = 12, 10


class Legend(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Legend")
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.setFixedHeight(self.fontMetrics().height() + 2)
        self.names: Sequence[str] = ()

    def show_names(self, names: Sequence[str]) -> None:
        if names != self.names:
            self.names = names
            self.setAccessibleDescription(", ".join(names))
            self.setToolTip(theme.plain_tip("\n".join(name[:200] for name in names)))
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        metrics, x = self.fontMetrics(), 0
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for index, (name, role) in enumerate(zip(self.names, SERIES_ROLES, strict=False)):
                room = (self.width() - x) // (len(self.names) - index) - _DOT - _GAP
                text = metrics.elidedText(" ".join(name[:200].split()), Qt.TextElideMode.ElideRight, room)
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(theme.colours()[role])
                painter.drawEllipse(QPointF(x + 4, self.height() / 2), 4, 4)
                painter.setPen(theme.colours().text)
                painter.drawText(QRect(x + _DOT, 0, room + _GAP, self.height()), Qt.AlignmentFlag.AlignVCenter, text)
                x += _DOT + metrics.horizontalAdvance(text) + _GAP
