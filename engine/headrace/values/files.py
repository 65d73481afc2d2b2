"""Reading and writing whole files, with faults told in plain words."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path

from headrace.values.problems import FlowError, HeadraceError, Problem, cause_of

MAX_DOCUMENT_BYTES = 8 * 2**20


def read_document(path: Path) -> str:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_DOCUMENT_BYTES + 1)
        if len(content) <= MAX_DOCUMENT_BYTES:
            return content.decode("utf-8-sig").replace("\r\n", "\n").replace("\r", "\n")
        cause = f"it is larger than {MAX_DOCUMENT_BYTES // 2**20} MiB"
    except OSError as error:
        cause = cause_of(error)
    except UnicodeDecodeError:
        cause = "it is not UTF-8 text; save it as UTF-8"
    raise FlowError(Problem(f"cannot be read: {cause}", file=str(path)))


def unwritable(path: Path, error: OSError) -> HeadraceError:
    return HeadraceError(f"{path}: cannot be written: {cause_of(error)}")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A path to write to, which takes the place of `path` only once it is whole."""
    target = path.resolve()
    draft = target.with_name(f".{secrets.token_hex(4)}.{target.name}")
    try:
        draft.touch(exist_ok=False)
        if target.exists():
            target.open("r+b").close()  # renaming alone would override a file's read-only mark
            shutil.copymode(target, draft)
        yield draft
        with draft.open("r+b") as file:
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        raise unwritable(path, error) from None
    finally:
        if draft.exists():
            draft.unlink()


def write_document(path: Path, text: str) -> None:
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8", newline="\n")


def bundled(folder: str) -> Path:
    """The samples or the resources. Where Python can see two installs, those of the first."""
    return Path(import_module("headrace_data").__path__[0], folder)
