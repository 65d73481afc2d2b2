"""Parsers, kept in the user's cache: making one's tables takes longer than the rest of a small run."""

import io
from contextlib import suppress
from hashlib import sha256
from typing import Any

import lark

from headrace.kernel.native.cache import cache_folder, store


def parser_of(grammar: str, transformer: lark.Transformer[Any, Any], **options: str) -> lark.Lark:
    source = f"{lark.__version__} {type(transformer)} {options} {grammar}".encode()
    path = cache_folder().with_name("parsers") / sha256(source).hexdigest()
    with suppress(OSError):
        checksum, _, saved = path.read_bytes().partition(b" ")
        if checksum == _checksum(source, saved):
            return lark.Lark.load(io.BytesIO(saved))
    parser = lark.Lark(grammar, parser="lalr", transformer=transformer, **options)
    parser.save(buffer := io.BytesIO())
    store(path, _checksum(source, buffer.getvalue()) + b" " + buffer.getvalue())
    return parser


def _checksum(source: bytes, saved: bytes) -> bytes:
    return sha256(source + saved).hexdigest().encode()
