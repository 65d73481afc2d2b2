"""Any output of the running flow, as a live chart."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QPaintEvent
from PySide6.QtWidgets import QFrame, QWidget

from headrace.values.wires import Wire
from headrace_studio.charts.legend import Legend
from headrace_studio.charts.series import CLOCK, ROW, Design, Picture, first_design, is_measure, picture_of
from headrace_studio.running.results import Arrivals
from headrace_studio.running.rows import Tails
from headrace_studio.running.session import Session
from headrace_studio.widgets.basics import Chooser, ElidedLabel, column, label, row, say, tool
lazy from headrace_studio.charts.plot import Plot


class ChartPane(QWidget):
    """It keeps the latest rows all the time, and draws them only while it can be seen."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.setObjectName("chart")
        self.setAccessibleName("Chart")
        self.plot: Plot | None = None
        self._session = session
        self._wires: Mapping[str, Wire] = {}
        self._tails, self._totals = Tails(), Counter[str]()
        self._designs: dict[tuple[str, ...], Design] = {}  # those chosen by hand, by output and fields
        self._stale = True
        self._later = QTimer(self, singleShot=True, interval=0)
        self._later.timeout.connect(self._draw)
        self.streams = Chooser("Output to chart")
        self.streams.currentIndexChanged.connect(self._refresh)
        self.kind = Chooser("Kind of chart", {"line": "Line", "scatter": "Scatter", "bars": "Bars"})
        self.kind.currentIndexChanged.connect(self._choose_kind)
        self.across, self.up, self.series = Chooser("X axis"), Chooser("Y axis"), Chooser("Series")
        for chooser in self.across, self.up, self.series:
            chooser.currentIndexChanged.connect(self._choose)
        self.pause = tool("pause", "Pause the chart", self._refresh)
        self.pause.setCheckable(True)
        self.hint, self.note, self.legend = label(role="muted", wrap=True), ElidedLabel(role="muted"), Legend()
        self.hint.setAlignment(Qt.AlignmentFlag.AlignCenter)
        card = QFrame()
        card.setProperty("role", "card")
        self._holder = column(self.hint, row(self.legend, self.note), on=card, margin=6, spacing=0)
        self._holder.setStretch(0, 1)
        named = (("x", self.across), ("y", self.up), ("by", self.series))
        bar = row(self.streams, self.kind, spacing=4)
        for text, chooser in named:
            bar.addSpacing(4)
            bar.addWidget(label(text, "muted"))
            bar.addWidget(chooser, 1)
        bar.setStretch(0, 1)
        bar.addWidget(self.pause)
        column(bar, card, on=self, margin=6, spacing=4).setStretch(1, 1)
        session.renewed.connect(self._begin)
        session.arrived.connect(self._add)
        self._begin()

    @property
    def design(self) -> Design | None:
        if not (wire := self._wires.get(self.streams.chosen)):
            return None
        return self._designs.get(self._key) or first_design(wire.schema, clock_moves=self._clock_moves)

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._stale:  # it has just come into view
            self._later.start()

    @property
    def _key(self) -> tuple[str, ...]:
        return self.streams.chosen, repr(self._wires[self.streams.chosen].schema)

    @property
    def _clock_moves(self) -> bool:
        rows = self._tails.get(self.streams.chosen)
        return self._session.needs_clock or not self._session.virtual or not rows or rows.times[0] != rows.times[-1]

    def _begin(self) -> None:
        self._wires = self._session.plan.outputs if self._session.plan else {}
        self._tails.clear()
        self._totals.clear()
        self.streams.offer({name: name for name in self._wires})
        self.pause.setChecked(False)
        self._refresh()

    def _add(self, arrivals: Arrivals) -> None:
        self._tails.add(arrivals.batches)
        self._totals += arrivals.counts
        if arrivals.counts[self.streams.chosen] and not self.pause.isChecked():
            self._refresh()

    def _choose_kind(self) -> None:
        if design := self.design:
            if "bars" in (design.style, self.kind.chosen):
                fresh = first_design(self._wires[self.streams.chosen].schema, self.kind.chosen, self._clock_moves)
                design = replace(fresh, y=design.y)
            self._designs[self._key] = replace(design, style=self.kind.chosen)
            self._refresh()

    def _choose(self) -> None:
        self._designs[self._key] = Design(self.kind.chosen, self.across.chosen, self.up.chosen, self.series.chosen)
        self._refresh()

    def _refresh(self) -> None:
        self._stale = True
        if not self.visibleRegion().isEmpty():
            self._later.start()

    def _draw(self) -> None:
        self._stale = False
        design, rows = self.design, self._tails.get(self.streams.chosen)
        self._offer(design)
        picture = picture_of(rows, self._totals[rows.stream], design) if design and design.y and rows else Picture()
        say(self.hint, "" if picture.series else self._why_empty(design))
        self.legend.show_names([each.name for each in picture.series])
        self.note.setText(picture.note)
        if design and picture.series:
            self._made_plot().draw(picture, design.style)
        if self.plot:
            self.plot.setVisible(bool(picture.series))

    def _made_plot(self) -> Plot:
        if not self.plot:
            self.plot = Plot("Plot of the output")
            self._holder.insertWidget(0, self.plot, 1)
        return self.plot

    def _offer(self, design: Design | None) -> None:
        schema = self._wires[self.streams.chosen].schema if design else {}
        fields = {name: name for name, type_ in schema.items() if not type_.is_composite}
        self.across.offer({CLOCK: "the clock", ROW: "row number", **fields})
        self.up.offer({name: name for name in fields if is_measure(schema[name])})
        self.series.offer({"": "nothing", **fields})
        chosen = (design.style, design.x, design.y, design.series) if design else [None] * 4
        for chooser, key in zip((self.kind, self.across, self.up, self.series), chosen, strict=True):
            chooser.choose(key)
            chooser.setEnabled(bool(design and design.y))

    def _why_empty(self, design: Design | None) -> str:
        if not design:
            return "Run a flow that has an Output, and its rows are charted here."
        return "No rows yet." if design.y else f"{self.streams.chosen} has no number to chart."
