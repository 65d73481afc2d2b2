import os
import subprocess
import sys

import pytest

from headrace_studio.system import installation_advice

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="displays and libraries as Linux has them")


def test_with_no_display_it_says_so():
    bare = {name: value for name, value in os.environ.items() if "DISPLAY" not in name and "QT_" not in name}
    bare.pop("XDG_SESSION_TYPE", None)
    done = subprocess.run(
        [sys.executable, "-m", "headrace_studio"], env=bare, capture_output=True, text=True, timeout=60
    )
    assert done.returncode == 2
    assert done.stderr.startswith("There is no display")


def test_missing_libraries_are_named_as_packages():
    missing = ["libEGL.so.1", "libglib-2.0.so.0", "libxcb-icccm.so.4", "libxkbcommon-x11.so.0"]
    assert "apt-get install libegl1 libglib2.0-0 libxcb-icccm4 libxkbcommon-x11-0\n" in installation_advice(missing)
