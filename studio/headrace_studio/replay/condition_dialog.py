"""When a breakpoint stops."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QDialog, QWidget

from headrace.flow.graph import Source
from headrace.hosts.inspection.stepping import condition_plan
from headrace.values.problems import HeadraceError, shorten
from headrace.values.wires import Wire
from headrace_studio.widgets.basics import column, dialog_buttons, label, line_edit, say, set_role


class ConditionDialog(QDialog):
    chosen = Signal(str)

    def __init__(self, parent: QWidget, source: Source, wire: Wire, condition: str) -> None:
        super().__init__(parent)
        self.setWindowTitle("Breakpoint")
        self.setAccessibleName("Breakpoint")
        self._wire = wire
        self.condition = line_edit("Condition", "Blank: stop at every row")
        self.condition.setText(condition)
        self.problem = label(role="error", wrap=True)
        fields = label(shorten(f"Fields: {', '.join(wire.schema)}", 300), "muted", wrap=True)
        title = label(f"Stop at a row from {source} when", wrap=True)
        column(title, self.condition, fields, self.problem, None, dialog_buttons(self), on=self, margin=12)
        say(self.problem, "")
        self.setMinimumWidth(420)
        self.finished.connect(self.deleteLater)

    def accept(self) -> None:
        try:
            condition_plan(self._wire, self.condition.text())
        except HeadraceError as error:
            say(self.problem, str(error))
            set_role(self.condition, "invalid")
        else:
            self.chosen.emit(self.condition.text().strip())
            super().accept()
