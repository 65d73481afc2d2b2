"""What the tests of the forms, the panes and running share."""

import time

import pytest
from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from headrace.flow.checking import check_flow
from headrace.flow.file import parse_flow
from headrace.hosts.playing import Player
from headrace.hosts.tracks import Track
from headrace_studio.running.session import Session


@pytest.fixture
def session(qapp):
    made = Session()
    yield made
    made.close()


def flow_of(*nodes):
    return parse_flow("format: 1\nnodes:\n" + "".join(f"  {node}\n" for node in nodes))


def plan_of(*nodes):
    return check_flow(flow_of(*nodes))


def wait_until(condition):
    """On an event loop, which unlike `qWait` lets the worker run."""
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        loop = QEventLoop()
        QTimer.singleShot(2, loop.quit)
        loop.exec()


def settle(session):
    wait_until(lambda: not session.busy)
    session.poll()


def player_of(batches):
    """They are drawn on the worker's thread. Each is told as the whole of the feed, so the end of each is noted."""
    return Player([Track("In", (lambda batch=batch: (batch, 1.0) for batch in batches), timed=False, in_memory=True)])


def shown(qtbot, widget):
    qtbot.addWidget(widget)
    widget.show()
    widget.activateWindow()
    wait_until(widget.isActiveWindow)
    return widget


def click(button):
    QTest.mouseClick(button, Qt.MouseButton.LeftButton, pos=_grip(button))


def _grip(button):
    """A check box answers only over its box and text."""
    centre = button.rect().center()
    centre.setX(min(centre.x(), 10))
    return centre


def press(key, modifier=Qt.KeyboardModifier.NoModifier):
    QTest.keyClick(QApplication.activePopupWidget() or QApplication.focusWidget(), key, modifier)


def retype(edit, text):
    edit.setFocus()
    QTest.keyClick(edit, Qt.Key.Key_A, Qt.KeyboardModifier.ControlModifier)
    QTest.keyClicks(edit, text) if text else QTest.keyClick(edit, Qt.Key.Key_Delete)
    if popup := QApplication.activePopupWidget():
        QTest.keyClick(popup, Qt.Key.Key_Escape)


def pick(combo, text):
    combo.setCurrentIndex(combo.findText(text))
    assert combo.currentText() == text


def cells(table):
    model = table.model()
    return [[model.index(r, c).data() for c in range(model.columnCount())] for r in range(model.rowCount())]
