"""Keeps a card for each monitor beside its component, on the canvas or in the plan."""

from collections.abc import Callable
from itertools import product

from PySide6.QtCore import QEvent, QLineF, QObject, QPoint, QRect, QRectF, Qt, QTimer
from PySide6.QtGui import QPen
from PySide6.QtWidgets import QGraphicsLineItem

from headrace.runtime.anatomy import Component
from headrace_studio import theme
from headrace_studio.canvas.diagram import DiagramView
from headrace_studio.canvas.node_item import NodeItem
from headrace_studio.plan.chip import Chip
from headrace_studio.plan.inspector import Inspector
from headrace_studio.plan.monitor_card import SIZE, MonitorCard
from headrace_studio.widgets.basics import discard

_MARGIN, _SEARCH_STEP = 4, 24  # pixels
_SETTLING_MS = 30
_COST_OF_COVERING = 0.5  # for each square pixel, against each pixel of distance


class MonitorBoard(QObject):
    def __init__(self, view: DiagramView, inspector: Inspector, box_of: Callable[[Component], QRectF | None]) -> None:
        super().__init__(view)
        self.cards: dict[str, MonitorCard] = {}
        self._view, self._inspector, self._box_of = view, inspector, box_of
        self._leads: dict[str, QGraphicsLineItem] = {}
        moves = view.horizontalScrollBar().valueChanged, view.verticalScrollBar().valueChanged, view.zoomed
        for signal in *moves, inspector.changed, inspector.measured, theme.signals.changed:
            signal.connect(self.refresh)
        self._settling = QTimer(self, singleShot=True, interval=_SETTLING_MS)
        self._settling.timeout.connect(self._place_afresh)
        view.zoomed.connect(self._settling.start)
        view.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Show, QEvent.Type.Resize):
            self._settling.start()
        return False

    def _place_afresh(self) -> None:
        for card in self.cards.values():
            card.offset = card.offset if card.placed_by_hand else None
        self.refresh()

    def refresh(self) -> None:
        traces = self._inspector.traces
        for name in [
            name for name, card in self.cards.items() if name not in traces or traces[name].watch != card.watch
        ]:
            discard(self.cards.pop(name))
            self._view.diagram.removeItem(self._leads.pop(name))
        for name, trace in traces.items() if self._view.isVisible() else ():
            box = self._box_of(trace.watch.component)
            if box is not None:
                self._place(name, self.cards.get(name) or self._add(name), box)
            if name in self.cards:
                self.cards[name].setVisible(box is not None)
                self._leads[name].setVisible(box is not None)

    def _add(self, name: str) -> MonitorCard:
        card = self.cards[name] = MonitorCard(self._view, self._inspector, name)
        card.dragged.connect(self.refresh)
        self._leads[name] = lead = QGraphicsLineItem()
        lead.setZValue(-0.5)
        self._view.diagram.addItem(lead)
        return card

    def _place(self, name: str, card: MonitorCard, box: QRectF) -> None:
        anchor, room = self._view.mapFromScene(box.center()), self._room
        wanted = self._free_spot(anchor) if card.offset is None else anchor + card.offset
        spot = QPoint(max(room.left(), min(wanted.x(), room.right())), max(room.top(), min(wanted.y(), room.bottom())))
        if card.offset is None or card.underMouse():
            card.offset = spot - anchor
        card.move(spot)
        card.refresh()
        pen = QPen(theme.colours().select, 1, Qt.PenStyle.DashLine)
        pen.setCosmetic(True)
        self._leads[name].setPen(pen)
        self._leads[name].setLine(QLineF(box.center(), self._view.mapToScene(card.geometry().center())))

    @property
    def _room(self) -> QRect:
        """For a card's top left corner."""
        return self._view.rect().adjusted(_MARGIN, _MARGIN, -SIZE.width() - _MARGIN, -SIZE.height() - _MARGIN)

    def _free_spot(self, anchor: QPoint) -> QPoint:
        """The nearest that covers the least."""
        view, room = self._view, self._room
        boxes = [each.box for each in view.items(view.rect()) if isinstance(each, NodeItem | Chip)]
        taken = [QRect(view.mapFromScene(box.topLeft()), view.mapFromScene(box.bottomRight())) for box in boxes]
        taken += [QRect(anchor - QPoint(24, 12), anchor + QPoint(24, 12))]
        taken += 4 * [card.geometry() for card in self.cards.values() if card.offset is not None]
        taken = [each.adjusted(-6, -6, 6, 6) for each in taken if each.intersects(view.rect())][-60:]

        def cost(spot: QRect) -> float:
            covered = sum((both := spot & each).width() * both.height() for each in taken)
            return covered * _COST_OF_COVERING + (spot.center() - anchor).manhattanLength()

        xs = [*range(room.left(), room.right(), 2 * _SEARCH_STEP), room.right()]
        ys = [*range(room.top(), room.bottom(), _SEARCH_STEP), room.bottom()]
        return min((QRect(QPoint(x, y), SIZE) for x, y in product(xs, ys)), key=cost).topLeft()
