"""What the running flow's database tables hold, read from the database as it changes."""

from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

from PySide6.QtCore import QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from headrace.hosts.durable.keeping import table_nodes
from headrace.hosts.durable.viewing import ROWS_VIEWED, TableView
from headrace.operators.table_input import TableInput
from headrace.values.problems import HeadraceError, plural
from headrace_studio.running.session import Session
from headrace_studio.widgets.basics import Chooser, ElidedLabel, capitalised, column, line_edit, row, tool
from headrace_studio.widgets.log_model import Column
from headrace_studio.widgets.log_table import LogTable

_ANSWER_MS = 20
_NONE_YET = "Run a flow that has a Table Output or an Append to Table, and the table's rows appear here."


class TablesPane(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.setObjectName("tables")
        self.setAccessibleName("Tables")
        self._session = session
        self._local: set[str] = set()
        self._asked: object = None  # what the last reading was for
        self._reading: Future[TableView] | None = None
        self._reader: ThreadPoolExecutor | None = None  # only while it reads. A database may be slow to answer
        self._waiting = QTimer(self, interval=_ANSWER_MS, singleShot=True)
        self._waiting.timeout.connect(self._refresh)

        self.nodes = Chooser("Table")
        self.nodes.setMinimumContentsLength(12)
        self.nodes.currentIndexChanged.connect(self._begin_table)
        self.table = LogTable("Table rows", ROWS_VIEWED)
        self.table.setObjectName("table_rows")
        self.filter = line_edit("Filter the table's rows", "Filter")
        self.filter.setClearButtonEnabled(True)
        self.filter.textChanged.connect(lambda text: self.table.arrange(text, newest_first=False))
        self.summary = ElidedLabel(role="muted")
        again = tool("refresh", "Read again", self._read_again)
        export = tool(
            "tray-arrow-down", "Export as CSV", lambda: self.table.ask_to_export(self.nodes.chosen or "table")
        )
        bar = row(self.nodes, self.filter, again, export, spacing=4)
        column(bar, self.table, self.summary, on=self, margin=6, spacing=4).setStretch(1, 1)
        session.started.connect(self._begin)
        session.polled.connect(self._refresh)
        self._begin()

    def showEvent(self, event: QShowEvent) -> None:
        self._waiting.start()

    def stop_reading(self) -> None:
        """It waits for the database, if that has yet to answer."""
        if self._reader:
            self._reader.shutdown(cancel_futures=True)
        self._reader = self._reading = None

    def _begin(self) -> None:
        nodes = table_nodes(self._session.plan) if self._session.plan else {}
        written = {name: node for name, node in nodes.items() if not isinstance(node, TableInput)}
        self._local = {name for name, node in written.items() if not node.table}
        self.nodes.offer({name: name for name in written})
        self._begin_table()

    def _begin_table(self) -> None:
        self._show_nothing("Reading…" if self.nodes.chosen else _NONE_YET)
        self._read_again()

    def _read_again(self) -> None:
        self._asked = self._reading = None
        self._refresh()

    def _refresh(self) -> None:
        session, node = self._session, self.nodes.chosen
        if node in self._local and not session.running:
            self.stop_reading()
            self._show_nothing("A local table goes at Stop. Give it a name to keep it.")
            return
        if self._reading and self._reading.done():
            try:
                self._show(self._reading.result())
            except HeadraceError as error:
                self._show_nothing(capitalised(str(error)))
            self.stop_reading()
        wanted = node, session.counts, session.busy, session.now if session.plan and session.plan.tick else None
        if node and not self._reading and wanted != self._asked and not self.visibleRegion().isEmpty():
            self._reader = self._reader or ThreadPoolExecutor(1, "headrace-tables")
            self._asked, self._reading = wanted, self._reader.submit(session.view_table, node)
        if self._reading:
            self._waiting.start()

    def _show(self, view: TableView) -> None:
        rows, count = view["rows"], view["count"]
        columns = [_column(index, name, rows) for index, name in enumerate(view["columns"])]
        if [(each.title, each.numeric) for each in self.table.log.columns] == [(c.title, c.numeric) for c in columns]:
            self.table.update_rows(rows, count)
        else:
            self.table.show_rows(columns, rows, count)
        self.table.hint.setText("No row matches the filter." if rows else "The table is empty.")
        newest = f"; the newest {len(rows):,} are shown" if count > len(rows) else ""
        self.summary.setText(f"{plural(count, 'row')}{newest} · {view['place']}")

    def _show_nothing(self, why: str) -> None:
        self.table.show_rows([])
        self.table.hint.setText(why)
        self.summary.setText("")


def _column(index: int, name: str, rows: list[list[Any]]) -> Column:
    return Column(
        name,
        lambda cells: _text(cells[index]),
        numeric=any(isinstance(cells[index], int | float) for cells in rows),
        ink=lambda cells: "muted" if cells[index] is None else "text",
    )


def _text(cell: Any) -> str:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    return "null" if cell is None else str(cell)
