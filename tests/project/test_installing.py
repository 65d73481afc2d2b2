"""The project as a newcomer meets it."""

import os
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
AVERAGES = "AMAT,5,22,0,60,1,5\nAMAT,2,25.5,60,120,6,7\nAMAT,3,28,120,180,8,10\n"
SHOW_SAMPLE = """
import headrace, headrace.samples, headrace_studio
from PySide6.QtWidgets import QApplication
application = QApplication([])
app = headrace.samples.sample("AggregateByDim").app
assert headrace_studio.open_window(app).isVisible()
print(headrace.__file__, app, sep="\\n")
"""


def output_of(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
def test_with_no_display_the_launcher_runs_a_sample_in_the_terminal():
    hidden = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    shown = output_of(
        sys.executable, ROOT / "scripts/launch.py", env={k: v for k, v in os.environ.items() if k not in hidden}
    )
    assert "There is no display" in shown
    assert shown.endswith(AVERAGES)


def test_importing_the_package_imports_nothing_else():
    script = "import sys, headrace; print([m for m in sys.modules if m.startswith(('headrace.', 'numpy', 'pyarrow'))])"
    assert output_of(sys.executable, "-c", script) == "[]\n"


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """Of the files as they are now, committed or not."""
    copy = tmp_path_factory.mktemp("source") / "headrace"
    shutil.copytree(ROOT, copy, ignore=shutil.ignore_patterns(".*", "__pycache__", "tests", "docs", "dist"))
    output_of("git", "init", cwd=copy)
    output_of("git", "add", ".", cwd=copy)
    output_of("git", "-c", "user.name=Test", "-c", "user.email=test@example.com", "commit", "-m", "Copy", cwd=copy)
    return copy


@pytest.mark.slow
@pytest.mark.parametrize("way", ["wheel", "git"])
def test_an_install_works_outside_the_checkout(way, repository, tmp_path):
    source = f"git+{repository.as_uri()}"
    if way == "wheel":
        output_of(sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", tmp_path, repository)
        (source,) = tmp_path.glob("*.whl")
    venv.create(home := tmp_path / "venv")
    python = home / "bin/python"
    output_of(sys.executable, "-m", "pip", "--python", python, "install", "--no-deps", source)
    # The libraries are borrowed from this environment, which saves fetching them again.
    next(home.glob("lib/*/site-packages")).joinpath("libraries.pth").write_text(sysconfig.get_path("purelib"))
    private = dict.fromkeys(("XDG_CONFIG_HOME", "XDG_DATA_HOME", "HEADRACE_CACHE"), str(tmp_path))
    outside = {"cwd": tmp_path, "env": os.environ | private | {"QT_QPA_PLATFORM": "offscreen"}}

    package, app = map(Path, output_of(python, "-c", SHOW_SAMPLE, **outside).splitlines())
    assert package.is_relative_to(home)
    assert app.is_relative_to(home)
    trades = f"TradesIn={app.with_name('TradesIn.csv')}"
    assert output_of(home / "bin/headrace", "run", app, "--input", trades, "--engine", "native", **outside).endswith(
        AVERAGES
    )


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can lack them")
def test_the_launcher_installs_missing_libraries_or_else_names_them(tmp_path):
    programs = {"ldd": "echo 'libxcb-icccm.so.4 => not found'", "apt-get": 'echo "apt-get $*"', "sudo": '"$@"'}
    for name, script in programs.items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / name).chmod(0o755)
    surroundings = os.environ | {"PATH": str(tmp_path), "QT_QPA_PLATFORM": "offscreen"}
    done = subprocess.run(
        [sys.executable, ROOT / "scripts/launch.py"], env=surroundings, capture_output=True, text=True
    )
    assert "apt-get install --yes --no-install-recommends libxcb-icccm4" in done.stdout
    assert (done.returncode, "sudo apt-get install libxcb-icccm4" in done.stderr) == (1, True)
