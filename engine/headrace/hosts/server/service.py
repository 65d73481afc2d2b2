"""The served flow, apart from HTTP. One thread at a time uses it."""

import time
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from headrace.flow.file import format_flow
from headrace.flow.plan import Plan
from headrace.hosts.brokers.driver import BrokerDriver
from headrace.hosts.server.intake import Intake, Lines, line_of
from headrace.hosts.server.protocol import MAX_ERRORS_LISTED, MAX_SENDERS
from headrace.runtime.batches import Emitted, Rejection
from headrace.values.problems import HeadraceError
from headrace.values.times import SECOND
from headrace.values.wires import Wire

_SENDER = "sender "
_ERRORS_REMEMBERED = 10  # of each sender's last batch
_ERRORS_LOGGED = 20


class BadRequest(HeadraceError):
    """Nothing was done."""


@dataclass
class Receipt:
    accepted: int = 0
    rejected: int = 0
    errors: list[dict[str, Any]] = field(default_factory=list)
    header: str = ""
    repeated: bool = False


class Service:
    def __init__(
        self, plan: Plan, publish: Callable[[Sequence[Emitted]], None], log: Callable[[str], None], **options: Any
    ) -> None:
        self.plan, self._publish, self._log = plan, publish, log
        self._receipt: Receipt | None = None  # of the batch in hand
        self._emitted: Counter[str] = Counter()
        self._rejected = self._logged = self._last_rejected = 0
        self._began = time.monotonic()
        self.stalled_status: dict[str, Any] | None = None  # for any thread, while a broker holds this one up
        self.driver = BrokerDriver(plan, self._take_output, self._take_rejection, on_notice=log, **options)
        self.driver.on_stall = self._note_stall
        self._intake = Intake(self.driver)
        self._senders = {key: note for key, note in self.driver.notes.items() if key.startswith(_SENDER)}

    def poll(self) -> None:
        self.driver.poll()
        self.driver.receive()

    def _note_stall(self, stalled: bool) -> None:
        self.stalled_status = self.status() if stalled else None

    def _take_output(self, outputs: Sequence[Emitted]) -> None:
        for emitted in outputs:
            self._emitted[emitted.stream] += emitted.count
        self._publish(outputs)

    def _take_rejection(self, rejection: Rejection) -> None:
        self._rejected += 1
        if (receipt := self._receipt) and rejection.origin.startswith("line "):
            receipt.rejected += rejection.entry != self._last_rejected  # one line can fail at several nodes
            self._last_rejected = rejection.entry
            if len(receipt.errors) < MAX_ERRORS_LISTED:
                cause = rejection.cause.encode(errors="backslashreplace").decode()  # JSON can spell half a character
                receipt.errors.append({"line": line_of(rejection.origin), "node": rejection.node, "cause": cause})
        elif self._logged < _ERRORS_LOGGED:
            self._logged += 1
            self._log(str(rejection) + ("; any more are only counted" if self._logged == _ERRORS_LOGGED else ""))

    def enqueue(self, lines: Lines, find_header: bool, sender: str, number: int) -> dict[str, Any]:
        """A sender's batch is played only if its number is higher than that of the sender's last."""
        key = _SENDER + sender
        if sender and key in self._senders and number <= self._senders[key]["batch"]:
            last = self._senders[key]
            return (last["receipt"] if number == last["batch"] else vars(Receipt())) | {"repeated": True}
        lines = self._intake.with_header(lines) if find_header else lines
        try:
            batches = self._intake.batches(lines)
        except HeadraceError as error:
            raise BadRequest(f"the header does not fit{error}") from None
        self._receipt = receipt = Receipt(header=lines.header)
        with self.driver.together():
            for batch in batches:
                self.driver.play(batch)
                receipt.accepted += len(batch)
            self._receipt, receipt.accepted = None, receipt.accepted - receipt.rejected
            if sender:
                brief = vars(receipt) | {"errors": receipt.errors[:_ERRORS_REMEMBERED]}
                self._remember(key, {"batch": number, "receipt": brief})
        return vars(receipt)

    def _remember(self, key: str, note: dict[str, Any]) -> None:
        self._senders.pop(key, None)
        self._senders[key] = note
        self.driver.note(key, note)
        if len(self._senders) > MAX_SENDERS:
            del self._senders[oldest := next(iter(self._senders))]
            self.driver.note(oldest, None)

    def close(self, orderly: bool) -> None:
        """Windows stay open: only a tick that has begun is completed."""
        try:
            if orderly and self.driver.app.started:
                self.driver.finish(keep_open=True)
        finally:
            self.driver.close()

    def listing(self) -> dict[str, Any]:
        plan = self.plan
        nodes = []
        for name, stage in plan.stages.items():
            wire = (stage.outputs or plan.wires_into(name) or (Wire({}),))[0]
            fields = {field: str(type_) for field, type_ in wire.schema.items()}
            kind = plan.nodes[name].operator.entry.type
            nodes.append({"name": name, "type": kind, "carries": wire.kind, "fields": fields})
        source = {"flow": format_flow(plan.flow), "file": str(Path(plan.flow.file).absolute())}
        return {"nodes": nodes, "durable": self.driver.durable} | source

    def status(self) -> dict[str, Any]:
        driver, app = self.driver, self.driver.app
        counts, statuses = app.counts(), {**app.statuses(), **driver.link_statuses()}
        nodes = {
            name: {
                "rows": [counts[name, port] for port in range(1, len(stage.outputs) + 1)],
                "held": statuses[name].held if name in statuses else 0,
                "text": statuses[name].text if name in statuses else "",
            }
            for name, stage in self.plan.stages.items()
        }
        ledger, places = driver.ledger, driver.table_places
        return {
            "flow": self.plan.flow.file,
            "uptime": round(time.monotonic() - self._began, 3),
            "clock": "virtual" if driver.virtual else "wall",
            "now": driver.now / SECOND if app.started else None,
            "engine": app.tiers.current,
            "state": str(ledger.folder.path) if ledger and ledger.folder else None,
            "tables": {name: {"database": str(address), "table": table} for name, (address, table) in places.items()},
            "rejected": self._rejected,
            "emitted": {name: self._emitted[name] for name in self.plan.outputs},
            "nodes": nodes,
        }
