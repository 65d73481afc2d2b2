"""The panes round the canvas, and how they follow the current document and lead to one another."""

from functools import partial

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QMainWindow

from headrace.values.problems import Problem
from headrace_studio.canvas import commands
from headrace_studio.canvas.canvas import Canvas
from headrace_studio.canvas.palette import Palette
from headrace_studio.charts.pane import ChartPane
from headrace_studio.document.text_document import TextDocument
from headrace_studio.feeds.control import Feeds
from headrace_studio.feeds.pane import FeedsPane
from headrace_studio.panes.application_output import ApplicationOutput
from headrace_studio.panes.errors import ErrorsPane
from headrace_studio.panes.guide import GuidePane
from headrace_studio.panes.manual_input import ManualInput
from headrace_studio.panes.problems import ProblemsPane
from headrace_studio.panes.tables import TablesPane
from headrace_studio.properties.view import PropertiesView
from headrace_studio.replay.panes import ReplayPanes
from headrace_studio.running.session import Session
from headrace_studio.window.docks import Area, Docks, Stack
from headrace_studio.window.flow_tab import FlowTab
from headrace_studio.window.folder_panel import FolderPanel
from headrace_studio.window.inspection import Inspection
from headrace_studio.window.modules import module_file
from headrace_studio.window.workspace import Workspace


class Panes(QObject):
    file_wanted = Signal(object)  # a module's

    def __init__(self, window: QMainWindow, workspace: Workspace, session: Session) -> None:
        super().__init__(window)
        self._workspace, self._session = workspace, session
        self._followed: tuple[object, ...] = ()
        self.palette, self.folder = Palette(), FolderPanel()
        self.properties, self.problems = PropertiesView(), ProblemsPane()
        self.manual_input = ManualInput(session)
        self.output: ApplicationOutput = ApplicationOutput(session)
        self.errors, self.guide = ErrorsPane(session), GuidePane(session, self.manual_input)
        self.chart = ChartPane(session)
        self.feeds: Feeds = Feeds(session)
        self.feeds_pane: FeedsPane = FeedsPane(self.feeds)
        results = {"Application Output": self.output, "Chart": self.chart}
        results |= {"Errors": self.errors, "Problems": self.problems}
        self.tables = results["Tables"] = TablesPane(session)
        self.replay: ReplayPanes = ReplayPanes(session, self.output.table)
        results |= {"Changes": self.replay.changes, "Tests": self.replay.tests}
        beside = {"Properties": self.properties, "Guide": self.guide}
        beside |= {"Explain": self.replay.explain, "History": self.replay.history}
        stacks = (
            Stack(Area.LeftDockWidgetArea, 0.11, 184, {"Palette": self.palette, "Files": self.folder}),
            Stack(Area.RightDockWidgetArea, 0.24, 344, beside),
            Stack(Area.BottomDockWidgetArea, 0.18, 272, {"Manual Input": self.manual_input, "Feeds": self.feeds_pane}),
            Stack(Area.BottomDockWidgetArea, 0.58, 656, results),
        )
        self.docks: Docks = Docks(window, stacks)
        self.errors.count_changed.connect(partial(self.docks.show_count, "Errors"))
        self.problems.count_changed.connect(partial(self.docks.show_count, "Problems"))
        self.problems.chosen.connect(self.go_to_problem)
        self.errors.node_chosen.connect(self._go_to)
        operators = self.palette.operators
        operators.carried.connect(lambda operator, at: self._canvas.carry(operator, at))
        operators.put_down.connect(lambda at: self._canvas.put_down(at))
        operators.chosen.connect(lambda operator: commands.add(self._canvas, operator))
        self.guide.play_requested.connect(self.feeds.play_all)
        self.feeds.began.connect(partial(self.docks.bring_up, "Feeds"))
        session.started.connect(self._follow_run)
        workspace.opened.connect(self._listen_to)
        workspace.changed.connect(self._follow_workspace)

    @property
    def _canvas(self) -> Canvas:
        assert self._workspace.tab, "the panes are away while no document is current"
        return self._workspace.tab.canvas

    @property
    def inspection(self) -> Inspection:
        """Of the current tab."""
        assert self._workspace.tab
        return self.inspection_of(self._workspace.tab)

    def inspection_of(self, tab: FlowTab) -> Inspection:
        return tab.findChildren(Inspection, options=Qt.FindChildOption.FindDirectChildrenOnly)[0]

    def bring_up_for_run(self, results: str) -> None:
        """A chart or the feeds, if they are being looked at, stay in view."""
        if self.chart.visibleRegion().isEmpty():
            self.docks.bring_up(results)
        if self.feeds_pane.visibleRegion().isEmpty():
            self.docks.bring_up("Manual Input", focus=True)

    def go_to_problem(self, problem: Problem) -> None:
        self._go_to(problem.node)
        if self._workspace.tab and (page := self._workspace.tab.page):
            page.editor.go_to(problem)
            return
        self.docks.bring_up("Properties")
        if problem.setting[:1] == ("from",):  # a fault in the wires is mended on the canvas
            self._canvas.setFocus()
        else:
            self.properties.reveal(problem.node, problem.setting, problem.span)

    def _go_to(self, name: str) -> None:
        self.inspection.hide_plan()
        if name in self._canvas.document.flow.nodes:
            self._canvas.go_to(name)

    def _edit(self, name: str) -> None:
        if (tab := self._workspace.tab) and (path := module_file(tab, name)):
            self.file_wanted.emit(path)
            return
        self.docks.bring_up("Properties", focus=True)
        self.properties.reveal(name)

    def _listen_to(self, tab: FlowTab) -> None:
        Inspection(tab, self._session).turned.connect(self._make_room)
        if tab.page:
            return
        tab.canvas.edit_requested.connect(self._edit)
        tab.canvas.problem_chosen.connect(self.go_to_problem)
        tab.document.selection_changed.connect(self._show_properties)

    def _show_properties(self) -> None:
        tab = self._workspace.tab
        if tab and len(tab.document.selection) == 1:
            self.docks.by_title["Properties"].raise_()

    def _follow_workspace(self) -> None:
        document = self._workspace.tab.document if self._workspace.tab else None
        if (now := (document, document and document.path)) == self._followed:
            return
        self._followed = now
        is_text = isinstance(document, TextDocument)
        self.docks.set_aside(())
        self.docks.set_away(document is None)
        for pane in self.properties, self.problems, self.manual_input, self.guide:
            pane.set_document(None if is_text and pane is self.properties else document)
        self.feeds.set_document(document)
        self.output.record.set_document(document)
        if document and document.path:
            self.folder.follow(document.path)
        if document:
            self.docks.by_title["Guide" if self.guide.guide and not document.selection else "Properties"].raise_()
            self._make_room()

    def _follow_run(self) -> None:
        for tab in self._workspace.tabs:
            self.inspection_of(tab).inspector.follow_run(ours=tab is self._workspace.tab)

    def _make_room(self) -> None:
        self.docks.set_aside(())
        if self.inspection.shows_plan:
            self.docks.set_aside(["Palette", "Files", "Properties", "Guide", "Explain", "History"])
        elif isinstance(self._canvas.document, TextDocument):
            self.docks.set_aside(
                ["Palette", "Files", "Properties", *([] if self.guide.guide else ["Guide", "Explain", "History"])]
            )
