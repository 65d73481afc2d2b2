"""A form for any group of settings, derived from its declarations."""

from collections.abc import Iterable
from typing import Any

from PySide6.QtWidgets import QWidget

from headrace.expressions.syntax import quote_name
from headrace.operators.aggregate import Dimension
from headrace.operators.settings import (
    FileName,
    Flag,
    Group,
    Keep,
    ListOf,
    Named,
    Setting,
    Shape,
    settings_of,
)
from headrace.values.problems import SettingPath, Span
from headrace_studio import theme
from headrace_studio.properties.dimensions import DimensionsEditor
from headrace_studio.properties.editors import Editor, simple_editor
from headrace_studio.properties.file_editor import FileEditor
from headrace_studio.properties.rows import RowsEditor
from headrace_studio.properties.subject import Place
from headrace_studio.widgets.basics import Chooser, button, column, label


def editor_for(shape: Shape, place: Place, name: str) -> Editor:
    if isinstance(shape, Group):
        return Form(place, shape.declared)
    if isinstance(shape, FileName):
        return FileEditor(place, name, shape)
    if isinstance(shape, Keep):
        return KeepEditor(place, name, shape)
    if isinstance(shape, Named) and shape.item == Group(Dimension):
        return DimensionsEditor(place)
    if isinstance(shape, Named | ListOf):
        item_name = shape.headings[1] if isinstance(shape, Named) else name
        return RowsEditor(place, name, shape, lambda item: editor_for(shape.item, item, item_name))
    return simple_editor(shape, place, name)


class Form(Editor):
    """Of some settings of one group. It hides those that do not apply."""

    def __init__(self, place: Place, declared: type, names: Iterable[str] | None = None) -> None:
        lines = column(spacing=12)
        super().__init__(place, lines)
        self._settings = settings_of(declared)
        self.editors: dict[str, Editor] = {}
        self._blocks: dict[str, QWidget] = {}
        for name in self._settings if names is None else names:
            each = self._settings[name]
            editor = self.editors[name] = editor_for(each.shape, place.child(name), each.label)
            editor.setObjectName(name)
            self._blocks[name] = _block(each, editor, explained=place.parent is None)
            lines.addWidget(self._blocks[name])
            if name == "fields" and any(isinstance(s.shape, Keep) for s in self._settings.values()):
                _add_pass_all(editor)
        if self.editors:
            self.setFocusProxy(next(iter(self.editors.values())))

    def show_value(self, value: Any) -> None:
        for name, editor in self.editors.items():
            each = self._settings[name]
            self._blocks[name].setVisible(each.applies(value) or getattr(value, name) != each.default)
            editor.refresh()

    def reveal(self, path: SettingPath, span: Span | None) -> None:
        found = self.editors.get(str(path[0])) if path else None
        found.reveal(path[1:], span) if found else self.setFocus()


def _block(each: Setting, editor: Editor, explained: bool) -> QWidget:
    block = QWidget()
    block.setToolTip("" if explained else theme.plain_tip(each.help))
    editor.setAccessibleDescription(each.help)
    help_ = [label(each.help, "muted", wrap=True)] if explained else []
    if isinstance(each.shape, Flag):
        column(editor, *help_, on=block, spacing=2)
    else:
        column(label(each.label, "heading" if explained else ""), *help_, editor, on=block, spacing=3)
    return block


def _add_pass_all(editor: Editor) -> None:
    assert isinstance(editor, RowsEditor)
    place = editor.place

    def pass_all() -> None:
        place.set({name: quote_name(name) for name in place.subject.field_names()} | place.value)

    made = button("Pass All", pass_all)
    made.setToolTip("Add a row for each input field.")
    editor.buttons.insertWidget(1, made)


class KeepEditor(Editor):
    _MODES = (("all", "All input fields"), ("none", "Explicitly specified fields only"), ("", "These input fields"))

    def __init__(self, place: Place, name: str, shape: Keep) -> None:
        self.mode = Chooser(name, dict(self._MODES))
        self.listed = RowsEditor(place, name, shape, lambda item: editor_for(shape.item, item, "Kept field"))
        super().__init__(place, column(self.mode, self.listed, spacing=4))
        self.setFocusProxy(self.mode)
        self.mode.currentIndexChanged.connect(lambda: place.set(self.mode.chosen or tuple(place.subject.field_names())))

    def show_value(self, value: Any) -> None:
        self.mode.choose(value if isinstance(value, str) else "")
        self.listed.setVisible(not isinstance(value, str))
        self.listed.show_value(value)
        self.listed.show_problem(None)

    def reveal(self, path: SettingPath, span: Span | None) -> None:
        self.listed.reveal(path, span) if path else self.setFocus()
