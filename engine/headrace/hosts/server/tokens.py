"""The secret that a server asks of its clients, in a file that only its user can read."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout
from platformdirs import user_state_path

from headrace.hosts.server.protocol import LOOPBACK
from headrace.values.files import unwritable
from headrace.values.problems import HeadraceError

VARIABLE = "HEADRACE_TOKEN"
_SHORTEST = 16


def token_path(host: str, port: int) -> Path:
    name = str(port) if host in (LOOPBACK, "localhost", "0.0.0.0") else f"{host.replace(':', '_')}-{port}"
    return user_state_path("headrace") / "servers" / f"{name}.token"


def _lock(path: Path) -> FileLock:
    return FileLock(path.with_suffix(".lock"))


@contextmanager
def issued_token(path: Path) -> Iterator[str]:
    token = os.environ.get(VARIABLE) or secrets.token_urlsafe(32)
    if len(token) < _SHORTEST or not (token.isascii() and token.isprintable()) or " " in token:
        raise HeadraceError(f"{VARIABLE} must be at least {_SHORTEST} ASCII characters, with no spaces")
    try:
        path.parent.mkdir(0o700, parents=True, exist_ok=True)
        path.unlink(missing_ok=True)
        path.touch(0o600, exist_ok=False)
        path.write_text(token, encoding="ascii")
        held = _lock(path).acquire(timeout=10)
    except OSError as error:
        with suppress(OSError):
            path.unlink()
        raise unwritable(path, error) from None
    with held:
        try:
            yield token
        finally:
            path.unlink(missing_ok=True)


def find_token(host: str, port: int) -> str:
    """Blank if there is none. The file of a server that has died does not count: anyone could have its port now."""
    path = token_path(host, port)
    try:
        token = path.read_text(encoding="ascii")
        with _lock(path).acquire(blocking=False):
            pass
    except Timeout:
        return token
    except OSError:
        pass
    return os.environ.get(VARIABLE, "")
