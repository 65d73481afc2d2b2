"""The editor for one expression. It grows with its text, and shows the type of the result."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from html import escape

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent, QResizeEvent
from PySide6.QtWidgets import QSizePolicy

from headrace.expressions.catalogue import catalogue
from headrace.expressions.checking import Checker, check_expression
from headrace.expressions.scope import Scope
from headrace.expressions.syntax import KEYWORDS, quote_name
from headrace.values.problems import FlowError, Problem, shorten
from headrace.values.types import Schema
from headrace_studio.widgets.basics import label, set_role
from headrace_studio.widgets.code_edit import TOKEN, CodeEdit, Completion

_MOST_LINES = 8


class ExpressionEdit(CodeEdit):
    edited = Signal(str)  # by the user
    moved = Signal()  # the cursor or the focus

    def __init__(self, name: str) -> None:
        super().__init__(KEYWORDS)
        self.setAccessibleName(name)
        self.setTabChangesFocus(True)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.document().setDocumentMargin(3)
        self.result_type = label(role="muted")
        self.result_type.setParent(self)
        self.result_type.setAccessibleName("Type of the result")
        self._scope = Scope()
        self._text = self._shown = ""  # Qt shows some line breaks and spaces as others
        self.textChanged.connect(self._changed)
        self.cursorPositionChanged.connect(self.moved)
        self.document().documentLayout().documentSizeChanged.connect(self.updateGeometry)

    def show_text(self, text: str) -> None:
        if text != self._text:
            self.blockSignals(True)
            self.setPlainText(text)
            self.blockSignals(False)
            self._text, self._shown = text, self.toPlainText()

    def check(self, scope: Scope | None, known: Problem | None = None) -> Problem | None:
        """Mark and give the fault: the text's own, or else one `known` from elsewhere. With no scope, nothing is."""
        self._scope, problem, result = scope or Scope(), known, ""
        if scope and self._text.strip():
            try:
                result = str(check_expression(self._text, scope).type)
            except FlowError as error:
                problem = error.problems[0]
        self.result_type.setText(shorten(result, 24))
        self.result_type.setToolTip(escape(result))
        self._place_type()
        self.underline(problem.span if problem else None)
        set_role(self, "invalid" if problem else "")
        return problem

    def signature_help(self) -> str:
        """Of the function within whose brackets the cursor stands."""
        calls: list[str] = []
        bare = TOKEN.sub(lambda token: token[0] * (token.lastgroup == "function"), self.text_before_cursor())
        for found in re.finditer(r"(\w*)\s*\(|\)", bare):
            calls = calls[:-1] if found[0] == ")" else [*calls, found[1].lower()]
        inner = next(filter(None, reversed(calls)), "")
        listings = [each for each in self._functions() if each.word == inner]
        return "\n".join(f"{each.detail}\n{each.help}" for each in listings)

    def completions(self) -> Sequence[Completion]:
        scope = self._scope
        fields: Schema = {}
        others: list[Completion] = []
        if qualified := re.search(r"(\w+(?:\.\w+|\[\w+\])*)\.\w*$", self.text_before_cursor()):
            with suppress(FlowError):
                fields = (
                    scope.sides.get(qualified[1]) or Checker(replace(scope, bare="row")).check(qualified[1]).type.schema
                )
        else:
            sides = {name: type_ for schema in scope.sides.values() for name, type_ in schema.items()}
            shared = {name: each.type for name, each in scope.shared.items() if not name.endswith("()")}
            earlier = {name: row.type for name, row in scope.earlier.items() if row.type}
            fields = {**shared, **sides, **scope.fields, **scope.keys, **earlier}
            others = [Completion(side, "input", "field", side) for side in scope.sides] + self._functions()
            others += [Completion(word, "", "keyword", word) for word in KEYWORDS]
        return [Completion(name, str(type_), "field", quote_name(name)) for name, type_ in fields.items()] + others

    def _functions(self) -> list[Completion]:
        usable = (each for each in catalogue() if self._scope.aggregates or not each.aggregate)
        return [
            Completion(each.name, each.signatures[0], "function", f"{each.name}(", each.help)
            for each in sorted(usable, key=lambda each: (not each.aggregate, each.name))
        ]

    def sizeHint(self) -> QSize:
        return QSize(160, self._lines() * self.fontMetrics().lineSpacing() + 8 + 2 * self.frameWidth())

    def minimumSizeHint(self) -> QSize:
        return QSize(60, self.sizeHint().height())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        enter = event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and not self.completing
        if enter and event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self.insertPlainText("\n")
        elif enter:
            event.ignore()
        else:
            super().keyPressEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._place_type()

    def focusInEvent(self, event: QFocusEvent) -> None:
        super().focusInEvent(event)
        if event.reason() in (Qt.FocusReason.TabFocusReason, Qt.FocusReason.BacktabFocusReason):
            self.selectAll()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        if event.reason() != Qt.FocusReason.PopupFocusReason:
            cursor = self.textCursor()
            cursor.clearSelection()
            self.setTextCursor(cursor)

    def _changed(self) -> None:
        if (shown := self.toPlainText()) != self._shown:  # highlighting also counts as a change
            self._text = self._shown = shown
            self.edited.emit(shown)

    def _lines(self) -> int:
        """The type stands at the end of the last line, or on one of its own if it would cover the text."""
        last = self.document().lastBlock().layout()
        taken = last.lineAt(last.lineCount() - 1).naturalTextWidth() if last.lineCount() else 0
        crowded = bool(self.result_type.text()) and taken + self.result_type.width() + 14 > self.viewport().width()
        return min(max(1, round(self.document().size().height())) + crowded, _MOST_LINES)

    def _place_type(self) -> None:
        mark = self.result_type
        mark.adjustSize()
        mark.move(self.viewport().geometry().right() - mark.width() - 3, self.height() - mark.height() - 4)
        self.updateGeometry()
