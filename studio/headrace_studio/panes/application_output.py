"""The rows that come out of the running flow."""

from collections import Counter
from collections.abc import Mapping
from operator import itemgetter

from PySide6.QtWidgets import QMenu, QSplitter, QWidget

from headrace.values.cells import to_brief_text
from headrace.values.problems import plural
from headrace.values.wires import PLUS, Wire
from headrace_studio import theme
from headrace_studio.panes.output_columns import field_columns, mixed_columns
from headrace_studio.panes.record_button import RecordButton
from headrace_studio.running.results import Arrivals
from headrace_studio.running.rows import ROWS_KEPT, OutputRow, OutputRows, Tails
from headrace_studio.running.session import Session
from headrace_studio.widgets.basics import (
    Chooser,
    ElidedLabel,
    button,
    column,
    label,
    line_edit,
    row,
    say,
    set_role,
    tool,
)
from headrace_studio.widgets.log_model import Column
from headrace_studio.widgets.log_table import LogTable

_ALL = ""
_REASONS_SHOWN = 3
_FIELD_COLUMNS = [
    Column("Field", itemgetter(0)),
    Column("Value", itemgetter(1)),
    Column("Type", itemgetter(2), ink=lambda _: "muted"),
]


class ApplicationOutput(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.setObjectName("application_output")
        self.setAccessibleName("Application Output")
        self._session = session
        self._wires: Mapping[str, Wire] = {}
        self._tails = Tails()
        self._totals: Counter[str] = Counter()
        self._owner = ""

        self.streams = Chooser("Output stream")
        self.streams.setMinimumContentsLength(12)
        self.streams.currentIndexChanged.connect(self._reload)
        self.view = Chooser("Show a relation as", {False: "Changes", True: "Contents"})
        self.view.currentIndexChanged.connect(self._reload)
        self.filter = line_edit("Filter rows", "Filter")
        self.filter.setClearButtonEnabled(True)
        self.filter.textChanged.connect(self._arrange)
        self.pause = tool("pause", "Pause", self._paused)
        self.pause.setCheckable(True)
        self._clear = tool("broom", "Clear", self.clear)
        self.table = LogTable("Output rows", ROWS_KEPT)
        self.table.setObjectName("output_rows")
        self.table.selectionModel().selectionChanged.connect(self._show_fields)
        self.table.log.modelReset.connect(self._show_fields)
        self.fields = LogTable("Fields of the selected row", ROWS_KEPT)
        self.fields.setObjectName("output_fields")
        self.fields.show_rows(_FIELD_COLUMNS)
        self.fields.verticalHeader().hide()
        self.fields.horizontalHeader().setStretchLastSection(True)
        self.summary = ElidedLabel(role="muted")
        self.notice = label(role="warning", wrap=True)
        self._advance = button("Advance time", session.advance_to_next_timer, "clock-fast")
        self._end = button("End input", session.end_input, "flag-checkered")
        self.table.empty_layout.insertLayout(2, row(None, self._advance, self._end, None))

        tables = QSplitter(childrenCollapsible=False)
        tables.addWidget(self.table)
        tables.addWidget(self.fields)
        tables.setSizes([600, 400])
        self.record = RecordButton(session)
        bar = row(self.streams, self.view, self.filter, self.record, self.pause, self._clear, self._more(), spacing=4)
        column(bar, tables, self.summary, self.notice, on=self, margin=6, spacing=4).setStretch(1, 1)
        session.renewed.connect(self._begin)
        session.arrived.connect(self._add)
        session.noticed.connect(self._add_notice)
        session.polled.connect(self._explain)
        self._begin()

    def _more(self) -> QWidget:
        menu, more = QMenu(self), tool("dots-vertical", "More")
        self.newest_first = menu.addAction("Newest First")
        self.newest_first.setCheckable(True)
        self.newest_first.toggled.connect(self._arrange)
        menu.addSeparator()
        menu.addAction(theme.icon("content-copy"), "Copy Rows", self.table.copy)
        menu.addAction(theme.icon("tray-arrow-down"), "Export as CSV…", self._export)
        more.setMenu(menu)
        return more

    def clear(self) -> None:
        self._tails.clear()
        self._totals.clear()
        say(self.notice, "")
        self._reload()

    def name_owner(self, name: str) -> None:
        """The document whose rows these are. Blank for the current one."""
        if name != self._owner:
            self._owner = name
            set_role(self.summary, "warning" if name else "muted")
            self._explain()

    def _add_notice(self, text: str) -> None:
        say(self.notice, "\n".join([*self.notice.text().splitlines(), text][-_REASONS_SHOWN:]))

    def _export(self) -> None:
        self.table.ask_to_export(self._stream or "outputs")

    @property
    def _stream(self) -> str:
        return self.streams.chosen or _ALL

    @property
    def _live(self) -> bool:
        """Whether the table shows a relation's contents."""
        return self._stream != _ALL and self._wires[self._stream].relation and self.view.chosen

    def _begin(self) -> None:
        self._wires = self._session.plan.outputs if self._session.plan else {}
        every = {} if len(self._wires) == 1 else {_ALL: "All outputs"}
        self.streams.offer(every | {name: name for name in self._wires})
        self.pause.setChecked(False)
        self.clear()

    def _reload(self) -> None:
        wire = self._wires.get(self._stream)
        self.view.setVisible(bool(wire and wire.relation))
        self._clear.setEnabled(not self._live)
        self.table.horizontalHeader().setStretchLastSection(not wire)
        if not wire:
            self.table.show_rows(mixed_columns(self._wires) if self._wires else [], *self._latest())
        elif self._live:
            self.table.show_rows(field_columns(wire, signs=False), *self._contents())
        else:
            self.table.show_rows(field_columns(wire), *self._latest())
        self._explain()

    def _latest(self) -> tuple[OutputRows, int]:
        names = [name for name in self._tails if self._stream in (_ALL, name)]
        return OutputRows(self._tails[name] for name in names), sum(self._totals[name] for name in names)

    def _contents(self) -> tuple[list[OutputRow], int]:
        held, total = self._session.contents(self._stream)
        return [OutputRow(-1, self._stream, 0, PLUS, values) for values in held], total

    def _add(self, arrivals: Arrivals) -> None:
        self._tails.add(arrivals.batches)
        self._totals += arrivals.counts
        stream = self._stream
        count = arrivals.counts[stream] if stream else arrivals.counts.total()
        if self.pause.isChecked() or not count:
            return
        if self._live:
            self.table.update_rows(*self._contents())
        else:
            self.table.slide(*self._latest())

    def _paused(self) -> None:
        self._explain() if self.pause.isChecked() else self._reload()

    def _arrange(self) -> None:
        self.table.arrange(self.filter.text(), self.newest_first.isChecked())
        self._explain()

    def _show_fields(self) -> None:
        chosen = self.table.selected_row()
        self.fields.setVisible(bool(chosen))
        if chosen:
            pairs = zip(self._wires[chosen.stream].schema.items(), chosen.values, strict=True)
            self.fields.update_rows([(name, to_brief_text(raw, t), str(t)) for (name, t), raw in pairs])

    def _explain(self) -> None:
        log, session = self.table.log, self._session
        parts = [plural(log.kept, "row") if log.rowCount() == log.kept else f"{log.rowCount():,} of {log.kept:,} rows"]
        if self._owner:
            parts[0] += f" from {self._owner}, not from this tab"
        if log.total > log.kept:
            parts.append(f"{log.total - log.kept:,} {'more are held' if self._live else 'went before'}")
        if self.pause.isChecked():
            waiting = (self._totals[self._stream] if self._stream else self._totals.total()) - log.total
            parts.append("paused" if self._live else f"paused, {waiting:,} more since")
        if partial := self._live and (session.continues or session.attached):
            parts.append(f"not counting those that entered before {'you attached' if session.attached else 'this run'}")
        self.summary.setText(" · ".join(parts))
        self.summary.setVisible(bool(log.total or partial or self._owner) or self.pause.isChecked())
        self.table.hint.setText("No row matches the filter." if log.total else self._why_silent())
        self._advance.setVisible(session.accepting and not log.total and session.next_timer is not None)
        self._end.setVisible(session.steerable and not log.total and any(session.counts.values()))

    def _why_silent(self) -> str:
        session = self._session
        if not session.running:
            return "Press Run, and the rows that leave the flow appear here."
        if not self._wires:
            return "This flow has no Output. Add one to see its results."
        if not any(session.counts.values()):
            return "The input has ended." if session.ended else "Waiting for input. Send a tuple, or start a feed."
        reasons = [f"{node}: {status.text}" for node, status in session.statuses.items() if status.text]
        return "\n".join(reasons[:_REASONS_SHOWN]) or "No rows yet. The counts on the wires show how far tuples get."
