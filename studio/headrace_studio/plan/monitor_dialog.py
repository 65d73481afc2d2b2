"""Asks what to monitor, and over how long to average it."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QDoubleSpinBox, QFormLayout, QWidget

from headrace.hosts.monitoring import LONGEST_WINDOW, TICK, Property, Watch
from headrace.runtime.anatomy import Component
from headrace.values.times import SECOND
from headrace_studio.plan.inspector import Inspector
from headrace_studio.plan.wording import PROPERTIES, SYMBOLS
from headrace_studio.widgets.basics import Chooser, ElidedLabel, column, dialog_buttons, label


class MonitorDialog(QDialog):
    def __init__(self, parent: QWidget, inspector: Inspector, component: Component, what: Property | None) -> None:
        super().__init__(parent)
        self.setWindowTitle("Add a Monitor")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setAccessibleName("Add a monitor")
        assert inspector.anatomy
        self._inspector, self._component, self._id = inspector, component, inspector.anatomy.ids[component]
        self.what = Chooser("Property", {each: PROPERTIES[each] for each in inspector.properties_of(component)})
        self.what.choose(what)
        step = TICK / SECOND
        self.seconds = QDoubleSpinBox(decimals=1, minimum=step, maximum=LONGEST_WINDOW / SECOND, singleStep=step)
        self.seconds.setValue(2)
        self.seconds.setSuffix(" s")
        self.seconds.setAccessibleName("Averaging window")
        self.query = label(role="muted")
        self.query.setAccessibleName("The monitor's query")
        form = QFormLayout()
        form.addRow("&Property", self.what)
        form.addRow("Averaging &window", self.seconds)
        buttons = dialog_buttons(self)
        title = ElidedLabel(f"{SYMBOLS[component.kind].title}: {component}", "heading")
        column(title, form, self.query, buttons, on=self, margin=14, spacing=12)
        self.what.currentIndexChanged.connect(self._show_query)
        self.seconds.valueChanged.connect(self._show_query)
        self._show_query()
        self.setMinimumWidth(400)
        (self.seconds if what else self.what).setFocus()
        self.seconds.selectAll()

    @property
    def _window(self) -> int:
        return max(1, round(self.seconds.value() * SECOND / TICK)) * TICK

    def accept(self) -> None:
        self._inspector.add(self._component, self.what.chosen, self._window)
        super().accept()

    def _show_query(self) -> None:
        self.query.setText(Watch("", self._component, self.what.chosen, self._window).query(self._id))
