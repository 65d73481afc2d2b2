import re

from PySide6.QtGui import QSyntaxHighlighter, QTextDocument

from headrace.languages.language import Language
from headrace_studio import theme
from headrace_studio.widgets.code_edit import qt_offset

_LONGEST_LINE = 2000  # the rest stays plain


class LanguageHighlighter(QSyntaxHighlighter):
    """A comment or string that is still open at the end of a line is opened again at the start of the next."""

    def __init__(self, document: QTextDocument, language: Language) -> None:
        super().__init__(document)
        self._keywords = language.keywords
        self._openings = [""]  # by a line's state
        kinds = {"comment": language.comment, "string": language.string}
        kinds |= {"function": r"[^\W\d]\w*(?=\()", "text": r"[^\W\d]\w*", "number": r"\d[\w.]*"}
        self._token = re.compile("|".join(f"(?P<{role}>{pattern})" for role, pattern in kinds.items()), re.DOTALL)

    def highlightBlock(self, text: str) -> None:
        opening, left_open = self._openings[max(0, self.previousBlockState())], ""
        for token in self._token.finditer(f"{opening}{text}\n"):
            start, end = (max(0, offset - len(opening)) for offset in token.span())
            if start < _LONGEST_LINE:
                role = "keyword" if token[0].lower() in self._keywords else str(token.lastgroup)
                first = qt_offset(text, start)
                self.setFormat(first, qt_offset(text, end) - first, theme.colours()[role])
            left_open = f"{token[0][:3].rstrip()}\n" if end > len(text) else ""
        if left_open not in self._openings:
            self._openings.append(left_open)
        self.setCurrentBlockState(self._openings.index(left_open))
