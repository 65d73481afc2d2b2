"""All that a flow did over some of its input: every row on every wire, and what each rests on."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from headrace.connectors.vectors import taken
from headrace.flow.graph import Source
from headrace.flow.plan import Plan
from headrace.kernel.stories import Story
from headrace.kernel.taps import tap_name
from headrace.runtime.batches import Emitted, Integers
from headrace.values.arrays import raw_values, to_array
from headrace.values.types import Type
from headrace.values.wires import PLUS


class Hop(NamedTuple):
    """A row on a wire."""

    link: int  # rows come in the order of their links
    source: Source
    entry: int
    time: int
    sign: int
    values: tuple[Any, ...]  # raw


class Tap:
    """The rows of one wire, or one kind of note, in order."""

    def __init__(self, parts: Sequence[Emitted]) -> None:
        self._parts = parts
        self.links, self.entries, self.times = (self._joined(name) for name in ("order", "entries", "times"))
        self.signs = self._joined("signs") if parts and parts[0].wire.relation else np.full(len(self.links), PLUS)

    def __len__(self) -> int:
        return len(self.links)

    @property
    def groups(self) -> int:
        """Of a note: how many of its first fields name the group."""
        return sum(name.startswith("group") for part in self._parts[:1] for name in part.wire.schema)

    @property
    def types(self) -> list[Type]:
        return [type_ for part in self._parts[:1] for type_ in part.wire.schema.values()]

    def _joined(self, name: str) -> Integers:
        return np.concatenate([np.empty(0, np.int64), *(np.asarray(getattr(part, name)) for part in self._parts)])

    def rows(self, places: Any = None) -> list[tuple[Any, ...]]:
        return list(zip(*self.columns(places), strict=True))

    def columns(self, places: Any = None) -> list[list[Any]]:
        if not self._parts:
            return []
        picked = self._arrays if places is None else (taken(a, np.asarray(places, np.int64)) for a in self._arrays)
        return list(map(raw_values, picked, self.types))

    @cached_property
    def _arrays(self) -> list[pa.Array]:
        types = enumerate(self.types)
        return [pa.concat_arrays([to_array(part.columns[n], type_) for part in self._parts]) for n, type_ in types]


@dataclass(frozen=True, eq=False)
class Trace:
    """See `kernel.links`. A link means nothing in another trace."""

    plan: Plan
    stories: Mapping[str, Story]
    after: int  # how many entries came before it
    from_start: bool  # nothing did
    to_end: bool  # it reaches the end of the recording
    kinds: Integers
    firsts: Integers
    seconds: Integers
    marks: Integers
    earliest: Integers
    last: int  # the links beyond this are of open windows, revealed once the input was played
    taps: Mapping[str, Tap]
    refusals: Mapping[tuple[str, int], str]  # by node, and the link that it had in hand
    counts: Mapping[tuple[str, int], int]  # as it began

    def tap(self, node: str, what: int | str) -> Tap:
        return self.taps.get(tap_name(node, what)) or Tap([])

    def on(self, source: Source) -> Tap:
        return self.tap(source.node, source.port)

    @cached_property
    def sources(self) -> list[Source]:
        stages = self.plan.stages.items()
        return [Source(name, port + 1) for name, stage in stages for port in range(len(stage.outputs))]

    @cached_property
    def wires(self) -> Any:
        """For each link, the place in `sources` of its row's wire; -1 if it is no row."""
        wires = np.full(len(self.kinds), -1, np.int32)
        for number, source in enumerate(self.sources):
            wires[self.on(source).links] = number
        return wires

    def source_of(self, link: int) -> Source:
        source: Source = self.sources[self.wires[link]]
        return source

    def hop(self, link: int) -> Hop:
        return self.hops([link])[0]

    def hops(self, links: Any) -> list[Hop]:
        """In the order that they happened."""
        links, found = np.asarray(links, np.int64), list[Hop]()
        for wire in np.unique(self.wires[links]).tolist():
            tap, own = self.on(source := self.sources[wire]), links[self.wires[links] == wire]
            places = np.searchsorted(tap.links, own)
            stamps = (column[places].tolist() for column in (tap.entries, tap.times, tap.signs))
            found += map(Hop, own.tolist(), [source] * len(own), *stamps, tap.rows(places))
        return sorted(found, key=lambda hop: hop.link)

    def rows(self) -> Integers:
        """The links of all its rows."""
        return np.flatnonzero(self.wires[: self.last + 1] >= 0)

    def feeding(self, node: str) -> tuple[Source, ...]:
        return self.plan.sources[node] + self.plan.loops.get(node, ())

    def received(self, node: str, before: int) -> Integers:
        """The rows that had reached a node before some link, in order."""
        links = np.concatenate([np.empty(0, np.int64), *(self.on(each).links for each in self.feeding(node))])
        return np.sort(links[links < min(before, self.last + 1)])
