"""A state folder: one checkpoint, and a journal of what has happened since."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from io import BufferedWriter
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from headrace.hosts.durable.frames import HEADING, frame, read_frames
from headrace.hosts.durable.keeping import STATE_FILES, NeedsFreshStart
from headrace.values.files import replacing
from headrace.values.problems import HeadraceError, cause_of

Record = dict[str, Any]
_JOURNAL_BYTES = 16 * 2**20  # with _JOURNAL_RECORDS, what a restart can replay in a second or two
_JOURNAL_RECORDS = 10_000


class StateFolder:
    """Each write has reached the disk when it returns. One run at a time may have the folder."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._checkpoint, self._journal_path, lock = (path / name for name in STATE_FILES)
        self._journal: BufferedWriter | None = None
        self._mark = b""  # ties the journal's records to their checkpoint
        self._checkpoint_bytes = self._journal_bytes = self.journal_records = 0
        self._lock = FileLock(lock, thread_local=False)
        with self._plain_faults():
            path.mkdir(0o700, parents=True, exist_ok=True)
            self._lock.acquire(blocking=False)
            for draft in path.glob(".????????.headrace.*"):  # left by a kill
                draft.unlink()

    def read(self) -> tuple[Record, list[Record]] | None:
        """The checkpoint and the journal's records. One that was cut short was never acknowledged, and is left out."""
        with self._plain_faults():
            if not self._checkpoint.exists() and not (self._journal_path.exists() and self._read(self._journal_path)):
                return None
            if len(checkpoints := self._read(self._checkpoint)) != 1:
                raise NeedsFreshStart(f"{self._checkpoint} is damaged: it was cut short")
            journal = self._read(self._journal_path)
        return checkpoints[0], [record for record in journal if record["mark"] == checkpoints[0]["mark"]]

    def _read(self, path: Path) -> list[Record]:
        try:
            return read_frames(path.read_bytes())
        except FileNotFoundError:
            raise NeedsFreshStart(f"{path} is missing") from None
        except ValueError as error:
            raise NeedsFreshStart(f"{path} {error}") from None

    @property
    def wants_checkpoint(self) -> bool:
        """A large checkpoint is written more seldom, so that its cost for each row stays the same."""
        weight = max(self._journal_bytes, self.journal_records * _JOURNAL_BYTES // _JOURNAL_RECORDS)
        return weight >= max(_JOURNAL_BYTES, 2 * self._checkpoint_bytes)

    def append(self, record: Record) -> None:
        assert self._journal
        with self._plain_faults():
            self._journal_bytes += self._journal.write(frame(record | {"mark": self._mark}))
            self._journal.flush()
            os.fsync(self._journal.fileno())
        self.journal_records += 1

    def write_checkpoint(self, record: Record) -> None:
        self._mark = os.urandom(8)
        content = HEADING + frame(record | {"mark": self._mark})
        with self._plain_faults():
            if self._journal:
                self._journal.close()
            if not self._journal_path.exists():
                self._replace(self._journal_path, HEADING)
            self._replace(self._checkpoint, content)
            self._replace(self._journal_path, HEADING)
            self._journal = self._journal_path.open("ab")
        self._checkpoint_bytes, self._journal_bytes, self.journal_records = len(content), 0, 0

    def _replace(self, path: Path, content: bytes) -> None:
        with replacing(path) as draft:
            draft.write_bytes(content)
        if os.name == "posix":  # the new name is safe only once its folder is
            folder = os.open(self.path, os.O_RDONLY)
            try:
                os.fsync(folder)
            finally:
                os.close(folder)

    def close(self) -> None:
        if self._journal:
            with suppress(OSError):  # only where a write has failed already, and said so
                self._journal.close()
        self._lock.release()

    @contextmanager
    def _plain_faults(self) -> Iterator[None]:
        try:
            yield
        except Timeout:
            raise HeadraceError(f"{self.path}: another run is using this state") from None
        except OSError as error:
            raise HeadraceError(f"{self.path}: cannot keep state: {cause_of(error)}") from None
