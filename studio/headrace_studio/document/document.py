"""An open flow. Every change goes through `edit`, so that it is checked, shown and can be undone."""

from collections.abc import Hashable, Iterable
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoCommand, QUndoStack

from headrace.flow.checking import check_flow
from headrace.flow.expansion import with_files_moved
from headrace.flow.feeds import moved_feeds
from headrace.flow.file import SUFFIX, format_flow, load_flow, parse_flow, save_flow
from headrace.flow.graph import Flow, FlowSettings
from headrace.flow.layout import laid_out
from headrace.flow.plan import Plan
from headrace.operators.settings import settings_of
from headrace.values.problems import refuse, within
from headrace.values.types import check_name


def read_flow(path: Path) -> Flow:
    """Ready for the canvas. Line numbers are dropped, since the first edit would make them wrong."""
    return replace(laid_out(load_flow(path)), file="", lines={})


class Document(QObject):
    suffix = SUFFIX
    changed = Signal()
    selection_changed = Signal()

    def __init__(self, flow: Flow | None = None, path: Path | None = None, name: str = "Untitled") -> None:
        super().__init__()
        self.flow = flow or Flow()
        self.path = path
        self.plan = check_flow(self.placed(self.flow))
        self.selection: tuple[str, ...] = ()
        self.undo_stack = QUndoStack(self)
        self._name = name

    @property
    def name(self) -> str:
        return self.path.name.removesuffix(self.suffix) if self.path else self._name

    @property
    def folder(self) -> Path | None:
        """Where the paths of its feeds start."""
        return self.path.parent if self.path else None

    @property
    def modified(self) -> bool:
        return not self.undo_stack.isClean()

    def written(self) -> str:
        """What Save would write."""
        return format_flow(self.flow)

    def on_disk(self, path: Path) -> str:
        """What Save would write of that file, once opened. Raises `HeadraceError`."""
        return format_flow(read_flow(path))

    def write(self, path: Path) -> None:
        moved = replace(self.flow, feeds=moved_feeds(self.flow.feeds, self.folder, path.parent))
        moved = with_files_moved(moved, self.folder, path.parent)
        save_flow(self.flow if path.parent == self.folder else moved, path)
        if path.parent != self.folder:
            self.edit("Point the Feeds from the New Folder", moved)

    def rewrite(self, label: str, text: str) -> None:
        """One undo step, to what is so written."""
        self.edit(label, replace(parse_flow(text), lines={}))

    def edit(
        self, label: str, new_flow: Flow, merge_key: Hashable = None, *, select: Iterable[str] | None = None
    ) -> None:
        """One undo step. Edits in a row with the same `merge_key`, such as keystrokes in one field, share a step."""
        if not _same(new_flow, self.flow):
            self.undo_stack.push(_Edit(self, label, new_flow, merge_key, None if select is None else tuple(select)))

    def rename(self, old: str, new: str) -> None:
        """Keeps the node's wires. Raises `FlowError` for a name that is malformed or taken."""
        with within():
            check_name(new)
        if new != old and new in self.flow.nodes:
            raise refuse(f"there is already a node named `{new}`")
        selection = [new if name == old else name for name in self.selection]
        self.edit(f"Rename {old}", self.flow.renamed(old, new), select=selection)

    def select(self, names: Iterable[str]) -> None:
        if (selection := self.existing(names)) != self.selection:
            self.selection = selection
            self.selection_changed.emit()

    def show(self, flow: Flow, selection: Iterable[str] | None = None) -> None:
        """Take up a flow without an undo step."""
        only_moved = all(
            getattr(flow, name) is getattr(self.flow, name) for name in ("nodes", *settings_of(FlowSettings))
        )
        placed = self.placed(flow)
        self.plan = replace(self.plan, flow=placed) if only_moved else check_flow(placed, self.plan)
        self.flow, before = flow, self.selection
        self.selection = self.existing(before if selection is None else selection)
        self.changed.emit()
        if self.selection != before:
            self.selection_changed.emit()

    def placed(self, flow: Flow) -> Flow:
        """So that the paths of its modules start from its folder."""
        return replace(flow, home=str(self.path or ""))

    def plan_to_run(self) -> Plan:
        """Its flow names the document's file."""
        return replace(self.plan, flow=replace(self.flow, file=str(self.path or "")))

    def recheck(self) -> None:
        """Once a file that it needs has changed."""
        self.plan = check_flow(self.placed(self.flow))
        self.changed.emit()

    def existing(self, names: Iterable[str]) -> tuple[str, ...]:
        return tuple(name for name in dict.fromkeys(names) if name in self.flow.nodes)


def _same(one: Flow, other: Flow) -> bool:
    """Equal mappings may still differ in order, and the order of nodes and fields matters."""
    if one != other or list(one.nodes) != list(other.nodes):
        return False
    return all(a is b or repr(a) == repr(b) for a, b in zip(one.nodes.values(), other.nodes.values(), strict=True))


class _Edit(QUndoCommand):
    def __init__(
        self, document: Document, label: str, flow: Flow, merge_key: Hashable, selection: tuple[str, ...] | None
    ) -> None:
        super().__init__(label)
        self._document = document
        self._merge_key = merge_key
        self._before = document.flow, None if selection is None else document.selection
        self._after = flow, selection

    def redo(self) -> None:
        self._document.show(*self._after)

    def undo(self) -> None:
        self._document.show(*self._before)

    def id(self) -> int:
        return -1 if self._merge_key is None else 1

    def mergeWith(self, other: QUndoCommand) -> bool:
        if not isinstance(other, _Edit) or other._merge_key != self._merge_key:
            return False
        self._after = other._after
        self.setObsolete(_same(self._before[0], self._after[0]))
        return True
