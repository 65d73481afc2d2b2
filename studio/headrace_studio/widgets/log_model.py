"""The latest rows of something, in bounded memory."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtWidgets import QWidget

from headrace.values.problems import shorten
from headrace_studio import theme

Index = QModelIndex | QPersistentModelIndex
_Role = Qt.ItemDataRole
_ROOT = QModelIndex()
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
        if role == _Role.ToolTipRole:
            return theme.plain_tip(self.columns[section].title)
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
