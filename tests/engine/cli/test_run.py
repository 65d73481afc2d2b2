import gzip
import json
import os
import signal
import subprocess
import sys
import threading
import time

import pyarrow.parquet as pq
import pytest

from headrace.flow.file import load_flow
from tests.engine.command import counting_flow, echo_flow, headrace, written

COMMAND = [sys.executable, "-m", "headrace.cli"]
ENDLESS = "feeds:\n  In: {source: generator, rows: 0}\n"
posix_only = pytest.mark.skipif(sys.platform != "linux", reason="needs signals and /dev/full")


def events_file(folder, *events):
    return written(folder / "events.jsonl", "".join(f"{json.dumps(event)}\n" for event in events))


def test_json_lines_have_the_documented_form(tmp_path):
    flow = echo_flow(tmp_path, "d: double, t: timestamp")
    events = events_file(
        tmp_path,
        {"at": 1},
        {"at": 2, "stream": "In", "row": {"d": 3, "t": 0.5}},
        {"stream": "In", "row": ["NaN", None]},
    )
    assert headrace("run", flow, "--events", events, "--format", "jsonl").out.splitlines() == [
        '{"stream": "Out", "after": 2, "at": 2.0, "row": {"d": 3.0, "t": "1970-01-01T00:00:00.500000Z"}}',
        '{"stream": "Out", "after": 3, "at": 2.0, "row": {"d": "NaN", "t": null}}',
    ]


def test_bad_events_are_rejected_by_line(tmp_path):
    good = {"at": 5, "stream": "In", "row": [1]}
    bad = [good | {"at": 4}, good | {"stream": "Inn"}, good | {"row": [1, 2]}, good | {"sign": "-"}, {"time": 1}, 7]
    events, errors = events_file(tmp_path, good, *bad, good), tmp_path / "errors.jsonl"
    done = headrace("run", echo_flow(tmp_path, "v: int"), "--events", events, "--errors", errors)
    assert (done.status, done.out) == (1, "v\n1\n1\n")
    assert done.err.splitlines()[-2:] == [f"and 1 more; they are all in {errors}", "6 rows rejected"]
    kept = list(map(json.loads, errors.read_text().splitlines()))
    assert [each["origin"] for each in kept] == [f"{events}, line {line}" for line in range(2, 8)]
    causes = ["runs backwards", "did you mean `In`", "expected 1 value", "is a stream", "no key", "an event is"]
    assert all(cause in each["cause"] for cause, each in zip(causes, kept, strict=True))


def test_several_outputs_are_printed_in_order_under_their_names(tmp_path):
    flow = echo_flow(tmp_path, "v: int", more="  Too: {type: output, from: In}\n")
    assert headrace("run", flow, "--input", written(tmp_path / "t.csv", "1\n2\n")).out == "Out,1\nToo,1\nOut,2\nToo,2\n"


@pytest.mark.parametrize("name", ["o.csv", "o.tsv", "o.jsonl", "o.parquet", "o.csv.gz"])
def test_a_relation_reads_back_from_every_format(tmp_path, name):
    flow = echo_flow(tmp_path, "k: string, v: double", "relation: true")
    text = 'sign,k,v\n+,"a,\tb",1.5\n+,"",\n-,"a,\tb",1.5\n'
    assert headrace("run", flow, "--input", written(tmp_path / "t.csv", text), "--output", tmp_path / name).out == ""
    assert headrace("run", flow, "--input", tmp_path / name).out == text


def test_an_output_with_no_rows_still_has_its_columns(tmp_path):
    flow, empty = echo_flow(tmp_path, "v: int"), written(tmp_path / "t.csv", "")
    assert headrace("run", flow, "--input", empty, "--output", tmp_path / "o.parquet").status == 0
    assert pq.read_table(tmp_path / "o.parquet").column_names == ["v"]


def test_a_column_outside_the_schema_can_drive_the_clock(tmp_path):
    trades = written(tmp_path / "t.csv", "t,v,seen\n0,1,1\n0,1,4\n0,1,2\n0,1,\n0,1,12\n")
    done = headrace("run", counting_flow(tmp_path), "--input", trades, "--time-field", "In=seen")
    assert done.out == "n\n2\n1\n"
    assert "line 4: In: time runs backwards" in done.err
    assert "line 5: In: column seen: it drives the clock" in done.err


def test_time_may_run_backwards_where_nothing_uses_the_clock(tmp_path):
    flow = echo_flow(tmp_path, "t: long", "time_field: t")
    done = headrace("run", flow, "--input", written(tmp_path / "t.csv", "5\n3\n"), "--format", "jsonl")
    assert (done.status, [event["at"] for event in done.events]) == (0, [5, 5])


def test_notices(tmp_path):
    trades = written(tmp_path / "t.csv", "1.5,1\n")
    assert "so the wall clock is used" in headrace("run", counting_flow(tmp_path), "--input", trades).err
    timed = counting_flow(tmp_path, settings="time_field: t")
    assert headrace("run", timed, "--input", trades).err == ""
    assert "finer than the tick of 1 s" in headrace("run", timed, "--input", trades, "--tick", "1").err
    written(timed, timed.read_text().replace("type: time,", "type: tuple,"))
    assert "at the end of input, Count still holds" in headrace("run", timed, "--input", trades).err


def test_an_output_never_overwrites_an_input(tmp_path):
    flow, trades = echo_flow(tmp_path, "v: int"), written(tmp_path / "t.csv", "1\n")
    os.link(trades, tmp_path / "link.csv")
    for options in (["--output", tmp_path / "link.csv"], ["--errors", trades], ["--output", flow]):
        done = headrace("run", flow, "--input", trades, *options)
        assert (done.status, "is also an input" in done.err) == (2, True)
    assert trades.read_text() == "1\n"


def test_a_run_that_fails_leaves_the_old_file_and_no_thread(tmp_path):
    flow, threads = echo_flow(tmp_path, "v: string"), set(threading.enumerate())
    torn = written(tmp_path / "t.csv.gz", gzip.compress((b"x" * 999 + b"\n") * 3000)[:-20])
    old = written(tmp_path / "out.csv", "old")
    done = headrace("run", flow, "--input", torn, "--output", old)
    assert (done.status, old.read_text()) == (2, "old")
    assert set(tmp_path.iterdir()) == {flow, torn, old}
    assert set(threading.enumerate()) == threads


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ([], "nothing to play"),
        (["--input", "Inn=t.csv"], "did you mean `In`"),
        (["--input", "In=none.csv"], "no such file"),
        (["--input", "t.csv", "--output", "no/such/folder.csv"], "cannot be written"),
        (["--input", "t.csv", "--start", "soon"], "--start: `soon` is not a timestamp"),
        (["--input", "t.csv", "--tick", "0"], "at least a microsecond"),
        (["--input", "t.csv", "--time-field", "when"], "no column `when`"),
        (["--input", "t.csv", "--set", "zone=Mars"], "no time zone"),
        (["--engine", "jet"], "--engine"),
    ],
)
def test_what_cannot_start_says_why(tmp_path, monkeypatch, options, cause):
    monkeypatch.chdir(tmp_path)
    written(tmp_path / "t.csv", "v\n1\n")
    done = headrace("run", echo_flow(tmp_path, "v: int"), *options)
    assert (done.status, done.out) == (2, "")
    assert cause in done.err


def test_convert_lays_out_and_keeps_the_feeds_working(tmp_path):
    written(tmp_path / "t.csv", "1\n")
    (tmp_path / "elsewhere").mkdir()
    flow, out = (
        echo_flow(tmp_path, "v: int", more="feeds:\n  In: {file: t.csv}\n"),
        tmp_path / "elsewhere/new.flow.yaml",
    )
    assert headrace("convert", flow, out).status == 0
    assert load_flow(out).layout.keys() == {"In", "Out"}
    assert load_flow(out).feeds["In"].file == "../t.csv"
    assert headrace("run", out).out == "v\n1\n"


def test_convert_replaces_another_flow_only_by_force(tmp_path):
    flow, other = echo_flow(tmp_path, "v: int"), counting_flow(tmp_path)
    before, refused = other.read_bytes(), headrace("convert", flow, other)
    assert (refused.status, other.read_bytes()) == (2, before)
    assert "give --force" in refused.err
    assert [headrace("convert", flow, other, *options).status for options in (["--force"], [])] == [0, 0]
    assert list(load_flow(other).nodes) == ["In", "Out"]


def launch(*arguments, **options):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    return subprocess.Popen([*COMMAND, "run", *map(str, arguments), "--engine", "python"], text=True, **pipes | options)


@posix_only
def test_standard_input_is_played_as_it_comes_until_an_interrupt(tmp_path):
    flow = echo_flow(tmp_path, "v: int", more="  Kept: {type: output, from: In}\n")
    with launch(flow, "--input", "-", "--output", f"Kept={tmp_path / 'kept.csv'}") as child:
        print("v\n1", file=child.stdin, flush=True)
        assert [child.stdout.readline(), child.stdout.readline()] == ["v\n", "1\n"]
        child.send_signal(signal.SIGINT)
        assert (child.wait(), child.stderr.read().strip()) == (130, "")
    assert list(tmp_path.iterdir()) == [flow]


@posix_only
def test_interrupting_an_endless_feed_keeps_its_rows(tmp_path):
    with launch(echo_flow(tmp_path, "v: int", more=ENDLESS), "--output", tmp_path / "kept.csv") as child:
        while child.poll() is None and not any(draft.stat().st_size for draft in tmp_path.glob(".*")):
            time.sleep(0.02)
        child.send_signal(signal.SIGINT)
        assert (child.wait(), child.stderr.read()) == (130, "")
    assert len((tmp_path / "kept.csv").read_text().splitlines()) > 1000


@posix_only
def test_a_closed_pipe_and_a_full_disk_end_cleanly(tmp_path):
    flow = echo_flow(tmp_path, "v: int", more=ENDLESS)
    with launch(flow) as child:
        child.stdout.readline()
        child.stdout.close()
        assert (child.wait(), child.stderr.read()) == (141, "")
    done = headrace("run", flow, "--output", "/dev/full", "--engine", "python")
    assert (done.status, done.err) == (2, "/dev/full: cannot be written: no space left on device\n")


def test_a_cached_parser_gives_what_a_new_one_does_unless_it_is_damaged(tmp_path, monkeypatch):
    monkeypatch.setenv("HEADRACE_CACHE", str(tmp_path / "cache"))
    app = written(tmp_path / "a.cql", "REGISTER STREAM S (v INTEGER); SELECT v + 1 AS w FROM S; SELECT v + FROM S;")

    def checked():
        return subprocess.run([*COMMAND, "check", app], capture_output=True, text=True, check=False).stderr

    made, cached = checked(), checked()
    for path in (parsers := list((tmp_path / "cache" / "parsers").iterdir())):
        path.write_bytes(path.read_bytes().replace(b"FROM", b"FORM").replace(b"SIGN", b"SING"))
    assert (cached, checked(), len(parsers)) == (made, made, 2)
    assert "line 1, column 69" in made
