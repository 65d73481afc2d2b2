import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLabel

from headrace_studio.document.wiring import Inlet
from tests.studio.hands import CHAIN, CTRL, NO_KEY, SHIFT


@pytest.fixture
def user(studio):
    return studio(CHAIN)


def loose(user, title, x=330, y=120):
    user.drag(user.on_palette(title), user.spot(x, y))
    return user.document.selection[0]


def test_a_node_dragged_from_the_palette_lands_on_the_grid_selected(user):
    assert loose(user, "Map", 333, 123) == "Map1"
    assert user.flow.layout["Map1"] == (256, 96)
    assert user.steps == ["Add Map1"]
    assert user.canvas.hasFocus()


def test_a_palette_drag_that_ends_elsewhere_or_with_escape_adds_nothing(user):
    items = len(user.canvas.diagram.items())
    user.drag(user.on_palette("Map"), user.on_palette("Input"))
    with user.dragging(user.on_palette("Map"), user.spot(330, 120)):
        user.press("Esc")
    assert (user.steps, len(user.canvas.diagram.items())) == ([], items)


def test_the_palette_is_searched_and_used_by_keyboard(user):
    user.click(user.node("Big"))
    user.press("Alt+1")
    user.enter("formula")
    assert "Big>Map1" in user.wires


def test_dragging_several_nodes_is_one_step_and_wires_follow(user):
    user.click(user.node("Big"))
    user.click(user.node("Out"), SHIFT)
    with user.dragging(user.node("Big"), user.spot(336, 104)):
        assert user.canvas.diagram.wires[Inlet("Big")].path().currentPosition().y() == pytest.approx(104, abs=1)
        assert user.steps == []
    assert user.flow.layout == {"In": (0, 0), "Big": (256, 80), "Out": (512, 80)}
    assert user.window.menus.actions["Undo"].text() == "Undo Move 2 Nodes"
    user.press("Ctrl+Z")
    assert user.canvas.diagram.nodes["Out"].pos() == QPointF(512, 0)


def test_escape_gives_up_a_drag(user):
    with user.dragging(user.node("Big"), user.spot(336, 104)):
        user.press("Esc")
    assert (user.steps, user.canvas.diagram.nodes["Big"].pos()) == ([], QPointF(256, 0))


def test_selecting_by_band_and_click_is_not_a_step(user):
    user.drag(user.spot(230, -50), user.spot(600, 90))
    assert user.document.selection == ("Big", "Out")
    user.click(user.node("Out"), CTRL)
    user.click(user.node("In"), SHIFT)
    assert user.document.selection == ("Big", "In")
    user.click(user.node("In"))
    assert user.document.selection == ("In",)
    user.click(user.spot(100, 130))
    assert (user.document.selection, user.steps) == ((), [])


@pytest.mark.parametrize("zoom", [0.4, 1])
def test_a_wire_is_caught_near_a_port_at_any_zoom(user, zoom):
    loose(user, "Map")
    user.canvas.zoom_to(zoom)
    viewport, port = user.inlet("Map1")
    user.drag(user.outlet("In"), (viewport, port + QPoint(-16, 6)))
    assert "In>Map1" in user.wires


def test_a_drop_on_the_body_takes_the_first_free_input(user):
    loose(user, "Union", 580, 120)
    user.drag(user.outlet("In"), user.node("Union1"))
    user.drag(user.outlet("Big"), user.node("Union1"))
    assert [str(source) for source in user.flow.nodes["Union1"].sources] == ["In", "Big"]
    assert user.canvas.diagram.nodes["Union1"].look.inputs == 3


def test_a_wire_can_be_drawn_backwards_moved_and_pulled_off(user):
    loose(user, "Map")
    user.drag(user.inlet("Map1"), user.node("In"))
    assert "In>Map1" in user.wires
    user.drag(user.inlet("Out"), user.spot(580, 130))
    user.drag(user.inlet("Map1"), user.inlet("Out"))
    assert user.wires == {"In>Big", "In>Out"}


@pytest.mark.parametrize(
    ("target", "reason"), [("In", "Input takes no wire"), ("Big", "make a loop"), ("Out", "no free input")]
)
def test_a_refused_wire_says_why(user, target, reason):
    loose(user, "Map")
    user.drag(user.outlet("Big"), user.inlet("Map1"))
    before = user.flow
    with user.dragging(user.outlet("Map1"), user.node(target)):
        assert any(reason in label.text() for label in user.canvas.findChildren(QLabel) if label.isVisible())
        assert [name for name, node in user.canvas.diagram.nodes.items() if node.inviting] == ["Out"]
    assert user.flow is before
    assert reason in user.said


def test_a_relation_looks_different_and_is_refused_where_a_stream_is_needed(studio):
    user = studio(CHAIN.replace("type: input", "type: input\n    relation: true"))
    loose(user, "Aggregate")
    user.drag(user.outlet("In"), user.node("Aggregate1"))
    assert "takes a stream, not a relation" in user.said
    assert user.canvas.diagram.wires[Inlet("Big")].pen().width() > 2


def test_a_loose_end_offers_what_fits_and_escape_leaves_no_trace(user):
    user.drag(user.outlet("In"), user.spot(256, 120))
    assert "Input" not in user.offered
    user.press("Esc")
    assert user.steps == []
    user.drag(user.outlet("In"), user.spot(256, 120))
    user.enter("map")
    assert (user.steps, user.flow.layout["Map1"]) == (["Add Map1"], (256, 96))
    assert "In>Map1" in user.wires


def test_quick_add_knows_synonyms_and_wires_to_the_selection(user):
    user.click(user.node("Big"))
    user.double_click(user.spot(590, 120))
    user.enter("average")
    user.press("Tab")
    user.enter("split")
    assert {"Big>Aggregate1", "Aggregate1>Split1"} <= user.wires
    user.press("Tab")
    assert user.offered[:6] == ["Input", "Filter", "Map", "Aggregate", "Output", "Split"]


def test_a_loose_node_dropped_on_a_wire_is_spliced_in_one_step(user):
    loose(user, "Map")
    with user.dragging(user.node("Map1"), user.wire("Big")):
        assert user.canvas.diagram.wires[Inlet("Big")].pen().dashPattern()
    assert user.wires == {"In>Map1", "Map1>Big", "Big>Out"}
    assert [user.flow.layout[name][0] for name in ("In", "Map1", "Big", "Out")] == [0, 256, 512, 768]
    assert user.steps == ["Add Map1", "Splice Map1"]
    user.press("Ctrl+Del")
    assert user.wires == {"In>Big", "Big>Out"}


def test_splicing_from_the_palette_and_by_double_click(user):
    user.drag(user.on_palette("Map"), user.wire("Big"))
    user.press("Ctrl+1")
    user.double_click(user.wire("Out"))
    assert "Output" not in user.offered
    user.enter("filter")
    assert user.wires == {"In>Map1", "Map1>Big", "Big>Filter1", "Filter1>Out"}


def test_a_wire_is_selected_and_deleted(user):
    user.click(user.wire("Out"))
    user.press("Del")
    assert (user.wires, user.steps) == ({"In>Big"}, ["Delete Wire"])


def test_a_note_is_written_moved_sized_and_deleted(user):
    user.click(user.spot(80, -80))
    user.move(user.spot(80, -88))
    user.press("N")
    user.type("<b>plain</b>")
    user.press("Ctrl+Return")
    user.drag(user.spot(20, -100), user.spot(276, -100))
    user.drag(user.spot(458, -22), user.spot(490, -38))
    (note,) = user.flow.notes
    assert (note.text, note.at, note.size) == ("<b>plain</b>", (256, -112), (240, 80))
    user.double_click(user.spot(300, -90))
    user.type("other")
    user.click(user.spot(100, 130))
    assert user.flow.notes[0].text == "other"
    user.click(user.spot(300, -90))
    user.press("Del")
    assert user.steps == ["Add Note", "Move Note", "Resize Note", "Edit Note", "Delete Note"]


def test_panning_by_middle_button_and_by_space(user):
    viewport, before = user.node("Big")
    user.drag(user.node("Big"), (viewport, before + QPoint(30, 40)), Qt.MouseButton.MiddleButton)
    QTest.keyPress(user.window.windowHandle(), Qt.Key.Key_Space)
    user.drag(user.node("Big"), (viewport, before + QPoint(60, 80)))
    QTest.keyRelease(user.window.windowHandle(), Qt.Key.Key_Space)
    assert (user.node("Big")[1], user.steps) == (before + QPoint(60, 80), [])


def test_the_wheel_zooms_at_the_pointer(user):
    viewport, at = user.node("Out")
    zoom, where = user.canvas.zoom, (QPointF(at), QPointF(viewport.mapToGlobal(at)), QPoint(), QPoint(0, 240))
    for modifier in CTRL, NO_KEY:
        wheel = QWheelEvent(*where, Qt.MouseButton.NoButton, modifier, Qt.ScrollPhase.NoScrollPhase, False)
        QApplication.sendEvent(viewport, wheel)
    assert user.canvas.zoom == pytest.approx(1.44 * zoom)
    assert (user.node("Out")[1] - at - QPoint(0, 120)).manhattanLength() <= 2


def test_only_the_node_at_fault_is_badged_and_its_badge_leads_to_the_setting(studio):
    user = studio(CHAIN.replace("price > 1", "prise > 1"))
    nodes = user.canvas.diagram.nodes
    assert [(node.look.severity, node.look.quiet) for node in nodes.values()] == [
        ("", ""),
        ("error", ""),
        ("", "waiting for Big"),
    ]
    assert "did you mean `price`" in user.canvas.tip_at(nodes["Big"].box.center())
    user.click(user.spot(*(nodes["Big"].pos() + nodes["Big"].look.badge.center()).toTuple()))
    user.type("price")
    assert user.flow.nodes["Big"].operator.predicates == ("price > 1",)
    assert not nodes["Big"].look.severity


def test_the_context_menu_acts_on_what_was_clicked(user):
    user.click(user.node("Big"), button=Qt.MouseButton.RightButton)
    menu = QApplication.activePopupWidget()
    (duplicate,) = (action for action in menu.actions() if action.text() == "Duplicate")
    user.click((menu, menu.actionGeometry(duplicate).center()))
    assert user.document.selection == ("Big2",)


def test_the_overview_appears_for_a_large_flow_and_steers_the_view(studio):
    maps = "".join(f"  M{n + 1}: {{type: map, from: M{n}}}\n" for n in range(20))
    user = studio("format: 1\nnodes:\n  M0: {type: input, schema: {a: int}}\n" + maps)
    overview = user.canvas.overview
    assert not overview.isVisible()
    user.press("Ctrl+0")
    user.click((overview, QPoint(overview.width() - 8, overview.height() // 2)))
    assert user.canvas.viewport().rect().contains(user.node("M20")[1])
    user.command("overview")
    assert not overview.isVisible()
