"""Looking into a wire, or back to an earlier moment. Both replay the history, and cost the running flow nothing."""

import time
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from headrace.flow.graph import Source
from headrace.hosts.inspection.explaining import output_sources
from headrace.hosts.inspection.recording import Recording
from headrace.hosts.inspection.replaying import Replayer
from headrace.hosts.inspection.stepping import latest_on
from headrace.hosts.inspection.trace import Hop
from headrace.kernel.program import Status
from headrace.runtime.batches import Emitted
from headrace.values.problems import HeadraceError
from headrace.values.wires import RESET
from headrace_studio.running.results import Arrivals, Results
from headrace_studio.running.rows import OutputRow, part_of

ROWS_SHOWN = 100
_PEEKING_SHARE = 0.1  # of the window's time
_ENTRIES_REPLAYED = 200_000  # for the rows that came out before a moment


@dataclass(frozen=True)
class Past:
    recording: Recording  # as it then was
    counts: Mapping[tuple[str, int], int]
    statuses: Mapping[str, Status]
    now: int | None
    results: Results
    arrivals: Arrivals


def past_at(replayer: Replayer, recording: Recording, entry: int, to_come: Sequence[Hop] = ()) -> Past:
    """Just after an entry; or part of the way through it, before the rows `to_come`."""
    plan, results = recording.plan, Results()
    sources, whole = output_sources(plan), any(wire.relation for wire in plan.outputs.values())
    unsent = Counter(hop.source for hop in to_come if hop.sign != RESET)
    held: list[Emitted] = []  # the entry's own rows, the last of which may not have come yet

    def keep(outputs: Sequence[Emitted]) -> None:
        for rows in (each for each in outputs if each.stream in sources):
            held.append(rows) if to_come and rows.entries[-1] >= entry - 1 else results.add([rows])

    recording, since = recording.up_to(entry), 0 if whole else entry - _ENTRIES_REPLAYED
    moment = replayer.moment(recording, None, keep, results.reject, since)
    wanted = {name: sum(rows.count for rows in held if rows.stream == name) - unsent[s] for name, s in sources.items()}
    for rows in held:
        results.add([part_of(rows, slice(wanted[rows.stream]))] if wanted[rows.stream] > 0 else [])
        wanted[rows.stream] -= rows.count
    later = Counter((hop.source.node, hop.source.port) for hop in to_come)
    counts = {port: count - later[port] for port, count in moment.counts.items()}
    arrivals = results.take()
    if recording.checkpoint(since).after:  # the earliest rows were not replayed
        arrivals.counts.update(
            {name: counts[sources[name].node, sources[name].port] - n for name, n in arrivals.counts.items()}
        )
    statuses = replayer.moment(recording, entry - 1).statuses if to_come else moment.statuses
    return Past(recording, counts, statuses, moment.now, results, arrivals)


class Peeks:
    """For the window's thread."""

    def __init__(self) -> None:
        self._replayer: Replayer | None = None
        self._last: tuple[object, object] = None, None
        self._rows: list[OutputRow] = []
        self._rested = 0.0

    def latest(self, recording: Recording, source: Source, *, busy: bool) -> list[OutputRow]:
        """While the flow is `busy`, the dearer a look is, the longer the last one serves."""
        if busy and source == self._last[1] and time.monotonic() < self._rested:
            return self._rows
        if not self._replayer or self._replayer.plan is not recording.plan:
            self.close()
            self._replayer = Replayer(recording.plan)
        if (recording, source) != self._last:
            began = time.monotonic()
            try:
                hops = latest_on(self._replayer, recording, source, ROWS_SHOWN)
            except HeadraceError:  # the trace is too long, or outgrows the limit on memory
                hops = []
            self._last, self._rested = (recording, source), began + (time.monotonic() - began) / _PEEKING_SHARE
            self._rows = [OutputRow(h.link, str(source), h.time, h.sign, h.values, h.entry) for h in hops]
        return self._rows

    def close(self) -> None:
        if self._replayer:
            self._replayer.close()
