"""The feeds of the document in front: what is bound to each input, and what is playing."""

from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from headrace.connectors.writers import refuse_overwriting
from headrace.flow.feeds import Feed
from headrace.hosts.brokers.bindings import broker_feeds
from headrace.hosts.brokers.driver import BrokerDriver
from headrace.hosts.feeds import Preview, open_feed, preview
from headrace.hosts.playing import Pace, Player, Progress
from headrace.operators.input import Input
from headrace.values.problems import HeadraceError
from headrace_studio.document.document import Document
from headrace_studio.document.storage import stamp_of
from headrace_studio.running.session import Session

FIRST_PACE = Pace(rate=100)


def checked_preview(name: str, declared: Input, feed: Feed, folder: Path, most: int) -> Preview:
    """Looking into a pipe would use up its rows, or hang the window."""
    path = folder / feed.file
    if feed.file and path.exists() and not path.is_file():
        return Preview(problem=f"{path}: this is not an ordinary file")
    return preview(name, declared, feed, folder, most)


class Feeds(QObject):
    """Feeds that have times share a player, so that they merge in time order. The others each have their own."""

    changed = Signal()
    said = Signal(str)
    run_requested = Signal()
    began = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.document: Document | None = None
        self.ends_input = True  # once every input has had its last row
        self._session = session
        self._running: Document | None = None
        self._players: dict[str, Player] = {}  # of this run, by input
        self._paces: dict[str, Pace] = {}
        self._previews: dict[str, tuple[object, Preview]] = {}
        session.started.connect(self._begin_run)
        session.stopped.connect(self.changed)
        session.polled.connect(self._follow_run)

    def set_document(self, document: Document | None) -> None:
        if self.document:
            self.document.changed.disconnect(self.changed)
        self.document = document
        if document:
            document.changed.connect(self.changed)
        self.changed.emit()

    # What is bound

    @property
    def inputs(self) -> dict[str, Input]:
        return self.document.plan.inputs if self.document else {}

    @property
    def bound(self) -> dict[str, Feed]:
        feeds = self.document.flow.feeds if self.document else {}
        return {name: feeds[name] for name in self.inputs if name in feeds and not feeds[name].broker}

    @property
    def brokers(self) -> dict[str, Feed]:
        """Of inputs and outputs. Run connects them."""
        return broker_feeds(self.document.plan) if self.document else {}

    @property
    def connected(self) -> BrokerDriver | None:
        return self._session.brokers if self._running is self.document else None

    @property
    def folder(self) -> Path:
        return (self.document and self.document.folder) or Path.cwd()

    def bind(self, name: str, feed: Feed | None) -> None:
        """A feed that is playing gives way to the new one."""
        assert self.document
        if feed != self.bound.get(name) and (player := self._live(name)):
            self._session.drop(player)
            self._players = {other: each for other, each in self._players.items() if each is not player}
        self.document.edit(f"{'Bind' if feed else 'Unbind'} {name}", self.document.flow.with_feed(name, feed))

    def look(self, name: str) -> Preview:
        """Read again only if the feed, its input or its file has changed."""
        declared, feed = self.inputs[name], self.bound[name]
        key = repr(declared), feed, self.folder, stamp_of(self.folder / feed.file) if feed.file else None
        if self._previews.get(name, (None,))[0] != key:
            self._previews[name] = key, checked_preview(name, declared, feed, self.folder, most=1)
        return self._previews[name][1]

    # What is playing

    def player(self, name: str) -> Player | None:
        return self._players.get(name) if self._running is self.document else None

    def is_playing(self, name: str) -> bool:
        return bool((player := self._live(name)) and not player.paused)

    @property
    def playing(self) -> bool:
        return any(map(self.is_playing, self._players))

    def progress(self, name: str) -> Progress | None:
        player = self.player(name)
        return next((each for each in player.progress if each.name == name), None) if player else None

    def companions(self, name: str) -> list[str]:
        """The inputs whose feeds play as one with this one's, itself among them."""
        if player := self._live(name):
            return [other for other, each in self._players.items() if each is player]
        return [other for other in self.bound if self.look(other).timed] if self.look(name).timed else [name]

    def pace(self, name: str) -> Pace:
        return self._paces.get(name, FIRST_PACE)

    def set_pace(self, name: str, pace: Pace) -> None:
        self._paces |= dict.fromkeys(self.companions(name), pace)
        if player := self._live(name):
            player.pace = pace
        self.changed.emit()

    def start(self, name: str) -> None:
        """Or carry on. It runs the flow first, if need be."""
        if player := self._live(name) or self._open_for(name):
            self._session.resume(player)
        self.changed.emit()

    def step(self, name: str) -> None:
        if player := self._live(name) or self._open_for(name):
            self._session.step(player)
        self.changed.emit()

    def step_next(self) -> None:
        """Of the feed that is under way, or else the first that has not been played."""
        self.step(min(self.bound, key=lambda name: (not self._live(name), self._is_ours and name in self._players)))

    def pause(self, *names: str) -> None:
        """With no names, all."""
        for player in filter(None, map(self._live, names or self._players)):
            player.paused = True
        self.changed.emit()

    def play_all(self) -> None:
        """Carry on with those that are paused; or else run afresh, and play them all as the command line would."""
        names, session = list(self.bound), self._session
        if names and not any(map(self._live, names)) and self._run():
            together = session.virtual or not session.needs_clock
            for group in [names] if together else dict.fromkeys(tuple(self.companions(name)) for name in names):
                self._open(group)
        if self._is_ours:
            for name in names:
                if self._live(name):
                    self.start(name)

    @property
    def _is_ours(self) -> bool:
        return self._session.accepting and self._running is self.document

    def _live(self, name: str) -> Player | None:
        player = self.player(name)
        return player if player and not player.done and self._session.accepting else None

    def _any_timed(self) -> bool:
        return any(self.look(name).timed for name in self.bound)

    def _run(self) -> bool:
        session, before = self._session, self._session.anatomy
        if session.running and session.attached:
            self.said.emit("Feeds play into a flow that runs here. Press Stop to leave the server first")
            return False
        session.expects_times = self._any_timed()
        self.run_requested.emit()
        session.expects_times = False
        return session.accepting and session.anatomy is not before

    def _open_for(self, name: str) -> Player | None:
        session, names = self._session, self.companions(name)
        fits = self._is_ours and session.plan and all(session.plan.inputs.get(n) == self.inputs[n] for n in names)
        goes_back = session.virtual and self.look(name).timed and any(each in self._players for each in names)
        untouched = session.prefers_virtual is None and not any(session.counts.values()) and not self._players
        wrong_clock = not session.virtual and untouched and self._any_timed()
        return self._open(names) if (fits and not goes_back and not wrong_clock) or self._run() else None

    def _open(self, names: Sequence[str]) -> Player | None:
        """Paused."""
        session, feeds = self._session, self.bound
        recorded = [each.path for each in session.recordings.recorders.values()]
        try:
            refuse_overwriting(recorded, [self.folder / feeds[name].file for name in names if feeds[name].file])
            with ExitStack() as opened:
                tracks = []
                for name in names:
                    if problem := self.look(name).problem:
                        raise HeadraceError(problem)
                    tracks.append(open_feed(name, self.inputs[name], feeds[name], self.folder, session.needs_clock))
                    opened.callback(tracks[-1].close)
                opened.pop_all()
        except HeadraceError as error:
            self.said.emit(f"Cannot play: {error}")
            return None
        player = Player(tracks, self.pace(next((each.name for each in tracks if each.timed), names[0])))
        player.paused = True
        if player.timed and session.needs_clock and not session.virtual:
            self.said.emit("This run is on the wall clock, so the feed's own times do not move the clock")
        self._players |= dict.fromkeys(names, player)
        self._paces |= dict.fromkeys(names, player.pace)
        session.play(player)
        self.began.emit()
        return player

    def _begin_run(self) -> None:
        self._running, self._players = None if self._session.attached else self.document, {}
        self.changed.emit()

    def _follow_run(self) -> None:
        session, players = self._session, self._players
        if not players and self.connected:
            self.changed.emit()
        if not players or not session.plan:
            return
        played = players.keys() >= session.plan.inputs.keys() and all(each.done for each in players.values())
        waits_for_the_wall = session.needs_clock and not session.virtual
        if self.ends_input and played and not waits_for_the_wall:
            session.end_input()
        self.changed.emit()
