"""The properties of whatever is selected. Every edit goes to the document at once."""

from PySide6.QtCore import QSize, QTimer
from PySide6.QtWidgets import QApplication, QWidget

from headrace.values.problems import SettingPath, Span
from headrace_studio.document.document import Document
from headrace_studio.properties.pages import FlowPage, NodePage, Page
from headrace_studio.widgets.basics import column, discard


class PropertiesView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("properties")
        self.setAccessibleName("Properties")
        self.page: Page | None = None
        self._document: Document | None = None
        self._shown: tuple[object, ...] = ()
        self._tabs: dict[type, str] = {}  # the one last used for each operator
        self._box = column(on=self)
        self._follow_focus = QTimer(self, singleShot=True, interval=0)  # once the layout has settled
        self._follow_focus.timeout.connect(self._show_focus)

    def sizeHint(self) -> QSize:
        return QSize(330, 400)

    def minimumSizeHint(self) -> QSize:
        return QSize(280, 160)

    def set_document(self, document: Document | None) -> None:
        if document is self._document:
            return
        if self._document:
            self._document.changed.disconnect(self._refresh)
            self._document.selection_changed.disconnect(self._refresh)
        self._document = document
        if document:
            document.changed.connect(self._refresh)
            document.selection_changed.connect(self._refresh)
        self._replace(None)
        self._refresh()

    def reveal(self, node: str, setting_path: SettingPath = (), span: Span | None = None) -> None:
        """Select a node, or with no name the flow, and put the cursor at a setting."""
        if self._document:
            self._document.select([node] if node else [])
        if self.page:
            self.page.reveal(setting_path, span)
            self._follow_focus.start()

    def focusNextPrevChild(self, forward: bool) -> bool:
        self._follow_focus.start()
        return super().focusNextPrevChild(forward)

    def _refresh(self) -> None:
        if not (document := self._document):
            return
        if isinstance(self.page, NodePage) and document.selection != (self.page.name,):
            self.page.name_editor.confirm()  # a name that was typed, and left by way of a shortcut
        flow, selection, page = document.flow, document.selection, self.page
        if len(selection) != 1:
            if not isinstance(page, FlowPage):
                self._replace(FlowPage(document))
        elif not self._suits(page, document):
            self._replace(None)
            self._replace(NodePage(document, self._tabs.get(type(flow.nodes[selection[0]].operator), "")))
        shown = (self.page, selection, flow.nodes, document.plan.stages)
        if self.page and not (self._shown and all(a is b for a, b in zip(shown, self._shown, strict=True))):
            self._shown = shown
            self.page.refresh()
            self.page.show()  # only once it is filled: rows cost more to add to a page that is on show
            self._follow_focus.start()

    @staticmethod
    def _suits(page: Page | None, document: Document) -> bool:
        """It does for its own node, even under a new name."""
        nodes, (name,) = document.flow.nodes, document.selection
        if not isinstance(page, NodePage) or page.declared is not type(nodes[name].operator):
            return False
        return page.name == name or page.name not in nodes

    def _replace(self, page: Page | None) -> None:
        old, self.page = self.page, page
        if isinstance(old, NodePage):
            self._tabs[old.declared] = old.tab
        if old:
            discard(old)
        if page:
            self._box.addWidget(page)

    def _show_focus(self) -> None:
        focus = QApplication.focusWidget()
        if self.page and focus and self.page.area.isAncestorOf(focus):
            self.page.area.ensureWidgetVisible(focus, 0, 40)
