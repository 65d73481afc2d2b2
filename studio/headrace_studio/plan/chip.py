"""A queue, a synopsis or a store, as the plan draws it."""

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter, QPainterPath, QPen
from PySide6.QtWidgets import QGraphicsRectItem, QStyleOptionGraphicsItem, QWidget

from headrace.runtime.anatomy import Component, Figures, Kind
from headrace_studio.canvas.drawing import brief_count, draw_halo, draw_line, font, text_width
from headrace_studio.plan.wording import SYMBOLS, brief_size
from headrace_studio.theme import colours, draw_icon, faded

HEIGHT, QUEUE_WIDTH, STATE_WIDTH = 22, 64, 128


class Chip(QGraphicsRectItem):
    def __init__(self, component: Component) -> None:
        super().__init__()
        self.setFlag(self.GraphicsItemFlag.ItemIsSelectable)
        self.component = component
        self.figure = ""
        self.offset = QPointF()  # from where it would be, had it not been dragged
        self._shape = QRectF(0, 0, QUEUE_WIDTH if component.kind == Kind.QUEUE else STATE_WIDTH, HEIGHT)
        self.setRect(self._shape.adjusted(-4, -4, 4, 4))

    @property
    def box(self) -> QRectF:
        return self._shape.translated(self.pos())

    def show_figures(self, figures: Figures | None) -> None:
        figure = ""
        if figures:
            count = figures.held if figures.rows_out is None else figures.rows_out
            figure = brief_size(figures.size or 0) if count is None else brief_count(count)
        if figure != self.figure:
            self.figure = figure
            self.update()

    def paint(self, painter: QPainter, option: QStyleOptionGraphicsItem, widget: QWidget | None = None) -> None:
        symbol, is_queue = SYMBOLS[self.component.kind], self.component.kind == Kind.QUEUE
        outline, ink, face = QPainterPath(), colours()[symbol.role], font(11)
        radius = HEIGHT / 2 if is_queue else 4
        outline.addRoundedRect(self._shape, radius, radius)
        if self.isSelected():
            draw_halo(painter, outline)
        painter.fillPath(outline, colours().card)
        painter.fillPath(outline, faded(ink, 0.08))
        painter.strokePath(outline, QPen(colours().select if self.isSelected() else faded(ink, 0.6), 1))
        left = self._shape.center().x() - 7 if is_queue and not self.figure else 5
        draw_icon(painter, QRectF(left, 4, 14, 14), symbol.icon, symbol.role)
        room = self._shape.adjusted(20, 0, -6, 0)
        if not is_queue:
            width = text_width(self.figure, face)
            draw_line(painter, room.adjusted(4, 0, -width - 4, 0), self.component.part.lower(), face, colours().muted)
            room.setLeft(room.right() - width)
        draw_line(painter, room, self.figure, face, colours().text, centred=True)
