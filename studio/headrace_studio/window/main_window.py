"""The main window. It only puts the parts together."""

import sys
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from types import TracebackType
from typing import get_args

from PySide6.QtCore import QByteArray, QSize, Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication, QMainWindow, QMessageBox, QWidget

from headrace.samples import Sample
from headrace.values.problems import shorten
from headrace_studio import theme
from headrace_studio.document.home import preferences
from headrace_studio.panes.clock_control import ClockControl
from headrace_studio.running.session import Session
from headrace_studio.widgets.basics import column, set_role
from headrace_studio.window.bars import StatusBar, toolbar
from headrace_studio.window.dialogs import ask, tell
from headrace_studio.window.dropping import take_file
from headrace_studio.window.filing import Filing
from headrace_studio.window.flow_tab import FlowTab
from headrace_studio.window.gallery import Gallery
from headrace_studio.window.menus import Menus
from headrace_studio.window.panes import Panes
from headrace_studio.window.replaying import Replaying
from headrace_studio.window.rescue import Rescue
from headrace_studio.window.run_control import RunControl
from headrace_studio.window.starting import finish_preparing
from headrace_studio.window.welcome import application_icon
from headrace_studio.window.workspace import Workspace

FRAME_HEIGHT = 40
_open_windows: set[MainWindow] = set()  # so that a caller need not keep one alive


def show_window(paths: Sequence[Path]) -> MainWindow:
    if not QApplication.instance():
        QApplication(sys.argv[:1])
    QApplication.setApplicationName("Headrace")
    QApplication.setWindowIcon(application_icon())
    mode = preferences().value("theme")
    theme.apply(next((each for each in get_args(theme.Mode) if each == mode), "system"))
    _open_windows.add(window := MainWindow())
    if sys.excepthook is sys.__excepthook__:  # a program that has a handler of its own keeps it
        sys.excepthook = report_exception
    for path in paths:
        window.filing.open(path)
    if not window.workspace.tabs:
        window.workspace.show_welcome()
    window.show()
    window.activateWindow()
    return window


def report_exception(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
    """In a dialog, for as long as a window is open."""
    window = next(iter(_open_windows), None)
    (window.rescue.report_exception if window else sys.__excepthook__)(kind, error, trace)


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.setAcceptDrops(True)
        self._take_place()
        self.session: Session = Session(self)
        self.workspace: Workspace = Workspace()
        self.filing: Filing = Filing(self.workspace)
        self.rescue = Rescue(self.workspace, self.filing)
        self.panes: Panes = Panes(self, self.workspace, self.session)
        self.runner: RunControl = RunControl(self.workspace, self.session, self.panes)
        self.replaying: Replaying = Replaying(self.workspace, self.session, self.panes, self.runner)
        self.clock = ClockControl(self.session)
        self.menus: Menus = Menus(self)
        self.status = StatusBar()
        self.shows_overview: bool = preferences().value("overview") != "off"
        column(self.rescue.banner, self.replaying.middle, on=(middle := QWidget()), spacing=0).setStretch(1, 1)
        self.setCentralWidget(middle)
        self.addToolBar(toolbar(self.menus, self.clock))
        self.setStatusBar(self.status)
        self._connect()

    def _take_place(self) -> None:
        room = self.screen().availableSize()
        self.resize(wanted := (room * 0.85).expandedTo(QSize(1280, 720)))
        if wanted.height() + FRAME_HEIGHT > room.height():
            self.setWindowState(Qt.WindowState.WindowMaximized)  # there is no room for a frame as well
        if isinstance(saved := preferences().value("window/geometry"), QByteArray):
            self.restoreGeometry(saved)

    def _connect(self) -> None:
        welcome = self.workspace.welcome
        welcome.new_requested.connect(self.filing.new)
        welcome.open_requested.connect(self.filing.ask_to_open)
        welcome.gallery_requested.connect(self.show_gallery)
        welcome.sample_chosen.connect(self.load_sample)
        for chosen in welcome.file_chosen, self.panes.folder.file_chosen, self.panes.file_wanted:
            chosen.connect(self.filing.open)
        for said in self.filing.said, self.runner.said:
            said.connect(self.status.say)
        for changed in self.workspace.changed, self.runner.changed, self.session.polled, self.panes.feeds.began:
            changed.connect(self._refresh)
        self.replaying.changed.connect(self._refresh)
        self.workspace.opened.connect(self._adopt)

    @property
    def tab(self) -> FlowTab:
        """The current one, for commands that are enabled only while there is one."""
        assert self.workspace.tab
        return self.workspace.tab

    def load_sample(self, sample: Sample, run: bool = False) -> None:
        if self.filing.open_sample(sample) and run:
            self.runner.run()

    def show_gallery(self) -> None:
        gallery = Gallery(self)
        gallery.grid.chosen.connect(self.load_sample)
        gallery.open()

    def show_about(self) -> None:
        text = f"Headrace {version('headrace')}\nA desktop studio for stream processing.\nMIT licence."
        tell(self, "About Headrace", text, icon=QMessageBox.Icon.NoIcon).setIconPixmap(application_icon().pixmap(56))

    def choose_theme(self, mode: theme.Mode) -> None:
        preferences().setValue("theme", mode)
        theme.apply(mode)

    def toggle_overview(self) -> None:
        self.shows_overview = not self.shows_overview
        preferences().setValue("overview", "on" if self.shows_overview else "off")
        for tab in self.workspace.tabs:
            tab.canvas.overview.allow(self.shows_overview)

    def stop_work(self) -> None:
        """Leave no thread and no child process."""
        self.session.close()
        self.panes.replay.errands.close()
        self.panes.tables.stop_reading()
        finish_preparing()

    def _adopt(self, tab: FlowTab) -> None:
        tab.canvas.said.connect(self.status.say)
        tab.canvas.zoomed.connect(self._refresh)
        self.panes.inspection_of(tab).changed.connect(self._refresh)
        tab.canvas.overview.allow(self.shows_overview)

    def _refresh(self) -> None:
        tab = self.workspace.tab
        mark = " •" if tab and tab.document.modified else ""
        self.setWindowTitle(f"{tab.document.name}{mark} - Headrace" if tab else "Headrace")
        self.status.state.setText(shorten(self.runner.state, 100))
        set_role(self.status.state, "muted" if self.session.ended else "success")
        self.panes.output.name_owner(self.runner.ran_elsewhere)
        self.status.zoom.setText(f"{self.panes.inspection.view.zoom:.0%}" if tab else "")
        self.menus.refresh()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        for url in event.mimeData().urls():
            if url.isLocalFile():
                take_file(self, Path(url.toLocalFile()), event.position().toPoint())

    def _may_give_up_saves(self) -> bool:
        if not (names := ", ".join(path.name for path in self.panes.replay.errands.saving)):
            return True
        question = f"Headrace is still saving {names}. If you close it now, that may not be saved."
        return ask(self, "Still saving", question, ["Close Anyway"], "Keep Saving", cautious=True) == "Close Anyway"

    def closeEvent(self, event: QCloseEvent) -> None:
        if not (self._may_give_up_saves() and all(map(self.filing.may_close, self.workspace.tabs))):
            event.ignore()
            return
        self.stop_work()
        preferences().setValue("window/geometry", self.saveGeometry())
        self.panes.docks.save()
        self.rescue.release()
        for tab in self.workspace.tabs:
            tab.release()
        _open_windows.discard(self)
