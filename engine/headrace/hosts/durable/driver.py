"""The driver that every host uses. It keeps a flow's tables and state, where the flow has any."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any, cast

from headrace.connectors.chunks import NO_TIME
from headrace.connectors.sql_addresses import Address
from headrace.flow.plan import Plan
from headrace.hosts.driving import Driver
from headrace.hosts.durable.keeping import Keeping, table_nodes
from headrace.hosts.durable.relay import Relay
from headrace.runtime.application import Application, Stopped
from headrace.runtime.batches import Emitted, Rejection
lazy from headrace.hosts.durable.ledger import Ledger

_CLOCK = "clock"


class DurableDriver(Driver):
    """What a call has done is safe, and in the tables, when it returns; `together` makes one commit of several calls.

    Making one raises `NeedsAgreement` or `NeedsFreshStart` where the user has to decide.
    """

    def __init__(
        self,
        plan: Plan,
        on_output: Callable[[Sequence[Emitted]], None],
        on_reject: Callable[[Rejection], None],
        *,
        keeping: Keeping | None = None,
        stamps: bool = True,
        **options: Any,
    ) -> None:
        self.ledger: Ledger | None = None
        self.before_commit: list[Callable[[], None]] = []  # each flushes an output, which a replay will not repeat
        self._keeping, self._on_output, self._on_reject = keeping or Keeping(), on_output, on_reject
        self._kept = bool(self._keeping.state or table_nodes(plan))
        self._closing = ExitStack()
        self._depth = self._changes = 0
        self._wall_reading: int | None = None  # where the last run left the clock, if that was the wall's
        self._replaying = self._sealed = self._due = False
        listeners = (self._take_output, self._take_rejection) if self._kept else (on_output, on_reject)
        super().__init__(
            plan, *listeners, stamps=stamps or bool(self._kept and plan.tick), checked=self._kept, **options
        )

    def _begin(self, start: int | None) -> None:
        self._app = self.app
        self._closing.callback(self._app.close)
        try:
            if self._kept:
                self._resume()
            if start is None or start >= self.latest:
                super()._begin(start)
        except BaseException:
            self._closing.close()
            raise

    def _resume(self) -> None:
        self.ledger = ledger = Ledger(self._app, self._keeping, self._closing)
        self._replaying = True
        ledger.recover()
        self._replaying = False
        self.latest, self._tick_has_rows, was_virtual = ledger.notes.get(_CLOCK, (NO_TIME, False, True))
        self._wall_reading = None if was_virtual else self.latest
        ledger.open()
        self.app = cast(Application, Relay(self._app, self._record, self._changing))
        if ledger.resumed and ledger.folder:
            self.on_notice(f"continuing from the state in {ledger.folder.path}")
        if self._app.started:
            with self.together():
                ledger.load_references()

    @property
    def durable(self) -> bool:
        return bool(self.ledger and self.ledger.folder)

    @property
    def commits(self) -> bool:
        """Whether its calls write to some state or table."""
        return bool(self.ledger and (self.ledger.folder or self.ledger.sinks))

    @property
    def has_virtual_time(self) -> bool:
        return super().has_virtual_time and self.latest != self._wall_reading

    @property
    def table_places(self) -> Mapping[str, tuple[Address, str]]:
        """Of each node that writes a table: the database, and the table's name."""
        return self.ledger.tables.places if self.ledger and self.ledger.tables else {}

    @property
    def notes(self) -> Mapping[str, Any]:
        """What `note` has been given, in this run and earlier ones, the oldest first."""
        return self.ledger.notes if self.ledger else {}

    def note(self, key: str, value: Any) -> None:
        """Save plain data, such as a place in some input, with the calls that it is `together` with. None removes."""
        if self.ledger:
            with self.together():
                self._changes += 1
                self.ledger.note({key: value})

    @contextmanager
    def together(self) -> Iterator[None]:
        """After a crash, either all of these calls have happened or none has. After an exception, none has."""
        self._due = True
        with self._changing():
            yield

    @contextmanager
    def _changing(self) -> Iterator[None]:
        if self._sealed:
            raise Stopped("the application has stopped, and takes no more input")
        self._depth, before = self._depth + 1, self._changes
        try:
            yield
            if self._depth == 1 and self.ledger and (self._due or self.ledger.tables_behind):
                self._commit(self.ledger)
        except BaseException:
            self._sealed |= self._changes != before  # what is in memory is then ahead of what can be saved
            raise
        finally:
            self._depth -= 1

    def _commit(self, ledger: Ledger, checkpoint: bool = False) -> None:
        self._changes += 1
        for flush in self.before_commit:
            flush()
        ledger.note({_CLOCK: (self.latest, self._tick_has_rows, self.has_virtual_time)})
        ledger.commit(checkpoint)
        self._due = False

    def _record(self, name: str, *arguments: Any) -> None:
        assert self.ledger
        with self._changing():
            self._changes += 1
            if not self._app.started:
                times = arguments[0].times if name == "play" else arguments if name in ("start", "advance") else None
                self.ledger.move("start", [0 if times is None else int(times[0])])
                self.ledger.load_references()
                if not self.commits:  # there is nothing more to record
                    self.app = self._app
            if name != "start":
                self.ledger.move(name, arguments)
            self._due |= name not in ("start", "advance")  # a move of the clock that shows nothing can wait

    def _take_output(self, outputs: Sequence[Emitted]) -> None:
        assert self.ledger
        if (shown := self.ledger.take(outputs)) and not self._replaying:
            self._due = True
            self._on_output(shown)

    def _take_rejection(self, rejection: Rejection) -> None:
        if not self._replaying:
            self._on_reject(rejection)

    def finish(self, keep_open: bool = False) -> dict[str, str]:
        if not self.ledger:
            return super().finish(keep_open)
        with self.together():
            super().finish(keep_open=True)
            self._changes += 1
            return {} if keep_open else self.ledger.end_input(self._app.finish)

    def close(self) -> None:
        with self._closing:
            sealed, self._sealed = self._sealed or self._depth > 0, True
            if self.ledger and not sealed and not self.ledger.checkpointed:
                self._commit(self.ledger, checkpoint=True)
