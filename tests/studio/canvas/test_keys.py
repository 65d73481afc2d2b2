import random

import pytest
from PySide6.QtWidgets import QApplication

from headrace.flow.file import format_flow, parse_flow
from headrace.operators import palette
from headrace_studio.canvas.drawing import brief_count
from headrace_studio.document.wiring import wires
from tests.studio.hands import CHAIN, SHIFT


@pytest.fixture
def user(studio):
    return studio(CHAIN)


def test_arrows_move_between_nodes_and_nudges_share_a_step(user):
    user.press("Right", "Right", "Right", "Left", "Shift+Down", "Shift+Down", "Shift+Right")
    assert (user.document.selection, user.flow.layout["Big"], user.steps) == (("Big",), (272, 32), ["Move Big"])


def test_renaming_keeps_wires_and_refuses_a_name_that_is_taken(user):
    user.press("Right", "Right", "F2")
    user.enter("Out")
    assert user.steps == []
    user.press("Ctrl+A")
    user.enter("No")
    assert (user.wires, user.document.selection) == ({"In>No", "No>Out"}, ("No",))
    user.press("Ctrl+Z")
    assert user.document.selection == ("Big",)


def test_a_deleted_node_comes_back_with_its_settings_and_wires(user):
    user.press("Right", "Right", "Del")
    assert user.wires == set()
    user.press("Ctrl+Z")
    assert format_flow(user.flow) == CHAIN
    user.press("Ctrl+Shift+Z")
    assert list(user.flow.nodes) == ["In", "Out"]


def test_enter_goes_to_the_properties_where_the_canvas_keys_do_not_apply(user):
    user.press("Right", "Right", "Return")
    assert user.window.panes.properties.isAncestorOf(QApplication.focusWidget())
    user.press("Del", "F2")
    assert list(user.flow.nodes) == ["In", "Big", "Out"]
    user.press("F6")
    assert user.canvas.hasFocus()


def test_copy_gives_yaml_that_pastes_back_under_new_names(user):
    user.click(user.node("Big"))
    user.click(user.node("Out"), SHIFT)
    user.press("Ctrl+C")
    assert list(parse_flow(QApplication.clipboard().text()).nodes) == ["Big", "Out"]
    user.press("Ctrl+V")
    assert user.wires == {"In>Big", "Big>Out", "Big2>Out2"}
    assert user.steps == ["Paste 2 Nodes"]
    boxes = [node.box for node in user.canvas.diagram.nodes.values()]
    assert sum(one.intersects(other) for one in boxes for other in boxes) == len(boxes)
    user.press("Ctrl+X")
    assert format_flow(user.flow) == CHAIN


def test_pasting_what_is_not_a_flow_says_so(user):
    QApplication.clipboard().setText("hello")
    user.press("Ctrl+V")
    assert "not a flow" in user.said
    assert user.steps == []


def test_a_disabled_node_quiets_what_follows(user):
    user.press("Right", "Right", "D")
    assert [node.look.quiet for node in user.canvas.diagram.nodes.values()] == ["", "disabled", "its input is disabled"]
    user.press("D")
    assert format_flow(user.flow) == CHAIN


def test_wires_are_drawn_and_removed_by_keyboard(user):
    user.press("Right", "Right", "Shift+W")
    user.enter("out")
    user.press("Del", "Right", "W")
    assert user.offered == ["Out"]
    user.press("Return")
    assert user.wires == {"In>Big", "In>Out"}


def test_align_distribute_and_tidy(studio):
    user = studio(CHAIN.replace("[256, 0]", "[200, 130]").replace("[512, 0]", "[700, 60]"))
    user.press("Ctrl+A")
    user.command("align top")
    user.command("distribute across")
    assert user.flow.layout == {"In": (0, 0), "Big": (350, 0), "Out": (700, 0)}
    user.press("Ctrl+T")
    assert format_flow(user.flow) == CHAIN
    assert user.steps == ["Align", "Distribute", "Tidy"]


def test_find_and_zoom(user):
    user.press("Ctrl+-", "Ctrl+-", "Ctrl+F")
    user.enter("ou")
    assert (user.document.selection, user.canvas.zoom) == (("Out",), 1)
    user.press("Ctrl+=", "Ctrl+=", "Ctrl+1")
    assert all(user.canvas.viewport().rect().contains(user.node(name)[1]) for name in user.flow.nodes)


@pytest.mark.parametrize(
    ("count", "text"), [(1204, "1,204"), (56_789, "56.7k"), (999_999, "999k"), (3_100_000, "3.1M"), (2 * 10**9, "2.0B")]
)
def test_counts_are_brief(count, text):
    assert brief_count(count) == text


@pytest.mark.parametrize("seed", range(4))
def test_random_edits_all_undone_give_the_same_file(user, seed):
    chance = random.Random(seed)
    titles = [operator.entry.title for operator in palette().values()]

    def node():
        return chance.choice(list(user.flow.nodes))

    def anywhere():
        return user.spot(*user.canvas.mapToScene(chance.randrange(20, 600), chance.randrange(20, 300)).toTuple())

    def on_selection(*keys):
        user.canvas.selection.set({node(), node()})
        user.press(*keys)

    edits = [
        lambda: user.drag(user.on_palette(chance.choice(titles)), anywhere()),
        lambda: user.drag(user.node(node()), anywhere()),
        lambda: user.drag(user.outlet(node()), user.node(node())),
        lambda: user.drag(user.inlet(node()), user.node(node())),
        lambda: user.wires and user.drag(user.on_palette("Map"), user.wire(*vars(next(wires(user.flow))[0]).values())),
        lambda: len(user.flow.nodes) > 3 and on_selection(chance.choice(["Del", "Ctrl+Del", "Ctrl+X"])),
        lambda: on_selection(chance.choice(["Ctrl+D", "D", "Shift+Up", "Ctrl+T"])),
        lambda: on_selection("Ctrl+C", "Ctrl+V"),
        lambda: (user.canvas.selection.set([node()]), user.press("F2"), user.enter(f"n{chance.randrange(10**6)}")),
        lambda: (user.press("N"), user.type("note"), user.press("Ctrl+Return")),
    ]
    for _ in range(30):
        user.press("F6", "Ctrl+1")
        chance.choice(edits)()
        user.press("Esc")
        assert parse_flow(format_flow(user.flow)) == user.flow
    edited, count = format_flow(user.flow), len(user.steps)
    assert count > 10
    user.press("F6", *["Ctrl+Z"] * count, "Ctrl+S")
    assert user.document.path.read_text() == CHAIN
    assert list(user.canvas.diagram.nodes.keys() ^ user.flow.nodes.keys()) == []
    user.press(*["Ctrl+Y"] * count)
    assert format_flow(user.flow) == edited


def test_a_new_note_is_not_hidden_by_a_node(user):
    user.click(user.node("Big"))
    user.press("N")
    user.type("see me")
    user.press("Ctrl+Return")
    (note,) = user.canvas.diagram.notes
    assert not any(note.sceneBoundingRect().intersects(each.box) for each in user.canvas.diagram.nodes.values())
