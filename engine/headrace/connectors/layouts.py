"""How a delimited file is laid out, from its first lines: the delimiter, the header, and where the rows start."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches

from headrace.connectors.chunks import Picks, Reading, Target, find_column, pick_by_name
from headrace.connectors.records import Dialect, Record, split_records
from headrace.connectors.rows import loosely
from headrace.connectors.spellings import could_be
from headrace.values.problems import plural, shorten
from headrace.values.types import DOUBLE, TIMESTAMP, Kind

DELIMITERS = {"comma": b",", "semicolon": b";", "tab": b"\t", "bar": b"|", "space": b" "}
_TYPE_CODE = re.compile(r"[ifb]|c[0-9]+")
_RECORDS_SEEN = 100


@dataclass(frozen=True)
class Layout:
    dialect: Dialect
    names: Sequence[str]  # numbers, where there is no header
    after: int  # the line after which the rows start
    header: bool = False
    codes: Sequence[str] = ()  # the types on the first line of a STREAM data file
    doubt: str = ""  # why the first row may be a header after all


def _candidates(head: bytes, reading: Reading) -> list[tuple[Dialect, list[Record]]]:
    """The records under each likely delimiter, the likeliest first."""
    marks = [DELIMITERS[reading.delimiter]] if reading.delimiter != "auto" else list(DELIMITERS.values())[:4]
    skip = reading.skip
    if declared := re.match(rb'"?sep=([^"\r\n])"?[\r\n]', head):
        marks, skip = [declared[1]], max(skip, 1)
    found = []
    for dialect in map(Dialect, marks):
        records, _ = split_records(head, dialect, most=_RECORDS_SEEN + skip)
        found.append((dialect, [record for record in records if record.line > skip and not record.blank]))

    def likelihood(candidate: tuple[Dialect, list[Record]]) -> tuple[bool, int, bool]:
        width, count = _usual_width(candidate[1])
        return width > 1, count, candidate[0].delimiter != b","  # in `1,5;2,5` the commas are decimal

    return sorted(found, key=likelihood, reverse=True)


def _usual_width(records: Sequence[Record]) -> tuple[int, int]:
    """And how many records have it."""
    widths = Counter(len(record.cells) for record in records if not record.fault)
    return max(widths.items(), key=lambda each: (each[1], each[0]), default=(0, 0))


def _is_wordy(record: Record) -> bool:
    return not any(could_be(text, DOUBLE) or could_be(text, TIMESTAMP) for text in record.texts if text)


def _with_header(dialect: Dialect, record: Record) -> Layout:
    return Layout(dialect, [" ".join(text.split()) for text in record.texts], record.line, header=True)


def _numbered(dialect: Dialect, width: int, after: int) -> Layout:
    return Layout(dialect, [str(number) for number in range(1, width + 1)], after)


def _stream_layout(records: Sequence[Record]) -> Layout | None:
    if not records or not all(map(_TYPE_CODE.fullmatch, codes := records[0].texts)):
        return None
    return replace(_numbered(Dialect(bare=True), len(codes), records[0].line), codes=codes)


def guess_layout(head: bytes, reading: Reading) -> Layout:
    """With no schema to go by."""
    dialect, records = _candidates(head, reading)[0]
    if reading.header == "auto" and (layout := _stream_layout(records)):
        return layout
    width, _ = _usual_width(records)
    full = (record for record in records if len(record.cells) == width and record.width > width // 2)
    first = next(full, records[0] if records else None)
    if first and (reading.header == "yes" or (reading.header == "auto" and _is_wordy(first))):
        return _with_header(dialect, first)
    return _numbered(dialect, width, records[0].line - 1 if records else 0)


def fit_layout(head: bytes, target: Target) -> tuple[Layout, Picks]:
    """Raises `ValueError`, naming the cause, where the file does not fit."""
    reading, candidates = target.reading, _candidates(head, target.reading)
    wanted = {loosely(column) for column in map(target.column_for, target.schema) if not column.isdecimal()}
    dialect, records = candidates[0]
    stream = _stream_layout(records) if reading.header == "auto" else None
    if stream and (len(set(stream.codes)) < len(stream.codes) or not wanted <= set(stream.codes)):
        return stream, _pick_by_place(_stream_timing(stream, target), stream, records[1:])
    named = [
        (len(wanted.intersection(map(loosely, record.texts))), each, record)
        for each, seen in (candidates if reading.header != "no" else ())
        for record in seen
    ]
    if (best := max(named, key=lambda each: each[0], default=None)) and best[0]:
        count, each, record = best
        is_first = record.line == records[0].line
        if count == len(wanted) or count > 1 or (is_first and _is_wordy(record)):
            _refuse_rows_above(record, dict(candidates)[each], target)
            layout = _with_header(each, record)
            return layout, pick_by_name(layout.names, target)
    layout = guess_layout(head, reading)
    if layout.header and (reading.header == "yes" or not wanted or _cannot_be_a_row(layout, records, target)):
        try:
            return layout, pick_by_name(layout.names, target)
        except ValueError as error:
            hint = "to take the columns in order, set `header` to no and `skip` to the lines above the rows"
            raise ValueError(f"line {layout.after}: {error}; {hint}") from None
    if len(target.schema) > 1:
        dialect, records = max(candidates, key=lambda each: sum(_could_be_a_row(row, target) for row in each[1]))
    headless, picks = _headless(dialect, records, target)
    if layout.header and all(type_.kind == Kind.STRING for type_ in target.schema.values()):
        doubt = f"line {layout.after} names no field, so it is read as a row; the feed's `header` can settle that"
        return replace(headless, doubt=doubt), picks
    return headless, picks


def _could_be_a_row(record: Record, target: Target) -> bool:
    if record.width != len(target.schema):
        return False
    return all(map(could_be, record.texts, target.schema.values()))


def _refuse_rows_above(header: Record, records: Sequence[Record], target: Target) -> None:
    """What is above the header is dropped as a title, so it must not be data."""
    above = [record for record in records if record.line < header.line and _could_be_a_row(record, target)]
    typed = any(type_.kind != Kind.STRING for type_ in target.schema.values())
    if len(above) > (0 if typed else 1):
        raise ValueError(
            f"line {header.line} looks like a header, but line {above[0].line} above it looks like a row; "
            f"set the feed's `skip` to {header.line - 1}, or its `header` to no"
        )


def _cannot_be_a_row(layout: Layout, records: Sequence[Record], target: Target) -> bool:
    """One word where a number belongs may be a bad cell. More are a header, as is a word over text that is numbers."""
    typed = [type_ for type_ in target.schema.values() if type_.is_number or type_.is_time]
    if len(typed) > 1 or len(layout.names) != len(target.schema):
        return True
    rows = [record.texts for record in records if record.line > layout.after and len(record.cells) == len(layout.names)]
    fields = list(map(loosely, target.schema))
    return not typed and (
        any(len(rows) > 1 and all(text[:1].isdigit() for text in column) for column in zip(*rows, strict=True))
        or any(get_close_matches(loosely(name)[:100], fields, cutoff=0.8) for name in layout.names)
    )


def _stream_timing(layout: Layout, target: Target) -> Target:
    """A timestamp leads as an extra `i`."""
    extra = layout.codes[: max(0, len(layout.codes) - len(target.schema))]
    return replace(target, reading=replace(target.reading, timestamps=True)) if "i" in extra[:1] else target


def _headless(dialect: Dialect, records: Sequence[Record], target: Target) -> tuple[Layout, Picks]:
    leads = _time_place(target) is not None
    rows = [record for record in records if len(record.cells) > 1 or not leads]
    least = len(target.schema) + leads
    width = _usual_width(rows)[0] if rows else least
    if not target.reading.columns:
        filled = max((record.width for record in rows if len(record.cells) == width), default=0)
        width = max(filled, least) if width > least else width
        fitting = sum(len(record.cells) == least for record in rows)
        width = least if fitting * 3 >= len(rows) and not _sign_place(rows, width, leads, target) else width
    layout = _numbered(dialect, width, records[0].line - 1 if records else target.reading.skip + 1)
    return layout, _pick_by_place(target, layout, rows)


def _time_place(target: Target) -> int | None:
    """Of a time column that is no field."""
    column = target.reading.time_column
    if column.isdecimal() and int(column):
        return int(column) - 1
    if column and not target.time_field:
        raise ValueError(f"it has no header to name the column `{shorten(column)}`; give the column's number")
    return 0 if target.reading.timestamps and not column else None


def _sign_place(rows: Sequence[Record], width: int, leads: bool, target: Target) -> list[int]:
    """Of a relation's signs, if it has them: ahead of the fields, or else after."""
    if not target.relation or width <= len(target.schema) + leads:
        return []
    last = [record.cells[width - 1] in (b"+", b"-") for record in rows if len(record.cells) >= width]
    return [width - 1 if sum(last) * 2 > len(last) else int(leads)]


def _pick_by_place(target: Target, layout: Layout, rows: Sequence[Record]) -> Picks:
    width, time = len(layout.names), _time_place(target)
    if layout.codes and target.reading.timestamps and width > len(target.schema):
        time = 0
    if time is not None and time >= width:
        raise ValueError(f"for the clock: it has no column {time + 1}")
    signs = _sign_place(rows, width, time is not None, target)
    places = [index for index in range(width) if index != time and index not in signs]
    if target.reading.timestamps and not target.reading.time_column and width == len(target.schema):
        places = list(range(width))  # the leading time is itself the first field
    given = {name: find_column(column, layout.names) for name, column in target.reading.columns.items() if column}
    if unplaced := [name for name, index in given.items() if index is None]:
        raise ValueError(f"it has no header, so give `{unplaced[0]}` a column's number, from 1 to {width}")
    fields = {name: index for name, index in given.items() if index is not None}
    places, others = [index for index in places if index not in fields.values()], target.schema.keys() - fields.keys()
    if others and len(places) != len(others):
        hint = "the feed's `columns` can give each field's column number"
        hint += ", and `timestamps` says that the first is a time" if len(places) == len(others) + 1 else ""
        needed = f"{plural(len(target.schema), 'field')} ({shorten(', '.join(target.schema))})"
        raise ValueError(f"it has {plural(width, 'column')} and no header that names the {needed}; {hint}")
    fields |= zip((name for name in target.schema if name in others), places, strict=False)
    labels = {index: f"{index + 1} ({name})" for name, index in fields.items()}
    names = [labels.get(index, number) for index, number in enumerate(layout.names)]
    return Picks(names, fields, fields.get(target.time_field, time), next(iter(signs), None))
