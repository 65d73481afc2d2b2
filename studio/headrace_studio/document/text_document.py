"""An open text in a query language. Its flow follows the text, and cannot be edited by itself."""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QTimer, Signal
from PySide6.QtGui import QUndoCommand

from headrace.flow.checking import check_flow
from headrace.flow.feeds import Feed, moved_feeds
from headrace.flow.file import save_feeds
from headrace.flow.graph import Flow
from headrace.flow.layout import laid_out
from headrace.languages.language import Declaration, Language
from headrace.values.files import read_document, write_document
from headrace_studio.document.document import Document

PAUSE_MS = 200


class TextDocument(Document):
    text_changed = Signal()

    def __init__(
        self,
        language: Language,
        text: str = "",
        path: Path | None = None,
        name: str = "Untitled",
        feeds: Mapping[str, Feed] | None = None,
    ) -> None:
        super().__init__(None, path, name)
        self.language, self.text, self.suffix = language, text, language.suffix
        self.declarations: tuple[Declaration, ...] = ()
        self._feeds = feeds or {}  # kept while their input is half typed
        self._pause = QTimer(self, singleShot=True, interval=PAUSE_MS)
        self._pause.timeout.connect(self._translate)
        self._translate()

    def written(self) -> str:
        return self.text

    def on_disk(self, path: Path) -> str:
        return read_document(path)

    def write(self, path: Path) -> None:
        write_document(path, self.text)
        feeds = moved_feeds(self._feeds, self.path and self.path.parent, path.parent)
        save_feeds(feeds, path)
        if feeds != self._feeds:
            self._feeds = feeds
            self._translate()

    def rewrite(self, label: str, text: str, typing: Hashable = None) -> None:
        """One undo step, which keystrokes with the same `typing` share. The flow follows those at the next pause."""
        if text != self.text:
            self.undo_stack.push(_Rewrite(self, label, text, typing))
            if typing is None:
                self.catch_up()

    def show_text(self, text: str) -> None:
        """Take up a text without an undo step."""
        self.text = text
        self._pause.start()
        self.text_changed.emit()

    def catch_up(self) -> None:
        if self._pause.isActive():
            self._translate()

    def edit(
        self, label: str, new_flow: Flow, merge_key: Hashable = None, *, select: Iterable[str] | None = None
    ) -> None:
        """Only the feeds can be changed this way."""
        super().edit(label, replace(self.flow, feeds=new_flow.feeds), merge_key)

    def show(self, flow: Flow, selection: Iterable[str] | None = None) -> None:
        self._feeds = {name: feed for name, feed in self._feeds.items() if name not in flow.nodes} | dict(flow.feeds)
        self._translate()

    def recheck(self) -> None:
        self._translate()

    def _translate(self) -> None:
        self._pause.stop()
        translation = self.language.translate(self.text, "")
        flow, self.declarations = translation.flow, translation.declarations
        feeds = {name: feed for name, feed in {**flow.feeds, **self._feeds}.items() if name in flow.nodes}
        self.flow = laid_out(replace(flow, feeds=feeds))
        self.plan = check_flow(self.flow)
        self.plan.problems = [*translation.problems, *(replace(each, setting=()) for each in self.plan.problems)]
        self.changed.emit()
        self.select(self.selection)


class _Rewrite(QUndoCommand):
    def __init__(self, document: TextDocument, label: str, text: str, typing: Hashable) -> None:
        super().__init__(label)
        self._document, self._typing = document, typing
        self._before, self._after = document.text, text

    def redo(self) -> None:
        self._document.show_text(self._after)

    def undo(self) -> None:
        self._document.show_text(self._before)
        self._document.catch_up()

    def id(self) -> int:
        return -1 if self._typing is None else 2

    def mergeWith(self, other: QUndoCommand) -> bool:
        if not isinstance(other, _Rewrite) or other._typing != self._typing:
            return False
        self._after = other._after
        self.setObsolete(self._before == self._after)
        return True
