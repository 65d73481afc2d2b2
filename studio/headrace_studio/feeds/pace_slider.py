"""How fast a feed plays: so many rows a second, or a multiple of its own time."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QActionGroup, QWheelEvent
from PySide6.QtWidgets import QMenu, QSlider, QToolButton, QWidget

from headrace.hosts.playing import FLAT_OUT, Pace
from headrace_studio import theme
from headrace_studio.widgets.basics import row

RATES = (*(Pace(rate=first * 10**power) for power in range(6) for first in (1, 2, 5)), FLAT_OUT)
SPEEDS = (*(Pace(speed=each) for each in (0.1, 0.25, 0.5, 1, 2, 5, 10, 30, 60, 300, 600, 3600, 86_400)), FLAT_OUT)


def describe_pace(pace: Pace) -> str:
    if pace.speed:
        return "real time" if pace.speed == 1 else f"time \N{MULTIPLICATION SIGN} {pace.speed:,g}"
    if pace.rate >= 1000:
        return f"{pace.rate / 1000:g}k rows/s"
    return "flat out" if not pace.rate else "1 row/s" if pace.rate == 1 else f"{pace.rate:g} rows/s"


class _Slider(QSlider):
    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # scrolling past must not change it


class PaceSlider(QWidget):
    chosen = Signal(object)  # a Pace

    def __init__(self, name: str) -> None:
        super().__init__()
        self._stops: tuple[Pace, ...] = RATES
        self.slider = _Slider(Qt.Orientation.Horizontal)
        self.slider.setPageStep(3)
        self.slider.setAccessibleName(f"Rate of {name}")
        self.slider.setMinimumWidth(48)
        self.slider.valueChanged.connect(lambda stop: self.chosen.emit(self._stops[stop]))
        self.unit = QToolButton(popupMode=QToolButton.ToolButtonPopupMode.InstantPopup)
        self.unit.setAccessibleName(f"Unit of the rate of {name}")
        self.unit.setToolTip("Rows a second, or a multiple of the feed's own time")
        self.unit.setFixedWidth(self.fontMetrics().horizontalAdvance("500k rows/s") + 26)
        self.unit.setIcon(theme.icon("chevron-down", "muted"))
        self.unit.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.unit.setStyleSheet("QToolButton { padding: 3px 0; } QToolButton::menu-indicator { image: none; }")
        menu, group = QMenu(self), QActionGroup(self)
        self.by_rows = menu.addAction("Rows a Second", lambda: self.chosen.emit(Pace(rate=100)))
        self.by_time = menu.addAction("A Multiple of the Feed's Own Time", lambda: self.chosen.emit(Pace(speed=1)))
        for action in menu.actions():
            group.addAction(action).setCheckable(True)
        self.unit.setMenu(menu)
        row(self.slider, self.unit, on=self, spacing=2)

    def show_pace(self, pace: Pace, timed: bool) -> None:
        if pace != FLAT_OUT:
            self._stops = SPEEDS if pace.speed else RATES
        self.by_time.setEnabled(timed)
        (self.by_time if self._stops is SPEEDS else self.by_rows).setChecked(True)
        self.slider.blockSignals(True)
        self.slider.setMaximum(len(self._stops) - 1)
        self.slider.setValue(self._stops.index(pace))
        self.slider.blockSignals(False)
        self.slider.setAccessibleDescription(describe_pace(pace))
        self.unit.setText(describe_pace(pace))
