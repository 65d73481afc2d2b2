"""The timeline as something to scroll, zoom and point at. Only the lanes in view are ever drawn."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QEvent, QPoint, QSize, Qt, Signal
from PySide6.QtGui import QHelpEvent, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QAbstractScrollArea, QToolTip

from headrace.hosts.inspection.timeline import Lane, Timeline
from headrace_studio import theme
from headrace_studio.replay.timeline_drawing import AXIS, Drawing, lane_height
from headrace_studio.replay.wording import values_text

_REACH = 7  # pixels round a dot
_FEW_TUPLES = 300  # beyond this, the view closes in on those that are marked


class TimelineView(QAbstractScrollArea):
    tuple_chosen = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Timeline")
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.timeline: Timeline | None = None
        self.lanes: Sequence[Lane] = ()
        self.hint = ""
        self.span = (0.0, 1.0)  # the positions in view
        self._whole = (0.0, 1.0)
        self._fitted = True
        self._filter = ""
        self._grip: QPoint | None = None
        self._dragged = False
        self._height, self._has_open = lane_height(()), False
        theme.signals.changed.connect(self.viewport().update)

    def sizeHint(self) -> QSize:
        return QSize(400, 110)

    def show_timeline(self, timeline: Timeline | None, hint: str = "") -> None:
        before, self.timeline, self.hint = self.timeline, timeline, hint
        self.filter(self._filter)
        if not (timeline and timeline.lanes):
            return
        lanes = timeline.lanes
        edges = [edge for lane in lanes for bar in (*lane.bars[:1], *lane.bars[-1:]) for edge in (bar.start, bar.end)]
        edges += [int(edge) for lane in lanes for edge in (lane.positions.min(), lane.positions.max())]
        self._whole = _padded(edges)
        marked = [lane for lane in lanes if lane.marked.any()]
        elsewhere = (
            not before or before.node != timeline.node or self.span[0] > self._whole[1] or self.span[1] < self._whole[0]
        )
        if self._fitted or elsewhere or marked:
            self.fit()
        if marked and sum(len(lane.links) for lane in lanes) > _FEW_TUPLES:
            edges = [edge for lane in marked for bar in lane.bars if bar.marked for edge in (bar.start, bar.end)]
            edges += [
                edge for lane in marked for own in [lane.positions[lane.marked]] for edge in (own.min(), own.max())
            ]
            self.span = _padded(edges, 0.25) if min(edges) < max(edges) else self.span
        if marked:
            self.verticalScrollBar().setValue(0)  # they come first

    def filter(self, text: str) -> None:
        self._filter = text
        self.lanes = [
            lane for lane in (self.timeline.lanes if self.timeline else ()) if text.casefold() in lane.group.casefold()
        ]
        self._height = lane_height(self.lanes)
        self._has_open = any(lane.bars and lane.bars[-1].open for lane in self.lanes)
        self._fit_scroll_bar()
        self.viewport().update()

    def fit(self) -> None:
        self.span, self._fitted = self._whole, True
        self.viewport().update()

    def zoom(self, factor: float, about: float | None = None) -> None:
        low, high = self.span
        about = (low + high) / 2 if about is None else about
        width = min(max((high - low) / factor, 4.0), 2 * (self._whole[1] - self._whole[0]))
        self._move_to(about - (about - low) * width / (high - low), width)

    def _move_to(self, low: float, width: float) -> None:
        low = min(max(low, self._whole[0] - 0.9 * width), self._whole[1] - 0.1 * width)
        self.span, self._fitted = (low, low + width), False
        self.viewport().update()

    def _pan(self, pixels: float) -> None:
        width = self.span[1] - self.span[0]
        self._move_to(self.span[0] + pixels * width / self.drawing.plot.width(), width)

    @property
    def drawing(self) -> Drawing:
        named = any(lane.group for lane in self.lanes[:1])
        return Drawing(
            self.viewport().rect(), self.span, self._height, self.verticalScrollBar().value(), named, self._has_open
        )

    def _fit_scroll_bar(self) -> None:
        room, bar = self.viewport().height() - AXIS, self.verticalScrollBar()
        bar.setRange(0, max(0, len(self.lanes) * self._height - room))
        bar.setPageStep(max(1, room))
        bar.setSingleStep(self._height // 2)

    # What lies where

    def _lane_at(self, point: QPoint) -> Lane | None:
        place = (point.y() - AXIS + self.verticalScrollBar().value()) // self._height
        return self.lanes[place] if point.y() > AXIS and place < len(self.lanes) else None

    def _dot_at(self, point: QPoint) -> tuple[Lane, int] | None:
        drawing = self.drawing
        if not (lane := self._lane_at(point)) or abs(drawing.dots_y(self.lanes.index(lane)) - point.y()) > _REACH + 4:
            return None
        away = np.abs(drawing.x(lane.positions) - point.x())
        return (lane, int(away.argmin())) if away.min() <= _REACH and drawing.plot.contains(point) else None

    def tip_at(self, point: QPoint) -> str:
        if not (self.timeline and (lane := self._lane_at(point))):
            return ""
        trace, drawing = self.timeline.trace, self.drawing
        if found := self._dot_at(point):
            hop = trace.hop(link := int(lane.links[found[1]]))
            late = trace.refusals.get((self.timeline.node, link), "late" if lane.late[found[1]] else "")
            fields = values_text(trace.plan.wire(hop.source), hop.values, named=True)
            return f"Tuple {hop.entry:,}: {fields}\n{late}".strip()
        if point.x() > drawing.plot.right():
            bars = [bar for bar in lane.bars if bar.open]
        else:
            bars = [
                bar for bar in lane.bars if drawing.x(bar.start) - _REACH <= point.x() <= drawing.x(bar.end) + _REACH
            ]
        told = (
            "\n".join(filter(None, [bar.title * bar.open, bar.note, self.timeline.values_of(bar)])) for bar in bars[:4]
        )
        return "\n\n".join(told) or lane.group

    # Events

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self.viewport()) as painter:
            self.drawing.paint(painter, self.timeline, self.lanes, self.hint or self._why_empty)

    @property
    def _why_empty(self) -> str:
        return (
            "No group matches the filter." if self.timeline and self.timeline.lanes else "No tuple has reached it yet."
        )

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_scroll_bar()

    def viewportEvent(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ToolTip and isinstance(event, QHelpEvent):
            QToolTip.showText(event.globalPos(), theme.plain_tip(self.tip_at(event.pos())), self)
            return True
        return super().viewportEvent(event)

    def wheelEvent(self, event: QWheelEvent) -> None:
        turn = event.angleDelta()
        if event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self.zoom(1.25 ** (turn.y() / 120), self.drawing.position(event.position().x()))
        elif turn.x() or event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self._pan(-(turn.x() or turn.y()) / 2)
        else:
            super().wheelEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._grip, self._dragged = event.position().toPoint(), False

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        at = event.position().toPoint()
        if self._grip and (self._dragged or (at - self._grip).manhattanLength() > 4):
            self._pan(self._grip.x() - at.x())
            self.verticalScrollBar().setValue(self.verticalScrollBar().value() + self._grip.y() - at.y())
            self._grip, self._dragged = at, True

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if not self._dragged and (found := self._dot_at(event.position().toPoint())):
            self.tuple_chosen.emit(int(found[0].entries[found[1]]))
        self._grip = None

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.text() in ("+", "=", "-"):
            self.zoom(1 / 1.5 if event.text() == "-" else 1.5)
        elif event.text() == "0":
            self.fit()
        elif event.key() in (Qt.Key.Key_Left, Qt.Key.Key_Right):
            self._pan(-60 if event.key() == Qt.Key.Key_Left else 60)
        else:
            super().keyPressEvent(event)


def _padded(edges: Sequence[float], share: float = 0.035) -> tuple[float, float]:
    low, high = float(min(edges)), float(max(edges))
    margin = max((high - low) * share, 0.75)
    return low - margin, high + margin
