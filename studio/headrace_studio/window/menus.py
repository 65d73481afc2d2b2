"""Turns the declared commands into actions, menus and the command box, and keeps them enabled when they apply."""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QPoint, Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu, QWidget

from headrace.samples import samples
from headrace_studio.canvas.search_box import Option, SearchBox
from headrace_studio.document import home
from headrace_studio.theme import icon
from headrace_studio.widgets.basics import literal
from headrace_studio.window.commands import (
    MENUS,
    ON_NOTHING,
    ON_SELECTION,
    Command,
    Menu,
    go_to_pane,
    load_sample,
    toggle_pane,
)
from headrace_studio.window.flow_tab import FlowTab

if TYPE_CHECKING:
    from headrace_studio.window.main_window import MainWindow


class Menus(QObject):
    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        self._window = window
        self._commands: dict[QAction, Command] = {}
        self._menus: list[QMenu] = []
        self.actions: dict[str, QAction] = {}  # by their declared text
        for menu in MENUS:
            window.menuBar().addMenu(self._menu(menu))
        window.workspace.opened.connect(self._attach)

    def refresh(self) -> None:
        for action, command in self._commands.items():
            action.setEnabled(bool(command.when(self._window)))
            if command.checked:
                action.setChecked(bool(command.checked(self._window)))

    def fill(self, widget: QWidget, texts: Iterable[str | None]) -> None:
        for text in texts:
            widget.addAction(self.actions[text] if text else _separator(widget))

    def show_command_box(self) -> None:
        self._list_recent()
        options = [
            Option(
                _plain(action), action.trigger, action.icon(), _keys(action), place, place.split(), action.isEnabled()
            )
            for action, place in self._leaves(self._window.menuBar(), "")
        ]
        SearchBox(self._window, "Type a command", options)

    def _leaves(self, holder: QWidget, place: str) -> Iterator[tuple[QAction, str]]:
        submenus = {menu.menuAction(): menu for menu in self._menus}
        for action in holder.actions():
            if action in submenus and action.isEnabled():
                yield from self._leaves(submenus[action], " > ".join(filter(None, [place, _plain(action)])))
            elif not action.isSeparator():
                yield action, place

    def _attach(self, tab: FlowTab) -> None:
        tab.canvas.addActions([action for action, command in self._commands.items() if command.canvas_keys])
        tab.canvas.selection.changed.connect(self.refresh)
        tab.canvas.menu_requested.connect(self._show_context_menu)

    def _show_context_menu(self, at: QPoint) -> None:
        canvas = self._window.tab.canvas
        menu, texts = QMenu(canvas), ON_NOTHING if canvas.selection.is_empty else ON_SELECTION
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.fill(menu, [text for text in texts if not text or self.actions[text].isEnabled()])
        menu.popup(at)

    def _menu(self, declared: Menu) -> QMenu:
        menu = QMenu(declared.text, self._window)
        self._menus.append(menu)
        self.actions[declared.text] = menu.menuAction()
        for entry in declared.entries:
            match entry:
                case Command():
                    menu.addAction(self._action(entry))
                case Menu():
                    menu.addMenu(self._menu(entry))
                case None:
                    menu.addSeparator()
                case _:
                    menu.addActions(self._made_elsewhere(entry, menu))
        return menu

    def _action(self, command: Command) -> QAction:
        action = self.actions[command.text] = QAction(command.text, self._window, checkable=bool(command.checked))
        self._commands[action] = command
        _dress(action, command.keys, command.icon)
        if command.canvas_keys:
            action.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        action.triggered.connect(lambda: self._run(command))
        return action

    def _run(self, command: Command) -> None:
        if self._window.workspace.tab:
            self._window.tab.canvas.cancel_gesture()
        command.run(self._window)
        self.refresh()

    def _made_elsewhere(self, name: str, menu: QMenu) -> list[QAction]:
        window, titles = self._window, self._window.panes.docks.by_title
        match name:
            case "history":
                undo = self.actions["Undo"] = window.workspace.undo_group.createUndoAction(window)
                redo = self.actions["Redo"] = window.workspace.undo_group.createRedoAction(window)
                return [_dress(undo, "Ctrl+Z", "undo"), _dress(redo, "Ctrl+Shift+Z; Ctrl+Y", "redo")]
            case "clock":
                return window.clock.actions()
            case "samples":
                return [self._action(load_sample(each)) for each in samples()]
            case "panes":
                return [self._action(go_to_pane(title, number)) for number, title in enumerate(titles, 1)]
            case "pane toggles":
                menu.aboutToShow.connect(self.refresh)
                return [self._action(toggle_pane(title)) for title in titles]
            case _:
                self._recent = menu
                menu.aboutToShow.connect(self._list_recent)
                return []

    def _list_recent(self) -> None:
        self._recent.clear()
        for path in home.recent_files():
            text = literal(f"{path.name} in {path.parent.name}")
            self._recent.addAction(text, partial(self._window.filing.open, path))
        if self._recent.isEmpty():
            self._recent.addAction("None yet").setEnabled(False)


def _dress(action: QAction, keys: str, mdi_name: str) -> QAction:
    if keys:
        action.setShortcuts(QKeySequence.listFromString(keys))
        action.setToolTip(f"{action.text().rstrip('…')} ({_keys(action)})")
    if mdi_name:
        action.setIcon(icon(mdi_name))
    return action


def _keys(action: QAction) -> str:
    return action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)


def _plain(action: QAction) -> str:
    return "&".join(part.replace("&", "") for part in action.text().split("&&"))


def _separator(parent: QWidget) -> QAction:
    action = QAction(parent)
    action.setSeparator(True)
    return action
