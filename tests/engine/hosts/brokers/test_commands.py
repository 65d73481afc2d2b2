import json
import signal
import sqlite3
from contextlib import closing

import pytest

from tests.engine.brokers import Cluster, broker_flow
from tests.engine.command import headrace
from tests.engine.servers import eventually

COUNTING = "type: aggregate, dimensions: {Two: {type: tuple, size: 2, advance: 2}}, fields: {total: sum(n)}"


def bound(broker, topic):
    return {"broker": broker.address, "topic": topic, "payload": "csv"}


def until_said(process, words, times=1):
    said = ""
    while said.count(words) < times:
        said += (line := process.stderr.readline())
        assert line, said


def test_run_plays_a_file_into_a_broker_that_is_given_by_options(broker, tmp_path, own_settings):
    broker.listen("out")
    (tmp_path / "in.csv").write_text("n\n1\n2\n")
    binding = "--set", f"Out.broker={broker.address}", "--set", "Out.topic=out"
    done = headrace("run", broker_flow(tmp_path, {"file": "in.csv"}), *binding, "--allow-outside")
    assert (done.status, done.out) == (0, "")
    eventually(lambda: broker.read("out") == [b'{"n": 1}', b'{"n": 2}'])


def test_run_listens_until_it_is_interrupted(mosquitto, processes, tmp_path):
    process = processes.start("run", broker_flow(tmp_path, bound(mosquitto, "in"), between=COUNTING), "--allow-outside")
    until_said(process, ": connected")
    mosquitto.send("in", [b"1", b"2", b"3", b"x"])
    assert [process.stdout.readline() for _ in range(2)] == ["total\n", "3\n"]
    until_said(process, "a message on in: In: column n")
    process.send_signal(signal.SIGINT)
    assert (process.stdout.read(), process.wait(60)) == ("", 130)


@pytest.mark.slow
def test_a_server_answers_and_shuts_down_while_a_broker_holds_it_up(mosquitto, processes, tmp_path):
    binding = "--set", f"Out.broker={mosquitto.address}", "--set", "Out.topic=out"
    server = processes.serve(broker_flow(tmp_path), *binding, "--allow-outside", "--state", tmp_path / "state")
    eventually(lambda: server.ask("status")["nodes"]["Out"]["text"] == "connected")
    mosquitto.go_away()
    sender = server.start("enqueue", "In", "--retry", "0")
    sender.stdin.write("1\n")
    sender.stdin.close()
    eventually(lambda: server.ask("status")["nodes"]["Out"]["text"].endswith("1 row waiting"))
    server.process.terminate()
    assert (server.process.wait(60), sender.wait(60) != 0) == (2, True)
    assert "has not acknowledged 1 row" in server.process.stderr.read()


@pytest.mark.slow
@pytest.mark.parametrize("command", [["run"], ["serve", "-p", "0"]])
def test_kills_lose_nothing(broker, processes, tmp_path, command):
    broker.listen("out")
    flow = broker_flow(tmp_path, bound(broker, "in"), bound(broker, "out"))
    table = "  Log: {type: table_append, from: In, table: log}\n"
    flow.write_text(flow.read_text().replace("feeds:", table + "feeds:"))
    lap, laps = 4000, 4
    for number in range(laps):
        process = processes.start(*command, flow, "--allow-outside")
        until_said(process, ": connected", 2)
        broker.send("in", [b"%d" % n for n in range(number * lap, (number + 1) * lap)])
        if number < laps - 1:
            eventually(lambda number=number: b"%d" % (number * lap) in broker.read("out"))
            process.kill()
            process.wait()
    eventually(lambda: len(set(broker.read("out"))) == lap * laps, 120)
    process.send_signal(signal.SIGINT)
    process.wait(60)
    assert list(dict.fromkeys(map(json.loads, broker.read("out")))) == list(range(lap * laps))
    with closing(sqlite3.connect(tmp_path / "Live.sqlite")) as database:
        logged = [n for (n,) in database.execute("select n from log")]
    assert sorted(logged if isinstance(broker, Cluster) else set(logged)) == list(range(lap * laps))
