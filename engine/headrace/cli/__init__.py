"""The `headrace` command. Little is imported until Ctrl+C can be caught."""

import atexit
import gc
import os
import signal
import sys
lazy import threading
lazy from collections.abc import Callable, Sequence

lazy from headrace.cli.messages import silence
lazy from headrace.cli.status import status_of

_SECONDS_TO_EXIT = 0.5


def main(arguments: Sequence[str] | None = None) -> None:
    """It ends by raising `SystemExit`. With no `arguments`, it takes those of the process, and its signals."""
    sys.exit(_as_process() if arguments is None else status_of(arguments))


def _as_process() -> int:
    received: list[int] = []

    def unwind(number: int, _: object) -> None:  # so that drafts are removed
        received.append(number)
        raise KeyboardInterrupt

    try:
        _on_signals(unwind)
        _prepare()
        status = status_of(sys.argv[1:])
    except BaseException:
        if not received:  # or else it is the interrupt, which an import may have turned into some other error
            raise
    status = 128 + received[0] if received else status
    _on_signals(lambda *_: os._exit(status))
    if received:  # exiting would wait for a reader that takes nothing
        silence(sys.stdout)
        deadline = threading.Timer(_SECONDS_TO_EXIT, os._exit, [status])
        deadline.daemon = True
        deadline.start()
    return status


def _on_signals(handler: Callable[[int, object], None]) -> None:
    """One that is ignored, as under nohup, stays so."""
    for number in (signal.SIGINT, signal.SIGTERM, getattr(signal, "SIGHUP", signal.SIGTERM)):
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, handler)


def _prepare() -> None:
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:  # it was closed before we started
            setattr(sys, name, open(os.devnull, mode, encoding="utf-8"))  # noqa: SIM115, PTH123
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # numpy would start threads that we never use
    gc.set_threshold(200_000)  # importing makes many objects and no garbage
    atexit.register(gc.freeze)  # nor is it worth collecting on the way out
