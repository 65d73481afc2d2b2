"""The slider back to any earlier input, the buttons that step, and the row that has been stepped to."""

from operator import itemgetter

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSlider, QWidget

from headrace.hosts.inspection.explaining import as_typed
from headrace.values.wires import MINUS, RESET
from headrace_studio.replay.stepper import Stepper
from headrace_studio.running.session import Session
from headrace_studio.widgets.basics import ElidedLabel, column, row, tool
from headrace_studio.widgets.log_model import Column
from headrace_studio.widgets.log_table import LogTable

_FIELDS_IN_VIEW = 7
_FURTHEST = 2**31 - 1  # of a slider


class StepBar(QWidget):
    def __init__(self, session: Session, stepper: Stepper) -> None:
        super().__init__()
        self._session, self._stepper = session, stepper
        self._first = 0  # the entry at the slider's left end
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setAccessibleName("Rewind")
        self.slider.valueChanged.connect(lambda value: stepper.rewind(self._first + value))
        self.place, self.wire = ElidedLabel(role="muted"), ElidedLabel(role="heading")
        self._buttons = (
            tool("step-backward", "Step Back", stepper.back),
            tool("step-forward", "Step Forward", stepper.forward),
            tool("play-pause", "Continue", stepper.carry_on),
            tool("page-last", "Back to Now", stepper.come_back),
        )
        self.fields = LogTable("Fields of the row on the wire", 10_000)
        self.fields.verticalHeader().hide()
        self.fields.horizontalHeader().hide()
        self.fields.horizontalHeader().setStretchLastSection(True)
        column(
            row(self.place, None, *self._buttons, spacing=2), self.slider, self.wire, self.fields, on=self, spacing=4
        )
        stepper.moved.connect(self._show_step)
        self._show_step()

    def refresh(self) -> None:
        history, stepper = self._session.history, self._stepper
        recording = history.recording if history and self.isVisible() else None
        self._first, last = (recording.forgotten, recording.entries) if recording else (0, 0)
        self._first = max(self._first, last - _FURTHEST)
        shown = last if stepper.entry is None else stepper.entry
        self.slider.blockSignals(True)
        self.slider.setRange(0, last - self._first)
        if not (self.slider.isSliderDown() or stepper.moving):
            self.slider.setValue(shown - self._first)
        self.slider.blockSignals(False)
        self.slider.setEnabled(last > 0)
        for button, usable in zip(self._buttons, (last, last, *[stepper.entry is not None] * 2), strict=True):
            button.setEnabled(bool(usable))
        where = (
            "Now, after input" if stepper.entry is None else "After input" if stepper.step is None else "During input"
        )
        self.place.setText(f"{where} {shown:,} of {last:,}" if last else "Nothing to rewind yet")

    def _show_step(self) -> None:
        hop, plan = self._stepper.hop, self._session.plan
        for part in self.wire, self.fields:
            part.setVisible(bool(hop))
        if hop and plan:
            verb = {MINUS: "Taken back by", RESET: "A reset mark from"}.get(hop.sign, "Leaving")
            self.wire.setText(
                f"{verb} {hop.source} · step {(self._stepper.step or 0) + 1:,} of {len(self._stepper.steps):,}"
            )
            pairs = [
                (name, as_typed(raw, type_))
                for (name, type_), raw in zip(plan.wire(hop.source).schema.items(), hop.values, strict=True)
            ]
            self.fields.show_rows(
                [Column("Field", itemgetter(0), ink=lambda _: "muted"), Column("Value", itemgetter(1))], pairs
            )
            self.fields.setFixedHeight(
                min(len(pairs), _FIELDS_IN_VIEW) * self.fields.verticalHeader().defaultSectionSize() + 3
            )
            self.fields.scrollToTop()
        self.refresh()
