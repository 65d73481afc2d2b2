"""An editor for each shape of single value."""

import re
from typing import Any

from PySide6.QtCore import QRegularExpression
from PySide6.QtGui import QRegularExpressionValidator
from PySide6.QtWidgets import QCheckBox, QLayout, QLineEdit, QSpinBox, QWidget

from headrace.operators.settings import EXPRESSION, FIELD, TYPE, Choice, Count, Flag, NodeName, Shape
from headrace.values.problems import Problem, SettingPath, Span
from headrace.values.types import INT_MAX, INT_MIN, SIMPLE_TYPES
from headrace_studio.properties.subject import Place
from headrace_studio.theme import plain_tip
from headrace_studio.widgets.basics import (
    Chooser,
    capitalised,
    column,
    label,
    line_edit,
    literal,
    row,
    say,
    set_role,
    show_text,
)
from headrace_studio.widgets.expression_edit import ExpressionEdit

_NESTED_TYPES = ("list(double)", "list(long)", "list(string)", "tuple(x: double, y: double)")


class Editor(QWidget):
    """Shows the value at a place, with its problem beneath."""

    def __init__(self, place: Place, content: QWidget | QLayout) -> None:
        super().__init__()
        self.place = place
        self.message = label(role="error", wrap=True)
        self.box = column(content, self.message, on=self, spacing=2)
        if isinstance(content, QWidget):
            self.setFocusProxy(content)

    def refresh(self) -> None:
        self.show_value(self.place.value)
        self.show_problem(self.place.problem())

    def show_value(self, value: Any) -> None:
        raise NotImplementedError

    def show_problem(self, problem: Problem | None) -> None:
        role = problem.severity if problem else "error"
        say(self.message, capitalised(problem.message) if problem else "", role)

    def reveal(self, path: SettingPath, span: Span | None) -> None:
        """Put the cursor at a setting, whose `path` starts here."""
        self.setFocus()


class TextEditor(Editor):
    def __init__(self, place: Place, name: str, shape: Shape) -> None:
        self.edit = line_edit(name)
        super().__init__(place, self.edit)
        self._shape = shape
        self.edit.textEdited.connect(self._typed)

    def show_value(self, value: Any) -> None:
        show_text(self.edit, value if isinstance(value, str) else str(self._shape.write(value)))

    def show_problem(self, problem: Problem | None) -> None:
        super().show_problem(problem)
        set_role(self.edit, "invalid" if problem else "")

    def _typed(self, text: str) -> None:
        try:
            value = self._shape.parse(text)
        except ValueError as error:
            self.show_problem(Problem(str(error)))
        else:
            self.place.set(value, typing=True)


class ExpressionEditor(Editor):
    def __init__(self, place: Place, name: str) -> None:
        self.edit = ExpressionEdit(name)
        if isinstance(place.key, int):  # a row has no label of its own
            self.edit.setPlaceholderText("expression")
        super().__init__(place, self.edit)
        self.signature = label(role="muted", wrap=True)
        self.box.addWidget(self.signature)
        self.edit.edited.connect(lambda text: place.set(text, typing=True))
        self.edit.moved.connect(self._show_signature)

    def refresh(self) -> None:
        self.edit.show_text(self.place.value)
        self.show_problem(self.edit.check(self.place.subject.scope(self.place.path), self.place.problem()))
        self._show_signature()

    def reveal(self, path: SettingPath, span: Span | None) -> None:
        self.edit.setFocus()
        self.edit.select(span or (0, len(self.place.value)))

    def _show_signature(self) -> None:
        say(self.signature, self.edit.signature_help() if self.edit.hasFocus() else "")


class FlagEditor(Editor):
    def __init__(self, place: Place, name: str) -> None:
        self.check = QCheckBox(literal(name))
        super().__init__(place, self.check)
        self.check.setAccessibleName(name)
        self.check.clicked.connect(lambda: place.set(self.check.isChecked()))

    def show_value(self, value: bool) -> None:
        self.check.setChecked(value)


class CountEditor(Editor):
    def __init__(self, place: Place, name: str, shape: Count) -> None:
        self.spin = QSpinBox(minimum=shape.least, maximum=shape.most)
        super().__init__(place, self.spin)
        self.spin.setAccessibleName(name)
        self.spin.valueChanged.connect(lambda value: place.set(value, typing=True) if value != place.value else None)

    def show_value(self, value: int) -> None:
        if self.spin.value() != value:
            self.spin.setValue(value)


class ChoiceEditor(Editor):
    def __init__(self, place: Place, name: str, shape: Choice) -> None:
        self.chooser = Chooser(name, shape.labels)
        super().__init__(place, self.chooser)
        self.chooser.currentIndexChanged.connect(lambda: place.set(self.chooser.chosen))

    def show_value(self, value: str) -> None:
        self.chooser.choose(value)


class Suggesting(Chooser):
    """Takes any text, since a half-finished flow may name what is not there yet."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.edit: QLineEdit = line_edit(name)
        self.setLineEdit(self.edit)
        self.setInsertPolicy(Chooser.InsertPolicy.NoInsert)
        self.setCompleter(None)  # type: ignore[arg-type]

    def show_choices(self, choices: list[str], text: str) -> None:
        self.offer(dict(zip(choices, choices, strict=True)))
        if self.edit.text() != text:
            self.choose(text)
            self.blockSignals(True)
            show_text(self.edit, text)
            self.blockSignals(False)


class FieldEditor(Editor):
    def __init__(self, place: Place, name: str) -> None:
        self.chooser = Suggesting(name)
        super().__init__(place, self.chooser)
        self.chooser.editTextChanged.connect(lambda text: place.set(text, typing=True))

    def show_value(self, value: str) -> None:
        self.chooser.show_choices(self.place.subject.field_names(), value)


class NodeEditor(FieldEditor):
    def __init__(self, place: Place, name: str, shape: NodeName) -> None:
        super().__init__(place, name)
        self._type = shape.type

    def show_value(self, value: str) -> None:
        operators = self.place.subject.operators
        self.chooser.show_choices([name for name, each in operators.items() if each.entry.type == self._type], value)


class TypeEditor(Editor):
    """A type, and for a string its size."""

    def __init__(self, place: Place, name: str) -> None:
        self.kind, self.length = Suggesting(name), line_edit("Size")
        super().__init__(place, row(self.kind, self.length, spacing=4))
        self.setFocusProxy(self.kind)
        self.kind.setFixedWidth(self.kind_width(self))
        self.length.setFixedWidth(self.size_width(self))
        self.length.setValidator(QRegularExpressionValidator(QRegularExpression("[0-9]{0,9}"), self))
        self.kind.editTextChanged.connect(self._typed)
        self.length.textEdited.connect(self._typed)

    @staticmethod
    def kind_width(widget: QWidget) -> int:
        return widget.fontMetrics().horizontalAdvance("timestamp") + 32

    @staticmethod
    def size_width(widget: QWidget) -> int:
        return widget.fontMetrics().horizontalAdvance("0000") + 12

    def show_value(self, value: str) -> None:
        sized = re.fullmatch(r"string\(([0-9]{1,9})\)", value)
        kind = "string" if sized else value
        self.kind.show_choices([*SIMPLE_TYPES, *_NESTED_TYPES, *self.place.subject.schema_names()], kind)
        self.kind.setToolTip(plain_tip(kind) if "(" in kind else "")
        show_text(self.length, sized[1] if sized else "")
        self.length.setEnabled(kind == "string")
        self.length.setPlaceholderText("any" if kind == "string" else "")

    def _typed(self) -> None:
        kind, size = self.kind.currentText(), self.length.text()
        self.place.set(f"{kind}({size})" if kind == "string" and size else kind, typing=True)


def simple_editor(shape: Shape, place: Place, name: str) -> Editor:
    if isinstance(shape, Flag):
        return FlagEditor(place, name)
    if isinstance(shape, NodeName):
        return NodeEditor(place, name, shape)
    if isinstance(shape, Choice):
        return ChoiceEditor(place, name, shape)
    if isinstance(shape, Count) and shape.least >= INT_MIN and shape.most <= INT_MAX:
        return CountEditor(place, name, shape)
    for known, editor in ((EXPRESSION, ExpressionEditor), (FIELD, FieldEditor), (TYPE, TypeEditor)):
        if shape == known:
            return editor(place, name)
    return TextEditor(place, name, shape)
