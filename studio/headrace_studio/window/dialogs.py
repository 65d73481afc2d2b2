"""Messages and questions. Their text is never taken for markup."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox, QWidget

from headrace.values.problems import shorten

_ROLES = (QMessageBox.ButtonRole.AcceptRole, QMessageBox.ButtonRole.DestructiveRole)


def _box(parent: QWidget, icon: QMessageBox.Icon, title: str, text: str) -> QMessageBox:
    box = QMessageBox(icon, title, "", parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(shorten(text, 2000))
    box.setAccessibleName(title)
    return box


def tell(
    parent: QWidget, title: str, text: str, details: str = "", icon: QMessageBox.Icon = QMessageBox.Icon.Warning
) -> QMessageBox:
    """It does not wait to be dismissed."""
    box = _box(parent, icon, title, text)
    box.setDetailedText(details)
    box.setEscapeButton(box.addButton(QMessageBox.StandardButton.Ok))
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.open()
    return box


def ask(
    parent: QWidget, title: str, text: str, answers: Sequence[str], escape: str = "Cancel", *, cautious: bool = False
) -> str:
    """The text of the button pressed. Enter gives the first answer, or with `cautious` the same as Escape."""
    box = _box(parent, QMessageBox.Icon.Question, title, text)
    buttons = [box.addButton(answer, role) for answer, role in zip(answers, _ROLES, strict=False)]
    box.setEscapeButton(way_out := box.addButton(escape, QMessageBox.ButtonRole.RejectRole))
    box.setDefaultButton(way_out if cautious else buttons[0])
    box.exec()
    box.deleteLater()
    return dict(zip(buttons, answers, strict=True)).get(box.clickedButton(), escape)  # type: ignore[call-overload,no-any-return]
