"""What the command says on standard error, and its exit statuses."""

import re
import sys

DONE, ROWS_REJECTED, COULD_NOT_START, INTERRUPTED, CLOSED_PIPE = 0, 1, 2, 130, 141
CLEAR_LINE = "\r\x1b[K"


def say(message: object) -> None:
    """A file's text is shown, never obeyed by the terminal."""
    text = re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", lambda found: repr(found[0])[1:-1], str(message))
    if setting := re.search(r"feed's `(\w+)`", text):
        text += f" (here, with --set {setting[1]}{'.FIELD' if setting[1] == 'columns' else ''}=VALUE)"
    print(CLEAR_LINE if sys.stderr.isatty() else "", text, sep="", file=sys.stderr)
