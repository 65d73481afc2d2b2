"""For the toolbar: which clock the flow runs on, what it reads, and ways to move it."""

from PySide6.QtCore import QPoint
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QSizePolicy, QToolButton, QToolTip, QWidget

from headrace.values.times import SECOND, describe_time, parse_interval
from headrace_studio import theme
from headrace_studio.running.session import Session
from headrace_studio.widgets.basics import Chooser, ElidedLabel, capitalised, line_edit, row, set_role

_CLOCKS = {None: "Automatic clock", False: "Wall clock", True: "Virtual clock"}


class ClockControl(QWidget):
    """Its `actions()` belong in a menu too."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.setObjectName("clock_control")
        self.setAccessibleName("Clock")
        self.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Fixed)
        self._session = session
        self.kind = Chooser("Clock", _CLOCKS)
        self.kind.setMinimumContentsLength(11)
        self.kind.setToolTip("Automatic is the wall clock, or a virtual one where an input has a clock field.")
        self.kind.currentIndexChanged.connect(self._choose)
        self.reading = ElidedLabel(role="muted")
        self.reading.setAccessibleName("Time on the clock")
        self.amount = line_edit("Amount to advance by", "5 min")
        self.amount.setToolTip("How far Advance By moves the clock: seconds, or text such as 5 min.")
        self.amount.setText("1 min")
        self.amount.setFixedWidth(self.fontMetrics().horizontalAdvance("1 h 30 min") + 8)
        self.amount.returnPressed.connect(self._advance)
        self.advance = QAction(theme.icon("fast-forward"), "Advance By", self)
        self.advance.triggered.connect(self._advance)
        self.to_timer = QAction(theme.icon("skip-next"), "Advance to Next Timer", self)
        self.to_timer.triggered.connect(session.advance_to_next_timer)
        self.end = QAction(theme.icon("flag-checkered"), "End Input", self)
        self.end.setToolTip("End Input: close the windows that a field or time bounds")
        self.end.triggered.connect(session.end_input)
        self.addActions([self.advance, self.to_timer, self.end])
        row(self.kind, self.amount, *map(_button, self.actions()), self.reading, on=self, spacing=4)
        for signal in (session.started, session.stopped, session.polled):
            signal.connect(self._refresh)
        self._refresh()

    def _choose(self) -> None:
        if self._session.running:
            self._session.use_virtual_clock()
        else:
            self._session.prefers_virtual = self.kind.chosen

    def _advance(self) -> None:
        try:
            self._session.advance(parse_interval(self.amount.text()))
        except ValueError as error:
            set_role(self.amount, "invalid")
            below = self.amount.mapToGlobal(QPoint(0, self.amount.height()))
            QToolTip.showText(below, theme.plain_tip(capitalised(str(error))), self.amount)
        else:
            set_role(self.amount, "")

    def _refresh(self) -> None:
        session = self._session
        self.kind.offer({each: text for each, text in _CLOCKS.items() if each is not None or not session.running})
        self.kind.choose(session.virtual if session.running else session.prefers_virtual)
        self.kind.setEnabled(not session.running or (session.steerable and not session.virtual))
        for control in (self.amount, self.advance, self.end):
            control.setEnabled(session.steerable)
        self.to_timer.setEnabled(session.steerable and session.next_timer is not None)
        now = session.now if session.running else None
        self.reading.setText("" if now is None else describe_time(now if session.virtual else now - now % SECOND))


def _button(action: QAction) -> QToolButton:
    made = QToolButton()
    made.setDefaultAction(action)
    made.setAccessibleName(action.text())
    return made
