"""Rows to a CSV, TSV, JSON Lines or Parquet file, which takes its name only once it is whole."""

import gzip
import os
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

import pyarrow as pa
lazy import pyarrow.parquet

from headrace.connectors.files import FORMATS
from headrace.connectors.streams import STANDARD, suffix_of
from headrace.connectors.texts import csv_lines, json_lines, json_object
from headrace.connectors.vectors import bytes_of
from headrace.values.arrays import arrow_schema, to_array
from headrace.values.files import replacing, unwritable
from headrace.values.problems import HeadraceError
from headrace.values.types import STRING, Schema

_GROUP_BYTES = 16 * 2**20


def csv_header(names: Iterable[str], delimiter: str = ",", for_spreadsheet: bool = False) -> pa.Array:
    columns = [to_array([name], STRING) for name in names]
    return csv_lines(columns, [STRING] * len(columns), delimiter, for_spreadsheet)


def refuse_overwriting(outputs: Iterable[Path], inputs: Iterable[Path]) -> None:
    """Under any name or link."""
    taken = {_identity(path): "an input of this run" for path in inputs}
    for path in outputs:
        if path.exists() and not path.is_file():
            continue
        if (identity := _identity(path)) in taken:
            raise HeadraceError(f"{path}: will not be written, as it is also {taken[identity]}")
        taken[identity] = "another output"


def _identity(path: Path) -> object:
    try:
        status = os.fstat(0) if path == STANDARD else path.stat()
    except OSError:
        return os.path.realpath(path)
    return status.st_dev, status.st_ino


class FileWriter:
    """End with `keep` or `discard`. With `for_spreadsheet`, text that would be a formula gets a leading `'`."""

    def __init__(self, path: Path, schema: Schema, default_format: str = "csv", for_spreadsheet: bool = False) -> None:
        self.path, self._schema, self._for_spreadsheet = path, schema, for_spreadsheet
        if suffix_of(path) in (".xlsx", ".xls", ".ods", ".arrow", ".feather"):
            raise HeadraceError(f"{path}: cannot be written: name a .csv, .tsv, .jsonl or .parquet file")
        self._format = FORMATS.get(suffix_of(path), default_format)
        self._delimiter = "\t" if suffix_of(path) in (".tsv", ".tab") else ","
        self._naming, self._files = ExitStack(), ExitStack()
        self._group: list[pa.RecordBatch] = []
        self._group_bytes = 0
        with self._writing():
            self._open()

    def _open(self) -> None:
        special = self.path.exists() and not self.path.is_file()  # a pipe or a device is written as it is
        draft = self.path if special else self._naming.enter_context(replacing(self.path))
        self._file: Any = self._files.enter_context(draft.open("wb"))
        if self._format == "parquet":
            texts = [name for name, type_ in self._schema.items() if type_.kind == STRING.kind]
            writer = pyarrow.parquet.ParquetWriter(self._file, arrow_schema(self._schema), use_dictionary=texts)
            self._file = self._files.enter_context(writer)
            return
        if self.path.suffix.lower() == ".gz":
            self._file = self._files.enter_context(gzip.GzipFile("", "wb", 1, self._file, mtime=0))
        if self._format == "csv":
            self._file.write(bytes_of(csv_header(self._schema, self._delimiter, self._for_spreadsheet)).data)

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            self.discard()
            raise unwritable(self.path, error) from None

    def write(self, rows: pa.RecordBatch) -> None:
        if not len(rows):
            return
        with self._writing():
            if self._format == "parquet":
                self._group.append(rows)
                self._group_bytes += rows.nbytes + 2048  # tiny batches weigh more than their values
                if self._group_bytes > _GROUP_BYTES:
                    self._write_group()
            elif self._format == "jsonl":
                self._file.write(bytes_of(json_lines(json_object(rows.columns, self._schema))).data)
            else:
                types = list(self._schema.values())
                self._file.write(bytes_of(csv_lines(rows.columns, types, self._delimiter, self._for_spreadsheet)).data)

    def _write_group(self) -> None:
        if self._group:
            self._file.write_table(pa.Table.from_batches(self._group))
        self._group, self._group_bytes = [], 0

    def complete(self) -> None:
        """Write all that is left, so that `keep` has only the naming to do."""
        with self._writing():
            self._write_group()
            self._files.close()

    def keep(self) -> None:
        self.complete()
        self._naming.close()

    def discard(self) -> None:
        """It does nothing after `keep`."""
        with suppress(OSError):
            self._files.close()
        self._naming.__exit__(_Abandoned, _Abandoned(), None)


class _Abandoned(Exception):
    pass
