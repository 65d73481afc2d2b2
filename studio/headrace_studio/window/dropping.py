"""What becomes of a file that is dropped on the window."""

from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QPoint

from headrace.connectors.rows import find_name
from headrace.values.problems import HeadraceError
from headrace_studio.canvas.moving import centred_on
from headrace_studio.feeds.dropping import add_input_for, is_data_file
from headrace_studio.window.dialogs import tell

if TYPE_CHECKING:
    from headrace_studio.window.main_window import MainWindow


def take_file(window: MainWindow, path: Path, at: QPoint) -> None:
    """An app is opened. A data file is bound to the Input that it lands on, or else becomes a new one."""
    if not is_data_file(path):
        window.filing.open(path)
        return
    tab, panes = window.workspace.tab or window.filing.new(), window.panes
    canvas, inputs = tab.canvas, tab.document.plan.inputs
    spot = canvas.viewport().mapFrom(window, at)
    over = canvas.isVisible() and canvas.viewport().rect().contains(spot)
    point = canvas.mapToScene(spot if over else canvas.viewport().rect().center())
    under = [node.look.name] if over and (node := canvas.diagram.node_at(point)) else []
    if not canvas.editable:  # the text declares the inputs
        under += [*find_name(path.name.partition(".")[0], inputs), *sorted(inputs, key=panes.feeds.bound.__contains__)]
    panes.docks.bring_up("Feeds")
    if name := next((each for each in under if each in inputs), None):
        panes.feeds_pane.ask_to_bind(name).choose_file(path)
    elif not canvas.editable:
        window.status.say("Declare a stream first, and then drop its data here")
    else:
        try:
            canvas.stays_fitted = False
            name = add_input_for(tab.document, path, centred_on(point))
        except HeadraceError as error:
            tell(window, "Cannot read the file", str(error))
        else:
            window.status.say(f"{name} has a field for each column of {path.name}. Check their types in Edit Schema")
