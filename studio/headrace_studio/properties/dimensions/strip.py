"""A strip of tuples, with the windows that hold them beneath."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QPen, QPolygonF
from PySide6.QtWidgets import QWidget

from headrace_studio import theme
from headrace_studio.properties.dimensions.preview import Preview, Window

_HEIGHT, _MARGIN, _DOTS, _LANES_TOP, _TALLEST_LANE = 124, 14, 30, 42, 20
_MOST_LANES = 12


class Strip(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("The windows that these settings make")
        self.setFixedHeight(_HEIGHT)
        self.preview = Preview()

    def show_preview(self, preview: Preview) -> None:
        self.preview = preview
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(theme.colours().border)
            painter.setBrush(theme.colours().card)
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5), 6, 6)
            if not self.preview.labels:
                painter.setPen(theme.colours().muted)
                flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(self.rect().adjusted(_MARGIN, 0, -_MARGIN, 0), flags, self.preview.caption)
                return
            self._paint_tuples(painter)
            lanes = self._lanes()
            height = min(_TALLEST_LANE, (_HEIGHT - _LANES_TOP - 6) / max(len(lanes), 1))
            for number, lane in enumerate(lanes):
                for window in lane:
                    self._paint_window(painter, window, _LANES_TOP + number * height, height * 0.72)

    @property
    def _pitch(self) -> float:
        return (self.width() - 2 * _MARGIN) / len(self.preview.labels)

    def _x(self, index: float) -> float:
        return _MARGIN + (index + 0.5) * self._pitch

    def _lanes(self) -> list[list[Window]]:
        lanes: list[list[Window]] = []
        for window in self.preview.windows:
            if free := next((lane for lane in lanes if lane[-1].last < window.first), None):
                free.append(window)
            elif len(lanes) < _MOST_LANES:
                lanes.append([window])
        return lanes

    def _paint_tuples(self, painter: QPainter) -> None:
        labels = self.preview.labels
        widest = max(map(self.fontMetrics().horizontalAdvance, labels)) + 8
        every = next((n for n in (1, 2, 5, 10, 20) if n * self._pitch >= widest), 50)
        radius = min(3.5, self._pitch * 0.36)
        painter.setBrush(theme.colours().text)
        for index, text in enumerate(labels):
            painter.setPen(Qt.PenStyle.NoPen)
            painter.drawEllipse(QPointF(self._x(index), _DOTS), radius, radius)
            if (index + (labels[0] != "0")) % every == 0:
                painter.setPen(theme.colours().muted)
                painter.drawText(QRectF(self._x(index) - 60, 5, 120, 18), Qt.AlignmentFlag.AlignCenter, text)

    def _paint_window(self, painter: QPainter, window: Window, top: float, height: float) -> None:
        ink, unfinished = theme.colours().window, window.last == len(self.preview.labels) - 1
        dashed = unfinished and window.last not in window.emissions
        bar = QRectF(QPointF(self._x(window.first - 0.42), top), QPointF(self._x(window.last + 0.42), top + height))
        painter.setPen(QPen(ink, 1, Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine))
        painter.setBrush(theme.faded(ink, 0.07 if dashed else 0.22))
        painter.drawRoundedRect(bar, 3, 3)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(ink)
        reach = min(height * 0.42, 5)
        for index in window.emissions:
            centre = QPointF(self._x(index), bar.center().y())
            corners = ((0, -reach), (reach, 0), (0, reach), (-reach, 0))
            painter.drawPolygon(QPolygonF([centre + QPointF(x, y) for x, y in corners]))
