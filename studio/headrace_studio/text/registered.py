"""The lists of registered streams and queries."""

from collections.abc import Callable, Mapping
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QHeaderView, QPushButton, QTreeWidget, QTreeWidgetItem, QWidget

from headrace.flow.graph import Source
from headrace.languages.language import Declaration
from headrace_studio import theme
from headrace_studio.document.text_document import TextDocument
from headrace_studio.text.registering import RegisterQuery, RegisterStream
from headrace_studio.widgets.basics import ElidedLabel, button, column, row


def _listing(name: str, columns: int) -> QTreeWidget:
    made = QTreeWidget(columnCount=columns)
    made.setHeaderHidden(True)
    made.setRootIsDecorated(False)
    made.setUniformRowHeights(True)
    made.setAccessibleName(name)
    made.setMinimumSize(80, 48)
    made.header().setStretchLastSection(False)
    made.header().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
    made.header().setSectionResizeMode(1, QHeaderView.ResizeMode.Stretch)
    made.header().setMinimumSectionSize(0)
    made.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    return made


def _small(text: str, clicked: Callable[[], object], name: str = "") -> QPushButton:
    made = button(text, clicked)
    made.setAccessibleName(name or text)
    made.setStyleSheet("QPushButton { padding: 1px 8px; margin: 1px; min-width: 0; min-height: 0; }")
    return made


class Registered(QWidget):
    chosen = Signal(Declaration)
    said = Signal(str)
    plan_requested = Signal(str)  # of a node or a monitor

    def __init__(self, document: TextDocument) -> None:
        super().__init__()
        self._document = document
        self._listed: list[tuple[str, str, str, bool]] = []
        self._monitors: Mapping[str, str] = {}
        self.streams, self.queries = _listing("Registered streams", 2), _listing("Registered queries", 4)
        box = row(on=self, margin=6)
        parts = (self.streams, "Stream", self.register_stream, 2), (self.queries, "Query", self.register_query, 3)
        for listing, noun, register, share in parts:
            heading = row(ElidedLabel("Streams" if listing is self.streams else "Queries", "heading"), None)
            if document.language.registering:
                heading.addWidget(_small(f"Register {noun}…", register))
            box.addLayout(part := column(heading, listing, spacing=2), share)
            part.setStretch(1, 1)  # where there is little room, the list gives way
            listing.itemClicked.connect(self._choose)
            listing.itemActivated.connect(self._choose)
        document.changed.connect(self._refresh)
        theme.signals.changed.connect(self._fill)
        self._refresh()

    def register_stream(self) -> None:
        self._document.catch_up()
        RegisterStream(self, self._document).open()

    def register_query(self) -> None:
        self._document.catch_up()
        RegisterQuery(self, self._document).open()

    def show_monitors(self, described: Mapping[str, str]) -> None:
        """They are queries too."""
        if described != self._monitors:
            self._monitors = described
            self._fill()

    def _described(self, declared: Declaration) -> str:
        if declared.node not in self._document.plan.stages:
            return ""
        outputs = self._document.plan.stages[declared.node].outputs
        wire = self._document.plan.wire(Source(declared.node)) if outputs else None
        return f"{wire.kind} ({', '.join(wire.schema)})" if wire else "output"

    def _refresh(self) -> None:
        listed = [(d.name, str(d.kind), self._described(d), bool(d.output)) for d in self._document.declarations]
        if listed != self._listed:
            self._listed = listed
            self._fill()

    def _fill(self) -> None:
        scrolled = {listing: listing.verticalScrollBar().value() for listing in (self.streams, self.queries)}
        for listing in scrolled:
            listing.clear()
        for index, (name, kind, description, shown) in enumerate(self._listed):
            item = QTreeWidgetItem(self.streams if kind == "input" else self.queries, [name, description or "at fault"])
            item.setData(0, Qt.ItemDataRole.UserRole, index)
            item.setForeground(1, theme.colours()["muted" if description else "error"])
            item.setToolTip(1, theme.plain_tip(description))
            if kind == "query" and description:
                self._add_buttons(item, index, name, shown)
        for name, description in self._monitors.items():
            item = QTreeWidgetItem(self.queries, [name, description])
            item.setForeground(1, theme.colours().muted)
            self.queries.setItemWidget(
                item, 3, _small("Plan", partial(self.plan_requested.emit, name), f"Plan of {name}")
            )
        for listing, place in scrolled.items():
            listing.doItemsLayout()
            listing.verticalScrollBar().setValue(place)

    def _add_buttons(self, item: QTreeWidgetItem, index: int, name: str, shown: bool) -> None:
        if self._document.language.registering:
            text = "Hide Output" if shown else "Show Output"
            self.queries.setItemWidget(item, 2, _small(text, lambda: self._toggle(index, text), f"{text} of {name}"))
        self.queries.setItemWidget(item, 3, _small("Plan", lambda: self._show_plan(index), f"Plan of {name}"))

    def _toggle(self, index: int, label: str) -> None:
        document, query = self._document, self._document.declarations[index]
        assert document.language.registering
        text = document.language.registering.showing(document.text, query, not query.output)
        after = document.language.translate(text, "").declarations
        if any(each.name == query.name and each.node for each in after):
            document.rewrite(label, text)
        else:
            self.said.emit(f"The output of {query.name} can be changed only in the text")

    def _show_plan(self, index: int) -> None:
        query = self._document.declarations[index]
        self.plan_requested.emit(query.output or query.node)

    def _choose(self, item: QTreeWidgetItem) -> None:
        if (index := item.data(0, Qt.ItemDataRole.UserRole)) is not None:
            self.chosen.emit(self._document.declarations[index])
