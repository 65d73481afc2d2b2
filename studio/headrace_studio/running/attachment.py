"""A flow that runs on a server, made to look to the window like one that runs here."""

import json
import threading
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing
from itertools import count
from typing import Any

from headrace.connectors.rows import RowReader, read_sign
from headrace.flow.checking import check_flow
from headrace.flow.file import parse_flow
from headrace.hosts.durable.viewing import TableView
from headrace.hosts.server.client import Client, CutOff
from headrace.hosts.server.remote import RemoteDriver
from headrace.kernel.program import Status
from headrace.runtime.batches import Emitted
from headrace.values.problems import HeadraceError
from headrace.values.times import SECOND
from headrace_studio.running.worker import Reading, Worker

_ANSWER_SECONDS = 10


class Attachment(Worker):
    """Stopping it leaves the server running."""

    def __init__(self, address: str, window_idle: threading.Event) -> None:
        self._address, self._client = address, Client(address, timeout=_ANSWER_SECONDS)
        self._listener = Client(address)
        self.place = self._client.place
        listing = self._client.listing()
        self.plan = check_flow(parse_flow(listing["flow"], listing["file"])).runnable()
        self._readers = {name: RowReader(wire.schema) for name, wire in self.plan.outputs.items()}
        self._order = count()
        self._ending = ""
        super().__init__(self.plan, None, window_idle)
        lines = self._listener.dequeue(format="json")
        self._listening = threading.Thread(target=self._listen, args=(lines,), name="headrace-dequeue", daemon=True)
        if any(wire.relation for wire in self.plan.outputs.values()):
            self.notices.append("A relation's contents show only the rows that have entered since attaching.")

    def _make_driver(self, *_: Any) -> RemoteDriver:
        return RemoteDriver(self.plan, self._client, self.results.reject)

    def _make_history(self) -> None:
        return None

    def view_table(self, node: str) -> TableView:
        with closing(Client(self._address, timeout=_ANSWER_SECONDS)) as client:
            return client.table(node)

    def stop(self) -> None:
        self._stopping, hanging_up = True, self.is_alive()
        self._listener.hang_up()
        self._client.hang_up()
        super().stop()
        if hanging_up:  # what that cuts off is no failure
            self.failure = ""

    def run(self) -> None:
        self._listening.start()
        super().run()
        self._listening.join(1)  # it alone can tell a shutdown from a crash
        self._stopping = True
        self._listener.hang_up()
        self._listening.join()
        self.failure = self._ending or self.failure

    def _take_reading(self) -> None:
        if self._stopping:
            return
        status = self._client.status()
        nodes, now = status["nodes"].items(), status["now"]
        counts = {(name, port): rows for name, node in nodes for port, rows in enumerate(node["rows"], 1)}
        statuses = {name: Status(node["held"], node["text"]) for name, node in nodes}
        self.reading = Reading(counts, statuses, now and round(now * SECOND), None, self._commands_done)
        self._note_reading()

    def _listen(self, lines: Iterator[bytes]) -> None:
        while not self._stopping:
            try:
                for some in lines:
                    self._on_output(list(self._outputs(some.splitlines())))
                self._ending = f"the server on {self.place} has been shut down"
                return
            except CutOff as error:
                try:
                    lines = iter(()) if self._stopping else self._listener.dequeue(format="json")
                except HeadraceError:
                    return
                if not self._stopping:
                    self.notices.append(f"Some rows are not shown: {error}")

    def _outputs(self, lines: Sequence[bytes]) -> Iterator[Emitted]:
        events = defaultdict(list)
        for event, order in zip(map(json.loads, lines), self._order, strict=False):
            events[event["stream"]].append(event | {"order": order})
        for name, its in events.items():
            rows = [self._readers[name].read(event["row"]) for event in its]
            yield Emitted(
                name,
                self.plan.outputs[name],
                len(its),
                list(map(list, zip(*rows, strict=True))),
                [read_sign(event["sign"]) for event in its if "sign" in event],
                [event["after"] for event in its],
                [round(event["at"] * SECOND) for event in its],
                [event["order"] for event in its],
            )
