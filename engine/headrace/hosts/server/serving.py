"""A server's life: its port, its token, the thread that runs the flow, and the order in which they end."""

import asyncio
import errno
import ipaddress
import signal
import socket
import ssl
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from aiohttp import web

from headrace.flow.plan import Plan
from headrace.hosts.server.protocol import DEFAULT_PORT, LOOPBACK
from headrace.hosts.server.readers import Audience
from headrace.hosts.server.routes import Routes, Unavailable
from headrace.hosts.server.service import BadRequest, Service
from headrace.hosts.server.tokens import issued_token, token_path
from headrace.values.problems import HeadraceError, cause_of

_LONGEST_SLEEP = 1.0  # seconds, in case the wall clock is set or the machine suspended
_PATIENCE = 10.0  # seconds, at shutdown, for readers that take nothing


@dataclass(frozen=True)
class Listening:
    host: str = LOOPBACK
    port: int = DEFAULT_PORT
    certificate: Path | None = None
    key: Path | None = None  # if it is not in the certificate's file
    plain: bool = False  # the user accepts that, beyond this machine, the token and the rows are not encrypted

    def security(self) -> ssl.SSLContext | None:
        if not self.certificate:
            if self.key:
                raise HeadraceError("a TLS key needs its certificate")
            return None
        context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        try:
            context.load_cert_chain(self.certificate, self.key)
        except OSError as error:
            cause = "expected a certificate and its key, as PEM" if isinstance(error, ssl.SSLError) else error.strerror
            raise HeadraceError(f"{self.certificate}: cannot be used for TLS: {cause}") from None
        return context

    def bind(self) -> socket.socket:
        try:
            host = LOOPBACK if self.host == "localhost" else self.host
            family, *_, address = socket.getaddrinfo(host, self.port, type=socket.SOCK_STREAM)[0]
            if not (ipaddress.ip_address(address[0]).is_loopback or self.certificate or self.plain):
                raise HeadraceError(
                    f"on {self.host} the token and the rows would cross the network in the clear; "
                    "give --tls-certificate and --tls-key, or accept that with --no-tls"
                )
            return socket.create_server(address, family=family)
        except (OSError, UnicodeError) as error:
            if getattr(error, "errno", 0) == errno.EADDRINUSE:
                raise HeadraceError(f"port {self.port} is already in use; choose another with -p") from None
            cause = cause_of(error).partition(" (")[0]
            raise HeadraceError(f"cannot listen on {self.host}, port {self.port}: {cause}") from None


def serve(plan: Plan, listening: Listening, log: Callable[[str], None], **options: Any) -> None:
    """Until it is shut down. `options` are those of a `BrokerDriver`."""
    security = listening.security()
    with listening.bind() as listener:  # first, so that a second server by mistake touches no state
        asyncio.run(_serve(plan, listening, listener, security, log, options))


async def _serve(
    plan: Plan,
    listening: Listening,
    listener: socket.socket,
    security: ssl.SSLContext | None,
    log: Callable[[str], None],
    options: dict[str, Any],
) -> None:
    port, audience = listener.getsockname()[1], Audience()
    with ExitStack() as handlers, ExitStack() as credentials:
        token = credentials.enter_context(issued_token(path := token_path(listening.host, port)))
        server = Server(Service(plan, audience.publish, log, **options), audience)
        runner = web.AppRunner(
            Routes(server, token).application(),
            access_log=None,
            handler_cancellation=True,  # so that a reader that goes is noticed while nothing comes out
            auto_decompress=False,
            max_line_size=2**18,  # a wide file's header comes in the address
            shutdown_timeout=1,
        )
        try:
            await runner.setup()
            await (site := web.SockSite(runner, listener, ssl_context=security)).start()
            for number in (signal.SIGINT, signal.SIGTERM):
                usual = signal.signal(number, lambda *_: server.loop.call_soon_threadsafe(server.interrupt))
                handlers.callback(signal.signal, number, usual)  # ours would fail once the loop has closed
            log(f"listening on port {port} of {listening.host}{', with TLS' * bool(security)}; the token is in {path}")
            await server.run()
            credentials.close()  # before the port is free, for the next server's token has the same name
            await site.stop()
        finally:
            server.stopped.set()
            await runner.cleanup()
            with suppress(HeadraceError) if server.failure else nullcontext():
                server.service.driver.close()
    if server.failure:
        raise server.failure


class Server:
    def __init__(self, service: Service, audience: Audience) -> None:
        self.service, self.audience = service, audience
        self.loop = asyncio.get_running_loop()
        self.stopping, self.stopped = asyncio.Event(), asyncio.Event()
        self.failure: Exception | None = None
        self._thread = ThreadPoolExecutor(1, "headrace-flow")
        self._alarm: asyncio.TimerHandle | None = None
        self._hurried = False

    async def call[T](self, work: Callable[[], T]) -> T:
        """On the flow's thread, after whatever is waiting for it."""
        if self.stopping.is_set():
            raise Unavailable("the server is shutting down")
        return await self.loop.run_in_executor(self._thread, self._work, work)

    async def status(self) -> dict[str, Any]:
        """Also while the flow waits for a broker, which is when it is most wanted."""
        asked = asyncio.ensure_future(self.call(self.service.status))
        try:
            while not (await asyncio.wait([asked], timeout=0.1))[0]:
                if stalled := self.service.stalled_status:
                    return stalled
            return asked.result()
        finally:
            asked.cancel()

    def _work[T](self, work: Callable[[], T]) -> T:
        try:
            if not self.failure:
                result = work()
                self.loop.call_soon_threadsafe(self._set_alarm, self.service.driver.seconds_to_wait())
                return result
        except BadRequest:
            raise
        except Exception as error:
            self.failure = error
            self.loop.call_soon_threadsafe(self.stopping.set)
        raise Unavailable(f"the flow has stopped: {self.failure}")

    def _set_alarm(self, seconds: float | None) -> None:
        if self._alarm:
            self._alarm.cancel()
        if seconds is not None:
            self._alarm = self.loop.call_later(min(seconds, _LONGEST_SLEEP), self._poll)

    def _poll(self) -> None:
        if not self.stopping.is_set():
            self._thread.submit(self._work, self.service.poll)

    def interrupt(self) -> None:
        """The second time, it does not wait for the batch in hand, nor for readers."""
        if self.stopping.is_set():
            self._hurried = True
            self.service.driver.app.interrupt()
        self.stopping.set()

    async def run(self) -> None:
        self._poll()
        await self.stopping.wait()
        self.service.driver.hurry()
        await self.loop.run_in_executor(self._thread, self._close)
        self._thread.shutdown()
        for reader in self.audience.readers:
            reader.end(f"the flow has stopped: {self.failure}" if self.failure else "")
        await self._until_delivered()

    def _close(self) -> None:
        try:
            self.service.close(orderly=not self.failure)
        except Exception as error:
            self.failure = self.failure or error

    async def _until_delivered(self) -> None:
        progress, deadline = -1, 0.0
        while self.audience.readers and not self._hurried:
            if (taken := sum(reader.taken for reader in self.audience.readers)) != progress:
                progress, deadline = taken, self.loop.time() + _PATIENCE
            elif self.loop.time() > deadline:
                return
            await asyncio.sleep(0.01)
