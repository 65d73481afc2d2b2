"""The `headrace` command."""

import atexit
import gc
import os
import signal
import sys
from collections.abc import Sequence

from headrace.cli.messages import COULD_NOT_START, INTERRUPTED, say
from headrace.values.problems import HeadraceError


def main(arguments: Sequence[str] | None = None) -> None:
    """It ends by raising `SystemExit`."""
    if arguments is None:
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # numpy would start threads that we never use
        gc.set_threshold(200_000)  # importing makes many objects and no garbage
        atexit.register(gc.freeze)  # nor is it worth collecting on the way out
        signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))  # so that drafts are removed
    try:
        from headrace.cli.commands import commands

        commands(arguments, prog_name="headrace")
    except HeadraceError as error:
        say(error)
        sys.exit(COULD_NOT_START)
    except MemoryError:
        say("out of memory")
        sys.exit(COULD_NOT_START)
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
