"""How a timeline looks: groups at the left, windows and tuples along an axis, and what is open at the right."""

import math
import re
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QPainter, QPen

from headrace.hosts.inspection.timeline import Bar, Lane, Timeline
from headrace.values.times import SECOND
from headrace_studio.canvas.drawing import draw_line, font, text_width
from headrace_studio.theme import colours, faded

AXIS = 22
_BAR, _THIN_BAR, _DOTS, _GAP = 20, 5, 30, 5
_MOST_LEVELS = 6
_NUMBERED = 80  # the most dots in view of a lane that are worth numbering
_TIME_STEPS = (15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21_600, 43_200, 86_400)  # seconds
_TIMESTAMP = re.compile(r"(\d{4}-\d\d-\d\d)T([\d:.]+)Z")


def briefly(text: str) -> str:
    """Midnight is just its date. Any other time goes without its date, unless the text speaks of several days."""
    one_day = len({day for day, _ in _TIMESTAMP.findall(text)}) == 1
    return _TIMESTAMP.sub(lambda at: at[1] if at[2] == "00:00:00" else at[2] if one_day else at[0], text)


def levels_of(bars: Sequence[Bar]) -> list[int]:
    """So that bars which overlap lie one above another, as far as there is room."""
    ends, levels = list[float](), []
    for bar in bars:
        level = next((n for n, end in enumerate(ends) if end <= bar.start), len(ends))
        level = min(range(_MOST_LEVELS), key=ends.__getitem__) if level == _MOST_LEVELS else level
        ends[level : level + 1] = [bar.end + (0.5 if bar.start == bar.end or not bar.title else 0)]
        levels.append(level)
    return levels


def lane_height(lanes: Sequence[Lane]) -> int:
    depth = max((max(levels_of(lane.bars[-24:]), default=0) + 1 for lane in lanes[:24]), default=1)
    roomy = depth <= 3 and len(lanes) <= 4
    return _GAP + (depth * (_BAR + 1) if roomy else max(_BAR + 1, depth * (_THIN_BAR + 1))) + _DOTS


class Drawing:
    def __init__(
        self, room: QRect, span: tuple[float, float], height: int, scrolled: int, named: bool, has_open: bool
    ) -> None:
        self._room, self._span, self._height, self._scrolled = room, span, height, scrolled
        left, right = 76 if named else 48, min(420, int(room.width() * 0.36)) if has_open else 0
        self.plot = QRectF(left, AXIS, max(1, room.width() - left - right), max(1, room.height() - AXIS))

    def x(self, position: Any) -> Any:
        return self.plot.left() + (position - self._span[0]) * (self.plot.width() / (self._span[1] - self._span[0]))

    def position(self, x: float) -> float:
        return self._span[0] + (x - self.plot.left()) * (self._span[1] - self._span[0]) / self.plot.width()

    def top(self, place: int) -> int:
        return AXIS + place * self._height - self._scrolled

    def dots_y(self, place: int) -> int:
        return self.top(place + 1) - _DOTS + 8

    def paint(self, painter: QPainter, timeline: Timeline | None, lanes: Sequence[Lane], hint: str) -> None:
        painter.fillRect(self._room, colours().card)
        if not (timeline and lanes):
            draw_line(painter, QRectF(self._room).adjusted(8, 0, -8, 0), hint, font(12), colours().muted, centred=True)
            return
        self._axis(painter, timeline)
        first = self._scrolled // self._height
        for place in range(first, min(len(lanes), first + self._room.height() // self._height + 2)):
            painter.setClipRect(self._room.adjusted(0, AXIS, 0, 0))
            painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
            self._margins(painter, timeline, lanes[place], self.top(place))
            painter.setClipRect(self.plot)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self._bars(painter, timeline, lanes[place], self.top(place) + _GAP)
            self._dots(painter, lanes[place], self.dots_y(place))

    def _axis(self, painter: QPainter, timeline: Timeline) -> None:
        plot, muted = self.plot, colours().muted
        draw_line(painter, QRectF(8, 0, plot.left() - 14, AXIS), timeline.axis or "tuple", font(11), muted)
        for tick, text in self._ticks(timeline):
            x, width = round(self.x(tick)), text_width(text, font(11))
            painter.setPen(faded(colours().border, 0.6))
            painter.drawLine(x, AXIS, x, self._room.bottom())
            if plot.left() - 12 <= x - width / 2 and x + width / 2 <= plot.right():
                draw_line(painter, QRectF(x - width / 2, 0, width, AXIS), text, font(11), muted)
        painter.setPen(colours().border)
        painter.drawLine(0, AXIS - 1, self._room.right(), AXIS - 1)
        if plot.right() < self._room.right():
            painter.drawLine(QLineF(plot.right(), 0, plot.right(), self._room.bottom()))
            draw_line(painter, QRectF(plot.right() + 10, 0, 200, AXIS), "still open", font(11), muted)

    def _ticks(self, timeline: Timeline) -> Iterator[tuple[int, str]]:
        low, high = self._span
        dated = timeline.unit == SECOND and "T" in timeline.show(round(low))
        least = max(1.0, (high - low) * (96 if dated else 64) / self.plot.width())
        steps = [n * 10 ** math.floor(math.log10(least)) for n in (1, 2, 5, 10)]
        if timeline.unit == SECOND and 10 * SECOND < least <= _TIME_STEPS[-1] * SECOND:
            steps = [seconds * SECOND for seconds in _TIME_STEPS]
        elif timeline.unit == SECOND and least > 10 * SECOND:
            steps = [n * 10 ** math.floor(math.log10(least / 86_400e6)) * 86_400 * SECOND for n in (1, 2, 5, 10)]
        step = next(each for each in steps if each >= least)
        for tick in range(math.ceil(low / step) * step, math.floor(high) + 1, step):
            yield tick, briefly(timeline.show(tick))

    def _margins(self, painter: QPainter, timeline: Timeline, lane: Lane, top: int) -> None:
        painter.setPen(faded(colours().border, 0.8))
        painter.drawLine(0, top + self._height - 1, self._room.right(), top + self._height - 1)
        name = QRectF(8, top, self.plot.left() - 12, self._height)
        draw_line(painter, name, lane.group or "all", font(12, bold=True), colours()["text" if lane.group else "muted"])
        if opened := [bar for bar in lane.bars[-16:] if bar.open]:
            bar, more = opened[0], f", and {len(opened) - 1} more" if len(opened) > 1 else ""
            room = QRectF(self.plot.right() + 10, top, self._room.right() - self.plot.right() - 14, 16)
            lines = [
                (f"{briefly(bar.title) or 'A window'}{more}", True, "text"),
                (timeline.values_of(bar), False, "text"),
                (briefly(bar.note), False, "window"),
            ]
            lines = [line for line in lines if line[0]]
            for number, (text, bold, role) in enumerate(lines):
                place = room.translated(0, (self._height - 16 * len(lines)) / 2 + 16 * number)
                draw_line(painter, place, text, font(11, bold), colours()[role])

    def _bars(self, painter: QPainter, timeline: Timeline, lane: Lane, top: int) -> None:
        slack = 0 if timeline.axis else 0.4  # along a count, a bar takes in its first and last tuples
        shown = [bar for bar in lane.bars if bar.end + slack >= self._span[0] and bar.start - slack <= self._span[1]]
        shown = (
            shown
            if len(shown) < 400
            else [bar for n, bar in enumerate(shown) if bar.marked or bar.open or n % (len(shown) // 200) == 0]
        )
        levels = levels_of(shown)
        pitch = (self._height - _GAP - _DOTS) / (max(levels, default=0) + 1)
        for bar, level in sorted(zip(shown, levels, strict=True), key=lambda pair: pair[0].marked):
            left = max(self.x(bar.start - slack), self.plot.left() - 8)
            right = min(self.x(bar.end + slack), self.plot.right() + 8)
            box = QRectF(left + 1, top + level * pitch, max(right - left - 2, 3), min(_BAR, pitch - 1))
            ink = colours().select if bar.marked else colours().window
            style = Qt.PenStyle.DashLine if bar.open else Qt.PenStyle.SolidLine
            painter.setPen(QPen(ink if bar.marked or bar.open else faded(ink, 0.55), 1.5 if bar.marked else 1, style))
            painter.setBrush(faded(ink, 0.06 if bar.open else 0.24 if bar.marked else 0.14))
            painter.drawRoundedRect(box, min(4, box.height() / 2), min(4, box.height() / 2))
            room = box.intersected(self.plot).adjusted(5, 0, -3, 0)
            closer = bar.note.partition(" ")[0] if bar.link else ""
            texts = (
                (bar.title, "open")
                if bar.open
                else (bar.note if bar.link else "", f"{bar.title} {closer}".strip(), bar.title, closer)
            )
            fitting = (text for text in map(briefly, texts) if text and text_width(text, font(11)) <= room.width())
            if box.height() >= 13 and (text := next(fitting, "")):
                draw_line(painter, room, text, font(11), colours().text)

    def _dots(self, painter: QPainter, lane: Lane, y: int) -> None:
        xs = self.x(lane.positions)
        in_view = (xs >= self.plot.left() - 4) & (xs <= self.plot.right() + 4)
        few = np.count_nonzero(in_view) <= _NUMBERED
        for flags, role, size in (~lane.marked, "wire", 7 if few else 4), (lane.marked, "select", 9 if few else 6):
            painter.setPen(QPen(colours()[role], size, c=Qt.PenCapStyle.RoundCap))
            own = np.unique(xs[in_view & flags & ~lane.late].round()).tolist()
            painter.drawPoints([QPointF(x, y) for x in own])
        painter.setPen(QPen(colours().error, 2, c=Qt.PenCapStyle.RoundCap))
        for x in np.unique(xs[in_view & lane.late].round()).tolist():
            painter.drawLines([QLineF(x - 4, y - 4, x + 4, y + 4), QLineF(x - 4, y + 4, x + 4, y - 4)])
        if few:
            self._numbers(painter, lane, np.flatnonzero(in_view), xs, y + 6)

    def _numbers(self, painter: QPainter, lane: Lane, places: Any, xs: Any, top: int) -> None:
        """Neighbours shift aside, and one that would then be far from its dot is left out."""
        free = -math.inf
        for place in sorted(places.tolist(), key=lambda each: xs[each]):
            text = f"{lane.entries[place]:,}{' late' if lane.late[place] else ''}"
            face = font(10, bool(lane.marked[place]))
            width = text_width(text, face)
            if (left := max(xs[place] - width / 2, free)) <= xs[place] - width / 2 + 14:
                role = "error" if lane.late[place] else "select" if lane.marked[place] else "muted"
                draw_line(painter, QRectF(left, top, width, 13), text, face, colours()[role])
                free = left + width + 4
