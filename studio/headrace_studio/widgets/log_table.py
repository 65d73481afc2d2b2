"""A table of the latest rows of something, in bounded memory."""

import re
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QGuiApplication, QKeyEvent, QKeySequence, QResizeEvent
from PySide6.QtWidgets import QFileDialog, QHeaderView, QMessageBox, QTableView, QWidget

from headrace.values.files import replacing
from headrace.values.problems import HeadraceError
from headrace_studio.widgets.basics import column, label
from headrace_studio.widgets.log_model import Column, LogModel
from headrace_studio.widgets.spreadsheet import sheet_text

_NARROWEST, _WIDEST = 56, 360  # of a column, in pixels
_NUMBER_PADDING = 16
_FEW_ROWS = 50
_MEASURING_INTERVAL = 1.0  # seconds between fittings of the columns, while rows pour in


class _Numbers(QHeaderView):
    """Qt would measure two hundred of the numbers each time that rows arrive."""

    def __init__(self, log: LogModel) -> None:
        super().__init__(Qt.Orientation.Vertical)
        self.setSectionsClickable(True)
        self._log = log

    def sizeHint(self) -> QSize:
        widest = re.sub(r"\d", "0", f"{self._log.total:,}")
        return QSize(self.fontMetrics().horizontalAdvance(widest) + _NUMBER_PADDING if self.count() else 0, 0)


class LogTable(QTableView):
    """It follows the newest row only while scrolled to that end. While empty, it shows `hint` over `empty`."""

    def __init__(self, name: str, limit: int) -> None:
        super().__init__()
        self._needs: dict[int, int] = {}  # the widest value seen in each column
        self._sized_by_hand = self._following = False
        self.log = LogModel(self, limit)
        self._next_measuring = 0.0
        self.setVerticalHeader(_Numbers(self.log))
        self.setModel(self.log)
        self.setAccessibleName(name)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setCornerButtonEnabled(False)
        self.horizontalHeader().setHighlightSections(False)
        self.horizontalHeader().setTextElideMode(Qt.TextElideMode.ElideRight)
        self.horizontalHeader().sectionResized.connect(self._note_dragging)
        self.horizontalHeader().setResizeContentsPrecision(20)
        self.verticalHeader().setHighlightSections(False)
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 8)
        self.verticalScrollBar().valueChanged.connect(self._note_scrolling)
        self.verticalScrollBar().rangeChanged.connect(self._keep_following)
        self.hint = label(role="muted", wrap=True)
        self.hint.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.empty = QWidget(self.viewport())
        self.empty_layout = column(None, self.hint, None, on=self.empty, margin=6)

    def show_rows(self, columns: Sequence[Column], rows: Sequence[Any] = (), total: int = 0) -> None:
        self._needs, self._sized_by_hand = {}, False
        self.log.reset(columns, rows, total)
        self._settle(follow=True)
        self._next_measuring = 0.0

    def update_rows(self, rows: Sequence[Any], total: int = 0) -> None:
        """Other rows under the same columns, keeping the place."""
        place, current = (
            self.verticalScrollBar().value(),
            self.currentIndex().row() if self.selectionModel().hasSelection() else -1,
        )
        self.log.reset(self.log.columns, rows, total)
        if current >= 0:
            self.selectRow(current)
        self._settle(follow=False, place=place)

    def arrange(self, filter_text: str, newest_first: bool) -> None:
        self.log.arrange(filter_text, newest_first)
        self._settle(follow=True)

    def extend(self, rows: Sequence[Any], count: int) -> None:
        self._move(lambda: self.log.extend(rows, count))

    def slide(self, rows: Sequence[Any], total: int) -> None:
        self._move(lambda: self.log.slide(rows, total))

    def _move(self, change: Callable[[], int]) -> None:
        place = self.verticalScrollBar().value()
        follow = place == self._newest_end
        before, moved = self.log.total, change()
        pouring = self.log.total - before > _FEW_ROWS and time.monotonic() < self._next_measuring
        self._settle(follow, place + moved, fit=not pouring)

    def selected_row(self) -> Any:
        """The one chosen last, if any."""
        ranges = self.selectionModel().selection()
        return None if ranges.isEmpty() else self.log.row_at(ranges.last().top())

    def selected_positions(self) -> list[int]:
        ranges = self.selectionModel().selection().toList()
        return sorted({n for part in ranges for n in range(part.top(), part.bottom() + 1)})

    def copy(self) -> None:
        """The selected rows, or else all that are shown."""
        QGuiApplication.clipboard().setText(self._sheet(self.selected_positions() or range(self.log.rowCount()), "\t"))

    def export(self, path: Path) -> None:
        with replacing(path) as draft:
            draft.write_text(self._sheet(range(self.log.rowCount()), ","), encoding="utf-8", newline="")

    def ask_to_export(self, name: str) -> None:
        path, _ = QFileDialog.getSaveFileName(self, "Export Rows", f"{name}.csv", "CSV files (*.csv)")
        try:
            if path:
                self.export(Path(path))
        except HeadraceError as error:
            box = QMessageBox(QMessageBox.Icon.Warning, "Export Rows", str(error), parent=self)
            box.setTextFormat(Qt.TextFormat.PlainText)
            box.exec()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            self.copy()
        elif event.key() == Qt.Key.Key_Escape and self.selectionModel().hasSelection():
            self.clearSelection()
        else:
            super().keyPressEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.empty.setGeometry(self.viewport().rect())
        self._fit_columns()

    def scrollContentsBy(self, dx: int, dy: int) -> None:
        super().scrollContentsBy(dx, dy)
        self.empty.move(0, 0)

    def _sheet(self, positions: Sequence[int], delimiter: str) -> str:
        return sheet_text([[each.title for each in self.log.columns], *map(self.log.texts_at, positions)], delimiter)

    def _fit_columns(self) -> None:
        """Values come first: where there is too little room for all the titles, they are cut before it scrolls."""
        if self._sized_by_hand:
            return
        sections = range(self.log.columnCount())
        for section in sections:
            self._needs[section] = min(max(self._needs.get(section, 0), self.sizeHintForColumn(section) + 6), _WIDEST)
        least = [max(self._needs[section], _NARROWEST) for section in sections]
        wishes = [max(0, self.horizontalHeader().sectionSizeHint(section) - least[section]) for section in sections]
        share = max(0, min(1, (self.viewport().width() - sum(least)) / max(sum(wishes), 1)))
        for section in sections:
            self.setColumnWidth(section, least[section] + int(wishes[section] * share))

    def _note_dragging(self) -> None:
        dragged = QGuiApplication.mouseButtons() != Qt.MouseButton.NoButton and self.horizontalHeader().underMouse()
        self._sized_by_hand |= dragged

    def _settle(self, follow: bool, place: int = 0, fit: bool = True) -> None:
        self.empty.setVisible(not self.log.rowCount())
        if fit:
            self._fit_columns()
            self._next_measuring = time.monotonic() + _MEASURING_INTERVAL
        self.updateGeometries()
        self.verticalScrollBar().setValue(self._newest_end if follow else place)
        self._following = follow

    @property
    def _newest_end(self) -> int:
        return 0 if self.log.newest_first else self.verticalScrollBar().maximum()

    def _note_scrolling(self, place: int) -> None:
        self._following = place == self._newest_end

    def _keep_following(self) -> None:
        if self._following:
            self.verticalScrollBar().setValue(self._newest_end)
