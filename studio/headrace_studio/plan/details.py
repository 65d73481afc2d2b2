"""Beside the plan: what the chosen component is, and its figures."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFormLayout, QLabel, QWidget

from headrace.runtime.anatomy import Anatomy, Component, Kind, Survey
from headrace.values.problems import shorten
from headrace_studio import theme
from headrace_studio.plan.wording import SYMBOLS, describe_component, describe_figures
from headrace_studio.widgets.basics import button, column, label, row, say

_FIGURES = ("Rows in", "Rows out", "Rows passed", "Selectivity", "Rows held", "Memory")


class Details(QWidget):
    def __init__(self, monitor: Callable[[], object]) -> None:
        super().__init__()
        self.setAccessibleName("Plan component details")
        self.title, self.kind = label(role="heading", wrap=True), label(role="muted")
        self.about = label(wrap=True)
        self.about.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.monitor = button("Monitor…", monitor, "chart-timeline-variant")
        self.figures: dict[str, QLabel] = {title: label() for title in _FIGURES}
        self._form = QFormLayout(verticalSpacing=3, horizontalSpacing=16)
        for title, value in self.figures.items():
            value.setAccessibleName(title)
            self._form.addRow(label(title, "muted"), value)
        head = column(self.title, self.kind, spacing=1)
        column(head, self.about, self._form, row(self.monitor, None), None, on=self, margin=10, spacing=8)

    def show_words(self, title: str, text: str) -> None:
        self._show(title, "", text, {})

    def show_component(self, component: Component, anatomy: Anatomy, survey: Survey | None) -> None:
        figures = describe_figures(survey.figures[component], survey, component.kind) if survey else {}
        kind = f"{SYMBOLS[component.kind].title} · id {anatomy.ids[component]}"
        self._show(str(component), kind, shorten(describe_component(component, anatomy), 600), figures)

    def _show(self, title: str, kind: str, about: str, figures: dict[str, str]) -> None:
        for where, text in (self.title, title), (self.kind, kind), (self.about, about):
            say(where, text)
        for name, value in self.figures.items():
            value.setText(figures.get(name, ""))
            if value.isHidden() == (name in figures):
                self._form.setRowVisible(value, name in figures)


class PlanLegend(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Legend")
        self._marks = {kind: label() for kind in Kind}
        line = row(on=self, spacing=4)
        for kind, mark in self._marks.items():
            word = label(SYMBOLS[kind].title, "muted")
            word.setToolTip(SYMBOLS[kind].meaning)
            line.addSpacing(8)
            line.addLayout(row(mark, word, spacing=4))
        theme.signals.changed.connect(self._paint_marks)
        self._paint_marks()

    def _paint_marks(self) -> None:
        for kind, mark in self._marks.items():
            mark.setPixmap(theme.icon(SYMBOLS[kind].icon, SYMBOLS[kind].role).pixmap(16))
