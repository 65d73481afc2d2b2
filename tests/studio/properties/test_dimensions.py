import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QRadioButton

from headrace.operators.aggregate import Dimension
from headrace.values.problems import HeadraceError
from headrace.values.types import DOUBLE, INT, TIMESTAMP
from headrace_studio.properties.dimensions.preview import preview
from headrace_studio.properties.dimensions.wording import sentence
from tests.studio.flows import click, flow_of, pick, press, retype, wait_until

SCHEMA = {"n": INT, "x": DOUBLE, "at": TIMESTAMP}
FLOW = (
    "In: {type: input, schema: {n: int, at: timestamp}}",
    "A: {type: aggregate, from: In, dimensions: {First: {type: tuple, size: x}}, fields: {rows: count()}}",
)


@pytest.mark.parametrize(
    ("settings", "windows"),
    [
        ({"advance": "2", "size": "4"}, [(0, 3, [3]), (2, 5, [5])]),
        ({"advance": "2", "size": "4", "partial": True}, [(0, 1, [1]), (0, 3, [3]), (2, 5, [5])]),
        ({"size": "4", "emit": "2"}, [(0, 3, [1, 3]), (4, 7, [5, 7])]),
        ({}, [(0, 15, [])]),
        ({"advance": "500", "size": "1000"}, [(0, 1, [1]), (1, 2, [2])]),
        ({"type": "time", "advance": "1 min", "size": "1 min"}, [(0, 9, [9]), (10, 19, [19])]),
        ({"type": "field", "field": "at", "advance": "60", "size": "60", "offset": "30"}, [(0, 4, [4]), (5, 14, [14])]),
        ({"type": "field", "field": "x", "advance": "0.5", "size": "0.5"}, [(0, 4, [4]), (5, 9, [9])]),
        ({"type": "predicate", "close": "count() == 3"}, [(0, 2, [2]), (3, 5, [5])]),
    ],
)
def test_the_picture_has_the_engines_windows(settings, windows):
    found = preview(Dimension(**settings), SCHEMA).windows
    assert [(each.first, each.last, each.emissions) for each in found[: len(windows)]] == windows


def test_a_picture_that_would_take_long_is_refused():
    with pytest.raises(HeadraceError, match="too often"):
        preview(Dimension(type="time", advance="1 ms", size="1 day"), SCHEMA)


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"advance": "5", "size": "20"}, "Every 5 tuples, the last 20."),
        ({"size": "1"}, "One window at a time, closing after 1 tuple."),
        ({"type": "time", "advance": "10", "size": "5 min"}, "Every 10 s, the last 5 min."),
        ({"type": "predicate", "open": "a", "close": "b"}, "A window opens when a, and closes when b."),
    ],
)
def test_the_sentence(settings, words):
    assert sentence(Dimension(**settings)) == words


def active_dialog():
    wait_until(lambda: QApplication.activeModalWidget() and QApplication.activeModalWidget().isActiveWindow())
    return QApplication.activeModalWidget()


def test_the_dialog_redraws_as_it_is_typed_and_is_one_undo_step(opened, editor):
    document = opened(flow_of(*FLOW), "A")
    click(editor("dimensions").add_button)
    dialog = active_dialog()
    retype(dialog.name, "First")
    press(Qt.Key.Key_Return)
    assert "already a dimension" in dialog.message.text()
    retype(dialog.name, "Minute")
    pick(dialog.editor("type").chooser, "field")
    retype(dialog.editor("advance").edit, "120")
    retype(dialog.editor("size").edit, "60")
    assert ("gaps" in dialog.message.text(), dialog.strip.preview.windows) == (True, ())
    retype(dialog.editor("advance").edit, "30")
    assert (dialog.sentence.text(), dialog.strip.preview.windows[1].first) == ("Every 30 s of at, the last 60 s.", 5)
    click(next(each for each in dialog.findChildren(QRadioButton) if each.text().startswith("Do not open")))
    assert not document.modified
    press(Qt.Key.Key_Return)
    assert document.flow.nodes["A"].operator.dimensions["Minute"] == Dimension(type="field", field="at", size="60")
    assert document.undo_stack.count() == 1


def test_a_problem_opens_the_dialog_at_its_setting_and_escape_changes_nothing(view, opened):
    document = opened(flow_of(*FLOW))
    view.reveal("A", document.plan.problems[0].setting, None)
    dialog = active_dialog()
    assert dialog.editor("size").edit.hasFocus()
    retype(dialog.editor("size").edit, "5")
    press(Qt.Key.Key_Escape)
    assert (QApplication.activeModalWidget(), document.modified) == (None, False)
