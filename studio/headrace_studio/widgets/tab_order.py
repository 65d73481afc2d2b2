"""Qt's tab order is that in which widgets were made, which is wrong for a form that grows."""

from collections.abc import Iterator
from itertools import pairwise

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLayout, QScrollArea, QWidget


def follow_layout(root: QWidget) -> None:
    for first, second in pairwise(_stops(root)):
        QWidget.setTabOrder(first, second)


def _stops(part: QWidget | QLayout | None) -> Iterator[QWidget]:
    if isinstance(part, QLayout):
        for item in filter(None, map(part.itemAt, range(part.count()))):
            yield from _stops(item.widget() or item.layout())
    elif isinstance(part, QScrollArea):
        yield from _stops(part.widget())
    elif part and part.focusPolicy() & Qt.FocusPolicy.TabFocus:
        yield part
    elif part and part.layout():
        yield from _stops(part.layout())
    elif part:
        for child in part.findChildren(QWidget, options=Qt.FindChildOption.FindDirectChildrenOnly):
            yield from _stops(child)
