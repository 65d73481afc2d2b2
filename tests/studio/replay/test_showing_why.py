import sqlite3
from contextlib import closing

import pytest
from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QApplication

from headrace.flow.graph import Source
from headrace.hosts.playing import Pace
from headrace.samples import sample
from headrace_studio.replay.timeline_drawing import briefly
from tests.engine.command import headrace
from tests.engine.inspecting import TRADES
from tests.studio.flows import cells, retype, settle, wait_until
from tests.studio.hands import CHAIN


def calm(user):
    """Until nothing is being played, replayed or explained."""
    window, errands = user.window, user.window.panes.replay.errands
    for _ in range(3):
        user.rest()
        wait_until(lambda: not window.replaying.waiting)
        # A slow answer delays the next.
        wait_until(lambda: all(map(errands.is_rested, ("answer", "timeline", "break", "past"))))
        settle(window.session)


def send(user, rows, stream="TradesIn"):
    for row in rows:
        user.window.session.send(stream, list(map(str, row)))
    calm(user)


def choose(user, table, place):
    table.scrollTo(index := table.model().index(place, 0))
    user.click((table.viewport(), table.visualRect(index).center()))
    calm(user)


def output(user):
    return [row[1] for row in cells(user.window.panes.output.table)]


def edit(user, old, new):
    user.document.rewrite("Edit", user.document.written().replace(old, new))
    calm(user)


def history(user):
    user.command("go to history")
    calm(user)
    return user.window.panes.replay.history


@pytest.fixture
def user(studio, tmp_path):
    user = studio(sample("AggregateByDim").copy_to(tmp_path))
    user.press("F5")
    send(user, TRADES)
    return user


@pytest.mark.parametrize(
    ("place", "sentence", "summary", "numbers"),
    [
        (2, "CountDim closed [120, 180) when tuple 10 arrived, completing its count of 5.", "8 to 10", [8, 9, 10]),
        (1, "TimeDim closed [60, 120) when tuple 8 arrived with time 121.", "6 and 7", [6, 7]),
    ],
)
def test_a_selected_row_is_explained(user, place, sentence, summary, numbers):
    choose(user, user.window.panes.output.table, place)
    assert (user.widget("Cause").text(), user.widget("Tuples behind it").text()) == (
        sentence,
        f"It rests on tuples {summary}.",
    )
    assert [int(row[0]) for row in cells(user.widget("Input tuples behind the row"))] == numbers
    (lane,) = user.widget("Timeline").lanes
    assert (lane.entries[lane.marked].tolist(), [bar.marked for bar in lane.bars].index(True)) == (numbers, place)
    overlay = user.window.replaying.overlay_of(user.window.tab)
    assert len(overlay.lit) == 3
    user.press("Escape")
    assert not overlay.lit


def test_the_timeline_follows_the_flow_and_leads_to_a_tuple(user):
    user.click(user.node("Aggregate2Dimensions"))
    send(user, [[11, "IBM", 80, 170]])
    view = user.widget("Timeline")
    assert view.lanes[1].bars[0].note == "waiting for 4 more tuples, or time reaching 180"
    dot = QPoint(round(view.drawing.x(61e6)), view.drawing.dots_y(0))
    assert view.tip_at(dot) == "Tuple 6: seqnum=6, symbol=AMAT, price=25, time=61"
    user.click((view.viewport(), dot))
    calm(user)
    assert user.widget("Where the tuple went").text() == "It reached AvgPricePSOut in 1 row."
    assert user.widget("Input history").selected_row().entry.number == 6


def test_a_node_and_its_caption_stay_in_view_as_the_timeline_opens(user):
    canvas, layout, opened = user.canvas, user.flow.layout, []
    canvas.edit_requested.connect(opened.append)

    def assert_in_view():
        caption_end = canvas.mapFromScene(canvas.diagram.nodes["Aggregate2Dimensions"].box.adjusted(0, 0, 0, 31))
        assert user.window.replaying.shows_timeline
        assert caption_end.boundingRect().bottom() <= canvas.viewport().height()

    user.double_click(user.node("Aggregate2Dimensions"))
    assert_in_view()
    assert (opened, user.flow.layout) == (["Aggregate2Dimensions"], layout)
    user.command("window timeline")
    canvas.pan(QPoint(0, 100))
    user.command("window timeline")
    assert_in_view()


@pytest.mark.parametrize(
    ("text", "brief"),
    [
        ("[2026-03-04T09:30:00Z, 2026-03-04T09:30:00.5Z)", "[09:30:00, 09:30:00.5)"),
        ("[2026-03-04T00:00:00Z, 2026-03-05T00:00:00Z)", "[2026-03-04, 2026-03-05)"),
        ("[2026-03-04T09:30:00Z, 2026-03-05T09:30:00Z)", "[2026-03-04T09:30:00Z, 2026-03-05T09:30:00Z)"),
        ("TimeDim closed [60, 120)", "TimeDim closed [60, 120)"),
    ],
)
def test_a_bar_gives_its_times_as_briefly_as_the_axis(text, brief):
    assert briefly(text) == brief


def test_a_run_whose_input_has_ended_says_so_and_keeps_its_clock_through_an_edit(studio, tmp_path):
    user = studio(sample("AggregateByDim").copy_to(tmp_path))
    user.press("F7")
    wait_until(lambda: user.window.session.ended)
    calm(user)
    clock, reading = user.window.clock, user.window.clock.reading.text()
    edit(user, "avg(price)", "max(price)")
    assert user.said == "Replayed 10 inputs: 3 changed"
    assert (clock.kind.currentText(), clock.reading.text()) == ("Wall clock", reading)
    assert user.window.status.state.text() == "The input of AggregateByDim has ended"


def test_the_timeline_zooms_and_filters_a_thousand_groups(user):
    send(user, [[n, f"S{n}", 1, 155] for n in range(1000)])
    user.command("window timeline")
    calm(user)
    view = user.widget("Timeline")
    assert (len(view.lanes), view.verticalScrollBar().maximum() > 30_000) == (1001, True)
    low, high = view.span
    user.click("Zoom the timeline in")
    assert low < view.span[0] < view.span[1] < high
    retype(user.widget("Filter groups"), "s99")
    assert [lane.group for lane in view.lanes] == ["S99", *(f"S99{n}" for n in range(10))]
    assert not view.grab().isNull()


def test_an_edit_replays_the_history_and_marks_the_rows(user):
    changes = user.window.panes.replay.changes
    edit(user, "advance: 5, size: 5", "advance: 4, size: 4")
    assert output(user) == ["4", "1", "2", "1"]
    assert [row[0] for row in cells(changes.table)] == ["Appeared", "Vanished", "Appeared", "Appeared", "Vanished"]
    assert changes.marks.kinds == {0: "appeared", 1: "appeared", 3: "appeared"}
    edit(user, "avg(price)", "max(price)")
    assert user.said == "Replayed 10 inputs: 2 changed"
    send(user, [[11, "AMAT", 1, 200]])
    assert output(user)[4:] == ["2"]


def test_an_invalid_edit_leaves_the_old_flow_running(user):
    edit(user, "avg(price)", "avg(prise)")
    send(user, [[n, "AMAT", 1, 160] for n in range(5)])
    assert (output(user), "before the edit" in user.window.status.state.text()) == (["5", "2", "3", "5"], True)


def test_an_edited_input_takes_the_history_and_new_tuples(studio):
    user = studio(CHAIN)
    user.press("F5")
    send(user, [[5]], "In")
    edit(user, "price: double", "price: double\n      size: int")
    user.click("price")
    retype(user.widget("price"), "7")
    retype(user.widget("size"), "2")
    user.press("Return")
    calm(user)
    assert cells(user.window.panes.output.table) == [["5", "null"], ["7", "2"]]


def test_an_edit_to_a_text_replays_too(studio, tmp_path):
    (path := tmp_path / "Big.siddhi").write_text("define stream S (v int);\nfrom S[v > 1] select v insert into Out;")
    user = studio(path)
    user.press("F5")
    send(user, [[1], [2]], "S")
    edit(user, "v > 1", "v > 0")
    choose(user, user.window.panes.output.table, 0)
    assert user.widget("Tuples behind it").text() == "It rests on tuple 1."


def test_a_replay_writes_to_no_table(studio, tmp_path):
    user = studio(CHAIN.replace("layout:", "  Kept: {type: table_append, from: Big, table: kept}\nlayout:"))
    user.press("F5")
    send(user, [[1], [2]], "In")
    edit(user, "price > 1", "price > 0")
    assert "1 appeared. Only a preview" in user.said
    choose(user, user.window.panes.output.table, 0)
    send(user, [[1], [3]], "In")
    with closing(sqlite3.connect(tmp_path / "Test.sqlite")) as database:
        assert database.execute("select price from kept").fetchall() == [(2.0,), (3.0,)]


def test_the_history_is_edited_and_outlasts_stop_and_run(user, tmp_path):
    pane = history(user)
    choose(user, pane.table, 5)
    user.click("Edit Tuple")
    dialog = QApplication.activeModalWidget()
    retype(dialog.edits["price"], "dear")
    dialog.accept()
    assert "price: `dear` is not a double" in dialog.problem.text()
    retype(dialog.edits["price"], "27")
    dialog.accept()
    user.come_back()
    calm(user)
    assert cells(user.window.panes.output.table)[1][2] == "26.5"
    choose(user, pane.table, 0)
    user.press("Delete")
    calm(user)
    assert (output(user), len(cells(pane.table))) == (["4", "1", "1"], 9)
    user.press("F9", "F5")
    calm(user)
    assert (output(user), len(cells(pane.table))) == ([], 9)
    choose(user, pane.table, 0)
    user.click("Resend")
    calm(user)
    assert [(row[0], row[-1]) for row in cells(pane.table)[-2:]] == [
        ("1", "10, AMAT, 29, 151"),
        ("2", "2, AMAT, 21, 11"),
    ]
    choose(user, pane.table, 0)
    user.click("Replay the Run")
    calm(user)
    assert output(user) == ["4", "1", "1"]
    with user.answering(events := tmp_path / "events.jsonl"):
        user.click("Save as Events")
    calm(user)
    assert events.read_text().count("TradesIn") == 9
    user.click("Clear History")
    calm(user)
    assert (output(user), cells(pane.table)) == ([], [])


def test_the_slider_shows_any_moment_and_comes_back(user):
    slider, session = history(user).steps.slider, user.window.session
    for entry, rows in (7, ["5"]), (0, []), (8, ["5", "2"]), (10, ["5", "2", "3"]):
        slider.setValue(entry)
        calm(user)
        assert (output(user), session.counts["TradesIn", 1], bool(session.past)) == (rows, entry, entry < 10)
    slider.setValue(3)
    calm(user)
    send(user, [[11, "AMAT", 1, 160]])
    assert (output(user), slider.value()) == (["5", "2", "3"], 11)


def test_a_breakpoint_stops_a_tuple_which_then_steps_from_wire_to_wire(user):
    user.click(user.wire("Aggregate2Dimensions"))
    user.command("breakpoint condition")
    dialog = QApplication.activeModalWidget()
    retype(dialog.condition, "prise > 50")
    dialog.accept()
    assert "did you mean `price`" in dialog.problem.text()
    retype(dialog.condition, "price > 50")
    dialog.accept()
    user.come_back()
    send(user, [[11, "AMAT", 1, 160], [12, "AMAT", 99, 200], [13, "AMAT", 1, 201], [14, "AMAT", 77, 202]])
    seen = []
    for key in ("F10", "F10", "F11", "F11"):
        seen.append((cells(user.widget("Fields of the row on the wire"))[0], len(output(user))))
        user.press(key)
        calm(user)
    assert seen == [(["seqnum", "12"], 3), (["symbol", "AMAT"], 3), (["symbol", "AMAT"], 4), (["seqnum", "14"], 4)]
    assert not user.window.session.past


def test_a_test_is_saved_and_run_from_the_pane(user):
    path, pane = user.document.path.with_name("AggregateByDim.test.yaml"), user.window.panes.replay.tests
    with user.answering(path):
        user.command("save as test")
    calm(user)
    assert (cells(pane.table), headrace("test", path).status) == ([["Passed", "AggregateByDim"]], 0)
    edit(user, "avg(price)", "max(price)")
    user.press("Ctrl+S")
    user.click("Run Tests")
    calm(user)
    assert "<- averagePricePerShare" in user.widget("How the test failed").toPlainText()


def test_a_feed_plays_on_through_an_edit_and_pauses_at_a_breakpoint(studio, tmp_path):
    (tmp_path / "In.csv").write_text("price\n" + "".join(f"{number}\n" for number in range(1, 11)))
    user = studio(CHAIN.replace("layout:", "feeds: {In: {file: In.csv}}\nlayout:"))
    feeds, session = user.window.panes.feeds, user.window.session
    for _ in range(3):
        feeds.step("In")
        calm(user)
    edit(user, "price > 1", "price > 2")
    user.window.replaying.overlay_of(user.window.tab).set_breakpoint(Source("Big"), "price == 6")
    feeds.set_pace("In", Pace(rate=20))
    feeds.start("In")
    wait_until(lambda: session.past)
    assert (feeds.playing, user.window.panes.replay.stepper.hop.values) == (False, (6.0,))
    user.press("F11")
    wait_until(lambda: session.ended and not session.past)
    calm(user)
    assert cells(user.window.panes.output.table) == [[str(number)] for number in range(3, 11)]
