"""The history of a run, played again through an edited flow, or played again edited."""

from collections.abc import Callable, Sequence
from typing import Any

from headrace.flow.plan import Plan
from headrace.hosts.brokers.bindings import broker_feeds
from headrace.hosts.driving import Driver
from headrace.hosts.durable.keeping import table_nodes
from headrace.hosts.inspection.differences import Difference, differences
from headrace.hosts.inspection.history import History
from headrace.hosts.inspection.recording import Recording
from headrace.hosts.inspection.rerunning import read_references, rerun
from headrace.operators.table_input import TableInput
from headrace.runtime.batches import Emitted
from headrace.values.problems import HeadraceError
from headrace_studio.running.results import Arrivals, Results
from headrace_studio.running.rows import OutputRow, rows_of

type Rewrite = Callable[[Recording], Recording]
_SLICES = {"python": 2048, "native": 2**16}  # entries


def only_previews(plan: Plan) -> bool:
    """Whether a run of it must go on as it is: what it writes to tables or takes from brokers cannot be taken back."""
    return any(not isinstance(node, TableInput) for node in table_nodes(plan).values()) or bool(broker_feeds(plan))


class Rerun:
    """The window makes it, and the worker plays it. Unless it is a `preview`, it then takes the old run's place."""

    def __init__(self, old: Plan, plan: Plan, rewrite: Rewrite | None, notice: Callable[[str], None]) -> None:
        self.old, self.rewrite = old, rewrite
        self.preview = only_previews(old) or only_previews(plan)
        self.results = Results()
        self.deliver: Callable[[Sequence[Emitted]], None] = self._keep
        self.driver = Driver(plan, lambda rows: self.deliver(rows), self.results.reject, virtual=True)
        self.history = History(self.driver.app)
        self.differences: list[Difference] = []
        self.partial = False  # only the latest rows were compared
        self.ended = False
        self.failure = ""
        self._notice = notice

    @property
    def plan(self) -> Plan:
        return self.driver.plan

    def _keep(self, outputs: Sequence[Emitted]) -> None:
        shown = self.plan.outputs
        self.results.add([each for each in outputs if each.stream in shown])

    def play(self, recording: Recording, before: Arrivals, pause: Callable[[], object]) -> None:
        """`before` is what the old run gave. Raises `HeadraceError`."""
        recording, driver = self.rewrite(recording) if self.rewrite else recording, self.driver
        if recording.forgotten:
            raise HeadraceError("the history no longer goes back to the start")
        driver.app.program.replaying = True
        for batch in rerun(recording, driver, read_references(self.plan)):
            driver.app.tiers.note(0)
            for part in batch.cut(_SLICES[driver.app.tiers.current]):
                pause()
                driver.play(part)
        if recording.ended:
            driver.finish()
        driver.app.program.replaying, self.ended = False, recording.ended
        driver.on_notice = self._notice  # not before: what there was to say of the history has been said
        self._compare(before, self.results.so_far())

    def _compare(self, before: Arrivals, after: Arrivals) -> None:
        cut = [rows for side in (before, after) for rows in side.batches if rows.count < side.counts[rows.stream]]
        since: dict[str, Any] = {rows.stream: max(r.entries[0] for r in cut if r.stream == rows.stream) for rows in cut}

        def comparable(side: Arrivals) -> list[OutputRow]:
            return [row for rows in side.batches for row in rows_of(rows) if row.entry > since.get(row.stream, -1)]

        self.partial = bool(cut)
        self.differences = differences(comparable(before), comparable(after), self.old.outputs, self.plan.outputs)
