import os

import pytest

from headrace_studio import open_window
from tests.studio.hands import Hands

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")


@pytest.fixture(autouse=True)
def own_home(tmp_path_factory, monkeypatch):
    """Preferences and recovery copies go to a folder of the test's own."""
    home = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("HEADRACE_STUDIO_HOME", str(home))
    return home


@pytest.fixture
def studio(qapp, tmp_path):
    """Opens a window on a path, on a flow's text or on nothing, and gives the hands that work it."""
    opened = []

    def open_(what=None):
        if isinstance(what, str):
            (path := tmp_path / "Test.flow.yaml").write_text(what)
            what = path
        opened.append(Hands(open_window(what)))
        return opened[-1]

    yield open_
    for hands in opened:
        hands.shut()
