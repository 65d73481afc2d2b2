"""One input's feed, in the Feeds pane."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QFrame, QProgressBar

from headrace.flow.feeds import Feed
from headrace.values.problems import plural
from headrace_studio.feeds.buttons import show_start_or_pause
from headrace_studio.feeds.control import Feeds
from headrace_studio.feeds.pace_slider import PaceSlider
from headrace_studio.widgets.basics import ElidedLabel, button, capitalised, column, label, row, say, tool

_STEPS = 1000  # of the progress bar


class FeedCard(QFrame):
    def __init__(
        self, feeds: Feeds, name: str, ask_to_bind: Callable[[str], object], ask_for_broker: Callable[[str], object]
    ) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.setAccessibleName(f"Feed of {name}")
        self._feeds, self._name = feeds, name
        self.source = ElidedLabel(role="muted")
        self.bind = button("Bind…", lambda: ask_to_bind(name), role="link")
        self.bind.setAccessibleName(f"Bind {name}")
        self.broker = button("Broker…", lambda: ask_for_broker(name), role="link")
        self.broker.setAccessibleName(f"Bind {name} to a broker")
        self.start = tool("play", "Start", self._start_or_pause)
        self.step = tool("step-forward", f"Step {name}", lambda: feeds.step(name))
        self.step.setToolTip("Send one row")
        self.pace = PaceSlider(name)
        self.pace.chosen.connect(lambda pace: feeds.set_pace(name, pace))
        self.bar = QProgressBar(maximum=_STEPS, textVisible=False)
        self.bar.setAccessibleName(f"Progress of {name}")
        self.bar.setFixedHeight(4)
        self.state = ElidedLabel(role="muted")
        self.problem = label(role="error", wrap=True)
        head = row(ElidedLabel(name, "heading"), self.source, self.broker, self.bind)
        head.setStretch(1, 1)
        controls = row(self.start, self.step, self.pace, spacing=2)
        lines = column(head, controls, self.bar, self.state, self.problem, on=self, spacing=1)
        lines.setContentsMargins(8, 2, 6, 5)

    def refresh(self) -> None:
        feeds, name = self._feeds, self._name
        feed = feeds.bound.get(name)
        look, playing = feed and feeds.look(name), feeds.is_playing(name)
        problem = look.problem if look and not playing else ""
        self.source.setText(_source(feed) if feed else "")
        self.broker.setVisible(not feed)
        say(self.problem, capitalised(problem) if ":" not in problem else problem)
        for control in self.start, self.step, self.pace:
            control.setEnabled(playing or (bool(feed) and not problem))
        show_start_or_pause(self.start, name, playing)
        self.pace.show_pace(feeds.pace(name), bool(look and look.timed))
        self._show_progress(bound=bool(feed), usable=bool(feed) and not problem)

    def _show_progress(self, bound: bool, usable: bool) -> None:
        feeds, name = self._feeds, self._name
        progress = feeds.progress(name)
        parts = ["Ready"]
        if progress:
            share = [] if progress.fraction is None else [f"{int(100 * progress.fraction)}%"]
            parts = [plural(progress.entries, "row"), *(["done"] if progress.fraction == 1 else share)]
        if usable and (others := [each for each in feeds.companions(name) if each != name]):
            parts.append(f"plays with {', '.join(others)}")
        self.state.setText(" · ".join(parts) if bound else "No feed")
        self.bar.setValue(round(_STEPS * (progress.fraction or 0)) if progress else 0)
        self.state.setVisible(usable or not bound)
        self.bar.setVisible(usable)

    def _start_or_pause(self) -> None:
        feeds, name = self._feeds, self._name
        feeds.pause(name) if feeds.is_playing(name) else feeds.start(name)


def _source(feed: Feed) -> str:
    return "generated" if feed.source == "generator" else Path(feed.file).name + (", looped" if feed.loop else "")
