"""Messages, each of one row, read together as the lines of a file are. A bad one spoils no other."""

import json
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from headrace.connectors.chunks import NO_TIME, Chunk, Target
from headrace.connectors.delimited import Delimited
from headrace.connectors.json_lines import JsonLines, parse_line
from headrace.connectors.records import Dialect, split_records
from headrace.connectors.rows import RowReader, find_name, sign_column
from headrace.connectors.streams import HeldBytes
from headrace.connectors.vectors import bytes_of
from headrace.connectors.writers import csv_header
from headrace.values.arrays import nulls_of
from headrace.values.problems import HeadraceError

_AS_TABS = bytes.maketrans(b"\r\n", b"\t\t")  # JSON allows all three between values, and none in a string


class Payloads:
    """A row of nulls leads each batch. It names every field, so that no message depends on those that it came with."""

    def __init__(self, target: Target, as_json: bool) -> None:
        """Raises `HeadraceError` for settings that no message could meet."""
        decimal = "point" if target.reading.decimal == "auto" else target.reading.decimal
        columns = target.reading.columns if as_json else {}
        reading = replace(target.reading, header="yes", skip=0, delimiter="comma", decimal=decimal, columns=columns)
        self._target, self._as_json = replace(target, reading=reading), as_json
        keys = {self._target.column_for(name): type_ for name, type_ in target.schema.items()}
        self._reader = RowReader(keys)
        lead = ({sign_column(target.schema): "+"} if target.relation else {}) | dict.fromkeys(keys)
        if as_json:
            clock = {reading.time_column: None} if reading.time_column and not target.time_field else {}
            self._header, self._lead = b"", json.dumps(lead | clock, ensure_ascii=False).encode()
        else:
            self._header = bytes_of(csv_header(lead)).tobytes()
            self._lead = ",".join(cell or "null" for cell in lead.values()).encode()
        self._parse([])

    def chunks(self, payloads: Sequence[bytes], origin: Callable[[int], str]) -> list[Chunk]:
        """Between them, an entry for each message."""
        lines, causes = [payload.strip(b"\r\n") for payload in payloads], {}
        whole = b"".join(lines)
        if b"\n" in whole or b"\r" in whole or b"\0" in whole or not all(lines):
            for entry, line in enumerate(lines):
                try:
                    lines[entry] = self._as_line(line)
                except ValueError as error:
                    lines[entry], causes[entry] = self._lead, str(error)
        chunks, start = [], 0
        for chunk in self._read(lines):
            stop = start + len(chunk.rows)
            refused = {entry - start: cause for entry, cause in causes.items() if start <= entry < stop}
            chunk = _refusing(chunk, self._unrelated(chunk, lines[start:stop]) | refused)
            chunks.append(replace(chunk, origin=lambda entry, start=start: origin(start + entry)))  # type: ignore[misc]
            start = stop
        return chunks

    def _as_line(self, payload: bytes) -> bytes:
        if not payload:
            raise ValueError("the message is empty")
        if b"\0" in payload:
            raise ValueError("the message is not text")
        if self._as_json:
            return payload.translate(_AS_TABS)
        if len(split_records(payload + b"\n", Dialect(), most=2)[0]) > 1:
            raise ValueError("a message holds one row, and this has several lines")
        return payload

    def _read(self, lines: Sequence[bytes]) -> list[Chunk]:
        """Lines that cannot be read together, such as for a quote left open, are halved until the culprit is alone."""
        try:
            chunks = self._parse(lines)
            if sum(len(chunk.rows) for chunk in chunks) == len(lines):
                return chunks
            cause = "the message is blank"
        except HeadraceError as error:
            cause = str(error).partition(": ")[2]
        if len(lines) == 1:
            return [_refusing(chunk, {0: cause}) for chunk in self._parse([self._lead])]
        return self._read(lines[: len(lines) // 2]) + self._read(lines[len(lines) // 2 :])

    def _parse(self, lines: Sequence[bytes]) -> list[Chunk]:
        stream = HeldBytes(self._header, b"\n".join([self._lead, *lines, b""]))
        source = (JsonLines if self._as_json else Delimited)(stream, self._target)
        first, *rest = (chunk for job in source.jobs() if len((chunk := job()).rows))
        times, signs = (None if each is None else each[1:] for each in (first.times, first.signs))
        refused = {entry - 1: cause for entry, cause in first.refused.items() if entry}
        first = replace(first, rows=first.rows[1:], times=times, signs=signs, refused=refused)
        return [first, *rest] if len(first.rows) else rest

    def _unrelated(self, chunk: Chunk, lines: Sequence[bytes]) -> dict[int, str]:
        """An object with keys, but none of the fields, is no row of nulls."""
        causes = {}
        if self._as_json and all(column.null_count for column in chunk.rows.columns):
            nulls = np.logical_and.reduce([nulls_of(column) for column in chunk.rows.columns])
            for entry in set(np.flatnonzero(nulls).tolist()) - chunk.refused.keys():
                row = parse_line(lines[entry])
                try:
                    if isinstance(row, dict) and not any(find_name(name, row) for name in self._target.schema):
                        self._reader.in_order(row)
                except ValueError as error:
                    causes[entry] = str(error)
        return causes


def _refusing(chunk: Chunk, causes: dict[int, str]) -> Chunk:
    if not causes:
        return chunk
    times = None if chunk.times is None else chunk.times.copy()
    if times is not None:
        times[list(causes)] = NO_TIME
    return replace(chunk, times=times, refused={**chunk.refused, **causes})
