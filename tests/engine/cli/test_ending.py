"""Ctrl+C as a terminal sends it, closed pipes and full disks."""

import os
import select
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests.engine.command import echo_flow, written
from tests.engine.servers import eventually

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs signals, /proc and /dev/full")
resource = pytest.importorskip("resource")
MANY = "v\n" + "123456\n" * 100_000  # more than a pipe holds


@pytest.fixture(autouse=True)
def buffered(monkeypatch):
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)


def interrupt(process):
    os.killpg(process.pid, signal.SIGINT)


def ending(process):
    return process.wait(60), process.stderr.read()


def with_room_for(size):
    return {
        "preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size)),
        "env": os.environ | {"PYTHONDONTWRITEBYTECODE": "1"},
    }


@pytest.mark.parametrize("module", ["dataclasses", "click.core", "numpy"])
def test_an_interrupt_in_the_middle_of_an_import(tmp_path, module):
    program = f"""import os, sys
sys.addaudithook(lambda event, details: event == "import" and details[0] == {module!r} and not sent and send())
sent, send = [], lambda: sent.append(1) or os.kill(os.getpid(), 2)
from headrace.cli import main
main()"""
    command = [sys.executable, "-c", program, "check", echo_flow(tmp_path, "v: int")]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert (done.returncode, done.stderr) == (130, "")


@pytest.mark.parametrize("command", [["run", "--input", "-"], ["serve", "-p", "0"]])
def test_an_interrupt_while_the_compiler_is_at_work(tmp_path, processes, monkeypatch, command):
    monkeypatch.setenv("HEADRACE_CACHE", str(tmp_path / "cache"))
    process = processes.start(*command, echo_flow(tmp_path, "v: int"), "--engine", "native", process_group=0)
    eventually(Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text)
    interrupt(process)
    assert ending(process) == (130, "")


@pytest.mark.parametrize("output", ["-", "/dev/stdout"])
def test_an_interrupt_does_not_wait_for_a_reader(tmp_path, processes, output):
    flow, old = echo_flow(tmp_path, "v: int"), written(tmp_path / "errors.jsonl", "old")
    options = "--input", written(tmp_path / "t.csv", MANY), "--output", output, "--errors", old, "--engine", "python"
    reader, writer = os.pipe()
    process = processes.start("run", flow, *options, stdout=writer, process_group=0)
    eventually(lambda: not select.select([], [writer], [], 0)[1])
    interrupt(process)
    assert ending(process) == (130, "")
    assert (old.read_text(), list(tmp_path.glob(".*"))) == ("old", [])
    os.close(reader)
    os.close(writer)


def test_nor_does_that_of_dequeue(tmp_path, processes):
    server, (reader, writer) = processes.serve(echo_flow(tmp_path, "v: int"), "--engine", "python"), os.pipe()
    process = server.start("dequeue", stdout=writer, process_group=0)
    eventually(lambda: server.ask("status")["readers"])
    while select.select([], [writer], [], 0)[1]:
        server.ask("enqueue", "In", b"123456\n" * 200)
    server.ask("enqueue", "In", b"123456\n" * 500)
    interrupt(process)
    assert ending(process) == (130, "")
    os.close(reader)
    os.close(writer)


def test_an_endless_feed_keeps_its_files_when_the_interrupt_also_ends_the_reader(tmp_path, processes):
    more = "  Kept: {type: output, from: In}\nfeeds:\n  In: {source: generator, rows: 0}\n"
    options = "--output", f"Kept={tmp_path / 'kept.csv'}", "--engine", "python"
    flow, (reader, writer) = echo_flow(tmp_path, "v: int", more=more), os.pipe()
    process = processes.start("run", flow, *options, stdout=writer, process_group=0)
    eventually(lambda: not select.select([], [writer], [], 0)[1])
    interrupt(process)
    printed = os.read(reader, 100)
    os.close(reader)
    os.close(writer)
    assert ending(process) == (130, "")
    assert (tmp_path / "kept.csv").read_bytes().startswith(printed)


def test_a_last_write_that_is_cut_short_is_a_failure(tmp_path, processes, monkeypatch):
    monkeypatch.setenv("PYTHONUNBUFFERED", "1")
    flow, rows = echo_flow(tmp_path, "v: int"), written(tmp_path / "t.csv", "v\n123456\n")
    with (tmp_path / "out.csv").open("w") as out:
        process = processes.start("run", flow, "--input", rows, stdout=out, **with_room_for(5))
    assert ending(process) == (2, "standard output cannot be written: file too large\n")


def test_the_status_holds_when_messages_or_help_cannot_be_written(tmp_path, processes):
    flow, rows = echo_flow(tmp_path, "v: int"), written(tmp_path / "t.csv", "v\nx\n")
    with Path("/dev/full").open("w") as full:
        assert processes.start("run", flow, "--input", rows, stderr=full).wait(60) == 1
        assert processes.start("run", stderr=full).wait(60) == 2
        assert ending(processes.start("--help", stdout=full)) == (2, "no space left on device\n")


def test_no_room_for_a_local_table(tmp_path, processes):
    flow = echo_flow(tmp_path, "v: int", "relation: true", "  Table: {type: table_output, from: In}\n")
    status, said = ending(processes.start("run", flow, "--input", "-", **with_room_for(0)))
    assert (status, said.partition(":")[0]) == (2, "a local table cannot be kept")


def test_no_room_for_a_token(tmp_path, processes):
    status, said = ending(processes.start("serve", echo_flow(tmp_path, "v: int"), "-p", 0, **with_room_for(0)))
    token, _, cause = said.partition(": ")
    assert (status, cause, Path(token).exists()) == (2, "cannot be written: file too large\n", False)
