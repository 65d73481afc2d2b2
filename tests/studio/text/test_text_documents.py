import pytest
from PySide6.QtWidgets import QApplication, QTableView

from headrace.flow.feeds import Feed
from headrace.flow.file import load_flow
from headrace.languages import load_app
from headrace_studio import theme
from tests.studio.flows import wait_until

TEXT = """REGISTER STREAM S (name CHAR(20), value INTEGER);
REGISTER QUERY Big AS SELECT * FROM S WHERE value > 1;
REGISTER VIEW Last AS SELECT name FROM S [ROWS 1];
"""


@pytest.fixture
def path(tmp_path):
    (made := tmp_path / "App.cql").write_text(TEXT)
    return made


def editor(hands):
    return hands.window.tab.page.editor


def listed(listing):
    return [listing.topLevelItem(row).text(0) for row in range(listing.topLevelItemCount())]


def append(hands, text):
    hands.click(editor(hands))
    hands.press("Ctrl+End")
    hands.type(text)


def test_the_diagram_follows_what_is_typed_and_undone(studio, path):
    hands = studio(path)
    append(hands, "SELECT name FROM S [NOW];")
    wait_until(lambda: "S_Now" in hands.canvas.diagram.nodes)
    assert hands.steps == ["Typing"]
    hands.press("Ctrl+Z")
    assert (editor(hands).text, hands.document.modified) == (TEXT, False)
    assert "S_Now" not in hands.canvas.diagram.nodes
    hands.press("Ctrl+Shift+Z", "Ctrl+S")
    assert path.read_text() == TEXT + "SELECT name FROM S [NOW];"


def test_a_fault_is_shown_in_place_and_run_leads_to_it(studio, path):
    hands = studio(path)
    append(hands, "SELECT nmae FROM S;")
    hands.press("F5")
    assert not hands.window.session.running
    assert [mark.cursor.selectedText() for mark in editor(hands).extraSelections()] == ["nmae"]
    assert editor(hands).textCursor().selectedText() == "nmae"
    assert hands.widget("Problem in the text").text().startswith("Line 4, column 8: no column `nmae`")
    assert hands.window.panes.problems.count == 1


def test_completion_takes_columns_and_follows_the_case_typed(studio, path):
    hands = studio(path)
    append(hands, "sel")
    for typed in (" S.", " fr"):
        editor(hands).completer.activated[type(index := editor(hands).completer.popup().currentIndex())].emit(index)
        editor(hands).completer.popup().hide()
        hands.come_back()
        hands.type(typed)
        if typed == " S.":
            assert editor(hands).completer.completionCount() == 2
    assert editor(hands).text == TEXT + "select S.name fr"


def test_a_comment_keeps_its_colour_across_lines(studio, path):
    path.write_text("/* one\nSELECT */ SELECT")
    line = editor(studio(path)).document().findBlockByNumber(1)
    inks = [(each.start, each.format.foreground().color()) for each in line.layout().formats()]
    assert inks == [(0, theme.colours().comment), (10, theme.colours().keyword)]


def test_registering_two_streams_and_a_join_and_running_it(studio):
    hands = studio()
    hands.command("New CQL")
    hands.press("Ctrl+A", "Del")
    for name in "RS":
        hands.click("Register Stream…")
        hands.come_back()
        hands.type(name)
        hands.press("Tab")
        hands.enter("name char(20), value integer")
        hands.come_back()
    hands.click("Register Query…")
    hands.come_back()
    dialog = QApplication.activeModalWidget()
    dialog.query.setPlainText("Select * From R [Rows 20], S [Rows 20] Where name = S.name")
    assert ("ambiguous" in dialog.fault.text(), dialog.register.isEnabled()) == (True, False)
    dialog.query.setPlainText("Select * From R [Rows 20], S [Rows 20] Where R.name = S.name; -- pairs")
    hands.click("Assign Name")
    hands.type("Both")
    hands.press("Tab")
    hands.type("a, b, c, d")
    hands.click("Register")
    hands.come_back()
    registered = hands.window.tab.page.registered
    assert (listed(registered.streams), listed(registered.queries)) == (["R", "S"], ["Both"])
    assert list(hands.document.plan.outputs["Both"].schema) == list("abcd")

    hands.press("F5")
    for stream in "RS":
        hands.window.panes.manual_input.fill(stream, ("ann", "7"), 1)
        hands.click("Send Data")
    rows = hands.window.findChild(QTableView, "output_rows")
    wait_until(lambda: rows.model().rowCount() == 1)


def test_show_and_hide_output_edit_the_text(studio, path):
    hands = studio(path)
    hands.click("Hide Output of Big")
    hands.click("Show Output of Last")
    assert editor(hands).text == TEXT.replace("QUERY Big", "VIEW Big").replace("VIEW Last", "QUERY Last")
    assert list(hands.document.plan.outputs) == ["Last"]


def test_a_plan_shows_one_query_s_operators(studio, path):
    hands = studio(path)
    hands.click("Plan of Last")
    assert list(hands.window.panes.inspection.page.view.diagram.nodes) == ["S", "S_Rows1", "Last_Select"]


def test_the_diagram_cannot_be_edited_but_leads_to_the_text(studio, path):
    hands = studio(path)
    flow = hands.flow
    hands.drag(hands.node("S_Rows1"), hands.spot(0, 200))
    hands.press("Del", "Shift+Right", "D", "Ctrl+T")
    assert (hands.flow, hands.steps) == (flow, [])
    hands.double_click(hands.node("S_Rows1"))
    assert editor(hands).textCursor().selectionStart() == TEXT.index("[")


def test_convert_to_flow_opens_a_flow_with_its_panes(studio, path):
    hands = studio(path)
    nodes, palette = hands.flow.nodes, hands.window.panes.palette
    assert not palette.isVisible()
    hands.command("Convert to Flow")
    assert palette.isVisible()
    with hands.answering(saved := path.with_name("App.flow.yaml")):
        hands.press("Ctrl+S")
    assert (load_flow(saved).nodes, path.read_text()) == (nodes, TEXT)


def test_a_change_on_disk_is_reloaded_or_asked_about(studio, path):
    hands = studio(path)
    path.write_text(changed := TEXT.replace("> 1", "> 22"))
    wait_until(lambda: editor(hands).text == changed)
    assert not hands.document.modified
    append(hands, "-- mine")
    with hands.answering("Keep My Edits"):
        path.write_text(TEXT)
    assert editor(hands).text == changed + "-- mine"


def test_unsaved_text_is_recovered(studio, path):
    hands = studio(path)
    append(hands, "-- mine")
    recovery = hands.window.tab.recovery
    recovery.write()
    recovery.blockSignals(True)
    recovery._timer.blockSignals(True)
    recovery._lock.unlock()  # as when its process has gone
    later = studio()
    later.come_back()
    later.click("Restore")
    assert (editor(later).text, later.document.path, later.document.modified) == (TEXT + "-- mine", path, True)


def test_feeds_are_kept_beside_the_text_and_still_find_their_files_after_save_as(studio, path):
    hands, moved = studio(path), path.parent / "elsewhere" / "App.cql"
    hands.document.edit("Bind", hands.flow.with_feed("S", Feed(file="rows.csv")))
    moved.parent.mkdir()
    with hands.answering(moved):
        hands.press("Ctrl+Shift+S")
    assert (moved.read_text(), load_app(moved).feeds) == (TEXT, {"S": Feed(file="../rows.csv")})


def test_a_new_siddhi_document_is_told_from_its_flow(studio):
    hands = studio()
    hands.command("New Siddhi")
    assert (list(hands.document.plan.outputs), hands.document.plan.errors) == (["Averages"], [])
    hands.command("Convert to Flow")
    assert [hands.window.workspace.tabText(index) for index in (0, 1)] == ["Untitled.siddhi", "Untitled •"]


def test_the_register_buttons_keep_their_height_on_a_small_screen(studio, path):
    button = studio(path).widget("Register Query…")
    assert button.height() >= button.sizeHint().height()
