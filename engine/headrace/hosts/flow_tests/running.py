"""Runs a test. Like any replay, it writes to no table, file or broker."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import repeat
from pathlib import Path
from typing import Any

from headrace.flow.checking import check_flow
from headrace.flow.file import SUFFIX, parse_flow
from headrace.flow.graph import Flow
from headrace.flow.plan import Plan
from headrace.hosts.driving import Driver
from headrace.hosts.events import events_batch
from headrace.hosts.flow_tests.cases import Case, load_case
from headrace.hosts.flow_tests.comparing import Actual, Comparison
from headrace.hosts.inspection.rerunning import read_references
from headrace.languages import language_of, load_app
from headrace.runtime.batches import Emitted, Rejection
from headrace.runtime.tiers import Engine
from headrace.values.cells import read_value
from headrace.values.problems import FlowError, HeadraceError, plural, unknown, within
from headrace.values.times import to_seconds
from headrace.values.types import INTERVAL, TIMESTAMP
from headrace.values.wires import PLUS

_REJECTIONS_SHOWN = 3


@dataclass(frozen=True)
class Verdict:
    path: Path
    failures: Sequence[str] = ()  # the lines of a difference
    error: str = ""  # why it could not be run
    seconds: float = 0.0

    @property
    def passed(self) -> bool:
        return not (self.failures or self.error)

    @property
    def report(self) -> str:
        return self.error or "\n".join(self.failures)


@dataclass
class Outcome:
    rows: Mapping[str, list[Actual]] = field(default_factory=lambda: defaultdict(list))
    rejections: list[Rejection] = field(default_factory=list)

    def add(self, outputs: Sequence[Emitted]) -> None:
        for each in outputs:
            signs = map(int, each.signs) if each.wire.relation else repeat(PLUS)
            self.rows[each.stream].extend(
                map(Actual, map(int, each.entries), map(int, each.times), signs, each.raw_rows())
            )


def run_test(path: Path, engine: Engine = "auto", pause: Callable[[], None] = lambda: None) -> Verdict:
    began = time.perf_counter()
    try:
        verdict = Verdict(path, failures_of(load_case(path), path, engine, pause=pause))
    except HeadraceError as error:
        verdict = Verdict(path, error=str(error))
    return replace(verdict, seconds=time.perf_counter() - began)


def flow_of(case: Case, path: Path) -> Flow:
    if case.names_a_file:
        return load_app(path.parent / case.app.strip())
    place = str(path.with_name(f"{path.name.split('.')[0]}{case.suffix}"))  # where its own paths start
    if case.suffix == SUFFIX:
        return parse_flow(case.app, place)
    return replace(language_of(case.suffix).translate(case.app, place).runnable(), file=place)


def failures_of(
    case: Case,
    path: Path,
    engine: Engine = "auto",
    *,
    exact_types: bool = False,
    pause: Callable[[], None] = lambda: None,
) -> list[str]:
    """Raises `HeadraceError` if it cannot be run."""
    if case.names_a_file and not (path.parent / case.app.strip()).is_file():
        raise HeadraceError(f"{path}: its app, {case.app.strip()}, is not there")
    try:
        plan = check_flow(flow_of(case, path)).runnable()
    except FlowError as error:
        if case.rejects is None and case.names_a_file:
            raise
        if case.rejects is None:
            raise FlowError(*(replace(problem, file=f"{path}, within `app`") for problem in error.problems)) from None
        said = "\n".join(str(replace(problem, file="")) for problem in error.problems)
        return [] if case.rejects in said else [f"the app was refused, but not for `{case.rejects}`:", said]
    if case.rejects is not None:
        return [f"the app was accepted, and should have been refused for `{case.rejects}`"]
    with within(file=str(path)):
        return list(_differences(case, plan, play(case, plan, engine, pause), exact_types))


def play(case: Case, plan: Plan, engine: Engine = "auto", pause: Callable[[], None] = lambda: None) -> Outcome:
    outcome, references = Outcome(), read_references(plan)
    with Driver(plan, outcome.add, outcome.rejections.append, virtual=True, engine=engine) as driver:
        driver.app.program.replaying = True
        if (start := read_value(case.start, TIMESTAMP)) is not None:
            driver.advance_to(start)
        for reference in references:
            driver.app.load(reference)
        done = 0
        for events in _runs(case.events, driver):
            pause()
            driver.play(events_batch(driver, events, lambda n, done=done: f"event {done + n + 1}"), strict=True)  # type: ignore[misc]
            done += len(events)
        driver.finish(keep_open=not case.ends)
    return outcome


def _runs(events: Sequence[Any], driver: Driver) -> Iterator[list[Any]]:
    """An `advance` counts from where the events before it have left the clock."""
    run: list[Any] = []
    for event in events:
        advances = isinstance(event, dict) and event.keys() == {"advance"}
        if run and (advances or len(run) == 1024):
            yield run
            run = []
        if advances and not driver.app.started:
            driver.advance_to(0)
        run.append({"at": to_seconds(driver.now + _amount(event["advance"]))} if advances else event)
    yield run


def _amount(given: Any) -> int:
    amount: int | None = read_value(given, INTERVAL)
    if amount is None:
        raise ValueError("`advance` needs an amount of time")
    return amount


def _differences(case: Case, plan: Plan, outcome: Outcome, exact_types: bool) -> Iterator[str]:
    outputs = plan.outputs
    for name, expected in ((name, rows or []) for name, rows in case.expect.items()):
        if name not in outputs:
            yield unknown("output", name, outputs)
            continue
        comparison = Comparison(outputs[name], case.tolerance, exact_types)
        net = case.suffix == ".cql" and all(read_value(row.at, TIMESTAMP) is not None for row in expected)
        if lines := (comparison.as_net_changes if net else comparison.in_order)(expected, outcome.rows[name]):
            yield f"{name} ({', '.join(outputs[name].schema)}):"
            yield from (f"  {line}" for line in lines)
    if len(outcome.rejections) != case.rejected_rows:
        yield f"expected {plural(case.rejected_rows, 'rejected row')}, got {len(outcome.rejections):,}"
        yield from (f"  {rejection}" for rejection in outcome.rejections[:_REJECTIONS_SHOWN])
