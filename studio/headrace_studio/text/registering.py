"""Register Stream and Register Query. They only add a statement to the text, and say at once what is wrong with it."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QDialog, QFormLayout, QWidget

from headrace.languages.drafting import unused
from headrace.languages.language import Registering
from headrace.values.problems import Problem
from headrace_studio.document.text_document import TextDocument
from headrace_studio.text.query_edit import QueryEdit
from headrace_studio.widgets.basics import button, capitalised, column, label, line_edit, row


class _RegisterDialog(QDialog):
    def __init__(self, parent: QWidget, document: TextDocument, title: str) -> None:
        super().__init__(parent)
        assert document.language.registering
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(title)
        self.setAccessibleName(title)
        self.setMinimumWidth(560)
        self._document = document
        self._writes: Registering = document.language.registering
        self.form = QFormLayout()
        self.fault = label(role="error", wrap=True)
        self.fault.setMinimumHeight(2 * self.fontMetrics().lineSpacing())
        self.register = button("Register", self._register, role="primary")
        self.register.setDefault(True)
        self.register.setEnabled(False)
        column(self.form, self.fault, row(None, button("Cancel", self.reject), self.register), on=self, margin=12)

    def statement(self) -> str:
        """Blank until there is enough to judge."""
        raise NotImplementedError

    def preamble(self) -> str:
        """The text so far, whose last statement may lack its `;`."""
        text, declared = self._document.text, self._document.declarations
        if declared and text[(end := declared[-1].span[1]) - 1] != ";":
            text = f"{text[:end]};{text[end:]}"
        return text.rstrip() + "\n\n" if text.strip() else ""

    def judge(self) -> Problem | None:
        preamble, statement = self.preamble(), self.statement()
        translation = self._document.language.translate(preamble + statement, "")
        own = (each for each in translation.problems if each.line > preamble.count("\n") and not each.warning)
        problem = next(own, None) if statement else None
        added = [each for each in translation.declarations if each.span[0] >= len(preamble)]
        sound = bool(added) and all(each.node for each in added)
        cause = problem.message if problem else "" if sound or not statement else "mend the text above this first"
        self.fault.setText(cause if cause.startswith("`") else capitalised(cause))
        self.register.setEnabled(sound and not problem)
        return problem

    def _register(self) -> None:
        self._document.rewrite(self.windowTitle(), f"{self.preamble()}{self.statement()}\n")
        self.accept()


class RegisterStream(_RegisterDialog):
    def __init__(self, parent: QWidget, document: TextDocument) -> None:
        super().__init__(parent, document, "Register Stream")
        self.name = line_edit("Stream Name")
        self.attributes = line_edit("Stream Attributes", self._writes.example_attributes)
        self.relation = QCheckBox("A relation, whose rows can also be deleted")
        for edit in self.name, self.attributes:
            self.form.addRow(edit.accessibleName(), edit)
            edit.textChanged.connect(self.judge)
        self.form.addRow("", self.relation)
        self.setTabOrder(self.name, self.attributes)
        self.setTabOrder(self.attributes, self.relation)
        self.name.setFocus()

    def statement(self) -> str:
        name, attributes = self.name.text().strip(), self.attributes.text().strip()
        return self._writes.input(name, attributes, self.relation.isChecked()) if name and attributes else ""


class RegisterQuery(_RegisterDialog):
    def __init__(self, parent: QWidget, document: TextDocument) -> None:
        super().__init__(parent, document, "Register Query")
        queries = sum(each.kind == "query" for each in document.declarations)
        self._own_name = unused(f"Query{queries + 1}", {each.name for each in document.declarations})
        self.shown, self.named = QCheckBox("Display Output"), QCheckBox("Assign Name")
        self.shown.setChecked(True)
        self.name = line_edit("Name", self._own_name)
        self.columns = line_edit("Attribute Names", "As the query names them")
        self.query = QueryEdit(document.language, "Query", self.preamble)
        self.query.setPlaceholderText(self._writes.example_query)
        self.query.setTabChangesFocus(True)
        self.form.addRow(row(self.shown, self.named, None, spacing=18))
        for edit in self.name, self.columns:
            self.form.addRow(edit.accessibleName(), edit)
            edit.textChanged.connect(self.judge)
        self.form.addRow(self.query)
        self.named.toggled.connect(self._offer_names)
        self.query.textChanged.connect(self.judge)
        self.register.setShortcut("Ctrl+Return")
        self._offer_names(False)

    def statement(self) -> str:
        name, columns = (edit.text().strip() if self.named.isChecked() else "" for edit in (self.name, self.columns))
        query = self.query.text
        return query.strip() and self._writes.query(name or self._own_name, columns, query, self.shown.isChecked())

    def _offer_names(self, named: bool) -> None:
        for edit in self.name, self.columns:
            self.form.setRowVisible(edit, named)
        (self.name if named else self.query).setFocus()
        self.judge()
