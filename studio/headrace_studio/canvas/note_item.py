"""A note on the canvas."""

from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QPainter, QPen, QTextOption
from PySide6.QtWidgets import QGraphicsRectItem, QStyleOptionGraphicsItem, QWidget

from headrace.flow.graph import Note
from headrace_studio.canvas.drawing import HALO, draw_halo, font, rounded
from headrace_studio.theme import colours, faded

SMALLEST = (64, 32)
GRIP = 16


class NoteItem(QGraphicsRectItem):
    def __init__(self, note: Note) -> None:
        super().__init__()
        self.setFlag(self.GraphicsItemFlag.ItemIsSelectable)
        self.setZValue(-2)
        self.set_note(note)

    def set_note(self, note: Note) -> None:
        self.note = note
        self._paper = QRectF(0, 0, *map(max, note.size, SMALLEST))
        self.setPos(*note.at)
        self.setRect(self._paper.adjusted(-HALO - 1, -HALO - 1, HALO + 1, HALO + 1))
        self.update()

    @property
    def box(self) -> QRectF:
        return self._paper.translated(self.pos())

    @property
    def grip(self) -> QRectF:
        return QRectF(self.box.right() - GRIP, self.box.bottom() - GRIP, GRIP, GRIP)

    def paint(self, painter: QPainter, option: QStyleOptionGraphicsItem, widget: QWidget | None = None) -> None:
        outline, (right, bottom) = rounded(self._paper, 4, 4), (self._paper.right(), self._paper.bottom())
        if self.isSelected():
            draw_halo(painter, outline)
        painter.fillPath(outline, colours().note)
        painter.setPen(QPen(faded(colours().warning, 0.45), 1))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawPath(outline)
        painter.drawLines([QLineF(right - reach, bottom - 3, right - 3, bottom - reach) for reach in (7, 11)])
        wrapping = QTextOption()
        wrapping.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
        painter.setFont(font(12))
        painter.setPen(colours().text)
        painter.drawText(self._paper.adjusted(10, 7, -10, -5), self.note.text, wrapping)
