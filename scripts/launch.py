"""`make run`: open the studio or, with no display, run a sample in the terminal."""

import os
import sys

from qt_libraries import install_missing

import headrace.cli
import headrace_studio
from headrace.samples import sample


def has_display() -> bool:
    return sys.platform != "linux" or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")))


def run_in_terminal() -> None:
    shown = sample("AggregateByDim")
    print(f"There is no display, so the studio cannot open. Here is the {shown.name} sample in the terminal.\n")
    for name, path in shown.feeds.items():
        print(f"Into {name}:\n{path.read_text(encoding='utf-8')}")
    print("Out:", flush=True)
    headrace.cli.main(["run", str(shown.app), *(f"--input={name}={path}" for name, path in shown.feeds.items())])


if __name__ == "__main__":
    if has_display():
        install_missing()
        sys.exit(headrace_studio.main())
    run_in_terminal()
