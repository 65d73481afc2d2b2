"""The dotted line from a node to another that it names, as from a Query to its Table."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainterPath, QPen
from PySide6.QtWidgets import QGraphicsPathItem

from headrace_studio.theme import colours


class LinkItem(QGraphicsPathItem):
    def __init__(self) -> None:
        super().__init__()
        self.setZValue(-2)
        self.restyle()

    def route(self, one: QRectF, other: QRectF) -> None:
        """From the bottom of the upper box to the top of the lower, clear of their ports."""
        upper, lower = sorted((one, other), key=QRectF.top)
        start, end = QPointF(upper.center().x(), upper.bottom()), QPointF(lower.center().x(), lower.top())
        bend = QPointF(0, max(32, (end.y() - start.y()) / 2))
        path = QPainterPath(start)
        path.cubicTo(start + bend, end - bend, end)
        self.setPath(path)

    def restyle(self) -> None:
        self.setPen(QPen(colours().wire, 2, Qt.PenStyle.DotLine, Qt.PenCapStyle.RoundCap))
