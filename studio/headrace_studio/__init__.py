"""Headrace's desktop studio. Qt is imported late, so that its absence can be explained."""

from pathlib import Path
from typing import TYPE_CHECKING

from headrace_studio.launch import main

if TYPE_CHECKING:
    from headrace_studio.window.main_window import MainWindow

__all__ = ["main", "open_window"]


def open_window(path: Path | str | None = None) -> "MainWindow":
    """The main window, shown, with the flow at `path` or else the welcome page."""
    from headrace_studio.window.main_window import show_window

    return show_window([Path(path)] if path else [])
