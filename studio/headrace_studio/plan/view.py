"""The picture of a plan. Operators are the canvas's own boxes; queues lie between them, and their state below."""

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtCore import QPoint, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QKeyEvent, QMouseEvent, QPainterPath, QPen
from PySide6.QtWidgets import QGraphicsPathItem

from headrace.flow.layout import GRID, NODE_HEIGHT, ROW_GAP, laid_out
from headrace.runtime.anatomy import Anatomy, Component, Kind, Survey
from headrace_studio import theme
from headrace_studio.canvas.diagram import ARROWS, DiagramView
from headrace_studio.canvas.drawing import curve
from headrace_studio.canvas.gesture import Gesture, Pan
from headrace_studio.canvas.node_item import NodeItem
from headrace_studio.document.wiring import Inlet
from headrace_studio.plan.chip import HEIGHT, Chip
from headrace_studio.plan.wording import SYMBOLS, describe_component

_INDENT, _PITCH = 30, HEIGHT + 5  # of the state below an operator


class PlanView(DiagramView):
    chosen = Signal()
    moved = Signal()
    menu_requested = Signal(QPoint)

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Plan")
        self.overview.allow(False)
        self.anatomy: Anatomy | None = None
        self.parts: dict[Component, NodeItem | Chip] = {}
        self.selected: Component | None = None
        self._shown: object = None
        self._flows, self._tethers = QGraphicsPathItem(), QGraphicsPathItem()
        for lines in self._flows, self._tethers:
            lines.setZValue(-1)
            self.diagram.addItem(lines)
        theme.signals.changed.connect(self._route)

    def show_plan(self, anatomy: Anatomy, end: str = "") -> None:
        """All of it, or what feeds the node `end`. What was dragged stays put while the components are the same."""
        whole = anatomy.plan.flow
        flow = (whole.feeding([end]) if end else whole).without(whole.nodes.keys() - anatomy.plan.stages.keys())
        components = [each for each in anatomy.ids if each.node in flow.nodes]
        self.anatomy, before, self._shown = anatomy, self._shown, (flow.nodes, components)
        if before == self._shown:
            return
        deepest = max(len(anatomy.state_of(node)) for node in flow.nodes)
        stretch = 1 + max(0, deepest * _PITCH - 4) / (NODE_HEIGHT + ROW_GAP)
        places = laid_out(replace(flow, layout={}, notes=())).layout
        flow = replace(flow, notes=(), layout={name: (x, round(y * stretch)) for name, (x, y) in places.items()})
        for part in self.parts.values():
            if isinstance(part, Chip):
                self.diagram.removeItem(part)
        self.diagram.show_plan(replace(anatomy.plan, flow=flow, problems=[]))
        for wire in self.diagram.wires.values():
            wire.hide()
        self.parts = {each: self._item_for(each) for each in components}
        self._route()
        self.fit()
        self.select(self.selected if self.selected in self.parts else None)

    def show_survey(self, survey: Survey | None) -> None:
        for component, part in self.parts.items():
            if isinstance(part, Chip):
                part.show_figures(survey.figures.get(component) if survey else None)

    def select(self, component: Component | None) -> None:
        self.selected = component
        for each, part in self.parts.items():
            part.setSelected(each == component)
        self.setAccessibleDescription(f"{SYMBOLS[component.kind].title} {component} selected" if component else "")
        self.chosen.emit()

    def box_of(self, component: Component) -> QRectF | None:
        return self.parts[component].box if component in self.parts else None

    def component_at(self, point: QPointF) -> Component | None:
        return next((each for each, part in reversed(self.parts.items()) if part.box.contains(point)), None)

    def extent(self) -> QRectF:
        found = QRectF()
        for part in self.parts.values():
            found |= part.box
        return found.adjusted(-GRID, -GRID, GRID, GRID)

    def tip_at(self, point: QPointF) -> str:
        if not (self.anatomy and (component := self.component_at(point))):
            return ""
        return f"{SYMBOLS[component.kind].title}: {component}\n{describe_component(component, self.anatomy)}"

    def gesture_for(self, event: QMouseEvent) -> Gesture | None:
        at = event.position().toPoint()
        self.select(component := self.component_at(self.mapToScene(at)))
        return Pan(self._mover(component), at) if component else super().gesture_for(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if not self.component_at(self.mapToScene(event.position().toPoint())):
            self.fit()

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if event.reason() == QContextMenuEvent.Reason.Mouse:
            self.select(self.component_at(self.mapToScene(event.pos())))
        self.menu_requested.emit(event.globalPos())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if not (way := ARROWS.get(Qt.Key(event.key()))) or not self.parts:
            super().keyPressEvent(event)
        elif self.selected and event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self._mover(self.selected)(QPoint(*way) * GRID)
        else:
            order = list(self.parts)
            self.select(chosen := order[(order.index(self.selected) + sum(way)) % len(order) if self.selected else 0])
            self.ensureVisible(self.parts[chosen].box, 0, 0)

    def _item_for(self, component: Component) -> NodeItem | Chip:
        if component.kind == Kind.OPERATOR:
            return self.diagram.nodes[component.node]
        self.diagram.addItem(chip := Chip(component))
        chip.setZValue(1)
        return chip

    def _mover(self, component: Component) -> Callable[[QPoint], None]:
        part = self.parts[component]

        def move(pixels: QPoint) -> None:
            by = QPointF(pixels) / self.zoom
            if isinstance(part, Chip):
                part.offset += by
            else:
                self.diagram.place({component.node: part.pos() + by})
            self._route()

        return move

    def _route(self) -> None:
        flows, tethers, depths = QPainterPath(), QPainterPath(), dict[str, int]()
        for component, chip in self.parts.items():
            if not isinstance(chip, Chip):
                continue
            if component.source:
                start = self.diagram.port_point(component.source)
                end = self.diagram.port_point(Inlet(component.node, int(component.part)))
                middle = QPointF(max((start.x() + end.x()) / 2, end.x() - 48), end.y())
                middle.setY(start.y() if abs(end.x() - start.x()) < 140 else end.y())
                chip.setPos(middle - QPointF(chip.box.width() / 2, HEIGHT / 2) + chip.offset)
                flows.addPath(curve(start, QPointF(chip.box.left(), chip.box.center().y())))
                flows.addPath(curve(QPointF(chip.box.right(), chip.box.center().y()), end))
            else:
                corner, depth = self.diagram.nodes[component.node].box.bottomLeft(), depths.get(component.node, 0)
                depths[component.node] = depth + 1
                chip.setPos(corner + QPointF(_INDENT, 7 + depth * _PITCH) + chip.offset)
                tethers.moveTo(corner + QPointF(_INDENT - 10, 0))
                tethers.lineTo(corner.x() + _INDENT - 10, chip.box.center().y())
                tethers.lineTo(chip.box.center())
        self._flows.setPath(flows)
        self._flows.setPen(QPen(theme.colours().wire, 2))
        self._tethers.setPath(tethers)
        self._tethers.setPen(QPen(theme.colours().wire, 1))
        self.moved.emit()
