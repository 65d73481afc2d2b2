"""The flows in the current folder."""

from pathlib import Path
from typing import Any

from PySide6.QtCore import QDir, QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QFileDialog, QFileSystemModel, QTreeView, QWidget

from headrace.languages import app_suffixes
from headrace_studio.theme import icon, plain_tip
from headrace_studio.widgets.basics import ElidedLabel, column, row, tool


class _Files(QFileSystemModel):
    def data(self, index: QModelIndex | QPersistentModelIndex, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role == Qt.ItemDataRole.DecorationRole:
            return icon("folder-outline", "muted") if self.isDir(index) else icon("sitemap-outline", "select")
        return plain_tip(self.fileName(index)) if role == Qt.ItemDataRole.ToolTipRole else super().data(index, role)


class FolderPanel(QWidget):
    file_chosen = Signal(Path)

    def __init__(self) -> None:
        super().__init__(accessibleName="Files")
        self.folder = Path.cwd()
        self._name = ElidedLabel(role="heading")
        self._files = _Files(self)
        self._files.setFilter(QDir.Filter.AllDirs | QDir.Filter.Files | QDir.Filter.NoDotAndDotDot)
        self._files.setNameFilters([f"*{suffix}" for suffix in app_suffixes()])
        self._files.setNameFilterDisables(False)
        self.tree = QTreeView(headerHidden=True, indentation=12)
        self.tree.setAccessibleName("Files in the folder")
        self.tree.setProperty("role", "flat")
        self.tree.setModel(self._files)
        for detail in range(1, self._files.columnCount()):
            self.tree.hideColumn(detail)
        self.tree.activated.connect(self._choose)
        self.setFocusProxy(self.tree)
        up = tool("arrow-up", "Go to the parent folder", lambda: self.show_folder(self.folder.parent))
        other = tool("folder-open-outline", "Choose a folder", self.ask_for_folder)
        column(row(self._name, None, up, other, spacing=0), self.tree, on=self, margin=6, spacing=2)

    def show_folder(self, folder: Path) -> None:
        self.folder = folder
        if self.isVisible():  # reading a folder may be slow, so wait until it is wanted
            self._name.setText(folder.name or str(folder))
            self.tree.setRootIndex(self._files.setRootPath(str(folder)))

    def follow(self, path: Path) -> None:
        """Go to a file's folder, unless that is already within this one."""
        if not (self.isVisible() and path.is_relative_to(self.folder)):
            self.show_folder(path.parent)

    def ask_for_folder(self) -> None:
        if chosen := QFileDialog.getExistingDirectory(self, "Choose a folder", str(self.folder)):
            self.show_folder(Path(chosen))

    def showEvent(self, event: QShowEvent) -> None:
        self.show_folder(self.folder)

    def _choose(self, index: QModelIndex) -> None:
        if not self._files.isDir(index):
            self.file_chosen.emit(Path(self._files.filePath(index)))
