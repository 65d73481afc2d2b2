"""The File menu's work: making, opening, saving and closing documents."""

from collections.abc import Callable
from dataclasses import replace
from itertools import count
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QApplication, QFileDialog, QWidget

from headrace.flow.feeds import moved_feeds
from headrace.flow.plan import Plan
from headrace.languages import app_suffixes, language_of
from headrace.samples import Sample
from headrace.values.problems import HeadraceError
from headrace_studio.document import home
from headrace_studio.document.document import Document
from headrace_studio.document.opening import blank_document, open_document
from headrace_studio.document.recovery import Orphan
from headrace_studio.document.text_document import TextDocument
from headrace_studio.window.dialogs import ask, tell
from headrace_studio.window.flow_tab import FlowTab
from headrace_studio.window.workspace import Workspace


def finish_typing() -> None:
    """Some fields give up their text only when the focus leaves them."""
    if focus := QApplication.focusWidget():
        focus.clearFocus()
        if focus.isVisible():
            focus.setFocus()


class Filing(QObject):
    said = Signal(str)

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._workspace = workspace
        workspace.tabCloseRequested.connect(self._close_at)

    def new(self) -> FlowTab:
        return self._workspace.add(Document(name=self._untitled()))

    def new_text(self, suffix: str) -> FlowTab:
        language = language_of(suffix)
        return self._workspace.add(TextDocument(language, language.template, name=self._untitled()))

    def convert(self, tab: FlowTab) -> None:
        """Into a new tab, which is not saved yet. The text stays as it is."""
        finish_typing()
        text = tab.document
        if errors := text.plan.errors:
            tell(self._workspace, "Not converted", f"The text has a problem to mend first: {errors[0]}")
            return
        feeds = moved_feeds(text.flow.feeds, text.path and text.path.parent, None)
        converted = self._workspace.add(Document(name=text.name))
        converted.document.edit("Convert to Flow", replace(text.flow, feeds=feeds, lines={}, columns={}))
        converted.canvas.fit()

    def _untitled(self) -> str:
        taken = {tab.document.name for tab in self._workspace.tabs}
        names = ("Untitled" if number == 1 else f"Untitled {number}" for number in count(1))
        return next(name for name in names if name not in taken)

    def ask_to_open(self) -> None:
        paths, _ = QFileDialog.getOpenFileNames(
            self._workspace, "Open", str(self._folder()), f"Apps (*{' *'.join(app_suffixes())});;All files (*)"
        )
        for path in paths:
            self.open(Path(path))

    def open(self, path: Path) -> FlowTab | None:
        path = path.resolve()
        try:
            tab = self._tab_of(path) or self._workspace.add(open_document(path))
        except HeadraceError as error:
            tell(self._workspace, "Cannot open the file", str(error))
            return None
        self._workspace.setCurrentWidget(tab)
        home.remember("files", str(path))
        return tab

    def open_sample(self, sample: Sample) -> FlowTab | None:
        """A copy of the user's own: one made earlier if it is still untouched, or else a fresh one."""
        folder = home.sample_copies_folder()
        try:
            copies = sorted(folder.glob(f"{sample.name}*/{sample.app.name}"), key=lambda path: path.parent.name)
            copy = next((path for path in copies if self._is_untouched(path, sample)), None)
            return self.open(copy or sample.copy_to(folder))
        except (HeadraceError, OSError) as error:
            tell(self._workspace, "Cannot load the sample", str(error))
            return None

    def _is_untouched(self, copy: Path, sample: Sample) -> bool:
        tab = self._tab_of(copy.resolve())
        holds_state = any(copy.parent.glob("*.state"))  # from which a run would continue
        return not (holds_state or (tab and tab.document.modified)) and copy.read_bytes() == sample.app.read_bytes()

    def restore(self, orphan: Orphan) -> None:
        """As an edit to its file, if that still opens, so that Undo shows what was last saved."""
        tab = orphan.path and (self._tab_of(orphan.path) or self._quietly_open(orphan.path))
        tab = tab or self._workspace.add(blank_document(orphan.suffix, orphan.path, orphan.name))
        self._workspace.setCurrentWidget(tab)
        tab.document.rewrite("Restore Unsaved Work", orphan.text)
        tab.canvas.fit()
        if tab.recovery.write():
            orphan.discard()

    def _quietly_open(self, path: Path) -> FlowTab | None:
        try:
            return self._workspace.add(open_document(path))
        except HeadraceError:
            return None

    def save(self, tab: FlowTab) -> bool:
        finish_typing()
        return self._write(tab, tab.document.path) if tab.document.path else self.save_as(tab)

    def save_as(self, tab: FlowTab) -> bool:
        finish_typing()
        suffix = tab.document.suffix
        if not (path := self.ask_where("Save As", tab.document.name, suffix, f"Apps (*{suffix})")):
            return False
        if self._tab_of(path) not in (None, tab):
            tell(self._workspace, "Not saved", f"{path.name} is open in another tab. Close that first.")
            return False
        return self._write(tab, path)

    def _write(self, tab: FlowTab, path: Path) -> bool:
        try:
            tab.save(path)
        except HeadraceError as error:
            advice = "Nothing on disk was changed, and your edits are still here. Save As can put them elsewhere."
            tell(self._workspace, "Not saved", f"{error}.\n\n{advice}")
            return False
        home.remember("files", str(path))
        self.said.emit(f"Saved {path}")
        return True

    def export(self, document: Document, suffix: str, write: Callable[[Plan, Path], None]) -> None:
        kind = suffix.lstrip(".").upper()
        if path := self.ask_where(f"Export as {kind}", document.name, suffix, f"{kind} pictures (*{suffix})"):
            try:
                write(document.plan, path)
            except HeadraceError as error:
                tell(self._workspace, "Not exported", str(error))
            else:
                self.said.emit(f"Exported {path}")

    def close(self, page: QWidget) -> None:
        if not isinstance(page, FlowTab) or self.may_close(page):
            self._workspace.remove(page)

    def may_close(self, tab: FlowTab) -> bool:
        finish_typing()
        if not tab.document.modified:
            return True
        self._workspace.setCurrentWidget(tab)
        question = f"Save the changes to {tab.document.name} before closing it?"
        answer = ask(self._workspace, "Unsaved changes", question, ["Save", "Discard"])
        return answer == "Discard" or (answer == "Save" and self.save(tab))

    def _close_at(self, index: int) -> None:
        if page := self._workspace.widget(index):
            self.close(page)

    def ask_where(self, title: str, name: str, suffix: str, kinds: str) -> Path | None:
        proposed = self._folder() / f"{name}{suffix}"
        if not (typed := QFileDialog.getSaveFileName(self._workspace, title, str(proposed), kinds)[0]):
            return None
        path = Path(typed if typed.endswith(suffix) else typed.removesuffix(Path(f"_{suffix}").suffix) + suffix)
        unconfirmed = path != Path(typed) and path.exists()  # the dialog asked only about the name as typed
        if unconfirmed and ask(self._workspace, title, f"{path.name} already exists.", ["Replace"]) != "Replace":
            return None
        return path.resolve()

    def _tab_of(self, path: Path) -> FlowTab | None:
        return next((tab for tab in self._workspace.tabs if tab.document.path == path), None)

    def _folder(self) -> Path:
        tab = self._workspace.tab
        known = [tab.document.path] if tab and tab.document.path else home.recent_files()
        return known[0].parent if known else Path.cwd()
