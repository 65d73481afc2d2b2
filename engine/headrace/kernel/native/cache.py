"""Each user's cache of machine code. An entry is found by the digest of what it was compiled from."""

import hashlib
import os
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path

import platformdirs

from headrace.values.files import replacing
from headrace.values.problems import HeadraceError
lazy from headrace.kernel.native.target import describe_target

_DIGEST_BYTES = 32
_MOST_KEPT = 2000


def cache_folder() -> Path:
    return Path(os.environ.get("HEADRACE_CACHE") or platformdirs.user_cache_dir("headrace")) / "kernels"


@cache
def _toolchain() -> bytes:
    """All else that decides the machine code: the helpers, the compiler, the processor."""
    digest = hashlib.sha256(f"{sys.version} {describe_target()}".encode())
    for package in ("values", "kernel", "connectors/scanner", "connectors/printer", "expressions", "operators"):
        for path in sorted((Path(__file__).parents[2] / package).rglob("*.py")):
            digest.update(path.read_bytes())
    return digest.digest()


def _path(toolchain: bytes, source: bytes) -> Path:
    return cache_folder() / hashlib.sha256(toolchain + source).hexdigest()


def sealed(source: bytes, object_code: bytes) -> bytes:
    """An entry: a checksum, the toolchain that made the code, and the code."""
    content = _toolchain() + object_code
    return hashlib.sha256(source + content).digest() + content


def unsealed(source: bytes, entry: bytes) -> bytes | None:
    """None if it is damaged, or is of some other source."""
    whole = hashlib.sha256(source + entry[_DIGEST_BYTES:]).digest() == entry[:_DIGEST_BYTES]
    return entry[2 * _DIGEST_BYTES :] if whole else None


def find_code(source: bytes) -> bytes | None:
    with suppress(OSError):
        return unsealed(source, _path(_toolchain(), source).read_bytes())
    return None


def keep_entry(source: bytes, entry: bytes) -> None:
    """Under the toolchain that made it, which is not ours if Headrace was upgraded while we ran."""
    store(_path(entry[_DIGEST_BYTES : 2 * _DIGEST_BYTES], source), entry)


def store(path: Path, entry: bytes) -> None:
    """In a folder of the cache, which drops its older half once it is full."""
    with suppress(OSError, HeadraceError):  # a cache that cannot be written only costs time
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with replacing(path) as draft:
            draft.write_bytes(entry)
        kept = list(path.parent.iterdir())
        for old in sorted(kept, key=os.path.getmtime)[: -_MOST_KEPT // 2] if len(kept) > _MOST_KEPT else ():
            old.unlink()
