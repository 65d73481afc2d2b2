"""The editor for a list or a mapping: a row for each item, which can be added, named, moved and removed."""

from collections.abc import Callable, Mapping
from itertools import count
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QFrame, QMenu, QWidget

from headrace.operators.settings import TEXT, TYPE, ByField, Group, ListOf, Named
from headrace.values.problems import Problem, SettingPath, Span
from headrace_studio import theme
from headrace_studio.properties.editors import Editor, TypeEditor
from headrace_studio.properties.subject import Place
from headrace_studio.widgets.basics import button, column, discard, label, line_edit, row, show_text, tab_before, tool

type MakeEditor = Callable[[Place], Editor]
_ROOM_FOR_ONE_LINE = 460  # pixels, for a name beside its expression
_TOP = Qt.AlignmentFlag.AlignTop


class Row(QFrame):
    def __init__(self, rows: RowsEditor, index: int, editor: Editor) -> None:
        super().__init__()
        self.editor = editor
        self._rows, self._index = rows, index
        self._menu = QMenu(self)
        self._menu.aboutToShow.connect(self._fill_menu)
        self.more = tool("dots-vertical", "Move or remove")
        self.more.setMinimumSize(self.more.sizeHint())
        self.more.setMenu(self._menu)
        self.more.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.pair = row(spacing=3)
        self.name = line_edit(rows.shape.headings[0]) if isinstance(rows.shape, Named) else None
        if self.name:
            self.name.textEdited.connect(lambda text: rows.rename(index, text))
            self.name.editingFinished.connect(self._settle_name)
            self.pair.addWidget(self.name, 2, _TOP)
        else:
            number = label(f"{index + 1}", "muted")
            number.setContentsMargins(0, 3, 2, 0)
            self.pair.addWidget(number, 0, _TOP)
        self.pair.addWidget(editor, 0 if isinstance(editor, TypeEditor) else 3)
        nested = isinstance(rows.shape.item, Group | Named | ListOf)
        self.setProperty("role", "card" if nested else "")
        line = row(self.pair, self.more, spacing=0)
        line.setAlignment(self.more, _TOP)
        whole = column(line, on=self, margin=6 if nested else 0, spacing=2)
        if isinstance(editor, TypeEditor):  # too narrow for a sentence
            whole.addWidget(editor.message)
        self._shown_name = ""

    def stack(self, stacked: bool) -> None:
        self.pair.setDirection(QBoxLayout.Direction.TopToBottom if stacked else QBoxLayout.Direction.LeftToRight)
        self.pair.setContentsMargins(0, 0, 0, 5 if stacked else 0)
        if self.name:
            self.editor.box.setContentsMargins(14 if stacked else 0, 0, 0, 0)

    def refresh(self) -> None:
        name = str(self.editor.place.path[-1])
        if self.name and (name != self._shown_name or not self.name.hasFocus()):
            self._shown_name = name
            if self.name.text().strip() != name or not self.name.hasFocus():
                show_text(self.name, name)
        self.editor.refresh()

    def _settle_name(self) -> None:
        if self.name and self in self._rows.rows:
            show_text(self.name, self._shown_name)
            self._rows.refresh()

    def _fill_menu(self) -> None:
        rows, index, menu = self._rows, self._index, self._menu
        menu.clear()
        menu.addAction(theme.icon("arrow-up"), "Move Up", lambda: rows.shift(index, -1)).setEnabled(index > 0)
        down = menu.addAction(theme.icon("arrow-down"), "Move Down", lambda: rows.shift(index, 1))
        down.setEnabled(index + 1 < len(rows.rows))
        menu.addAction(theme.icon("delete-outline"), "Remove", lambda: rows.remove(index))


class RowsEditor(Editor):
    def __init__(self, place: Place, name: str, shape: Named | ListOf, make_editor: MakeEditor) -> None:
        self.shape = shape
        self.rows: list[Row] = []
        self._make_editor = make_editor
        self._list = column(spacing=3)
        self.add_button = button("Add", self.add, "plus")
        self.add_button.setAccessibleName(f"Add to {name}")
        self.buttons = row(self.add_button, None)
        self._headings = _schema_headings(shape) if isinstance(shape, Named) and shape.item == TYPE else None
        super().__init__(place, column(*filter(None, [self._headings]), self._list, self.buttons, spacing=4))
        self.setFocusProxy(self.add_button)

    def show_value(self, value: Any) -> None:
        items = () if isinstance(value, str) else value
        while len(self.rows) > len(items):
            discard(self.rows.pop())
        while len(self.rows) < len(items):
            self._append_row()
        if self._headings:
            self._headings.setVisible(bool(items))
        for each in self.rows:
            each.refresh()

    def reveal(self, path: SettingPath, span: Span | None) -> None:
        found = [each.editor for each in self.rows if each.editor.place.path[-1:] == path[:1]]
        found[0].reveal(path[1:], span) if found else self.setFocus()

    def add(self) -> None:
        value, blank = self.place.value, "double" if self.shape.item == TYPE else self.shape.item.empty
        if isinstance(value, Mapping):
            fields = self.place.subject.field_names() if isinstance(self.shape, ByField) else ()
            made_up = self.unused_name("field" if blank in ("", "double") else "item")
            self.place.set({**value, next((each for each in fields if each not in value), made_up): blank})
        else:
            self.place.set((*value, blank), origins=[*range(len(value)), None])
        if name := self.rows[-1].name:
            name.setFocus()
            name.selectAll()
        else:
            self.rows[-1].editor.setFocus()

    def unused_name(self, stem: str) -> str:
        return next(name for number in count(len(self.rows) + 1) if (name := f"{stem}{number}") not in self.place.value)

    def rename(self, index: int, text: str) -> None:
        value, new = self.place.value, text.strip()
        old = list(value)[index]
        if new == old:
            self.show_problem(self.place.problem())
        elif new in value:
            self.show_problem(Problem(f"`{new}` is taken by another row"))
        elif new:
            renamed = {new if name == old else name: item for name, item in value.items()}
            self.place.set(renamed, typing=True, renamed=(old, new))

    def shift(self, index: int, step: int) -> None:
        order = list(range(len(self.rows)))
        order.insert(index + step, order.pop(index))
        self._rearrange(order)

    def remove(self, index: int) -> None:
        self._rearrange([each for each in range(len(self.rows)) if each != index])

    def resizeEvent(self, event: QResizeEvent) -> None:
        for each in self.rows:
            each.stack(self._stacked)

    @property
    def _stacked(self) -> bool:
        wordy = isinstance(self.shape, Named) and self.shape.item not in (TYPE, TEXT)
        return wordy and self.width() < _ROOM_FOR_ONE_LINE

    def _rearrange(self, order: list[int]) -> None:
        value = self.place.value
        if isinstance(value, Mapping):
            items = list(value.items())
            self.place.set(dict(items[index] for index in order))
        else:
            self.place.set(tuple(value[index] for index in order), origins=order)

    def _append_row(self) -> None:
        index = len(self.rows)
        made = Row(self, index, self._make_editor(self.place.child(index)))
        made.stack(self._stacked)
        self._list.addWidget(made)
        tab_before(made, self.add_button)
        made.show()
        self.rows.append(made)


def _schema_headings(shape: Named) -> QWidget:
    headings = QWidget()
    name, kind, size = (label(text, "muted") for text in (*shape.headings, "Size"))
    kind.setFixedWidth(TypeEditor.kind_width(headings))
    size.setFixedWidth(TypeEditor.size_width(headings) + tool("dots-vertical", "").sizeHint().width())
    row(name, kind, size, on=headings, spacing=4)
    return headings
