"""The settings that every node has, and those of the flow itself."""

from dataclasses import fields, replace
from typing import Any

from PySide6.QtWidgets import QWidget

from headrace.values.problems import FlowError
from headrace_studio.document.document import Document
from headrace_studio.widgets.basics import capitalised, column, label, line_edit, say, set_role, show_text


def settings_from[T](declared: type[T], owner: object) -> T:
    return declared(**{each.name: getattr(owner, each.name) for each in fields(declared)})  # type: ignore[arg-type]


def with_settings(owner: Any, settings: Any) -> Any:
    return replace(owner, **vars(settings))


class NameEditor(QWidget):
    """The name of the selected node. It takes effect on Enter, or on leaving the field."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document, self._name = document, ""
        self.edit = line_edit("Name")
        self.edit.setObjectName("node_name")
        self.edit.editingFinished.connect(self.confirm)
        self.message = label(role="error", wrap=True)
        column(label("Name", "heading"), self.edit, self.message, on=self, spacing=3)

    def show_name(self, name: str) -> None:
        if name != self._name:
            self._name = name
            show_text(self.edit, name)
            self._complain("")

    def confirm(self) -> None:
        if self._name not in self._document.flow.nodes or not self.edit.isModified():
            return
        self.edit.setModified(False)
        try:
            self._document.rename(self._name, self.edit.text().strip())
        except FlowError as error:
            self._complain(error.problems[0].message)
        else:
            self._complain("")

    def _complain(self, message: str) -> None:
        say(self.message, capitalised(message))
        set_role(self.edit, "invalid" if message else "")
