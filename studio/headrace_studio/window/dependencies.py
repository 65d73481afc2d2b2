"""The other files that a flow needs: it is checked again when they change, and Python runs only once trusted."""

from hashlib import sha256
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget

from headrace.expressions.python import load_functions, unload_functions
from headrace.values.files import read_document
from headrace.values.problems import HeadraceError
from headrace_studio.document.document import Document
from headrace_studio.document.home import preferences
from headrace_studio.document.storage import LOOK_EVERY_MS, stamp_of
from headrace_studio.widgets.basics import column
from headrace_studio.window.banner import Banner
from headrace_studio.window.dialogs import tell

_running: dict[Path, str] = {}  # the source of each file that has been loaded, for any tab


def _trust_key(path: Path, source: str) -> str:
    return f"trusted/{sha256(bytes(path) + bytes(1) + source.encode()).hexdigest()}"


class Dependencies(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._seen: object = None
        self._asked: tuple[Path, str] | None = None
        self._declined: set[tuple[Path, str]] = set()
        self.question = Banner({"Show the Code": self._show, "Trust and Load": self._trust, "Not Now": self._decline})
        self.failure = Banner({"Dismiss": lambda: None})
        column(self.question, self.failure, on=self, spacing=0)
        self._timer = QTimer(self, interval=LOOK_EVERY_MS)
        self._timer.timeout.connect(self.look)
        self._timer.start()
        self.look()

    def look(self) -> None:
        plan = self._document.plan
        if self._state() != self._seen:
            self._asked = None
            for path in plan.python_files:
                self._take_up(path)
            self._ask()
            self._seen = self._state()
            if plan.files or plan.python_files:
                self._document.recheck()

    def stop(self) -> None:
        self._timer.stop()

    def _state(self) -> object:
        plan = self._document.plan
        return [(path, stamp_of(path), _running.get(path)) for path in (*plan.files.values(), *plan.python_files)]

    def _take_up(self, path: Path) -> None:
        try:
            if not path.is_file() or (source := read_document(path)) == _running.get(path):
                return
            self.failure.hide()
            if _running.pop(path, None) is not None:
                unload_functions(path)
            if preferences().contains(_trust_key(path, source)):
                _running[path] = source
                load_functions(path, source)
            elif (path, source) not in self._declined:
                self._asked = path, source
        except HeadraceError as error:
            self.failure.say(f"The Python functions were not loaded. {error}")

    def _ask(self) -> None:
        warning = "Loading it runs it as a program, which can do anything that you can."
        self.question.say(f"This flow wants the Python functions in {self._asked[0]}. {warning}" if self._asked else "")

    def _show(self) -> None:
        assert self._asked
        self._ask()
        box = tell(self, self._asked[0].name, f"The code of {self._asked[0]}:", self._asked[1])
        for button in box.buttons():
            if box.buttonRole(button) == box.ButtonRole.ActionRole:  # unfolds the details
                button.click()

    def _trust(self) -> None:
        """Only what was asked about: the file may have changed since."""
        assert self._asked
        preferences().setValue(_trust_key(*self._asked), True)
        self._seen = None
        self.look()

    def _decline(self) -> None:
        assert self._asked
        self._declined.add(self._asked)
