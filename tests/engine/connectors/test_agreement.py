"""Whole columns are read and written exactly as single cells are."""

import json
import math
import random
import struct
from decimal import Decimal
from unittest.mock import patch
from zoneinfo import ZoneInfo

import pyarrow as pa
import pytest

from headrace.connectors.columns import convert
from headrace.connectors.printer.columns import PRINTER
from headrace.connectors.spellings import Spelling, read_cell
from headrace.connectors.texts import csv_lines, json_lines, json_object
from headrace.values import times
from headrace.values.arrays import raw_values, to_array
from headrace.values.cells import to_brief_text, to_json, to_single
from headrace.values.types import DOUBLE, LONG, SIMPLE_TYPES, STRING, parse_type

TYPES = [*SIMPLE_TYPES.values(), parse_type("string(3)")]
SPELLINGS = [
    Spelling(),
    Spelling("ms", "comma", "dmy", ZoneInfo("Europe/Berlin")),
    Spelling("ns", "", "mdy"),
    Spelling("us", nulls=("NA", "0")),
]
WORDS = """
    0 -0 7 007 +7 -7 - . -. 1. .5 -.5 1.0 1.5 1,5 1,234 1.234 1,234.5 1.2.3 1-2 1/2 --1 0x10 1_0 1e3 1e999
    nan nan(1) -inf Infinity NA null true TRUE t no 2147483648 9223372036854775808 16777217 éèêë ٣
    0.0000005 0.0000015 -0.0000025 1500 2500 -1500 1700000000.123456789 253402300800 18446744073709551617
    2026-03-04 2026-02-30 0000-01-01 0001-01-01T00:00+01:00 9999-12-31T23:59:59.9999999 2026-03-04T24:00
    2026-03-04T09:30:60 2026-03-04T09:30:00.0000025 2026-03-04T09:30Z 2026-03-04T09:30:00-0530 2026-03-04T09
    2026-10-25T02:30 2060-07-01T12:00 03/04/2026 3/4/2026 13/04/2026 04.03.2026 2026/3/4 2026-03-04Z
"""
TEXTS = [
    *WORDS.split(),
    *["", " 1 ", "3/4/2026 09:30:00.5", "9" * 400, "0." + "0" * 30 + "1", "2026-03-04T09:30:00+24:00", None],
]


def one_by_one(values, type_, spelling):
    raws, faults = [], set()
    for index, value in enumerate(values):
        try:
            raws.append(read_cell(value, type_, spelling))
        except ValueError:
            raws.append(None)
            faults.add(index)
    return list(map(repr, raws)), faults


def at_once(column, type_, spelling):
    with patch("headrace.connectors.columns.FEW_ROWS", 0):  # or a short column would be read one by one too
        array, faults = convert(column, type_, spelling)
    return list(map(repr, raw_values(array, type_))), set(faults)


@pytest.mark.parametrize("spelling", SPELLINGS, ids=lambda spelling: spelling.unit)
@pytest.mark.parametrize("type_", TYPES, ids=str)
def test_text(type_, spelling):
    groups = [TEXTS, *([lead, text] for text in TEXTS for lead in ("1", "1.5", "2026-03-05", "2026-03-05T00:00Z"))]
    for texts in groups:
        column = pa.array([None, *texts], pa.string()).cast(pa.binary())[1:]
        assert at_once(column, type_, spelling) == one_by_one(texts, type_, spelling), texts


TYPED = [
    *(pa.array([value, None]) for value in (0, 1, -5, 2**31, 2**53 + 1, 2**63 - 1, 16777217, 1500, True)),
    *(pa.array([value, None]) for value in (0.1, 2.0, 1e300, 2.0**63, math.nan, math.inf, 1700000000.1234567, 2.5e-6)),
    *(pa.array([Decimal(text), None]) for text in ("1.10", "3.00", "0.0000005")),
    *(pa.array([1500, -2500, None], held) for held in (pa.timestamp("ns"), pa.timestamp("s", "Asia/Tokyo"))),
    pa.array([3, None], pa.duration("ms")),
    pa.array([20000, None], pa.date32()),
    pa.array([2**64 - 1], pa.uint64()),
    pa.array(["1", "x", None], pa.string_view()),
]


@pytest.mark.parametrize("type_", TYPES, ids=str)
def test_typed_columns(type_):
    for column in TYPED:
        for spelling in SPELLINGS[:3]:
            assert at_once(column, type_, spelling) == one_by_one(column.to_pylist(), type_, spelling), column


def random_values(type_):
    chance = random.Random(5)
    doubles = [struct.unpack("d", chance.randbytes(8))[0] for _ in range(200)]
    doubles += [round(chance.uniform(-1, 1), chance.randint(1, 17)) * 10 ** chance.randint(-8, 18) for _ in range(900)]
    doubles += [0.0, -0.0, 22.0, 1e-4, 1e16, math.nan, -math.inf]
    moments = [chance.randint(times.EARLIEST, times.LATEST) // step * step for step in (1, 1000, 10**6) * 99]
    return {
        "bool": [True, False],
        "int": [0, -(2**31)],
        "long": [2**63 - 1],
        "float": list(map(to_single, doubles)),
        "double": doubles,
        "timestamp": [*moments, times.EARLIEST, times.LATEST, -1],
        "interval": [*moments, 0, 1, 1_500_000],
        "string": ["", "é", 'a"\\', "\n\x01", "null"],
    }[str(type_)] + [None]


@pytest.fixture(params=["compiled", "by Arrow", "by cell"])
def each_printer(request, monkeypatch):
    monkeypatch.setattr("headrace.connectors.texts.FEW_ROWS", math.inf if request.param == "by cell" else 0)
    monkeypatch.setattr(PRINTER, "worth_loading", 0 if request.param == "compiled" else math.inf)
    assert PRINTER.ready_for(0) == (request.param == "compiled")


@pytest.mark.parametrize("type_", SIMPLE_TYPES.values(), ids=str)
def test_writing(type_, each_printer):
    assert_written_as_cells_are(random_values(type_), type_)


@pytest.mark.parametrize("odd", [None, -0.0, 1e9, 9e-5, 0.1 + 0.2, 0.1234567, math.nan])
def test_writing_short_decimals(odd, each_printer):
    chance = random.Random(0)
    prices = [round(chance.uniform(-1, 1) * 10 ** chance.randint(0, 9), chance.randint(0, 6)) for _ in range(2000)]
    edges = [0.0, 1e-4, -1e-4, 1e8, 99_999_999.999999, 999_999_999.999999, 100_000_001.5]
    assert_written_as_cells_are([*(each for each in prices if abs(each) > 1e-4), *edges, odd], DOUBLE)


def test_writing_rows_of_long_texts_and_nulls(each_printer):
    words = to_array(["skipped", *("é" * size for size in range(1, 20)), None], STRING)[1:]
    lines = csv_lines([words, to_array([None, *range(19)], LONG), words], [STRING, LONG, STRING], "\t").to_pylist()
    assert lines == ["é\t\té\n", *(f"{'é' * (n + 2)}\t{n}\t{'é' * (n + 2)}\n" for n in range(18)), "\t18\t\n"]


def assert_written_as_cells_are(raws, type_):
    column = to_array([raws[0], *raws], type_)[1:]
    expected = [json.dumps({"v": to_json(raw, type_)}, ensure_ascii=False) + "\n" for raw in raws]
    assert json_lines(json_object([column], {"v": type_})).to_pylist() == expected
    if type_ != STRING:
        assert csv_lines([column], [type_]).to_pylist() == [f"{to_brief_text(raw, type_)}\n" for raw in raws]


def test_text_for_a_spreadsheet_is_no_formula():
    lines = csv_lines([to_array(["=1+1", "@a", "-x", "a=b"], STRING)], [STRING], for_spreadsheet=True)
    assert lines.to_pylist() == ["'=1+1\n", "'@a\n", "'-x\n", "a=b\n"]
