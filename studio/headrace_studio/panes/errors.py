"""The rows that the running flow rejected, and why."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from headrace.runtime.batches import Rejection, rejected_summary
from headrace.values.problems import shorten
from headrace_studio.running.results import Arrivals
from headrace_studio.running.rows import ROWS_KEPT
from headrace_studio.running.session import Session
from headrace_studio.widgets.basics import ElidedLabel, column, label, row, say, tool
from headrace_studio.widgets.log_model import Column
from headrace_studio.widgets.log_table import LogTable


def _origin(rejection: Rejection) -> str:
    return rejection.origin or (f"input {rejection.entry:,}" if rejection.entry else "")


def _fields(rejection: Rejection) -> str:
    return ", ".join(f"{name}={'null' if value is None else value}" for name, value in (rejection.row or {}).items())


_COLUMNS = [
    Column("Node", lambda each: each.node),
    Column("Cause", lambda each: each.cause, ink=lambda _: "error"),
    Column("From", _origin, ink=lambda _: "muted"),
    Column("Row", _fields),
]


class ErrorsPane(QWidget):
    count_changed = Signal(int)
    node_chosen = Signal(str)

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.setObjectName("errors")
        self.setAccessibleName("Errors")
        self.table = LogTable("Rejected rows", ROWS_KEPT)
        self.table.setObjectName("rejected_rows")
        self.table.horizontalHeader().setStretchLastSection(True)
        self.table.hint.setText("A row that cannot be read or computed, or comes too late, is listed here.")
        self.table.activated.connect(lambda index: self.node_chosen.emit(self.table.log.row_at(index.row()).node))
        self.summary = ElidedLabel(role="muted")
        copy = tool("content-copy", "Copy rows", self.table.copy)
        export = tool("tray-arrow-down", "Export as CSV", lambda: self.table.ask_to_export("errors"))
        bar = row(self.summary, None, copy, export, tool("broom", "Clear", self.clear), spacing=4)
        self.detail = label(wrap=True)
        self.table.selectionModel().selectionChanged.connect(self._show_detail)
        column(bar, self.table, self.detail, on=self, margin=6, spacing=4).setStretch(1, 1)
        session.renewed.connect(self.clear)
        session.arrived.connect(self._add)
        self.clear()

    @property
    def count(self) -> int:
        return self.table.log.total

    def clear(self) -> None:
        self.table.show_rows(_COLUMNS)
        self._show_detail()
        self._count()

    def _add(self, arrivals: Arrivals) -> None:
        if arrivals.rejections:
            self.table.extend(arrivals.rejections, arrivals.rejected)
            self._count()

    def _show_detail(self) -> None:
        chosen = self.table.selected_row()
        say(self.detail, f"{shorten(str(chosen), 400)}\n{shorten(_fields(chosen), 400)}".strip() if chosen else "")

    def _count(self) -> None:
        kept = f"; the last {ROWS_KEPT:,} are listed" if self.count > ROWS_KEPT else ""
        self.summary.setText(rejected_summary(self.count) + kept if self.count else "No rows rejected")
        self.count_changed.emit(self.count)
