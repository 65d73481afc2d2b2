"""What the checker finds wrong with the open flow. Choosing a problem leads to its setting."""

from PySide6.QtCore import QModelIndex, Signal
from PySide6.QtWidgets import QWidget

from headrace.values.problems import Problem
from headrace_studio.document.document import Document
from headrace_studio.widgets.basics import column
from headrace_studio.widgets.log_table import Column, LogTable

_MOST_LISTED = 10_000


def _setting(problem: Problem) -> str:
    return ".".join(part if isinstance(part, str) else str(part + 1) for part in problem.setting)


def _severity(problem: Problem) -> str:
    return "warning" if problem.warning else "error"


_COLUMNS = [
    Column("Kind", lambda each: _severity(each).title(), ink=_severity),
    Column("Node", lambda each: each.node),
    Column("Setting", _setting, ink=lambda _: "muted"),
    Column("Problem", lambda each: each.message),
]


class ProblemsPane(QWidget):
    chosen = Signal(object)  # a `Problem`
    count_changed = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("problems")
        self.setAccessibleName("Problems")
        self._document: Document | None = None
        self._listed: list[Problem] = []
        self.table = LogTable("Problems", _MOST_LISTED)
        self.table.verticalHeader().hide()
        self.table.horizontalHeader().setStretchLastSection(True)
        self.table.hint.setText("No problems.")
        self.table.show_rows(_COLUMNS)
        self.table.clicked.connect(self._choose)
        self.table.activated.connect(self._choose)
        column(self.table, on=self, margin=6)

    @property
    def count(self) -> int:
        return len(self._listed)

    def set_document(self, document: Document | None) -> None:
        if self._document:
            self._document.changed.disconnect(self._refresh)
        self._document = document
        if document:
            document.changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        problems = sorted(self._document.plan.problems, key=lambda each: each.warning) if self._document else []
        if problems != self._listed:
            self._listed = problems
            self.table.show_rows(_COLUMNS, problems)
            self.table.scrollToTop()
            self.count_changed.emit(self.count)

    def _choose(self, index: QModelIndex) -> None:
        self.chosen.emit(self.table.log.row_at(index.row()))
