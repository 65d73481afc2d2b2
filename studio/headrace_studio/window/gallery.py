"""The samples, as cards."""

from collections.abc import Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QDialog, QFrame, QGridLayout, QWidget

from headrace.flow.graph import Flow
from headrace.samples import Sample, samples
from headrace.values.problems import HeadraceError
from headrace_studio.canvas.thumbnail import Thumbnail
from headrace_studio.document.opening import open_document
from headrace_studio.widgets.basics import button, column, label, row, scrolling

COLUMNS = 3


class SampleCard(QFrame):
    chosen = Signal(object, bool)  # the sample, and whether to run it

    def __init__(self, sample: Sample) -> None:
        super().__init__()
        self.setAccessibleName(sample.title)
        self.setProperty("role", "card")
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.sample = sample
        self.run = button("Run", lambda: self.chosen.emit(sample, True), "play", "primary")
        self.run.setAccessibleName(f"Run {sample.title}")
        self.open = button("Open", lambda: self.chosen.emit(sample, False))
        self.open.setAccessibleName(f"Open {sample.title}")
        words = label(sample.title, "heading", wrap=True), label(sample.blurb, "muted", wrap=True)
        column(Thumbnail(_flow_of(sample)), *words, None, row(self.run, self.open, None), on=self, margin=12)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        event.accept()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and self.rect().contains(event.position().toPoint()):
            self.chosen.emit(self.sample, False)


def _flow_of(sample: Sample) -> Flow:
    try:
        return open_document(sample.app).flow
    except HeadraceError:  # opening it will say why
        return Flow()


class SampleGrid(QWidget):
    chosen = Signal(object, bool)

    def __init__(self, shown: Sequence[Sample]) -> None:
        super().__init__()
        self.cards = list(map(SampleCard, shown))
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(16)
        for index, card in enumerate(self.cards):
            grid.addWidget(card, *divmod(index, COLUMNS))
            grid.setColumnStretch(index % COLUMNS, 1)
            card.chosen.connect(self.chosen)


class Gallery(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Load Sample")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.grid = SampleGrid(samples())
        self.grid.chosen.connect(self.accept)
        area, page = scrolling(), QWidget()
        advice = label("Each opens as a copy of your own, with a guide that walks through it.", "muted")
        column(advice, self.grid, None, on=page, margin=16, spacing=12)
        area.setWidget(page)
        column(area, on=self)
        self.resize(940, 620)
