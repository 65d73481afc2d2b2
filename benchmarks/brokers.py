"""Messages a second through a flow, beside a plain loop over the same client that only parses or spells the JSON.

Run it from the project's folder, as `python -m benchmarks.brokers`. It starts the brokers that the tests use.
"""

import json
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Any

import confluent_kafka
import paho.mqtt.client as paho
import pyarrow as pa

from headrace.flow.checking import check_flow
from headrace.hosts.brokers.driver import BrokerDriver
from headrace.hosts.durable.keeping import Keeping
from headrace.languages import load_app
from headrace.runtime.batches import Batch
from tests.engine.brokers import LOOPBACK, Cluster, Mosquitto, broker_flow

SCHEMA = "symbol: string, price: double, size: long"
COUNTS = {"Kafka": 60_000, "MQTT": 10_000}  # the built-in cluster keeps only 5 MiB of a partition
Row = dict[str, Any]


def timed(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def connected(flow: Path) -> BrokerDriver:
    driver = BrokerDriver(check_flow(load_app(flow)), lambda _: None, print, keeping=Keeping(allow_outside=True))
    while any(link.state != "connected" for link in driver.links.values()):
        time.sleep(0.001)
    return driver


def read(driver: BrokerDriver, count: int) -> None:
    while driver.app.counts()["In", 1] < count:
        driver.receive()
        time.sleep(driver.seconds_to_wait() or 0)


def flow_writes(folder: Path, feed: Row, rows: list[Row]) -> float:
    batch = Batch({"In": pa.RecordBatch.from_pylist(rows)})
    with connected(broker_flow(folder, None, feed, SCHEMA)) as driver:
        return timed(lambda: (driver.play(batch), driver.flush()))


def kafka(folder: Path, rows: list[Row]) -> dict[str, tuple[float, float]]:
    with closing(Cluster()) as cluster:
        for topic in "flow", "plain":
            cluster.create(topic)
        feed = {"broker": cluster.address, "topic": "flow"}
        settings: Row = {"bootstrap.servers": cluster.hosts, "log_level": 0}
        producer = confluent_kafka.Producer(settings | {"enable.idempotence": True})
        producer.list_topics("plain")

        def produce() -> None:
            for row in rows:
                producer.produce("plain", json.dumps(row).encode())
            producer.flush()

        def consume() -> None:
            with closing(confluent_kafka.Consumer(settings | {"group.id": "plain"})) as reader:
                reader.assign([confluent_kafka.TopicPartition("flow", 0, 0)])
                parsed: list[Row] = []
                while len(parsed) < len(rows):
                    parsed += [json.loads(message.value() or b"") for message in reader.consume(2000, 0.01)]

        def play() -> None:
            with connected(broker_flow(folder, feed, None, SCHEMA)) as driver:
                read(driver, len(rows))

        return {"writing": (flow_writes(folder, feed, rows), timed(produce)), "reading": (timed(play), timed(consume))}


def mqtt(folder: Path, rows: list[Row]) -> dict[str, tuple[float, float]]:
    with closing(Mosquitto(folder)) as broker:
        feed = {"broker": broker.address, "topic": "flow"}

        def publish() -> None:
            broker.send("flow", (json.dumps(row) for row in rows))

        writing = flow_writes(folder, feed, rows), timed(publish)
        with connected(flow := broker_flow(folder, feed, None, SCHEMA)) as driver:  # while they are being sent
            reading = timed(lambda: (flow_writes(flow.parent, feed, rows), read(driver, len(rows))))
        parsed: list[Row] = []
        client = paho.Client(paho.CallbackAPIVersion.VERSION2)
        client.on_message = lambda _, __, message: parsed.append(json.loads(message.payload))
        client.connect(LOOPBACK, broker.port)
        client.subscribe("flow", 1)
        client.loop_start()

        def listen() -> None:
            flow_writes(folder, feed, rows)
            while len(parsed) < len(rows):
                time.sleep(0.001)

        plain = timed(listen)
        client.disconnect()
        client.loop_stop()
        return {"writing": writing, "writing and reading": (reading, plain)}


def main() -> None:
    for name, measure in {"Kafka": kafka, "MQTT": mqtt}.items():
        rows = [{"symbol": f"S{n % 100}", "price": n / 4, "size": n} for n in range(COUNTS[name])]
        with tempfile.TemporaryDirectory() as folder:
            laps = [measure(Path(folder), rows) for _ in range(3)]
        for work in laps[0]:
            ours, plain = (len(rows) / min(lap[work][side] for lap in laps) for side in (0, 1))
            print(f"{name}, {work}: {ours:,.0f} a second; a plain loop {plain:,.0f}; ratio {ours / plain:.2f}")


if __name__ == "__main__":
    main()
