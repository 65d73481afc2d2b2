"""Run and Stop, and the running flow's figures on its canvas."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject, Signal

from headrace.flow.graph import Flow
from headrace.hosts.brokers.bindings import broker_feeds
from headrace.hosts.durable.keeping import table_nodes
from headrace.values.problems import HeadraceError, plural
from headrace_studio.canvas.canvas import Canvas
from headrace_studio.document.document import Document
from headrace_studio.document.wiring import Inlet
from headrace_studio.running.session import Session
from headrace_studio.widgets.basics import capitalised
from headrace_studio.window.dialogs import tell
from headrace_studio.window.filing import finish_typing
from headrace_studio.window.flow_tab import FlowTab
from headrace_studio.window.panes import Panes
from headrace_studio.window.starting import prepare_for, start_run
from headrace_studio.window.wire_peek import WirePeek
from headrace_studio.window.workspace import Workspace


class RunControl(QObject):
    changed = Signal()
    said = Signal(str)

    def __init__(self, workspace: Workspace, session: Session, panes: Panes) -> None:
        super().__init__(workspace)
        self._workspace, self._session, self._panes = workspace, session, panes
        self._tab: FlowTab | None = None  # whose canvas shows the figures
        self._ran: Document | None = None  # whose rows the panes hold, even once it is edited or closed
        workspace.opened.connect(self._listen_to)
        workspace.closing.connect(self._forget)
        session.polled.connect(self._show_activity)
        session.stopped.connect(self.changed)
        session.noticed.connect(self.said)
        session.failed.connect(self._report_failure)
        session.recorded.connect(self.said)
        panes.guide.run_requested.connect(self.run)
        panes.guide.restart_requested.connect(self._start_over)
        panes.feeds.run_requested.connect(self.run)
        panes.feeds.said.connect(self.said)

    @property
    def tab(self) -> FlowTab | None:
        """Whose flow runs, or last ran."""
        return self._tab

    @property
    def can_run(self) -> bool:
        """While a flow runs, only if running again would make a difference."""
        tab, session = self._workspace.tab, self._session
        differs = tab is not self._tab or self._is_edited() or session.rerun_before or self._is_rebound()
        return tab is not None and (not session.accepting or differs)

    @property
    def state(self) -> str:
        if not (self._session.running and self._tab):
            return ""
        if self._session.attached:
            return f"Attached to the server on {self._session.attached}. Stop leaves it running"
        edited = " as it was before the edit" if self._is_edited() else ""
        name = self._tab.document.name + edited
        return f"The input of {name} has ended" if self._session.ended else f"Running {name}"

    @property
    def ran_elsewhere(self) -> str:
        """The name of the document that runs or last ran, unless that is the current one."""
        tab = self._workspace.tab
        return self._ran.name if self._ran and tab and tab.document is not self._ran else ""

    def run(self, *, fresh: bool = False) -> None:
        finish_typing()
        if not (tab := self._workspace.tab):
            return
        if errors := tab.document.plan.errors:
            self._panes.docks.bring_up("Problems")
            self._panes.go_to_problem(errors[0])
            self.said.emit(f"{plural(len(errors), 'problem')} to mend before this can run. {errors[0]}")
            return
        try:
            if start_run(self._session, tab.document, self._workspace, fresh):
                self.show_run(tab)
        except HeadraceError as error:
            tell(self._workspace, "Cannot run", capitalised(str(error)))

    def show_run(self, tab: FlowTab) -> None:
        self._clear_activity()
        self._tab, self._ran = tab, tab.document
        self._show_activity()
        plan = tab.document.plan
        self._panes.bring_up_for_run("Tables" if table_nodes(plan) and not plan.outputs else "Application Output")
        self.said.emit("")
        self.changed.emit()

    def _start_over(self) -> None:
        self.run(fresh=self._session.durable)

    def _is_edited(self) -> bool:
        plan = self._session.plan
        return bool(plan and self._tab and logic_of(plan.flow) != logic_of(self._tab.document.flow))

    def _is_rebound(self) -> bool:
        plan = self._session.plan
        return bool(plan and self._tab and broker_feeds(plan) != broker_feeds(self._tab.document.plan))

    def _listen_to(self, tab: FlowTab) -> None:
        tab.canvas.wire_chosen.connect(partial(self._peek, tab.canvas))
        tab.document.changed.connect(self._follow_edit)
        prepare_for(tab.document)

    def _follow_edit(self) -> None:
        if not self._session.running and self._is_edited():
            self._clear_activity()
        self._show_activity()
        self.changed.emit()

    def _forget(self, tab: FlowTab) -> None:
        if tab is self._tab:
            self._session.stop()
            self._clear_activity()

    def _show_activity(self) -> None:
        if self._tab:
            session = self._session
            self._tab.canvas.diagram.show_activity(session.counts, session.statuses if session.running else {})

    def _clear_activity(self) -> None:
        if self._tab:
            self._tab.canvas.diagram.show_activity({}, {})
        self._tab = None

    def _peek(self, canvas: Canvas, inlet: Inlet) -> None:
        if self._session.attached and self._session.running:
            self.said.emit("A server shows how many rows a wire has carried, but not the rows themselves")
        elif canvas.diagram.wires[inlet].count is None:
            self.said.emit("Run the flow, and a click on a wire shows its latest rows")
        elif canvas.selection.wires == {inlet}:
            WirePeek(canvas, inlet, self._session)

    def _report_failure(self, cause: str) -> None:
        tell(self._workspace, "The flow has stopped", cause)


def logic_of(flow: Flow) -> object:
    """All of a flow that bears on its results."""
    return replace(flow, layout={}, notes=(), description="", feeds={})
