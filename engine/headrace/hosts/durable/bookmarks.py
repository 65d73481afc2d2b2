"""How far each file has been played, saved with the state that those rows led to."""

import hashlib
import os
from collections.abc import Sequence
from pathlib import Path

from headrace.connectors.streams import BLOCK_BYTES, reading
from headrace.hosts.durable.driver import DurableDriver
from headrace.hosts.merging import Cursor
from headrace.runtime.batches import Batch
from headrace.values.problems import plural


class Bookmarks:
    """A file counts as the same while it begins with the same bytes, so one that has grown is read on."""

    def __init__(self, driver: DurableDriver, cursors: Sequence[Cursor]) -> None:
        self._driver = driver
        self._marks: dict[str, tuple[Cursor, int, str]] = {}
        for cursor in cursors:
            if file := cursor.track.file:
                with reading(str(file)):
                    self._resume(cursor, file)

    def _resume(self, cursor: Cursor, file: Path) -> None:
        driver, size = self._driver, file.stat().st_size
        stream = cursor.track.name if cursor.track.name in driver.inputs else "events"
        key = f"file {stream} {_place(file, Path(driver.plan.flow.file).parent)}"
        while key in self._marks:  # given twice
            key += " again"
        self._marks[key] = cursor, size, (digest := _digest(file, size))
        if not (saved := driver.notes.get(key)):
            return
        if saved["digest"] == (digest if saved["size"] == size else _digest(file, saved["size"])):
            cursor.skipped = saved["entries"]
            driver.on_notice(f"{file}: passing over {plural(cursor.skipped, 'row')} that the state already holds")
        else:
            driver.on_notice(f"{file} has been replaced since it was last played, so it is read from the start")

    def play(self, batch: Batch, strict: bool) -> None:
        with self._driver.together():
            self._driver.play(batch, strict)
            for key, (cursor, size, digest) in self._marks.items():
                self._driver.note(key, {"entries": max(cursor.entries, cursor.skipped), "size": size, "digest": digest})


def _place(file: Path, folder: Path) -> str:
    """From the flow's folder if it is within, so that the folder can be moved."""
    return str(file.resolve()).removeprefix(f"{folder.resolve()}{os.sep}")


def _digest(file: Path, size: int) -> str:
    digest = hashlib.sha256()
    with file.open("rb") as content:
        while block := content.read(min(size, BLOCK_BYTES)):
            digest.update(block)
            size -= len(block)
    return digest.hexdigest()
