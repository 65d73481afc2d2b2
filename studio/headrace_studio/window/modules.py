"""Opening a Module node's file, and making a module of the selection."""

import os
import re
from pathlib import Path
from typing import TYPE_CHECKING

from headrace.flow.expansion import with_files_moved
from headrace.flow.file import SUFFIX, save_flow
from headrace.values.problems import HeadraceError
from headrace_studio.document.extracting import check_extractable, extracted
from headrace_studio.window.dialogs import tell
from headrace_studio.window.flow_tab import FlowTab

if TYPE_CHECKING:
    from headrace_studio.window.main_window import MainWindow


def module_file(tab: FlowTab, name: str) -> Path | None:
    """If that node is a module whose file is there."""
    return path if (path := tab.document.plan.files.get(name)) and path.is_file() else None


def selected_module(window: MainWindow) -> Path | None:
    tab = window.workspace.tab
    return module_file(tab, tab.document.selection[0]) if tab and len(tab.document.selection) == 1 else None


def open_module(window: MainWindow) -> None:
    if path := selected_module(window):
        window.filing.open(path)


def extract_module(window: MainWindow) -> None:
    tab = window.tab
    document, names = tab.document, tab.canvas.selection.nodes
    try:
        check_extractable(document.plan, names)
        if not (path := window.filing.ask_where("Extract Module", "Module", SUFFIX, f"Flows (*{SUFFIX})")):
            return
        if path == document.path or path in document.plan.files.values():
            raise HeadraceError(f"This flow needs {path.name} as it is. Choose another name.")
        file = Path(os.path.relpath(path, document.folder) if document.folder else path).as_posix()
        outer, inner, name = extracted(document.plan, names, _node_name(path), file)
        save_flow(with_files_moved(inner, document.folder, path.parent), path)
    except HeadraceError as error:
        tell(window, "Cannot extract a module", str(error))
        return
    document.edit("Extract Module", outer, select=[name])
    tab.canvas.said.emit(f"Saved {path}. Double-click {name} to open it")


def _node_name(path: Path) -> str:
    return re.sub(r"^(?=\d|$)", "Module", re.sub(r"\W", "_", path.name.removesuffix(SUFFIX)))
