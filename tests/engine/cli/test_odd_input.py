"""Files that are odd or broken end in a result or a message."""

import json
import random
from pathlib import Path

import pytest

from tests.engine.command import echo_flow, headrace, written

EVENT = '{"at": 1, "stream": "In", "row": [7]}\n'
VALUES = [None, True, 0, -1, 2.5, 2**63, 1e300, float("nan"), "", "x", "1e999", "\ud800", "-", "In", "R", [], {}, [[1]]]
VALUES += [{"k": "a"}, {"K": 1, "z": 2}, "2026-02-30", "9999-12-31T23:59:59Z", -62135596800]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.cql", "-- a comment\rREGISTER STREAM In (v INTEGER);\rSELECT v FROM In;\r"),
        ("a.siddhi", "-- a comment\rdefine stream In (v int);\rfrom In insert into Out;\r"),
    ],
)
def test_a_carriage_return_ends_a_comment(tmp_path, name, text):
    done = headrace("run", written(tmp_path / name, text), "--events", written(tmp_path / "e.jsonl", EVENT))
    assert (done.status, done.out) == (0, "v\n7\n")


def test_a_tab_in_a_flow_file_is_named(tmp_path):
    done = headrace("check", written(tmp_path / "a.flow.yaml", "format: 1\ndescription: café\nnodes:\n\tIn: {}\n"))
    assert "line 4, column 1: broken YAML: indent with spaces, not tabs" in done.err


def test_events_in_one_json_document_are_refused_once(tmp_path):
    events = written(tmp_path / "e.json", json.dumps([json.loads(EVENT)], indent=2))
    done = headrace("run", echo_flow(tmp_path, "v: int"), "--events", events)
    assert (done.status, done.err.count("\n")) == (2, 1)
    assert "one JSON document" in done.err


def test_a_header_that_misnames_a_field_sends_nothing_in_the_wrong_order(tmp_path, processes):
    server = processes.serve(echo_flow(tmp_path, "symbol: string, bid: double, ask: double"))
    done = server.run("enqueue", "In", typed="ticker,ask,bid\nA,2,1\n")
    assert done.returncode == 1
    assert "the lines from 1 on were not acknowledged" in done.stderr
    assert "no column `symbol`" in done.stderr
    assert "separated by commas" in server.run("enqueue", "In", typed="A;1;2\n").stderr


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="this system has no full device")
def test_a_full_disk_under_the_output_or_the_messages(tmp_path, processes):
    flow, rows = echo_flow(tmp_path, "v: int"), written(tmp_path / "t.csv", "v\nx\n7\n")
    with Path("/dev/full").open("w") as full:
        check, run = (
            processes.start("check", flow, stdout=full),
            processes.start("run", flow, "--input", rows, stderr=full),
        )
    assert check.communicate()[1].endswith("standard output cannot be written: no space left on device\n")
    assert run.communicate()[0] == "v\n7\n"


def test_a_converted_flow_finds_its_modules_from_another_folder(tmp_path):
    echo_flow(tmp_path, "v: int")
    text = """format: 1
parameters: {NAME: echo}
nodes:
  In: {type: input, schema: {v: int}}
  Plain: {type: module, from: In, file: echo.flow.yaml}
  Chosen: {type: module, from: Plain, file: "${NAME}.flow.yaml"}
  Out: {type: output, from: Chosen}
"""
    (moved := tmp_path / "elsewhere" / "top.flow.yaml").parent.mkdir()
    assert headrace("convert", written(tmp_path / "top.flow.yaml", text), moved).status == 0
    assert headrace("run", moved, "--events", written(tmp_path / "e.jsonl", EVENT)).out == "v\n7\n"


def test_a_converted_flow_finds_its_reference_data(tmp_path):
    written(tmp_path / "known.csv", "v\n7\n")
    text = "format: 1\nnodes:\n  Known: {type: table_input, file: known.csv, schema: {v: int}}\n"
    (moved := tmp_path / "elsewhere" / "top.flow.yaml").parent.mkdir()
    headrace("convert", written(tmp_path / "top.flow.yaml", text + "  Out: {type: output, from: Known}\n"), moved)
    assert headrace("run", moved).out == "sign,v\n+,7\n"


@pytest.mark.parametrize(("test", "hint"), [("v is null", "isnull(x)"), ("v > 1 ? true : false", "if a then b else c")])
def test_another_language_s_syntax_gets_ours(tmp_path, test, hint):
    flow = echo_flow(tmp_path, "v: int", more=f"  Op: {{type: filter, from: In, predicates: ['{test}']}}\n")
    assert f"; write {hint}" in headrace("check", flow).err


def test_a_rejected_row_keeps_its_times_in_a_form_that_reads_back(tmp_path):
    more = "  Op: {type: map, from: In, fields: {w: 1 % v}}\n  Rest: {type: output, from: Op}\n"
    flow, errors = echo_flow(tmp_path, "v: int, t: timestamp, span: interval", more=more), tmp_path / "errors.jsonl"
    headrace("run", flow, "--input", written(tmp_path / "t.csv", "0,60,90000\n"), "--errors", errors)
    assert json.loads(json.loads(errors.read_text())["row"]) == {"v": 0, "t": "1970-01-01T00:01:00Z", "span": 90000}


def damaged_event(chance, second):
    event = {"at": second, "stream": chance.choice(["In", "R"]), "row": ["a", second, second], "sign": "+"}
    if chance.random() < 0.4:
        event["row"][chance.randrange(3)] = chance.choice(VALUES)
    if chance.random() < 0.4:
        event[chance.choice(["stream", "row", "sign", "other"] + ["at"] * (second > 30))] = chance.choice(VALUES)
    line = bytearray(json.dumps(event).encode())
    if chance.random() < 0.2:
        line[chance.randrange(1, len(line))] = chance.choice(b'\xff"{}[],:\\-e9')
    return bytes(line)


@pytest.mark.parametrize("seed", range(25))
def test_each_damaged_event_gives_a_row_or_a_rejection_at_its_line(tmp_path, seed):
    columns = "(k CHAR(4), v INTEGER, t TIMESTAMP)"
    text = f"REGISTER STREAM In {columns}; REGISTER RELATION R {columns}; SELECT * FROM In; SELECT * FROM R;"
    chance, errors = random.Random(seed), tmp_path / "errors.jsonl"
    events = written(tmp_path / "e.jsonl", b"\n".join(damaged_event(chance, second) for second in range(40)))
    done = headrace(
        "run", written(tmp_path / "a.cql", text), "--events", events, "--format", "jsonl", "--errors", errors
    )
    rejected = [int(json.loads(line)["origin"].rpartition("line ")[2]) for line in errors.read_bytes().splitlines()]
    assert done.status == 1
    assert sorted(rejected + [event["after"] for event in done.events]) == list(range(1, 41))
