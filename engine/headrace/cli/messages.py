"""What the command writes and says, and its exit statuses."""

import os
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import TextIO

from headrace.values.problems import HeadraceError, cause_of

DONE, ROWS_REJECTED, COULD_NOT_START, INTERRUPTED, CLOSED_PIPE = 0, 1, 2, 130, 141
CLEAR_LINE = "\r\x1b[K"


class ClosedPipe(Exception):
    """Whoever read standard output has had enough."""


def harmless(text: str) -> str:
    """A file's text is shown, never obeyed by the terminal."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", lambda found: repr(found[0])[1:-1], text)


def silence(stream: TextIO) -> None:
    """Drop what it still holds, and all that follows. Exiting would flush it, and fail or wait again."""
    with suppress(OSError), open(os.devnull, "wb") as nowhere:  # noqa: PTH123
        os.dup2(nowhere.fileno(), stream.fileno())


def write_out(parts: Iterable[bytes | memoryview]) -> None:
    try:
        for part in parts:
            rest = memoryview(part)
            while rest:  # under PYTHONUNBUFFERED, a write that fills the disk is only cut short
                rest = rest[sys.stdout.buffer.write(rest) :]
        sys.stdout.buffer.flush()
    except OSError as error:
        silence(sys.stdout)
        if isinstance(error, BrokenPipeError):
            raise ClosedPipe from None
        raise HeadraceError(f"standard output cannot be written: {cause_of(error)}") from None


def show(*lines: str) -> None:
    write_out(f"{line}\n".encode() for line in lines)


@contextmanager
def saying() -> Iterator[None]:
    """The results and the status still matter where nobody hears the messages."""
    try:
        yield
    except OSError:
        silence(sys.stderr)


def say(message: object) -> None:
    text = harmless(str(message))
    if setting := re.search(r"(?:feed's `|input's (?=time_unit))(\w+)", text):
        text += f" (here, with --set {setting[1]}{'.FIELD' if setting[1] == 'columns' else ''}=VALUE)"
    with saying():
        print(CLEAR_LINE if sys.stderr.isatty() else "", text, sep="", file=sys.stderr)
