"""Why the selected output row came out."""

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QFrame, QWidget

from headrace.hosts.inspection.explaining import Explanation, as_typed
from headrace.hosts.inspection.trace import Hop
from headrace.values.problems import shorten
from headrace_studio.replay.questions import Questions
from headrace_studio.replay.wording import values_text
from headrace_studio.widgets.basics import capitalised, column, label, say
from headrace_studio.widgets.log_model import Column
from headrace_studio.widgets.log_table import LogTable

TUPLES_LISTED = 10_000
_PATIENCE_MS = 200
_HINT = "Select a row in Application Output to see why it came out, and which input tuples lie behind it."


class ExplainPane(QWidget):
    tuple_chosen = Signal(int)

    def __init__(self, questions: Questions) -> None:
        super().__init__()
        self.setObjectName("explain")
        self.setAccessibleName("Explain")
        self._questions = questions
        self._shown: object = None
        self.sentence, self.summary = label(role="heading", wrap=True), label(wrap=True)
        self.way, self.note = label(role="muted", wrap=True), label(role="muted", wrap=True)
        for each, name in (self.sentence, "Cause"), (self.summary, "Tuples behind it"), (self.way, "Path"):
            each.setAccessibleName(name)
            each.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._card = QFrame()
        self._card.setProperty("role", "card")
        column(self.sentence, self.summary, self.way, on=self._card, margin=10)
        self.tuples = LogTable("Input tuples behind the row", TUPLES_LISTED)
        self.tuples.verticalHeader().hide()
        self.tuples.horizontalHeader().setStretchLastSection(True)
        self.tuples.activated.connect(lambda index: self.tuple_chosen.emit(self.tuples.log.row_at(index.row()).entry))
        column(self._card, self.tuples, self.note, on=self, margin=6).setStretch(1, 1)
        self._patience = QTimer(self, singleShot=True, interval=_PATIENCE_MS)
        self._patience.timeout.connect(self._show_waiting)
        questions.asked.connect(self._patience.start)
        questions.answered.connect(self._refresh)
        self._show(None)

    def _show_waiting(self) -> None:
        if self._shown != self._questions.subject and not isinstance(self._questions.subject, int):
            self._shown = None
            self._show(None)
            self.tuples.hint.setText("Replaying the input behind this row…")

    def _refresh(self) -> None:
        self._patience.stop()
        answer = self._questions.answer if isinstance(self._questions.answer, Explanation) else None
        if not answer or self._shown != self._questions.subject:
            self._shown = answer and self._questions.subject
            self._show(answer)

    def _show(self, answer: Explanation | None) -> None:
        about_a_row = not isinstance(self._questions.subject, int)
        self._card.setVisible(bool(answer))
        self.tuples.hint.setText(
            "No input tuple." if answer else capitalised(about_a_row * self._questions.problem) or _HINT
        )
        if not answer:
            self.tuples.show_rows([])
            say(self.note, "")
            return
        self.sentence.setText(shorten(answer.sentence, 400))
        self.summary.setText(answer.summary)
        nodes = [name for name in answer.trace.plan.stages if any(source.node == name for source in answer.sources)]
        self.way.setText(shorten(f"By way of {', '.join(nodes)}", 240))
        hops = answer.trace.hops(answer.inputs[-TUPLES_LISTED:])
        self.tuples.show_rows(_columns(answer, hops), hops)
        self.tuples.scrollToTop()
        cut = f"The last {TUPLES_LISTED:,} are listed. " if len(answer.inputs) > TUPLES_LISTED else ""
        say(self.note, f"{cut}Double-click a tuple to see all that it led to." if hops else "")


def _columns(answer: Explanation, hops: list[Hop]) -> list[Column]:
    plan, sources = answer.trace.plan, {hop.source for hop in hops}
    inputs = plan.inputs
    number = Column("Tuple", lambda hop: f"{hop.entry:,}" if hop.source.node in inputs else "", ink=lambda _: "select")
    if len(sources) != 1 or (wire := plan.wire(hops[0].source)).relation:
        fields = Column("Fields", lambda hop: values_text(plan.wire(hop.source), hop.values, hop.sign))
        return [number, Column("Input", lambda hop: hop.source.node), fields] if hops else []

    def field(place: int, name: str) -> Column:
        return Column(name, lambda hop: as_typed(hop.values[place], wire.schema[name]))

    return [number, *(field(place, name) for place, name in enumerate(wire.schema))]
