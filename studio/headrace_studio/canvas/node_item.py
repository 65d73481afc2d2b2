"""A node's box. It only paints: gestures live elsewhere."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter, QPainterPath, QPen
from PySide6.QtWidgets import QGraphicsRectItem, QStyleOptionGraphicsItem, QWidget

from headrace.flow.layout import NODE_HEIGHT
from headrace_studio.canvas.drawing import RADIUS, draw_halo, draw_line, font, rounded, text_width, zoom_of
from headrace_studio.canvas.look import Look
from headrace_studio.theme import colours, draw_icon, faded

STRIP = 36
PORT_RADIUS = 5
MARGIN = 36  # round the box, for port labels and the caption
SECOND_LINE_ZOOM, LETTERING_ZOOM = 0.6, 0.3  # the least at which each is drawn


class NodeItem(QGraphicsRectItem):
    def __init__(self, look: Look) -> None:
        super().__init__()
        self.setFlag(self.GraphicsItemFlag.ItemIsSelectable)
        self.status = ""  # while running
        self.inviting = False  # the wire being drawn may end here
        self.set_look(look)

    def set_look(self, look: Look) -> None:
        self.look = look
        self.setRect(look.box.adjusted(-MARGIN, -12, MARGIN, MARGIN))
        self.update()

    def set_status(self, status: str) -> None:
        if status != self.status:
            self.status = status
            self.update()

    @property
    def box(self) -> QRectF:
        return self.look.box.translated(self.pos())

    @property
    def outline(self) -> QPainterPath:
        look, end = self.look, NODE_HEIGHT / 2
        return rounded(look.box, RADIUS if look.inputs else end, RADIUS if look.outputs else end)

    def badge_holds(self, point: QPointF) -> bool:
        return bool(self.look.problems) and self.look.badge.contains(point - self.pos())

    def paint(self, painter: QPainter, option: QStyleOptionGraphicsItem, widget: QWidget | None = None) -> None:
        look = self.look
        accent = colours()["wire" if look.quiet else look.entry.category]
        if zoom_of(painter) < LETTERING_ZOOM:
            self._paint_from_afar(painter, accent)
            return
        self._paint_card(painter, accent)
        self._paint_lines(painter)
        for port in range(1, look.inputs + 1):
            self._paint_port(painter, look.inlet(port), str(port) if look.inputs > 1 else "", -1)
        for port, label in enumerate(look.outputs, 1):
            self._paint_port(painter, look.outlet(port), label if len(look.outputs) > 1 else "", 1)
        if look.severity:
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(colours().canvas)
            painter.drawEllipse(look.badge)
            draw_icon(painter, look.badge, "alert-circle" if look.severity == "error" else "alert", look.severity)
        if zoom_of(painter) >= SECOND_LINE_ZOOM:
            self._paint_caption(painter)

    def _paint_from_afar(self, painter: QPainter, accent: QColor) -> None:
        if self.isSelected() or self.inviting:
            painter.fillRect(self.look.box.adjusted(-10, -10, 10, 10), faded(colours().select, 0.5))
        painter.fillRect(self.look.box, colours().error if self.look.severity == "error" else accent)

    def _paint_card(self, painter: QPainter, accent: QColor) -> None:
        look, outline = self.look, self.outline
        if self.isSelected() or self.inviting:
            draw_halo(painter, outline, colours().success if self.inviting else None)
        painter.fillPath(outline, colours().canvas if look.disabled else colours().card)
        strip = QPainterPath()
        strip.addRect(0, -1, STRIP, look.size[1] + 2)
        painter.fillPath(outline.intersected(strip), faded(accent, 0.14))
        edge = colours().select if self.isSelected() else colours()[look.severity] if look.severity else None
        dashes = Qt.PenStyle.DashLine if look.disabled else Qt.PenStyle.SolidLine
        painter.strokePath(outline, QPen(edge or faded(colours().wire, 0.6), 1, dashes))
        glyph = QRectF(10, look.size[1] / 2 - 10, 20, 20)
        draw_icon(painter, glyph, look.entry.icon, "wire" if look.quiet else look.entry.category)

    def _paint_lines(self, painter: QPainter) -> None:
        look = self.look
        room = QRectF(STRIP + 8, look.size[1] / 2 - 9, look.size[0] - STRIP - 16, 18)
        sizes = (font(pixels, bold=True) for pixels in (13, 12, 11, 10))
        face = next((face for face in sizes if text_width(look.name, face) <= room.width()), font(11, bold=True))
        if zoom_of(painter) >= SECOND_LINE_ZOOM:
            second = look.quiet or look.summary or look.entry.title
            draw_line(painter, room.translated(0, 9), second, font(11), colours().muted)
            room.translate(0, -8)
        draw_line(painter, room, look.name, face, colours().muted if look.quiet else colours().text)

    def _paint_port(self, painter: QPainter, at: QPointF, label: str, side: int) -> None:
        painter.setPen(QPen(colours().wire, 1.5))
        painter.setBrush(colours().card)
        painter.drawEllipse(at, PORT_RADIUS - 0.5, PORT_RADIUS - 0.5)
        if label:
            width = min(text_width(label, font(9)), MARGIN - 8)
            room = QRectF(at.x() + (7 if side > 0 else -7 - width), at.y() - 12, width, 11)
            draw_line(painter, room, label, font(9), colours().muted)

    def _paint_caption(self, painter: QPainter) -> None:
        """What is wrong, or else what the running node holds, on up to two lines."""
        look = self.look
        failing = look.severity == "error" or (look.problems and not self.status)
        words = (look.problems[0].message if failing else self.status)[:300].split()
        room = QRectF(4 - MARGIN, look.size[1] + 5, look.size[0] + 2 * MARGIN - 8, 13)
        metrics, fitting = QFontMetricsF(font(11)), len(words)
        while fitting > 1 and metrics.horizontalAdvance(" ".join(words[:fitting])) > room.width():
            fitting -= 1
        colour = colours()[look.severity if failing else "muted"]
        for row, line in enumerate(filter(None, (words[:fitting], words[fitting:]))):
            draw_line(painter, room.translated(0, 13 * row), " ".join(line), font(11), colour, centred=True)
