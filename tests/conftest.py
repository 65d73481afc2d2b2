import pytest

from tests.engine.servers import Processes


@pytest.fixture
def own_settings(tmp_path_factory, monkeypatch):
    """Tokens and agreements go to a folder of the test's own."""
    home = tmp_path_factory.mktemp("user")
    for variable in ("XDG_STATE_HOME", "XDG_CONFIG_HOME"):
        monkeypatch.setenv(variable, str(home))
    for variable in ("HEADRACE_TOKEN", "HEADRACE_SERVER"):
        monkeypatch.delenv(variable, raising=False)


@pytest.fixture
def processes(own_settings):
    yield (started := Processes())
    started.end()
