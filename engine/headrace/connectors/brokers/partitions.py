"""A topic's partitions, merged by their messages' timestamps, so that a backlog plays in the order that it was sent."""

import math
import time
from bisect import bisect_right
from collections.abc import Collection
from dataclasses import dataclass, field
from operator import itemgetter

from headrace.connectors.brokers import links
from headrace.connectors.brokers.links import Received

_PATIENCE = 5.0  # seconds, for a partition that gives neither a message nor its end
_STAMP = itemgetter(0)


@dataclass
class _Partition:
    held: list[tuple[float, Received]] = field(default_factory=list)
    latest: float = -math.inf  # stamps are made to rise, so that a partition keeps its own order
    at_end: bool = False
    resting: bool = False  # it is far ahead of the others, and is not fetched
    heard: float = field(default_factory=time.monotonic)


class Partitions:
    def __init__(self) -> None:
        self._all: dict[int, _Partition] = {}
        self._bytes = 0

    def include(self, numbers: Collection[int]) -> None:
        self._all = {number: _Partition() for number in numbers} | self._all

    def add(self, message: Received, stamp: int) -> None:
        partition = self._all[message[1]]
        partition.latest, partition.at_end, partition.heard = max(partition.latest, stamp), False, time.monotonic()
        partition.held.append((partition.latest, message))
        self._bytes += len(message[0])

    def reach_end(self, number: int) -> None:
        self._all[number].at_end = True

    def excuse_silence(self) -> None:
        """None has had the chance to speak."""
        for partition in self._all.values():
            partition.heard = time.monotonic()

    def release(self) -> list[Received]:
        """Those that no partition can still precede."""
        since = time.monotonic() - _PATIENCE
        awaited = (each for each in self._all.values() if each.resting or (not each.at_end and each.heard > since))
        horizon, ready = min((each.latest for each in awaited), default=math.inf), []
        for partition in self._all.values():
            count = bisect_right(partition.held, horizon, key=_STAMP)
            ready += partition.held[:count]
            del partition.held[:count]
        messages = [message for _, message in sorted(ready, key=_STAMP)]
        self._bytes -= sum(len(message[0]) for message in messages)
        return messages

    def to_fetch(self) -> set[int]:
        count = sum(len(each.held) for each in self._all.values())
        full = count >= links.MOST_MESSAGES or self._bytes >= links.MOST_BYTES
        for partition in self._all.values():
            if partition.resting:
                partition.heard = time.monotonic()
            partition.resting = bool(partition.held) and (full or partition.resting)
        return {number for number, each in self._all.items() if not each.resting}
