"""A tab's plan view and monitors, and how they meet its canvas and its list of queries."""

from functools import partial

from PySide6.QtCore import QObject, QRectF, Signal

from headrace.runtime.anatomy import Component, Kind
from headrace_studio.canvas.canvas import Canvas
from headrace_studio.canvas.diagram import DiagramView
from headrace_studio.document.text_document import TextDocument
from headrace_studio.plan.inspector import Inspector
from headrace_studio.plan.monitor_board import MonitorBoard
from headrace_studio.plan.monitor_dialog import MonitorDialog
from headrace_studio.plan.page import PlanPage
from headrace_studio.plan.wording import PROPERTIES
from headrace_studio.running.session import Session
from headrace_studio.window.flow_tab import FlowTab


class Inspection(QObject):
    turned = Signal()  # to the plan, or back
    changed = Signal()  # the view, its zoom, or what is selected in the plan

    def __init__(self, tab: FlowTab, session: Session) -> None:
        super().__init__(tab)
        self._tab = tab
        self.inspector = Inspector(tab.document, session)
        self.board = MonitorBoard(tab.canvas, self.inspector, partial(_box_on, tab.canvas))
        self.page: PlanPage | None = None
        self.shows_plan = False
        self.inspector.plan_requested.connect(self.show_plan)
        if tab.page:
            tab.page.registered.plan_requested.connect(self.show_plan)
            self.inspector.changed.connect(self._list_monitors)

    def show_plan(self, of: str = "") -> None:
        if isinstance(document := self._tab.document, TextDocument):
            document.catch_up()
        if not self.page:
            self.page = PlanPage(self.inspector)
            self.page.view.chosen.connect(self.changed)
            self.page.view.zoomed.connect(self.changed)
            self.page.closed.connect(self.hide_plan)
        self._turn(self.page)
        self.page.show_plan_of(of)

    def hide_plan(self) -> None:
        if self.shows_plan:
            self._turn(None)

    @property
    def view(self) -> DiagramView:
        return self.page.view if self.page and self.shows_plan else self._tab.canvas

    @property
    def component(self) -> Component | None:
        """What is selected, in the plan or on the canvas, if it can be monitored."""
        if self.page and self.shows_plan:
            return self.page.component
        canvas = self._tab.canvas
        nodes, wires = canvas.selection.nodes, canvas.selection.wires
        if len(nodes) + len(wires) != 1 or self._tab.document.plan.errors:
            return None
        if nodes:
            return Component(Kind.OPERATOR, nodes[0]) if nodes[0] in self._tab.document.plan.stages else None
        (inlet,) = wires
        sources = self._tab.document.plan.sources.get(inlet.node, ())
        if inlet not in canvas.diagram.wires or (source := canvas.diagram.wires[inlet].source) not in sources:
            return None
        port = inlet.port if sources[inlet.port - 1 : inlet.port] == (source,) else sources.index(source) + 1
        return Component(Kind.QUEUE, inlet.node, str(port), source)

    def ask_to_monitor(self) -> None:
        if (component := self.component) and self.inspector.properties_of(component):
            MonitorDialog(self._tab, self.inspector, component, None).open()
        else:
            self._tab.canvas.said.emit("This is not part of the plan that is running. Run the flow again to monitor it")

    def _turn(self, page: PlanPage | None) -> None:
        self.shows_plan = page is not None
        self._tab.show_instead(page)
        self.turned.emit()
        self.changed.emit()

    def _list_monitors(self) -> None:
        assert self._tab.page
        watches = (trace.watch for trace in self.inspector.traces.values())
        described = {each.name: f"{PROPERTIES[each.property].lower()} of {each.component}" for each in watches}
        self._tab.page.registered.show_monitors(described)


def _box_on(canvas: Canvas, component: Component) -> QRectF | None:
    diagram = canvas.diagram
    if not component.source:
        return diagram.nodes[component.node].box if component.node in diagram.nodes else None
    inlets = [i for i, w in diagram.wires.items() if (i.node, w.source) == (component.node, component.source)]
    inlet = min(inlets, key=lambda each: str(each.port) != component.part, default=None)
    return QRectF(middle := diagram.wires[inlet].path().pointAtPercent(0.5), middle) if inlet else None
