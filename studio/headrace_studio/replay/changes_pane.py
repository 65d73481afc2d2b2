"""What the last edit did to the results: listed here, and marked in the table of output rows."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Mapping

from PySide6.QtCore import QRect, Signal
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QStyledItemDelegate, QStyleOptionViewItem, QWidget

from headrace.hosts.inspection.differences import Difference
from headrace.values.problems import plural
from headrace.values.wires import Wire
from headrace_studio import theme
from headrace_studio.replay.wording import values_text
from headrace_studio.running.reruns import Rerun
from headrace_studio.running.rows import ROWS_KEPT, OutputRow
from headrace_studio.running.session import Session
from headrace_studio.widgets.basics import ElidedLabel, capitalised, column, row, tool
from headrace_studio.widgets.log_model import Column, Index
from headrace_studio.widgets.log_table import LogTable

_INKS = {"appeared": "success", "changed": "warning", "vanished": "error"}
_HINT = "Edit a running flow, and its history is replayed. The rows that appear, vanish or change are listed here."


class Marks(QStyledItemDelegate):
    """Tints the output rows that appeared or changed. A red rule shows where rows have vanished."""

    def __init__(self, table: LogTable) -> None:
        super().__init__(table)
        self.kinds: dict[int, str] = {}  # by the order of a row
        self.gaps: dict[str, list[int]] = {}  # of each output, the entries that gave rows which have gone
        self._table = table
        table.setItemDelegate(self)

    def take(self, differences: list[Difference]) -> None:
        self.kinds = {each.new.order: each.kind for each in differences if each.new}
        self.gaps = {}
        for gone in (each.old for each in differences if not each.new):
            self.gaps.setdefault(gone.stream, []).append(gone.entry)
        self._table.viewport().update()

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        super().paint(painter, option, index)
        if not (self.kinds or self.gaps):
            return
        log, box, colours = self._table.log, option.rect, theme.colours()
        shown: OutputRow = log.row_at(index.row())
        if kind := self.kinds.get(shown.order):
            painter.fillRect(box, theme.faded(colours[_INKS[kind]], 0.16))
            painter.fillRect(
                QRect(box.left(), box.top(), 3 * (index.column() == 0), box.height()), colours[_INKS[kind]]
            )
        if (gone := self.gaps.get(shown.stream)) and shown.order >= 0 and not log.newest_first:
            before = log.row_at(index.row() - 1).entry if index.row() else -1
            if bisect_right(gone, before) < bisect_right(gone, shown.entry):
                painter.fillRect(QRect(box.left(), box.top(), box.width(), 2), colours.error)
            if index.row() == log.rowCount() - 1 and gone[-1] > shown.entry:
                painter.fillRect(QRect(box.left(), box.bottom() - 1, box.width(), 2), colours.error)


class ChangesPane(QWidget):
    count_changed = Signal(int)
    said = Signal(str)

    def __init__(self, session: Session, output: LogTable) -> None:
        super().__init__()
        self.setObjectName("changes")
        self.setAccessibleName("Changes")
        self.marks = Marks(output)
        self.summary = ElidedLabel(role="muted")
        self.table = LogTable("Changed rows", 2 * ROWS_KEPT)
        self.table.verticalHeader().hide()
        self.table.horizontalHeader().setStretchLastSection(True)
        bar = row(self.summary, None, tool("broom", "Clear the marks", self.clear), spacing=4)
        column(bar, self.table, on=self, margin=6, spacing=4).setStretch(1, 1)
        session.started.connect(self.clear)
        session.replayed.connect(self._show)
        self.clear()

    def clear(self) -> None:
        self.table.hint.setText(_HINT)
        self.table.show_rows([])
        self.summary.setText("")
        self.marks.take([])
        self.count_changed.emit(0)

    def _show(self, rerun: Rerun) -> None:
        if rerun.failure:
            self.said.emit(f"The flow runs on as it was, and its history was not replayed: {rerun.failure}")
            return
        self.clear()
        if not (entries := rerun.history.recording.entries) and not rerun.preview:
            return
        found, tally = rerun.differences, Counter[str](each.kind for each in rerun.differences)
        text = ", ".join(f"{tally[kind]:,} {kind}" for kind in _INKS if tally[kind]) or "no row changed"
        text = f"Replayed {plural(entries, 'input')}: {text}{', among the latest rows' if rerun.partial else ''}"
        if rerun.preview:
            text += ". Only a preview: a flow that writes tables or uses brokers runs on as it was"
        self.summary.setText(text)
        self.table.hint.setText("No row changed.")
        self.table.show_rows(_columns(rerun.old.outputs, rerun.plan.outputs) if found else [], found)
        self.table.scrollToTop()
        self.marks.take([] if rerun.preview else found)
        self.count_changed.emit(len(found))
        self.said.emit(text)


def _columns(old: Mapping[str, Wire], new: Mapping[str, Wire]) -> list[Column]:
    def text(wires: Mapping[str, Wire], shown: OutputRow | None) -> str:
        return values_text(wires[shown.stream], shown.values, shown.sign) if shown else ""

    return [
        Column("Row", lambda each: capitalised(each.kind), ink=lambda each: _INKS[each.kind]),
        *([Column("Output", lambda each: (each.new or each.old).stream)] if len({*old, *new}) > 1 else []),
        Column("After input", lambda each: f"{(each.new or each.old).entry:,}", True, lambda _: "muted"),
        Column("Before", lambda each: text(old, each.old), ink=lambda _: "muted"),
        Column("Now", lambda each: text(new, each.new)),
    ]
