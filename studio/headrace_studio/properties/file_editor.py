"""The editor for the path of a file."""

import os
from pathlib import Path

from PySide6.QtWidgets import QFileDialog

from headrace.operators.settings import FileName
from headrace_studio.properties.editors import TextEditor
from headrace_studio.properties.subject import Place
from headrace_studio.widgets.basics import row, tool


class FileEditor(TextEditor):
    def __init__(self, place: Place, name: str, shape: FileName) -> None:
        super().__init__(place, name, shape)
        self._title, self._suffix = name, shape.suffix
        self.browse = tool("folder-open-outline", "Choose a file…", self._choose)
        self.box.removeWidget(self.edit)
        self.box.insertLayout(0, row(self.edit, self.browse, spacing=2))

    def _choose(self) -> None:
        folder = self.place.subject.folder
        start = (folder or Path.cwd()) / self.place.value
        if path := QFileDialog.getOpenFileName(self, self._title, str(start), f"{self._title} (*{self._suffix})")[0]:
            self.place.set(Path(os.path.relpath(path, folder) if folder else path).as_posix())
