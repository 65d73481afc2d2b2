"""The bytes of a text file or of standard input, as UTF-8, a block of whole lines at a time."""

import codecs
import gzip
import io
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

lazy import numpy as np
lazy from numpy.typing import NDArray

from headrace.values.problems import HeadraceError, shorten

STANDARD = Path("-")  # standard input or output
BLOCK_BYTES = 2**21
MAX_LINE_BYTES = 16 * 2**20
_LOOK_AHEAD = 4096
_WORTH_NUMPY = 2**15  # bytes. It counts ten times as fast, but a person typing lines need not wait for its import


def name_of(path: Path) -> str:
    return "standard input" if path == STANDARD else str(path)


def suffix_of(path: Path) -> str:
    """Short of any `.gz`."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


@contextmanager
def reading(name: str) -> Iterator[None]:
    """Tell the faults of a file in plain words."""
    try:
        yield
    except (OSError, EOFError, zlib.error, ValueError, NotImplementedError) as error:
        cause = f"cannot be read: {error.strerror.lower()}" if isinstance(error, OSError) and error.strerror else error
        raise HeadraceError(f"{name}: {cause}") from None


class ByteStream:
    sample = 1000  # records, by which to tell how numbers and dates are spelled

    def __init__(self, path: Path, encoding: str = "") -> None:
        self.name = name_of(path)
        self.ended = False
        self.blocks = 1  # read at once, up to four
        self._rest = b""
        self._fresh = True
        with reading(self.name):
            self._decoder = _decoder(encoding) if encoding else None
            # Unbuffered, so that a read gives what a pipe has so far, and holds no lock that exiting would need.
            self._file = io.FileIO(sys.stdin.fileno(), closefd=False) if path == STANDARD else io.FileIO(path)
            self.live = path == STANDARD or not path.is_file()
            self._size = 0 if self.live else path.stat().st_size
        self._content = gzip.GzipFile(fileobj=self._file) if path.suffix.lower() == ".gz" else self._file

    @property
    def progress(self) -> float | None:
        return min(1.0, self._file.tell() / self._size) if self._size else None

    def close(self) -> None:
        self._file.close()

    def put_back(self, data: bytes) -> None:
        self._rest = data + self._rest

    def lines(self, more: bool = False) -> bytes:
        """Some whole lines, or nothing at the end. With `more`, what was put back is not enough."""
        data, self._rest = self._rest, b""
        while not self.ended and (more or not _whole_lines(data)):
            quoted_on = more and len(data) > MAX_LINE_BYTES + BLOCK_BYTES
            data, more = data + self._read(), False
            if quoted_on or (len(data) > MAX_LINE_BYTES and not _whole_lines(data[: MAX_LINE_BYTES + 2])):
                raise HeadraceError(f"{self.name}: a line is longer than {MAX_LINE_BYTES // 2**20} MiB")
        if self.ended:
            return data if not data or data.endswith((b"\n", b"\r")) else data + b"\n"
        self._rest = data[(end := _whole_lines(data)) :]
        return data[:end]

    def _read(self) -> bytes:
        with reading(self.name):
            data = self._content.read((size := self.blocks * BLOCK_BYTES) + self._to_line_end(size)) or b""
            self.ended = not data
            if self._decoder:
                data = self._decoder.decode(data, self.ended).encode()
        fresh, self._fresh = self._fresh, False
        return data.removeprefix(codecs.BOM_UTF8) if fresh else data

    def _to_line_end(self, size: int) -> int:
        """From so many bytes on. A read that ends with a line need not be cut and joined, which copies it."""
        if not self._size or self._content is not self._file:
            return 0
        self._file.seek(size, io.SEEK_CUR)
        ahead = self._file.read(min(size, _LOOK_AHEAD))
        self._file.seek(-size - len(ahead), io.SEEK_CUR)
        return ahead.find(b"\n") + 1


class HeldBytes(ByteStream):
    """Bytes that are in memory already, given out a block at a time as a file's are."""

    sample = 20  # they are one batch of many, and each is sampled anew

    def __init__(self, head: bytes, body: bytes = b"") -> None:
        self.name, self.ended, self.live, self._rest, self._size = "", False, True, head, 0
        self._body = io.BytesIO(body)

    def _read(self) -> bytes:
        self.ended = not (data := self._body.read(BLOCK_BYTES))
        return data


def _decoder(encoding: str) -> codecs.IncrementalDecoder:
    try:
        "a".encode(encoding)
    except LookupError:
        raise ValueError(f"no encoding `{shorten(encoding)}`; write one such as cp1252 or utf-16") from None
    return codecs.getincrementaldecoder(encoding)()


def _whole_lines(data: bytes) -> int:
    """Their length. A carriage return at the very end may be half of a line break."""
    return data.rfind(b"\n") + 1 or data.rfind(b"\r", 0, -1) + 1


def count_lines(data: bytes) -> int:
    if len(data) > _WORTH_NUMPY:
        return int(np.count_nonzero(line_breaks(data)))
    return data.count(b"\n") + data.count(b"\r") - data.count(b"\r\n")


def line_breaks(data: bytes) -> NDArray[np.bool_]:
    """Whether each byte is the last of a line."""
    octets = np.frombuffer(data, np.uint8)
    breaks: NDArray[np.bool_] = octets == ord("\n")
    if b"\r" in data:
        lone = octets == ord("\r")
        lone[:-1] &= ~breaks[1:]
        breaks |= lone
    return breaks


def require_text(data: bytes) -> None:
    if b"\0" in data[:4] or data.startswith(
        (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, b"PK\3\4", b"\x1f\x8b", b"PAR1")
    ):
        raise ValueError("it is not UTF-8 text; save it as that, or set the feed's `encoding`, to utf-16 say")
