"""A small map of a flow that does not fit the view. Press or drag on it to go there."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QPen, QTransform
from PySide6.QtWidgets import QGraphicsView, QWidget

from headrace_studio.canvas.scene import FlowScene
from headrace_studio.theme import colours, faded

FEWEST_NODES = 8  # below which a map is more in the way than of use


class Overview(QWidget):
    def __init__(self, view: QGraphicsView, diagram: FlowScene) -> None:
        super().__init__(view)
        self.setAccessibleName("Overview map")
        self.setFixedSize(176, 112)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self._allowed = True
        self._view, self._diagram = view, diagram
        self._bounds = QRectF()
        diagram.redrawn.connect(self._measure)
        for bar in view.horizontalScrollBar(), view.verticalScrollBar():
            bar.valueChanged.connect(self.refresh)
        self.hide()

    def allow(self, allowed: bool) -> None:
        self._allowed = allowed
        self.refresh()

    def _measure(self) -> None:
        self._bounds = self._diagram.bounds()
        self.refresh()

    def refresh(self) -> None:
        self.move(self._view.width() - self.width() - 10, self._view.height() - self.height() - 10)
        large = len(self._diagram.nodes) >= FEWEST_NODES
        self.setVisible(self._allowed and large and not self._in_sight().contains(self._bounds))
        self.update()

    def _in_sight(self) -> QRectF:
        return self._view.mapToScene(self._view.viewport().rect()).boundingRect()

    def _to_map(self) -> QTransform:
        scale = min((self.width() - 12) / self._bounds.width(), (self.height() - 12) / self._bounds.height())
        middle = self._bounds.center()
        centred = QTransform.fromTranslate(self.width() / 2, self.height() / 2)
        return centred.scale(scale, scale).translate(-middle.x(), -middle.y())

    def paintEvent(self, event: QPaintEvent) -> None:
        to_map, frame = self._to_map(), QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(colours().border)
            painter.setBrush(colours().card)
            painter.drawRoundedRect(frame, 6, 6)
            for node in self._diagram.nodes.values():
                role = "error" if node.look.severity == "error" else node.look.entry.category
                painter.fillRect(to_map.mapRect(node.box).adjusted(0, 0, 0.5, 0.5), colours()[role])
            painter.setPen(QPen(colours().select, 1))
            painter.setBrush(faded(colours().select, 0.12))
            painter.drawRect(to_map.mapRect(self._in_sight()) & frame.adjusted(2, 2, -2, -2))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._view.centerOn(self._to_map().inverted()[0].map(event.position()))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)
