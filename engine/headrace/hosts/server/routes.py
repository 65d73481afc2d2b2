"""The HTTP interface."""

import asyncio
import codecs
import hmac
import re
from collections.abc import Collection
from contextlib import nullcontext, suppress
from functools import partial
from typing import Any

from aiohttp import web
from aiohttp.typedefs import Handler

from headrace.hosts.durable.viewing import view_table
from headrace.hosts.server.intake import Lines
from headrace.hosts.server.metrics import format_metrics
from headrace.hosts.server.protocol import CUT_OFF, MAX_BODY_BYTES, MAX_READERS
from headrace.hosts.server.readers import Wish
from headrace.hosts.server.service import BadRequest
from headrace.values.problems import HeadraceError, unknown
lazy from headrace.hosts.server.serving import Server

_SMALL_BYTES = 2**16  # a body of this size need not wait its turn to be read
_LARGE_AT_ONCE = 4
_BODY_SECONDS = 60
_LONGEST_SENDER = 100


class Unavailable(HeadraceError):
    pass


class Routes:
    def __init__(self, server: Server, token: str) -> None:
        self._server, self._service, self._audience = server, server.service, server.audience
        self._authorization = f"Bearer {token}".encode()
        self._turns = asyncio.Semaphore(_LARGE_AT_ONCE)

    def application(self) -> web.Application:
        application = web.Application(middlewares=[self._guard], client_max_size=MAX_BODY_BYTES)
        application.add_routes(
            [
                web.post("/enqueue", self._enqueue),
                web.post("/enqueue/{stream}", self._enqueue),
                web.get("/dequeue", self._dequeue, allow_head=False),
                web.get("/dequeue/{stream}", self._dequeue, allow_head=False),
                web.get("/list", self._list),
                web.get("/status", self._status),
                web.get("/table/{stream}", self._table),
                web.get("/metrics", self._metrics),
                web.post("/shutdown", self._shutdown),
            ]
        )
        return application

    @web.middleware
    async def _guard(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        given = request.headers.get("Authorization", "").encode(errors="replace")
        if "Origin" in request.headers:
            return _refusal(403, "a web page may not use this server")
        if not hmac.compare_digest(given, self._authorization):
            return _refusal(401, "the token is missing or wrong", {"WWW-Authenticate": "Bearer"})
        try:
            return await handler(request)
        except BadRequest as error:
            return _refusal(400, str(error))
        except Unavailable as error:
            return _refusal(503, str(error))
        except web.HTTPRequestEntityTooLarge:
            return _refusal(413, f"a request may hold at most {MAX_BODY_BYTES // 2**20} MiB; send it in parts")
        except web.HTTPClientError as error:
            return _refusal(error.status, error.text or error.reason)

    async def _enqueue(self, request: web.Request) -> web.Response:
        stream, query = _stream(request, "input", self._service.plan.inputs), request.query
        sender, number, first = query.get("sender", ""), _number(request, "batch"), _number(request, "line")
        if bool(sender) != ("batch" in query) or len(sender) > _LONGEST_SENDER:
            raise BadRequest(f"give both `batch` and a `sender` of at most {_LONGEST_SENDER} characters, or neither")
        if (size := request.content_length) and size > MAX_BODY_BYTES:
            raise web.HTTPRequestEntityTooLarge(MAX_BODY_BYTES, size)
        json = _wants_json(request, "json" in request.content_type)
        async with nullcontext() if size is not None and size <= _SMALL_BYTES else self._turns:
            try:
                async with asyncio.timeout(_BODY_SECONDS):
                    data = (await request.read()).removeprefix(codecs.BOM_UTF8)
            except TimeoutError:
                raise web.HTTPRequestTimeout(text=f"a request must arrive within {_BODY_SECONDS} s") from None
            header = query.get("header", "") if stream and not json else ""
            lines = Lines(data if data.endswith((b"\n", b"\r")) else data + b"\n", stream, json, first, header)
            work = partial(self._service.enqueue, lines, "header" not in query, sender, number)
            return web.json_response(await self._server.call(work))

    async def _dequeue(self, request: web.Request) -> web.StreamResponse:
        wish = Wish(_stream(request, "output", self._service.plan.outputs), _wants_json(request))
        if self._server.stopping.is_set():
            raise Unavailable("the server is shutting down")
        if len(self._audience.readers) >= MAX_READERS:
            raise web.HTTPTooManyRequests(text=f"the server has its limit of {MAX_READERS} readers")
        kind = "application/x-ndjson" if wish.json else "text/csv; charset=utf-8"
        response, reader = web.StreamResponse(headers={"Content-Type": kind}), self._audience.join(wish)
        try:
            with suppress(ConnectionError):
                await response.prepare(request)
                async for piece in reader.pieces():
                    await response.write(piece)
                if not reader.fault:
                    await response.write_eof()
                elif request.transport:
                    await response.write(b"%s: %s\n" % (CUT_OFF, " ".join(reader.fault.split()).encode()))
                    request.transport.close()  # with no last chunk, so that any client sees a failure
        finally:
            self._audience.leave(reader)
        return response

    async def _list(self, _: web.Request) -> web.Response:
        return web.json_response(self._service.listing())

    async def _table(self, request: web.Request) -> web.Response:
        places = self._service.driver.table_places
        try:
            return web.json_response(await asyncio.to_thread(view_table, *places[_stream(request, "table", places)]))
        except HeadraceError as error:
            raise Unavailable(error) from None

    async def _figures(self) -> dict[str, Any]:
        readers = sum(not reader.fault for reader in self._audience.readers)
        return await self._server.status() | {"readers": readers, "cut_off": self._audience.cut_off}

    async def _status(self, _: web.Request) -> web.Response:
        return web.json_response(await self._figures())

    async def _metrics(self, _: web.Request) -> web.Response:
        text = format_metrics(await self._figures())
        return web.Response(body=text.encode(), headers={"Content-Type": "text/plain; version=0.0.4; charset=utf-8"})

    async def _shutdown(self, _: web.Request) -> web.Response:
        self._server.stopping.set()
        await self._server.stopped.wait()
        if self._server.failure:
            raise Unavailable(f"the flow has stopped: {self._server.failure}")
        return web.json_response({"stopped": True})


def _refusal(status: int, message: str, headers: dict[str, str] | None = None) -> web.Response:
    return web.json_response({"error": message}, status=status, headers=headers)


def _stream(request: web.Request, kind: str, known: Collection[str]) -> str:
    if (name := request.match_info.get("stream", "")) and name not in known:
        raise web.HTTPNotFound(text=unknown(kind, name, known))
    return name


def _number(request: web.Request, name: str) -> int:
    if not re.fullmatch(r"[0-9]{1,18}", text := request.query.get(name, "1")):
        raise BadRequest(f"`{name}` must be a whole number")
    return int(text)


def _wants_json(request: web.Request, by_default: bool = False) -> bool:
    if (name := request.query.get("format", "json" if by_default else "csv")) not in ("csv", "json"):
        raise BadRequest(unknown("format", name, ("csv", "json")))
    return name == "json"
