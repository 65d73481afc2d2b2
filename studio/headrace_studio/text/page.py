"""The editor, beside the diagram and the lists that follow it."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSplitter, QWidget

from headrace.languages.language import Declaration
from headrace.values.problems import Problem
from headrace_studio.document.text_document import TextDocument
from headrace_studio.text.diagrams import FollowingCanvas
from headrace_studio.text.editor import Editor
from headrace_studio.text.registered import Registered
from headrace_studio.widgets.basics import column, label, say


class TextPage(QSplitter):
    def __init__(self, document: TextDocument) -> None:
        super().__init__()
        self._document = document
        self.registers = document.language.registering is not None
        self.editor, self.canvas, self.registered = Editor(document), FollowingCanvas(document), Registered(document)
        self.fault = label(wrap=True)
        self.fault.setAccessibleName("Problem in the text")
        column(self.editor, self.fault, on=(left := QWidget()), margin=6, spacing=4).setStretch(0, 1)
        right = QSplitter(Qt.Orientation.Vertical)
        for splitter, parts, sizes in (
            (self, (left, right), [4400, 5600]),
            (right, (self.canvas, self.registered), [6200, 3800]),
        ):
            for part in parts:
                splitter.addWidget(part)
            splitter.setSizes(sizes)
        self.setFocusProxy(self.editor)
        self.canvas.edit_requested.connect(self.go_to_node)
        self.registered.chosen.connect(self._go_to_declaration)
        self.registered.said.connect(self.canvas.said)
        self.editor.cursorPositionChanged.connect(self._show_fault)
        document.changed.connect(self._show_fault)
        self._show_fault()

    def go_to_node(self, name: str) -> None:
        flow = self._document.flow
        if name in flow.lines:
            self.editor.go_to(Problem("", line=flow.lines[name], column=flow.columns.get(name, 1)))

    def _go_to_declaration(self, declared: Declaration) -> None:
        self.editor.select(declared.span[::-1])
        self._document.select([declared.output or declared.node])

    def _show_fault(self) -> None:
        """That of the cursor's line, or else the first error."""
        here = self.editor.problems_on(self.editor.textCursor().blockNumber())
        if problem := next(iter(here or self._document.plan.errors), None):
            say(self.fault, f"Line {problem.line}, column {problem.column}: {problem.message}", problem.severity)
        else:
            say(self.fault, "")
