import select
import socket
import ssl
import struct
import subprocess
import sys
import threading
from contextlib import closing, suppress

import pytest

import headrace as package
from headrace.flow.checking import check_flow
from headrace.hosts.brokers.bindings import broker_places
from headrace.hosts.durable.keeping import Home
from headrace.languages import load_app
from headrace.values.problems import HeadraceError
from tests.engine.brokers import LOOPBACK, Mosquitto, broker_flow, certificate_in
from tests.engine.command import headrace

pytestmark = pytest.mark.usefixtures("own_settings")
SECRET = "HEADRACE_BROKER_TEST"
ACCESS = {"user": "ann", "password_variable": SECRET, "tls_ca": "server.pem"}
ACCESS |= {"tls_certificate": "client.pem", "tls_key": "client.key"}


@pytest.fixture
def untouched():
    """The host and port of a socket that nothing may connect to."""
    with socket.create_server((LOOPBACK, 0)) as listener:
        yield f"{LOOPBACK}:{listener.getsockname()[1]}"
        assert not select.select([listener], [], [], 0)[0]


@pytest.fixture
def guarded_mosquitto(tmp_path):
    (certificate, key), (client, _) = certificate_in(tmp_path), certificate_in(tmp_path, "client")
    (passwords := tmp_path / "passwords").touch()
    (rights := tmp_path / "rights").write_text("user ann\ntopic in\n")
    settings = [f"certfile {certificate}", f"keyfile {key}", f"cafile {client}", "require_certificate true"]
    with closing(Mosquitto(tmp_path, *settings, f"password_file {passwords}", f"acl_file {rights}")) as started:
        started.go_away()
        subprocess.run(["mosquitto_passwd", "-b", passwords, "ann", "sesame"], check=True)
        started.come_back()
        yield started.address.replace("mqtt", "mqtts")


@pytest.fixture
def guarded_cluster(cluster, tmp_path):
    """The built-in cluster has neither TLS nor SASL, so a gate in front of it does both."""
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH, cafile=certificate_in(tmp_path, "client")[0])
    context.verify_mode = ssl.CERT_REQUIRED
    context.load_cert_chain(*certificate_in(tmp_path))
    handshake, versions, authenticate, failed = 17, 18, 36, 58

    def frame(stream):
        return (size := stream.read(4)) + stream.read(struct.unpack(">i", size)[0])

    def offering_sasl(answer):
        size, number, error = struct.unpack(">iih", answer[:10])
        if error:
            return answer
        count, more = struct.unpack(">i", answer[10:14])[0], (handshake, 0, 1, authenticate, 0, 0)
        return struct.pack(">iihi6h", size + 12, number, error, count + 2, *more) + answer[14:]

    def admit(plain):
        behind = socket.create_connection((LOOPBACK, int(cluster.hosts.partition(":")[2])))
        with suppress(OSError, struct.error), behind, context.wrap_socket(plain, server_side=True) as client:
            requests, answers = client.makefile("rb"), behind.makefile("rb")
            while request := frame(requests):
                if (kind := struct.unpack(">h", request[4:6])[0]) in (handshake, authenticate):
                    code = 0 if kind == handshake or request.endswith(b"\0ann\0sesame") else failed
                    body = struct.pack(">hi", 0, 0) if kind == handshake else struct.pack(">hhi", code, -1, 0)
                    client.sendall(struct.pack(">i", 4 + len(body)) + request[8:12] + body)
                else:
                    behind.sendall(request)
                    client.sendall(offering_sasl(frame(answers)) if kind == versions else frame(answers))

    def accept():
        with suppress(OSError):
            while True:
                threading.Thread(target=admit, args=[gate.accept()[0]], daemon=True).start()

    with socket.create_server((LOOPBACK, 0)) as gate:
        cluster.steer("broker_set_host_port", 1, LOOPBACK.encode(), port := gate.getsockname()[1])
        cluster.steer("set_apiversion", versions, 0, 2)
        threading.Thread(target=accept, daemon=True).start()
        yield f"kafkas://{LOOPBACK}:{port}"
        gate.shutdown(socket.SHUT_RDWR)


@pytest.mark.parametrize("guarded", ["guarded_mosquitto", "guarded_cluster"])
def test_tls_and_a_password(guarded, request, live, tmp_path, monkeypatch):
    feed = {"broker": request.getfixturevalue(guarded), "topic": "in", **ACCESS}
    monkeypatch.setenv(SECRET, "sesame")
    reader = live(broker_flow(tmp_path, feed)).until_all("connected")
    live(broker_flow(tmp_path, None, feed)).driver.send("In", [7])
    assert reader.until(lambda: reader.rows).rows == [(7,)]
    with pytest.raises(HeadraceError, match=r"certificate (is not trusted|verify failed)"):
        live(broker_flow(tmp_path, feed | {"tls_ca": "client.pem"})).until_all("connected")
    monkeypatch.setenv(SECRET, "barley")
    with pytest.raises(HeadraceError, match=r"not authorized|authentication") as refusal:
        live(broker_flow(tmp_path, feed)).until_all("connected")
    assert "barley" not in str(refusal.value)


def test_a_row_that_the_broker_forbids_stops_the_flow(guarded_mosquitto, live, tmp_path, monkeypatch):
    monkeypatch.setenv(SECRET, "sesame")
    run = live(broker_flow(tmp_path, None, {"broker": guarded_mosquitto, "topic": "other", **ACCESS}))
    run.driver.send("In", [7])
    with pytest.raises(HeadraceError, match="refused a row: not authorized"):
        run.driver.flush()


@pytest.mark.parametrize("scheme", ["mqtt", "kafka"])
@pytest.mark.parametrize("command", [["run"], ["serve", "-p", "0"]])
def test_nothing_connects_before_the_user_agrees(untouched, tmp_path, scheme, command):
    feed = {"broker": f"{scheme}://{untouched}", "topic": "in", "user": "ann", "password_variable": SECRET}
    refused = headrace(*command, broker_flow(tmp_path, feed))
    assert refused.status == 2
    assert f"{scheme}://{untouched} (reading in, as ann, with the password in ${SECRET}, unencrypted)" in refused.err
    assert "--allow-outside" in refused.err


def test_an_agreement_is_remembered_for_exactly_what_was_shown(cluster, tmp_path):
    cluster.listen("out")
    (tmp_path / "in.csv").write_text("n\n1\n")
    flow = broker_flow(tmp_path, {"file": "in.csv"}, {"broker": cluster.address, "topic": "out"})
    plan = check_flow(load_app(flow))
    Home(plan).remember_agreement(broker_places(plan))
    assert headrace("run", flow).status == 0
    assert "--allow-outside" in headrace("run", flow, "--set", "Out.topic=other").err


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"user": "ann", "password_variable": "HEADRACE_TOKEN"}, "must start with HEADRACE_BROKER_"),
        ({"user": "ann", "password_variable": SECRET}, f"{SECRET}, for its password, is not set"),
        ({"broker": "mqtt://ann:sesame@{}"}, "holds no user or password"),
        ({"broker": "amqp://{}"}, "expected an address such as"),
        ({"topic": ""}, "needs a topic"),
        ({"topic": "a/#/b"}, "# comes last"),
        ({"broker": "kafka://{}", "topic": "a/b"}, "a Kafka topic has"),
        ({"tls_ca": "ca.pem"}, "must start with mqtts://"),
        ({"broker": "mqtts://{}", "tls_ca": "ca.pem"}, "there is no such file"),
        ({"broker": "mqtts://{}", "tls_ca": "Live.flow.yaml"}, "expected PEM"),
        ({"key": "n"}, "only an output to Kafka"),
        ({"zone": "Nowhere/Land"}, "Nowhere/Land"),
    ],
)
def test_bad_settings_are_named(untouched, tmp_path, settings, cause):
    feed = {"broker": "mqtt://{}", "topic": "in"} | settings
    flow = broker_flow(tmp_path, feed | {"broker": feed["broker"].format(untouched)})
    refused = headrace("run", flow, "--allow-outside")
    assert (refused.status, "the broker of In" in refused.err, "sesame" in refused.err) == (2, True, False)
    assert cause in refused.err


@pytest.mark.parametrize(("kind", "library"), [("mqtt", "paho.mqtt.client"), ("kafka", "confluent_kafka")])
def test_a_missing_extra_names_its_install_command(untouched, tmp_path, monkeypatch, kind, library):
    monkeypatch.setitem(sys.modules, library, None)
    monkeypatch.delitem(sys.modules, f"headrace.connectors.brokers.{kind}", raising=False)
    refused = headrace(
        "run", broker_flow(tmp_path, {"broker": f"{kind}://{untouched}", "topic": "in"}), "--allow-outside"
    )
    assert (refused.status, f"pip install 'headrace[{kind}]'" in refused.err) == (2, True)


def test_files_and_tables_take_the_place_of_brokers(untouched, tmp_path):
    feed = {"broker": f"mqtt://{untouched}", "topic": "in"}
    flow, given, written = broker_flow(tmp_path, feed, feed), tmp_path / "in.csv", tmp_path / "out.csv"
    given.write_text("n\n1\n")
    assert headrace("run", flow, "--input", given, "--output", written).status == 0
    assert written.read_text() == "n\n1\n"
    assert package.run(flow, {"In": {"n": [1]}})["Out"].to_pylist() == [{"n": 1}]
    with pytest.raises(HeadraceError, match="a broker is read only by"):
        package.run(flow)
