"""A box for text in a query language: highlighting, completion, and problems underlined in place."""

import re
from collections.abc import Callable, Sequence

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QHelpEvent, QKeyEvent, QTextCursor
from PySide6.QtWidgets import QToolTip

from headrace.languages.drafting import SourceText
from headrace.languages.language import Language
from headrace.values.problems import Problem, Span
from headrace_studio import theme
from headrace_studio.text.highlighting import LanguageHighlighter
from headrace_studio.widgets.code_edit import CodeEdit, Completion, wavy_mark

_MARKED = re.compile(r"[\w.]+|\S|$")


class QueryEdit(CodeEdit):
    def __init__(self, language: Language, name: str, preamble: Callable[[], str] = str) -> None:
        """Completion takes the text to follow `preamble`."""
        super().__init__(())
        self.setAccessibleName(name)
        self._language, self._preamble = language, preamble
        self._highlighter.setDocument(None)
        self._colouring = LanguageHighlighter(self.document(), language)
        self._marks: list[tuple[QTextCursor, Problem]] = []
        self.setTabStopDistance(4 * self.fontMetrics().horizontalAdvance(" "))
        theme.signals.changed.connect(self._follow_theme)

    @property
    def text(self) -> str:
        """Qt's plain text would turn a no-break space into an ordinary one."""
        return self.document().toRawText().replace("\u2029", "\n")

    def completions(self) -> Sequence[Completion]:
        preamble, word = self._preamble(), self._word() or ""
        offered = self._language.suggest(preamble + self.text, len(preamble + self.text_before_cursor()) - len(word))
        found: dict[str, Completion] = {}
        for each in offered:
            inserted = (
                each.word.lower() if each.role != "field" and each.word.isupper() and word.islower() else each.word
            )
            found.setdefault(inserted, Completion(each.word, each.detail, each.role, inserted, each.help))
        return list(found.values())

    def span_of(self, problem: Problem) -> Span:
        start = SourceText(text := self.text).offset(problem.line, problem.column)
        found = _MARKED.search(text, start)
        return found.span() if found else (start, start)

    def mark(self, problems: Sequence[Problem]) -> None:
        """The marks move with the text as it is typed."""
        self._marks = [(self._cursor_over(self.span_of(each)), each) for each in problems[:100] if each.line]
        self._paint_marks()

    def problems_on(self, block_number: int) -> list[Problem]:
        return [problem for cursor, problem in self._marks if cursor.blockNumber() == block_number]

    def keyPressEvent(self, event: QKeyEvent) -> None:
        cursor = self.textCursor()
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and not self.completing:
            line = cursor.block().text()[: cursor.positionInBlock()]
            self.insertPlainText("\n" + ("" if line.endswith(";") else line[: len(line) - len(line.lstrip())]))
            self.ensureCursorVisible()
            return
        super().keyPressEvent(event)
        if event.text() == ".":
            self._offer(asked=True)

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent):
            problems = self.problems_on(self.cursorForPosition(event.pos()).blockNumber())
            QToolTip.showText(event.globalPos(), theme.plain_tip("\n".join(each.message for each in problems)), self)
            return True
        return super().viewportEvent(event)

    def _paint_marks(self) -> None:
        self.setExtraSelections([wavy_mark(cursor, theme.colours()[each.severity]) for cursor, each in self._marks])

    def _follow_theme(self) -> None:
        self._colouring.rehighlight()
        self._paint_marks()
