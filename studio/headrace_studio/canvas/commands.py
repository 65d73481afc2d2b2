"""What the menus and keys do to a canvas. Each is one undo step."""

from functools import partial

from PySide6.QtCore import QPointF
from PySide6.QtGui import QGuiApplication, QIcon

from headrace.flow.file import format_flow, parse_flow
from headrace.flow.graph import Flow, Position, Source
from headrace.flow.layout import snapped, tidy
from headrace.operators.operator import Operator
from headrace.values.problems import HeadraceError, plural
from headrace_studio.canvas.canvas import Canvas
from headrace_studio.canvas.inline import rename_node, write_note
from headrace_studio.canvas.moving import centred_on, described
from headrace_studio.canvas.quick_add import add_node, offer_operators
from headrace_studio.canvas.search_box import Option, SearchBox
from headrace_studio.document import arranging, wiring
from headrace_studio.document.fragments import fragment, merged, origin
from headrace_studio.theme import icon


def _next_place(canvas: Canvas) -> tuple[Position, Source | None]:
    """After the selected node and wired to it, or else where the pointer is."""
    flow = canvas.document.flow
    if feeder := canvas.feeder(canvas.selection.nodes):
        return (wiring.after(flow, feeder.node), flow.layout[feeder.node][1]), feeder
    return centred_on(canvas.spot()), None


def quick_add(canvas: Canvas) -> None:
    if len(canvas.selection.wires) == 1:
        (inlet,) = canvas.selection.wires
        middle = canvas.diagram.wires[inlet].path().pointAtPercent(0.5)
        offer_operators(canvas, canvas.document, centred_on(middle), into=inlet)
    else:
        offer_operators(canvas, canvas.document, *_next_place(canvas), only_fitting=False)


def add(canvas: Canvas, operator: Operator) -> None:
    canvas.bring_into_view(add_node(canvas.document, operator, *_next_place(canvas)))
    canvas.setFocus()


def add_note(canvas: Canvas) -> None:
    flow = canvas.document.flow
    write_note(canvas, canvas.document, len(flow.notes), arranging.new_note(flow, centred_on(canvas.spot())))


def edit(canvas: Canvas) -> None:
    if canvas.selection.nodes:
        canvas.edit_requested.emit(canvas.selection.nodes[-1])
    elif canvas.selection.notes:
        index = min(canvas.selection.notes)
        write_note(canvas, canvas.document, index, canvas.document.flow.notes[index])
    elif canvas.selection.wires:
        canvas.wire_chosen.emit(next(iter(canvas.selection.wires)))


def rename(canvas: Canvas) -> None:
    rename_node(canvas, canvas.document, canvas.selection.nodes[0])


def delete(canvas: Canvas, *, heal: bool = False, verb: str = "Delete") -> None:
    selection, flow = canvas.selection, canvas.document.flow
    label = f"{verb} {described(selection)}"
    for inlet in selection.wires:
        flow = wiring.connected(flow, None, inlet)
    flow = wiring.healed(flow, selection.nodes) if heal else flow.without(selection.nodes)
    canvas.document.edit(label, arranging.without_notes(flow, selection.notes), select=())
    selection.set()


def toggle_disabled(canvas: Canvas) -> None:
    flow, names = canvas.document.flow, canvas.selection.nodes
    disable = not all(flow.nodes[name].disabled for name in names)
    label = f"{'Disable' if disable else 'Enable'} {described(canvas.selection)}"
    canvas.document.edit(label, wiring.with_disabled(flow, names, disable))


def select_all(canvas: Canvas) -> None:
    canvas.selection.set(canvas.document.flow.nodes, range(len(canvas.document.flow.notes)))


def select_wire(canvas: Canvas) -> None:
    """The keyboard's way to a wire: one of those at the selected nodes, or else any."""
    names, all_wires = canvas.selection.nodes, list(wiring.wires(canvas.document.flow))

    def choose(inlet: wiring.Inlet) -> None:
        canvas.selection.set(wires=[inlet])
        canvas.wire_chosen.emit(inlet)

    near = [(inlet, source) for inlet, source in all_wires if inlet.node in names or source.node in names]
    options = [Option(f"{source} → {inlet.node}", partial(choose, inlet)) for inlet, source in near or all_wires]
    SearchBox(canvas, "Select a wire", options)


def wire_to(canvas: Canvas) -> None:
    """The keyboard's way to draw a wire."""
    document, name = canvas.document, canvas.selection.nodes[0]
    options = []
    for source in wiring.outlets(document.flow, name):
        for target, refusal in wiring.refusals_from(document.plan, source).items():
            if not refusal and (inlet := wiring.free_inlet(document.flow, target)):
                wire = partial(_connect, canvas, source, inlet)
                options.append(Option(target, wire, _icon_of(document.flow, target), f"from {source}"))
    if options:
        SearchBox(canvas, f"Wire {name} to", options)
    else:
        canvas.said.emit(f"No node has a free input that {name} could feed")


def _connect(canvas: Canvas, source: Source, inlet: wiring.Inlet) -> None:
    canvas.document.edit(f"Wire {source} to {inlet.node}", wiring.connected(canvas.document.flow, source, inlet))


def find(canvas: Canvas) -> None:
    def go(name: str) -> None:
        canvas.go_to(name)
        canvas.zoom_to(max(canvas.zoom, 1))
        canvas.centerOn(canvas.diagram.bounds([name]).center())
        canvas.setFocus()

    flow = canvas.document.flow
    options = [
        Option(name, partial(go, name), _icon_of(flow, name), title, node.operator.summary(), [title])
        for name, node in flow.nodes.items()
        if (title := node.operator.entry.title)
    ]
    SearchBox(canvas, "Find a node by name", options)


def _icon_of(flow: Flow, name: str) -> QIcon:
    entry = flow.nodes[name].operator.entry
    return icon(entry.icon, entry.category)


def _selected_part(canvas: Canvas) -> Flow:
    return fragment(canvas.document.flow, canvas.selection.nodes, canvas.selection.notes)


def copy(canvas: Canvas) -> None:
    QGuiApplication.clipboard().setText(format_flow(_selected_part(canvas)))


def cut(canvas: Canvas) -> None:
    copy(canvas)
    delete(canvas, verb="Cut")


def paste(canvas: Canvas) -> None:
    try:
        _insert(canvas, "Paste", parse_flow(QGuiApplication.clipboard().text()), canvas.spot())
    except HeadraceError as error:
        canvas.said.emit(f"Nothing was pasted: {error}")


def duplicate(canvas: Canvas) -> None:
    part = _selected_part(canvas)
    _insert(canvas, "Duplicate", part, QPointF(*origin(part)) + QPointF(32, 32))


def _insert(canvas: Canvas, verb: str, part: Flow, at: QPointF) -> None:
    before = canvas.document.flow
    flow, names = merged(before, part, snapped(at.x(), at.y()))
    canvas.document.edit(f"{verb} {plural(len(names), 'Node') if names else 'Note'}", flow, select=names)
    canvas.selection.set(names, range(len(before.notes), len(flow.notes)))
    if names:
        canvas.bring_into_view(names[0])


def tidy_up(canvas: Canvas) -> None:
    """The selected nodes if there are several, or else all."""
    names = canvas.selection.nodes if len(canvas.selection.nodes) > 1 else ()
    canvas.document.edit("Tidy", tidy(canvas.document.flow, names))
    if not names:
        canvas.fit()


def align(canvas: Canvas, axis: arranging.Axis, side: float) -> None:
    canvas.document.edit("Align", arranging.aligned(canvas.document.flow, canvas.selection.nodes, axis, side))


def distribute(canvas: Canvas, axis: arranging.Axis) -> None:
    canvas.document.edit("Distribute", arranging.distributed(canvas.document.flow, canvas.selection.nodes, axis))
