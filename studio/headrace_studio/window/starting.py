"""Starting a run, with the questions that only the user can answer, and attaching to a server."""

import threading
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QInputDialog, QWidget

from headrace.flow.layout import laid_out
from headrace.hosts.durable.keeping import Home, Keeping, NeedsAgreement, NeedsFreshStart, table_nodes
from headrace.hosts.server.protocol import DEFAULT_PORT
from headrace.values.problems import HeadraceError
from headrace_studio.document.document import Document
from headrace_studio.document.home import preferences
from headrace_studio.running.session import Session
from headrace_studio.widgets.basics import capitalised
from headrace_studio.window.dialogs import ask, tell
lazy from headrace.hosts.durable.tables import Tables

if TYPE_CHECKING:
    from headrace_studio.window.main_window import MainWindow

_importer = threading.Thread(target=lambda: Tables, name="headrace-import")  # using the name imports it
_DISCARDS = "A fresh start discards the saved windows and empties the flow's global tables."


def prepare_for(document: Document) -> None:
    """The database library takes longer to import than Run may, so a flow with tables has it done beforehand."""
    if _importer.ident is None and table_nodes(document.plan):
        _importer.start()


def finish_preparing() -> None:
    if _importer.is_alive():
        _importer.join()


def start_run(session: Session, document: Document, parent: QWidget, fresh: bool = False) -> bool:
    """False if the user would rather not. Raises `HeadraceError`."""
    plan = document.plan_to_run()
    if fresh and not _agrees(parent, "Run from a fresh start", _DISCARDS, "Start Fresh"):
        return False
    allowed = False
    while True:
        try:
            session.start(plan, Keeping(fresh=fresh, allow_outside=allowed))
        except NeedsAgreement as error:
            places = "\n".join(error.places)
            text = (
                f"{document.name} reaches outside its own folder, to:\n\n{places}\n\nAllow that only if you trust it."
            )
            if not _agrees(parent, "Allow this flow?", text, "Allow"):
                return False
            Home(plan).remember_agreement(error.places)
            allowed = not document.path  # nothing is remembered for a flow that has no file
        except NeedsFreshStart as error:
            text = f"{capitalised(str(error))}.\n\n{_DISCARDS}"
            if not (fresh := _agrees(parent, "The last run cannot be continued", text, "Start Fresh")):
                return False
        else:
            return True


def _agrees(parent: QWidget, title: str, text: str, answer: str) -> bool:
    return ask(parent, title, text, [answer], cautious=True) == answer


def ask_to_attach(window: MainWindow) -> None:
    last = str(preferences().value("server") or DEFAULT_PORT)
    address, given = QInputDialog.getText(window, "Attach to Server", "Its port, or its URL:", text=last)
    if given:
        attach(window, address)


def attach(window: MainWindow, address: str) -> None:
    """The figures show on an open flow that is the server's, or else on a copy of that."""
    session, workspace = window.session, window.workspace
    try:
        flow = session.attach(address).flow
    except HeadraceError as error:
        tell(window, "Cannot attach", capitalised(str(error)))
        return
    preferences().setValue("server", address)
    same = (
        tab for tab in workspace.tabs if (tab.document.flow.nodes, tab.document.flow.tick) == (flow.nodes, flow.tick)
    )
    tab = next(same, None) or workspace.add(Document(laid_out(flow), name=f"Server on {session.attached}"))
    workspace.setCurrentWidget(tab)
    window.runner.show_run(tab)
