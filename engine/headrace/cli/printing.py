"""Rows on standard output, in the order that they came out."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial

from headrace.cli.messages import ClosedPipe, write_out
from headrace.connectors.vectors import bytes_of
from headrace.connectors.writers import csv_header
from headrace.hosts.behind import Behind
from headrace.hosts.lines import as_csv, as_events, in_order
from headrace.hosts.recording import signed_schema
from headrace.runtime.batches import Emitted
from headrace.values.wires import Wire


class Printer:
    """As CSV, a single output has a header. Several have none, and each line starts with its output's name."""

    def __init__(self, outputs: Mapping[str, Wire], format_: str) -> None:
        self.outputs: Collection[str] = outputs
        self.may_lose_reader: Callable[[], bool] = lambda: False
        self._format, self._behind = format_, Behind("writer")
        single = format_ == "csv" and len(outputs) == 1
        self._header = csv_header(signed_schema(*outputs.values())) if single else None

    def write(self, outputs: Sequence[Emitted]) -> None:
        if shown := [emitted for emitted in outputs if emitted.stream in self.outputs]:
            with self._to_reader():
                self._behind.do(partial(self._print, shown))

    def flush(self) -> None:
        with self._to_reader():
            self._behind.wait()

    def complete(self) -> None:
        self.flush()
        with self._to_reader():
            self._print([])

    def close(self) -> None:
        self._behind.abandon()

    @contextmanager
    def _to_reader(self) -> Iterator[None]:
        try:
            yield
        except ClosedPipe:
            if not self.may_lose_reader():
                raise

    def _print(self, outputs: Sequence[Emitted]) -> None:
        spell = as_events if self._format == "jsonl" else partial(as_csv, named=len(self.outputs) > 1)
        lines = [in_order(outputs, spell)] if outputs else []
        header, self._header = self._header, None
        write_out(bytes_of(texts).data for texts in (lines if header is None else [header, *lines]))
