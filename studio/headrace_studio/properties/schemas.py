"""The fields that enter and leave a node."""

from collections.abc import Sequence

from PySide6.QtWidgets import QFrame, QWidget

from headrace.values.problems import plural, shorten
from headrace.values.wires import Wire
from headrace_studio.theme import plain_tip
from headrace_studio.widgets.basics import ElidedLabel, column, discard, label, row

_MOST_FIELDS = 200


class Schemas(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("schemas")
        self.setAccessibleName("Schemas in and out")
        self._box = column(on=self)
        self._cards: list[QWidget] = []
        self._shown: object = None

    def show_wires(self, inputs: Sequence[Wire] | str, outputs: Sequence[Wire] | str, labels: Sequence[str]) -> None:
        """In place of the wires of either side, the reason why they are unknown."""
        if (wanted := repr((inputs, outputs, labels))) == self._shown:
            return
        self._shown = wanted
        for card in self._cards:
            discard(card)
        numbers = [str(port) for port in range(1, len(inputs) + 1)]
        self._cards = [*_cards("In", inputs, numbers), *_cards("Out", outputs, labels)]
        for card in self._cards:
            self._box.addWidget(card)
            card.show()


def _cards(side: str, wires: Sequence[Wire] | str, labels: Sequence[str]) -> list[QFrame]:
    if isinstance(wires, str):
        return [_card(f"Schema {side.lower()}", "", [label(wires, "muted", wrap=True)])]
    ports: dict[str, tuple[Wire, list[str]]] = {}  # those with the same schema share a card
    for wire, port in zip(wires, labels, strict=True):
        ports.setdefault(repr(wire), (wire, []))[1].append(port)
    return [
        _card(
            f"Schema {side.lower()}" + f" ({', '.join(names)})" * (len(wires) > 1 and all(names)),
            wire.kind,
            _lines(wire),
        )
        for wire, names in ports.values()
    ]


def _lines(wire: Wire) -> list[QWidget]:
    lines: list[QWidget] = []
    for name, type_ in list(wire.schema.items())[:_MOST_FIELDS]:
        lines.append(QWidget())
        row(ElidedLabel(name), None, label(shorten(str(type_), 28), "muted"), on=lines[-1])
        lines[-1].setToolTip(plain_tip(str(type_)) if type_.is_composite else "")
    if len(wire.schema) > _MOST_FIELDS:
        lines.append(label(f"and {plural(len(wire.schema) - _MOST_FIELDS, 'more field')}", "muted"))
    return lines


def _card(title: str, kind: str, lines: Sequence[QWidget]) -> QFrame:
    card = QFrame()
    card.setProperty("role", "card")
    column(row(ElidedLabel(title, "heading"), None, label(kind, "muted")), *lines, on=card, margin=8, spacing=2)
    return card
