"""The HTTP interface, as any client would use it."""

import json
import random
import shutil
import socket
import subprocess
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path

import pytest

from headrace.hosts.server.client import Client, CutOff
from headrace.hosts.server.protocol import MAX_BACKLOG_BYTES, MAX_BODY_BYTES
from headrace.values.problems import HeadraceError
from tests.engine.command import echo_flow, headrace


@pytest.fixture
def server(processes, tmp_path):
    return processes.serve(echo_flow(tmp_path, "n: int, text: string"))


def request(server, method, path, body=None, **headers):
    headers = {"Authorization": f"Bearer {Path(server.token_file).read_text()}"} | headers
    with closing(HTTPConnection("127.0.0.1", server.port, timeout=60)) as connection:
        connection.request(method, path, body, {name.replace("_", "-"): text for name, text in headers.items()})
        response = connection.getresponse()
        return response.status, response.read().decode()


def test_nothing_works_without_the_token_or_from_a_web_page(server):
    assert Path(server.token_file).stat().st_mode & 0o077 == 0
    paths = ["POST /enqueue/In", "GET /dequeue", "GET /list", "GET /status", "GET /metrics", "POST /shutdown"]
    for method, path in map(str.split, paths):
        for given in ("", "Bearer ", "Bearer wrong-é"):
            assert request(server, method, path, b"1,a\n", Authorization=given)[0] == 401
        assert request(server, method, path, b"1,a\n", Origin="null")[0] == 403
    assert server.ask("status")["nodes"]["In"]["rows"] == [0]


def test_a_client_tells_nothing_to_whatever_has_a_dead_servers_port(server):
    server.process.kill()
    server.process.wait()
    with socket.create_server(("127.0.0.1", server.port)) as stranger:
        assert "is no server of yours" in headrace("status", "-p", server.port).err
        with stranger.accept()[0] as connection:
            assert connection.recv(100) == b""


@pytest.mark.parametrize("padding", [0, 500], ids=["few lines", "many"])
def test_bad_lines_are_numbered_and_the_rest_go_through(server, padding):
    lines = server.client().dequeue("Out", format="json")
    as_csv = b'1,a\n\nx,b\n2\n3,\xff\n4,"open"x\n5,""\n' + b"9,z\n" * padding
    as_json = b'{"n": 1}\n\n{"n": "x"}\n[2]\n{\n7\n[5, ""]\n' + b'{"n": 9, "text": "z"}\n' * padding
    for body, kind in ((as_csv, "text/csv"), (as_json, "application/x-ndjson")):
        receipt = json.loads(request(server, "POST", "/enqueue/In?line=11", body, Content_Type=kind)[1])
        assert (receipt["accepted"], receipt["rejected"]) == (2 + padding, 4)
        assert [error["line"] for error in receipt["errors"]] == [13, 14, 15, 16]
    server.ask("shutdown")
    rows = [row for line in b"".join(lines).splitlines() if (row := json.loads(line))["n"] != 9]
    assert rows == [{"n": 1, "text": "a"}, {"n": 5, "text": ""}, {"n": 1, "text": None}, {"n": 5, "text": ""}]


def test_a_batch_sent_again_is_played_once(server):
    receipts = [server.ask("enqueue", "In", b"1,a\nx,b\n", sender="me", batch=number) for number in (1, 1, 2)]
    assert [(each["repeated"], each["rejected"]) for each in receipts] == [(False, 1), (True, 1), (False, 1)]
    assert server.ask("status")["nodes"]["In"]["rows"] == [2]


def test_bad_requests_are_refused_and_the_server_goes_on(server):
    for path in ("/enqueue/In?format=xml", "/enqueue/In?batch=1", "/enqueue/In?line=x", "/enqueue/In?header=p,q"):
        assert request(server, "POST", path, b"1,a\n")[0] == 400
    status, text = request(server, "POST", "/enqueue/In", Content_Length=str(MAX_BODY_BYTES + 1))
    assert (status, "16 MiB" in text) == (413, True)
    for body in (b"", b"\n", b"\0\0\0", b'"', b"n,text\n", b"\0" * 5000, b"[" * 100_000):
        for path in ("/enqueue", "/enqueue/In", "/enqueue?format=json", "/enqueue/In?format=json"):
            assert request(server, "POST", path, body)[0] == 200
    assert server.ask("enqueue", "In", b"1,a")["accepted"] == 1


def test_metrics(server):
    server.ask("enqueue", "In", b"1,a\n2,b\nx,c\n")
    lines = request(server, "GET", "/metrics")[1].splitlines()
    assert 'headrace_node_rows_total{node="In",port="1"} 2' in lines
    assert 'headrace_output_rows_total{stream="Out"} 2' in lines
    assert {"headrace_rejected_rows_total 1", "# TYPE headrace_readers gauge"} <= set(lines)


def test_a_stalled_reader_is_cut_off_and_told_while_another_gets_every_row(server):
    stalled, keen, sender = server.client().dequeue("Out"), server.client().dequeue("Out"), server.client()
    batch = b"".join(b"%d,%s\n" % (n, b"x" * 10_000) for n in range(400))
    for _ in range(MAX_BACKLOG_BYTES // len(batch) + 8):
        sender.enqueue("In", batch)
        got = b""
        while len(got) < len(batch):
            got += next(keen)
        assert got == batch
    assert sender.status()["cut_off"] == 1
    seen = []
    with pytest.raises(CutOff, match="fell more than 64 MiB behind"):
        seen.extend(stalled)
    assert (batch * 8).startswith(b"".join(seen))


def test_listening_elsewhere_needs_tls_or_an_explicit_no(own_settings, tmp_path):
    refused = headrace("serve", echo_flow(tmp_path, "n: int"), "--host", "0.0.0.0", "-p", 0)
    assert (refused.status, "--tls-certificate" in refused.err) == (2, True)


@pytest.mark.skipif(not shutil.which("openssl"), reason="openssl is needed to make a certificate")
def test_tls(processes, tmp_path):
    certificate, key = tmp_path / "certificate.pem", tmp_path / "key.pem"
    making = "openssl req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*making.split(), "-out", certificate, "-keyout", key], check=True, capture_output=True)
    server = processes.serve(echo_flow(tmp_path, "n: int"), "--tls-certificate", certificate, "--tls-key", key)
    url = f"https://127.0.0.1:{server.port}"
    with pytest.raises(HeadraceError, match="is not trusted"):
        Client(url).status()
    lines = Client(url, certificate).dequeue("Out")
    assert processes.run("enqueue", "In", "-u", url, "--tls-ca", certificate, typed="7\n").returncode == 0
    assert headrace("shutdown", "-u", url, "--tls-ca", certificate).status == 0
    assert list(lines) == [b"7\n"]


def test_no_line_can_stop_a_server(processes, tmp_path):
    schema = "n: int, text: string(5), t: timestamp, l: list(double), b: bool"
    server = processes.serve(echo_flow(tmp_path, schema, "time_field: t"), "--state", tmp_path / "state")
    cells = [
        "1",
        "null",
        "",
        '"',
        '""',
        "1e999",
        "9" * 5000,
        '"\\ud800"',
        "é",
        "\0",
        "[",
        "[1]",
        "{}",
        "true",
        "\r",
        "In",
    ]
    chance, client, lines = random.Random(1), server.client(), server.client().dequeue()
    for batch in range(120):
        rows = [chance.choices(cells, k=chance.choice([1, 5, 5, 5, 6])) for _ in range(chance.choice([1, 3, 60]))]
        form, format_ = chance.choice([("%s", "csv"), ("[%s]", "json"), ('{"stream": "In", "row": [%s]}', "json")])
        body = "\n".join(form % ",".join(row) for row in rows) + '\n{"n": "\\ud800", "t": 1}'
        receipt = client.enqueue(chance.choice(["In", ""]), body.encode(), format=format_, sender="me", batch=batch)
        assert receipt["rejected"] > 0 <= receipt["accepted"]
    assert client.enqueue("In", b"7,fine,2030-01-01,[],true")["accepted"] == 1
    client.shutdown()
    assert b"".join(lines).endswith(b"Out,7,fine,2030-01-01T00:00:00Z,[],true\n")
