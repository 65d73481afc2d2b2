"""A monitor's small plot. It can be dragged about its view."""

import numpy as np
from PySide6.QtCore import QPoint, QSize, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QMouseEvent
from PySide6.QtWidgets import QFrame, QMenu, QWidget

from headrace.hosts.monitoring import Property
from headrace.values.times import describe_interval
from headrace_studio import theme
from headrace_studio.charts.series import Picture, Series
from headrace_studio.plan.inspector import Inspector
from headrace_studio.plan.wording import PROPERTIES, brief_number, brief_size, describe_reading
from headrace_studio.running.traces import SECONDS_SHOWN
from headrace_studio.widgets.basics import ElidedLabel, column, label, row, tool
lazy from headrace_studio.charts.plot import Plot

SIZE = QSize(208, 92)
_FEWEST_SECONDS = 5  # on the x axis


class MonitorCard(QFrame):
    dragged = Signal()

    def __init__(self, parent: QWidget, inspector: Inspector, name: str) -> None:
        super().__init__(parent)
        self._inspector, self._name = inspector, name
        self.watch = watch = inspector.traces[name].watch
        self.offset: QPoint | None = None  # from the middle of its component
        self.placed_by_hand = False
        self._grip, self._drawn = QPoint(), object()
        title = PROPERTIES[watch.property].capitalize()
        about = f"{name}: {title.lower()} of {watch.component}, averaged over {describe_interval(watch.window)}"
        self.setProperty("role", "card")
        self.setAccessibleName(name)
        self.setAccessibleDescription(about)
        self.setToolTip(theme.plain_tip(about))
        self.setCursor(Qt.CursorShape.OpenHandCursor)
        self.setFixedSize(SIZE)
        self.reading = label(role="heading")
        self.reading.setAccessibleName(f"Reading of {name}")
        self.menu = QMenu(self)
        self.menu.addAction(theme.icon("sitemap-outline"), "Show Plan", lambda: inspector.plan_requested.emit(name))
        self.menu.addAction(theme.icon("close"), "Remove Monitor", lambda: inspector.remove(name))
        more = tool("dots-vertical", f"Menu of {name}")
        more.setIconSize(QSize(14, 14))
        more.setCursor(Qt.CursorShape.ArrowCursor)
        more.setMenu(self.menu)
        self.plot = Plot(f"Plot of {name}", brief_size if watch.property == Property.MEMORY else brief_number)
        self.plot.make_small()
        head = row(ElidedLabel(title, "muted"), None, self.reading, more, spacing=2)
        column(head, self.plot, on=self, spacing=0).setContentsMargins(8, 2, 5, 5)

    def refresh(self) -> None:
        points = list(self._inspector.traces[self._name].points)
        reading = points[-1][1] if points else None
        idle = "idle" if self._inspector.running else "not running"
        self.reading.setText(idle if reading is None else describe_reading(self.watch.property, reading))
        if points[-1:] != self._drawn:
            self._drawn = points[-1:]
            times, values = np.array(points, np.float64).reshape(-1, 2).T
            end = max(times[-1], times[0] + _FEWEST_SECONDS) if points else _FEWEST_SECONDS
            start = max(times[0], end - SECONDS_SHOWN) if points else 0
            self.plot.draw(Picture([Series("", times, values)]), span=(start, end))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._grip = event.position().toPoint()
        self.raise_()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.offset is not None and event.buttons() & Qt.MouseButton.LeftButton:
            self.offset += event.position().toPoint() - self._grip
            self.placed_by_hand = True
            self.dragged.emit()

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        self.menu.popup(event.globalPos())
