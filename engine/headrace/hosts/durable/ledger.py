"""What a run must not lose, and the order in which it is written: the journal or a checkpoint, then the tables.

So a table is never ahead of the state. One that a crash has left behind is made good by the next run.
"""

import secrets
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from typing import Any

from headrace.hosts.durable.encoding import Move, decode_move, decode_snapshot, encode_move, encode_snapshot
from headrace.hosts.durable.fit import misfits, outline
from headrace.hosts.durable.folder import Record, StateFolder
from headrace.hosts.durable.keeping import Home, Keeping, NeedsFreshStart
from headrace.hosts.durable.references import Reference
from headrace.hosts.durable.sinks import Appender, Mirror
from headrace.operators.table_input import TableInput
from headrace.operators.table_output import TableOutput
from headrace.runtime.application import Application
from headrace.runtime.batches import Emitted
lazy from headrace.hosts.durable.tables import Tables

_MOST_UNWRITTEN = 500_000  # entries. For more than this, a checkpoint costs less than the journal
_ROWS_OF_A_MOVE = 20  # the memory that a move takes, in entries of a batch


class Ledger:
    """`notes` is the host's own plain data, such as its place in each input. A value of None removes a note."""

    def __init__(self, app: Application, keeping: Keeping, closing: ExitStack) -> None:
        self._app, self._keeping, self._closing = app, keeping, closing
        plan, home = app.plan, Home(app.plan)
        if not keeping.allow_outside:
            home.require_agreement(home.places_outside(keeping))
        self._references = {
            name: Reference(name, node, plan.stages[name].outputs[0].schema, home)
            for name, node in home.nodes.items()
            if isinstance(node, TableInput)
        }
        written = {name: node for name, node in home.nodes.items() if name not in self._references}
        self.sinks = {name: Mirror() if isinstance(node, TableOutput) else Appender() for name, node in written.items()}
        self.tables: Tables | None = None
        self.folder = StateFolder(path) if (path := keeping.state or home.state_folder()) else None
        if self.folder:
            closing.callback(self.folder.close)
        self.notes: dict[str, Any] = {}
        self.resumed = False
        self._outline = outline(plan, app.state_shapes())
        self._owner = secrets.token_hex(16)
        self._moves: list[Move] | None = []  # None once only a checkpoint will do
        self._new_notes: dict[str, Any] = {}
        self._unwritten = 0
        self._ended = False
        self._final: Record | None = None  # the checkpoint to end with, once the input has ended

    # Starting

    def recover(self) -> None:
        """Bring the application to where the last run stopped. The host must ignore what comes out meanwhile."""
        if not self.folder or self._keeping.fresh or not (saved := self.folder.read()):
            return
        checkpoint, journal = saved
        if causes := misfits(checkpoint["outline"], self._outline, bool(journal)):
            raise NeedsFreshStart(f"the state in {self.folder.path} does not fit the flow: {'; '.join(causes)}")
        self.resumed, self._owner, self._ended = True, checkpoint["owner"], checkpoint["ended"]
        if checkpoint["snapshot"] is not None:
            self._app.restore(decode_snapshot(checkpoint["snapshot"]))
        for name, part in (self.sinks | self._references).items():
            part.restore(checkpoint["tables"][name])
        for record in (checkpoint, *journal):
            for move in record.get("moves", ()):
                self._make(*decode_move(*move))
            self.note(record["notes"])

    def open(self) -> None:
        if self.sinks:
            self.tables = Tables(self._app.plan, self.sinks, self._owner, self._closing)
            self.tables.check(self._keeping.fresh)
        self._write_checkpoint()
        if self.tables:
            self.tables.write(opening=True)
        if self._ended:
            raise NeedsFreshStart(
                "the last run ended its input and appended its unfinished windows to a table, so it cannot be "
                "continued; a run that is to be continued must keep its windows open"
            )

    def load_references(self) -> None:
        for reference in self._references.values():
            if len(changes := reference.changes()):
                self._make("load", [changes])
                self._moves = None

    # Running

    def take(self, outputs: Sequence[Emitted]) -> list[Emitted]:
        """Keep the rows that are for tables, and give the rest."""
        for emitted in outputs:
            if emitted.stream in self.sinks:
                self.sinks[emitted.stream].take(emitted, bool(self._app.plan.tick))
        return [emitted for emitted in outputs if emitted.stream not in self.sinks]

    def move(self, name: str, arguments: Sequence[Any]) -> None:
        self._make(name, arguments)
        if self.folder and self._moves is not None:
            if name == "advance" and self._moves and self._moves[-1][0] == "advance":
                self._moves.pop()
            else:
                self._unwritten += _ROWS_OF_A_MOVE + (len(arguments[0]) if name == "play" else 0)
            self._moves.append(encode_move(name, arguments))
            if self._unwritten > _MOST_UNWRITTEN:
                self._moves = None

    def _make(self, name: str, arguments: Sequence[Any]) -> None:
        getattr(self._app, name)(*arguments)
        open_tick = self._app.now if self._app.plan.tick and name != "complete_tick" else None
        for sink in self.sinks.values():
            sink.settle(open_tick)

    def note(self, notes: dict[str, Any]) -> None:
        for key, value in notes.items():
            self.notes.pop(key, None)  # so that the oldest stays first
            if value is not None:
                self.notes[key] = value
        self._new_notes |= notes

    @property
    def tables_behind(self) -> bool:
        return any(sink.unwritten for sink in self.sinks.values())

    @property
    def checkpointed(self) -> bool:
        """Whether the checkpoint alone holds everything."""
        return self._moves == [] and not self._new_notes and not (self.folder and self.folder.journal_records)

    def commit(self, checkpoint: bool = False) -> None:
        if self.folder and (checkpoint or self._moves is None or self.folder.wants_checkpoint):
            self._write_checkpoint()
        elif self.folder and (self._moves or self._new_notes):
            self.folder.append({"moves": self._moves, "notes": self._new_notes})
        self._moves, self._new_notes, self._unwritten = [], {}, 0
        if self.tables:
            self.tables.write()

    def end_input(self, finish: Callable[[], dict[str, str]]) -> dict[str, str]:
        """Close the last windows. The state keeps them open, unless a row is appended: that cannot be taken back."""
        appenders = [sink for sink in self.sinks.values() if isinstance(sink, Appender)]
        appended, self._final = [sink.added for sink in appenders], self._checkpoint() if self.folder else None
        held, self._moves = finish(), None
        for sink in self.sinks.values():
            sink.settle(None)
        if appended != [sink.added for sink in appenders]:
            self._ended, self._final = True, None
        return held

    def _checkpoint(self) -> Record:
        return {
            "owner": self._owner,
            "outline": self._outline,
            "ended": self._ended,
            "snapshot": encode_snapshot(self._app.snapshot()) if self._app.started else None,
            "tables": {name: part.save() for name, part in (self.sinks | self._references).items()},
            "notes": self.notes,
        }

    def _write_checkpoint(self) -> None:
        if self.folder:
            self.folder.write_checkpoint(self._final or self._checkpoint())
        self._moves, self._new_notes, self._unwritten = [], {}, 0
