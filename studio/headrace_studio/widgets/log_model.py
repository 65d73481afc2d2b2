"""The latest rows of something, in bounded memory."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtWidgets import QWidget

from headrace.values.problems import shorten
from headrace_studio import theme

type Index = QModelIndex | QPersistentModelIndex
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
        self._kept: Sequence[Any] = ()  # oldest first. Only the rows that are drawn or filtered are asked for
        self._first = 1  # the number of the oldest
        self._shown: Sequence[int] = ()  # numbers

    @property
    def kept(self) -> int:
        return len(self._kept)

    def reset(self, columns: Sequence[Column], rows: Sequence[Any] = (), total: int = 0) -> None:
        self.beginResetModel()
        self.columns = columns
        self._keep(rows, total or len(rows))
        self._shown = self._matching(self._first)
        self.endResetModel()

    def arrange(self, filter_text: str, newest_first: bool) -> None:
        self._filter, self.newest_first = filter_text.casefold(), newest_first
        self.reset(self.columns, self._kept, self.total)

    def extend(self, rows: Sequence[Any], count: int) -> int:
        """`rows` are the last of `count` new ones."""
        return self.slide([*self._kept, *rows], self.total + count)

    def slide(self, rows: Sequence[Any], total: int) -> int:
        """`rows` are now the last of `total`. It gives how far the rows already shown have moved down."""
        oldest, unseen = total - min(len(rows), self._limit) + 1, self.total + 1
        if gone := bisect_left(self._shown, oldest):
            first = len(self._shown) - gone if self.newest_first else 0
            self.beginRemoveRows(_ROOT, first, first + gone - 1)
            self._shown = self._shown[gone:]
            self.endRemoveRows()
        self._keep(rows, total)
        if fresh := self._matching(max(unseen, oldest)):
            first = 0 if self.newest_first else len(self._shown)
            self.beginInsertRows(_ROOT, first, first + len(fresh) - 1)
            self._shown = [*self._shown, *fresh] if self._filter else range(oldest, total + 1)
            self.endInsertRows()
        return len(fresh) if self.newest_first else -gone

    def row_at(self, position: int) -> Any:
        return self._kept[self._number(position) - self._first]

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
            return f"{self._number(section):,}" if role == _Role.DisplayRole and section < len(self._shown) else None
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

    def _number(self, position: int) -> int:
        return self._shown[-1 - position if self.newest_first else position]

    def _keep(self, rows: Sequence[Any], total: int) -> None:
        self._kept = rows[-self._limit :] if len(rows) > self._limit else rows
        self.total, self._first = total, total - len(self._kept) + 1

    def _matching(self, first: int) -> Sequence[int]:
        """The numbers, from this one on, of the rows that pass the filter."""
        if not self._filter:
            return range(first, self.total + 1)
        rows = enumerate(self._kept[first - self._first :], first)
        return [n for n, row in rows if any(self._filter in each.text(row).casefold() for each in self.columns)]
