"""The driver of a live run, and the only one that connects to brokers: no replay, test or inspection can write."""

import math
import time
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from types import TracebackType
from typing import Any

from headrace.connectors.brokers.links import CONNECTED, Link, Sender
from headrace.flow.plan import Plan
from headrace.hosts.brokers.bindings import blaming, broker_places, endpoints
from headrace.hosts.brokers.ports import Inlet, as_messages
from headrace.hosts.durable.driver import DurableDriver
from headrace.hosts.durable.keeping import Home, Keeping
from headrace.kernel.program import Status
from headrace.runtime.batches import Emitted, Rejection
from headrace.values.problems import HeadraceError, plural

PATIENCE = 10.0  # seconds, at the start and the end, for a broker that takes nothing
_AT_ONCE = 8192  # messages
_LISTENING, _WATCHING, _WAITING = 0.01, 0.25, 0.002  # seconds between looks: for messages, for failures, for room
_STALL = 0.1  # seconds
_PARTING = 2.0  # seconds


class Undelivered(HeadraceError):
    """A broker did not come back in time. The state has not moved past the rows that it lacks."""


class BrokerDriver(DurableDriver):
    """Call `receive` whenever `seconds_to_wait` have passed. Any call may wait for an output's broker.

    Rows are acknowledged by their brokers before each commit, and messages are acknowledged to theirs after it.
    """

    def __init__(
        self,
        plan: Plan,
        on_output: Callable[[Sequence[Emitted]], None],
        on_reject: Callable[[Rejection], None],
        *,
        keeping: Keeping | None = None,
        on_notice: Callable[[str], None] = lambda _: None,
        announces: bool = True,
        **options: Any,
    ) -> None:
        """`on_notice` is also called from other threads. A host that shows `link_statuses` needs no `announces`."""
        self.on_stall: Callable[[bool], None] = lambda _: None  # True, often, while a broker holds the flow up
        self.links = _links(plan, keeping or Keeping(), on_notice)
        for link in self.links.values():
            link.announces = announces
        self.paused: set[str] = set()  # inputs whose messages are left waiting
        self._senders = {name: link for name, link in self.links.items() if isinstance(link, Sender)}
        self._inlets: list[Inlet] = []
        self._show, self._patience = on_output, PATIENCE
        listener = self._publish if self._senders else on_output
        super().__init__(plan, listener, on_reject, keeping=keeping, on_notice=on_notice, **options)
        self._patience = math.inf

    def _begin(self, start: int | None) -> None:
        self._closing.callback(self._disconnect)
        self.before_commit.append(self.flush)
        try:
            for name, link in self.links.items():
                with blaming(name):
                    if isinstance(link, Sender):
                        link.open()  # already, since timers may fire as the state is taken up
                    else:
                        self._inlets.append(Inlet(name, self.plan.flow.feeds[name], link, self))
            super()._begin(start)
            for inlet in self._inlets:
                inlet.link.resume(self.notes.get(inlet.note), self.durable)
                self.note(inlet.note, inlet.link.place_after(()))
                inlet.link.open()
        except BaseException:
            self._closing.close()
            self.app.close()
            raise

    # Input

    @property
    def listening(self) -> bool:
        return bool(self._inlets)

    def receive(self) -> None:
        """Play some of what has come. Raises `HeadraceError` if a broker has refused a link for good."""
        self._check()
        for inlet in self._ready():
            messages = inlet.link.take(_AT_ONCE)
            place = inlet.link.place_after(messages)
            if messages or (self.durable and place != self.notes.get(inlet.note)):
                with self.together():
                    for batch in inlet.batches(messages):
                        self.play(batch)
                    self.note(inlet.note, place)
                inlet.link.acknowledge(messages)

    def _ready(self) -> list[Inlet]:
        """While an output is cut off, messages are safer left with their own broker."""
        if any(sender.full or sender.state != CONNECTED for sender in self._senders.values()):
            return []
        return [inlet for inlet in self._inlets if inlet.name not in self.paused]

    def seconds_to_wait(self) -> float | None:
        wait = super().seconds_to_wait()
        if not self.links:
            return wait
        if any(inlet.link.waiting for inlet in self._ready()):
            return 0.0
        return min(_LISTENING if self._inlets else _WATCHING, math.inf if wait is None else wait)

    # Output

    def _publish(self, outputs: Sequence[Emitted]) -> None:
        for emitted in outputs:
            if sender := self._senders.get(emitted.stream):
                self._wait_while(sender, lambda sender: sender.full)
                sender.send(as_messages(emitted, self.plan.flow.feeds[emitted.stream]))
        self._show(outputs)

    def flush(self) -> None:
        """Wait until the brokers have acknowledged every row."""
        for sender in self._senders.values():
            self._wait_while(sender, lambda sender: sender.undelivered > 0)

    def hurry(self, seconds: float = PATIENCE) -> None:
        """From any thread: from now on, raise `Undelivered` once a broker has taken nothing for so long."""
        self._patience = min(self._patience, seconds)

    def _wait_while(self, sender: Sender, condition: Callable[[Sender], bool]) -> None:
        delivered, since = sender.delivered, time.monotonic()
        tell_at = since + _STALL
        try:
            while condition(sender):
                self._check({name: link for name, link in self._senders.items() if link is sender})
                time.sleep(_WAITING)
                if (now := time.monotonic()) > tell_at:
                    tell_at = now + _STALL
                    self.on_stall(True)
                if sender.delivered != delivered or self._patience == math.inf:
                    delivered, since = sender.delivered, now
                elif now - since > self._patience:
                    self._patience, count = 0, plural(sender.undelivered, "row")
                    raise Undelivered(f"{sender.endpoint.address} has not acknowledged {count}; it is {sender.state}")
        finally:
            self.on_stall(False)

    # Watching and ending

    def _check(self, links: Mapping[str, Link] | None = None) -> None:
        for name, link in (links or self.links).items():
            if link.failure:
                raise HeadraceError(f"the broker of {name}: {link.endpoint.address}: {link.failure}")

    def link_statuses(self) -> dict[str, Status]:
        """From any thread."""
        return {name: Status(text=self._describe(name, link)) for name, link in self.links.items()}

    def _describe(self, name: str, link: Link) -> str:
        unsent = link.undelivered if isinstance(link, Sender) and link.state != CONNECTED else 0
        parts = [name in self.paused and "paused", link.state, unsent and f"{plural(unsent, 'row')} waiting"]
        return ", ".join(str(part) for part in parts if part)

    def finish(self, keep_open: bool = False) -> dict[str, str]:
        for inlet in self._inlets:
            inlet.link.close()
            inlet.link.state = "ended"
        self._inlets = []
        return super().finish(keep_open)

    def __exit__(self, kind: type | None, error: BaseException | None, traceback: TracebackType | None) -> None:
        try:
            self.hurry(1 if error else PATIENCE)
            self.close()
        except HeadraceError:
            if not error:  # which is the cause
                raise

    def close(self) -> None:
        self.hurry()
        try:
            self.flush()
        except BaseException:
            self._sealed = True
            raise
        finally:
            super().close()

    def _disconnect(self) -> None:
        for link in self.links.values():
            link.close()
        for link in self.links.values():
            link.join(_PARTING)


def _links(plan: Plan, keeping: Keeping, notice: Callable[[str], None]) -> dict[str, Any]:
    links = {}
    if (found := endpoints(plan.runnable())) and not keeping.allow_outside:
        (home := Home(plan)).require_agreement([*home.places_outside(keeping), *broker_places(plan)])
    for name, endpoint in found.items():
        with blaming(name):
            connector = endpoint.connector()
            kind = connector.Writer if endpoint.writes else connector.Reader
            links[name] = kind(endpoint, partial(lambda name, text: notice(f"{name}: {text}"), name))
    return links
