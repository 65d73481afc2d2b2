"""Editing a tuple that has been sent."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QDialog, QFormLayout, QWidget

from headrace.connectors.rows import BadRow, RowReader
from headrace.hosts.inspection.entries import Entry
from headrace.hosts.inspection.explaining import as_typed
from headrace.operators.input import Input
from headrace.values.cells import read_value, to_text
from headrace.values.types import TIMESTAMP
from headrace_studio.widgets.basics import column, dialog_buttons, label, line_edit, say, scrolling, set_role

_CLOCK = "Clock "  # no field can be named so


class EntryDialog(QDialog):
    edited = Signal(object)

    def __init__(self, parent: QWidget, declared: Input, entry: Entry) -> None:
        super().__init__(parent)
        self.setWindowTitle(f"Edit Tuple {entry.number:,}")
        self.setAccessibleName("Edit Tuple")
        self._declared, self._entry = declared, entry
        spell = as_typed if declared.time_unit == "s" else to_text
        texts = dict(zip(declared.types, map(spell, entry.values, declared.types.values()), strict=True))
        texts |= {} if declared.time_field else {_CLOCK: as_typed(entry.at, TIMESTAMP)}
        self.edits = {name: line_edit(name.strip()) for name in texts}
        form = QFormLayout(content := QWidget())
        for name, edit in self.edits.items():
            edit.setText(texts[name])
            form.addRow(label(name.strip()), edit)
        (area := scrolling()).setWidget(content)
        self.problem = label(role="error", wrap=True)
        column(area, self.problem, dialog_buttons(self), on=self, margin=8)
        say(self.problem, "")
        self.resize(380, min(480, content.sizeHint().height() + 84))
        self.finished.connect(self.deleteLater)

    def accept(self) -> None:
        declared, texts = self._declared, {name: edit.text() for name, edit in self.edits.items()}
        at_fault: dict[str, str] = {}
        try:
            values = RowReader(declared.types, declared.time_unit).read_typed([texts[name] for name in declared.types])
            at = read_value(
                texts[declared.time_field or _CLOCK], TIMESTAMP, declared.time_unit if declared.time_field else "s"
            )
        except BadRow as error:
            at_fault = dict(error.causes)
        except ValueError as error:
            at_fault = {declared.time_field or _CLOCK: str(error)}
        for name, edit in self.edits.items():
            set_role(edit, "invalid" if name in at_fault else "")
        say(self.problem, "\n".join(f"{name.strip()}: {cause}" for name, cause in at_fault.items()))
        if not at_fault:
            self.edited.emit(self._entry._replace(values=tuple(values), at=self._entry.at if at is None else at))
            super().accept()
