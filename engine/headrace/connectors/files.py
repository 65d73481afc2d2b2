"""A data file of any format, opened for an input."""

from pathlib import Path

from headrace.connectors.chunks import Reading, Source, Target
from headrace.connectors.streams import STANDARD, ByteStream, suffix_of
from headrace.values.problems import HeadraceError
lazy from headrace.connectors.delimited import Delimited
lazy from headrace.connectors.json_lines import JsonLines
lazy from headrace.connectors.tables import Parquet

FORMATS = {
    **dict.fromkeys((".csv", ".tsv", ".tab", ".txt", ".dat", ".load"), "csv"),
    **dict.fromkeys((".jsonl", ".ndjson", ".json"), "jsonl"),
    **dict.fromkeys((".parquet", ".pq"), "parquet"),
}


def open_content(path: Path, reading: Reading) -> tuple[str, ByteStream | None]:
    """The format, by the setting, the suffix or else the first character, and the bytes of any that is text."""
    format_ = FORMATS.get(suffix_of(path), "") if reading.format == "auto" else reading.format
    if format_ == "parquet":
        if path == STANDARD:
            raise HeadraceError("Parquet cannot be read from standard input; name the file")
        return format_, None
    if suffix_of(path) in (".xlsx", ".xls", ".ods"):
        raise HeadraceError(f"{path}: a workbook cannot be read; save the sheet as CSV")
    stream = ByteStream(path, reading.encoding)
    if not format_:
        stream.put_back(head := stream.lines())
        format_ = "jsonl" if head.lstrip().startswith(b"{") else "csv"
    return format_, stream


def open_file(path: Path, target: Target) -> Source:
    """`-` is standard input. Each reader is imported on first use, which keeps a small run quick."""
    format_, stream = open_content(path, target.reading)
    if stream is None:
        return Parquet(path, target)
    try:
        return (JsonLines if format_ == "jsonl" else Delimited)(stream, target)
    except BaseException:
        stream.close()
        raise
