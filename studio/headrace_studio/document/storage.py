"""A document's file: reading it, writing it, and noticing when another program does."""

from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal

from headrace_studio.document.document import Document

LOOK_EVERY_MS = 500


class Storage(QObject):
    changed_outside = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._document = document
        self._seen = self._stamp()
        self._agreed = document.flow  # the last that the file was known to hold
        # Polled, because a watcher loses a file that is replaced by renaming, and misses network drives
        self._timer = QTimer(self, interval=LOOK_EVERY_MS)
        self._timer.timeout.connect(self.look)
        self._timer.start()

    def save(self, path: Path) -> None:
        """Raises `HeadraceError`, leaving the old file whole."""
        self._document.write(path)
        self._document.path, before = path, self._document.path
        if path != before:
            self._document.recheck()
        self._seen = self._stamp()
        self.agree()

    def agree(self) -> None:
        """Note that the document and its file now hold the same."""
        self._agreed = self._document.flow
        self._document.undo_stack.setClean()

    @property
    def has_edits(self) -> bool:
        """A document can be unsaved without any, when its file was broken or removed."""
        return self._document.modified and self._document.flow is not self._agreed

    def look(self) -> None:
        if (stamp := self._stamp()) != self._seen:
            self._seen = stamp
            self._timer.stop()  # while the user may be asked about it
            self.changed_outside.emit()
            self._timer.start()

    def close(self) -> None:
        self._timer.stop()

    def _stamp(self) -> tuple[int, int, int] | None:
        return stamp_of(self._document.path) if self._document.path else None


def stamp_of(path: Path) -> tuple[int, int, int] | None:
    try:
        found = path.stat()
    except OSError, ValueError:  # the second for a NUL in the path
        return None
    return found.st_mtime_ns, found.st_size, found.st_ino
