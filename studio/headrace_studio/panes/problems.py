"""What the checker finds wrong with the open flow. Choosing a problem leads to its setting."""

from PySide6.QtCore import QModelIndex, Signal
from PySide6.QtWidgets import QHeaderView

from headrace.values.problems import Problem, shorten
from headrace_studio.panes.document_pane import DocumentPane
from headrace_studio.widgets.basics import column
from headrace_studio.widgets.log_model import Column
from headrace_studio.widgets.log_table import LogTable

_MOST_LISTED = 10_000


def _setting(problem: Problem) -> str:
    if problem.column:  # in a query's text
        return f"line {problem.line}"
    return ".".join(part if isinstance(part, str) else str(part + 1) for part in problem.setting)


_COLUMNS = [
    Column("Node", lambda each: each.node),
    Column("Setting", lambda each: shorten(_setting(each), 20), ink=lambda _: "muted"),
    Column("Problem", lambda each: f"{each.severity.title()}: {each.message}", ink=lambda each: each.severity),
]


class ProblemsPane(DocumentPane):
    chosen = Signal(object)  # a `Problem`
    count_changed = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("problems")
        self.setAccessibleName("Problems")
        self._listed: list[Problem] = []
        self.table = LogTable("Problems", _MOST_LISTED)
        self.table.verticalHeader().hide()
        self.table.setWordWrap(True)
        self.table.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.table.horizontalHeader().sectionResized.connect(self.table.resizeRowsToContents)
        self.table.hint.setText("No problems.")
        self.table.show_rows(_COLUMNS)
        self.table.horizontalHeader().setSectionResizeMode(len(_COLUMNS) - 1, QHeaderView.ResizeMode.Stretch)
        self.table.clicked.connect(self._choose)
        self.table.activated.connect(self._choose)
        column(self.table, on=self, margin=6)

    @property
    def count(self) -> int:
        return len(self._listed)

    def _refresh(self) -> None:
        problems = sorted(self._document.plan.problems, key=lambda each: each.warning) if self._document else []
        if problems != self._listed:
            self._listed = problems
            self.table.update_rows(problems)
            self.count_changed.emit(self.count)

    def _choose(self, index: QModelIndex) -> None:
        self.chosen.emit(self.table.log.row_at(index.row()))
