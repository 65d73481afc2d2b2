"""The Feeds pane: a card for each input and output."""

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QCheckBox, QWidget

from headrace_studio import theme
from headrace_studio.feeds.bind_dialog import BindDialog
from headrace_studio.feeds.broker_card import BrokerCard
from headrace_studio.feeds.broker_dialog import BrokerDialog
from headrace_studio.feeds.card import FeedCard
from headrace_studio.feeds.control import Feeds
from headrace_studio.widgets.basics import button, column, label, refill, row, scrolling

_NO_INPUTS = "Each input's feed is played from here. Add an input, or drop a data file on the canvas."
_ENDING = (
    "Once every input has had its last row, end the input, which closes the last windows. "
    "A flow that waits on the wall clock keeps running."
)


class FeedsPane(QWidget):
    def __init__(self, feeds: Feeds) -> None:
        super().__init__()
        self.setObjectName("feeds")
        self.setAccessibleName("Feeds")
        self.cards: dict[str, FeedCard] = {}
        self.broker_cards: dict[str, BrokerCard] = {}
        self._feeds = feeds
        self._area = scrolling()
        self.play_all = button("Play Feeds", self._play_or_pause, "play", "primary")
        self.ending = QCheckBox("Then end the input")
        self.ending.setChecked(feeds.ends_input)
        self.ending.setToolTip(theme.plain_tip(_ENDING))
        self.ending.setAccessibleName("Then end the input")
        self.ending.toggled.connect(lambda on: setattr(feeds, "ends_input", on))
        column(row(self.play_all, None, self.ending), self._area, on=self, margin=6, spacing=4)
        feeds.changed.connect(self._refresh)
        self._build()

    def ask_to_bind(self, name: str = "") -> BindDialog:
        """With no name: the selected input, or else the first that has no feed."""
        feeds, document = self._feeds, self._feeds.document
        assert document
        name = name or min(feeds.inputs, key=lambda each: (each not in document.selection, each in feeds.bound))
        dialog = BindDialog(self.window(), name, feeds.inputs[name], feeds.bound.get(name), document.folder)
        dialog.bound.connect(lambda feed: feeds.bind(name, feed) if feeds.document is document else None)
        dialog.open()
        return dialog

    def ask_for_broker(self, name: str) -> BrokerDialog:
        feeds, document = self._feeds, self._feeds.document
        assert document
        dialog = BrokerDialog(self.window(), name, feeds.brokers.get(name), document.plan.outputs.get(name))
        dialog.bound.connect(lambda feed: feeds.bind(name, feed) if feeds.document is document else None)
        dialog.open()
        return dialog

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _wanted(self) -> tuple[list[str], list[str]]:
        """The names for each kind of card."""
        feeds, brokers = self._feeds, self._feeds.brokers
        outputs = feeds.document.plan.outputs if feeds.document else {}
        played = [name for name in feeds.inputs if name not in brokers]
        return played, [*(name for name in feeds.inputs if name in brokers), *outputs]

    def _build(self) -> None:
        feeds, (played, others) = self._feeds, self._wanted()
        self.cards = {name: FeedCard(feeds, name, self.ask_to_bind, self.ask_for_broker) for name in played}
        self.broker_cards = {name: BrokerCard(feeds, name, self.ask_for_broker) for name in others}
        hint = [] if feeds.inputs else [label(_NO_INPUTS, "muted", wrap=True)]
        content = QWidget()
        column(*hint, *self.cards.values(), *self.broker_cards.values(), None, on=content, spacing=4)
        refill(self._area, content)

    def _refresh(self) -> None:
        if not self.isVisible():
            return
        if (list(self.cards), list(self.broker_cards)) != self._wanted():
            self._build()
        for card in self.cards.values():
            card.refresh()
        for other in self.broker_cards.values():
            other.refresh()
        text, icon = ("Pause Feeds", "pause") if self._feeds.playing else ("Play Feeds", "play")
        if self.play_all.text() != text:
            self.play_all.setText(text)
            self.play_all.setAccessibleName(text)
            self.play_all.setIcon(theme.icon(icon, "on_select"))
        self.play_all.setEnabled(bool(self._feeds.bound) or self._feeds.playing)

    def _play_or_pause(self) -> None:
        self._feeds.pause() if self._feeds.playing else self._feeds.play_all()
