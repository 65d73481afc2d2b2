"""The latest rows on the selected wire, in a card on the canvas."""

from PySide6.QtWidgets import QFrame

from headrace.values.problems import plural
from headrace_studio.canvas.canvas import Canvas
from headrace_studio.document.wiring import Inlet
from headrace_studio.panes.output_columns import field_columns
from headrace_studio.running.looking import ROWS_SHOWN
from headrace_studio.running.session import Session
from headrace_studio.widgets.basics import ElidedLabel, column, row, tool
from headrace_studio.widgets.log_table import LogTable

WIDTH, HEIGHT, GAP = 460, 176, 16


class WirePeek(QFrame):
    """It goes when its wire is no longer selected."""

    def __init__(self, canvas: Canvas, inlet: Inlet, session: Session) -> None:
        super().__init__(canvas)
        self.setAccessibleName("Latest rows on the wire")
        self.setProperty("role", "card")
        self._canvas, self._inlet, self._session = canvas, inlet, session
        self._source = canvas.diagram.wires[inlet].source
        self._seen: object = None
        self._title = ElidedLabel(role="heading")
        self.table = LogTable("Latest rows", ROWS_SHOWN)
        self.table.hint.setText("Nothing has passed along this wire yet.")
        column(row(self._title, None, tool("close", "Close", self._dismiss)), self.table, on=self, margin=6, spacing=2)
        canvas.selection.changed.connect(self._dismiss)
        session.renewed.connect(self._dismiss)
        session.polled.connect(self._refresh)
        self._place()
        self._refresh()
        self.show()

    def _place(self) -> None:
        canvas = self._canvas
        middle = canvas.mapFromScene(canvas.diagram.wires[self._inlet].path().pointAtPercent(0.5))
        self.resize(min(WIDTH, canvas.width()), min(HEIGHT, canvas.height()))
        top = middle.y() + GAP if middle.y() <= canvas.height() / 2 + GAP else middle.y() - GAP - self.height()
        right, bottom = canvas.width() - self.width(), canvas.height() - self.height()
        self.move(max(0, min(middle.x() - self.width() // 2, right)), max(0, min(top, bottom)))

    def _refresh(self) -> None:
        session, source = self._session, self._source
        count = session.counts.get((source.node, source.port), 0)
        if session.plan and (count, session.busy) != self._seen:
            self._seen = count, session.busy
            self._title.setText(f"{plural(count, 'row')} from {source}")
            self.table.show_rows(field_columns(session.plan.wire(source)), session.recent(source), count)
            self.table.scrollToBottom()

    def _dismiss(self) -> None:
        self._session.polled.disconnect(self._refresh)
        self._canvas.selection.changed.disconnect(self._dismiss)
        self._session.renewed.disconnect(self._dismiss)
        self.hide()
        self.deleteLater()
