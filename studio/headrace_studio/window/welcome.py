"""The first page: begin a flow, try a sample, or go back to a file."""

from functools import cache, partial
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QIcon, QShowEvent
from PySide6.QtWidgets import QFrame, QLabel, QScrollArea, QWidget

from headrace.samples import samples
from headrace.values.files import bundled
from headrace.values.problems import shorten
from headrace_studio.canvas.drawing import font
from headrace_studio.document import home
from headrace_studio.widgets.basics import ElidedLabel, button, column, label, literal, refill, row
from headrace_studio.window.gallery import COLUMNS, SampleGrid

WIDTH = 940
RECENT_SHOWN = 5


@cache
def application_icon() -> QIcon:
    return QIcon(str(bundled("resources") / "headrace.svg"))


class Welcome(QScrollArea):
    new_requested = Signal()
    open_requested = Signal()
    gallery_requested = Signal()
    file_chosen = Signal(Path)
    sample_chosen = Signal(object, bool)

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, widgetResizable=True)
        self.setAccessibleName("Welcome")
        self.setFrameShape(QFrame.Shape.NoFrame)

    def showEvent(self, event: QShowEvent) -> None:
        """Made afresh each time, for the recent files, and never for a window that opens on a document."""
        if event.spontaneous():
            return
        self.grid = SampleGrid(samples()[:COLUMNS])
        self.grid.chosen.connect(self.sample_chosen)
        more = button(f"All {len(samples())} samples…", self.gallery_requested.emit, role="link")
        page, middle = QWidget(), QWidget(maximumWidth=WIDTH)
        heading = row(_heading("Try a sample"), None, more)
        box = column(None, self._masthead(), heading, self.grid, self._recent(), None, None, on=middle, spacing=8)
        box.insertSpacing(2, 20)
        box.insertSpacing(5, 14)
        row(None, middle, None, on=page, margin=20).setStretch(1, 100)
        refill(self, page)

    def _masthead(self) -> QWidget:
        masthead, logo, name = QWidget(), QLabel(), label("Headrace")
        logo.setPixmap(application_icon().pixmap(60))
        name.setFont(font(26, bold=True))
        words = column(name, label("Draw a flow, press Run, and see what comes out.", "muted"), spacing=0)
        new = button("New Flow", self.new_requested.emit, "plus", "primary")
        open_ = button("Open…", self.open_requested.emit, "folder-open-outline")
        row(logo, words, None, new, open_, on=masthead, spacing=10)
        return masthead

    def _recent(self) -> QWidget:
        lines = []
        for path in home.recent_files()[:RECENT_SHOWN]:
            link = button(literal(shorten(path.name)), partial(self.file_chosen.emit, path), role="link")
            link.setCursor(Qt.CursorShape.PointingHandCursor)
            lines.append(row(link, ElidedLabel(str(path.parent), "muted"), None))
        nothing = [] if lines else [label("The flows that you open or save will be listed here.", "muted")]
        column(_heading("Recent files"), *lines, *nothing, on=(recent := QWidget()), spacing=2)
        return recent


def _heading(text: str) -> QLabel:
    made = label(text)
    made.setFont(font(15, bold=True))
    return made
