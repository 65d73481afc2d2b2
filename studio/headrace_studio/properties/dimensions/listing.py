"""The Dimensions tab: a card for each, and a dialog to edit it."""

from collections.abc import Mapping
from itertools import count

from PySide6.QtCore import Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QFrame

from headrace.operators.aggregate import Dimension
from headrace.operators.settings import with_value
from headrace.values.problems import SettingPath, Span
from headrace_studio.properties.dimensions.dialog import DimensionDialog
from headrace_studio.properties.dimensions.wording import sentence
from headrace_studio.properties.editors import Editor
from headrace_studio.properties.renaming import dimension_renaming
from headrace_studio.properties.subject import Change, Place
from headrace_studio.widgets.basics import (
    ElidedLabel,
    button,
    capitalised,
    column,
    discard,
    label,
    row,
    say,
    tab_before,
    tool,
)


class Card(QFrame):
    def __init__(self, listing: DimensionsEditor, place: Place) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self._place = place
        self._title, self._type = ElidedLabel(role="heading"), label(role="muted")
        self._sentence, self._message = label(wrap=True), label(role="error", wrap=True)
        self.edit_button = tool("pencil-outline", "Edit dimension", lambda: listing.edit(str(place.path[-1])))
        self.remove_button = tool("delete-outline", "Remove dimension", lambda: listing.remove(str(place.path[-1])))
        head = row(self._title, self._type, None, self.edit_button, self.remove_button, spacing=4)
        column(head, self._sentence, self._message, on=self, spacing=0).setContentsMargins(9, 4, 4, 8)

    def refresh(self) -> None:
        dimension, problem = self._place.value, self._place.problem(within=True)
        types = [wire.schema.get(dimension.field) for wire in self._place.subject.inputs or ()]
        self._title.setText(str(self._place.path[-1]))
        self._type.setText(dimension.type)
        self._sentence.setText(sentence(dimension, any(type_ and type_.is_time for type_ in types)))
        say(self._message, capitalised(problem.message) if problem else "")

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.edit_button.click()


class DimensionsEditor(Editor):
    def __init__(self, place: Place) -> None:
        self.cards: list[Card] = []
        self._list = column(spacing=5)
        self.add_button = button("Add", self.add, "plus")
        self.add_button.setAccessibleName("Add to Dimensions")
        super().__init__(place, column(self._list, row(self.add_button, None), spacing=5))
        self.setFocusProxy(self.add_button)

    def show_value(self, value: Mapping[str, Dimension]) -> None:
        while len(self.cards) > len(value):
            discard(self.cards.pop())
        while len(self.cards) < len(value):
            self.cards.append(Card(self, self.place.child(len(self.cards))))
            self._list.addWidget(self.cards[-1])
            tab_before(self.cards[-1], self.add_button)
            self.cards[-1].show()
        for card in self.cards:
            card.refresh()

    def reveal(self, path: SettingPath, span: Span | None) -> None:
        if path and path[0] in self.place.value:
            self.edit(str(path[0])).reveal(str(path[-1]), span)
        else:
            self.setFocus()

    def add(self) -> None:
        self.edit(next(name for number in count(1) if (name := f"Dim{number}") not in self.place.value))

    def remove(self, name: str) -> None:
        self.place.set({other: each for other, each in self.place.value.items() if other != name})

    def edit(self, name: str) -> DimensionDialog:
        known = self.place.value
        dialog = DimensionDialog(self, self.place.subject, name, known.get(name, Dimension()), known.keys() - {name})

        def accept() -> None:
            new, subject, path = dialog.dimension_name, self.place.subject, self.place.path
            kept = {new if other == name else other: each for other, each in self.place.value.items()}
            whole = with_value(subject.value, path, kept | {new: dialog.dimension})
            subject.commit(Change(whole if new == name else dimension_renaming(whole, name, new), path))

        dialog.accepted.connect(accept)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.open()
        return dialog
