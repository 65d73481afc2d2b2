"""The plan view: which plan to show, its picture, and the details beside it."""

from functools import partial

from PySide6.QtCore import QPoint, QRectF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QShowEvent
from PySide6.QtWidgets import QMenu, QWidget

from headrace.hosts.monitoring import Property
from headrace.runtime.anatomy import Anatomy, Component, Survey
from headrace_studio.plan.details import Details, PlanLegend
from headrace_studio.plan.inspector import Inspector
from headrace_studio.plan.monitor_board import MonitorBoard
from headrace_studio.plan.monitor_dialog import MonitorDialog
from headrace_studio.plan.view import PlanView
from headrace_studio.plan.wording import PROPERTIES, describe_tier
from headrace_studio.widgets.basics import Chooser, ElidedLabel, button, column, label, row, say, scrolling

_DETAILS_WIDTH = 248
_HINT = "Click a component for its figures, drag it to move it, or right-click it to add a monitor."


class PlanPage(QWidget):
    closed = Signal()

    def __init__(self, inspector: Inspector) -> None:
        super().__init__()
        self.setObjectName("plan")
        self.setAccessibleName("Plan view")
        self._inspector = inspector
        self._asked_for = ""  # a node that is no output
        self.subject = Chooser("Plan of")
        self.subject.setMinimumContentsLength(18)
        self.subject.currentIndexChanged.connect(self._refresh)
        self.tier = ElidedLabel(role="muted")
        self.tier.setAccessibleName("Tier")
        self.view, self.details = PlanView(), Details(self.ask_to_monitor)
        self.board = MonitorBoard(self.view, inspector, self._box_of)
        self._fault = label(role="muted", wrap=True)
        self._fault.setAlignment(Qt.AlignmentFlag.AlignCenter)
        side = scrolling()
        side.setWidget(self.details)
        side.setFixedWidth(_DETAILS_WIDTH)
        back = button("Back", self.closed.emit, "arrow-left")
        bar = row(back, self.subject, self.tier, PlanLegend(), spacing=8)
        bar.setContentsMargins(4, 4, 10, 4)
        bar.setStretch(2, 1)
        body = row(self.view, self._fault, side, spacing=0)
        body.setStretch(1, 1)
        column(bar, body, on=self, spacing=0).setStretch(1, 1)
        self.setFocusProxy(self.view)
        self.view.chosen.connect(self._measure)
        self.view.moved.connect(self.board.refresh)
        self.view.menu_requested.connect(self._show_menu)
        inspector.changed.connect(self._refresh)
        inspector.measured.connect(self._measure)

    def show_plan_of(self, name: str) -> None:
        """A node, a monitor or, if blank, everything."""
        self._asked_for = name
        self._offer()
        self.subject.choose(name)
        self._refresh()

    @property
    def component(self) -> Component | None:
        """The chosen one, if it can be monitored."""
        chosen = self.view.selected
        return chosen if chosen and not self._is_monitor and self._inspector.properties_of(chosen) else None

    def ask_to_monitor(self, what: Property | None = None) -> None:
        if self.component:
            MonitorDialog(self, self._inspector, self.component, what).open()

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        self.closed.emit() if event.key() == Qt.Key.Key_Escape else event.ignore()

    @property
    def _is_monitor(self) -> bool:
        return self.subject.chosen in self._inspector.traces

    def _shown(self) -> tuple[Anatomy | None, Survey | None]:
        if trace := self._inspector.traces.get(self.subject.chosen):
            return trace.monitor.anatomy, trace.survey
        return self._inspector.anatomy, self._inspector.survey

    def _box_of(self, component: Component) -> QRectF | None:
        return None if self._is_monitor else self.view.box_of(component)

    def _offer(self) -> None:
        plan = anatomy.plan if (anatomy := self._inspector.anatomy) else None
        ends = [name for name in plan.stages if name in plan.outputs or name == self._asked_for] if plan else []
        monitors = {
            name: f"{name} ({PROPERTIES[t.watch.property].lower()})" for name, t in self._inspector.traces.items()
        }
        self.subject.offer({"": "The whole plan"} | {name: name for name in ends} | monitors)

    def _refresh(self) -> None:
        if not self.isVisible():
            return
        self._offer()
        anatomy, _ = self._shown()
        say(self._fault, "" if anatomy else "There is a plan once the flow has some nodes, and no problems.")
        self.view.setVisible(bool(anatomy))
        if anatomy:
            self.view.show_plan(anatomy, "" if self._is_monitor else self.subject.chosen)
        self.board.refresh()
        self._measure()

    def _measure(self) -> None:
        if not self.isVisible():
            return
        anatomy, survey = self._shown()
        self.tier.setText(describe_tier(anatomy, survey) if anatomy else "")
        self.view.show_survey(survey)
        self.details.monitor.setVisible(bool(self.component))
        if anatomy and (chosen := self.view.selected) and chosen in anatomy.ids:
            self.details.show_component(chosen, anatomy, survey)
        elif trace := self._inspector.traces.get(self.subject.chosen):
            self.tier.setText("Python tier: a monitor has too little input to be worth compiling")
            self.details.show_words(f"{trace.watch.name} watches {trace.watch.component}", trace.monitor.query)
        else:
            self.details.show_words("Details", _HINT if anatomy else "")

    def _show_menu(self, at: QPoint) -> None:
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        for what in self._inspector.properties_of(self.component) if self.component else ():
            menu.addAction(f"Monitor {PROPERTIES[what]}…", partial(self.ask_to_monitor, what))
        menu.addSeparator()
        menu.addAction("Fit the Plan", self.view.fit)
        menu.popup(at)
