"""Pictures of a text's operators: the one beside the editor, and one query's plan."""

from dataclasses import replace

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QContextMenuEvent, QMouseEvent
from PySide6.QtWidgets import QDialog, QWidget

from headrace.flow.checking import check_flow
from headrace.flow.layout import laid_out
from headrace.languages.language import Declaration
from headrace_studio.canvas.canvas import Canvas
from headrace_studio.canvas.diagram import DiagramView
from headrace_studio.canvas.gesture import Gesture
from headrace_studio.document.document import Document
from headrace_studio.document.wiring import Inlet
from headrace_studio.widgets.basics import button, column, label, row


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

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        event.ignore()


class PlanDialog(QDialog):
    """All that feeds one query, from the inputs on."""

    def __init__(self, parent: QWidget, document: Document, query: Declaration) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(f"Plan of {query.name}")
        self.setAccessibleName("Plan")
        self.view = DiagramView()
        flow = document.flow.feeding([query.node, query.output])
        self.view.diagram.show_plan(check_flow(laid_out(replace(flow, layout={}))))
        hint = label("Point at an operator for its settings, or at a wire for its columns.", "muted")
        column(self.view, row(hint, None, button("Close", self.close)), on=self, margin=8)
        self.resize(min(1180, parent.window().width() - 60), 360)
