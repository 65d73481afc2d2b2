"""From however a command ends to its exit status. Click's own `main` would give too many that of rejected rows."""

import sys
from collections.abc import Sequence

import click

from headrace.cli.commands import commands
from headrace.cli.messages import CLOSED_PIPE, COULD_NOT_START, DONE, INTERRUPTED, ClosedPipe, say, saying, silence
from headrace.values.problems import HeadraceError, cause_of


def status_of(arguments: Sequence[str]) -> int:
    try:
        with commands.make_context("headrace", list(arguments)) as context:
            return commands.invoke(context) or DONE
    except click.exceptions.Exit as end:
        return end.exit_code
    except click.ClickException as error:
        with saying():
            error.show()
        return error.exit_code
    except KeyboardInterrupt:
        return INTERRUPTED
    except ClosedPipe, BrokenPipeError:
        silence(sys.stdout)
        return CLOSED_PIPE
    except HeadraceError as error:
        say(error)
    except MemoryError:
        say("out of memory")
    except OSError as error:  # such as a full disk under the help, which Click writes
        silence(sys.stdout)
        say(f"{error.filename}: {cause_of(error)}" if error.filename else cause_of(error))
    return COULD_NOT_START
