"""The one place that sees every entry in order. It deals the rows out by key, with the clock and the progress."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from typing import Any

import numpy as np
import pyarrow as pa

from headrace.connectors.vectors import taken
from headrace.hosts.cluster.hashing import partitions_of
from headrace.hosts.cluster.parcels import Ending, Parcel, pack
from headrace.hosts.cluster.roles import Roles, keys_of, progress_of
from headrace.hosts.driving import Driver
from headrace.hosts.durable.encoding import decode_snapshot, encode_snapshot
from headrace.hosts.playing import Player
from headrace.hosts.running import choose_clock
from headrace.hosts.tracks import Track
from headrace.kernel.driver import NO_SOURCE
from headrace.runtime.batches import Batch, Emitted, Integers
from headrace.runtime.tiers import Engine
from headrace.values.problems import HeadraceError

Post = Callable[[int, Sequence[bytes]], None]  # the number of a stretch, and its parcel for each partition
_RUN = 1024  # rows with no key that go to one partition in a row


class Router(Driver):
    """It runs the scout. What that rejects, the partition that gets the row rejects again, and reports."""

    def __init__(
        self,
        roles: Roles,
        partitions: int,
        *,
        start: int | None = None,
        time_fields: Mapping[str, str] | None = None,
        on_notice: Callable[[str], None] = lambda _: None,
        engine: Engine = "auto",
    ) -> None:
        self._roles, self.partitions = roles, partitions
        self._scouted: dict[str, list[Emitted]] = defaultdict(list)
        super().__init__(
            roles.scout,
            self._keep,
            lambda _: None,
            virtual=True,
            start=start,
            time_fields=time_fields,
            on_notice=on_notice,
            engine=engine,
        )
        self.inputs = roles.plan.inputs
        self.needs_clock = bool(roles.plan.tick or roles.partitioning.clock_users)
        self.stretches = 0
        self._clock = self.app.now

    def saved(self) -> dict[str, Any]:
        snapshot = encode_snapshot(self.app.snapshot()) if self.app.started else None
        keys = repr([sorted(key.items()) for key in self._roles.partitioning.keys])
        dealing = {"partitions": self.partitions, "keys": keys}
        return {"snapshot": snapshot, "latest": self.latest, "stretches": self.stretches, **dealing}

    def misfits(self, saved: Mapping[str, Any]) -> list[str]:
        """Why a row might now go to another partition than the one that holds its key's state."""
        if saved["partitions"] != self.partitions:
            return [f"it was split into {saved['partitions']} partitions, not {self.partitions}"]
        return [] if saved["keys"] == self.saved()["keys"] else ["it was split by another key"]

    def restore(self, saved: Mapping[str, Any]) -> None:
        if saved["snapshot"] is not None:
            self.app.restore(decode_snapshot(saved["snapshot"]))
            self.latest, self._clock = saved["latest"], self.app.now
        self.stretches = saved["stretches"]

    def route(self, tracks: Sequence[Track], post: Post) -> None:
        with closing(Player(tracks)) as player:
            if self.needs_clock and not (self.has_virtual_time or player.timed):
                users = ", ".join(self._roles.partitioning.clock_users) or "this flow's tick"
                raise HeadraceError(f"{users} needs a clock, and a cluster has only the data's own: name a time field")
            choose_clock(self, tracks)
            self.app.watch(lambda move, *arguments: self._witness(post, move, arguments))
            while player.play(self, seconds=10) is not None:
                pass

    def end(self, ending: Ending, post: Post) -> None:
        """The partitions' state is left as it was, so that more input may follow."""
        self._post(post, [Parcel(self._clock, self.app.entries, ending=ending)] * self.partitions)

    def _keep(self, outputs: Sequence[Emitted]) -> None:
        for emitted in outputs:
            self._scouted[emitted.stream].append(emitted)

    def _post(self, post: Post, parcels: Sequence[Parcel]) -> None:
        post(self.stretches, list(map(pack, parcels)))
        self.stretches += 1

    def _witness(self, post: Post, move: str, arguments: Sequence[Any]) -> None:
        if move == "play":
            stretch = _Stretch(
                self._roles, arguments[0], self._scouted, self.app.entries, self._clock, self.needs_clock
            )
            owners = stretch.owners(self.partitions)
            self._post(post, [stretch.parcel(owners == number) for number in range(self.partitions)])
            self._scouted.clear()
        self._clock = self.app.now


class _Stretch:
    """A batch that the scout has played. Entries are counted from its start."""

    def __init__(
        self, roles: Roles, batch: Batch, scouted: Mapping[str, list[Emitted]], read: int, clock: int, timed: bool
    ) -> None:
        self._roles, self._batch, self._scouted, self._read, self._start = roles, batch, scouted, read, clock
        self._first = read - len(batch) + 1
        self._sources = np.zeros(len(batch), np.int64) if batch.sources is None else batch.sources
        self._places = {name: np.flatnonzero(self._sources == number) for number, name in enumerate(batch.rows)}
        times = np.full(len(batch), clock) if batch.times is None else np.maximum(batch.times, clock)
        self._times = np.maximum.accumulate(times - times % (roles.plan.tick or 1))
        # A timer fires while the entry that moves the clock is read, so every partition must hear of that entry.
        self._beats = np.diff(self._times, prepend=clock) > 0 if timed else np.zeros(len(batch), bool)
        self._beats[-1] = True
        self._progress = {name: self._reports(name) for name in roles.watchers if progress_of(name) in scouted}

    def _output(self, name: str) -> tuple[pa.RecordBatch, Integers, Integers]:
        """The rows of one of the scout's outputs, their entries, and their order."""
        parts = self._scouted[name]
        entries = np.concatenate([each.entries for each in parts]) - self._first
        order = np.concatenate([each.order for each in parts])
        return pa.concat_batches([each.record_batch() for each in parts]), entries, order

    def _reports(self, name: str) -> tuple[Any, ...]:
        """A watcher's progress, and which of it can close a window, and so must reach every partition at once."""
        rows, entries, order = self._output(progress_of(name))
        urgent = np.zeros(len(rows), bool)
        urgent[[0, -1]] = True
        for field, (offset, step) in self._roles.watchers[name].grids.items():
            urgent[1:] |= np.diff((np.asarray(rows.column(field)) - offset) // step) != 0
        return rows, entries, order, urgent

    def owners(self, partitions: int) -> Integers:
        """Of each entry. One that has no row, or whose key cannot be computed, goes to the first partition."""
        owners = np.zeros(len(self._batch), np.int64)
        for name, places in self._places.items():
            if keys_of(name) in self._scouted:
                keys, entries, _ = self._output(keys_of(name))
                types = list(self._roles.scout.outputs[keys_of(name)].schema.values())
                owners[entries] = partitions_of(keys.columns, types, partitions)
            elif not (self._roles.partitioning.of_input(name) or self._roles.plan.inputs[name].relation):
                owners[places] = (places + self._first) // _RUN % partitions
        return owners

    def parcel(self, own: Any) -> Parcel:
        batch, mine = self._batch, np.flatnonzero(own)
        picks = {name: np.flatnonzero(own[places]) for name, places in self._places.items()}
        rows = {name: taken(batch.rows[name], picked) for name, picked in picks.items()}
        heard = np.flatnonzero(own | self._beats)
        entries, ranks = [heard], [np.full(len(heard), -1)]
        sources = [np.where(own[heard], self._sources[heard], NO_SOURCE)]
        for name, (reports, at, order, urgent) in self._progress.items():
            told, latest = urgent.copy(), at.searchsorted(mine) - 1
            told[latest[latest >= 0]] = True  # what held as each of its rows arrived
            picked = np.flatnonzero(told if self._roles.watchers[name].needs_own else told & ~own[at])
            sources.append(np.full(len(picked), len(rows)))
            rows[progress_of(name)] = taken(reports, picked)
            entries.append(at[picked])
            ranks.append(order[picked])
        turns = np.lexsort((np.concatenate(ranks), np.concatenate(entries)))
        places = np.concatenate(entries)[turns]
        share = Batch(
            rows,
            np.concatenate(sources)[turns],
            self._times[places],
            {name: signs[picks[name]] for name, signs in batch.signs.items()},
            {int(places.searchsorted(entry)): why for entry, why in batch.refused.items() if own[entry]},
        )
        return Parcel.of(self._start, self._read, share, places + self._first)
