"""The `headrace` command."""

import atexit
import gc
import os
import signal
import sys
from collections.abc import Sequence
from pathlib import Path

lazy import click

from headrace.cli.messages import CLOSED_PIPE, COULD_NOT_START, DONE, INTERRUPTED, ClosedPipe, say
from headrace.values.problems import HeadraceError
lazy from headrace.cli.commands import commands as group  # not the name of its module, which is set here too


def main(arguments: Sequence[str] | None = None) -> None:
    """It ends by raising `SystemExit`."""
    if arguments is None:
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # numpy would start threads that we never use
        gc.set_threshold(200_000)  # importing makes many objects and no garbage
        atexit.register(gc.freeze)  # nor is it worth collecting on the way out
        _end_tidily_on_signals()
        for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
            if getattr(sys, name) is None:  # it was closed before we started
                setattr(sys, name, Path(os.devnull).open(mode, encoding="utf-8"))  # noqa: SIM115
    try:
        sys.exit(_status_of(list(sys.argv[1:] if arguments is None else arguments)))
    except HeadraceError as error:
        say(error)
        sys.exit(COULD_NOT_START)
    except MemoryError:
        say("out of memory")
        sys.exit(COULD_NOT_START)
    except ClosedPipe, BrokenPipeError:
        sys.exit(CLOSED_PIPE)
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)


def _status_of(arguments: list[str]) -> int:
    """Click's own `main` would give Ctrl+C and a closed pipe the status of rejected rows."""
    try:
        with group.make_context("headrace", arguments) as context:
            return group.invoke(context) or DONE
    except click.ClickException as error:
        error.show()
        return error.exit_code
    except click.exceptions.Exit as end:
        return end.exit_code


def _end_tidily_on_signals() -> None:
    """So that drafts are removed. One that is ignored, as under nohup, stays so."""
    for number in (signal.SIGTERM, getattr(signal, "SIGHUP", signal.SIGTERM)):
        if signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, lambda received, _: sys.exit(128 + received))
