"""The tabs in the middle of the window: open documents, and the welcome page."""

from PySide6.QtCore import QSize, Signal
from PySide6.QtGui import QUndoGroup
from PySide6.QtWidgets import QTabBar, QTabWidget, QWidget

from headrace.values.problems import shorten
from headrace_studio.document.document import Document
from headrace_studio.theme import plain_tip
from headrace_studio.widgets.basics import literal, tool
from headrace_studio.window.flow_tab import FlowTab
from headrace_studio.window.welcome import Welcome


class Workspace(QTabWidget):
    opened = Signal(FlowTab)
    closing = Signal(FlowTab)
    changed = Signal()  # which tab is current, or its title

    def __init__(self) -> None:
        super().__init__(movable=True)
        self.setAccessibleName("Open documents")
        self.tabBar().setAccessibleName("Document tabs")
        self.undo_group = QUndoGroup(self)
        self.welcome = Welcome(self)
        self.welcome.hide()
        self.currentChanged.connect(self._follow_current)

    @property
    def tabs(self) -> list[FlowTab]:
        return [tab for tab in map(self.widget, range(self.count())) if isinstance(tab, FlowTab)]

    @property
    def tab(self) -> FlowTab | None:
        current = self.currentWidget()
        return current if isinstance(current, FlowTab) else None

    def add(self, document: Document) -> FlowTab:
        tab = FlowTab(document)
        tab.retitled.connect(self._retitle)
        self.undo_group.addStack(document.undo_stack)
        self.opened.emit(tab)
        self._show(tab, document.name)
        self.removeTab(self.indexOf(self.welcome))
        self._retitle()
        return tab

    def show_welcome(self) -> None:
        self._show(self.welcome, "Welcome")

    def remove(self, page: QWidget) -> None:
        if page is self.welcome and self.count() == 1:
            return
        if self.count() == 1:
            self.show_welcome()
        if isinstance(page, FlowTab):
            self.closing.emit(page)
            page.release()
            page.deleteLater()
        self.removeTab(self.indexOf(page))

    def step(self, by: int) -> None:
        self.setCurrentIndex((self.currentIndex() + by) % self.count())

    def tabInserted(self, index: int) -> None:
        self.tabBar().setVisible(bool(self.tabs))

    def tabRemoved(self, index: int) -> None:
        self.tabInserted(index)

    def _show(self, page: QWidget, title: str) -> None:
        if self.indexOf(page) < 0:
            close = tool("close", "Close tab", lambda: self.tabCloseRequested.emit(self.indexOf(page)))
            close.setIconSize(QSize(12, 12))
            close.setFixedSize(18, 18)
            self.tabBar().setTabButton(self.addTab(page, title), QTabBar.ButtonPosition.RightSide, close)
        self.setCurrentWidget(page)
        page.setFocus()

    def _retitle(self) -> None:
        for tab in self.tabs:
            document, index = tab.document, self.indexOf(tab)
            title = shorten(document.name, 32) + (document.suffix if tab.page else "")  # its flow has the same name
            self.setTabText(index, literal(title) + (" •" if document.modified else ""))
            self.setTabToolTip(index, plain_tip(str(document.path or "Not saved yet")))
        self.changed.emit()

    def _follow_current(self) -> None:
        self.undo_group.setActiveStack(self.tab.document.undo_stack if self.tab else None)  # type: ignore[arg-type]
        self.changed.emit()
        if (page := self.currentWidget()) and not self.tabBar().hasFocus():
            page.setFocus()
