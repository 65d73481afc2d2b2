"""A form, built from an input's schema, that sends one tuple at a time."""

from collections import defaultdict, deque
from collections.abc import Sequence
from functools import partial
from typing import Any

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QFormLayout, QLabel, QLineEdit, QWidget

from headrace.connectors.rows import BadRow
from headrace.flow.graph import Source
from headrace.flow.plan import Plan
from headrace.operators.input import TIME_UNITS
from headrace.values.cells import read_value
from headrace.values.problems import shorten
from headrace.values.types import TIMESTAMP, Kind, Type
from headrace.values.wires import MINUS, PLUS
from headrace_studio import theme
from headrace_studio.panes.document_pane import DocumentPane
from headrace_studio.running.session import Session
from headrace_studio.widgets.basics import (
    Chooser,
    button,
    column,
    label,
    line_edit,
    refill,
    row,
    say,
    scrolling,
    set_role,
    show_text,
    tab_before,
    tool,
)

_AT = " time"  # no field can be named so
_ROWS_RECALLED = 200


class ManualInput(DocumentPane):
    """It shows the running flow's inputs, or else those of the document."""

    sent = Signal(str, tuple)  # the input, and the texts

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.setObjectName("manual_input")
        self.setAccessibleName("Manual Input")
        self._session = session
        self._built: object = None
        self._lines: list[tuple[QLabel, QLineEdit]] = []
        self._edits: dict[str, QLineEdit] = {}
        self._typed: dict[tuple[str, str], str] = {}  # by input and field
        self._history: defaultdict[str, deque[dict[str, str]]] = defaultdict(lambda: deque(maxlen=_ROWS_RECALLED))
        self._recalled = 0  # how far back, from the form as it was last typed
        self._draft: dict[str, str] = {}

        self.streams = Chooser("Input stream")
        self.streams.currentIndexChanged.connect(self._refresh)
        self.sign = Chooser("Change to the relation", {PLUS: "Insert", MINUS: "Delete"})
        self.send_button = button("Send Data", self.send, role="primary")
        self.message = label(wrap=True)
        self._area = scrolling()
        self._clear = tool("broom", "Clear the fields", self._clear_fields)
        bar = row(self.streams, self.sign, self._clear, self.send_button, spacing=4)
        bar.setStretch(0, 1)
        column(bar, self._area, self.message, on=self, margin=6, spacing=4).setStretch(1, 1)
        session.started.connect(self._restart)
        session.stopped.connect(self._restart)
        session.polled.connect(self._refresh)
        self._restart()

    def fill(self, stream: str, texts: Sequence[str], sign: int = PLUS) -> bool:
        """False if the flow has no such input, or its fields differ in number."""
        self.streams.choose(stream)
        self._refresh()
        if self.streams.chosen != stream or len(texts) != len(self._texts()):
            self._mark(
                {"": f"The {'running ' * self._session.running}flow has no input {stream} with {len(texts)} fields."}
            )
            return False
        self.sign.choose(sign)
        self._put(dict(zip(self._texts(), texts, strict=True)))
        next(iter(self._edits.values())).setFocus()
        return True

    def send(self) -> None:
        if not self._session.accepting:
            return
        stream, texts = self.streams.chosen, self._texts()
        try:
            self._session.send(stream, texts, PLUS if self.sign.isHidden() else self.sign.chosen, self._time())
        except BadRow as error:
            self._mark(dict(error.causes))
            if wrong := self._edits.get(next(iter(error.causes))):
                wrong.setFocus()
                wrong.selectAll()
                self._area.ensureWidgetVisible(wrong)
            return
        self._mark({})
        if texts not in list(self._history[stream])[-1:]:
            self._history[stream].append(texts)
        self._recalled = 0
        self.sent.emit(stream, tuple(texts.values()))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.KeyPress and isinstance(event, QKeyEvent):
            steps: dict[Any, int] = {Qt.Key.Key_Up: 1, Qt.Key.Key_Down: -1}
            if step := steps.get(event.key()):
                self._recall(step)
                return True
        return False

    @property
    def _plan(self) -> Plan | None:
        return self._document.plan if self._document and not self._session.running else self._session.plan

    def _texts(self) -> dict[str, str]:
        return {name: edit.text() for name, edit in self._edits.items() if name != _AT}

    def _time(self) -> int | None:
        try:
            moment: int | None = read_value(self._edits[_AT].text(), TIMESTAMP) if _AT in self._edits else None
        except ValueError as error:
            raise BadRow({_AT: str(error)}) from None
        return moment

    def _put(self, texts: dict[str, str]) -> None:
        for name, edit in self._edits.items():
            edit.setText(texts.get(name, ""))
        self._mark({})

    def _clear_fields(self) -> None:
        self._put({})

    def _recall(self, step: int) -> None:
        if not self._recalled:
            self._draft = self._texts()
        rows = [*self._history[self.streams.chosen]]
        rows += [] if rows[-1:] == [self._draft] else [self._draft]
        self._recalled = max(0, min(self._recalled + step, len(rows) - 1))
        self._put(rows[-1 - self._recalled])

    def _mark(self, causes: dict[str, str]) -> None:
        for name, edit in self._edits.items():
            set_role(edit, "invalid" if name in causes else "")
            edit.setAccessibleDescription(causes.get(name, ""))
        say(self.message, str(BadRow(causes)).strip(), "error")

    def _restart(self) -> None:
        self._refresh()
        self._mark({})

    def _refresh(self) -> None:
        plan, session = self._plan, self._session
        inputs = plan.inputs if plan else {}
        self.streams.offer({name: name for name in inputs})
        stream = self.streams.chosen
        wire = plan.wire(Source(stream)) if plan and stream else None
        self.sign.setVisible(bool(wire and wire.relation))
        self.streams.setEnabled(bool(wire))
        self._clear.setEnabled(bool(wire))
        self.send_button.setEnabled(session.accepting)
        self.send_button.setToolTip("Enter sends. Up recalls." if session.accepting else "Run the flow first.")
        fields = [(name, _hint(t, inputs[stream].time_unit)) for name, t in wire.schema.items()] if wire else []
        if wire and session.running and session.virtual and not inputs[stream].time_field:
            fields.append((_AT, "now, or a later time"))
        if (stream, fields) != self._built:
            self._built = stream, fields
            if len(fields) != len(self._lines) or not self._area.widget():
                self._build(len(fields))
            self._name_lines(stream, fields)

    def _build(self, count: int) -> None:
        content = QWidget()
        form = QFormLayout(
            content, verticalSpacing=4, fieldGrowthPolicy=QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow
        )
        form.setContentsMargins(2, 2, 0, 0)
        self._lines = [(label(), line_edit("")) for _ in range(count)]
        for title, edit in self._lines:
            edit.textChanged.connect(partial(self._keep_typed, edit))
            edit.returnPressed.connect(self.send)
            edit.installEventFilter(self)
            form.addRow(title, edit)
        if not count:
            form.addRow(label("Give the flow an Input with some fields, and type its tuples here.", "muted", wrap=True))
        refill(self._area, content)
        tab_before(content, self.send_button)

    def _name_lines(self, stream: str, fields: Sequence[tuple[str, str]]) -> None:
        """The lines stay while a field's name is typed, since a wide schema has too many to make at each key."""
        self._edits, self._recalled = {}, 0
        for (title, edit), (name, hint) in zip(self._lines, fields, strict=True):
            self._edits[name] = edit
            title.setText("at" if name == _AT else shorten(name, 24))
            set_role(title, "muted" if name == _AT else "")
            edit.setObjectName(name)
            edit.setAccessibleName("Clock time" if name == _AT else name)
            edit.setPlaceholderText(hint)
            edit.setToolTip(theme.plain_tip(hint))
            show_text(edit, self._typed.get((stream, name), ""))
        self._mark({})

    def _keep_typed(self, edit: QLineEdit, text: str) -> None:
        self._typed[self.streams.chosen, edit.objectName()] = text


def _hint(type_: Type, unit: str) -> str:
    examples = {
        Kind.BOOL: "true or false",
        Kind.TIMESTAMP: f"{TIME_UNITS.labels[unit]} or date",
        Kind.INTERVAL: "60, or 5 min",
        Kind.LIST: "[1, 2, 3]",
        Kind.TUPLE: "a JSON object or list",
    }
    return f"{type_}: {examples[type_.kind]}" if type_.kind in examples else str(type_)
