import pytest
from PySide6.QtCore import QPoint
from PySide6.QtGui import QContextMenuEvent
from PySide6.QtWidgets import QApplication, QLabel, QSlider

from headrace.hosts.monitoring import Property
from headrace.runtime.anatomy import Component, Kind
from headrace.values.times import SECOND
from headrace_studio.feeds.pace_slider import RATES
from tests.studio.flows import cells, settle, wait_until
from tests.studio.hands import CHAIN

BIG = Component(Kind.OPERATOR, "Big")


def view_of(hands):
    return hands.window.panes.inspection.page.view


def spot_of(hands, component):
    view = view_of(hands)
    return view.viewport(), view.mapFromScene(view.box_of(component).center())


def choose_from_menu(hands, target, text):
    widget, point = target
    QApplication.sendEvent(widget, QContextMenuEvent(QContextMenuEvent.Reason.Mouse, point, widget.mapToGlobal(point)))
    menu = QApplication.activePopupWidget()
    (action,) = (each for each in menu.actions() if each.text() == text)
    menu.close()
    action.trigger()
    hands.come_back()


def send(hands, *prices):
    for price in prices:
        hands.window.session.send("In", [str(price)])
    settle(hands.window.session)


def figure(hands, name):
    return hands.widget(name, QLabel).text()


def test_from_an_empty_document_to_a_monitor_that_tracks_the_slider(studio, tmp_path):
    (data := tmp_path / "R.load").write_text("c20,i\n" + "".join(f"name{n},{n}\n" for n in range(20)))
    (empty := tmp_path / "Join.cql").touch()
    hands = studio(empty)
    for stream in "RS":
        hands.click("Register Stream…")
        hands.come_back()
        hands.type(stream)
        hands.press("Tab")
        hands.type("name char(20), value integer")
        hands.click("Register")
        hands.come_back()
    hands.click("Register Query…")
    hands.come_back()
    join = "Select * From R [Rows 20], S [Rows 20] Where R.name = S.name And R.value = S.value"
    QApplication.activeModalWidget().query.setPlainText(join)
    hands.click("Register")
    hands.come_back()

    hands.click("Plan of Query1")
    kinds = [each.kind for each in view_of(hands).parts]
    assert [kinds.count(kind) for kind in (Kind.QUEUE, Kind.SYNOPSIS, Kind.STORE)] == [5, 4, 3]

    hands.command("Go to Feeds")
    for stream in "RS":
        assert not hands.widget(f"Start {stream}").isEnabled()
        hands.click(f"Bind {stream}")
        hands.come_back()
        hands.type(data.name)
        hands.click("Loop")
        hands.click("Bind")
        hands.come_back()
    hands.press("F5")
    hands.click("Start R")
    hands.click("Start S")
    wait_until(lambda: hands.window.panes.output.table.log.total)

    def add_monitor(queue):
        choose_from_menu(hands, spot_of(hands, queue), "Monitor Rate of Flow…")
        hands.enter("1")
        hands.come_back()

    queues = [each for each in view_of(hands).parts if each.kind == Kind.QUEUE]
    add_monitor(queues[-1])
    add_monitor(next(each for each in queues if each.source.node == "R"))
    leaving, entering = hands.window.panes.inspection.inspector.traces.values()

    def slide_to(rate):
        for stream in "RS":
            hands.widget(f"Rate of {stream}", QSlider).setValue([each.rate for each in RATES].index(rate))
        wait_until(lambda: entering.reading == pytest.approx(rate, rel=0.25))

    slide_to(2000)
    slide_to(20)
    slide_to(200)
    assert figure(hands, "Reading of Monitor2").endswith(" rows/s")
    hands.click("Pause Feeds")
    wait_until(lambda: (leaving.reading, entering.reading) == (0, 0))
    assert max(reading or 0 for _, reading in leaving.points) > 0

    hands.click("Back")
    hands.click("Plan of Monitor1")
    assert Component(Kind.OPERATOR, "SysStream") in view_of(hands).parts


def test_the_plan_shows_no_figures_before_a_run_and_true_ones_during_it(studio):
    hands = studio(CHAIN)
    hands.command("Generate Plan")
    hands.click(spot_of(hands, BIG))
    assert "will start on the Python tier" in figure(hands, "Tier")
    assert not any(each.isVisible() for each in hands.window.panes.inspection.page.details.figures.values())
    hands.press("F5")
    send(hands, 0, 2, 3, 4)
    assert [figure(hands, name) for name in ("Rows in", "Rows out", "Selectivity")] == ["4", "3", "0.75"]
    assert figure(hands, "Tier") == "Python tier: there has been little input so far"


def test_the_plan_stays_that_of_the_run_until_it_stops(studio):
    hands = studio(CHAIN)
    hands.press("F5", "Ctrl+G")
    hands.document.edit("Delete", hands.flow.without(["Out"]))
    assert "Out" in view_of(hands).diagram.nodes
    hands.press("F9")
    assert "Out" not in view_of(hands).diagram.nodes
    hands.document.edit("Delete", hands.flow.without(["In"]))
    assert not view_of(hands).isVisible()


def test_a_dragged_component_stays_where_it_is_put_and_the_flow_is_untouched(studio):
    hands = studio(CHAIN)
    hands.press("Ctrl+G")
    for component in list(view_of(hands).parts)[1:3]:
        widget, start = spot_of(hands, component)
        hands.drag((widget, start), (widget, start + QPoint(0, 60)))
        hands.press("F9", "F5")
        assert spot_of(hands, component)[1] == start + QPoint(0, 60)
    assert hands.steps == []


def test_a_monitor_on_the_canvas_outlives_a_run_but_not_its_node(studio):
    hands = studio(CHAIN)
    choose_from_menu(hands, hands.node("Big"), "Monitor…")
    QApplication.activeModalWidget().what.setCurrentText("Selectivity")
    hands.click("OK")
    hands.come_back()
    assert figure(hands, "Reading of Monitor1") == "not running"
    hands.press("F5")
    inspector = hands.window.panes.inspection.inspector
    wait_until(lambda: inspector.traces["Monitor1"].points)
    send(hands, 0, 2)
    wait_until(lambda: figure(hands, "Reading of Monitor1") == "0.5")
    assert cells(hands.window.panes.output.table) == [["2"]]
    hands.document.edit("Delete", hands.flow.without(["Big", "Out"]))
    hands.press("F5")
    assert not inspector.traces


def test_monitors_carry_on_when_the_history_is_replayed_through_an_edit(studio):
    hands = studio(CHAIN)
    session, inspector = hands.window.session, hands.window.panes.inspection.inspector
    hands.press("F5")
    inspector.add(BIG, Property.SELECTIVITY, 60 * SECOND)
    send(hands, 2)
    hands.document.edit("Delete", hands.flow.without(["Out"]))
    session.rerun(hands.document.plan)
    wait_until(lambda: session.rerun_before and inspector.traces["Monitor1"].points)
    send(hands, 0, 0, 0, 2)
    wait_until(lambda: inspector.traces["Monitor1"].reading == pytest.approx(0.25))
    assert Component(Kind.OPERATOR, "Out") not in inspector.survey.figures


def test_a_wire_on_the_canvas_can_be_monitored_and_the_monitor_removed(studio):
    hands = studio(CHAIN)
    choose_from_menu(hands, hands.wire("Out"), "Monitor…")
    hands.click("OK")
    hands.come_back()
    card = hands.widget("Monitor1")
    assert "rate of flow of Big → Out" in card.accessibleDescription()
    choose_from_menu(hands, (card, QPoint(5, 5)), "Remove Monitor")
    assert not hands.window.panes.inspection.board.cards
