"""The gestures that select, move, size and place things."""

from dataclasses import replace

from PySide6.QtCore import QPoint, QPointF, QRectF
from PySide6.QtGui import QPen
from PySide6.QtWidgets import QApplication

from headrace.flow.graph import Flow, Node, Position
from headrace.flow.layout import NODE_HEIGHT, NODE_WIDTH, snapped
from headrace.operators.operator import Operator
from headrace.values.problems import plural
from headrace_studio.canvas.diagram import DiagramView
from headrace_studio.canvas.gesture import Gesture
from headrace_studio.canvas.look import look_of
from headrace_studio.canvas.node_item import NodeItem
from headrace_studio.canvas.note_item import SMALLEST
from headrace_studio.canvas.quick_add import add_node
from headrace_studio.canvas.selection import Selection
from headrace_studio.document.arranging import moved, with_note
from headrace_studio.document.document import Document
from headrace_studio.document.wiring import Inlet, can_splice, is_loose, spliced
from headrace_studio.theme import colours, faded

SPLICE_REACH = 16


def described(selection: Selection) -> str:
    """For the name of an undo step."""
    things = len(selection.nodes) + len(selection.notes) + len(selection.wires)
    if things == 1:
        return selection.nodes[0] if selection.nodes else "Note" if selection.notes else "Wire"
    return plural(things, "Node" if things == len(selection.nodes) else "Item")


def centred_on(point: QPointF) -> Position:
    return snapped(point.x() - NODE_WIDTH / 2, point.y() - NODE_HEIGHT / 2)


class RubberBand(Gesture):
    def __init__(self, view: DiagramView, selection: Selection, start: QPointF, *, adding: bool) -> None:
        self._view, self._selection, self._start = view, selection, start
        self._kept = (selection.nodes, selection.notes) if adding else ((), frozenset[int]())
        self._caught = [*self._kept[0]], [*self._kept[1]]
        self._band = view.diagram.addRect(QRectF(), QPen(colours().select, 0), faded(colours().select, 0.1))
        self._band.setZValue(2)

    def move(self, at: QPoint) -> None:
        area, diagram = QRectF(self._start, self._view.mapToScene(at)).normalized(), self._view.diagram
        self._band.setRect(area)
        self._caught = (
            [*self._kept[0], *(name for name, node in diagram.nodes.items() if area.intersects(node.box))],
            [*self._kept[1], *(index for index, note in enumerate(diagram.notes) if area.intersects(note.box))],
        )
        diagram.mark(*self._caught, ())

    def clear(self) -> None:
        self._view.diagram.removeItem(self._band)
        self._selection.changed.emit()

    def finish(self, at: QPoint) -> None:
        self._selection.set(*self._caught)


class _SpliceTarget:
    """The wire, if any, that a loose node is held over."""

    def __init__(self, view: DiagramView, document: Document, operator: Operator) -> None:
        self._diagram, self._document, self._operator = view.diagram, document, operator
        self.inlet: Inlet | None = None

    def seek(self, box: QRectF) -> None:
        self.clear()
        found = self._diagram.wire_at(box.center(), SPLICE_REACH)
        self.inlet = found if found and can_splice(self._document.plan, self._operator, found) else None
        self._show(True)

    def clear(self) -> None:
        self._show(False)

    def _show(self, splicing: bool) -> None:
        if self.inlet and (wire := self._diagram.wires.get(self.inlet)):
            wire.splicing = splicing
            wire.restyle()


class Move(Gesture):
    def __init__(self, view: DiagramView, selection: Selection, at: QPoint, alone: str | None) -> None:
        """`alone` is the node to be left selected by itself if this turns out to be a click."""
        self._view, self._selection, self._document, self._alone = view, selection, selection.document, alone
        self._pressed, self._start = at, view.mapToScene(at)
        self._before, self._nodes, self._notes = selection.document.flow, selection.nodes, selection.notes
        self._dragged = False
        self._offset = 0, 0
        self._splice = None
        if len(selection.nodes) == 1 and is_loose(flow := self._document.flow, name := selection.nodes[0]):
            self._splice = _SpliceTarget(view, self._document, flow.nodes[name].operator)

    def move(self, at: QPoint) -> None:
        self._dragged |= (at - self._pressed).manhattanLength() >= QApplication.startDragDistance()
        way = self._view.mapToScene(at) - self._start
        if self._dragged and (offset := snapped(way.x(), way.y())) != self._offset:
            self._offset = offset
            self._show(*offset)
            if self._splice:
                self._splice.seek(self._view.diagram.nodes[self._nodes[0]].box)

    def clear(self) -> None:
        self._show(0, 0)
        if self._splice:
            self._splice.clear()

    def finish(self, at: QPoint) -> None:
        what = described(self._selection)
        if self._splice and self._splice.inlet:
            self._document.edit(f"Splice {what}", spliced(self._moved(), self._nodes[0], self._splice.inlet))
        elif self._dragged:
            self._document.edit(f"Move {what}", self._moved())
        elif self._alone:
            self._selection.set([self._alone])

    def _moved(self) -> Flow:
        return moved(self._before, self._nodes, *self._offset, self._notes)

    def _show(self, dx: int, dy: int) -> None:
        zoom, flow = self._view.zoom, self._before
        way = QPointF(round(dx * zoom), round(dy * zoom)) / zoom  # by whole pixels, so that no box is painted afresh
        self._view.diagram.place({name: QPointF(*flow.layout[name]) + way for name in self._nodes})
        for index in self._notes:
            self._view.diagram.notes[index].setPos(QPointF(*flow.notes[index].at) + way)


class ResizeNote(Gesture):
    def __init__(self, view: DiagramView, document: Document, index: int, start: QPointF) -> None:
        self._view, self._document, self._index = view, document, index
        self._item = view.diagram.notes[index]
        self._before = self._note = self._item.note
        self._grasp = start - QPointF(*self._before.size)

    def move(self, at: QPoint) -> None:
        reach = self._view.mapToScene(at) - self._grasp
        width, height = map(max, snapped(reach.x(), reach.y()), SMALLEST)
        self._note = replace(self._before, size=(width, height))
        self._item.set_note(self._note)

    def clear(self) -> None:
        self._item.set_note(self._before)

    def finish(self, at: QPoint) -> None:
        self._document.edit("Resize Note", with_note(self._document.flow, self._index, self._note))


class Carry(Gesture):
    """A new node on its way from the palette."""

    def __init__(self, view: DiagramView, document: Document, operator: Operator) -> None:
        self._view, self._document, self._operator = view, document, operator
        self._splice = _SpliceTarget(view, document, operator)
        self._ghost = NodeItem(look_of(operator.entry.title, Node(operator)))
        self._ghost.setOpacity(0.7)
        self._ghost.setEnabled(False)
        view.diagram.addItem(self._ghost)

    def move(self, at: QPoint) -> None:
        self._ghost.setPos(*centred_on(self._view.mapToScene(at)))
        self._splice.seek(self._ghost.box)

    def clear(self) -> None:
        self._splice.clear()
        self._view.diagram.removeItem(self._ghost)

    def finish(self, at: QPoint) -> None:
        if self._view.viewport().rect().contains(at):
            add_node(self._document, self._operator, centred_on(self._view.mapToScene(at)), into=self._splice.inlet)
            self._view.setFocus()
