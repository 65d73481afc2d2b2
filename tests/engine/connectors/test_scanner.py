"""The scanner reads a file exactly as the careful way does."""

import math
import random
from contextlib import closing
from functools import partial

import pytest

from headrace.connectors import streams
from headrace.connectors.chunks import Reading, Target
from headrace.connectors.files import open_file
from headrace.connectors.records import Dialect
from headrace.connectors.scanner import cells
from headrace.connectors.spellings import Spelling
from headrace.values.arrays import arrow_type, raw_values
from headrace.values.types import SIMPLE_TYPES, parse_type
from tests.engine.connectors.test_agreement import SPELLINGS, TEXTS, TYPES, at_once, one_by_one


def scanned(texts, type_, spelling):
    data = "".join(f"x|{text}\n" for text in texts).encode()
    assert cells.SCANNER.ready_for(cells.SCANNER.worth_loading)
    return cells.Cells(data, len(texts), Dialect(b"|"), 2).column(1, type_, spelling)


def random_text(rng):
    def digits(most):
        return "".join(rng.choices("0000123455555999", k=rng.randint(1, most)))

    if rng.random() < 0.5:
        text = (
            rng.choice(["", "-"])
            + digits(rng.choice([3, 10, 20]))
            + rng.choice(["", f".{digits(12)}", f",{digits(4)}"])
        )
    else:
        year = rng.choice([1, 2, 1900, 1969, 2000, 2024, 2100, 9998, 9999])
        day = f"{year:04}-{rng.randint(0, 13):02}-{rng.choice([0, 1, 28, 29, 30, 31, 32]):02}"
        time = f"{rng.randint(0, 24):02}:{rng.randint(0, 60):02}:{rng.randint(0, 60):02}"
        zone = rng.choice(["", "Z", "+01:00", "-09:30", "+24:00", "+0100"])
        text = day + rng.choice("T ") + time + rng.choice(["", f".{digits(7)}", f".{digits(26)}"]) + zone
    place = rng.randrange(len(text))
    return text if rng.random() < 0.8 else text[:place] + rng.choice([*"/:-+.Z9é", ""]) + text[place + 1 :]


@pytest.mark.parametrize("spelling", [*SPELLINGS, Spelling("us", "comma")], ids=lambda spelling: spelling.unit)
@pytest.mark.parametrize("type_", TYPES, ids=str)
def test_a_cell(type_, spelling):
    rng = random.Random(1)
    texts = [text for text in TEXTS if text and text == text.strip() != "null"] + [
        random_text(rng) for _ in range(1500)
    ]
    for text in texts:
        column = scanned([text, "", text], type_, spelling)
        if column.type == arrow_type(type_):
            assert at_once(column, type_, spelling) == one_by_one([text, None, text], type_, spelling), text
        else:
            assert column.to_pylist() == [text.encode(), None, text.encode()]


@pytest.mark.parametrize(
    ("name", "texts"),
    [
        ("int", ["-7", "2147483647"]),
        ("double", ["-0.25", "3", "123456789.012345"]),
        ("interval", ["-1.5", "60"]),
        ("timestamp", ["1700000000.123456789", "0"]),
        ("timestamp", ["2024-02-29 09:30:00", "2024-02-29T09:30:00.5Z", "1969-12-31T23:59:59.123456789-05:00"]),
    ],
)
def test_plain_spellings_need_no_second_reading(name, texts):
    type_ = SIMPLE_TYPES[name]
    column = scanned(texts, type_, Spelling())
    assert (list(map(repr, raw_values(column, type_))), set()) == one_by_one(texts, type_, Spelling())


def entries(path, target):
    with closing(open_file(path, target)) as source:
        for chunk in (job() for job in source.jobs()):
            rows = zip(*map(raw_values, chunk.rows.columns, target.schema.values()), strict=True)
            for entry, row in enumerate(rows):
                yield chunk.origin(entry), chunk.refused.get(entry) or row


CELLS = [
    "1",
    "22",
    "",
    "null",
    " 3 ",
    "\t",
    "x",
    '"4"',
    '""',
    '"null"',
    '" "',
    '"a""b"',
    '"l\nm"',
    '"l\r\n,;\t"',
    "é" * 40,
]


@pytest.mark.parametrize("seed", range(60))
def test_a_file(tmp_path, monkeypatch, seed):
    rng = random.Random(seed)
    schema = {f"c{n}": parse_type(rng.choice(["string", "int", "double"])) for n in range(rng.randint(1, 4))}
    name, mark = rng.choice([("comma", ","), ("semicolon", ";"), ("tab", "\t")])
    ends, choices = rng.choice([["\n"], ["\r\n"], ["\r"], ["\n", "\r\n", "\r"]]), rng.sample(CELLS, rng.randint(2, 9))
    text = mark.join(schema) + ends[0]
    for _ in range(300):
        width = len(schema) if rng.random() < 0.97 else rng.randint(0, 6)
        text += mark.join(rng.choices(choices, k=width)) + rng.choice(ends)
    (path := tmp_path / "t.csv").write_bytes(text.encode())
    monkeypatch.setattr(streams, "BLOCK_BYTES", rng.choice([50, 300, 2**20]))
    target, ways = Target(schema, reading=Reading(header="yes", delimiter=name, decimal="point")), []
    for threshold in (0, math.inf):
        monkeypatch.setattr(cells.SCANNER, "worth_loading", threshold)
        ways.append(list(entries(path, target)))
    assert ways[0] == ways[1]


@pytest.mark.parametrize("trouble", ["a damaged cache", "a failing compiler"])
def test_trouble_with_machine_code_changes_no_result(tmp_path, monkeypatch, trouble):
    monkeypatch.setenv("HEADRACE_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(cells.SCANNER, "worth_loading", 0)
    as_in_a_new_process = partial(vars(cells.SCANNER).update, _tried=False, _entries={})
    as_in_a_new_process()
    (path := tmp_path / "t.csv").write_text("n\n1\n2\n")
    target = Target({"n": SIMPLE_TYPES["int"]})
    assert [row for _, row in entries(path, target)] == [(1,), (2,)]
    (code,) = (tmp_path / "cache" / "kernels").iterdir()
    code.write_bytes(code.read_bytes()[:-9])
    if trouble == "a failing compiler":
        monkeypatch.setattr("headrace.kernel.native.routines.compile_functions", None)
    as_in_a_new_process()
    assert [row for _, row in entries(path, target)] == [(1,), (2,)]
    assert cells.SCANNER.ready_for(0) == (trouble == "a damaged cache")
    as_in_a_new_process()
