"""Files as people have them."""

import gzip
import json
import math
import random
from datetime import datetime

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from headrace.connectors import streams
from headrace.connectors.scanner import cells as scanned
from tests.engine.command import echo_flow, headrace, written

SCHEMA = "id: string, unit_price: double, time: timestamp"
ROWS = [["007", 1234.5, "2026-03-04T09:30:00Z"], ["a b", -2.0, "2026-03-14T15:00:01Z"]]
BODY = "007,1234.5,2026-03-04T09:30:00Z\na b,-2,2026-03-14T15:00:01Z\n"
CLEAN = f"id,unit_price,time\n{BODY}"


def with_times(first, second):
    return f'id,unit_price,time\n007,1234.5,"{first}"\na b,-2,"{second}"\n'


@pytest.fixture(params=[0, math.inf], ids=["scanned", "careful"])
def read(tmp_path, monkeypatch, request):
    monkeypatch.setattr(scanned.SCANNER, "worth_loading", request.param)

    def read(content, *options, schema=SCHEMA, name="t.csv", settings=""):
        file = tmp_path / name if content is None else written(tmp_path / name, content)
        flow = echo_flow(tmp_path, schema, settings)
        return headrace("run", flow, "--input", f"In={file}", "--format", "jsonl", *options)

    return read


VARIANTS = {
    "no header": BODY,
    "no header, trailing commas": BODY.replace("\n", ",\n"),
    "mark and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "no final break": CLEAN.strip(),
    "order, case and extras": "Time,x,ID,Unit Price\n2026-03-04 09:30,,007,1234.5\n2026-03-14 15:00:01,1,a b,-2\n",
    "semicolons": CLEAN.replace(",", ";").replace("1234.5", "1.234,5"),
    "semicolons, no header": BODY.replace(",", ";").replace(".", ","),
    "declared delimiter": "sep=|\n" + CLEAN.replace(",", "|"),
    "tabs": CLEAN.replace(",", "\t"),
    "padding": CLEAN.replace(",", " , "),
    "padding round quotes": CLEAN.replace("007,", ' "007" , '),
    "blank rows": "\n" + CLEAN.replace("\n", "\n\n,,\n  \n"),
    "quoted blank rows": CLEAN + '"","",""\n',
    "title": f"Trades, March\nExported 2026-03-20,,\n\n{CLEAN}",
    "trailing commas on rows": "id,unit_price,time\n" + BODY.replace("\n", ",\n"),
    "thousands": CLEAN.replace("1234.5", '"1,234.50"').replace("-2,", "\N{MINUS SIGN}2,"),
    "day first": with_times("04/03/2026 09:30", "14/03/2026 15:00:01"),
    "month first": with_times("3/4/26 9:30 AM", "3/14/26 3:00:01 PM"),
    "dots": with_times("04.03.2026 09:30", "14.03.2026 15:00:01"),
    "month names": with_times("Mar 4, 2026 09:30 UTC", "Sat, 14 Mar 2026 16:00:01 +0100"),
    "zones": with_times("2026-03-04T15:00:00+05:30", "2026/03/14 16:00:01 Europe/Berlin"),
    "epoch": with_times(1772616600, "1773500401.0"),
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_a_variant_reads_as_the_clean_file(read, variant):
    done = read(VARIANTS[variant])
    assert (done.status, done.err, done.rows) == (0, "", ROWS)


@pytest.mark.parametrize(
    ("content", "cause", "setting"),
    [
        (with_times("03/04/2026 09:30", "03/05/2026"), "could be 3 April or March 4", "date_order=mdy"),
        ("id;unit_price;time\n007;1.234;1772616600\n", "`1.234` could be", "decimal=point"),
        (BODY + CLEAN, "line 1 above it looks like a row", "skip=2"),
        (CLEAN.encode("utf-16"), "not UTF-8", "encoding=utf-16"),
        (CLEAN.replace("unit_price", "last"), "no column `unit_price`", "columns.unit_price=last"),
        ("1," + BODY.replace("\na", "\n2,a"), "4 columns and no header", "timestamps=true"),
    ],
)
def test_what_is_ambiguous_names_the_setting_that_settles_it(read, content, cause, setting):
    refused = read(content)
    assert (refused.status, refused.out) == (2, "")
    assert cause in refused.err
    assert f"`{setting.split('=')[0].split('.')[0]}`" in refused.err
    settled = read(content, "--set", setting)
    assert (settled.status, settled.rows[0][::2]) == (0, ROWS[0][::2])


def test_units_zones_and_null_words_are_declared(read):
    assert read(with_times(1772616600000, 1773500401000), settings="time_unit: ms").rows == ROWS
    assert "time_unit" in read(with_times(1772616600000, 1773500401000)).err
    assert read(with_times("2026-03-04 10:30", "2026-03-14 16:00:01"), "--set", "zone=Europe/Berlin").rows == ROWS
    assert "twice or never" in read(with_times("2026-10-25 02:30", 0), "--set", "zone=Europe/Berlin").err
    assert read("a\nNA\n1\n", "--set", "nulls=NA", schema="a: int").rows == [[None], [1]]


def test_other_formats(read, tmp_path):
    lines = "".join(json.dumps(dict(zip(["ID", "unit_price", "time"], row, strict=True))) + "\n" for row in ROWS)
    assert read(lines, name="t.jsonl").rows == ROWS
    assert read(gzip.compress(lines.encode()), name="t.jsonl.gz").rows == ROWS
    assert read(gzip.compress(CLEAN.encode()), name="T.CSV.GZ").rows == ROWS
    times = [datetime.fromisoformat(row[2]) for row in ROWS]
    table = pa.table({"time": times, "id": pa.array(["007", "a b"]).dictionary_encode(), "unit_price": [1234.5, -2]})
    pq.write_table(table, tmp_path / "t.parquet")
    assert read(None, name="t.parquet").rows == ROWS


@pytest.mark.parametrize("name", ["t.parquet", "t.csv.gz"])
def test_a_damaged_or_missing_file_cannot_start(read, name):
    for done in (read(None, name=name), read("nonsense", name=name)):
        assert done.status == 2
        assert name in done.err


def test_a_json_line_that_is_unlike_the_rest_is_read_or_rejected_alone(read):
    done = read(
        '{"a": 1, "b": "x"}\n\n{"A": "2"}\n{"a": 1.5}\nnull\n{"a":\n[3, "y"]\n',
        schema="a: int, b: string",
        name="t.jsonl",
    )
    assert done.rows == [[1, "x"], [2, None], [3, "y"]]
    assert [line.split(", ")[1][:6] for line in done.err.splitlines()[:3]] == ["line 4", "line 5", "line 6"]


def test_json_numbers_at_the_edge_of_a_double(read):
    done = read(
        '{"a": 1, "t": 0.5}\n{"a": 9007199254740993, "t": 1}\n{"a": 1e999, "t": 1}\n',
        schema="a: double, t: timestamp",
        name="t.jsonl",
    )
    assert [row[0] for row in done.rows] == [1.0, 2.0**53]
    assert "line 3: In: column a: `1e999` does not fit a double" in done.err


def test_stream_data_files(read):
    schema = "name: string(20), value: int"
    done = read("i,c20,i\n1,ann,7\n\n3\n4,bob,2\n", schema=schema, name="R.dat")
    assert [(event["at"], event["after"]) for event in done.events] == [(1, 1), (4, 3)]
    assert read("c20,i\nann,7\n", schema=schema, name="R.load").rows == [["ann", 7]]
    done = read("i,b,c20,i\n1,+,ann,7\n2\n4,-,ann,7\n", schema=schema, name="R.dat", settings="relation: true")
    assert (done.status, [(event["at"], event["sign"]) for event in done.events]) == (0, [(1, "+"), (4, "-")])


def test_a_bad_cell_rejects_its_row_alone(read):
    done = read(b'a,b\n1,"x\ny"\n\noops,z\n2,\xe9\n3\n4,"open\n5,ok\n', schema="a: int, b: string")
    assert (done.status, done.rows) == (1, [[1, "x\ny"], [5, "ok"]])
    causes = [line.partition("t.csv, ")[2] for line in done.err.splitlines()]
    assert causes[0] == "line 5: In: column a: `oops` is not an int"
    assert causes[1].startswith("line 6: In: column b: `\ufffd` is not UTF-8")
    assert causes[2].startswith("line 7: In: `3` has 1 cell")
    assert causes[3].startswith("line 8: In: the quote that opens column 2")
    assert done.err.endswith("4 rows rejected\n")


def test_a_byte_order_mark_is_no_part_of_a_name(read):
    assert read(b"\xef\xbb\xbfts,v\n1,2\n", schema="v: int, ts: int").rows == [[2, 1]]


def test_codes_keep_their_zeros(read):
    assert read("id\n007\n7\n", schema="id: string").rows == [["007"], ["7"]]


def test_an_empty_field_doubled_quotes_and_a_quoted_line_break(read):
    assert read('id,note\n,"a ""b""\nc"\n', schema="id: string, note: string").rows == [[None, 'a "b"\nc']]


def test_zero_null_and_false_are_written_so_that_they_read_back(read, tmp_path):
    schema = "a: int, b: int, c: bool"
    read("a,b,c\n0,null,false\nnull,null,null\n", "--output", tmp_path / "out.csv", schema=schema)
    assert (tmp_path / "out.csv").read_text() == "a,b,c\n0,,false\nnull,null,null\n"
    assert read(None, name="out.csv", schema=schema).rows == [[0, None, False], [None] * 3]


@pytest.mark.parametrize("seed", range(12))
def test_where_blocks_end_changes_nothing(read, monkeypatch, tmp_path, seed):
    choose = random.Random(seed).choice
    cells = {"x": "x", " pad ": "pad", '"a,b"': "a,b", '"l\nm"': "l\nm", '""""': '"', "": None, "null": None}
    cells |= {'"null"': "null", '" kept "': " kept ", '""': ""} | ({'5" nail': '5" nail'} if seed % 2 else {})
    end, text, rows, bad = choose(["\n", "\r\n"]), "n,s\n", [], []
    for number in range(400):
        cell, kind = choose(list(cells)), choose("rrrrrrrrrrrrbfw" if seed % 3 else "rrrrrrrbf")
        if kind == "r":
            rows.append([number, cells[cell]])
        elif kind != "b":
            bad.append(text.count("\n") + 1)
        text += {"r": f"{number},{cell}", "b": choose(["", ","]), "f": f"?,{cell}", "w": "1,2,3"}[kind] + end
    monkeypatch.setattr(streams, "BLOCK_BYTES", choose([7, 40, 200, 2**20]))
    assert read(text, "--errors", tmp_path / "bad.jsonl", schema="n: int, s: string").rows == rows
    origins = [json.loads(line)["origin"] for line in (tmp_path / "bad.jsonl").read_text().splitlines()]
    assert [int(origin.rpartition(" ")[2]) for origin in origins] == bad
