from collections import Counter

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QAbstractButton, QAbstractScrollArea, QComboBox, QLineEdit, QScrollArea, QWidget

from headrace.samples import sample
from headrace_studio import theme
from headrace_studio.theme.roles import DARK, LIGHT
from headrace_studio.window.wire_peek import WirePeek
from tests.studio.flows import cells, settle
from tests.studio.hands import CHAIN


@pytest.fixture
def user(studio):
    return studio(CHAIN)


def send(user, *prices):
    for price in prices:
        user.press("Ctrl+A")
        user.enter(price)
    settle(user.window.session)


def test_the_window_has_the_documented_names(user):
    texts = Counter(action.text() for action in user.window.findChildren(QAction))
    assert [texts[text] for text in ("Run", "Stop", "Save")] == [1, 1, 1]
    assert all(user.window.findChild(QWidget, name).isVisible() for name in ("manual_input", "application_output"))


def test_wires_count_and_show_their_latest_rows(user):
    user.press("F5")
    send(user, "0.5")
    into_filter, into_output = user.canvas.diagram.wires.values()
    assert (into_filter.count, into_output.count) == (1, 0)
    assert (bool(into_filter.pen().dashPattern()), bool(into_output.pen().dashPattern())) == (False, True)
    send(user, "2")
    assert into_filter.tip == "A stream from In, 2 so far\nprice: double"
    user.click(user.wire("Big"))
    assert cells(user.canvas.findChild(WirePeek).table) == [["0.5"], ["2"]]
    user.press("Esc")
    assert not user.canvas.findChild(WirePeek)


def test_a_silent_aggregate_says_what_it_holds(studio):
    user = studio()
    user.click(f"Run {sample('AggregateByDim').title}")
    user.click("Do step 1")
    settle(user.window.session)
    assert "1 window open" in user.canvas.diagram.nodes["Aggregate2Dimensions"].status


def test_run_leads_to_the_first_problem(studio):
    user = studio(CHAIN.replace("price > 1", "prise > 1"))
    user.press("F5")
    assert not user.window.session.running
    assert "1 problem" in user.said
    user.type("price")
    user.press("F5")
    assert user.window.session.running


def test_run_restarts_a_flow_only_once_it_has_been_edited(user):
    run = user.window.menus.actions["Run"]
    user.press("F5", "F6", "Right", "Right", "Shift+Down")
    assert not run.isEnabled()
    user.press("F2")
    user.enter("Large")
    assert "before the edit" in user.window.status.state.text()
    user.press("F5")
    assert "Large" in user.window.session.plan.flow.nodes


def test_closing_the_running_document_stops_it(user):
    user.press("F5", "Ctrl+W")
    assert not user.window.session.running


def test_the_output_names_the_document_that_its_rows_came_from(user):
    summary, workspace = user.window.panes.output.summary, user.window.workspace
    user.press("F5")
    send(user, "2", "3")
    user.press("F9", "F6", "Right", "Delete", "Ctrl+Z", "Ctrl+N")
    assert summary.text() == "2 rows from Test, not from this tab"
    user.press("Ctrl+W")
    assert (len(workspace.tabs), summary.text()) == (1, "2 rows")
    user.press("Ctrl+W", "Ctrl+N")
    assert (len(workspace.tabs), summary.text()) == (1, "2 rows from Test, not from this tab")


def test_docks_remember_their_places_until_reset(studio):
    first = studio(CHAIN)
    first.command("palette pane")
    first.window.addDockWidget(Qt.DockWidgetArea.LeftDockWidgetArea, first.window.panes.docks.by_title["Properties"])
    first.command("welcome")
    first.window.close()
    user = studio(CHAIN)
    docks = user.window.panes.docks.by_title
    assert docks["Palette"].isHidden()
    assert user.window.dockWidgetArea(docks["Properties"]) == Qt.DockWidgetArea.LeftDockWidgetArea
    user.command("reset layout")
    assert docks["Palette"].isVisible()
    assert user.window.dockWidgetArea(docks["Properties"]) == Qt.DockWidgetArea.RightDockWidgetArea


def test_it_fits_a_small_screen_with_room_to_draw(user):
    user.press("F5", "F6", "Right", "Right")
    assert user.window.size().toTuple() == (1280, 720)
    assert user.canvas.width() > 700
    assert user.canvas.height() > 320


def test_every_action_is_in_the_command_box_and_no_key_is_used_twice(user):
    user.press("Ctrl+A", "Ctrl+K")
    actions = [action for action in user.window.menus.actions.values() if not action.menu()]
    assert {action.text().replace("&&", "&") for action in actions} <= set(user.offered)
    keys = [key.toString() for action in actions for key in action.shortcuts()]
    assert len(keys) == len(set(keys))
    assert "" not in keys


def test_controls_have_accessible_names(user):
    kinds = (QAbstractButton, QAbstractScrollArea, QComboBox, QLineEdit)
    reachable = [each for each in user.window.findChildren(QWidget) if each.focusPolicy() & Qt.FocusPolicy.TabFocus]
    controls = [each for each in reachable if isinstance(each, kinds) and not isinstance(each, QScrollArea)]
    assert len(controls) > 20
    assert [each for each in controls if each.isVisible() and not each.focusProxy() and not each.accessibleName()] == []


def test_the_theme_reaches_the_canvas_and_is_remembered(studio):
    user = studio(CHAIN)

    def card():
        viewport, at = user.spot(400, 8)
        return viewport.grab().toImage().pixelColor(at)

    assert card() == LIGHT.card
    user.command("dark")
    assert card() == DARK.card
    theme.apply("light")
    studio()
    assert theme.colours() is DARK
    theme.apply("system")


def luminance(colour):
    linear = (part / 12.92 if part <= 0.04045 else ((part + 0.055) / 1.055) ** 2.4 for part in colour.getRgbF())
    return sum(weight * part for weight, part in zip((0.2126, 0.7152, 0.0722), linear, strict=False))


def contrast(one, other):
    darker, lighter = sorted(map(luminance, (one, other)))
    return (lighter + 0.05) / (darker + 0.05)


@pytest.mark.parametrize("colours", [LIGHT, DARK], ids=["light", "dark"])
def test_colours_can_be_read(colours):
    backgrounds = {"canvas", "card", "panel", "border", "tint", "note", "on_select"}
    for role in vars(colours).keys() - backgrounds:
        for ground in colours.canvas, colours.card:
            assert contrast(colours[role], ground) >= (3.5 if role == "wire" else 4.5), role
    assert all(contrast(colours.text, colours[role]) >= 4.5 for role in ("panel", "tint", "note"))
    assert all(contrast(colours.on_select, colours[role]) >= 4.5 for role in ("select", "success", "error"))


def test_a_run_that_cannot_start_says_why(studio):
    hands = studio(CHAIN.replace("nodes:", "nodes:\n  T: {type: table_input, file: gone.csv, schema: {a: int}}"))
    hands.command("Run")
    assert "gone.csv: cannot be read" in hands.message.text()
