"""A view of a flow that pans, zooms and explains, but does not edit."""

import math

from PySide6.QtCore import QEvent, QPoint, QPointF, QRect, QRectF, Qt, Signal
from PySide6.QtGui import QHelpEvent, QKeyEvent, QMouseEvent, QPainter, QPen, QResizeEvent, QTransform, QWheelEvent
from PySide6.QtWidgets import QFrame, QGraphicsView, QToolTip

from headrace.flow.layout import GRID
from headrace_studio import theme
from headrace_studio.canvas.gesture import Gesture, Pan
from headrace_studio.canvas.overview import Overview
from headrace_studio.canvas.scene import FlowScene

LEAST_ZOOM, MOST_ZOOM = 0.05, 4.0
WIRE_REACH = 6  # screen pixels
EXTENT = 2 * 10**7  # twice as far as a file may place a node
ARROWS = {Qt.Key.Key_Left: (-1, 0), Qt.Key.Key_Right: (1, 0), Qt.Key.Key_Up: (0, -1), Qt.Key.Key_Down: (0, 1)}


class DiagramView(QGraphicsView):
    zoomed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.diagram = FlowScene(self)
        self.setScene(self.diagram)
        self.setSceneRect(-EXTENT, -EXTENT, 2 * EXTENT, 2 * EXTENT)
        self.setAccessibleName("Diagram")
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setRenderHint(QPainter.RenderHint.Antialiasing)
        self.setCacheMode(self.CacheModeFlag.CacheBackground)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setAcceptDrops(False)  # so that a dropped file reaches the window
        self.viewport().setAcceptDrops(False)
        self.viewport().setMouseTracking(True)
        self.overview = Overview(self, self.diagram)
        self.gesture: Gesture | None = None
        self.stays_fitted = True  # until the user takes charge of the view
        self._space_held = False
        theme.signals.changed.connect(self.resetCachedContent)

    @property
    def zoom(self) -> float:
        return self.transform().m11()

    def zoom_to(self, zoom: float, about: QPoint | None = None) -> None:
        about = self.viewport().rect().center() if about is None else about
        held, zoom = self.mapToScene(about), min(max(zoom, LEAST_ZOOM), MOST_ZOOM)
        self.setTransform(QTransform.fromScale(zoom, zoom))
        self.pan(about - self.mapFromScene(held))
        self.overview.refresh()
        self.zoomed.emit()

    def pan(self, by: QPoint) -> None:
        self.stays_fitted = False
        self.horizontalScrollBar().setValue(self.horizontalScrollBar().value() - by.x())
        self.verticalScrollBar().setValue(self.verticalScrollBar().value() - by.y())

    def extent(self) -> QRectF:
        return self.diagram.bounds().adjusted(0, -24, 1, 0)

    def fit(self) -> None:
        bounds, room = self.extent(), self.viewport().rect().adjusted(4, 4, -4, -4)
        self.zoom_to(min(1, room.width() / bounds.width(), room.height() / bounds.height()))
        self.centerOn(bounds.center())
        self.stays_fitted = True

    def bring_into_view(self, name: str) -> None:
        self.ensureVisible(self.diagram.bounds([name]), 0, 0)

    def tip_at(self, point: QPointF) -> str:
        if node := self.diagram.node_at(point):
            return "\n".join(filter(None, [node.look.tip, node.status]))
        inlet = self.diagram.wire_at(point, WIRE_REACH / self.zoom)
        return self.diagram.wires[inlet].tip if inlet else ""

    def gesture_for(self, event: QMouseEvent) -> Gesture | None:
        """What a press of the left button begins."""
        return Pan(self.pan, event.position().toPoint())

    def hover(self, point: QPointF) -> None:
        self.viewport().unsetCursor()

    def finish_gesture(self, at: QPoint) -> None:
        if gesture := self.gesture:
            gesture.move(at)
            self.cancel_gesture()
            gesture.finish(at)

    def cancel_gesture(self) -> None:
        if gesture := self.gesture:
            self.gesture = None
            gesture.clear()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.cancel_gesture()
        self.stays_fitted = False
        left = event.button() == Qt.MouseButton.LeftButton
        if event.button() == Qt.MouseButton.MiddleButton or (left and self._space_held):
            self.gesture = Pan(self.pan, event.position().toPoint())
            self.viewport().setCursor(Qt.CursorShape.ClosedHandCursor)
        elif left:
            self.gesture = self.gesture_for(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        at = event.position().toPoint()
        if self.gesture:
            if not isinstance(self.gesture, Pan):
                self._follow_past_edge(at)
            self.gesture.move(at)
        elif not self._space_held:
            self.hover(self.mapToScene(at))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.finish_gesture(at := event.position().toPoint())
        self.hover(self.mapToScene(at))

    def _follow_past_edge(self, at: QPoint) -> None:
        def pull(position: int, length: int) -> int:
            return min(GRID, max(-GRID, min(max(position, 0), length) - position))

        self.pan(QPoint(pull(at.x(), self.viewport().width()), pull(at.y(), self.viewport().height())))

    def wheelEvent(self, event: QWheelEvent) -> None:
        turn = event.angleDelta()
        if event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self.zoom_to(self.zoom * 1.2 ** (turn.y() / 120), event.position().toPoint())
        else:
            by = turn / 2 if event.pixelDelta().isNull() else event.pixelDelta()
            self.pan(by.transposed() if event.modifiers() & Qt.KeyboardModifier.ShiftModifier and by.y() else by)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Space:
            self._space_held = True
            self.viewport().setCursor(Qt.CursorShape.OpenHandCursor)
        else:
            event.ignore()

    def keyReleaseEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Space and not event.isAutoRepeat():
            self._space_held = False
            self.viewport().unsetCursor()

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.FocusOut:
            self._space_held = False
        return super().event(event)

    def viewportEvent(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ToolTip and isinstance(event, QHelpEvent):
            QToolTip.showText(event.globalPos(), theme.plain_tip(self.tip_at(self.mapToScene(event.pos()))), self)
            return True
        return super().viewportEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if self.stays_fitted:
            self.fit()
        self.overview.refresh()

    def drawBackground(self, painter: QPainter, rect: QRectF | QRect) -> None:
        painter.fillRect(rect, theme.colours().canvas)
        step = GRID * 2 ** max(0, math.ceil(math.log2(0.7 / self.zoom)))
        xs = range(step * math.floor(rect.left() / step), math.ceil(rect.right()) + step, step)
        ys = range(step * math.floor(rect.top() / step), math.ceil(rect.bottom()) + step, step)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        painter.setPen(QPen(theme.faded(theme.colours().wire, 0.5), 1 / self.zoom))
        painter.drawPoints([QPointF(x, y) for x in xs for y in ys])
