"""A driver whose rows go to a server. It reads and checks them as any other does, but runs nothing."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from headrace.connectors.vectors import bytes_of
from headrace.flow.graph import Source
from headrace.flow.plan import Plan
from headrace.hosts.driving import Driver
from headrace.hosts.lines import as_csv, in_order
from headrace.hosts.server.client import Client
from headrace.runtime.batches import Batch, Emitted, Rejection
from headrace.values.problems import HeadraceError
from headrace.values.wires import PLUS

_POLL_SECONDS = 0.2
_ROWS_AT_ONCE = 4096


class RemoteDriver(Driver):
    def __init__(self, plan: Plan, client: Client, on_reject: Callable[[Rejection], None]) -> None:
        super().__init__(plan, lambda _: None, on_reject, engine="python")
        self._client, self._on_reject = client, on_reject

    def close(self) -> None:
        super().close()
        self._client.close()

    def send_raw(
        self, stream: str, raws: Sequence[Any], sign: int = PLUS, at: int | None = None, given: Any = None
    ) -> None:
        if at is not None:
            return self._on_reject(Rejection(stream, "a server's clock cannot be set"))
        row = Emitted(stream, self.plan.wire(Source(stream)), 1, [[raw] for raw in raws], [sign])
        return self._enqueue([row], lambda _: "")

    def play(self, batch: Batch, strict: bool = False) -> None:
        """The server reads the time from each row's time field, or else from its own clock."""
        for part in batch.cut(_ROWS_AT_ONCE):
            for entry, (stream, cause) in part.refused.items():
                self._on_reject(Rejection(stream, cause, origin=part.origin(entry)))
            sources = np.zeros(len(part), np.int64) if part.sources is None else part.sources
            inputs = [
                Emitted(
                    name,
                    self.plan.wire(Source(name)),
                    len(rows),
                    rows.columns,
                    part.signs.get(name, np.full(len(rows), PLUS)).tolist(),
                    order=np.flatnonzero(sources == number).tolist(),
                )
                for number, (name, rows) in enumerate(part.rows.items())
                if len(rows)
            ]
            if inputs:
                sent = np.flatnonzero(sources >= 0)
                self._enqueue(inputs, lambda row: part.origin(int(sent[row])))  # noqa: B023

    def _enqueue(self, inputs: Sequence[Emitted], origin: Callable[[int], str]) -> None:
        named = len(inputs) > 1
        lines: pa.Array = in_order(inputs, lambda each: as_csv(each, named, spell_nulls=True))
        receipt = self._client.enqueue("" if named else inputs[0].stream, bytes_of(lines).tobytes(), header="")
        if receipt["errors"]:
            last_lines = np.cumsum([text.count("\n") for text in lines.to_pylist()])  # a cell may hold line breaks
            for error in receipt["errors"]:
                row = min(int(last_lines.searchsorted(error["line"])), len(lines) - 1)
                self._on_reject(Rejection(error["node"], error["cause"], origin=origin(row)))

    def seconds_to_wait(self) -> float:
        """So that whoever drives it comes round to ask for the server's figures."""
        return _POLL_SECONDS

    def _move(self, moment: int) -> None:
        pass

    def finish(self, keep_open: bool = False) -> dict[str, str]:
        raise HeadraceError("a server's input never ends")
