"""Headrace's desktop studio. Qt is imported late, so that its absence can be explained."""

from pathlib import Path

from headrace_studio.launch import main
lazy from headrace_studio.window.main_window import MainWindow, show_window

__all__ = ["main", "open_window"]


def open_window(path: Path | str | None = None) -> MainWindow:
    """The main window, shown, with the flow at `path` or else the welcome page."""
    return show_window([Path(path)] if path else [])
