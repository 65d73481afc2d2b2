"""The picture of a text's operators, beside the editor."""

from PySide6.QtCore import QPointF
from PySide6.QtGui import QMouseEvent

from headrace_studio.canvas.canvas import Canvas
from headrace_studio.canvas.diagram import DiagramView
from headrace_studio.canvas.gesture import Gesture
from headrace_studio.document.document import Document
from headrace_studio.document.wiring import Inlet


class FollowingCanvas(Canvas):
    """A node can be picked and a wire peeked at, but only the text changes anything."""

    editable = False

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.setAccessibleName("Diagram")
        self._hint.setText("The operators appear here as you write.")

    def _show_document(self) -> None:
        fitted = self.stays_fitted
        super()._show_document()
        if fitted:
            self.fit()

    def gesture_for(self, event: QMouseEvent) -> Gesture | None:
        thing = self._thing_at(self.mapToScene(event.position().toPoint()))
        if thing is None:
            self.selection.set()
            return DiagramView.gesture_for(self, event)
        self.selection.pick(thing, toggle=False)
        if isinstance(thing, Inlet):
            self.wire_chosen.emit(thing)
        return None

    def hover(self, point: QPointF) -> None:
        DiagramView.hover(self, point)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        fitted = self.stays_fitted
        super().mousePressEvent(event)
        self.stays_fitted = fitted and not self.gesture

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if isinstance(thing := self._thing_at(self.mapToScene(event.position().toPoint())), str):
            self.edit_requested.emit(thing)
        else:
            self.fit()
