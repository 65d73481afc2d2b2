"""From pressing Run to a tuple accepted, in a real window: it should take under 100 ms.

The first run of a process is reported apart, as it is the one that a new user meets.
"""

import os
import statistics
import sys
import tempfile
import time
from pathlib import Path

from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QApplication, QPushButton, QWidget

from headrace.samples import Sample, samples
from headrace_studio import open_window
from headrace_studio.running.session import Session

RUNS = 15
TARGET_MS = 100


def idle(milliseconds: int) -> None:
    loop = QEventLoop()
    QTimer.singleShot(milliseconds, loop.quit)
    loop.exec()


def measure(sample: Sample, folder: Path) -> list[float]:
    window = open_window(sample.copy_to(folder))
    actions = {action.text().replace("&", ""): action for action in window.findChildren(QAction)}
    form = window.findChild(QWidget, "manual_input")
    send = next(button for button in form.findChildren(QPushButton) if button.text() == "Send Data")
    session, step = window.findChild(Session), next(step for step in sample.guide.steps if step.row)
    took = []
    for _ in range(RUNS):
        idle(50)
        began = time.perf_counter()
        actions["Run"].trigger()
        assert form.fill(step.stream, step.row)
        send.click()
        while not session.counts[step.stream, 1]:  # as the window learns of it, by polling
            idle(1)
        took.append((time.perf_counter() - began) * 1000)
        actions["Stop"].trigger()
    window.close()
    return took


def main() -> int:
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    with tempfile.TemporaryDirectory() as folder:
        os.environ["HEADRACE_STUDIO_HOME"] = folder
        application = QApplication([])
        results = {sample.name: measure(sample, Path(folder)) for sample in samples()}
        application.quit()
    for name, took in results.items():
        print(f"{name:24} first {took[0]:5.1f} ms   median {statistics.median(took):5.1f} ms")
    return any(max(took[0], statistics.median(took)) >= TARGET_MS for took in results.values())


if __name__ == "__main__":
    sys.exit(main())
