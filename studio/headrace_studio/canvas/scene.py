"""The picture of a checked flow. Loading, editing and undoing all reach the screen through `show_plan`."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping

from PySide6.QtCore import QLineF, QObject, QPointF, QRectF, Qt, Signal
from PySide6.QtWidgets import QGraphicsItem, QGraphicsScene

from headrace.flow.graph import Flow, Source
from headrace.flow.plan import Plan
from headrace.kernel.program import Status
from headrace_studio import theme
from headrace_studio.canvas.link_item import LinkItem
from headrace_studio.canvas.look import looks
from headrace_studio.canvas.node_item import NodeItem
from headrace_studio.canvas.note_item import NoteItem
from headrace_studio.canvas.wire_item import WireItem
from headrace_studio.document.wiring import Inlet, carried, inlets, outlets, wires

type Port = Source | Inlet


class FlowScene(QGraphicsScene):
    redrawn = Signal()

    def __init__(self, parent: QObject | None = None, *, cached: bool = True) -> None:
        """A scene that is not `cached` paints slower, but as lines rather than pixels."""
        super().__init__(parent)
        self.setItemIndexMethod(self.ItemIndexMethod.NoIndex)
        self.flow = Flow()
        self.nodes: dict[str, NodeItem] = {}
        self.wires: dict[Inlet, WireItem] = {}
        self.links: dict[tuple[str, str], LinkItem] = {}
        self.notes: list[NoteItem] = []
        self._cached = cached
        self._touching: dict[str, list[Inlet]] = {}
        theme.signals.changed.connect(self._recolour)

    def show_plan(self, plan: Plan) -> None:
        self.flow = plan.flow
        self._show_nodes(plan)
        self._show_wires(plan)
        self._show_links()
        self._show_notes()
        self.place({name: QPointF(*at) for name, at in plan.flow.layout.items()})
        self.redrawn.emit()

    def place(self, layout: Mapping[str, QPointF]) -> None:
        """Move boxes, with their wires."""
        for name, at in layout.items():
            self.nodes[name].setPos(at)
        for inlet in {inlet for name in layout for inlet in self._touching.get(name, ())}:
            self.wires[inlet].route(self.port_point(self.wires[inlet].source), self.port_point(inlet))
        for ends, link in self.links.items():
            link.route(*(self.nodes[name].box for name in ends))

    def show_activity(self, counts: Mapping[tuple[str, int], int], statuses: Mapping[str, Status]) -> None:
        for wire in self.wires.values():
            wire.set_count(counts.get((wire.source.node, wire.source.port)))
        for name, node in self.nodes.items():
            node.set_status(statuses[name].text if name in statuses else "")

    def mark(self, names: Collection[str], notes: Collection[int], chosen: Collection[Inlet]) -> None:
        """Show what is selected."""
        wanted = set(names)
        for name, node in self.nodes.items():
            node.setSelected(name in wanted)
            node.setZValue(name in wanted)
        for index, note in enumerate(self.notes):
            note.setSelected(index in notes)
        for inlet, wire in self.wires.items():
            if wire.selected != (inlet in chosen):
                wire.selected = not wire.selected
                wire.restyle()

    def _show_nodes(self, plan: Plan) -> None:
        wanted = looks(plan)
        for name in self.nodes.keys() - wanted.keys():
            self.removeItem(self.nodes.pop(name))
        for name, look in wanted.items():
            if name not in self.nodes:
                self.nodes[name] = self._adopt(NodeItem(look))
            elif look != self.nodes[name].look:
                self.nodes[name].set_look(look)

    def _show_wires(self, plan: Plan) -> None:
        wanted = dict(wires(plan.flow))
        for inlet in self.wires.keys() - wanted.keys():
            self.removeItem(self.wires.pop(inlet))
        self._touching = defaultdict(list)
        for inlet, source in wanted.items():
            if inlet not in self.wires:
                self.wires[inlet] = WireItem(source)
                self.addItem(self.wires[inlet])
            self.wires[inlet].carry(source, carried(plan, source))
            self._touching[inlet.node].append(inlet)
            self._touching[source.node].append(inlet)

    def _show_links(self) -> None:
        nodes = self.flow.nodes
        wanted = {(name, other) for name in nodes for other in nodes[name].operator.links().values() if other in nodes}
        for ends in self.links.keys() - wanted:
            self.removeItem(self.links.pop(ends))
        for ends in wanted - self.links.keys():
            self.links[ends] = LinkItem()
            self.addItem(self.links[ends])

    def _show_notes(self) -> None:
        while len(self.notes) > len(self.flow.notes):
            self.removeItem(self.notes.pop())
        for item, note in zip(self.notes, self.flow.notes, strict=False):
            item.set_note(note)
        self.notes += [self._adopt(NoteItem(note)) for note in self.flow.notes[len(self.notes) :]]

    def _adopt[Item: QGraphicsItem](self, item: Item) -> Item:
        if self._cached:
            item.setCacheMode(QGraphicsItem.CacheMode.DeviceCoordinateCache)
        self.addItem(item)
        return item

    def _recolour(self) -> None:
        for wire in self.wires.values():
            wire.restyle()
        for link in self.links.values():
            link.restyle()
        for item in (*self.nodes.values(), *self.notes):
            item.update()

    # What lies where

    def bounds(self, names: Iterable[str] = ()) -> QRectF:
        """Of the named nodes, or else of everything."""
        found = QRectF()
        for item in [self.nodes[name] for name in names] or (*self.nodes.values(), *self.notes):
            found |= item.sceneBoundingRect()
        return found

    def port_point(self, port: Port) -> QPointF:
        node = self.nodes[port.node]
        return node.pos() + (node.look.inlet if isinstance(port, Inlet) else node.look.outlet)(port.port)

    def node_at(self, point: QPointF) -> NodeItem | None:
        """By its box or its badge."""
        return next((n for n in self._near(NodeItem, point, 1) if n.box.contains(point) or n.badge_holds(point)), None)

    def port_at(self, point: QPointF, reach: float, kinds: tuple[type, ...] = (Source, Inlet)) -> Port | None:
        names = [node.look.name for node in self._near(NodeItem, point, reach)]
        ports: list[Port] = [port for name in names for port in inlets(self.flow, name)]
        ports += [port for name in names for port in outlets(self.flow, name)]
        away = {port: QLineF(point, self.port_point(port)).length() for port in ports if isinstance(port, kinds)}
        return min((port for port in away if away[port] <= reach), key=away.__getitem__, default=None)

    def wire_at(self, point: QPointF, reach: float) -> Inlet | None:
        found = next((wire for wire in self._near(WireItem, point, reach + 9) if wire.passes(point, reach)), None)
        return next(inlet for inlet, wire in self.wires.items() if wire is found) if found else None

    def note_at(self, point: QPointF) -> int | None:
        return next(
            (index for index in reversed(range(len(self.notes))) if self.notes[index].box.contains(point)), None
        )

    def _near[Item: QGraphicsItem](self, kind: type[Item], point: QPointF, reach: float) -> list[Item]:
        area = QRectF(point.x() - reach, point.y() - reach, 2 * reach, 2 * reach)
        found = self.items(area, Qt.ItemSelectionMode.IntersectsItemBoundingRect)
        return [item for item in found if isinstance(item, kind) and item.isEnabled()]
