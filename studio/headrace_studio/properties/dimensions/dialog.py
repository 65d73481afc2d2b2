"""The Edit Dimension dialog. It edits a copy, so that accepting it is one undo step."""

from collections.abc import Collection
from dataclasses import replace
from itertools import groupby

from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFrame, QGridLayout, QRadioButton, QWidget

from headrace.expressions.scope import sharing
from headrace.operators.aggregate import Aggregate, Dimension
from headrace.operators.operator import Surroundings
from headrace.operators.settings import EXPRESSION, Flag, Shape, settings_of
from headrace.values.problems import FlowError, HeadraceError, Problem, Span
from headrace.values.types import TIMESTAMP, Schema, check_name
from headrace.values.wires import Wire
from headrace_studio import theme
from headrace_studio.properties.dimensions.preview import Preview, preview
from headrace_studio.properties.dimensions.strip import Strip
from headrace_studio.properties.dimensions.wording import sentence
from headrace_studio.properties.editors import Editor, simple_editor
from headrace_studio.properties.subject import Change, Place, Subject
from headrace_studio.widgets.basics import Part, capitalised, column, dialog_buttons, label, line_edit, row, set_role

_SETTINGS = settings_of(Dimension)
_DRAFT = "Draft"
_LEGEND = "A bar is a window, and a diamond a row that it emits."


class Policy:
    """Two radio buttons for an amount that may be blank."""

    def __init__(self, editor: Editor, off: str, on: str) -> None:
        self.editor = editor
        self.off, self.on = QRadioButton(off), QRadioButton(on)
        for radio in (self.off, self.on):
            radio.setAccessibleName(radio.text())
        self.on.clicked.connect(self._switch_on)

    def refresh(self) -> None:
        for radio in (self.off, self.on):
            radio.setVisible(self.editor.isVisibleTo(radio.parentWidget() or radio))
        (self.on if self.editor.place.value else self.off).setChecked(True)

    def _switch_on(self) -> None:
        self.editor.place.set(self.editor.place.value or "1")
        self.editor.reveal((), None)


class DimensionDialog(QDialog):
    def __init__(
        self, parent: QWidget, around: Subject, name: str, dimension: Dimension, taken: Collection[str]
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("Edit Dimension")
        self.setObjectName("edit_dimension")
        self._taken = taken
        group_by = getattr(around.value, "group_by", {})
        draft = Aggregate(dimensions={_DRAFT: dimension}, group_by=group_by, fields={"rows": "count()"})
        self._subject = Subject(draft, self._commit, around.inputs, shared=around.shared)
        self._place = Place(self._subject).child("dimensions").child(_DRAFT)
        self._editors: list[tuple[str, Editor, QWidget]] = []  # with its setting, and what hides with it

        self.name = line_edit("Name")
        self.name.setText(name)
        self.name.selectAll()
        self.name.textChanged.connect(self._refresh)
        head = row(label("Name"), self.name, self._line("type", width=110), self._line("field", width=150), spacing=10)
        self._policies: list[Policy] = []
        self._unit, self._by_calendar = label(role="muted"), label("As each calendar period begins", "muted")
        self._measured, self._tested = self._measured_page(), self._tested_page()
        placed = {name for name, _, _ in self._editors}
        others = sorted((each for each in _SETTINGS if each not in placed), key=lambda each: not _is_flag(each))
        lines = [[self._line(each, width=80) for each in part] for _, part in groupby(others, _is_flag)]
        options = column(*(row(*line, None, spacing=18) for line in lines))
        self.strip = Strip()
        self.sentence = label(role="heading", wrap=True)
        self._caption = label(role="muted", wrap=True)
        self.message = label(role="error", wrap=True)
        self.message.setFixedHeight(2 * self.fontMetrics().lineSpacing())  # so that the dialog keeps its size
        self.buttons = dialog_buttons(self)
        self.buttons.setAccessibleName("Accept or cancel")
        picture = column(self.sentence, self.strip, self._caption, spacing=4)
        foot = row(self.message, self.buttons)
        foot.setStretch(0, 1)
        optional = _section("Optional windows", options)
        column(head, self._measured, self._tested, optional, picture, None, foot, on=self, margin=14, spacing=8)
        self.setMinimumWidth(720)
        self._refresh()

    @property
    def dimension(self) -> Dimension:
        dimension: Dimension = self._place.value
        return dimension

    @property
    def dimension_name(self) -> str:
        return self.name.text().strip()

    def editor(self, setting: str) -> Editor | None:
        """The one on show for that setting."""
        return next((editor for name, editor, _ in self._editors if name == setting and editor.isVisibleTo(self)), None)

    def reveal(self, setting: str, span: Span | None) -> None:
        if editor := self.editor(setting):
            editor.reveal((), span)

    def _line(self, name: str, labelled: bool = True, shape: Shape | None = None, width: int = 84) -> QWidget:
        each, line = _SETTINGS[name], QWidget()
        editor = simple_editor(shape or each.shape, self._place.child(name), each.label)
        editor.setObjectName(name)
        editor.box.removeWidget(editor.message)  # the dialog has one place for a problem
        editor.message.setFixedSize(0, 0)
        line.setToolTip(theme.plain_tip(each.help))
        if _is_flag(name) or not labelled:
            row(editor, on=line)
        else:
            row(label(each.label), editor, on=line)
        if not (_is_flag(name) or shape):
            editor.setFixedWidth(width)
        self._editors.append((name, editor, line))
        return line

    def _measured_page(self) -> QWidget:
        page = QWidget()
        opening = self._policy("Opening policy", "advance", "Do not open on this dimension", "Open per advance of")
        size = self._policy("Window size", "size", "Do not close on this dimension", "Close and emit after")
        emission = self._policy("Emission policy", "emit", "No intermediate emissions", "Also emit every")
        grid = QGridLayout(page)
        grid.setContentsMargins(0, 0, 0, 0)
        for index, section in enumerate((opening, size, emission)):
            grid.addWidget(section, 0, index)
            grid.setColumnStretch(index, 1)
        grid.addWidget(self._unit, 1, 0, 1, 3)
        return page

    def _policy(self, title: str, name: str, off: str, on: str) -> QWidget:
        line = self._line(name, False, width=70)
        policy = Policy(self._editors[-1][1], off, on)
        policy.off.clicked.connect(lambda: self._switch_off(name))
        self._policies.append(policy)
        extra: list[Part] = []
        if name == "advance":
            extra = [row(None, self._line("offset", width=70)), self._by_calendar]
        elif name == "size":
            extra = [row(None, self._line("calendar", width=96)), row(None, self._line("zone", width=130))]
        return _section(title, policy.off, row(policy.on, None, line, spacing=2), *extra)

    def _tested_page(self) -> QWidget:
        grid = QGridLayout()
        hints = {
            "open": "blank: any tuple, when no window is open",
            "emit": "blank: when the window closes",
            "close": "such as count() == 10",
        }
        for index, (name, hint) in enumerate(hints.items()):
            grid.addWidget(label(f"{_SETTINGS[name].label} when"), index, 0)
            grid.addWidget(self._line(name, False, EXPRESSION), index, 1)
            self._editors[-1][1].focusProxy().setProperty("placeholderText", hint)  # type: ignore[union-attr]
        return _section("Conditions", grid)

    def _switch_off(self, name: str) -> None:
        cleared = {name: "", "offset": ""} if name == "advance" else {name: ""}
        self._place.set(replace(self.dimension, **cleared))  # type: ignore[arg-type]

    def _commit(self, change: Change) -> None:
        was_tested, self._subject.value = self.dimension.type == "predicate", change.value
        dimension = self.dimension
        if change.path[-1] == "type":
            emit = dimension.emit if was_tested == (dimension.type == "predicate") else ""
            field = dimension.field or (self._likely_field() if dimension.type == "field" else "")
            self._place.set(replace(dimension, emit=emit, field=field))
        else:
            self._refresh()

    def _likely_field(self) -> str:
        schema = self._schema()
        fitting = [name for name, type_ in schema.items() if type_.is_time or type_.is_number]
        return min(fitting, key=lambda name: not schema[name].is_time, default="")

    def _schema(self) -> Schema:
        """While the node is not wired, its field is taken for a time."""
        if self._subject.inputs:
            return self._subject.inputs[0].schema
        return {self.dimension.field: TIMESTAMP} if self.dimension.field.strip() else {}

    def _problems(self) -> list[Problem]:
        if "${" in repr(self.dimension) or (not self._subject.inputs and self.dimension.type == "predicate"):
            return []
        try:
            with sharing(self._subject.shared):
                self._subject.value.check(Surroundings([Wire(self._schema())]))
        except FlowError as error:
            return [problem for problem in error.problems if problem.setting[:1] == ("dimensions",)]
        return []

    def _name_fault(self) -> str:
        try:
            check_name(self.dimension_name)
        except ValueError as error:
            return str(error) if self.dimension_name else "a dimension needs a name"
        return (
            f"there is already a dimension named `{self.dimension_name}`" if self.dimension_name in self._taken else ""
        )

    def _refresh(self) -> None:
        dimension, schema = self.dimension, self._schema()
        problems = self._subject.problems = self._problems()
        pages = (self._measured, self._tested)
        hidden, shown = pages if dimension.type == "predicate" else reversed(pages)
        hidden.hide()  # first, or the dialog grows to hold both
        shown.show()
        timed = dimension.type == "time" or (dimension.field in schema and schema[dimension.field].is_time)
        dated = dimension.type == "time" or schema.get(dimension.field, TIMESTAMP) == TIMESTAMP
        for name, editor, line in self._editors:
            line.setVisible(
                (_SETTINGS[name].applies(dimension) and (dated or name != "calendar"))
                or getattr(dimension, name) != _SETTINGS[name].default
            )
            editor.refresh()
        self._by_calendar.setVisible(dimension.calendar != "none")
        for policy in self._policies:
            policy.refresh()
        unit = "tuples" if dimension.type == "tuple" else f"in the units of {dimension.field or 'the field'}"
        self._unit.setText(f"Amounts are {'seconds, or text such as 5 min' if timed else unit}.")
        fault = self._name_fault()
        set_role(self.name, "invalid" if fault else "")
        self.buttons.button(QDialogButtonBox.StandardButton.Ok).setEnabled(not fault)
        self.message.setText(capitalised(fault or (problems[0].message if problems else "")))
        self.sentence.setText(sentence(dimension, timed))
        self._draw(schema, faulty=bool(problems))

    def _draw(self, schema: Schema, faulty: bool) -> None:
        try:
            shown = (
                Preview(caption="Mend the setting to see its windows.") if faulty else preview(self.dimension, schema)
            )
        except FlowError:
            shown = Preview(
                caption="There is no picture where settings name a parameter, a constant or an unwired field."
            )
        except HeadraceError as error:
            shown = Preview(caption=f"{capitalised(str(error))}.")
        self.strip.show_preview(shown)
        self._caption.setText(f"{shown.caption} {_LEGEND}" if shown.labels else " ")


def _is_flag(name: str) -> bool:
    return isinstance(_SETTINGS[name].shape, Flag)


def _section(title: str, *parts: Part) -> QFrame:
    frame = QFrame()
    frame.setProperty("role", "card")
    column(label(title, "heading"), *parts, None, on=frame, margin=9, spacing=5)
    return frame
