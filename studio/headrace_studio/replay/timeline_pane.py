"""The window timeline, under the canvas."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from headrace.values.problems import plural
from headrace_studio.replay.questions import Questions
from headrace_studio.replay.timeline_view import TimelineView
from headrace_studio.widgets.basics import ElidedLabel, column, line_edit, row, tool


class TimelinePane(QWidget):
    dismissed = Signal()

    def __init__(self, questions: Questions) -> None:
        super().__init__()
        self.setObjectName("timeline")
        self.setAccessibleName("Window Timeline")
        self._questions = questions
        self.title, self.summary = ElidedLabel(role="heading"), ElidedLabel(role="muted")
        self.view = TimelineView()
        self.filter = line_edit("Filter groups", "Filter groups")
        self.filter.setClearButtonEnabled(True)
        self.filter.setFixedWidth(140)
        self.filter.textChanged.connect(self._refresh)
        zooms = (
            tool("magnify-minus-outline", "Zoom the timeline out", lambda: self.view.zoom(1 / 1.5)),
            tool("magnify-plus-outline", "Zoom the timeline in", lambda: self.view.zoom(1.5)),
            tool("arrow-expand-horizontal", "Fit the timeline", self.view.fit),
        )
        close = tool("close", "Close the timeline", self.dismissed.emit)
        bar = row(self.title, self.summary, None, self.filter, *zooms, close, spacing=4)
        bar.insertSpacing(1, 6)
        column(bar, self.view, on=self, spacing=3).setContentsMargins(6, 3, 6, 4)
        self.setFocusProxy(self.view)
        questions.drawn.connect(self._take_timeline)

    def _take_timeline(self) -> None:
        self.view.show_timeline(self._questions.timeline, self._questions.why_no_timeline)
        self._refresh()

    def _refresh(self) -> None:
        self.view.filter(self.filter.text())
        self.title.setText(self._questions.node)
        lanes = timeline.lanes if (timeline := self._questions.timeline) else ()
        parts = []
        if timeline and lanes:
            shown = f"{len(self.view.lanes):,} of " if len(self.view.lanes) < len(lanes) else ""
            parts = [shown + plural(len(lanes), "group"), plural(sum(len(lane.links) for lane in lanes), "tuple")]
            parts += [f"{late:,} late"] if (late := sum(int(lane.late.sum()) for lane in lanes)) else []
            parts += [f"from input {timeline.trace.after + 1:,} on"] if timeline.trace.after else []
        self.summary.setText(" · ".join(parts))
