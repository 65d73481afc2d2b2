"""Strokes and lettering that the items share."""

from functools import cache

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter, QPainterPath, QPen

from headrace_studio.theme import colours, faded

_CLEARANCE = 52  # from a port to a wire that passes beneath its node
RADIUS = 8
HALO = 3


@cache
def font(pixels: int, bold: bool = False) -> QFont:
    made = QFont()
    made.setPixelSize(pixels)
    made.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    made.setHintingPreference(QFont.HintingPreference.PreferNoHinting)  # so that widths hold at every zoom
    return made


def text_width(text: str, face: QFont) -> float:
    return QFontMetricsF(face).horizontalAdvance(text)


def draw_line(painter: QPainter, rect: QRectF, text: str, face: QFont, colour: QColor, centred: bool = False) -> None:
    """One line of text, cut short to fit."""
    painter.setFont(face)
    painter.setPen(colour)
    fitted = QFontMetricsF(face).elidedText(" ".join(text[:400].split()), Qt.TextElideMode.ElideRight, rect.width() + 1)
    across = Qt.AlignmentFlag.AlignHCenter if centred else Qt.AlignmentFlag.AlignLeft
    painter.drawText(rect, across | Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextDontClip, fitted)


def draw_halo(painter: QPainter, outline: QPainterPath, colour: QColor | None = None) -> None:
    painter.strokePath(outline, QPen(faded(colour or colours().select, 0.4), 2 * HALO + 1))


def zoom_of(painter: QPainter) -> float:
    return painter.worldTransform().m11()


def rounded(rect: QRectF, left: float = RADIUS, right: float = RADIUS) -> QPainterPath:
    """A box whose two ends may be rounded differently."""
    path = QPainterPath(QPointF(rect.left() + left, rect.top()))
    path.arcTo(rect.left(), rect.top(), 2 * left, 2 * left, 90, 90)
    path.arcTo(rect.left(), rect.bottom() - 2 * left, 2 * left, 2 * left, 180, 90)
    path.arcTo(rect.right() - 2 * right, rect.bottom() - 2 * right, 2 * right, 2 * right, 270, 90)
    path.arcTo(rect.right() - 2 * right, rect.top(), 2 * right, 2 * right, 0, 90)
    path.closeSubpath()
    return path


def _way_back(start: QPointF, end: QPointF) -> QPainterPath:
    """Beneath both ends, or between them where the end is a whole row further down."""
    level = (start.y() + end.y()) / 2 if end.y() > start.y() + 2 * _CLEARANCE else max(start.y(), end.y()) + _CLEARANCE
    right, left = start.x() + 24, end.x() - 24
    corners = [QPointF(right, start.y()), QPointF(right, level), QPointF(left, level), QPointF(left, end.y())]
    path = QPainterPath(start)
    for before, corner, after in zip([start, *corners], corners, [*corners[1:], end], strict=False):
        into, out_of = QLineF(corner, before), QLineF(corner, after)
        into.setLength(12)
        out_of.setLength(12)
        path.lineTo(into.p2())
        path.quadTo(corner, out_of.p2())
    path.lineTo(end)
    return path


def curve(start: QPointF, end: QPointF) -> QPainterPath:
    """A wire's course: it leaves and arrives level, and goes round the nodes to go backwards."""
    if end.x() < start.x() - _CLEARANCE:
        return _way_back(start, end)
    across, down = end.x() - start.x(), abs(end.y() - start.y())
    reach = QPointF(max(across / 2, min(160, max(-across, 0) / 2 + min(down, 48))), 0)
    path = QPainterPath(start)
    path.cubicTo(start + reach, end - reach, end)
    return path


def brief_count(count: int) -> str:
    """`1,204`, `56.7k`, `3.1M`."""
    if count < 10_000:
        return f"{count:,}"
    size, suffix = next(((size, suffix) for size, suffix in _MAGNITUDES if count < 1000 * size), _MAGNITUDES[-1])
    return f"{count // size}{suffix}" if count >= 100 * size else f"{10 * count // size / 10}{suffix}"


_MAGNITUDES = ((10**3, "k"), (10**6, "M"), (10**9, "B"), (10**12, "T"))
