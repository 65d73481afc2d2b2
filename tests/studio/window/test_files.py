import os
import signal
import subprocess
import sys
from xml.etree import ElementTree

import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent, QImage

from headrace.flow.file import format_flow
from headrace.samples import sample
from headrace_studio.document.home import recovery_folder
from tests.studio.flows import wait_until
from tests.studio.hands import CHAIN, LEFT, NO_KEY

RENAMED = CHAIN.replace("Big", "Large")


@pytest.fixture
def user(studio):
    return studio(CHAIN)


def edit(user):
    user.press("Right", "Shift+Down")
    return format_flow(user.flow)


def titles(user):
    workspace = user.window.workspace
    return [workspace.tabText(index) for index in range(workspace.count())]


def test_documents_in_tabs_keep_their_own_history(user):
    edit(user)
    user.press("Ctrl+N", "Ctrl+N", "Ctrl+Z")
    assert titles(user) == ["Test •", "Untitled", "Untitled 2"]
    user.press("Ctrl+W", "Ctrl+PgUp", "Ctrl+Z")
    assert titles(user) == ["Test", "Untitled"]
    user.press("Ctrl+W", "Ctrl+W")
    assert titles(user) == ["Welcome"]
    user.click("Test.flow.yaml")
    assert titles(user) == ["Test"]
    assert user.window.panes.manual_input.isVisible()


def test_open_shows_a_file_once_and_lays_it_out_without_changing_it(user, tmp_path):
    (path := tmp_path / "Bare & Co.flow.yaml").write_text(CHAIN.partition("layout")[0])
    for _ in range(2):
        with user.answering(path):
            user.press("Ctrl+O")
    assert titles(user) == ["Test", "Bare && Co"]
    assert format_flow(user.flow) == CHAIN


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("format: 1\nnodes: [", "broken YAML"),
        (CHAIN.replace("predicates", "<b>"), "Big, <b>: no setting `<b>`"),
        (CHAIN.replace("format: 1", "format: 2"), "newer"),
        (CHAIN.replace("from: Big", "from: Bag"), "a wire to nowhere"),
    ],
)
def test_a_bad_file_is_explained_and_the_open_one_untouched(user, tmp_path, text, cause):
    (path := tmp_path / "Bad.flow.yaml").write_text(text)
    dropped = QMimeData()
    dropped.setUrls([QUrl.fromLocalFile(path)])
    user.window.dropEvent(QDropEvent(QPointF(), Qt.DropAction.CopyAction, dropped, LEFT, NO_KEY))
    assert str(path) in user.message.text()
    assert cause in user.message.text()
    assert user.message.textFormat() == Qt.TextFormat.PlainText
    assert (titles(user), format_flow(user.flow)) == (["Test"], CHAIN)


@pytest.mark.parametrize(("answer", "closes", "saves"), [("Save", 1, 1), ("Discard", 1, 0), ("Cancel", 0, 0)])
def test_closing_with_unsaved_work_asks(user, answer, closes, saves):
    edited, path = edit(user), user.document.path
    wait_until(lambda: list(recovery_folder().glob("*.json")))
    with user.answering(answer):
        user.press("Ctrl+Q")
    assert user.window.isVisible() != closes
    assert path.read_text() == (edited if saves else CHAIN)
    assert bool(list(recovery_folder().iterdir())) != closes


def test_a_failed_save_leaves_the_old_file_whole_and_says_so(user):
    resource = pytest.importorskip("resource")
    edit(user)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (20, limits[1]))  # as a full disk would
    try:
        user.window.menus.actions["Save"].trigger()
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert "cannot be written" in user.message.text()
    assert user.document.modified
    assert [path.read_text() for path in user.document.path.parent.iterdir()] == [CHAIN]


def test_save_as_asks_before_an_added_suffix_overwrites_a_file(user, tmp_path):
    (other := tmp_path / "Other.flow.yaml").write_text("precious")
    with user.answering(tmp_path / "Other", "Cancel"):
        user.press("Ctrl+Shift+S")
    assert (other.read_text(), titles(user)) == ("precious", ["Test"])


def test_a_file_changed_by_another_program_reloads(user):
    user.document.path.write_text(RENAMED)
    wait_until(lambda: "Large" in user.flow.nodes)
    assert not user.document.modified


@pytest.mark.parametrize("answer", ["Reload", "Keep My Edits"])
def test_with_unsaved_edits_it_asks_first(user, answer):
    edited = edit(user)
    with user.answering(answer):
        user.document.path.write_text(RENAMED)
    assert format_flow(user.flow) == (RENAMED if answer == "Reload" else edited)
    assert user.document.modified == (answer != "Reload")


def test_a_file_broken_by_another_program_is_not_taken_until_it_is_mended(user):
    user.document.path.write_text("format: [")
    wait_until(user.window.tab.banner.isVisible)
    assert (format_flow(user.flow), user.document.modified) == (CHAIN, True)
    user.document.path.write_text(RENAMED)
    wait_until(lambda: "Large" in user.flow.nodes)
    assert not user.window.tab.banner.isVisible()


_KILLED = """
import os, signal, sys
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication
from headrace_studio import open_window
from headrace_studio.document.home import recovery_folder
open_window(sys.argv[1]).tab.document.rename("Big", "Large")
timer = QTimer(interval=20)
timer.timeout.connect(lambda: list(recovery_folder().glob("[!.]*.json")) and os.kill(os.getpid(), signal.SIGKILL))
timer.start()
QApplication.exec()
"""


@pytest.mark.skipif(os.name != "posix", reason="needs SIGKILL")
def test_after_a_kill_the_recovery_copy_restores_the_work(studio, tmp_path):
    (path := tmp_path / "Work.flow.yaml").write_text(CHAIN)
    assert subprocess.run([sys.executable, "-c", _KILLED, path], timeout=60).returncode == -signal.SIGKILL
    user = studio()
    user.click("Restore")
    assert (format_flow(user.flow), titles(user), path.read_text()) == (RENAMED, ["Work •"], CHAIN)
    assert not studio().window.rescue.banner.isVisible(), "the first window owns the copy now"


def test_an_unexpected_exception_shows_its_details_and_keeps_the_work(user):
    edited = edit(user)
    try:
        raise ZeroDivisionError("<i>oops</i>")
    except ZeroDivisionError:
        for _ in range(2):
            user.window.rescue.report_exception(*sys.exc_info())
    assert "<i>oops</i>" in user.message.text()
    assert "Traceback" in user.message.detailedText()
    assert format_flow(user.flow) == edited
    assert len(list(recovery_folder().glob("*.json"))) == 1


def test_a_sample_opens_as_a_copy_and_an_edited_copy_is_never_reused(studio):
    user, original = studio(), sample("AggregateByDim")
    text = original.app.read_text()
    user.click(f"Open {original.title}")
    first = user.document.path
    user.command(original.title)
    assert titles(user) == ["AggregateByDim"]
    edited = edit(user)
    user.press("Ctrl+S", "Ctrl+L")
    user.click(f"Run {original.title}")
    assert user.window.session.running
    assert user.window.panes.guide.guide == original.guide
    assert (first.read_text(), user.document.path.read_text(), original.app.read_text()) == (edited, text, text)


def test_the_folder_panel_opens_a_neighbouring_flow(user, tmp_path):
    (path := tmp_path / "Other.flow.yaml").write_text(RENAMED)
    user.press("Alt+2")
    tree = user.window.panes.folder.tree
    wait_until(lambda: tree.model().rowCount(tree.rootIndex()) == 2)
    user.rest()
    user.double_click((tree.viewport(), tree.visualRect(tree.model().index(str(path))).center()))
    assert titles(user) == ["Test", "Other"]


def test_export_as_png_and_svg(studio, tmp_path):
    user = studio(CHAIN + "notes:\n  - {text: <b>&</b>, at: [0, 100]}\n")
    for kind in "png", "svg":
        with user.answering(tmp_path / "picture"):
            user.command(f"export {kind}")
    image = QImage(tmp_path / "picture.png")
    assert image.width() > 2 * 672
    assert len({image.pixel(x, y) for x in range(0, image.width(), 5) for y in range(0, image.height(), 5)}) > 20
    texts = {text.text for text in ElementTree.parse(tmp_path / "picture.svg").iterfind(".//{*}text")}
    assert {"In", "Big", "Out", "<b>&</b>"} <= texts
