"""The list of operators, by category, to drag onto the canvas."""

from PySide6.QtCore import QPoint, QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QApplication, QListWidget, QListWidgetItem, QWidget

from headrace.operators import palette
from headrace.operators.operator import Entry, Operator
from headrace_studio.canvas.drawing import font
from headrace_studio.canvas.quick_add import COMMON
from headrace_studio.canvas.search_box import closeness
from headrace_studio.theme import icon, plain_tip
from headrace_studio.widgets.basics import column, line_edit

HEADINGS = {
    "transform": "Transform",
    "window": "Windows",
    "combine": "Combine",
    "state": "State",
    "input": "In and out",
    "output": "In and out",
}
_TYPE = Qt.ItemDataRole.UserRole


class OperatorList(QListWidget):
    """It follows the pointer itself, so that the canvas can show the real box, and the wire it would be put into."""

    carried = Signal(object, QPoint)  # an operator, and the pointer on the screen
    put_down = Signal(QPoint)
    chosen = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Operators")
        self.setIconSize(QSize(20, 20))
        self.setProperty("role", "flat")
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._held: Operator | None = None
        self._pressed = QPoint()
        self._carrying = False
        self.narrow("")

    def narrow(self, query: str) -> None:
        self.clear()
        entries = [palette()[type_].entry for type_ in dict.fromkeys([*COMMON, *palette()])]
        scores = {e: score for e in entries if (score := closeness(query, e.title, e.synonyms, e.help)) is not None}
        for heading in dict.fromkeys(["Common", *HEADINGS.values()]):
            if under := [entry for entry in scores if _heading_of(entry) == heading]:
                self._add_row(heading.upper(), 24).setFlags(Qt.ItemFlag.NoItemFlags)
                self.item(self.count() - 1).setFont(font(10, bold=True))
            for entry in under:
                row = self._add_row(entry.title, 26)
                row.setIcon(icon(entry.icon, entry.category))
                row.setToolTip(plain_tip(entry.help))
                row.setData(_TYPE, entry.type)
                if query and entry is min(scores, key=scores.__getitem__):
                    self.setCurrentItem(row)

    def _add_row(self, text: str, height: int) -> QListWidgetItem:
        row = QListWidgetItem(text, self)
        row.setSizeHint(QSize(0, height))
        return row

    def choose_current(self) -> None:
        if operator := _operator_of(self.currentItem()):
            self.chosen.emit(operator)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        super().mousePressEvent(event)
        self._pressed = event.position().toPoint()
        self._held = _operator_of(self.itemAt(self._pressed)) if event.button() == Qt.MouseButton.LeftButton else None

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        far = (event.position().toPoint() - self._pressed).manhattanLength() >= QApplication.startDragDistance()
        if self._held and (far or self._carrying):
            self._carrying = True
            self.viewport().setCursor(Qt.CursorShape.ClosedHandCursor)
            self.carried.emit(self._held, event.globalPosition().toPoint())

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        self._let_go(event.globalPosition().toPoint())

    def _let_go(self, on_screen: QPoint) -> None:
        if self._carrying:
            self.viewport().unsetCursor()
            self.clearSelection()
            self.put_down.emit(on_screen)
        self._held, self._carrying = None, False

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if operator := _operator_of(self.itemAt(event.position().toPoint())):
            self.chosen.emit(operator)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.choose_current()
        elif event.key() == Qt.Key.Key_Escape:
            self._let_go(self.mapToGlobal(self._pressed))
        else:
            super().keyPressEvent(event)


def _heading_of(entry: Entry) -> str:
    return "Common" if entry.type in COMMON else HEADINGS[entry.category]


def _operator_of(row: QListWidgetItem | None) -> Operator | None:
    return palette()[row.data(_TYPE)]() if row and row.data(_TYPE) else None


class Palette(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.operators = OperatorList()
        search = line_edit("Search the palette", "Search")
        search.setClearButtonEnabled(True)
        search.textChanged.connect(self.operators.narrow)
        search.returnPressed.connect(self.operators.choose_current)
        self.setFocusProxy(search)
        column(search, self.operators, on=self, spacing=2).setContentsMargins(8, 6, 6, 0)
