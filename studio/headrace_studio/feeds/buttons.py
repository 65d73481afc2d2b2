"""The buttons that files, generators and brokers share."""

from collections.abc import Callable

from PySide6.QtWidgets import QBoxLayout, QDialog, QDialogButtonBox, QPushButton, QToolButton

from headrace_studio import theme
from headrace_studio.widgets.basics import button, row


def binding_buttons(dialog: QDialog, unbind: Callable[[], object] | None) -> tuple[QPushButton, QBoxLayout]:
    """Bind, and the line that holds it with Cancel and any Unbind."""
    buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
    bind = buttons.addButton("Bind", QDialogButtonBox.ButtonRole.AcceptRole)
    bind.setDefault(True)
    buttons.accepted.connect(dialog.accept)
    buttons.rejected.connect(dialog.reject)
    return bind, row(*([button("Unbind", unbind, "link-off")] if unbind else []), None, buttons)


def show_start_or_pause(start: QToolButton, name: str, playing: bool) -> None:
    verb = "Pause" if playing else "Start"
    if start.accessibleName() != f"{verb} {name}":
        start.setAccessibleName(f"{verb} {name}")
        start.setToolTip(verb)
        start.setIcon(theme.icon("pause", "text") if playing else theme.icon("play", "success"))
