"""Every action, declared once. The menus, the toolbar, the keys and the command box all come from here."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from headrace.hosts.durable.keeping import table_nodes
from headrace.samples import Sample
from headrace_studio import theme
from headrace_studio.canvas import commands as on
from headrace_studio.canvas.canvas import Canvas
from headrace_studio.canvas.diagram import DiagramView
from headrace_studio.canvas.pictures import export_png, export_svg
from headrace_studio.document.arranging import ACROSS, DOWN
from headrace_studio.text.page import TextPage
from headrace_studio.widgets.basics import literal
from headrace_studio.window.modules import extract_module, open_module, selected_module
from headrace_studio.window.starting import ask_to_attach

if TYPE_CHECKING:
    from headrace_studio.window.main_window import MainWindow

type Test = Callable[[MainWindow], object]


@dataclass(frozen=True)
class Command:
    text: str
    run: Callable[[MainWindow], object]
    keys: str = ""  # several are separated by "; "
    icon: str = ""
    when: Test = lambda _: True
    checked: Test | None = None
    canvas_keys: bool = False  # its keys work only while the canvas has the focus, as others use them too


@dataclass(frozen=True)
class Menu:
    text: str
    entries: tuple[Command | Menu | str | None, ...]  # None separates; a name stands for actions made elsewhere


def _editing(window: MainWindow) -> bool:
    return window.workspace.tab is not None


def _can_extract(window: MainWindow) -> object:
    return _editing(window) and window.tab.canvas.editable and window.tab.canvas.selection.nodes


def _has_tables(window: MainWindow) -> bool:
    return _editing(window) and bool(table_nodes(window.tab.document.plan))


def _monitorable(window: MainWindow) -> object:
    return _editing(window) and window.panes.inspection.component


def _record(window: MainWindow) -> None:
    window.panes.docks.bring_up("Application Output")
    window.panes.output.record.offer()


def _nodes(least: int) -> Callable[[Canvas], bool]:
    return lambda canvas: len(canvas.selection.nodes) >= least


def _one_node(canvas: Canvas) -> bool:
    return len(canvas.selection.nodes) == 1


def _anything(canvas: Canvas) -> bool:
    return not canvas.selection.is_empty


def _copyable(canvas: Canvas) -> bool:
    return bool(canvas.selection.nodes or canvas.selection.notes)


def _has_nodes(canvas: Canvas) -> bool:
    return bool(canvas.document.flow.nodes)


def _canvas(
    text: str,
    run: Callable[[Canvas], object],
    keys: str = "",
    icon: str = "",
    when: Callable[[Canvas], object] = lambda _: True,
    *,
    anywhere: bool = False,
) -> Command:
    def applies(window: MainWindow) -> object:
        in_view = _editing(window) and not window.panes.inspection.shows_plan
        return in_view and (anywhere or window.tab.canvas.editable) and when(window.tab.canvas)

    return Command(text, lambda w: run(w.tab.canvas), keys, icon, applies, None, not anywhere)


def _view(text: str, run: Callable[[DiagramView], object], keys: str, icon: str = "") -> Command:
    return Command(text, lambda w: run(w.panes.inspection.view), keys, icon, _editing)


def _text(text: str, run: Callable[[TextPage], object], keys: str) -> Command:
    return Command(text, lambda w: w.tab.page and run(w.tab.page), keys, when=_registers)


def _registers(window: MainWindow) -> object:
    return _editing(window) and window.tab.page and window.tab.page.registers


def _recorded(window: MainWindow) -> object:
    return _editing(window) and window.session.history


def _history_line(window: MainWindow) -> object:
    return window.panes.replay.history.table.selected_row()


def _one_wire(window: MainWindow) -> object:
    return window.replaying.chosen_wire


def _align(text: str, icon: str, run: Callable[[Canvas], object], least: int = 2) -> Command:
    return _canvas(text, run, "", icon, _nodes(least))


def _theme(text: str, mode: theme.Mode) -> Command:
    return Command(text, lambda w: w.choose_theme(mode), checked=lambda _: theme.signals.mode == mode)


def load_sample(sample: Sample) -> Command:
    return Command(literal(sample.title), lambda w: w.load_sample(sample))


def go_to_pane(title: str, number: int) -> Command:
    keys = f"Alt+{number}" if number <= 9 else ""
    return Command(f"Go to {title}", lambda w: w.panes.docks.bring_up(title, focus=True), keys, when=_editing)


def toggle_pane(title: str) -> Command:
    return Command(
        f"{title} Pane",
        lambda w: w.panes.docks.by_title[title].toggleViewAction().trigger(),
        when=_editing,
        checked=lambda w: not w.panes.docks.by_title[title].isHidden(),
    )


FILE = (
    Command("New", lambda w: w.filing.new(), "Ctrl+N", "file-plus-outline"),
    Command("New CQL", lambda w: w.filing.new_text(".cql"), icon="file-code-outline"),
    Command("New Siddhi", lambda w: w.filing.new_text(".siddhi"), icon="file-code-outline"),
    Command("Open…", lambda w: w.filing.ask_to_open(), "Ctrl+O", "folder-open-outline"),
    Menu("Open Recent", ("recent files",)),
    Menu("Load Sample", (Command("Sample Gallery…", lambda w: w.show_gallery(), "Ctrl+L"), None, "samples")),
    None,
    Command("Save", lambda w: w.filing.save(w.tab), "Ctrl+S", "content-save-outline", _editing),
    Command("Save As…", lambda w: w.filing.save_as(w.tab), "Ctrl+Shift+S", when=_editing),
    Command("Export as PNG…", lambda w: w.filing.export(w.tab.document, ".png", export_png), when=_editing),
    Command("Export as SVG…", lambda w: w.filing.export(w.tab.document, ".svg", export_svg), when=_editing),
    None,
    Command("Close Tab", lambda w: w.filing.close(w.workspace.currentWidget()), "Ctrl+W"),
    Command("Quit", lambda w: w.close(), "Ctrl+Q"),
)
EDIT = (
    "history",
    None,
    _canvas("Cut", on.cut, "Ctrl+X", "content-cut", _copyable),
    _canvas("Copy", on.copy, "Ctrl+C", "content-copy", _copyable),
    _canvas("Paste", on.paste, "Ctrl+V", "content-paste"),
    _canvas("Duplicate", on.duplicate, "Ctrl+D", "content-duplicate", _copyable),
    Command("Extract Module…", extract_module, "Ctrl+Shift+M", "package-variant-closed", _can_extract),
    Command("Open Module", open_module, when=selected_module),
    _canvas("Delete", on.delete, "Del; Backspace", "trash-can-outline", _anything),
    _canvas("Delete and Rejoin", partial(on.delete, heal=True), "Ctrl+Del; Ctrl+Backspace", when=_nodes(1)),
    None,
    _canvas("Select All", on.select_all, "Ctrl+A"),
    _canvas("Select Wire…", on.select_wire, "Shift+W", when=lambda canvas: canvas.diagram.wires),
    _canvas("Find Node…", on.find, "Ctrl+F", "magnify", _has_nodes, anywhere=True),
)
ALIGN = (
    _align("Align Left", "align-horizontal-left", partial(on.align, axis=ACROSS, side=0)),
    _align("Align Centres", "align-horizontal-center", partial(on.align, axis=ACROSS, side=0.5)),
    _align("Align Right", "align-horizontal-right", partial(on.align, axis=ACROSS, side=1)),
    None,
    _align("Align Top", "align-vertical-top", partial(on.align, axis=DOWN, side=0)),
    _align("Align Middles", "align-vertical-center", partial(on.align, axis=DOWN, side=0.5)),
    _align("Align Bottom", "align-vertical-bottom", partial(on.align, axis=DOWN, side=1)),
    None,
    _align("Distribute Across", "distribute-horizontal-center", partial(on.distribute, axis=ACROSS), 3),
    _align("Distribute Down", "distribute-vertical-center", partial(on.distribute, axis=DOWN), 3),
)
FLOW = (
    _canvas("Add Node…", on.quick_add, "Tab", "plus-box-outline"),
    _canvas("Add Note", on.add_note, "N", "note-plus-outline"),
    None,
    _canvas("Edit Selection", on.edit, "Return; Enter", "pencil-outline", _anything),
    _canvas("Rename", on.rename, "F2", when=_one_node),
    _canvas("Wire To…", on.wire_to, "W", "ray-start-arrow", _one_node),
    _canvas("Disable or Enable", on.toggle_disabled, "D", "power", _nodes(1)),
    None,
    _canvas("Tidy", on.tidy_up, "Ctrl+T", "auto-fix", lambda c: c.editable and _has_nodes(c), anywhere=True),
    Menu("Align", ALIGN),
    None,
    _text("Register Stream…", lambda page: page.registered.register_stream(), "Ctrl+Shift+R"),
    _text("Register Query…", lambda page: page.registered.register_query(), "Ctrl+Shift+E"),
    Command("Convert to Flow", lambda w: w.filing.convert(w.tab), when=lambda w: _editing(w) and w.tab.page),
)
RUN = (
    Command("Run", lambda w: w.runner.run(), "F5; Ctrl+R", "play", lambda w: w.runner.can_run),
    Command("Stop", lambda w: w.session.stop(), "F9", "stop", lambda w: w.session.running),
    Command("Run from a Fresh Start…", lambda w: w.runner.run(fresh=True), icon="restart", when=_has_tables),
    Command("Attach to Server…", ask_to_attach, icon="lan-connect"),
    None,
    Command(
        "Bind a Feed…", lambda w: w.panes.feeds_pane.ask_to_bind(), "Ctrl+B", "link", lambda w: w.panes.feeds.inputs
    ),
    Command("Play Feeds", lambda w: w.panes.feeds.play_all(), "F7", "playlist-play", lambda w: w.panes.feeds.bound),
    Command("Pause Feeds", lambda w: w.panes.feeds.pause(), "Shift+F7", "pause", lambda w: w.panes.feeds.playing),
    Command("Step Feeds", lambda w: w.panes.feeds.step_next(), "F8", "step-forward", lambda w: w.panes.feeds.bound),
    Command("Record an Output…", _record, icon="record-circle-outline", when=lambda w: w.panes.output.record.outputs),
    None,
    Command("Generate Plan", lambda w: w.panes.inspection.show_plan(), "Ctrl+G", "sitemap-outline", _editing),
    Command(
        "Monitor…", lambda w: w.panes.inspection.ask_to_monitor(), "Ctrl+M", "chart-timeline-variant", _monitorable
    ),
    None,
    "clock",
)
INSPECT = (
    Command(
        "Window Timeline",
        lambda w: w.replaying.toggle_timeline(),
        "Ctrl+Shift+T",
        when=lambda w: w.replaying.windowed_node or w.replaying.shows_timeline,
        checked=lambda w: w.replaying.shows_timeline,
    ),
    None,
    Command("Step Forward", lambda w: w.panes.replay.stepper.forward(), "F10", "step-forward", _recorded),
    Command("Step Back", lambda w: w.panes.replay.stepper.back(), "Shift+F11", "step-backward", _recorded),
    Command("Continue", lambda w: w.panes.replay.stepper.carry_on(), "F11", "play-pause", lambda w: w.session.past),
    Command("Back to Now", lambda w: w.panes.replay.stepper.come_back(), "F12", "page-last", lambda w: w.session.past),
    None,
    Command("Toggle Breakpoint", lambda w: w.replaying.toggle_breakpoint(), "Ctrl+F8", "record-circle", _one_wire),
    Command("Breakpoint Condition…", lambda w: w.replaying.ask_for_condition(), when=_one_wire),
    Command("Clear Breakpoints", lambda w: w.replaying.clear_breakpoints(), when=_editing),
    None,
    Command("Resend Tuples", lambda w: w.panes.replay.history.resend(), icon="send-outline", when=_history_line),
    Command("Edit Tuple…", lambda w: w.panes.replay.history.ask_to_edit(), icon="pencil-outline", when=_history_line),
    Command("Delete from History", lambda w: w.panes.replay.history.delete(), when=_history_line),
    Command("Step Through Tuple", lambda w: w.panes.replay.history.step_through(), when=_history_line),
    Command("Replay the Run", lambda w: w.panes.replay.history.replay(), icon="replay", when=_recorded),
    Command("Clear History", lambda w: w.panes.replay.history.clear(), icon="broom", when=_recorded),
    Command("Save as Events…", lambda w: w.panes.replay.history.ask_to_save(), icon="tray-arrow-down", when=_recorded),
    None,
    Command("Save as Test…", lambda w: w.panes.replay.save_test(), icon="flask-outline", when=_recorded),
    Command("Run Tests", lambda w: w.panes.replay.run_tests(), "Ctrl+F5", when=_editing),
)
VIEW = (
    Command("Command Box…", lambda w: w.menus.show_command_box(), "Ctrl+K; Ctrl+Shift+P", "console-line"),
    None,
    _view("Zoom In", lambda view: view.zoom_to(view.zoom * 1.25), "Ctrl++; Ctrl+=", "magnify-plus-outline"),
    _view("Zoom Out", lambda view: view.zoom_to(view.zoom / 1.25), "Ctrl+-", "magnify-minus-outline"),
    _view("Actual Size", lambda view: view.zoom_to(1), "Ctrl+0"),
    _view("Fit to Window", DiagramView.fit, "Ctrl+1", "fit-to-screen-outline"),
    Command("Overview Map", lambda w: w.toggle_overview(), checked=lambda w: w.shows_overview),
    None,
    Menu("Go To", (_canvas("Go to Canvas", Canvas.setFocus, "F6; Alt+0", anywhere=True), "panes")),
    Menu("Show or Hide", ("pane toggles",)),
    Command("Reset Layout", lambda w: w.panes.docks.reset(), when=_editing),
    None,
    Command("Next Tab", lambda w: w.workspace.step(1), "Ctrl+PgDown; Ctrl+Tab"),
    Command("Previous Tab", lambda w: w.workspace.step(-1), "Ctrl+PgUp; Ctrl+Shift+Tab"),
    Menu("Theme", (_theme("Follow the System", "system"), _theme("Light", "light"), _theme("Dark", "dark"))),
)
HELP = (
    Command("Welcome Page", lambda w: w.workspace.show_welcome(), icon="home-outline"),
    Command("About Headrace", lambda w: w.show_about()),
)
MENUS = (
    Menu("&File", FILE),
    Menu("&Edit", EDIT),
    Menu("F&low", FLOW),
    Menu("&Run", RUN),
    Menu("&Inspect", INSPECT),
    Menu("&View", VIEW),
    Menu("&Help", HELP),
)

TOOLBAR = ("New", "Open…", "Save", None, "Undo", "Redo", None, "Add Node…", "Add Note", "Tidy", "Fit to Window", None)
ON_SELECTION = (
    *("Edit Selection", "Rename", "Wire To…", "Disable or Enable", "Monitor…", None),
    *("Extract Module…", "Open Module", None),
    *("Toggle Breakpoint", "Breakpoint Condition…", None),
    *("Cut", "Copy", "Duplicate", None, "Delete", "Delete and Rejoin", None, "Add Node…", "Tidy", "Align"),
)
ON_NOTHING = ("Add Node…", "Add Note", "Paste", None, "Select All", "Find Node…", None, "Tidy", "Fit to Window")
