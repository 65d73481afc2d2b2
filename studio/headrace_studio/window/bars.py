"""The toolbar and the status bar."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QSizePolicy, QStatusBar, QToolBar, QToolButton, QWidget

from headrace_studio.theme import icon
from headrace_studio.widgets.basics import label
from headrace_studio.window.commands import TOOLBAR
from headrace_studio.window.menus import Menus

MESSAGE_MS = 10_000


def toolbar(menus: Menus, clock: QWidget) -> QToolBar:
    bar = QToolBar("Toolbar", movable=False, iconSize=QSize(20, 20))
    bar.setObjectName("toolbar")
    bar.toggleViewAction().setVisible(False)
    menus.fill(bar, [*TOOLBAR, "Run", "Stop", "Play Feeds", "Generate Plan", None])
    bar.addWidget(clock)
    gap = QWidget()
    gap.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
    bar.addWidget(gap)
    menus.fill(bar, ["Command Box…"])
    for text, action in menus.actions.items():
        if isinstance(button := bar.widgetForAction(action), QToolButton):
            button.setAccessibleName(text.rstrip("…"))
            if text in ("Run", "Stop", "Command Box…"):
                button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
            if text in ("Run", "Stop"):
                button.setProperty("role", text.lower())
                action.setIcon(icon("play" if text == "Run" else "stop", "on_select"))
                action.setIconVisibleInMenu(False)
    menus.actions["Command Box…"].setIconText("Commands")
    return bar


class StatusBar(QStatusBar):
    def __init__(self) -> None:
        super().__init__(sizeGripEnabled=False)
        self.state, self.zoom = label(role="success"), label(role="muted")
        for part in self.state, self.zoom:
            part.setContentsMargins(8, 0, 8, 0)
            self.addPermanentWidget(part)

    def say(self, text: str) -> None:
        self.showMessage(" ".join(text.split()), MESSAGE_MS)
