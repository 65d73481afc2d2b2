"""What happens between a press and its release."""

from collections.abc import Callable

from PySide6.QtCore import QPoint


class Gesture:
    """It shows its progress on the scene, and changes the document only in `finish`. Points are the viewport's."""

    def move(self, at: QPoint) -> None:
        pass

    def clear(self) -> None:
        """Take away whatever was shown. This comes before `finish`, or alone when the gesture is given up."""

    def finish(self, at: QPoint) -> None:
        pass


class Pan(Gesture):
    def __init__(self, pan: Callable[[QPoint], None], at: QPoint) -> None:
        self._pan, self._last = pan, at

    def move(self, at: QPoint) -> None:
        self._pan(at - self._last)
        self._last = at
