"""A real Mosquitto and librdkafka's built-in cluster, on loopback ports of their own, with the same few methods."""

import ctypes
import getpass
import os
import shutil
import socket
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path

import pytest

from tests.engine.servers import eventually

LOOPBACK = "127.0.0.1"


def certificate_in(folder, name="server"):
    """It and its key."""
    if not shutil.which("openssl"):
        pytest.skip("openssl is needed to make a certificate")
    files = folder / f"{name}.pem", folder / f"{name}.key"
    making = f"openssl req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN={name} -addext subjectAltName=IP:{LOOPBACK}"
    subprocess.run([*making.split(), "-out", files[0], "-keyout", files[1]], check=True, capture_output=True)
    return files


class Mosquitto:
    """It saves its sessions as it stops. `read` hears only what is sent after `listen`."""

    def __init__(self, folder, *settings):
        self._program = shutil.which("mosquitto", path=f"{os.environ['PATH']}:/usr/sbin")
        if not self._program:
            pytest.skip("Mosquitto is not installed")
        self._paho = pytest.importorskip("paho.mqtt.client", reason="the mqtt extra is not installed")
        with socket.create_server((LOOPBACK, 0)) as spare:
            self.port = spare.getsockname()[1]
        self.address, self._file = f"mqtt://{LOOPBACK}:{self.port}", folder / "mosquitto.conf"
        usual = [f"user {getpass.getuser()}", "persistence true", f"persistence_location {folder}/"]
        usual += ["max_queued_messages 1000000", "set_tcp_nodelay true", f"listener {self.port} {LOOPBACK}"]
        self._file.write_text("\n".join([*usual, *(settings or ["allow_anonymous true"]), ""]))
        self._clients, self._heard = [], {}
        self.come_back()

    def come_back(self):
        self._process = subprocess.Popen([self._program, "-c", self._file], stderr=subprocess.DEVNULL)
        eventually(self._answers)

    def _answers(self):
        assert self._process.poll() is None, "Mosquitto did not start"
        with suppress(OSError), socket.create_connection((LOOPBACK, self.port)):
            return True

    def go_away(self):
        self._process.terminate()
        self._process.wait()

    def close(self):
        for client in self._clients:
            client.disconnect()
            client.loop_stop()
        self.go_away()

    def _client(self, name):
        client = self._paho.Client(self._paho.CallbackAPIVersion.VERSION2, name, clean_session=not name)
        client.reconnect_delay_set(1, 1)
        client.connect(LOOPBACK, self.port)
        client.socket().setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        client.loop_start()
        return client

    def send(self, topic, payloads, qos=1):
        client = self._client("")
        eventually(client.is_connected)
        for each in [client.publish(topic, payload, qos) for payload in payloads]:
            each.wait_for_publish(60)
        client.disconnect()
        client.loop_stop()

    def listen(self, topic):
        self._clients.append(client := self._client(f"listener-{topic}"))
        heard, subscribed = self._heard.setdefault(topic, []), threading.Event()
        client.on_message = lambda _, __, message: heard.append(message.payload)
        client.on_subscribe = lambda *_: subscribed.set()
        client.subscribe(topic, 1)
        assert subscribed.wait(60)

    def read(self, topic):
        return list(self._heard[topic])


class Cluster:
    """The Python client can make one but not steer it, so this calls the C library that the client has loaded."""

    def __init__(self, brokers=1):
        self._kafka = pytest.importorskip("confluent_kafka", reason="the kafka extra is not installed")
        self._library = ctypes.CDLL(sys.modules["confluent_kafka.cimpl"].__file__)
        settings, self._brokers, self._readers = self._call("conf_new"), range(1, brokers + 1), {}
        for name, value in {b"test.mock.num.brokers": b"%d" % brokers, b"log_level": b"0"}.items():
            self._call("conf_set", settings, name, value, None, 0)
        self._owner = self._call("new", 0, settings, None, 0)
        self._cluster = self._call("handle_mock_cluster", self._owner)
        self.hosts = ctypes.string_at(self._call("mock_cluster_bootstraps", self._cluster)).decode()
        self.address = f"kafka://{self.hosts}"
        assert all(host.startswith(f"{LOOPBACK}:") for host in self.hosts.split(","))

    def _call(self, name, *arguments):
        function = getattr(self._library, f"rd_kafka_{name}")
        function.restype = ctypes.c_void_p
        return ctypes.c_void_p(function(*arguments))

    def steer(self, name, *arguments):
        self._call(f"mock_{name}", self._cluster, *arguments)

    def create(self, topic, partitions=1):
        self.steer("topic_create", topic.encode(), partitions, 1)

    def go_away(self):
        for broker in self._brokers:
            self.steer("broker_set_down", broker)

    def come_back(self):
        for broker in self._brokers:
            self.steer("broker_set_up", broker)

    def close(self):
        for consumer, _ in self._readers.values():
            consumer.close()
        self._call("destroy", self._owner)

    def _settings(self):
        return {"bootstrap.servers": self.hosts, "log_level": 0, "reconnect.backoff.max.ms": 200}

    def send(self, topic, payloads, partition_of=lambda number: 0):
        producer = self._kafka.Producer(self._settings() | {"enable.idempotence": True})
        for number, payload in enumerate(payloads):
            producer.produce(topic, payload, partition=partition_of(number), timestamp=1 + number)
        assert producer.flush(60) == 0

    def listen(self, topic, partitions=1):
        self.create(topic, partitions)
        consumer = self._kafka.Consumer(self._settings() | {"group.id": "test", "enable.auto.commit": False})
        consumer.assign([self._kafka.TopicPartition(topic, each, 0) for each in range(partitions)])
        self._readers[topic] = consumer, []

    def messages(self, topic):
        consumer, heard = self._readers[topic]
        heard += [message for message in consumer.consume(100_000, 0) if not message.error()]
        return heard

    def read(self, topic):
        return [message.value() for message in self.messages(topic)]


def broker_flow(folder, inlet=None, outlet=None, schema="n: long", between="", **declared):
    """From In to Out, each bound by the settings given. `between` is an operator's settings."""
    extra = "".join(f", {name}: {value}" for name, value in declared.items())
    lines = ["format: 1", "nodes:", f"  In: {{type: input, schema: {{{schema}}}{extra}}}"]
    lines += [f"  Middle: {{from: In, {between}}}"] if between else []
    lines += [f"  Out: {{type: output, from: {'Middle' if between else 'In'}}}", "feeds:"]
    for name, feed in {"In": inlet, "Out": outlet}.items():
        lines += [f"  {name}:", *(f"    {key}: '{value}'" for key, value in feed.items())] if feed else []
    (path := Path(folder) / "Live.flow.yaml").write_text("\n".join([*lines, ""]))
    return path
