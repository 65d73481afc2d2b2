"""Whatever an operator holds comes back from a checkpoint, on the other tier too."""

import shutil
from pathlib import Path

import pytest

import headrace as hr
from headrace.flow.file import load_flow
from headrace.samples import GUIDE, load_guide

# Closing completes a tick, so a flow with one would differ.
FOLDERS = sorted((Path(__file__).parents[4] / "samples").iterdir())
APPS = [app for folder in FOLDERS if (app := folder / f"{folder.name}.flow.yaml").exists()]
UNTICKED = [app for app in APPS if app.with_name(GUIDE).exists() and not load_flow(app).tick]
COMPILED = [app for app in UNTICKED if app.parent.name != "OrderLines"]  # only the Python tier holds its lists
pytestmark = pytest.mark.filterwarnings("ignore::headrace.Notice")


def walk(app, steps, seen, **options):
    with hr.start(app, clock=0, on_error=lambda rejection: seen.append(rejection.cause), **options) as running:
        for name, node in hr.load(app).nodes.items():
            if node.operator.entry.type == "output":
                running.subscribe(name, seen.append)
        for step in steps:
            if step.row:
                running.send(step.stream, list(step.row), "-" if step.delete else "+")
            elif step.advance:
                running.advance(step.advance)


@pytest.mark.parametrize(
    ("sample", "second"),
    [
        *(pytest.param(app, "python", id=f"{app.parent.name}-python") for app in UNTICKED),
        *(pytest.param(app, "native", id=f"{app.parent.name}-native", marks=pytest.mark.slow) for app in COMPILED),
    ],
)
def test_a_sample_restarted_after_every_step(tmp_path, sample, second):
    shutil.copytree(sample.parent, folder := tmp_path / "copy", ignore=shutil.ignore_patterns("*.state", "*.sqlite*"))
    app, steps = folder / sample.name, load_guide(folder / GUIDE).steps
    walk(app, steps, whole := [])
    seen = []
    for number, step in enumerate(steps):
        walk(app, [step], seen, state=tmp_path / "state", fresh=not number, engine=("python", second)[number % 2])
    assert whole
    assert seen == whole
