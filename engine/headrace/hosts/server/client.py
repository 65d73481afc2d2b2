"""Talking to a server. Use each client from one thread at a time."""

import json
import os
import socket
import ssl
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http.client import HTTPConnection, HTTPException, HTTPResponse, HTTPSConnection
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlencode, urlsplit

from headrace.hosts.durable.viewing import TableView
from headrace.hosts.server.protocol import CUT_OFF, DEFAULT_PORT, LOOPBACK
from headrace.hosts.server.tokens import VARIABLE, find_token
from headrace.values.problems import HeadraceError, cause_of

ADDRESS_VARIABLE = "HEADRACE_SERVER"
_CONNECT_SECONDS = 10


class Unreachable(HeadraceError):
    """The server is not there, or went away. A request may or may not have been carried out."""


class CutOff(HeadraceError):
    """A reader has missed rows."""


class Client:
    def __init__(self, address: str = "", authority: Path | None = None, timeout: float | None = None) -> None:
        """`address` is a port or a URL. `authority` holds a certificate to trust in place of the system's."""
        address = address.strip() or os.environ.get(ADDRESS_VARIABLE) or str(DEFAULT_PORT)
        try:
            url = urlsplit(
                f"//{LOOPBACK}:{address}" if address.isdecimal() else address if "//" in address else f"//{address}"
            )
            if not url.hostname or url.scheme not in ("", "http", "https"):
                raise ValueError
            self._host, self._port = LOOPBACK if url.hostname == "localhost" else url.hostname, url.port or DEFAULT_PORT
            self._connection = HTTPConnection(self._host, self._port, _CONNECT_SECONDS)
        except ValueError, HTTPException:
            raise HeadraceError(f"`{address}` is not a port, or a URL such as https://host:{DEFAULT_PORT}") from None
        if url.scheme == "https":
            try:
                trust = ssl.create_default_context(cafile=authority)
            except OSError:
                raise HeadraceError(f"{authority}: cannot be read as a PEM certificate") from None
            self._connection = HTTPSConnection(url.hostname, self._port, timeout=_CONNECT_SECONDS, context=trust)
        self.place = f"port {self._port}" + ("" if self._host == LOOPBACK else f" of {self._host}")
        self._timeout, self._token = timeout, ""

    def close(self) -> None:
        self._connection.close()

    def hang_up(self) -> None:
        """From any thread: end the wait of the one that is reading."""
        if connected := self._connection.sock:
            with suppress(OSError):
                connected.shutdown(socket.SHUT_RDWR)

    def listing(self) -> Any:
        return self._ask("GET", "/list")

    def status(self) -> Any:
        return self._ask("GET", "/status")

    def table(self, node: str) -> TableView:
        view: TableView = self._ask("GET", _path("table", node, {}))
        return view

    def shutdown(self) -> None:
        self._ask("POST", "/shutdown")

    def enqueue(self, stream: str, lines: bytes, **query: object) -> Any:
        return self._ask("POST", _path("enqueue", stream, query), lines)

    def dequeue(self, stream: str = "", **query: object) -> Iterator[bytes]:
        """Whole lines, from the moment that this returns until the server is shut down. Raises `CutOff`."""
        with self._plain_faults():
            return self._lines(self._request("GET", _path("dequeue", stream, query)))

    def _lines(self, response: HTTPResponse) -> Iterator[bytes]:
        rest = b""
        try:
            while data := response.read1(2**20):
                lines, end, rest = (rest + data).rpartition(b"\n")
                rows, cut, cause = (lines + end).partition(CUT_OFF)
                if rows:
                    yield rows
                if cut:
                    raise CutOff(f"cut off{cause.decode().rstrip()}")
        except OSError, HTTPException:
            raise CutOff(f"cut off: the server on {self.place} went away, and rows may have been missed") from None
        finally:
            self.close()

    def _ask(self, method: str, path: str, body: bytes | None = None) -> Any:
        with self._plain_faults():
            return json.load(self._request(method, path, body))

    def _request(self, method: str, path: str, body: bytes | None = None) -> HTTPResponse:
        if not self._connection.sock:
            self._connection.connect()
            self._connection.sock.settimeout(self._timeout)
            if not (token := find_token(self._host, self._port)):
                raise Unreachable(f"what listens on {self.place} is no server of yours; for another's, set {VARIABLE}")
            self._token = token
        self._connection.request(method, path, body, {"Authorization": f"Bearer {self._token}"})
        if (response := self._connection.getresponse()).status != 200:
            refusal = Unreachable if response.status == 503 else HeadraceError
            raise refusal(json.load(response)["error"])
        return response

    @contextmanager
    def _plain_faults(self) -> Iterator[None]:
        try:
            try:
                yield
            except BaseException:
                self.close()
                raise
        except ConnectionRefusedError:
            raise Unreachable(f"no server is listening on {self.place}; start one with `headrace serve`") from None
        except ssl.SSLCertVerificationError as error:
            raise HeadraceError(f"the certificate on {self.place} is not trusted: {error.verify_message}") from None
        except (OSError, HTTPException) as error:
            raise Unreachable(f"no answer from {self.place}: {cause_of(error)}") from None
        except ValueError, KeyError, TypeError:
            raise HeadraceError(f"what answers on {self.place} is not a Headrace server") from None


def _path(action: str, stream: str, query: dict[str, object]) -> str:
    return f"/{action}{'/' if stream else ''}{quote(stream, safe='')}?{urlencode(query)}"
