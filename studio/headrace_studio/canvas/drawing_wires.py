"""The gesture that draws a wire, from either end, or picks one up to put it elsewhere."""

from collections.abc import Callable

from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QPainterPath, QPen
from PySide6.QtWidgets import QApplication, QLabel

from headrace.flow.graph import Source
from headrace_studio.canvas.diagram import DiagramView
from headrace_studio.canvas.drawing import curve
from headrace_studio.canvas.gesture import Gesture
from headrace_studio.canvas.scene import Port
from headrace_studio.document.document import Document
from headrace_studio.document.wiring import (
    Inlet,
    connected,
    free_inlet,
    next_outlet,
    refusals_from,
    refusals_into,
    source_of,
)
from headrace_studio.theme import colours

CATCH = 20  # screen pixels


class DrawWire(Gesture):
    def __init__(
        self,
        view: DiagramView,
        document: Document,
        port: Port,
        at: QPoint,
        on_loose_end: Callable[[Port, QPointF], None],
        on_refusal: Callable[[str], None],
    ) -> None:
        self._view, self._document, self._pressed = view, document, at
        self._on_loose_end, self._on_refusal = on_loose_end, on_refusal
        feeder = source_of(document.flow, port) if isinstance(port, Inlet) else None
        self._lifted = port if feeder and isinstance(port, Inlet) else None
        self._anchor = anchor = feeder or port
        self._flow = connected(document.flow, None, self._lifted) if self._lifted else document.flow
        plan = document.plan
        self._refusals = refusals_from(plan, anchor) if isinstance(anchor, Source) else refusals_into(plan, anchor)
        self._dragged = False
        self._line = view.diagram.addPath(QPainterPath())
        self._line.setZValue(1)
        self._reason = QLabel(view, textFormat=Qt.TextFormat.PlainText, wordWrap=True, margin=6)
        self._reason.setMinimumWidth(220)
        self._reason.setProperty("role", "popup")
        self._reason.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)

    def move(self, at: QPoint) -> None:
        if not self._dragged:
            if (at - self._pressed).manhattanLength() < QApplication.startDragDistance():
                return
            self._dragged = True
            self._light(True)
        diagram, point = self._view.diagram, self._view.mapToScene(at)
        port, refusal = self._target(point)
        ends = diagram.port_point(self._anchor), diagram.port_point(port) if port else point
        self._line.setPath(curve(*ends) if isinstance(self._anchor, Source) else curve(ends[1], ends[0]))
        dashes = Qt.PenStyle.SolidLine if port else Qt.PenStyle.DashLine
        self._line.setPen(QPen(colours().error if refusal else colours().select, 2, dashes))
        self._reason.setText(refusal)
        self._reason.adjustSize()
        self._reason.move(min(at.x() + 12, self._view.width() - self._reason.width()), at.y() + 28)
        self._reason.setVisible(bool(refusal))

    def clear(self) -> None:
        self._light(False)
        self._view.diagram.removeItem(self._line)
        self._reason.hide()
        self._reason.deleteLater()

    def finish(self, at: QPoint) -> None:
        anchor, point = self._anchor, self._view.mapToScene(at)
        if not self._dragged:
            return
        match (anchor, *self._target(point)):
            case (Source() as source, Inlet() as inlet, _) | (Inlet() as inlet, Source() as source, _):
                self._document.edit(f"Wire {source} to {inlet.node}", connected(self._flow, source, inlet))
            case (_, _, refusal) if refusal:
                self._on_refusal(refusal)
            case _ if self._lifted:
                self._document.edit("Delete Wire", self._flow)
            case _ if not self._view.diagram.node_at(point):
                self._on_loose_end(anchor, point)

    def _target(self, point: QPointF) -> tuple[Port | None, str]:
        """The port that the loose end would take here, or why there is none."""
        diagram, forwards = self._view.diagram, isinstance(self._anchor, Source)
        port = diagram.port_at(point, CATCH / self._view.zoom, (Inlet if forwards else Source,))
        body = diagram.node_at(point)
        name = port.node if port else body.look.name if body else None
        if name is None or name == self._anchor.node:
            return None, ""
        if self._refusals[name]:
            return None, self._refusals[name]
        port = port or (free_inlet if forwards else next_outlet)(self._flow, name)
        return port, "" if port else f"{name} has no free input. Drop on a port to replace its wire, or use a Union."

    def _light(self, on: bool) -> None:
        diagram = self._view.diagram
        for name, node in diagram.nodes.items():
            refused = bool(self._refusals.get(name))
            node.inviting = on and not refused
            node.setOpacity(0.45 if on and refused and name != self._anchor.node else 1)
            node.update()
        if self._lifted in diagram.wires:
            diagram.wires[self._lifted].setVisible(not on)
