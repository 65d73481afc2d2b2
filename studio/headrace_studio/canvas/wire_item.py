"""A wire, and the count that rides on it. A stream is one line; a relation is two."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPainterPath, QPainterPathStroker, QPen
from PySide6.QtWidgets import QGraphicsItem, QGraphicsPathItem, QGraphicsRectItem, QStyleOptionGraphicsItem, QWidget

from headrace.flow.graph import Source
from headrace.values.wires import Wire
from headrace_studio.canvas.drawing import brief_count, curve, draw_line, font, text_width
from headrace_studio.theme import colours, faded

MOST_FIELDS_IN_TIP = 24


class WireItem(QGraphicsPathItem):
    def __init__(self, source: Source) -> None:
        super().__init__()
        self.setZValue(-1)
        self.source = source
        self.wire: Wire | None = None  # unknown until all that is upstream checks
        self.count: int | None = None  # unknown until the flow runs
        self.selected = False
        self.splicing = False
        self._ends = QPointF(), QPointF()
        self._gap = QGraphicsPathItem(self)
        self._pill = _Pill(self)
        self.restyle()

    def route(self, start: QPointF, end: QPointF) -> None:
        if (start, end) != self._ends:
            self._ends = start, end
            self.setPath(path := curve(start, end))
            self._pill.setPos((start + end) / 2 if end.x() >= start.x() else path.pointAtPercent(0.5))
            if self._gap.isVisible():
                self._gap.setPath(path)

    def carry(self, source: Source, wire: Wire | None) -> None:
        before = self.wire and self.wire.kind
        self.source, self.wire = source, wire
        if before != (wire and wire.kind):
            self.restyle()

    def set_count(self, count: int | None) -> None:
        if count != self.count:
            self.count = count
            self.restyle()

    def restyle(self) -> None:
        relation = bool(self.wire and self.wire.relation)
        colour = colours().select if self.selected or self.splicing else colours().wire
        width = (5 if relation else 2) + self.selected
        pen = QPen(colour if self.wire or self.selected or self.splicing else faded(colour, 0.6), width)
        pen.setCapStyle(Qt.PenCapStyle.FlatCap)
        if self.splicing or self.count == 0:
            pen.setDashPattern([6 / width, 4 / width])
        self.setPen(pen)
        self._gap.setVisible(relation)
        self._gap.setPath(self.path() if relation else QPainterPath())
        self._gap.setPen(QPen(colours().canvas, 2))
        self._pill.set_text(brief_count(self.count) if self.count else "")

    def passes(self, point: QPointF, reach: float) -> bool:
        stroker = QPainterPathStroker()
        stroker.setWidth(2 * reach)
        on_pill = self._pill.isVisible() and self._pill.sceneBoundingRect().contains(point)
        return on_pill or stroker.createStroke(self.path()).contains(point)

    @property
    def tip(self) -> str:
        if not self.wire:
            return f"From {self.source}. Its fields will be known once all before it is in order."
        fields = [f"{name}: {type_}" for name, type_ in self.wire.schema.items()]
        if len(fields) > MOST_FIELDS_IN_TIP:
            fields[MOST_FIELDS_IN_TIP:] = [f"and {len(fields) - MOST_FIELDS_IN_TIP} more"]
        so_far = "" if self.count is None else f", {self.count:,} so far"
        return "\n".join([f"A {self.wire.kind} from {self.source}{so_far}", *fields])


class _Pill(QGraphicsRectItem):
    def __init__(self, parent: QGraphicsItem) -> None:
        super().__init__(parent)
        self._text = ""

    def set_text(self, text: str) -> None:
        self._text = text
        self.setVisible(bool(text))
        if text:
            width = max(22, text_width(text, font(11)) + 14)
            self.setRect(QRectF(-width / 2, -9, width, 18))
            self.update()

    def paint(self, painter: QPainter, option: QStyleOptionGraphicsItem, widget: QWidget | None = None) -> None:
        painter.setPen(QPen(faded(colours().wire, 0.6), 1))
        painter.setBrush(colours().card)
        painter.drawRoundedRect(self.rect(), 9, 9)
        draw_line(painter, self.rect(), self._text, font(11), colours().text, centred=True)
