"""A feed's first rows: as the flow would get them, and as they stand in the file."""

from operator import itemgetter

from PySide6.QtWidgets import QStackedWidget, QWidget

from headrace.connectors.glances import Glance
from headrace.connectors.rows import SIGN_TEXTS
from headrace.hosts.feeds import Preview, PreviewRow
from headrace.operators.input import Input
from headrace.values.cells import to_brief_text
from headrace.values.problems import plural
from headrace.values.times import describe_time
from headrace.values.types import Type
from headrace_studio.widgets.basics import column, label, say
from headrace_studio.widgets.log_model import Column
from headrace_studio.widgets.log_table import LogTable
from headrace_studio.widgets.tabs import WrappingTabs

ROWS_PREVIEWED = 50
_PLAYED, _RAW = "As It Will Play", "As in the File"


class Previews(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.played, self.raw = LogTable("Rows as played", ROWS_PREVIEWED), LogTable("Rows in the file", ROWS_PREVIEWED)
        self.message = label(wrap=True)
        self.tabs, pages = WrappingTabs([_PLAYED, _RAW]), QStackedWidget()
        pages.addWidget(self.played)
        pages.addWidget(self.raw)
        self.tabs.chosen.connect(lambda title: pages.setCurrentIndex(title == _RAW))
        self.tabs.choose(_PLAYED)
        self._had_problem = False
        column(self.tabs, pages, self.message, on=self, spacing=4).setStretch(1, 1)

    def show_nothing(self, why: str) -> None:
        for table in self.played, self.raw:
            table.show_rows([])
            table.hint.setText(why)
        say(self.message, "")

    def show_feed(self, declared: Input, preview: Preview, seen: Glance | None) -> None:
        self.show_nothing("" if preview.problem else "There are no rows.")
        self.tabs.buttons[_RAW].setVisible(seen is not None)
        if seen:
            columns = [Column(name, itemgetter(index)) for index, name in enumerate(seen.columns)]
            self.raw.show_rows(columns, seen.rows[:ROWS_PREVIEWED])
            self.raw.scrollToTop()
        if (problem := bool(preview.problem and seen)) != self._had_problem or not seen:
            self._had_problem = problem
            self.tabs.choose(_RAW if problem else _PLAYED)
        if preview.problem:
            say(self.message, preview.problem, "error")
            return
        self.played.show_rows(_columns(declared, preview), preview.rows)
        self.played.scrollToTop()
        if refused := [each for each in preview.rows if each.cause]:
            first = f"{refused[0].origin}: {refused[0].cause}"
            say(self.message, f"{plural(len(refused), 'row')} here will be rejected. {first}", "warning")


def _columns(declared: Input, preview: Preview) -> list[Column]:
    columns = [_field(index, name, type_) for index, (name, type_) in enumerate(declared.types.items())]
    if declared.relation:
        columns.insert(0, Column("Sign", lambda row: SIGN_TEXTS[row.sign or 1] if row.values else ""))
    if preview.timed:
        clock = Column("Clock", lambda row: "" if row.time is None else describe_time(row.time), ink=lambda _: "muted")
        columns.insert(0, clock)
    if any(each.cause for each in preview.rows):
        columns.append(Column("Rejected", lambda row: row.cause, ink=lambda _: "error"))
    return columns


def _field(index: int, name: str, type_: Type) -> Column:
    def ink(row: PreviewRow) -> str:
        return "muted" if row.values and row.values[index] is None else "text"

    return Column(name, lambda row: to_brief_text(row.values[index], type_) if row.values else "", type_.is_number, ink)
