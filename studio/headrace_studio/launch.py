"""The `headrace-studio` command."""

import argparse
import gc
import os
import signal
import sys
from pathlib import Path

from headrace_studio.system import why_no_window
lazy from headrace_studio.window.main_window import report_exception, show_window

COULD_NOT_START = 2


def main() -> int:
    parser = argparse.ArgumentParser(prog="headrace-studio", description="Draw a stream application and run it.")
    parser.add_argument("apps", metavar="APP", nargs="*", type=Path, help="a file to open")
    paths = parser.parse_args().apps
    try:
        from PySide6.QtCore import QTimer, QtMsgType, qInstallMessageHandler
        from PySide6.QtWidgets import QApplication
    except ImportError as error:
        print(why_no_window(str(error)), file=sys.stderr)
        return COULD_NOT_START

    def explain(kind: QtMsgType, _: object, message: str) -> None:
        """Qt aborts when it cannot reach a screen, and blames libxcb-cursor0 whatever the cause."""
        if kind == QtMsgType.QtFatalMsg:
            print(why_no_window(message), file=sys.stderr, flush=True)
            os._exit(COULD_NOT_START)

    qInstallMessageHandler(explain)
    application = QApplication(sys.argv[:1])
    qInstallMessageHandler(None)

    window = show_window(paths)
    sys.excepthook = report_exception
    signal.signal(signal.SIGINT, lambda *_: window.rescue.leave_at_once())
    pulse = QTimer(application)  # Python sees a signal only while it runs
    pulse.timeout.connect(lambda: None)
    pulse.start(500)
    gc.freeze()  # what is loaded stays, and walking it would make each full collection a visible pause
    status = application.exec()
    window.stop_work()  # Ctrl+C leaves without closing it
    return status
