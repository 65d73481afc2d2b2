"""Where the panes sit. They remember their places, and step aside for the welcome page."""

from collections.abc import Sequence
from dataclasses import dataclass

from PySide6.QtCore import QByteArray, QObject, QSize, Qt, QTimer
from PySide6.QtWidgets import QDockWidget, QLineEdit, QMainWindow, QTabBar, QTabWidget, QWidget

from headrace_studio.document.home import preferences
from headrace_studio.widgets.basics import label, row

Area = Qt.DockWidgetArea
LAYOUT_VERSION = 3
TITLE_HEIGHT = 30


@dataclass(frozen=True)
class Stack:
    """Panes that share a place as tabs, by their titles. The first is on top."""

    area: Area
    share: float  # of the window's width
    least: int  # pixels
    panes: dict[str, QWidget]


class _Title(QWidget):
    """Plain words in line with the tabs of other panes. The dock still takes presses on it, and drags."""

    def __init__(self, dock: QDockWidget) -> None:
        super().__init__(dock)
        self.height_wanted = TITLE_HEIGHT
        words = label(dock.windowTitle())
        dock.windowTitleChanged.connect(words.setText)
        row(words, None, on=self).setContentsMargins(8, 0, 8, 0)

    def sizeHint(self) -> QSize:
        return QSize(0, self.height_wanted)

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()


class Docks(QObject):
    def __init__(self, window: QMainWindow, stacks: Sequence[Stack]) -> None:
        super().__init__(window)
        self._window, self._stacks = window, stacks
        self._away: QByteArray | None = None  # the layout to come back to
        self._aside: list[QDockWidget] = []
        self._settle = QTimer(self, singleShot=True, interval=0)
        self._settle.timeout.connect(self._show_titles)
        self._titles: dict[QDockWidget, _Title] = {}
        self.by_title = {title: self._dock(title, pane) for stack in stacks for title, pane in stack.panes.items()}
        window.setDockOptions(window.dockOptions() | window.DockOption.AllowNestedDocks)
        window.setDockOptions(window.dockOptions() | window.DockOption.GroupedDragging)
        window.setTabPosition(Area.AllDockWidgetAreas, QTabWidget.TabPosition.North)
        window.setCorner(Qt.Corner.BottomRightCorner, Area.RightDockWidgetArea)
        self.reset()
        if isinstance(saved := preferences().value("window/docks"), QByteArray):
            window.restoreState(saved, LAYOUT_VERSION)

    def _dock(self, title: str, pane: QWidget) -> QDockWidget:
        dock = QDockWidget(title, self._window)
        dock.setObjectName(f"{title} dock")
        dock.setWidget(pane)
        self._titles[dock] = _Title(dock)
        for signal in dock.dockLocationChanged, dock.topLevelChanged, dock.visibilityChanged:
            signal.connect(self._unsettle)
        return dock

    def reset(self) -> None:
        window, tops = self._window, []
        for dock in self.by_title.values():
            dock.setFloating(False)
            window.removeDockWidget(dock)
        for stack in self._stacks:
            top, *others = (self.by_title[title] for title in stack.panes)
            window.addDockWidget(stack.area, top, Qt.Orientation.Horizontal)
            top.show()
            for dock in others:
                window.tabifyDockWidget(top, dock)
                dock.show()
            top.raise_()
            tops.append(top)
        widths = [max(stack.least, round(stack.share * window.width())) for stack in self._stacks]
        window.resizeDocks(tops, widths, Qt.Orientation.Horizontal)
        below = [top for top in tops if window.dockWidgetArea(top) == Area.BottomDockWidgetArea]
        window.resizeDocks(below, [max(256, round(0.32 * window.height()))] * len(below), Qt.Orientation.Vertical)
        self._show_titles()

    def bring_up(self, title: str, *, focus: bool = False) -> None:
        dock = self.by_title[title]
        dock.show()
        dock.raise_()
        if focus:
            dock.activateWindow()
            _focus_within(dock.widget())

    def show_count(self, title: str, count: int) -> None:
        self.by_title[title].setWindowTitle(f"{title} ({count:,})" if count else title)

    def set_away(self, away: bool) -> None:
        if away and self._away is None:
            self._away = self._window.saveState(LAYOUT_VERSION)
            for dock in self.by_title.values():
                dock.hide()
        elif not away and self._away is not None:
            self._window.restoreState(self._away, LAYOUT_VERSION)
            self._away = None

    def set_aside(self, titles: Sequence[str]) -> None:
        """Hide panes that the document in front has no use for, and bring back those hidden so before."""
        for dock in self._aside:
            dock.show()
        for dock in self._aside[:1]:
            dock.raise_()
        self._aside = [self.by_title[title] for title in titles if not self.by_title[title].isHidden()]
        for dock in self._aside:
            dock.hide()

    def save(self) -> None:
        self.set_aside(())
        preferences().setValue("window/docks", self._away or self._window.saveState(LAYOUT_VERSION))

    def _unsettle(self) -> None:
        self._settle.start()

    def _show_titles(self) -> None:
        """A pane that has a tab needs no title as well: the tab drags it. One that floats needs Qt's own."""
        for dock, title in self._titles.items():
            tabbed = any(not other.isHidden() for other in self._window.tabifiedDockWidgets(dock))
            title.height_wanted = 0 if tabbed else TITLE_HEIGHT
            title.updateGeometry()
            if dock.titleBarWidget() is not (wanted := None if dock.isFloating() else title):
                dock.setTitleBarWidget(wanted)  # type: ignore[arg-type]
                title.setVisible(wanted is not None)
        for bar in self._window.findChildren(QTabBar, options=Qt.FindChildOption.FindDirectChildrenOnly):
            bar.setAccessibleName("Panes")
            bar.setDrawBase(False)


def _focus_within(pane: QWidget) -> None:
    stops = (each for each in pane.findChildren(QWidget) if each.focusPolicy() & Qt.FocusPolicy.TabFocus)
    usable = (each for each in stops if each.isEnabled() and each.isVisibleTo(pane))
    first = min(usable, key=lambda each: not isinstance(each, QLineEdit), default=pane)  # a place to type, if any
    (pane.focusProxy() or first).setFocus(Qt.FocusReason.TabFocusReason)
