"""On a canvas: the path of a row, lit up, and the breakpoints."""

from collections.abc import Collection

from PySide6.QtCore import QObject, QPointF, Qt
from PySide6.QtGui import QBrush, QPainterPath, QPen
from PySide6.QtWidgets import QGraphicsPathItem

from headrace.flow.graph import Source
from headrace_studio import theme
from headrace_studio.canvas.scene import FlowScene

_DOT = 6


class Overlay(QObject):
    def __init__(self, diagram: FlowScene, parent: QObject) -> None:
        super().__init__(parent)
        self.breakpoints: dict[Source, str] = {}  # each with its condition
        self.lit: list[tuple[Source, str]] = []  # wires, by their source and their reader
        self._diagram = diagram
        self._sources: Collection[Source] = ()
        self._readers: Collection[str] | None = None
        self._glow, self._dots = QGraphicsPathItem(), QGraphicsPathItem()
        for item, depth in (self._glow, -2), (self._dots, 2):
            item.setZValue(depth)
            diagram.addItem(item)
        diagram.redrawn.connect(self._redraw)
        theme.signals.changed.connect(self._redraw)

    def light(self, sources: Collection[Source] = (), readers: Collection[str] | None = None) -> None:
        """The wires from those ports to those nodes, or to any. What lies within a module lights the module's."""
        self._sources = {Source(s.node.partition(".")[0], 0) if "." in s.node else s for s in sources}
        self._readers = None if readers is None else {name.partition(".")[0] for name in readers}
        self._redraw()

    def set_breakpoint(self, source: Source, condition: str | None) -> None:
        """None takes it away."""
        self.breakpoints = {s: text for s, text in {**self.breakpoints, source: condition}.items() if text is not None}
        self._redraw()

    def _redraw(self) -> None:
        glow, dots, self.lit = QPainterPath(), QPainterPath(), []
        for inlet, wire in self._diagram.wires.items():
            carries = wire.source in self._sources or Source(wire.source.node, 0) in self._sources
            if carries and (self._readers is None or inlet.node in self._readers):
                self.lit.append((wire.source, inlet.node))
                glow.addPath(wire.path())
            if (condition := self.breakpoints.get(wire.source)) is not None:
                middle = wire.path().pointAtPercent(0.17)
                dots.addEllipse(middle, _DOT, _DOT)
                if condition:  # a ring
                    dots.addEllipse(QPointF(middle), _DOT / 3, _DOT / 3)
        for name in {name for source, reader in self.lit for name in (source.node, reader)}:
            node = self._diagram.nodes[name]
            glow.addPath(node.outline.translated(node.pos()))
        colours = theme.colours()
        self._glow.setPath(glow)
        self._glow.setPen(QPen(theme.faded(colours.select, 0.38), 9, c=Qt.PenCapStyle.FlatCap))
        self._dots.setPath(dots)
        self._dots.setPen(QPen(colours.canvas, 1))
        self._dots.setBrush(QBrush(colours.error))
