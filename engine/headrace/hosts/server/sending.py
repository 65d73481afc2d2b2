"""Enqueuing whatever a person types or a program pipes: each batch is all that has come since the last was sent."""

import secrets
import threading
import time
from collections.abc import Callable, Iterator
from queue import Empty, Queue
from typing import Any

from headrace.connectors.streams import BLOCK_BYTES, ByteStream, count_lines
from headrace.hosts.server.client import Client, Unreachable
from headrace.hosts.server.protocol import MAX_BODY_BYTES
from headrace.values.pages import keep_freed_pages
from headrace.values.problems import HeadraceError, unknown
lazy from headrace.connectors.blocks import Block
lazy from headrace.connectors.records import Dialect, split_records

_BATCH_BYTES = BLOCK_BYTES
_BLOCKS_AHEAD = 16
_QUOTE_SECONDS = 1.0  # to wait for the rest of a quoted cell


class Sender:
    """It numbers its batches. So where the server keeps state, one that got no answer is simply sent again."""

    def __init__(self, client: Client, stream: str, json: bool, patience: float, log: Callable[[str], None]) -> None:
        self._client, self._stream, self._log = client, stream, log
        listing = client.listing()
        inputs = self._inputs = {node["name"]: node["fields"] for node in listing["nodes"] if node["type"] == "input"}
        if stream and stream not in inputs:
            raise HeadraceError(unknown("input", stream, inputs))
        self._patience = patience if listing["durable"] else 0
        self._query: dict[str, Any] = {
            "format": "json" if json else "csv",
            "sender": secrets.token_hex(12),
            "batch": 1,
            "line": 1,
        }

    def describe(self) -> str:
        """What a line holds."""
        forms = (
            ([] if self._stream else [name]) + [*fields]
            for name, fields in self._inputs.items()
            if self._stream in ("", name)
        )
        return "JSON objects" if self._query["format"] == "json" else " or ".join(map(",".join, forms))

    def send(self, lines: bytes) -> Any:
        """It gives the server's receipt."""
        receipt = self._insist(lines)
        self._query["batch"] += 1
        self._query["line"] += count_lines(lines)
        self._query["header"] = receipt["header"]
        return receipt

    def _insist(self, lines: bytes) -> Any:
        deadline = None
        while True:
            try:
                if deadline and not self._client.listing()["durable"]:
                    raise HeadraceError("the server came back without its state")
                return self._client.enqueue(self._stream, lines, **self._query)
            except Unreachable as error:
                if deadline is None:
                    deadline = time.monotonic() + self._patience
                    if self._patience:
                        self._log(f"{error}; trying again for {self._patience:g} s")
                if time.monotonic() >= deadline:
                    raise Unreachable(f"{error}; {self._doubt}") from None
                time.sleep(0.05)
            except HeadraceError as error:
                raise HeadraceError(f"{error}; {self._doubt}") from None

    @property
    def _doubt(self) -> str:
        return f"the lines from {self._query['line']} on were not acknowledged"


def gather(source: ByteStream, multiline: bool) -> Iterator[bytes]:
    """Batches of whole lines. If `multiline`, a quoted cell may hold line breaks, and no batch ends inside one."""
    keep_freed_pages()
    blocks: Queue[bytes | HeadraceError] = Queue(_BLOCKS_AHEAD)
    threading.Thread(target=_read, args=(source, blocks), daemon=True).start()
    rest, ended = b"", False
    while not ended:
        parts, size = [rest], 0
        try:
            while size < _BATCH_BYTES:
                block = blocks.get(not size, _QUOTE_SECONDS if rest and source.live else None)
                if ended := isinstance(block, HeadraceError) or not block:
                    break
                assert isinstance(block, bytes)
                parts.append(block)
                size += len(block)
        except Empty:
            pass
        data = b"".join(parts)
        may_wait = multiline and size and not ended and b'"' in data
        end = _whole_records(data) if may_wait else len(data)
        end = end if len(data) - end < MAX_BODY_BYTES // 4 else len(data)
        if end:
            yield data[:end]
        rest = data[end:]
    if isinstance(block, HeadraceError):
        raise block


def _read(source: ByteStream, blocks: Queue[bytes | HeadraceError]) -> None:
    try:
        while lines := source.lines():
            blocks.put(lines)
        blocks.put(b"")
    except HeadraceError as error:
        blocks.put(error)


def _whole_records(data: bytes) -> int:
    """Their length."""
    block = Block(data, Dialect())
    return block.whole_length if block.regular else split_records(data, Dialect(), ended=False)[1]
