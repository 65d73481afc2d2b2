"""The server and its client commands, as real processes."""

import json
import os
import pty
import signal
from pathlib import Path

from tests.engine.command import counting_flow, echo_flow, headrace, written
from tests.engine.servers import eventually

SAMPLE = Path(__file__).parents[4] / "samples" / "AggregateByDim"
TWO_STREAMS = """format: 1
nodes:
  A: {type: input, schema: {n: int, note: string}}
  B: {type: input, schema: {key: string}, relation: true}
  Halved: {type: map, from: A, fields: {n: int(10 / n)}}
  OutA: {type: output, from: Halved}
  OutB: {type: output, from: B}
"""


def test_the_walk_through_in_three_windows(processes):
    server = processes.serve(SAMPLE / "AggregateByDim.flow.yaml")
    dequeue = server.dequeuer("AvgPricePSOut")
    keyboard, terminal = pty.openpty()
    enqueue = server.start("enqueue", "TradesIn", stdin=terminal)
    steps = {
        "1,AMAT,20,1": "",
        "2,AMAT,21,11": "",
        "3,AMAT,22,21": "",
        "4,AMAT,23,31": "",
        "5,AMAT,24,41": "AMAT,5,22,0,60,1,5\n",
        "6,AMAT,25,61": "",
        "7,AMAT,26,119": "",
        "8,AMAT,27,121": "AMAT,2,25.5,60,120,6,7\n",
        "9,AMAT,28,150": "",
        "10,AMAT,29,151": "AMAT,3,28,120,180,8,10\n",
    }
    emitted = 0
    for count, (typed, shown) in enumerate(steps.items(), 1):
        os.write(keyboard, f"{typed}\n".encode())
        eventually(lambda count=count: server.ask("status")["nodes"]["TradesIn"]["rows"] == [count])
        emitted += bool(shown)
        assert server.ask("status")["emitted"] == {"AvgPricePSOut": emitted}
        assert not shown or dequeue.stdout.readline() == shown
    os.write(keyboard, b"\x04")
    assert enqueue.wait(60) == 0
    assert "seqnum,symbol,price,time" in enqueue.stderr.read()
    assert server.run("shutdown").returncode == 0
    assert (dequeue.stdout.read(), dequeue.wait(60), server.process.wait(60)) == ("", 0, 0)
    assert not Path(server.token_file).exists()
    os.close(keyboard)
    os.close(terminal)


def test_with_no_stream_named_each_line_names_its_own(processes, tmp_path):
    server = processes.serve(written(tmp_path / "Two.flow.yaml", TWO_STREAMS))
    as_csv, as_json = server.dequeuer(), server.dequeuer("--json")
    sent = server.run("enqueue", typed='A,5,"x, y"\nB,k\nC,1\nA, 2, null\nB,-,k\nA,0,\n')
    assert sent.returncode == 1
    assert [line.split(":")[0] for line in sent.stderr.splitlines()] == ["line 3", "line 6", "2 rows rejected"]
    assert server.run("enqueue", "--json", typed='{"stream": "B", "row": {"key": "j"}}\n').returncode == 0
    server.process.send_signal(signal.SIGTERM)
    assert as_csv.stdout.read() == 'OutA,2,"x, y"\nOutB,+,k\nOutA,5,null\nOutB,-,k\nOutB,+,j\n'
    events = [json.loads(line) for line in as_json.stdout]
    assert [(event["stream"], event.get("sign"), event["row"]) for event in events][2:4] == [
        ("OutA", None, {"n": 5, "note": None}),
        ("OutB", "-", {"key": "k"}),
    ]
    assert (as_csv.wait(60), as_json.wait(60), server.process.wait(60)) == (0, 0, 0)


def test_a_piped_file_goes_through_but_for_its_bad_lines(processes, tmp_path):
    server = processes.serve(echo_flow(tmp_path, "n: int, text: string"))
    rows = [f'"two\nlines of {n}",{n}\n' for n in range(200_000)]
    rows[150_000] = '"two\nlines",many\n'
    with written(tmp_path / "in.csv", "Text,n\n" + "".join(rows)).open() as file:
        lines = server.client().dequeue("Out")
        enqueue = server.start("enqueue", "In", stdin=file)
        assert enqueue.stderr.read() == "line 300002: In: column n: `many` is not an int\n1 row rejected\n"
    shutdown = server.start("shutdown")
    assert b"".join(lines).decode() == "".join(f'{n},"two\nlines of {n}"\n' for n in range(200_000) if n != 150_000)
    assert shutdown.wait(60) == 0


def test_list_and_status(processes):
    server = processes.serve(SAMPLE / "AggregateByDim.flow.yaml")
    server.ask("enqueue", "TradesIn", (SAMPLE / "TradesIn.csv").read_bytes())
    listed = headrace("list", "-p", server.port).out.splitlines()
    assert listed[0] == "input TradesIn (seqnum int, symbol string(12), price double, time timestamp)"
    assert listed[-1].startswith("output AvgPricePSOut (symbol")
    assert {"TradesIn: 10 rows", "AvgPricePSOut: 3 rows"} <= set(headrace("status", "-p", server.port).out.splitlines())
    assert json.loads(headrace("status", "--json", "-u", f"http://localhost:{server.port}").out)["rejected"] == 0


def test_timers_fire_with_no_input(processes, tmp_path):
    server = processes.serve(counting_flow(tmp_path, size=0.2))
    lines = server.client().dequeue("Out")
    server.ask("enqueue", "In", b"1,1\n2,2\n")
    assert next(lines) == b"2\n"


def test_mistakes_get_plain_messages(processes, tmp_path):
    server = processes.serve(flow := echo_flow(tmp_path, "n: int"))
    second = processes.run("serve", flow, "-p", server.port)
    assert (second.returncode, second.stderr) == (2, f"port {server.port} is already in use; choose another with -p\n")
    assert headrace("dequeue", "Ot", "-p", server.port).err == "no output `Ot`; did you mean `Out`?\n"
    assert headrace("enqueue", "Inn", "-p", server.port).err == "no input `Inn`; did you mean `In`?\n"
    dequeue = server.dequeuer()
    server.process.kill()
    assert dequeue.wait(60) == 1
    assert "rows may have been missed" in dequeue.stderr.read()
    server.process.wait()
    for command in ("enqueue", "dequeue", "list", "status", "shutdown"):
        done = headrace(command, "-p", server.port)
        assert (done.status, done.err.split(";")[0]) == (2, f"no server is listening on port {server.port}")
