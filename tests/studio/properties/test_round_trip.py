"""Every setting can be entered through its form, and a fresh form shows it again."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QLabel,
    QLineEdit,
    QPlainTextEdit,
    QWidget,
)

from headrace.flow.file import format_flow, parse_flow
from headrace.flow.graph import Flow, Node
from headrace.operators import palette
from headrace.operators.aggregate import Dimension
from headrace.operators.settings import (
    EXPRESSION,
    FLAG,
    TEXT,
    TYPE,
    Choice,
    Count,
    Flag,
    Group,
    Keep,
    ListOf,
    Named,
    setting,
    settings_of,
)
from headrace_studio.properties import editors
from headrace_studio.properties.dimensions import DimensionsEditor
from headrace_studio.properties.dimensions.dialog import DimensionDialog
from headrace_studio.properties.forms import Form, KeepEditor
from headrace_studio.properties.rows import RowsEditor
from headrace_studio.properties.subject import Place, Subject
from tests.studio.flows import click, pick, retype, shown


def unusual(shape, default=None):
    """A value of the shape that is not the default."""
    if isinstance(shape, Group):
        return examples(shape.declared)[-1]
    if isinstance(shape, Named):
        items = examples(shape.item.declared) if isinstance(shape.item, Group) else [unusual(shape.item)] * 2
        return {f"No{number}": item for number, item in enumerate(items)}
    if isinstance(shape, ListOf):
        return (unusual(shape.item),) * 2
    if isinstance(shape, Flag):
        return not default
    if isinstance(shape, Choice):
        return next(key for key in reversed(list(shape.labels)) if key != default)
    if isinstance(shape, Count):
        return next(number for number in range(shape.least + 1, shape.most + 1) if number != default)
    return "string(7)" if shape == TYPE else "<i>: 007"


def examples(declared):
    """Between them, they set every setting, each where it applies."""
    known, made = settings_of(declared), []
    for gates in ({name: values[0] for name, values in each.when.items()} for each in known.values()):
        value = declared(**gates)
        for name, each in known.items():
            if name not in gates and each.applies(value):
                value = replace(value, **{name: unusual(each.shape, each.default)})
        value = replace(value, **{name: each.default for name, each in known.items() if not each.applies(value)})
        made += [] if value in made else [value]
    return made


def parts(editor, value):
    """The editors of a group's settings, each with its value, as they come to apply."""
    for name, each in sorted(settings_of(type(value)).items(), key=lambda item: bool(item[1].when)):
        if each.applies(value):
            yield editor(name), getattr(value, name)


def enter(editor, value):
    match editor:
        case Form():
            for part, held in parts(editor.editors.get, value):
                enter(part, held)
        case KeepEditor():
            pick(editor.mode, "These input fields")
            enter(editor.listed, value)
        case RowsEditor():
            while editor.rows:
                editor.remove(0)
            for item in value:
                QApplication.processEvents()  # a list within a new row has no size until it is laid out
                click(editor.add_button)
                if isinstance(value, Mapping):
                    retype(editor.rows[-1].name, item)
                enter(editor.rows[-1].editor, value[item] if isinstance(value, Mapping) else item)
        case DimensionsEditor():
            for name, dimension in value.items():
                click(editor.add_button)
                dialog = next(each for each in editor.findChildren(DimensionDialog) if each.isVisible())
                retype(dialog.name, name)
                for part, held in parts(dialog.editor, dimension):
                    enter(part, held)
                dialog.accept()
        case editors.FlagEditor() if editor.check.isChecked() != value:
            click(editor.check)
        case editors.ChoiceEditor():
            editor.chooser.setCurrentIndex([key for key, _ in editor.chooser._choices].index(value))
        case editors.CountEditor():
            retype(editor.spin, str(value))
        case editors.FieldEditor():
            retype(editor.chooser.edit, value)
        case editors.TypeEditor():
            retype(editor.kind.edit, "string")
            retype(editor.length, "7")
        case editors.TextEditor() | editors.ExpressionEditor():
            retype(editor.edit, str(value))


def check_shown(editor, value):
    match editor:
        case Form():
            for part, held in parts(editor.editors.get, value):
                check_shown(part, held)
        case KeepEditor():
            check_shown(editor.listed, value)
        case RowsEditor():
            for row, item in zip(editor.rows, value, strict=True):
                assert not row.name or row.name.text() == item
                check_shown(row.editor, value[item] if row.name else item)
        case DimensionsEditor():
            for name, dimension in value.items():
                dialog = editor.edit(name)
                for part, held in parts(dialog.editor, dimension):
                    check_shown(part, held)
                dialog.accept()
        case editors.FlagEditor():
            assert editor.check.isChecked() == value
        case editors.ChoiceEditor():
            assert editor.chooser.chosen == value
        case editors.FieldEditor():
            assert editor.chooser.currentText() == value
        case editors.CountEditor():
            assert editor.spin.value() == value
        case editors.TypeEditor():
            assert f"{editor.kind.currentText()}({editor.length.text()})" == value
        case editors.ExpressionEditor():
            assert editor.edit.toPlainText() == value
        case _:
            assert editor.edit.text() == str(value)


@pytest.mark.parametrize("declared", palette().values(), ids=palette())
def test_every_setting_of_every_operator(view, opened, editor, declared):
    wanted = examples(declared) or [declared()]
    assert all(any(getattr(w, name) != each.default for w in wanted) for name, each in settings_of(declared).items())
    for operator in wanted:
        document = opened(Flow({"It": Node(declared())}), "It")
        for part, value in parts(editor, operator):
            enter(part, value)
        assert document.flow.nodes["It"].operator == operator
        document = opened(parse_flow(format_flow(document.flow)), "It")
        for part, value in parts(editor, operator):
            check_shown(part, value)
        assert not document.modified
    controls = (QAbstractButton, QComboBox, QLineEdit, QPlainTextEdit, QAbstractSpinBox)
    for widget in view.findChildren(QWidget):
        if isinstance(widget, controls):
            assert widget.accessibleName() or widget.parent().accessibleName()
        if isinstance(widget, QLabel) and widget.text():
            assert widget.textFormat() == Qt.TextFormat.PlainText


@dataclass(frozen=True, kw_only=True)
class Leg:
    test: str = setting("Test", "", EXPRESSION)
    repeats: bool = setting("Repeats", "", FLAG)
    most: int = setting("Most", "", Count(0, 2**40), when={"repeats": (True,)})
    tags: tuple = setting("Tags", "", ListOf(TEXT))


@dataclass(frozen=True, kw_only=True)
class Nested:
    one: Leg = setting("One", "", Group(Leg))
    listed: tuple = setting("Listed", "", ListOf(Group(Leg)))
    named: dict = setting("Named", "", Named(Group(Leg)))
    deep: dict = setting("Deep", "", Named(ListOf(Named(TEXT))))
    keep: object = setting("Keep", "", Keep(), "all")
    windows: dict = setting("Windows", "", Named(Group(Dimension)))


def test_any_nesting_of_shapes(qtbot):
    def commit(change):
        subject.value = change.value
        form.refresh()

    subject = Subject(Nested(), commit)
    form = shown(qtbot, Form(Place(subject), Nested))
    form.refresh()
    enter(form, wanted := examples(Nested)[0])
    assert subject.value == wanted
    check_shown(form, wanted)
    click(form.editors["one"].editors["repeats"].check)
    assert (subject.value.one.most, form.editors["one"].editors["most"].isVisible()) == (0, False)
