"""Kafka. A flow's state spans its keys, so a reader takes every partition itself: no group, and so no rebalance."""

import re
import time
from collections.abc import Callable, Sequence
from typing import Any

from confluent_kafka import OFFSET_BEGINNING, Consumer, KafkaError, KafkaException, Producer, TopicPartition

from headrace.connectors.brokers.endpoints import Endpoint
from headrace.connectors.brokers.links import (
    CONNECTED,
    FIRST_RETRY,
    LAST_RETRY,
    MOST_BYTES,
    Link,
    Received,
    Receiver,
    Refused,
    Sender,
)
from headrace.connectors.brokers.partitions import Partitions

_TURN = 0.005  # seconds
_ANSWER = 1.0  # seconds that a question to the cluster may take
_LOOK_AGAIN = 5.0  # seconds between looks for new partitions
_AT_ONCE = 2000  # messages
_FORBIDDEN = (KafkaError.TOPIC_AUTHORIZATION_FAILED, KafkaError.CLUSTER_AUTHORIZATION_FAILED)


def _cause(error: KafkaError) -> str:
    """Without the broker's name before it, or the timings after it."""
    text = re.sub(r"^\S+://\S+: | \(after \d+ms.*", "", error.str())
    return re.sub(r"^(Connect to \S+ failed|Broker|Local): ", "", text).lower()


class _Connection(Link):
    """The library reconnects, with back-off. It tells of each failure but not of success, so the cluster is asked."""

    def __init__(self, endpoint: Endpoint, notice: Callable[[str], None]) -> None:
        super().__init__(endpoint, notice)
        self._error: KafkaError | None = None  # the latest since the cluster last answered
        self._next_look, self._cluster = 0.0, ""
        settings = {
            "bootstrap.servers": endpoint.hosts,
            "client.id": endpoint.client_id or "headrace",
            "security.protocol": ("sasl_" if endpoint.user else "") + ("ssl" if endpoint.tls else "plaintext"),
            "ssl.endpoint.identification.algorithm": "https",
            "ssl.ca.location": endpoint.tls_ca,
            "ssl.certificate.location": endpoint.tls_certificate,
            "ssl.key.location": endpoint.tls_key or endpoint.tls_certificate,
            "sasl.mechanism": endpoint.user and endpoint.mechanism,
            "sasl.username": endpoint.user,
            "sasl.password": endpoint.password(),
        }
        self._settings: dict[str, Any] = {name: str(value) for name, value in settings.items() if value} | {
            "reconnect.backoff.ms": int(FIRST_RETRY * 1000),
            "reconnect.backoff.max.ms": int(LAST_RETRY * 1000),
            "socket.keepalive.enable": True,
            "socket.nagle.disable": True,
            "enable.metrics.push": False,
            "log_level": 0,
            "error_cb": self._on_error,
        }

    def _made(self, client: Callable[[dict[str, Any]], Any], settings: dict[str, Any]) -> Any:
        try:
            return client(self._settings | settings)
        except KafkaException as error:
            raise Refused(_cause(error.args[0])) from None

    def _on_error(self, error: KafkaError) -> None:
        if error.code() != KafkaError._ALL_BROKERS_DOWN and not (self._error and self._error.fatal()):
            self._error = error
        self._next_look = 0.0

    def _look(self, client: Any) -> Any:
        """What the cluster says of the topic, if it is time to ask and it answers."""
        if self._error and self._error.fatal():
            raise Refused(_cause(self._error))
        if time.monotonic() < self._next_look:
            return None
        try:
            cluster = client.list_topics(self.endpoint.topic, _ANSWER)
        except KafkaException:
            if error := self._error:
                cause = _cause(error)
                self._down(cause, error.code() == KafkaError._AUTHENTICATION or "certificate verify failed" in cause)
            elif self._has_connected:
                self._down("the cluster does not answer")
            topic = None
        else:
            self._error, topic = None, cluster.topics[self.endpoint.topic]
            if self._cluster and cluster.cluster_id and self._cluster != cluster.cluster_id:
                raise Refused("it is not the cluster that the flow began with, so the flow needs a fresh start")
            self._cluster = cluster.cluster_id or self._cluster
            if topic.error:
                self._down(f"{self.endpoint.topic}: {_cause(topic.error)}", topic.error.code() in _FORBIDDEN)
        self._next_look = time.monotonic() + (_LOOK_AGAIN if topic and not topic.error else FIRST_RETRY)
        return topic if topic and not topic.error else None


class Reader(_Connection, Receiver):
    """Its offsets live in the flow's state alone. Nothing is committed to the cluster."""

    def resume(self, place: Any, lasting: bool) -> None:
        self._cluster, offsets = place or ("", ())
        self._played: dict[int, int] = dict(offsets)  # the next offset of each partition, on the flow's thread
        self._fetched = dict(self._played)  # and on the link's
        self._first: dict[int, int] = {}
        self._assigned: set[int] = set()
        self._partitions = Partitions()

    def place_after(self, messages: Sequence[Received]) -> list[Any]:
        self._played |= {partition: offset + 1 for _, partition, offset in messages}
        return [self._cluster, [list(each) for each in sorted((self._first | self._played).items())]]

    def origin(self, where: Any, number: int) -> str:
        return f"{self.endpoint.topic}, partition {where}, offset {number}"

    def _keep_connected(self) -> None:
        settings = {
            "group.id": self._settings["client.id"],  # the library wants one, though the group is never joined
            "enable.auto.commit": False,
            "enable.auto.offset.store": False,
            "enable.partition.eof": True,
            "auto.offset.reset": "error",
            "isolation.level": "read_committed",
            "queued.max.messages.kbytes": MOST_BYTES // 1024,
            "fetch.queue.backoff.ms": 10,
            "fetch.wait.max.ms": 100,
        }
        consumer = self._made(Consumer, settings)
        try:
            while not self._closing.is_set():
                if topic := self._look(consumer):
                    self._include(consumer, set(topic.partitions))
                if self._full or self.state != CONNECTED:
                    self._partitions.excuse_silence()
                if self._full:
                    self._closing.wait(_TURN)
                    continue
                self._follow(consumer, self._partitions.to_fetch())
                self._fetch(consumer)
                for message in self._partitions.release():
                    self._put(message)
        finally:
            consumer.close()

    def _include(self, consumer: Consumer, partitions: set[int]) -> None:
        if self.endpoint.start_at == "latest" and not self._fetched:
            try:  # as numbers, so that they can be saved before any message has come
                asked = (TopicPartition(self.endpoint.topic, each) for each in partitions)
                ends = {each.partition: consumer.get_watermark_offsets(each, _ANSWER)[1] for each in asked}
            except KafkaException, TypeError:  # it gives None on a timeout
                self._next_look = 0.0
                return
            self._first, self._fetched = ends, dict(ends)
        self._partitions.include(partitions)
        self._up()

    def _follow(self, consumer: Consumer, partitions: set[int]) -> None:
        topic, offsets = self.endpoint.topic, self._fetched
        if dropped := self._assigned - partitions:
            consumer.incremental_unassign([TopicPartition(topic, each) for each in dropped])
        if added := partitions - self._assigned:
            consumer.incremental_assign([TopicPartition(topic, n, offsets.get(n, OFFSET_BEGINNING)) for n in added])
        self._assigned = partitions

    def _fetch(self, consumer: Consumer) -> None:
        # Asked for many, the library waits out its whole timeout for them.
        messages: list[Any] = consumer.consume(_AT_ONCE, 0) or consumer.consume(1, 0.1)
        gone = set()
        for message in messages:
            if not (error := message.error()):
                partition, offset = message.partition(), message.offset()
                self._fetched[partition] = offset + 1
                self._partitions.add((message.value() or b"", partition, offset), message.timestamp()[1])
            elif error.code() == KafkaError._PARTITION_EOF:
                self._partitions.reach_end(message.partition())
            elif error.code() == KafkaError._AUTO_OFFSET_RESET:
                gone.add(message.partition())
            elif error.code() == KafkaError.TOPIC_AUTHORIZATION_FAILED:
                raise Refused(_cause(error))
            elif error.code() != KafkaError.GROUP_AUTHORIZATION_FAILED and self.state == CONNECTED:
                self._notice(_cause(error))
                self._on_error(error)
        for partition in gone & self._fetched.keys():
            place = self.origin(partition, self._fetched.pop(partition))
            self._notice(f"the broker no longer has {place}; reading on from the oldest message that it has")
        self._follow(consumer, self._assigned - gone)


class Writer(_Connection, Sender):
    def _keep_connected(self) -> None:
        settings = {
            "enable.idempotence": True,  # every replica acknowledges, and a retry neither doubles nor reorders
            "message.timeout.ms": 0,  # never give up
            "linger.ms": 2,
            "partitioner": "murmur2_random",  # as Java's producers choose
        }
        producer = self._made(Producer, settings)
        try:
            while not self._closing.is_set():
                if self._look(producer):
                    self._up()
                self._produce(producer)
                producer.poll(0 if self._queue else _TURN)
        finally:
            producer.purge()
            producer.flush(0)

    def _produce(self, producer: Producer) -> None:
        topic, report = self.endpoint.topic, self._on_delivery
        for _ in range(min(len(self._queue), _AT_ONCE)):
            payload, key = self._queue[0]
            try:
                producer.produce(topic, payload, key, on_delivery=report)
            except BufferError:
                producer.poll(_TURN)
                return
            except KafkaException as error:
                raise Refused(f"a row of {len(payload):,} bytes was refused: {_cause(error.args[0])}") from None
            self._queue.popleft()

    def _on_delivery(self, error: KafkaError | None, message: Any) -> None:
        if not error:
            self._note_delivery(len(message))
        elif not self._closing.is_set():
            self.failure = self.failure or f"the broker refused a row: {_cause(error)}"
