"""Every case in the folders beside this file, and every sample's walk-through, as flow tests."""

from dataclasses import replace
from pathlib import Path

import pytest

from headrace.hosts.flow_tests.cases import find_tests, load_case
from headrace.hosts.flow_tests.running import failures_of
from tests.engine.command import headrace, written

CASES = sorted(Path(__file__).parent.glob("*/*.yaml"))
IN_OTHER_LANGUAGES = [path for path in CASES if path.parent.name != "flow"]
WITH_LISTS = {"eventflow/iterate"}  # which only the Python tier holds
GUIDES = find_tests([Path(__file__).parents[2] / "samples"])


def name(path):
    return f"{path.parent.name}/{path.stem}"


def check(case, path, engine="python"):
    failures = failures_of(case, path, engine, exact_types=True)
    assert not failures, "\n".join(failures)


@pytest.mark.parametrize("path", CASES, ids=name)
def test_on_the_python_tier(path):
    check(load_case(path), path)


@pytest.mark.parametrize("path", IN_OTHER_LANGUAGES, ids=name)
def test_converted_to_a_flow(path, tmp_path):
    case, converted = load_case(path), tmp_path / "converted.flow.yaml"
    done = headrace("convert", written(tmp_path / f"app{case.suffix}", case.app), converted)
    if case.rejects:
        assert (done.status, case.rejects in done.err) == (2, True)
    else:
        check(replace(case, app=str(converted)), path)


@pytest.mark.slow
@pytest.mark.parametrize("path", [path for path in CASES if name(path) not in WITH_LISTS], ids=name)
def test_on_the_native_tier(path, monkeypatch):
    monkeypatch.setenv("HEADRACE_BOUNDS_CHECK", "1")
    check(load_case(path), path, "native")


@pytest.mark.parametrize("path", GUIDES, ids=name)
def test_a_walk_through(path):
    done = headrace("test", path)
    assert (done.status, done.err) == (0, "1 passed, 0 failed\n")
