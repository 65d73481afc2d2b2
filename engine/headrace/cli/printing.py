"""Rows on standard output, in the order that they came out."""

import os
import sys
from collections.abc import Collection, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

from headrace.connectors.texts import csv_lines, json_lines, json_object, json_values
from headrace.connectors.vectors import bytes_of, taken
from headrace.connectors.writers import csv_header
from headrace.hosts.recording import Behind, signed_rows, signed_schema
from headrace.runtime.batches import Emitted
from headrace.values.arrays import from_numbers, to_array
from headrace.values.problems import HeadraceError
from headrace.values.types import INTERVAL, LONG, STRING
from headrace.values.wires import Wire


class ClosedPipe(Exception):
    """Whoever read standard output has had enough."""


class Printer:
    """As CSV, a single output has a header. Several have none, and each line starts with its output's name."""

    def __init__(self, outputs: Mapping[str, Wire], format_: str) -> None:
        self.outputs: Collection[str] = outputs
        self._format, self._behind = format_, Behind()
        single = format_ == "csv" and len(outputs) == 1
        self._header = csv_header(signed_schema(*outputs.values())) if single else None

    def write(self, outputs: Sequence[Emitted]) -> None:
        if shown := [emitted for emitted in outputs if emitted.stream in self.outputs]:
            self._behind.do(partial(self._print, shown))

    def flush(self) -> None:
        self._behind.wait()

    def complete(self) -> None:
        self.flush()
        self._print([])

    def close(self) -> None:
        self._behind.close()

    def _print(self, outputs: Sequence[Emitted]) -> None:
        lines = [self._json(emitted) if self._format == "jsonl" else self._csv(emitted) for emitted in outputs]
        if len(lines) > 1:
            lines = [taken(pa.concat_arrays(lines), np.argsort(np.concatenate([each.order for each in outputs])))]
        header, self._header = self._header, None
        try:
            for texts in lines if header is None else [header, *lines]:
                sys.stdout.buffer.write(bytes_of(texts).data)
            sys.stdout.buffer.flush()
        except OSError as error:
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or exiting would flush, and fail again
            if isinstance(error, BrokenPipeError):
                raise ClosedPipe from None
            raise HeadraceError(f"standard output cannot be written: {str(error.strerror).lower()}") from None

    def _csv(self, emitted: Emitted) -> pa.Array:
        columns, types = signed_rows(emitted).columns, list(signed_schema(emitted.wire).values())
        if len(self.outputs) == 1:
            return csv_lines(columns, types)
        return csv_lines([pa.repeat(to_array([emitted.stream], STRING)[0], emitted.count), *columns], [STRING, *types])

    def _json(self, emitted: Emitted) -> pa.Array:
        columns, relation = signed_rows(emitted).columns, emitted.wire.relation
        parts: list[Any] = [f'{{"stream": "{emitted.stream}", "after": ']
        parts += json_values(from_numbers(np.asarray(emitted.entries), None, LONG), LONG)
        parts += [', "at": ', *json_values(from_numbers(np.asarray(emitted.times), None, INTERVAL), INTERVAL)]
        parts += [', "sign": "', columns[0], '"'] if relation else []
        return json_lines([*parts, ', "row": ', *json_object(columns[relation:], emitted.wire.schema), "}"])
