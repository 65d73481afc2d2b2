"""An output's rows, and rejected rows, kept in files."""

import json
from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa

from headrace.connectors.rows import SIGN_TEXTS, sign_column
from headrace.connectors.vectors import taken
from headrace.connectors.writers import FileWriter, refuse_overwriting
from headrace.hosts.behind import Behind
from headrace.runtime.batches import Emitted, Rejection
from headrace.values.arrays import record_batch, to_array
from headrace.values.times import format_timestamp, from_datetime
from headrace.values.types import LONG, STRING, Schema
from headrace.values.wires import MINUS, PLUS, Wire

_SIGNS = to_array([SIGN_TEXTS[MINUS], None, SIGN_TEXTS[PLUS]], STRING)


def signed_schema(wire: Wire) -> Schema:
    """A relation's rows lead with their sign."""
    return {sign_column(wire.schema): STRING, **wire.schema} if wire.relation else wire.schema


def signed_rows(emitted: Emitted) -> pa.RecordBatch:
    rows = emitted.record_batch()
    if not emitted.wire.relation:
        return rows
    return rows.add_column(0, sign_column(emitted.wire.schema), taken(_SIGNS, np.asarray(emitted.signs) - MINUS))


class Recorder:
    """Every row of an output, to a file of the format that its suffix says. End with `keep` or `discard`."""

    def __init__(
        self,
        path: Path,
        wire: Wire,
        *,
        inputs: Iterable[Path] = (),
        default_format: str = "csv",
        for_spreadsheet: bool = False,
    ) -> None:
        refuse_overwriting([path], inputs)
        self.path, self.count = path, 0
        self._writer = FileWriter(path, signed_schema(wire), default_format, for_spreadsheet)
        self._behind = Behind("writer")

    def write(self, emitted: Emitted) -> None:
        self.write_rows(signed_rows(emitted))

    def write_rows(self, rows: pa.RecordBatch) -> None:
        self.count += len(rows)
        self._behind.do(partial(self._writer.write, rows))

    def complete(self) -> None:
        """All but the naming, so that several files can be kept together or not at all."""
        self._behind.wait()
        self._writer.complete()

    def keep(self) -> None:
        try:
            self.complete()
            self._writer.keep()
        finally:
            self.discard()

    def discard(self) -> None:
        """It does nothing after `keep`."""
        if self.path.is_fifo() and not self._behind.abandon():  # it has no draft, and closing it would wait too
            return
        self._behind.close()
        self._writer.discard()


REJECTIONS = Wire({"origin": STRING, "node": STRING, "cause": STRING, "entry": LONG, "row": STRING})


def rejection_rows(rejections: Sequence[Rejection]) -> pa.RecordBatch:
    """For a recorder of `REJECTIONS`."""
    return record_batch(list(map(_rejection_row, rejections)), REJECTIONS.schema)


def _rejection_row(rejection: Rejection) -> tuple[object, ...]:
    texts = (
        text.encode(errors="backslashreplace").decode() for text in (rejection.origin, rejection.node, rejection.cause)
    )
    return *texts, rejection.entry, rejection.row and json.dumps(rejection.row, default=_as_json, ensure_ascii=False)


def _as_json(value: object) -> object:
    """Times as an output has them, so that the row can be played again."""
    if isinstance(value, datetime):
        return format_timestamp(from_datetime(value))
    return value.total_seconds() if isinstance(value, timedelta) else str(value)
