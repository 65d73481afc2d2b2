"""Which column of a file gives each field, and which moves the clock."""

from collections.abc import Mapping, Sequence

from PySide6.QtWidgets import QFormLayout, QWidget

from headrace.connectors.glances import Glance
from headrace.connectors.rows import find_name
from headrace.operators.input import Input
from headrace.values.problems import shorten
from headrace_studio.properties.subject import Place
from headrace_studio.widgets.basics import Chooser, label


class ColumnMap(QWidget):
    def __init__(self, place: Place, declared: Input) -> None:
        super().__init__()
        self._place, self._time_field = place, declared.time_field
        self.fields = {name: Chooser(f"Column for {name}") for name in declared.types}
        self.clock = Chooser("Column for the clock")
        self.clock.currentIndexChanged.connect(lambda: place.child("time_column").set(self.clock.chosen))
        form = QFormLayout(self)
        form.setContentsMargins(0, 0, 0, 0)
        form.addRow(label("Field", "muted"), label("Column in the file", "muted"))
        for name, chooser in self.fields.items():
            chooser.currentIndexChanged.connect(self._choose)
            form.addRow(label(shorten(name, 18)), chooser)
        form.addRow(label("The clock", "muted"), self.clock)

    def show_columns(self, seen: Glance | None, picked: Mapping[str, str]) -> None:
        """`picked` is the column that each field now gets."""
        feed, choices = self._place.value, _choices(seen) if seen else {}
        for name, chooser in self.fields.items():
            found = f": {picked[name].partition(' (')[0]}" if name in picked and name not in feed.columns else ""
            _offer(chooser, f"automatic{found}", choices, feed.columns.get(name, ""))
        usual = "the first column" if feed.timestamps else f"the field {self._time_field}" if self._time_field else ""
        _offer(self.clock, usual or "none", choices, feed.time_column)

    def _choose(self) -> None:
        self._place.child("columns").set({name: each.chosen for name, each in self.fields.items() if each.chosen})


def _offer(chooser: Chooser, unset: str, choices: Mapping[str, str], chosen: str) -> None:
    chooser.offer({"": unset, **({chosen: chosen} if chosen and chosen not in choices else {}), **choices})
    chooser.choose(chosen)


def _choices(seen: Glance) -> dict[str, str]:
    """By name where that is beyond doubt, and otherwise by number. Each shows its first value."""
    first: Sequence[str] = seen.rows[0] if seen.rows else [""] * len(seen.columns)
    choices = {}
    for number, (name, value) in enumerate(zip(seen.columns, first, strict=True), 1):
        clear = name and not name.isdecimal() and find_name(name, seen.columns) == [name]
        example = f"  ({shorten(value, 20)})" if value else ""
        choices[name if clear else str(number)] = f"{shorten(name, 30) if clear else number}{example}"
    return choices
