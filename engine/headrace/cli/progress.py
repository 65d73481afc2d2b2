"""A line on the terminal that shows how a long run is going."""

import sys
import time

from headrace.cli.messages import CLEAR_LINE, saying
from headrace.hosts.playing import Player

_QUIET_SECONDS, _SECONDS_BETWEEN, _BAR = 0.5, 0.1, 20


class ProgressLine:
    def __init__(self, player: Player, shown: bool) -> None:
        self._player, self._shown = player, shown
        self._started = time.monotonic()
        self._due = self._started + _QUIET_SECONDS

    def update(self) -> None:
        if not self._shown or (now := time.monotonic()) < self._due:
            return
        self._due, tracks = now + _SECONDS_BETWEEN, self._player.progress
        rows, fractions = sum(each.entries for each in tracks), [each.fraction for each in tracks]
        line = f"{rows:,} rows, {rows / (now - self._started):,.0f} a second"
        if None not in fractions:
            done = sum(filter(None, fractions)) / len(fractions)
            line = f"[{'#' * int(done * _BAR):<{_BAR}}] {done:4.0%}  {line}"
        _draw(line)

    def close(self) -> None:
        if self._shown:
            _draw("")


def _draw(line: str) -> None:
    with saying():
        print(CLEAR_LINE + line, end="", file=sys.stderr, flush=True)
