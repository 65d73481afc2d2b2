import csv
import threading
from statistics import fmean

import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import QApplication, QComboBox, QLabel, QSlider

from headrace.flow.feeds import Feed
from headrace.hosts.playing import FLAT_OUT
from headrace.languages import load_app
from headrace.samples import sample, samples
from tests.studio.flows import cells, pick, settle, wait_until
from tests.studio.hands import CHAIN

MERGED = """format: 1
nodes:
  A: {type: input, schema: {n: long}}
  B: {type: input, schema: {n: long}}
  Both: {type: union, from: [A, B]}
  Out: {type: output, from: Both}
feeds:
  A: {file: a.csv, timestamps: true}
  B: {file: b.csv, timestamps: true}
"""


@pytest.fixture
def prices(studio, tmp_path):
    """Opens a flow whose input is bound to a file of this text."""

    def open_(text="price\n2\n0\n3\n", **settings):
        (tmp_path / "prices.csv").write_text(text)
        hands = studio(CHAIN)
        hands.window.panes.feeds.bind("In", Feed(file="prices.csv", **settings))
        hands.command("Go to Feeds")
        return hands

    return open_


def rows(hands):
    return [",".join(row) for row in cells(hands.window.panes.output.table)]


def finish(hands):
    wait_until(lambda: hands.window.session.ended)
    settle(hands.window.session)


def drop(hands, path, target):
    (data := QMimeData()).setUrls([QUrl.fromLocalFile(str(path))])
    at = QPointF(target[0].mapTo(hands.window, target[1]))
    keys = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
    hands.window.dropEvent(QDropEvent(at, Qt.DropAction.CopyAction, data, *keys))
    hands.come_back()


def test_the_room_temperatures_play_in_one_click(studio):
    hands = studio()
    hands.window.load_sample(sample("RoomTemperatures"))
    hands.click("Play Feeds")
    finish(hands)
    events = list(csv.DictReader((hands.document.folder / "events.csv").read_text().splitlines()))

    def averages(stream):
        pick(hands.window.panes.output.streams, stream)
        return [None if text == "null" else float(text) for _, text in cells(hands.window.panes.output.table)]

    first_minute = [each for each in events if each["time"] < "2026-03-04 09:01"]
    by_room = [fmean(float(each["temp"]) for each in first_minute if each["roomNo"] == room) for room in "12"]
    assert averages("AvgRoomTempPerMinStream")[:2] == pytest.approx(by_room)
    so_far = [fmean(float(each["temp"]) for each in events[: n + 1]) for n in range(len(events))]
    assert averages("AvgTempFromStartStream") == pytest.approx(so_far)


@pytest.mark.parametrize("each", samples(), ids=lambda each: each.name)
def test_every_sample_has_a_feed_that_plays(studio, each):
    hands = studio()
    hands.window.load_sample(each)
    panes = hands.window.panes
    assert panes.feeds.bound.keys() == panes.feeds.inputs.keys()
    for name in panes.feeds.bound:
        panes.feeds.set_pace(name, FLAT_OUT)
    hands.click("Play the sample's data, or follow the steps")
    wait_until(lambda: not panes.feeds.playing and panes.output.table.log.total)
    assert panes.errors.count == 0


def test_step_sends_one_row_and_start_the_rest(prices):
    hands = prices()
    hands.click("Step In")
    settle(hands.window.session)
    assert (rows(hands), hands.window.session.counts["In", 1]) == (["2"], 1)
    hands.click("Start In")
    finish(hands)
    assert rows(hands) == ["2", "3"]
    assert hands.window.panes.feeds_pane.cards["In"].state.text() == "3 rows · done"
    hands.click("Start In")
    finish(hands)
    assert rows(hands) == ["2", "3"]


def test_a_loop_pauses_and_stop_leaves_no_thread(prices):
    hands, before = prices(loop=True), threading.enumerate()
    session = hands.window.session
    hands.widget("Rate of In", QSlider).setValue(99)
    hands.click("Start In")
    wait_until(lambda: session.counts["In", 1] > 10_000)
    hands.click("Pause In")
    session.send("In", ["7"])
    settle(session)
    assert hands.window.panes.output.table.log.row_at(9_999).values == (7,)
    hands.press("F9")
    assert threading.enumerate() == before


def test_a_feed_can_still_be_paused_once_its_binding_is_undone(prices):
    hands = prices(loop=True)
    hands.click("Start In")
    hands.document.undo_stack.undo()
    hands.click("Pause In")
    assert not hands.window.panes.feeds.playing


def test_feeds_with_times_merge_in_time_order_even_after_a_plain_run(studio, tmp_path):
    (tmp_path / "a.csv").write_text("1,1\n4,4\n5,5\n")
    (tmp_path / "b.csv").write_text("2,2\n3,3\n6,6\n")
    hands = studio(MERGED)
    hands.press("F5")
    hands.command("Go to Feeds")
    hands.window.panes.feeds_pane.cards["A"].pace.by_time.trigger()
    hands.widget("Rate of B", QSlider).setValue(8)
    assert hands.widget("Unit of the rate of A").text() == "time \N{MULTIPLICATION SIGN} 60"
    hands.click("Start B")
    finish(hands)
    assert (rows(hands), hands.window.session.now) == (list("123456"), 6_000_000)


def test_a_bad_cell_is_listed_with_its_line_and_the_rest_plays(prices):
    hands = prices("price\n2\nlots\n3\n")
    hands.press("F7")
    finish(hands)
    ((_, cause, origin, _),) = cells(hands.window.panes.errors.table)
    assert (rows(hands), "lots" in cause, origin.endswith("prices.csv, line 3")) == (["2", "3"], True, True)


def test_a_file_that_has_gone_says_so_on_its_card(prices, tmp_path):
    hands = prices()
    (tmp_path / "prices.csv").unlink()
    hands.press("F7")
    assert hands.said.startswith("Cannot play")
    card = hands.window.panes.feeds_pane.cards["In"]
    assert ("prices.csv" in card.problem.text(), card.start.isEnabled()) == (True, False)


def test_columns_are_mapped_in_the_dialog_and_saved_with_a_relative_path(studio, tmp_path):
    (file := tmp_path / "data" / "odd.csv").parent.mkdir()
    file.write_text("<b>item;Cost\na;1,5\nb;2,5\n")
    hands = studio(CHAIN)
    hands.press("Ctrl+B")
    hands.come_back()
    dialog = QApplication.activeModalWidget()
    hands.type(str(file))
    wait_until(lambda: "price" in dialog.previews.message.text())
    assert cells(dialog.previews.raw) == [["a", "1,5"], ["b", "2,5"]]
    pick(hands.widget("Column for price", QComboBox), "Cost  (1,5)")
    assert cells(dialog.previews.played) == [["1.5"], ["2.5"]]
    assert all(each.textFormat() == Qt.TextFormat.PlainText for each in dialog.findChildren(QLabel))
    hands.click("Bind")
    hands.come_back()
    hands.press("Ctrl+S")
    assert load_app(hands.document.path).feeds == {"In": Feed(file="data/odd.csv", columns={"price": "Cost"})}
    with hands.answering(moved := file.with_name("Moved.flow.yaml")):
        hands.press("Ctrl+Shift+S")
    assert (load_app(moved).feeds["In"].file, hands.flow.feeds["In"].file) == ("odd.csv", "odd.csv")
    assert not hands.document.modified


def test_a_generator_plays_what_its_preview_showed(studio):
    hands = studio(CHAIN)
    hands.press("Ctrl+B")
    hands.come_back()
    hands.click("Generate rows")
    hands.widget("Rows").setFocus()
    hands.press("Ctrl+A")
    hands.type("4")
    pick(hands.widget("Values", QComboBox), "sequence")
    assert [row[1] for row in cells(QApplication.activeModalWidget().previews.played)] == list("1234")
    hands.click("Bind")
    hands.come_back()
    hands.press("F7")
    finish(hands)
    assert rows(hands) == list("234")


def test_a_dropped_file_becomes_an_input_in_one_undo_step(studio, tmp_path):
    (file := tmp_path / "2026 sales.csv").write_text("code,price\n007,2.5\n")
    hands = studio(CHAIN)
    drop(hands, file, hands.spot(256, 120))
    assert hands.flow.nodes["Input2026_sales"].operator.schema == {"code": "string", "price": "double"}
    assert (hands.flow.feeds, hands.steps) == ({"Input2026_sales": Feed(file=file.name)}, ["Add Input2026_sales"])
    drop(hands, file, hands.node("In"))
    hands.click("Bind")
    assert hands.flow.feeds["In"] == Feed(file=file.name)


def test_a_recording_keeps_every_row_and_takes_its_name_only_at_the_end(prices, tmp_path):
    hands, out = prices("price\n" + "2\n" * 12_000), tmp_path / "out.csv"
    with hands.answering(out):
        hands.command("Record an Output")
    hands.click("Step In")
    settle(hands.window.session)
    assert not out.exists()
    hands.widget("Rate of In", QSlider).setValue(99)
    hands.click("Start In")
    wait_until(out.exists)
    assert (out.read_text(), hands.said) == ("price\n" + "2\n" * 12_000, f"Recorded 12,000 rows of Out in {out}")


def test_a_recording_never_overwrites_a_feed(prices, tmp_path):
    hands = prices()
    hands.window.panes.output.record.record("Out", tmp_path / "prices.csv")
    assert "will not be written" in hands.said
    hands.press("F7")
    finish(hands)
    assert (tmp_path / "prices.csv").read_text() == "price\n2\n0\n3\n"


def test_a_recording_that_never_ran_leaves_nothing(prices, tmp_path):
    hands, before = prices(), set(tmp_path.iterdir())
    hands.window.panes.output.record.record("Out", tmp_path / "out.parquet")
    hands.window.session.close()
    assert set(tmp_path.iterdir()) == before
