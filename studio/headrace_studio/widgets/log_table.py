"""A table of the latest rows of something, in bounded memory."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtGui import QGuiApplication, QKeyEvent, QKeySequence, QResizeEvent
from PySide6.QtWidgets import QFileDialog, QHeaderView, QMessageBox, QTableView, QWidget

from headrace.values.files import replacing
from headrace.values.problems import HeadraceError, shorten
from headrace_studio import theme
from headrace_studio.widgets.basics import column, label
from headrace_studio.widgets.spreadsheet import sheet_text

Index = QModelIndex | QPersistentModelIndex
_Role = Qt.ItemDataRole
_ROOT = QModelIndex()
_WIDEST_COLUMN = 360
_LONGEST_CELL = 2000  # characters drawn; a copy has them all


@dataclass(frozen=True)
class Column:
    title: str
    text: Callable[[Any], str]
    numeric: bool = False
    ink: Callable[[Any], str] = lambda _: "text"  # a colour's role


class LogModel(QAbstractTableModel):
    def __init__(self, parent: QWidget, limit: int) -> None:
        super().__init__(parent)
        self.columns: Sequence[Column] = ()
        self.total = 0  # of the rows that ever came
        self.newest_first = False
        self._limit = limit
        self._filter = ""
        self._kept: list[tuple[int, Any]] = []  # each with its number, oldest first
        self._shown: list[tuple[int, Any]] = []

    @property
    def kept(self) -> int:
        return len(self._kept)

    def reset(self, columns: Sequence[Column], rows: Sequence[Any] = (), total: int = 0) -> None:
        self.beginResetModel()
        self.columns, self.total = columns, total or len(rows)
        self._kept = self._numbered(rows)
        self._shown = self._matching(self._kept)
        self.endResetModel()

    def arrange(self, filter_text: str, newest_first: bool) -> None:
        self._filter, self.newest_first = filter_text.casefold(), newest_first
        self.reset(self.columns, [row for _, row in self._kept], self.total)

    def extend(self, rows: Sequence[Any], count: int) -> int:
        """`rows` are the last of `count` new ones. It gives how far the rows already shown have moved down."""
        self.total += count
        numbered = self._numbered(rows)
        self._kept = (self._kept + numbered)[-self._limit :]
        oldest = self._kept[0][0] if self._kept else 0
        if gone := next((n for n, (number, _) in enumerate(self._shown) if number >= oldest), len(self._shown)):
            first = len(self._shown) - gone if self.newest_first else 0
            self.beginRemoveRows(_ROOT, first, first + gone - 1)
            del self._shown[:gone]
            self.endRemoveRows()
        if fresh := self._matching(numbered):
            first = 0 if self.newest_first else len(self._shown)
            self.beginInsertRows(_ROOT, first, first + len(fresh) - 1)
            self._shown += fresh
            self.endInsertRows()
        return len(fresh) if self.newest_first else -gone

    def row_at(self, position: int) -> Any:
        return self._entry(position)[1]

    def texts_at(self, position: int) -> list[str]:
        return [each.text(self.row_at(position)) for each in self.columns]

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self._shown)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.columns)

    def data(self, index: Index, role: int = _Role.DisplayRole) -> Any:
        if role == _Role.DisplayRole:
            return self._cell(index)
        if role == _Role.ToolTipRole:
            return theme.plain_tip(self._cell(index))
        if role == _Role.ForegroundRole:
            return theme.colours()[self.columns[index.column()].ink(self.row_at(index.row()))]
        return self._alignment(index.column()) if role == _Role.TextAlignmentRole else None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _Role.DisplayRole) -> Any:
        if orientation == Qt.Orientation.Vertical:
            return f"{self._entry(section)[0]:,}" if role == _Role.DisplayRole and section < len(self._shown) else None
        if section >= len(self.columns):
            return None
        if role == _Role.TextAlignmentRole:
            return self._alignment(section)
        return self.columns[section].title if role == _Role.DisplayRole else None

    def _cell(self, index: Index) -> str:
        return shorten(self.columns[index.column()].text(self.row_at(index.row())), _LONGEST_CELL)

    def _alignment(self, section: int) -> Qt.AlignmentFlag:
        side = Qt.AlignmentFlag.AlignRight if self.columns[section].numeric else Qt.AlignmentFlag.AlignLeft
        return side | Qt.AlignmentFlag.AlignVCenter

    def _entry(self, position: int) -> tuple[int, Any]:
        return self._shown[-1 - position if self.newest_first else position]

    def _numbered(self, rows: Sequence[Any]) -> list[tuple[int, Any]]:
        rows = rows[-self._limit :]
        return list(enumerate(rows, self.total - len(rows) + 1))

    def _matching(self, entries: list[tuple[int, Any]]) -> list[tuple[int, Any]]:
        if not self._filter:
            return entries[:]
        return [e for e in entries if any(self._filter in each.text(e[1]).casefold() for each in self.columns)]


class LogTable(QTableView):
    """It follows the newest row only while scrolled to that end. While empty, it shows `hint` over `empty`."""

    def __init__(self, name: str, limit: int) -> None:
        super().__init__()
        self.log = LogModel(self, limit)
        self.setModel(self.log)
        self.setAccessibleName(name)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setCornerButtonEnabled(False)
        self.horizontalHeader().setHighlightSections(False)
        self.horizontalHeader().setResizeContentsPrecision(20)
        self.verticalHeader().setHighlightSections(False)
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 8)
        self.hint = label(role="muted", wrap=True)
        self.hint.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.empty = QWidget(self.viewport())
        self.empty_layout = column(None, self.hint, None, on=self.empty, margin=6)

    def show_rows(self, columns: Sequence[Column], rows: Sequence[Any] = (), total: int = 0) -> None:
        self.log.reset(columns, rows, total)
        self._fit_columns()
        self._settle(follow=True)

    def update_rows(self, rows: Sequence[Any], total: int) -> None:
        """Other rows under the same columns, keeping the place."""
        place, current = self.verticalScrollBar().value(), self.currentIndex().row()
        was_empty = not self.log.total
        self.log.reset(self.log.columns, rows, total)
        if was_empty:
            self._fit_columns()
        self.selectRow(current)
        self._settle(follow=False, place=place)

    def arrange(self, filter_text: str, newest_first: bool) -> None:
        self.log.arrange(filter_text, newest_first)
        self._settle(follow=True)

    def extend(self, rows: Sequence[Any], count: int) -> None:
        bar, was_empty = self.verticalScrollBar(), not self.log.total
        place, follow = bar.value(), bar.value() == (0 if self.log.newest_first else bar.maximum())
        moved = self.log.extend(rows, count)
        if was_empty:
            self._fit_columns()
        self._settle(follow, place + moved)

    def copy(self) -> None:
        """The selected rows, or else all that are shown."""
        ranges = self.selectionModel().selection()
        chosen = sorted({n for part in ranges.toList() for n in range(part.top(), part.bottom() + 1)})
        QGuiApplication.clipboard().setText(self._sheet(chosen or range(self.log.rowCount()), "\t"))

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
        else:
            super().keyPressEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.empty.setGeometry(self.viewport().rect())

    def scrollContentsBy(self, dx: int, dy: int) -> None:
        super().scrollContentsBy(dx, dy)
        self.empty.move(0, 0)

    def _sheet(self, positions: Sequence[int], delimiter: str) -> str:
        return sheet_text([[each.title for each in self.log.columns], *map(self.log.texts_at, positions)], delimiter)

    def _fit_columns(self) -> None:
        self.resizeColumnsToContents()
        for section in range(self.log.columnCount()):
            self.setColumnWidth(section, min(max(self.columnWidth(section) + 6, 56), _WIDEST_COLUMN))

    def _settle(self, follow: bool, place: int = 0) -> None:
        self.empty.setVisible(not self.log.rowCount())
        self.updateGeometries()
        bar = self.verticalScrollBar()
        bar.setValue((0 if self.log.newest_first else bar.maximum()) if follow else place)
