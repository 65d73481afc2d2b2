"""A connection to a broker, kept by a thread of its own, with a bounded queue between that thread and the flow's."""

import threading
from collections import deque
from collections.abc import Callable, Sequence
from typing import Any

from headrace.connectors.brokers.endpoints import Endpoint

MOST_MESSAGES, MOST_BYTES = 50_000, 32 * 2**20  # that wait in one queue
FIRST_RETRY, LAST_RETRY = 0.25, 10.0  # seconds
CONNECTING, CONNECTED = "connecting", "connected"
Received = tuple[bytes, Any, int]  # a payload; its partition or topic; and its offset, or 0
Outgoing = tuple[bytes, bytes | None]  # a payload and its key


class Refused(Exception):
    """Trying again would not help."""


class Link:
    """Making one connects nowhere. Any thread may read `state` and `failure`."""

    def __init__(self, endpoint: Endpoint, notice: Callable[[str], None]) -> None:
        self.endpoint, self._notice = endpoint, notice
        self.state, self.failure = CONNECTING, ""
        self.announces = True  # each change of state, as a notice
        self._has_connected = False
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._run, name="headrace-broker", daemon=True)

    def open(self) -> None:
        self._thread.start()

    def close(self) -> None:
        self._closing.set()

    def join(self, seconds: float) -> None:
        if self._thread.ident:
            self._thread.join(seconds)

    def _run(self) -> None:
        try:
            self._keep_connected()
        except Exception as error:  # the flow's thread raises it
            self.failure = str(error) or repr(error)
            self.state = f"failed: {self.failure}"

    def _keep_connected(self) -> None:
        raise NotImplementedError

    def _up(self) -> None:
        self._has_connected = True
        self._show(CONNECTED)

    def _down(self, cause: str, denied: bool = False) -> None:
        """To be `denied` from the start is a mistake in the settings; later, it may be the broker's restart."""
        if denied and not self._has_connected:
            raise Refused(cause)
        self._show(f"{'reconnecting' if self._has_connected else CONNECTING}: {cause}")

    def _show(self, state: str) -> None:
        if state != self.state and not self._closing.is_set():
            self.state = state
            if self.announces:
                self._notice(f"{self.endpoint.address}: {state}")


class Receiver(Link):
    """Its thread stops reading from the broker while the queue is full."""

    def __init__(self, endpoint: Endpoint, notice: Callable[[str], None]) -> None:
        super().__init__(endpoint, notice)
        self._queue: deque[Received] = deque()
        self._bytes_in = self._bytes_out = 0  # each has one writer, so they need no lock

    @property
    def waiting(self) -> int:
        return len(self._queue)

    @property
    def _full(self) -> bool:
        return len(self._queue) >= MOST_MESSAGES or self._bytes_in - self._bytes_out >= MOST_BYTES

    def _put(self, message: Received) -> None:
        self._bytes_in += len(message[0])
        self._queue.append(message)

    def take(self, most: int) -> list[Received]:
        messages = [self._queue.popleft() for _ in range(min(most, len(self._queue)))]
        self._bytes_out += sum(len(message[0]) for message in messages)
        return messages

    def resume(self, place: Any, lasting: bool) -> None:
        """Before `open`, with what `place_after` last gave, if anything. `lasting` is whether a later run will."""
        raise NotImplementedError

    def place_after(self, messages: Sequence[Received]) -> Any:
        """Plain data, by which a later run carries on after these and all that were taken before."""
        raise NotImplementedError

    def acknowledge(self, messages: Sequence[Received]) -> None:
        """They are safe, and the broker may forget them."""

    def origin(self, where: Any, number: int) -> str:
        raise NotImplementedError


class Sender(Link):
    """Its caller must wait while it is `full`. A message counts as `undelivered` until the broker acknowledges it."""

    def __init__(self, endpoint: Endpoint, notice: Callable[[str], None]) -> None:
        super().__init__(endpoint, notice)
        self._queue: deque[Outgoing] = deque()
        self._given = self._bytes_given = self.delivered = self._bytes_delivered = 0

    @property
    def undelivered(self) -> int:
        return self._given - self.delivered

    @property
    def full(self) -> bool:
        return self.undelivered >= MOST_MESSAGES or self._bytes_given - self._bytes_delivered >= MOST_BYTES

    def send(self, messages: Sequence[Outgoing]) -> None:
        self._given += len(messages)
        self._bytes_given += sum(len(payload) for payload, _ in messages)
        self._queue.extend(messages)

    def _note_delivery(self, size: int) -> None:
        self._bytes_delivered += size
        self.delivered += 1
