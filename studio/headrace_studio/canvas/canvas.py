"""The editable diagram of one document. It decides which gesture a press begins."""

from PySide6.QtCore import QPoint, QPointF, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QLabel, QVBoxLayout

from headrace.flow.graph import Source
from headrace.flow.layout import GRID, NODE_HEIGHT, NODE_WIDTH, snapped
from headrace.operators.operator import Operator
from headrace_studio.canvas.diagram import ARROWS, WIRE_REACH, DiagramView
from headrace_studio.canvas.drawing_wires import DrawWire
from headrace_studio.canvas.gesture import Gesture
from headrace_studio.canvas.inline import write_note
from headrace_studio.canvas.moving import Carry, Move, ResizeNote, RubberBand, centred_on, described
from headrace_studio.canvas.quick_add import offer_operators
from headrace_studio.canvas.scene import Port
from headrace_studio.canvas.selection import Selection
from headrace_studio.document.arranging import moved, neighbour
from headrace_studio.document.document import Document
from headrace_studio.document.wiring import Inlet, next_outlet

PORT_REACH = 10  # screen pixels
_ADDING = Qt.KeyboardModifier.ShiftModifier | Qt.KeyboardModifier.ControlModifier
_HINT = "Drag an Input from the palette to begin, drop a CSV file here,\nor double-click and type what you need."


class Canvas(DiagramView):
    edit_requested = Signal(str)  # a node
    problem_chosen = Signal(object)
    wire_chosen = Signal(object)  # an Inlet
    menu_requested = Signal(QPoint)
    said = Signal(str)
    editable = True

    def __init__(self, document: Document) -> None:
        super().__init__()
        self.setAccessibleName("Canvas")
        self.document = document
        self.selection = Selection(document, self)
        self.pointer: QPointF | None = None  # where it was last seen, while it is over the canvas
        self._selected_at_press: tuple[str, ...] = ()
        self._pressed = QPointF()  # for a double click, whose first half may open the timeline and scroll the canvas
        self._hint = QLabel(_HINT, alignment=Qt.AlignmentFlag.AlignCenter)
        self._hint.setProperty("role", "muted")
        self._hint.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        QVBoxLayout(self).addWidget(self._hint)
        document.changed.connect(self._show_document)
        self.selection.changed.connect(self._show_selection)
        self._show_document()

    def _show_document(self) -> None:
        self.cancel_gesture()
        self.stays_fitted &= not self.isVisible()
        self.diagram.show_plan(self.document.plan)
        self._hint.setVisible(not self.document.flow.nodes and not self.document.flow.notes)
        self._show_selection()

    def _show_selection(self) -> None:
        self.diagram.mark(self.selection.nodes, self.selection.notes, self.selection.wires)
        self.setAccessibleDescription("" if self.selection.is_empty else f"{described(self.selection)} selected")

    def go_to(self, name: str) -> None:
        self.selection.set([name])
        self.bring_into_view(name)

    def spot(self) -> QPointF:
        """Where something new should go: at the pointer, or else in the middle."""
        return self.mapToScene(self.viewport().rect().center()) if self.pointer is None else self.pointer

    def feeder(self, selected: tuple[str, ...]) -> Source | None:
        """The port that a new node would be wired to."""
        return next_outlet(self.document.flow, selected[0]) if len(selected) == 1 else None

    def carry(self, operator: Operator, on_screen: QPoint) -> None:
        if not self.gesture:
            self.stays_fitted = False
            self.gesture = Carry(self, self.document, operator)
        self.gesture.move(self.viewport().mapFromGlobal(on_screen))

    def put_down(self, on_screen: QPoint) -> None:
        self.finish_gesture(self.viewport().mapFromGlobal(on_screen))

    def _thing_at(self, point: QPointF) -> str | Inlet | int | None:
        """A node, a wire or a note."""
        node = self.diagram.node_at(point)
        on_top = node.look.name if node else self.diagram.wire_at(point, WIRE_REACH / self.zoom)
        return on_top or self.diagram.note_at(point)

    def _port_at(self, point: QPointF) -> Port | None:
        return self.diagram.port_at(point, min(PORT_REACH / self.zoom, NODE_HEIGHT / 2))

    def gesture_for(self, event: QMouseEvent) -> Gesture | None:
        at, adding = event.position().toPoint(), bool(event.modifiers() & _ADDING)
        point, self._selected_at_press = self.mapToScene(at), self.selection.nodes
        self._pressed = point
        if port := self._port_at(point):
            return DrawWire(self, self.document, port, at, self._offer_at_loose_end, self.said.emit)
        if (thing := self._thing_at(point)) is None:
            return RubberBand(self, self.selection, point, adding=adding)
        self.selection.pick(thing, toggle=adding)
        match thing:
            case Inlet():
                self.wire_chosen.emit(thing)
            case int() if self.diagram.notes[thing].grip.contains(point):
                return ResizeNote(self, self.document, thing, point)
            case str() if (node := self.diagram.nodes[thing]).badge_holds(point):
                self.problem_chosen.emit(node.look.problems[0])
            case _:
                return Move(self, self.selection, at, thing if isinstance(thing, str) and not adding else None)
        return None

    def _offer_at_loose_end(self, anchor: Port, point: QPointF) -> None:
        top = point.y() - NODE_HEIGHT / 2
        if isinstance(anchor, Source):
            offer_operators(self, self.document, snapped(point.x(), top), fed_by=anchor)
        else:
            offer_operators(self, self.document, snapped(point.x() - NODE_WIDTH, top), into=anchor)

    def hover(self, point: QPointF) -> None:
        self.pointer = point
        node, note = self.diagram.node_at(point), self.diagram.note_at(point)
        if self._port_at(point):
            self.viewport().setCursor(Qt.CursorShape.CrossCursor)
        elif node and node.badge_holds(point):
            self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        elif note is not None and self.diagram.notes[note].grip.contains(point):
            self.viewport().setCursor(Qt.CursorShape.SizeFDiagCursor)
        else:
            self.viewport().unsetCursor()

    def leaveEvent(self, event: object) -> None:
        self.pointer = None

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.cancel_gesture()
        if event.button() != Qt.MouseButton.LeftButton:
            return
        match self._thing_at(point := self._pressed):
            case str(name):
                self.edit_requested.emit(name)
            case int(index):
                write_note(self, self.document, index, self.document.flow.notes[index])
            case Inlet() as inlet:
                offer_operators(self, self.document, centred_on(point), into=inlet)
            case None:
                feeder = self.feeder(self.document.existing(self._selected_at_press))
                offer_operators(self, self.document, centred_on(point), feeder, only_fitting=False)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if event.reason() == QContextMenuEvent.Reason.Mouse:
            if (thing := self._thing_at(point := self.mapToScene(event.pos()))) is None:
                self.selection.set()
            else:
                self.selection.pick(thing, toggle=False)
            self.pointer = point
        self.menu_requested.emit(event.globalPos())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        way, selection = ARROWS.get(Qt.Key(event.key())), self.selection
        if event.key() == Qt.Key.Key_Escape:
            self.cancel_gesture() if self.gesture else selection.set()
        elif not way:
            super().keyPressEvent(event)
        elif event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            nudged = moved(self.document.flow, selection.nodes, GRID * way[0], GRID * way[1], selection.notes)
            self.document.edit(f"Move {described(selection)}", nudged, ("nudge", selection.nodes, selection.notes))
        elif event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self.pan(QPoint(*way) * (-4 * GRID))
        elif name := neighbour(self.document.flow, selection.nodes[-1] if selection.nodes else None, *way):
            self.go_to(name)
