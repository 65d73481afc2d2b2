"""The partitions' replies, put back in the order of the input."""

from collections import Counter
from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa

from headrace.connectors.vectors import taken
from headrace.flow.plan import Plan
from headrace.hosts.cluster.parcels import Reply, unpack
from headrace.hosts.merging import Merge
from headrace.hosts.tracks import Track
from headrace.runtime.batches import Batch, Emitted, Rejection
from headrace.values.problems import HeadraceError, plural

_READ_AT_ONCE = 2**15


@dataclass(frozen=True)
class Listeners:
    on_output: Callable[[Sequence[Emitted]], None]
    on_reject: Callable[[Rejection], None]
    on_notice: Callable[[str], None]
    described: int | None = None  # how many rejections need their origin and row, if not all


def gather(
    plan: Plan, stretches: Iterable[Sequence[bytes]], tracks: Callable[[], Sequence[Track]], read: int, to: Listeners
) -> None:
    """Each stretch has a reply from each partition. `tracks` opens the input again; `read` entries came before it."""
    rejected = 0
    with closing(_Origins(plan, tracks, read)) as origins:
        for stretch in stretches:
            replies = [unpack(each, type=Reply) for each in stretch]
            if outputs := _merged([reply.emitted(plan.outputs) for reply in replies]):
                to.on_output(outputs)
            refused = {entry for reply in replies for entry in reply.refused}
            for fields in sorted((each for reply in replies for each in reply.rejections), key=lambda each: each[2]):
                rejection, rejected = Rejection(*fields), rejected + 1
                wanted = not rejection.origin and (to.described is None or rejected <= to.described)
                to.on_reject(origins.described(rejection, rejection.entry in refused) if wanted else rejection)
            for node, count in Counter(node for reply in replies for node in reply.unfinished).items():
                to.on_notice(f"at the end of input, {node} still holds tuples in {plural(count, 'partition')}")


def _merged(partitions: Sequence[Sequence[Emitted]]) -> list[Emitted]:
    """By entry and by the clock. Rows that come out together keep the order of their own partition."""
    parts = [(number, each) for number, outputs in enumerate(partitions) for each in outputs]
    if not parts:
        return []
    names = list(dict.fromkeys(each.stream for _, each in parts))

    def column(of: Callable[[int, Emitted], Any]) -> Any:
        return np.concatenate([np.broadcast_to(of(number, each), each.count) for number, each in parts])

    entries, times = column(lambda _, each: each.entries), column(lambda _, each: each.times)
    turns = np.lexsort((column(lambda _, each: each.order), column(lambda number, _: number), times, entries))
    ranks, streams = np.argsort(turns), column(lambda _, each: names.index(each.stream))
    outputs = []
    for number, name in enumerate(names):
        shares, places = [each for _, each in parts if each.stream == name], np.flatnonzero(streams == number)
        order, wire = np.argsort(ranks[places]), shares[0].wire
        rows = taken(pa.concat_batches([each.record_batch() for each in shares]), order)
        signs: Any = np.concatenate([each.signs for each in shares])[order] if wire.relation else ()
        stamps: Any = (each[places[order]] for each in (entries, times, ranks))
        outputs.append(Emitted(name, wire, len(rows), rows.columns, signs, *stamps))
    return outputs


class _Origins:
    """Where an entry came from. Reading the input again, if a row is rejected, costs less than sending every line."""

    def __init__(self, plan: Plan, tracks: Callable[[], Sequence[Track]], read: int) -> None:
        self._plan, self._batches = plan, self._reread(tracks)
        self._batch, self._before = Batch({}), read

    def close(self) -> None:
        self._batches.close()

    def _reread(self, tracks: Callable[[], Sequence[Track]]) -> Generator[Batch]:
        try:
            with closing(Merge(tracks())) as merge:
                while cursors := merge.playing(None):
                    yield merge.take(cursors, _READ_AT_ONCE)
        except HeadraceError:  # a file has gone since; the rejection is still worth reporting
            return

    def described(self, rejection: Rejection, refused: bool) -> Rejection:
        """Ask in the order of the entries."""
        while (entry := rejection.entry - self._before - 1) >= len(self._batch):
            if (following := next(self._batches, None)) is None:
                return rejection
            self._batch, self._before = following, self._before + len(self._batch)
        if entry < 0:
            return rejection
        row = None if refused else self._batch.fields_at(entry, lambda name: self._plan.stages[name].outputs[0].schema)
        return replace(rejection, origin=self._batch.origin(entry), row=row)
