"""Every case in the folders beside this file, through the `headrace` command."""

import json
import math
from collections import defaultdict
from datetime import datetime
from pathlib import Path

import pytest
import yaml

from tests.engine.command import headrace, written

CASES = sorted(Path(__file__).parent.glob("*/*.yaml"))
IN_OTHER_LANGUAGES = [path for path in CASES if path.parent.name != "flow"]


def name(path):
    return f"{path.parent.name}/{path.stem}"


def alike(expected, actual, tolerance):
    if isinstance(expected, list):
        pairs = zip(expected, actual, strict=False)
        return len(expected) == len(actual) and all(alike(*pair, tolerance) for pair in pairs)
    if type(expected) in (int, float) and isinstance(actual, str) and actual.endswith("Z"):
        return datetime.fromisoformat(actual).timestamp() == pytest.approx(expected, rel=0, abs=5e-7)
    if type(expected) is type(actual) is float:
        return math.isclose(expected, actual, rel_tol=tolerance, abs_tol=tolerance)
    return type(expected) is type(actual) and expected == actual


def uncancelled(expected, actual, tolerance):
    """The changes at each instant that the other side lacks."""
    sides = defaultdict(lambda: ([], []))
    for side, changes in enumerate((expected, actual)):
        for change in changes:
            mine, theirs = sides[round(change["at"], 6)][:: -1 if side != (change.get("sign") == "-") else 1]
            twins = (
                row for row in theirs if alike(row, change["row"], tolerance) or alike(change["row"], row, tolerance)
            )
            if (twin := next(twins, None)) is None:
                mine.append(change["row"])
            else:
                theirs.remove(twin)
    return {at: pair for at, pair in sides.items() if any(pair)}


def run_case(path, folder, engine="python", via_flow=False):
    case = yaml.safe_load(path.read_text(encoding="utf-8"))
    app = written(folder / f"app.{case['dialect'].replace('flow', 'flow.yaml')}", case["app"])
    converted = folder / "converted.flow.yaml"
    if "rejects" in case:
        done = headrace(*(["convert", app, converted] if via_flow else ["check", app]))
        assert done.status == 2
        assert case["rejects"] in done.err
        return
    if via_flow:
        assert headrace("convert", app, converted).status == 0
        app = converted
    events = written(folder / "events.jsonl", "".join(f"{json.dumps(event)}\n" for event in case["events"]))
    ending = [] if case.get("ends") else ["--keep-open"]
    done = headrace("run", app, "--events", events, "--start", 0, "--format", "jsonl", "--engine", engine, *ending)
    rejected = case.get("rejected_rows", 0)
    assert done.status == bool(rejected), done.err
    assert not rejected or done.err.splitlines()[-1] == f"{rejected} row{'s' * (rejected > 1)} rejected"
    tolerance = case.get("tolerance", 1e-9)
    for stream, expected in case["expect"].items():
        actual = [each | {"row": list(each["row"].values())} for each in done.events if each["stream"] == stream]
        if case["dialect"] == "cql":
            assert uncancelled(expected, actual, tolerance) == {}
        else:
            want, got = ([[each["after"], each["row"]] for each in rows] for rows in (expected, actual))
            assert alike(want, got, tolerance), f"{stream}: expected {want}, got {got}"


@pytest.mark.parametrize("path", CASES, ids=name)
def test_on_the_python_tier(path, tmp_path):
    run_case(path, tmp_path)


@pytest.mark.parametrize("path", IN_OTHER_LANGUAGES, ids=name)
def test_converted_to_a_flow(path, tmp_path):
    run_case(path, tmp_path, via_flow=True)


@pytest.mark.slow
@pytest.mark.parametrize("path", CASES, ids=name)
def test_on_the_native_tier(path, tmp_path, monkeypatch):
    monkeypatch.setenv("HEADRACE_BOUNDS_CHECK", "1")
    run_case(path, tmp_path, engine="native")
