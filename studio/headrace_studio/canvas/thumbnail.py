"""A flow's shape at a glance: an icon for each node, and the wires between."""

from PySide6.QtCore import QPointF, QRectF, QSize
from PySide6.QtGui import QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from headrace.flow.graph import Flow
from headrace.flow.layout import NODE_HEIGHT, ROW_GAP, corner
from headrace_studio.canvas.drawing import curve, rounded
from headrace_studio.document.wiring import wires
from headrace_studio.theme import colours, draw_icon, faded

TILE = 38
_SQUEEZE = 0.27, 48 / (NODE_HEIGHT + ROW_GAP)  # from the canvas's spacing to that of tiles


class Thumbnail(QWidget):
    def __init__(self, flow: Flow) -> None:
        super().__init__(accessibleName="Picture of the flow")
        self._flow = flow
        left, top = corner(flow.layout.values())
        self._tiles = {
            name: QRectF((x - left) * _SQUEEZE[0], (y - top) * _SQUEEZE[1], TILE, TILE)
            for name, (x, y) in flow.layout.items()
        }

    def minimumSizeHint(self) -> QSize:
        return QSize(200, 104)

    def paintEvent(self, event: QPaintEvent) -> None:
        bounds = QRectF(0, 0, TILE, TILE)
        for tile in self._tiles.values():
            bounds |= tile
        scale = min(1, (self.width() - 24) / bounds.width(), (self.height() - 16) / bounds.height())
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.fillPath(rounded(QRectF(self.rect()), 6, 6), colours().canvas)
            painter.translate(self.width() / 2, self.height() / 2)
            painter.scale(scale, scale)
            painter.translate(-bounds.center())
            self._paint_flow(painter)

    def _paint_flow(self, painter: QPainter) -> None:
        half = QPointF(TILE / 2, 0)
        for inlet, source in wires(self._flow):
            start, end = self._tiles[source.node].center() + half, self._tiles[inlet.node].center() - half
            painter.strokePath(curve(start, end), QPen(colours().wire, 2))
        for name, tile in self._tiles.items():
            operator = self._flow.nodes[name].operator
            entry, accent = operator.entry, colours()[operator.entry.category]
            outline = rounded(tile, 8 if entry.inputs[1] else TILE / 2, 8 if operator.output_labels() else TILE / 2)
            painter.fillPath(outline, colours().card)
            painter.fillPath(outline, faded(accent, 0.14))
            painter.strokePath(outline, QPen(faded(accent, 0.6), 1))
            draw_icon(painter, tile.adjusted(9, 9, -9, -9), entry.icon, entry.category)
