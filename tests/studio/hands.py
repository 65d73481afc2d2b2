"""A user's hands. Events enter at the window, so focus, shortcuts and mouse grabs work as they really do."""

from contextlib import contextmanager

from PySide6.QtCore import QEvent, QPoint, QPointF, Qt, QTimer
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QDialog, QMessageBox, QScrollArea, QWidget

from headrace.flow.graph import Source
from headrace_studio.canvas.search_box import SearchBox
from headrace_studio.document.wiring import Inlet, wires
from tests.studio.flows import wait_until

LEFT, NO_KEY = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
SHIFT, CTRL = Qt.KeyboardModifier.ShiftModifier, Qt.KeyboardModifier.ControlModifier

CHAIN = """format: 1
nodes:
  In:
    type: input
    schema:
      price: double
  Big:
    type: filter
    from: In
    predicates:
      - price > 1
  Out:
    type: output
    from: Big
layout:
  In: [0, 0]
  Big: [256, 0]
  Out: [512, 0]
"""


class Hands:
    def __init__(self, window):
        self.window = window
        window.resize(1280, 720)
        wait_until(lambda: QApplication.activeWindow())
        self.rest()

    def shut(self):
        for dialog in self.window.findChildren(QDialog):
            dialog.reject()
        for tab in self.window.workspace.tabs:
            tab.document.undo_stack.setClean()
        assert self.window.close()
        self.window.deleteLater()
        self.rest()

    def rest(self):
        for _ in range(3):
            QApplication.processEvents()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)

    # What is there

    @property
    def canvas(self):
        return self.window.tab.canvas

    @property
    def document(self):
        return self.window.tab.document

    @property
    def flow(self):
        return self.document.flow

    @property
    def wires(self):
        return {f"{source}>{inlet.node}" for inlet, source in wires(self.flow)}

    @property
    def steps(self):
        stack = self.document.undo_stack
        return [stack.text(index) for index in range(stack.index())]

    @property
    def offered(self):
        (box,) = (box for box in self.window.findChildren(SearchBox) if box.isVisible())
        return [box.rows.item(row).text() for row in range(box.rows.count())]

    @property
    def said(self):
        return self.window.statusBar().currentMessage()

    @property
    def message(self):
        (box,) = (box for box in self.window.findChildren(QMessageBox) if box.isVisible())
        return box

    def widget(self, name, kind=QWidget):
        """The visible one with that accessible name, or for a button that text."""
        self.rest()
        shown = [
            each for each in (QApplication.activeModalWidget() or self.window).findChildren(kind) if each.isVisible()
        ]
        buttons = [each for each in shown if isinstance(each, QAbstractButton) and each.text().replace("&", "") == name]
        found = [each for each in shown if each.accessibleName() == name] or buttons
        assert found, f"nothing on show is named {name}"
        return self.scrolled_to(found[-1])

    def scrolled_to(self, widget):
        for area in self.window.findChildren(QScrollArea):
            if area.isAncestorOf(widget):
                area.ensureWidgetVisible(widget)
        return widget

    # Where it is, as a widget and a point in it

    def spot(self, x, y):
        return self.canvas.viewport(), self.canvas.mapFromScene(QPointF(x, y))

    def node(self, name):
        return self.spot(*self.canvas.diagram.nodes[name].box.center().toTuple())

    def outlet(self, name, port=1):
        return self.spot(*self.canvas.diagram.port_point(Source(name, port)).toTuple())

    def inlet(self, name, port=1):
        return self.spot(*self.canvas.diagram.port_point(Inlet(name, port)).toTuple())

    def wire(self, into, port=1):
        return self.spot(*self.canvas.diagram.wires[Inlet(into, port)].path().pointAtPercent(0.5).toTuple())

    def on_palette(self, title):
        operators = self.window.panes.palette.operators
        (row,) = operators.findItems(title, Qt.MatchFlag.MatchExactly)
        operators.scrollToItem(row)
        return operators.viewport(), operators.visualItemRect(row).center()

    # Mouse and keys

    def _mouse(self, act, target, *how):
        widget, point = target if isinstance(target, tuple) else (target, _grip(target))
        act(widget.window().windowHandle(), *how, widget.mapTo(widget.window(), point))
        self.rest()

    def click(self, target, modifier=NO_KEY, button=LEFT):
        self._mouse(QTest.mouseClick, self.widget(target) if isinstance(target, str) else target, button, modifier)

    def double_click(self, target):
        self._mouse(QTest.mouseDClick, target, LEFT, NO_KEY)

    def move(self, target):
        self._mouse(QTest.mouseMove, target)

    @contextmanager
    def dragging(self, start, end, button=LEFT, modifier=NO_KEY):
        self._mouse(QTest.mousePress, start, button, modifier)
        self.move((start[0], start[1] + QPoint(12, 12)))
        self.move(end)
        yield
        self._mouse(QTest.mouseRelease, end, button, modifier)

    def drag(self, start, end, button=LEFT, modifier=NO_KEY):
        with self.dragging(start, end, button, modifier):
            pass

    def press(self, *keys):
        for key in keys:
            QTest.keySequence(QApplication.focusWindow(), QKeySequence(key))
            self.rest()

    def type(self, text):
        for character in text:
            QTest.keyClick(QApplication.focusWindow(), character)
        self.rest()

    def enter(self, text):
        self.type(text)
        self.press("Return")

    def command(self, text):
        self.press("Ctrl+K")
        self.enter(text)

    @contextmanager
    def answering(self, *answers):
        """Each dialog that opens gets the next answer: the text of a button, or a path to type."""
        pending, timer = list(answers), QTimer(interval=5)

        def answer():
            dialog = QApplication.activeModalWidget()
            if dialog and dialog.isActiveWindow() and pending:
                self._answer(pending.pop(0))

        timer.timeout.connect(answer)
        timer.start()
        try:
            yield
            wait_until(lambda: not pending)
        finally:
            timer.stop()
        self.come_back()

    def come_back(self):
        """As a window manager would, once a dialog has gone."""
        self.rest()
        (QApplication.activeModalWidget() or self.window).activateWindow()
        self.rest()

    def _answer(self, given):
        if isinstance(given, str):
            self.click(given)
        else:
            QApplication.focusWidget().setText(str(given))
            self.press("Return")


def _grip(widget):
    """A check box or radio button answers only over its mark and text."""
    return QPoint(min(10, widget.width() // 2), widget.height() // 2)
