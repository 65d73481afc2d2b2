"""In the Feeds pane: an input that is bound to a broker, or an output, which may be."""

from collections.abc import Callable

from PySide6.QtWidgets import QFrame

from headrace_studio.feeds.buttons import show_start_or_pause
from headrace_studio.feeds.control import Feeds
from headrace_studio.widgets.basics import ElidedLabel, button, capitalised, column, label, row, say, tool


class BrokerCard(QFrame):
    def __init__(self, feeds: Feeds, name: str, ask_for_broker: Callable[[str], object]) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.setAccessibleName(f"Broker of {name}")
        self._feeds, self._name = feeds, name
        self.source = ElidedLabel(role="muted")
        self.broker = button("Broker…", lambda: ask_for_broker(name), role="link")
        self.broker.setAccessibleName(f"Bind {name} to a broker")
        self.start = tool("play", "Start", self._start_or_pause)
        self.state = label(role="muted", wrap=True)
        head, foot = row(ElidedLabel(name, "heading"), self.source, self.broker), row(self.start, self.state, spacing=2)
        head.setStretch(1, 1)
        column(head, foot, on=self, spacing=1).setContentsMargins(8, 2, 6, 2)

    def refresh(self) -> None:
        feeds, name = self._feeds, self._name
        feed, reads = feeds.brokers.get(name), name in feeds.inputs
        status = feeds.connected.link_statuses().get(name) if feeds.connected else None
        self.source.setText(f"{'from' if reads else 'to'} {feed.topic} on {feed.broker}" if feed else "output")
        text = capitalised(status.text) if status else "Connects when the flow is next run" if feed else ""
        say(self.state, text, "warning" if status and ":" in text else "muted")
        self.start.setVisible(reads)
        show_start_or_pause(self.start, name, bool(status and feeds.connected and name not in feeds.connected.paused))

    def _start_or_pause(self) -> None:
        if (connected := self._feeds.connected) and connected.listening and self._name in connected.links:
            connected.paused ^= {self._name}
        else:
            self._feeds.run_requested.emit()
        self.refresh()
