"""The fields that enter and leave a node."""

from collections.abc import Sequence

from PySide6.QtWidgets import QFrame, QWidget

from headrace.values.problems import plural, shorten
from headrace.values.types import Type
from headrace.values.wires import Wire
from headrace_studio.theme import plain_tip
from headrace_studio.widgets.basics import ElidedLabel, column, keep_as_many, label, row, say

_MOST_FIELDS = 200


class Line(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._name, self._type = ElidedLabel(), label(role="muted")
        self._shown: object = None
        row(self._name, None, self._type, on=self)

    def show_field(self, name: str, type_: Type) -> None:
        if (name, type_) != self._shown:
            self._shown = name, type_
            self._name.setText(name)
            self._type.setText(shorten(str(type_), 28))
            self.setToolTip(plain_tip(str(type_)) if type_.is_composite else "")


class Card(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self._title, self._kind = ElidedLabel(role="heading"), label(role="muted")
        self._remark = label(role="muted", wrap=True)
        self._list = column(spacing=2)
        self._lines: list[Line] = []
        column(row(self._title, None, self._kind), self._list, self._remark, on=self, margin=8, spacing=2)

    def show_wire(self, title: str, wire: Wire | str) -> None:
        self._title.setText(title)
        self._kind.setText("" if isinstance(wire, str) else wire.kind)
        fields = [] if isinstance(wire, str) else list(wire.schema.items())
        keep_as_many(self._lines, min(len(fields), _MOST_FIELDS), Line, self._list)
        for line, field in zip(self._lines, fields, strict=False):
            line.show_field(*field)
        more = f"and {plural(len(fields) - _MOST_FIELDS, 'more field')}" if len(fields) > _MOST_FIELDS else ""
        say(self._remark, wire if isinstance(wire, str) else more)


class Schemas(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("schemas")
        self.setAccessibleName("Schemas in and out")
        self._box = column(on=self)
        self._cards: list[Card] = []

    def show_wires(self, inputs: Sequence[Wire] | str, outputs: Sequence[Wire] | str, labels: Sequence[str]) -> None:
        """In place of the wires of either side, the reason why they are unknown."""
        numbers = [str(port) for port in range(1, len(inputs) + 1)]
        titled = [*_titled("Schema in", inputs, numbers), *_titled("Schema out", outputs, labels)]
        keep_as_many(self._cards, len(titled), Card, self._box)
        for card, (title, wire) in zip(self._cards, titled, strict=True):
            card.show_wire(title, wire)


def _titled(title: str, wires: Sequence[Wire] | str, labels: Sequence[str]) -> list[tuple[str, Wire | str]]:
    if isinstance(wires, str):
        return [(title, wires)]
    ports: dict[str, tuple[Wire, list[str]]] = {}  # those with the same schema share a card
    for wire, port in zip(wires, labels, strict=True):
        ports.setdefault(repr(wire), (wire, []))[1].append(port)
    return [
        (title + f" ({', '.join(names)})" * (len(wires) > 1 and all(names)), wire) for wire, names in ports.values()
    ]
