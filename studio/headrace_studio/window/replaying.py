"""Where replay meets the window: edits to a running flow, the timeline under the canvas, lit paths and breakpoints."""

from PySide6.QtCore import QObject, Qt, QTimer, Signal
from PySide6.QtWidgets import QSplitter, QWidget

from headrace.flow.graph import Source
from headrace.hosts.inspection.explaining import Explanation, has_timeline
from headrace.values.problems import HeadraceError
from headrace_studio.replay.condition_dialog import ConditionDialog
from headrace_studio.replay.overlay import Overlay
from headrace_studio.running.reruns import Rerun
from headrace_studio.running.session import Session
from headrace_studio.widgets.basics import column
from headrace_studio.window.banner import Banner
from headrace_studio.window.flow_tab import FlowTab
from headrace_studio.window.panes import Panes
from headrace_studio.window.run_control import RunControl, logic_of
from headrace_studio.window.workspace import Workspace

_PAUSE_MS = 250  # after an edit, in case another follows
_TIMELINE_HEIGHT = 132


class Replaying(QObject):
    changed = Signal()

    def __init__(self, workspace: Workspace, session: Session, panes: Panes, runner: RunControl) -> None:
        super().__init__(workspace)
        self._workspace, self._session, self._panes, self._runner = workspace, session, panes, runner
        self._replay = replay = panes.replay
        self._stepper, self._questions = replay.stepper, replay.questions
        self._dismissed = self._paused_feeds = False
        self._replayed: object = None  # the flow that was last sent to be replayed
        answers = {
            "Step": self._stepper.forward,
            "Continue": self._stepper.carry_on,
            "Back to Now": self._stepper.come_back,
        }
        self.banner = Banner(answers, stays=True)
        self.middle = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False)
        column(self.banner, workspace, on=(above := QWidget()), spacing=0).setStretch(1, 1)
        self.middle.addWidget(above)
        self.middle.addWidget(replay.timeline)
        self.middle.setStretchFactor(0, 1)
        replay.timeline.hide()
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_MS)
        self._pause.timeout.connect(self._replay_edit)
        self._stepper.breakpoints = self._breakpoints
        self._connect()

    def _connect(self) -> None:
        replay, stepper = self._replay, self._stepper
        self._workspace.opened.connect(self._listen_to)
        self._workspace.changed.connect(self._follow_workspace)
        self._session.replayed.connect(self._follow_replay)
        self._session.started.connect(lambda: setattr(self, "_replayed", None))
        self._runner.changed.connect(self._follow_selection)
        replay.said.connect(self._runner.said)
        replay.pane_wanted.connect(self._panes.docks.bring_up)
        replay.changes.count_changed.connect(lambda count: self._panes.docks.show_count("Changes", count))
        replay.history.runs.run_requested.connect(self._runner.run)
        replay.timeline.dismissed.connect(self.toggle_timeline)
        replay.history.table.selectionModel().selectionChanged.connect(self.changed)
        self._questions.answered.connect(self._follow_answer)
        stepper.moved.connect(self._follow_step)
        stepper.broke.connect(self._hold_feeds)
        stepper.carried_on.connect(self._release_feeds)

    def _listen_to(self, tab: FlowTab) -> None:
        Overlay(tab.canvas.diagram, tab)
        tab.document.changed.connect(self._pause.start)
        tab.document.selection_changed.connect(self._follow_selection)

    def overlay_of(self, tab: FlowTab) -> Overlay:
        return tab.findChildren(Overlay, options=Qt.FindChildOption.FindDirectChildrenOnly)[0]

    def _follow_workspace(self) -> None:
        tab = self._workspace.tab
        self._replay.tests.set_document(tab.document if tab else None)
        if not tab or tab is not self._runner.tab:
            self._show_timeline("")

    # Edit and replay

    @property
    def waiting(self) -> bool:
        """Whether an edit has yet to be replayed, or a question answered."""
        return self._pause.isActive() or self._replay.errands.busy

    def _replay_edit(self) -> None:
        tab, session = self._runner.tab, self._session
        if not (tab and session.running and session.history and session.plan) or tab.document.plan.errors:
            return
        document, running = tab.document, self._replayed or logic_of(session.plan.flow)
        if logic_of(document.flow) != running:
            self._replayed = logic_of(document.flow)
            try:
                session.rerun(document.plan_to_run())
            except HeadraceError as error:
                self._runner.said.emit(f"The flow runs on as it was: {error}")

    def _follow_replay(self, rerun: Rerun) -> None:
        self._replayed = None if rerun.failure else self._replayed
        if not (rerun.failure or rerun.preview):
            self._panes.manual_input.set_document(self._workspace.tab.document if self._workspace.tab else None)

    # The timeline

    @property
    def shows_timeline(self) -> bool:
        return not self._replay.timeline.isHidden()

    @property
    def windowed_node(self) -> str:
        """The selected node, if it has windows; or else the first that has."""
        if not (tab := self._workspace.tab):
            return ""
        plan = tab.document.plan
        return next((name for name in (*tab.document.selection, *plan.stages) if has_timeline(plan, name)), "")

    def toggle_timeline(self) -> None:
        self._dismissed = self.shows_timeline
        self._show_timeline("" if self._dismissed else self.windowed_node)

    def _show_timeline(self, node: str) -> None:
        opening = node and not self.shows_timeline
        if opening and not self.middle.sizes()[1]:
            self._replay.timeline.show()
            wanted = max(_TIMELINE_HEIGHT, self.middle.height() * 9 // 20)
            self.middle.setSizes([self.middle.height() - wanted, wanted])
        self._replay.timeline.setVisible(bool(node))
        if opening and (tab := self._workspace.tab) and node in tab.canvas.diagram.nodes:
            tab.canvas.bring_into_view(node)
        self._questions.show_node(node)
        self.changed.emit()

    def _follow_selection(self) -> None:
        tab, plan = self._workspace.tab, self._session.plan
        if tab and plan and tab is self._runner.tab and not self._dismissed and self._session.history:
            selection = tab.document.selection
            if len(selection) == 1 and has_timeline(plan, selection[0]):
                self._show_timeline(selection[0])

    def _follow_answer(self) -> None:
        answer = self._questions.answer
        if answer and answer.windows and not self._dismissed and self._questions.node not in answer.windows:
            self._show_timeline(answer.windows[0])
        self._light()

    def _light(self) -> None:
        answer, hop = self._questions.answer, self._stepper.hop
        for tab in self._workspace.tabs:
            overlay = self.overlay_of(tab)
            if tab is not self._runner.tab or not (answer or hop):
                overlay.light()
            elif isinstance(answer, Explanation):
                output = answer.trace.plan.output_nodes.get(getattr(self._questions.subject, "stream", ""), "")
                overlay.light(answer.sources, [output, *(source.node for source in answer.sources)])
            else:
                overlay.light(answer.sources if answer else [hop.source] if hop else ())

    # Stepping

    @property
    def chosen_wire(self) -> Source | None:
        tab = self._workspace.tab
        inlets = list(tab.canvas.selection.wires) if tab else []
        wire = tab.canvas.diagram.wires.get(inlets[0]) if tab and len(inlets) == 1 else None
        return wire.source if wire and wire.wire else None

    def toggle_breakpoint(self) -> None:
        if (source := self.chosen_wire) and (tab := self._workspace.tab):
            self._set_breakpoint(tab, source, None if source in self.overlay_of(tab).breakpoints else "")

    def ask_for_condition(self) -> None:
        if (source := self.chosen_wire) and (tab := self._workspace.tab):
            dialog = ConditionDialog(
                tab, source, tab.document.plan.wire(source), self.overlay_of(tab).breakpoints.get(source, "")
            )
            dialog.chosen.connect(lambda condition: self._set_breakpoint(tab, source, condition))
            dialog.open()

    def clear_breakpoints(self) -> None:
        if tab := self._workspace.tab:
            for source in self.overlay_of(tab).breakpoints:
                self._set_breakpoint(tab, source, None)

    def _set_breakpoint(self, tab: FlowTab, source: Source, condition: str | None) -> None:
        self.overlay_of(tab).set_breakpoint(source, condition)
        self._stepper.watch_from_now()

    def _breakpoints(self) -> dict[Source, str]:
        held = self.overlay_of(tab).breakpoints if (tab := self._runner.tab) else {}
        return {source: text for source, text in held.items() if (source.node, source.port) in self._session.counts}

    def _follow_step(self) -> None:
        entry, hop = self._stepper.entry, self._stepper.hop
        if hop:
            self.banner.say(f"Paused during input {entry:,}, as a row leaves {hop.source}.")
            self._panes.docks.bring_up("History")
        else:
            self.banner.say(
                ""
                if entry is None
                else f"The panes show the moment {f'after input {entry:,}' if entry else 'before any input'}."
            )
        self._light()
        self.changed.emit()

    def _hold_feeds(self) -> None:
        self._paused_feeds |= self._panes.feeds.playing
        self._panes.feeds.pause()

    def _release_feeds(self) -> None:
        feeds, self._paused_feeds, paused = self._panes.feeds, False, self._paused_feeds
        for name in feeds.bound if paused and self._session.accepting else ():
            if (player := feeds.player(name)) and not player.done:
                feeds.start(name)
