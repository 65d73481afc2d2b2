"""MQTT 5, at quality of service 1. Only a link's own thread touches its client, and each connection has a new one."""

import random
import secrets
import socket
import ssl
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

from paho.mqtt.client import Client, MQTTMessage, MQTTv5
from paho.mqtt.enums import CallbackAPIVersion
from paho.mqtt.packettypes import PacketTypes
from paho.mqtt.properties import Properties
from paho.mqtt.subscribeoptions import SubscribeOptions

from headrace.connectors.brokers.endpoints import Endpoint
from headrace.connectors.brokers.links import (
    CONNECTED,
    FIRST_RETRY,
    LAST_RETRY,
    Link,
    Outgoing,
    Received,
    Receiver,
    Refused,
    Sender,
)
from headrace.values.problems import HeadraceError, cause_of

_KEEP_ALIVE = 30  # seconds
_TURN = 0.005  # seconds that the thread waits on its socket, before it looks at its queue
_MOST_IN_FLIGHT = 10_000
_LASTING_SESSION, _PASSING_SESSION = 2**32 - 1, 3600  # how long a broker keeps an absent reader's: for ever, or seconds
_DENIALS = range(0x84, 0x88)  # the protocol's version, the client's name, its password, its authority
_PUBLISH_OVERHEAD = 10  # bytes, at most, beside the topic and the payload


def _properties(packet: int, **values: int) -> Properties:
    properties = Properties(packet)  # type: ignore[no-untyped-call]
    for name, value in values.items():
        setattr(properties, name, value)
    return properties


def _security(endpoint: Endpoint) -> ssl.SSLContext:
    try:
        context = ssl.create_default_context(cafile=endpoint.tls_ca)
        if endpoint.tls_certificate:
            context.load_cert_chain(endpoint.tls_certificate, endpoint.tls_key, password="")  # never a prompt
    except OSError:
        raise HeadraceError("its TLS files cannot be used: expected PEM, and a key with no passphrase") from None
    return context


class _Connection(Link):
    def __init__(self, endpoint: Endpoint, notice: Callable[[str], None]) -> None:
        super().__init__(endpoint, notice)
        self._password = endpoint.password()
        self._security = _security(endpoint) if endpoint.tls else None
        self._name = endpoint.client_id or f"headrace{secrets.token_hex(7)}"  # any broker takes 23 such characters
        self._cause = ""

    def _keep_connected(self) -> None:
        delay = FIRST_RETRY
        while not self._closing.is_set():
            self._cause, denied = "the connection was lost", False
            try:
                self._converse(self._client())
            except ssl.SSLCertVerificationError as error:
                self._cause, denied = f"its certificate is not trusted: {error.verify_message}", True
            except OSError as error:
                self._cause = cause_of(error)
            delay = FIRST_RETRY if self.state == CONNECTED else min(2 * delay, LAST_RETRY)
            self._down(self._cause, denied)
            self._closing.wait(delay * random.uniform(0.8, 1))

    def _client(self) -> Client:
        client = Client(CallbackAPIVersion.VERSION2, self._name, protocol=MQTTv5, manual_ack=True)
        client.max_inflight_messages = 0  # the broker's own limit is kept instead
        client.on_connect, client.on_disconnect = self._on_connect, self._on_disconnect
        if self._security:
            client.tls_set_context(self._security)
        if self.endpoint.user:
            client.username_pw_set(self.endpoint.user, self._password)
        return client

    def _converse(self, client: Client) -> None:
        [(host, port)] = self.endpoint.servers
        client.connect(host.strip("[]"), port, _KEEP_ALIVE, **self._prepare(client))
        connection: Any = client.socket()
        try:
            if connection:
                connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while not self._turn(client):
                if self._closing.is_set():
                    return self._part(client)
        finally:
            if connection:
                connection.close()

    def _on_connect(self, client: Client, _: Any, flags: Any, reason: Any, properties: Any) -> None:
        if reason.is_failure:
            self._cause = f"the broker refused the connection: {str(reason).lower()}"
            self._down(self._cause, reason.value in _DENIALS)
            raise ConnectionError(self._cause)
        self._begin(client, flags.session_present, properties)

    def _on_disconnect(self, client: Client, _: Any, flags: Any, reason: Any, properties: Any) -> None:
        if flags.is_disconnect_packet_from_server and reason.is_failure:
            self._cause = f"the broker hung up: {str(reason).lower()}"

    def _prepare(self, client: Client) -> dict[str, Any]:
        """It gives the options to connect with."""
        raise NotImplementedError

    def _begin(self, client: Client, has_session: bool, properties: Properties) -> None:
        raise NotImplementedError

    def _turn(self, client: Client) -> int:
        """Not 0 once the connection has ended."""
        raise NotImplementedError

    def _part(self, client: Client) -> None:
        client.disconnect()


class Reader(_Connection, Receiver):
    """The broker keeps a session for it, and sends again whatever has not been acknowledged."""

    def resume(self, place: Any, lasting: bool) -> None:
        self._name = self.endpoint.client_id or place or self._name
        self._lasting, self._expects_session = lasting, place == self._name
        self._connections = 0
        self._safe: deque[int] = deque()

    def place_after(self, messages: Sequence[Received]) -> str:
        return self._name

    def acknowledge(self, messages: Sequence[Received]) -> None:
        self._safe.extend(ticket for _, _, ticket in messages if ticket)

    def origin(self, where: Any, number: int) -> str:
        return f"a message on {where}"

    def _prepare(self, client: Client) -> dict[str, Any]:
        self._connections += 1
        client.on_message, client.on_subscribe = self._on_message, self._on_subscribe
        expiry = _LASTING_SESSION if self._lasting else _PASSING_SESSION
        asked = _properties(PacketTypes.CONNECT, SessionExpiryInterval=expiry, ReceiveMaximum=_MOST_IN_FLIGHT)
        # A new random name needs no clean start, and Mosquitto 2.0 does not save a session that began with one.
        return {"clean_start": bool(self.endpoint.client_id) and not self._expects_session, "properties": asked}

    def _begin(self, client: Client, has_session: bool, properties: Properties) -> None:
        if self._expects_session and not has_session:
            self._notice("the broker has not kept its session, so any messages sent meanwhile were missed")
        self._expects_session = True
        options = SubscribeOptions(qos=1, retainHandling=SubscribeOptions.RETAIN_SEND_IF_NEW_SUB)
        client.subscribe(self.endpoint.topic, options=options)

    def _on_subscribe(self, client: Client, _: Any, number: int, reasons: Any, properties: Any) -> None:
        if reasons[0].is_failure:
            raise Refused(f"the broker refused the subscription: {str(reasons[0]).lower()}")
        self._up()

    def _on_message(self, client: Client, _: Any, message: MQTTMessage) -> None:
        # A message's number means something only on the connection that brought it.
        ticket = self._connections << 16 | message.mid if message.qos else 0
        self._put((bytes(message.payload), message.topic, ticket))

    def _send_acknowledgements(self, client: Client) -> None:
        while self._safe:
            connection, number = divmod(self._safe.popleft(), 2**16)
            if connection == self._connections:
                client.ack(number, 1)

    def _turn(self, client: Client) -> int:
        self._send_acknowledgements(client)
        if not self._full:
            return client.loop(_TURN)
        self._closing.wait(_TURN)
        return client.loop_write() or client.loop_misc()

    def _part(self, client: Client) -> None:
        self._send_acknowledgements(client)
        ending = None if self._lasting else _properties(PacketTypes.DISCONNECT, SessionExpiryInterval=0)
        client.on_socket_close = _drain
        client.disconnect(properties=ending)
        while client.want_write() and not client.loop(_TURN):
            pass


def _drain(client: Client, _: Any, connection: Any) -> None:
    """To close with bytes unread would reset the connection, and the last acknowledgements could be lost."""
    with suppress(OSError):
        connection.settimeout(1)
        while connection.recv(2**16):
            pass


class Writer(_Connection, Sender):
    def __init__(self, endpoint: Endpoint, notice: Callable[[str], None]) -> None:
        super().__init__(endpoint, notice)
        self._in_flight: dict[int, Outgoing] = {}
        self._window = self._largest = 0

    def _prepare(self, client: Client) -> dict[str, Any]:
        self._queue.extendleft(reversed(self._in_flight.values()))
        self._in_flight, self._window = {}, 0
        client.on_publish = self._on_publish
        return {"clean_start": True}

    def _begin(self, client: Client, has_session: bool, properties: Properties) -> None:
        if not getattr(properties, "MaximumQoS", 1):
            raise Refused("the broker does not acknowledge messages: it offers only quality of service 0")
        self._window = min(getattr(properties, "ReceiveMaximum", _MOST_IN_FLIGHT), _MOST_IN_FLIGHT)
        packet = getattr(properties, "MaximumPacketSize", 2**28 - 1)
        self._largest = packet - len(self.endpoint.topic.encode()) - _PUBLISH_OVERHEAD
        self._up()

    def _on_publish(self, client: Client, _: Any, number: int, reason: Any, properties: Any) -> None:
        if reason.is_failure:
            raise Refused(f"the broker refused a row: {str(reason).lower()}")
        self._note_delivery(len(self._in_flight.pop(number)[0]))

    def _turn(self, client: Client) -> int:
        while self._queue and len(self._in_flight) < self._window:
            if len(payload := self._queue[0][0]) > self._largest:
                raise Refused(f"a row of {len(payload):,} bytes is more than the broker's limit of {self._largest:,}")
            number = client.publish(self.endpoint.topic, payload, qos=1).mid
            self._in_flight[number] = self._queue.popleft()
        return client.loop(_TURN)
