import csv

import pyarrow as pa
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLineEdit, QPushButton, QTableView

from headrace.runtime.batches import Batch
from headrace.values.times import SECOND
from headrace_studio.document.document import Document
from headrace_studio.panes.application_output import ApplicationOutput
from headrace_studio.panes.clock_control import ClockControl
from headrace_studio.panes.errors import ErrorsPane
from headrace_studio.panes.manual_input import ManualInput
from headrace_studio.panes.problems import ProblemsPane
from tests.studio.flows import cells, click, flow_of, pick, plan_of, player_of, press, retype, settle, shown

PAIRS = "In: {type: input, schema: {name: string, n: long}}"
THROUGH = (PAIRS, "Out: {type: output, from: In}")


def counting(dimension):
    counted = f"Each: {{type: aggregate, from: In, dimensions: {{D: {dimension}}}, fields: {{rows: count()}}}}"
    return plan_of(PAIRS, counted, "Out: {type: output, from: Each}")


@pytest.fixture
def output(qtbot, session):
    return shown(qtbot, ApplicationOutput(session))


@pytest.fixture
def form(qtbot, session, output):
    return shown(qtbot, ManualInput(session))


def send(session, *rows):
    for row in rows:
        session.send("In", row.split("|"))
    settle(session)


def play(session, numbers):
    columns = {"name": ["a"] * len(numbers), "n": pa.array(numbers, pa.int64())}
    session.play(player_of([Batch({"In": pa.record_batch(columns)})]))
    settle(session)


def type_row(form, session, **texts):
    for name, text in texts.items():
        retype(form.findChild(QLineEdit, name), text)
    press(Qt.Key.Key_Return)
    settle(session)


def button(pane, text):
    return next(each for each in pane.findChildren(QPushButton) if each.text() == text)


def test_a_typed_row_comes_out_and_its_values_stay(session, form, output):
    session.start(plan_of(*THROUGH))
    type_row(form, session, name="<b>x</b>", n="7")
    click(button(form, "Send Data"))
    settle(session)
    assert (form.objectName(), output.objectName()) == ("manual_input", "application_output")
    assert cells(output.findChild(QTableView, "output_rows")) == [["<b>x</b>", "7"]] * 2
    session.start(plan_of(*THROUGH))
    assert (form.findChild(QLineEdit, "n").text(), cells(output.table)) == ("7", [])


def test_a_wrong_value_marks_its_field_and_sends_nothing(session, form):
    session.start(plan_of(*THROUGH))
    type_row(form, session, n="seven", name="a")
    wrong = form.findChild(QLineEdit, "n")
    assert (wrong.property("role"), wrong.hasFocus(), session.counts["In", 1]) == ("invalid", True, 0)
    assert form.message.text() == "n: `seven` is not a long"
    type_row(form, session, n="7")
    assert (wrong.property("role"), form.message.isVisible(), session.counts["In", 1]) == ("", False, 1)


def test_up_recalls_earlier_rows_and_down_returns_to_the_draft(session, form):
    session.start(plan_of(*THROUGH))
    type_row(form, session, n="1")
    type_row(form, session, n="2")
    retype(edit := form.findChild(QLineEdit, "n"), "3")
    seen = []
    for key in [Qt.Key.Key_Up] * 3 + [Qt.Key.Key_Down] * 2:
        press(key)
        seen.append(edit.text())
    assert seen == ["2", "1", "1", "2", "3"]


def test_a_relation_shows_as_changes_or_as_contents(session, form, output):
    session.start(plan_of("In: {type: input, relation: true, schema: {x: double}}", THROUGH[1]))
    for text in ("1", "1", "2"):
        type_row(form, session, x=text)
    pick(output.view, "Contents")
    pick(form.sign, "Delete")
    type_row(form, session, x="1")
    assert cells(output.table) == [["1"], ["2"]]
    pick(output.view, "Changes")
    assert cells(output.table) == [["+", "1"], ["+", "1"], ["+", "2"], ["-", "1"]]


def test_the_clock_control_moves_a_virtual_clock(qtbot, session, form, output):
    clock = ClockControl(session)
    qtbot.addWidget(clock)
    pick(clock.kind, "Virtual clock")
    session.start(counting("{type: time, advance: 1 h, size: 1 h}"))
    type_row(form, session, **{"n": "1", " time": "100"})
    for amount in ("soon", "-5", "10 min"):
        clock.amount.setText(amount)
        clock.advance.trigger()
    settle(session)
    assert (clock.reading.text(), cells(output.table)) == ("700 s", [])
    clock.to_timer.trigger()
    settle(session)
    assert (session.now, cells(output.table)) == (3600 * SECOND, [["1"]])
    clock.end.trigger()
    settle(session)
    assert not form.send_button.isEnabled()


def test_silence_is_explained_and_can_be_ended(session, output):
    session.start(counting("{type: time, advance: 1 week, size: 1 week}"))
    send(session, "a|1")
    assert "Each: 1 window open, next closes at" in output.table.hint.text()
    click(button(output, "Advance time"))
    settle(session)
    assert (cells(output.table), output.table.hint.isVisible()) == ([["1"]], False)


def test_ending_the_input_tells_what_is_still_held(session, output):
    session.start(counting("{type: tuple, size: 5}"))
    send(session, "a|1")
    click(button(output, "End input"))
    settle(session)
    assert output.notice.text().startswith("Each still holds tuples: 1 window open")


def test_the_last_rows_are_kept_and_the_rest_counted(session, output):
    session.start(plan_of(*THROUGH))
    play(session, range(12_000))
    send(session, "b|-1")
    model = output.table.model()
    assert (model.rowCount(), model.index(0, 1).data()) == (10_000, "2001")
    assert output.summary.text() == "10,000 rows · 2,001 went before"
    output.newest_first.trigger()
    send(session, "b|-2")
    assert [model.index(row, 1).data() for row in (0, 1, 9999)] == ["-2", "-1", "2002"]


def test_it_follows_the_tail_only_while_scrolled_there(session, output):
    session.start(plan_of(*THROUGH))
    bar = output.table.verticalScrollBar()
    play(session, range(100))
    assert bar.value() == bar.maximum() > 0
    bar.setValue(5)
    play(session, range(100))
    assert bar.value() == 5


def test_filter_pause_and_clear(session, output):
    session.start(plan_of(*THROUGH))
    send(session, "oak|1", "elm|2")
    retype(output.filter, "OAK")
    click(output.pause)
    send(session, "oak|3", "elm|4")
    assert (cells(output.table), output.summary.text()) == ([["oak", "1"]], "1 of 2 rows · paused, 2 more since")
    click(output.pause)
    assert cells(output.table) == [["oak", "1"], ["oak", "3"]]
    output.clear()
    assert cells(output.table) == []


def test_several_outputs_show_together_or_alone_with_the_selected_rows_fields(session, output):
    session.start(
        plan_of(
            *THROUGH, "Twice: {type: map, from: In, keep: none, fields: {m: n * 2}}", "B: {type: output, from: Twice}"
        )
    )
    send(session, "a|4")
    assert [row[1:] for row in cells(output.table)] == [["Out", "name=a, n=4"], ["B", "m=8"]]
    output.table.selectRow(0)
    assert cells(output.fields) == [["name", "a", "string"], ["n", "4", "long"]]
    pick(output.streams, "B")
    assert (cells(output.table), output.fields.isVisible()) == ([["8"]], False)


def test_copied_and_exported_text_is_never_a_formula(session, output, tmp_path):
    session.start(plan_of('In: {type: input, schema: {"=name": string, n: long}}', THROUGH[1]))
    send(session, "=1+1|-5", " @x|1", "-a|1", "a\t=b|1")
    wanted = [["'=name", "n"], ["'=1+1", "-5"], ["' @x", "1"], ["'-a", "1"], ["a\t=b", "1"]]
    output.table.export(path := tmp_path / "rows.csv")
    assert list(csv.reader(path.read_text().splitlines())) == wanted
    output.table.selectRow(3)
    QTest.keyClick(output.table, Qt.Key.Key_C, Qt.KeyboardModifier.ControlModifier)
    assert list(csv.reader(QApplication.clipboard().text().splitlines(), delimiter="\t")) == [wanted[0], wanted[4]]


def test_errors_lists_a_rejected_row_and_the_flow_goes_on(qtbot, session, output):
    errors = shown(qtbot, ErrorsPane(session))
    session.start(
        plan_of(PAIRS, "Square: {type: map, from: In, fields: {n: n * n}}", "Out: {type: output, from: Square}")
    )
    send(session, "a|9999999999", "b|3")
    [[node, cause, origin, row]] = cells(errors.table)
    assert (node, origin, row, errors.summary.text()) == ("Square", "input 1", "name=a, n=9999999999", "1 row rejected")
    assert cells(output.table) == [["b", "9"]]
    errors.table.selectRow(0)
    assert cause in errors.detail.text()


def test_problems_follow_the_document_and_lead_to_the_setting(qtbot):
    document = Document(flow_of(PAIRS, "F: {type: filter, from: In, predicates: [nam == 1]}"))
    pane = shown(qtbot, ProblemsPane())
    pane.set_document(document)
    assert cells(pane.table) == [["F", "predicates.1", "Error: no field `nam`; did you mean `name`?"]]
    with qtbot.waitSignal(pane.chosen) as chosen:
        place = pane.table.visualRect(pane.table.model().index(0, 0)).center()
        QTest.mouseClick(pane.table.viewport(), Qt.MouseButton.LeftButton, pos=place)
    assert chosen.args == document.plan.problems
    document.edit("Delete", document.flow.without(["F"]))
    assert (cells(pane.table), pane.count) == ([], 0)
