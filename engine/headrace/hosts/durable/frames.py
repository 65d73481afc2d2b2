"""The layout of a state file: a line that names the format, then frames of MessagePack, each with checksums."""

import re
import struct
import zlib
from typing import Any

import msgspec

FORMAT = 1
HEADING = b"headrace state %d\n" % FORMAT
_SIZE_AND_SUM = struct.Struct("<QI")
_SUM = struct.Struct("<I")  # of the size and sum, so that a damaged size is not taken for a file cut short
_HEAD_BYTES = _SIZE_AND_SUM.size + _SUM.size


def frame(record: Any) -> bytes:
    body = msgspec.msgpack.encode(record)
    head = _SIZE_AND_SUM.pack(len(body), zlib.crc32(body))
    return head + _SUM.pack(zlib.crc32(head)) + body


def read_frames(data: bytes) -> list[Any]:
    """The records, short of an unfinished last one. Raises `ValueError` for any other damage."""
    if not (heading := re.match(rb"headrace state (\d{1,9})\n", data)):
        raise ValueError("is damaged, or is not Headrace's")
    if int(heading[1]) > FORMAT:
        raise ValueError(f"has format {int(heading[1])}, and this Headrace reads format {FORMAT}; please upgrade")
    records: list[Any] = []
    view, start = memoryview(data), heading.end()
    while start + _HEAD_BYTES <= len(data):
        head, body = view[start : start + _SIZE_AND_SUM.size], start + _HEAD_BYTES
        size, checksum = _SIZE_AND_SUM.unpack(head)
        sound_head = _SUM.unpack_from(data, start + len(head))[0] == zlib.crc32(head)
        if sound_head and body + size > len(data):
            break
        if not sound_head or zlib.crc32(view[body : body + size]) != checksum:
            if not any(view[body:]):  # a power cut can leave a file longer, with nothing written there
                break
            raise ValueError(f"is damaged at byte {start:,}")
        records.append(msgspec.msgpack.decode(view[body : body + size]))
        start = body + size
    return records
