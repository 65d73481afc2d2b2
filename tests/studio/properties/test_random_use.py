import random

import pytest
from PySide6.QtCore import QEvent, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QComboBox, QLineEdit, QPlainTextEdit, QWidget

from headrace.flow.file import format_flow, parse_flow
from headrace.flow.graph import Node, Source
from headrace.operators import palette
from headrace_studio.properties.rows import RowsEditor
from tests.studio.flows import flow_of

WORDS = ["price", "n", "5", "0", "-1", "1e99", "2 min", "count() > 2", "avg(", '"', " ", "No", "<b>", "0.5", "at"]


def act(chance, root):
    kinds = (QAbstractButton, QComboBox, QLineEdit, QPlainTextEdit, RowsEditor)
    usable = [w for w in root.findChildren(QWidget) if isinstance(w, kinds) and w.isVisible() and w.isEnabled()]
    match widget := chance.choice(usable):
        case RowsEditor() if widget.rows:
            widget.remove(chance.randrange(len(widget.rows)))
        case QComboBox() if widget.count():
            widget.setCurrentIndex(chance.randrange(widget.count()))
        case QAbstractButton() if widget.accessibleName() != "Move or remove":
            widget.click()
        case QLineEdit() | QPlainTextEdit():
            widget.setFocus()
            widget.selectAll()
            QTest.keyClicks(widget, chance.choice(WORDS))
    if popup := QApplication.activePopupWidget():
        QTest.keyClick(popup, Qt.Key.Key_Escape)


@pytest.mark.parametrize("seed", range(3))
def test_random_use_raises_nothing_and_undoes_to_the_same_file(view, opened, seed):
    chance = random.Random(seed)
    flow = flow_of("In: {type: input, schema: {price: double, n: int, at: timestamp}}")
    for type_, declared in palette().items():
        flow = flow.with_node(type_, Node(declared(), (Source("In"),) * declared.entry.inputs[0]))
    document = opened(flow)
    for step in range(250):
        if dialog := QApplication.activeModalWidget():
            act(chance, dialog)
        elif step % 12 == 0:
            document.select([chance.choice(list(document.flow.nodes))])
        elif chance.random() < 0.08:
            document.undo_stack.undo()
        else:
            act(chance, view)
        QApplication.processEvents()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    assert parse_flow(format_flow(document.flow)) == document.flow != flow
    view.set_document(None)
    document.undo_stack.setIndex(0)
    assert format_flow(document.flow) == format_flow(flow)
