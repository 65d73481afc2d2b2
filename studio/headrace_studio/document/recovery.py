"""Copies of unsaved work, kept apart from the user's files. A lock beside each says that a window still owns it."""

import json
import secrets
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from PySide6.QtCore import QLockFile, QObject, QTimer, Signal

from headrace.flow.file import SUFFIX
from headrace.values.files import write_document
from headrace.values.problems import HeadraceError
from headrace_studio.document.document import Document
from headrace_studio.document.home import recovery_folder
from headrace_studio.document.opening import blank_document

DELAY_MS = 500


def _lock_of(copy: Path) -> QLockFile:
    lock = QLockFile(str(copy.with_suffix(".lock")))
    lock.setStaleLockTime(0)  # stale only once its process has gone, however old
    return lock


class RecoveryCopy(QObject):
    failed = Signal(str)

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._document = document
        self._copy = recovery_folder() / f"{secrets.token_hex(8)}.json"
        self._lock = _lock_of(self._copy)
        self._timer = QTimer(self, singleShot=True, interval=DELAY_MS)
        self._timer.timeout.connect(self.write)
        document.changed.connect(self._write_soon)
        document.undo_stack.cleanChanged.connect(self._write_soon)

    def _write_soon(self) -> None:
        if not self._timer.isActive():
            self._timer.start()

    def write(self) -> bool:
        """Whether the work is now safe."""
        document = self._document
        if not document.modified:
            self.discard()
            return True
        content = {"name": document.name, "path": str(document.path or ""), "flow": document.written()}
        content["suffix"] = document.suffix
        try:
            self._copy.parent.mkdir(parents=True, exist_ok=True)
            if not self._lock.isLocked():
                self._lock.tryLock(0)
            write_document(self._copy, json.dumps(content))
        except (OSError, HeadraceError) as error:
            self.failed.emit(f"No recovery copy could be kept: {error}")
            return False
        return True

    def close(self) -> None:
        self._timer.blockSignals(True)
        self.discard()

    def discard(self) -> None:
        self._timer.stop()
        with suppress(OSError):
            self._copy.unlink()
        self._lock.unlock()


@dataclass(frozen=True)
class Orphan:
    """Work left by a studio that did not close. While this is held, no other window offers it."""

    name: str
    path: Path | None
    suffix: str
    text: str
    copy: Path
    lock: QLockFile

    def discard(self) -> None:
        self.copy.unlink(missing_ok=True)
        self.lock.unlock()


def orphans() -> list[Orphan]:
    found = []
    for copy in sorted(recovery_folder().glob("*.json")):
        if not (lock := _lock_of(copy)).tryLock(0):
            continue
        try:
            content = json.loads(copy.read_bytes())
            path = Path(content["path"]) if content["path"] else None
            orphan = Orphan(content["name"], path, content.get("suffix", SUFFIX), content["flow"], copy, lock)
            (document := blank_document(orphan.suffix, path, orphan.name)).rewrite("Restore", orphan.text)
        except ImportError, OSError, ValueError, LookupError, TypeError, HeadraceError:
            lock.unlock()  # perhaps a newer studio's: leave it be
            continue
        if _is_saved(document):
            orphan.discard()
        else:
            found.append(orphan)
    return found


def _is_saved(document: Document) -> bool:
    try:
        return document.written() == document.on_disk(document.path) if document.path else not document.modified
    except HeadraceError:
        return False
