"""What is picked on the canvas. The document holds the nodes, which other panes follow; the rest is held here."""

from collections.abc import Iterable

from PySide6.QtCore import QObject, Signal

from headrace_studio.document.document import Document
from headrace_studio.document.wiring import Inlet, wires


class Selection(QObject):
    changed = Signal()

    def __init__(self, document: Document, parent: QObject) -> None:
        super().__init__(parent)
        self.document = document
        self.notes: frozenset[int] = frozenset()
        self.wires: frozenset[Inlet] = frozenset()
        document.changed.connect(self._drop_what_has_gone)
        document.selection_changed.connect(self._follow_document)

    @property
    def nodes(self) -> tuple[str, ...]:
        return self.document.selection

    @property
    def is_empty(self) -> bool:
        return not (self.nodes or self.notes or self.wires)

    def set(self, nodes: Iterable[str] = (), notes: Iterable[int] = (), wires: Iterable[Inlet] = ()) -> None:
        held = frozenset(notes), frozenset(wires)
        self.document.select(nodes)
        self.notes, self.wires = held
        self.changed.emit()

    def pick(self, thing: str | int | Inlet, *, toggle: bool) -> None:
        """A node, a note or a wire. Picking one of several leaves them all picked, so that they drag together."""
        things = [*self.nodes, *self.notes, *self.wires]
        if toggle:
            things = [other for other in things if other != thing] if thing in things else [*things, thing]
        elif thing not in things:
            things = [thing]
        self.set(
            (each for each in things if isinstance(each, str)),
            (each for each in things if isinstance(each, int)),
            (each for each in things if isinstance(each, Inlet)),
        )

    def _follow_document(self) -> None:
        self.notes, self.wires = frozenset(), frozenset()
        self.changed.emit()

    def _drop_what_has_gone(self) -> None:
        self.notes &= frozenset(range(len(self.document.flow.notes)))
        self.wires = self.wires and self.wires & frozenset(dict(wires(self.document.flow)))
        self.changed.emit()
