"""Why this machine cannot show a window, and what to do about it. It works without Qt."""

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

_QT_PARTS = ("Qt/lib/libQt6Widgets.so.6", "Qt/plugins/platforms/libqxcb.so")
_IRREGULAR_PACKAGES = {"libglib-2.0": "libglib2.0-0", "libgthread-2.0": "libglib2.0-0", "libz": "zlib1g"}


def why_no_window(qt_said: str) -> str:
    if sys.platform == "linux":
        display = os.environ.get("WAYLAND_DISPLAY") or os.environ.get("DISPLAY")
        if not display and not os.environ.get("QT_QPA_PLATFORM"):
            return (
                "There is no display, so the studio cannot open: neither DISPLAY nor WAYLAND_DISPLAY is set.\n"
                "Flows also run in the terminal: see `headrace run --help`."
            )
        if missing := missing_libraries():
            return installation_advice(missing)
        if display and "platform plugin" in qt_said:
            return f"The studio cannot open: the display `{display}` does not answer, or refuses this user."
    return f"The studio cannot open: {qt_said.strip()}"


def missing_libraries() -> list[str]:
    """Those that Qt needs from the system and the loader cannot find."""
    spec = find_spec("PySide6")
    if not (spec and spec.origin and shutil.which("ldd")):
        return []
    parts = [Path(spec.origin).parent / part for part in _QT_PARTS]
    listing = subprocess.run(["ldd", *parts], capture_output=True, text=True, env=os.environ | {"LC_ALL": "C"})
    return sorted(set(re.findall(r"(\S+) => not found", listing.stdout)))


def installation_advice(libraries: Sequence[str]) -> str:
    debian = " ".join(dict.fromkeys(map(debian_package, libraries)))
    fedora = " ".join(f"'{library}()(64bit)'" for library in libraries)
    return (
        f"The studio cannot open, because Qt needs system libraries that are missing: {', '.join(libraries)}.\n"
        f"On Debian or Ubuntu: sudo apt-get install {debian}\n"
        f"On Fedora: sudo dnf install {fedora}"
    )


def debian_package(library: str) -> str:
    """By Debian's rule for naming: `libxcb-cursor.so.0` is in libxcb-cursor0, and `libX11.so.6` in libx11-6."""
    name, _, version = library.lower().partition(".so.")
    return _IRREGULAR_PACKAGES.get(name, f"{name}-{version}" if name[-1].isdigit() else name + version)
