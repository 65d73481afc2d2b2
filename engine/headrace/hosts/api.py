"""`headrace.load`, `headrace.run` and `headrace.start`."""

import os
import warnings
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any

import pyarrow as pa

from headrace.flow.checking import check_flow
from headrace.flow.feeds import Feed
from headrace.flow.graph import Flow
from headrace.flow.plan import Plan
from headrace.hosts.driving import Driver
from headrace.hosts.durable.driver import DurableDriver
from headrace.hosts.durable.keeping import Keeping
from headrace.hosts.feeds import folder_of, open_feed, open_table
from headrace.hosts.live import LiveApp, Moment, read_argument
from headrace.hosts.playing import Player
from headrace.hosts.recording import signed_rows, signed_schema
from headrace.hosts.running import run_to_end
from headrace.hosts.tracks import Track
from headrace.languages import load_app
from headrace.runtime.batches import Emitted, Rejection, RowsRejected
from headrace.runtime.tiers import Engine
from headrace.values.arrays import arrow_schema
from headrace.values.problems import HeadraceError

App = Flow | str | os.PathLike[str]
_REJECTIONS_KEPT = 1000


class Notice(UserWarning):
    """Something worth knowing about a flow or a run, which does not stop it."""


def _warn(notice: object) -> None:
    warnings.warn(str(notice), Notice, skip_file_prefixes=(str(Path(__file__).parents[1]) + os.sep,))


def load(path: str | os.PathLike[str], parameters: Mapping[str, object] | None = None) -> Flow:
    """Read and check an app of any language. Raises `FlowError`."""
    flow = load_app(Path(path).absolute(), _warn)
    flow = flow.with_parameters({name: str(value) for name, value in (parameters or {}).items()})
    for warning in check_flow(flow).runnable().problems:
        _warn(warning)
    return flow


def _plan(flow: App) -> Plan:
    return check_flow(flow if isinstance(flow, Flow) else load(flow)).runnable()


def run(
    flow: App,
    inputs: Mapping[str, Any] | None = None,
    *,
    engine: Engine = "auto",
    time_fields: Mapping[str, str] | None = None,
    clock: Moment | None = None,
    keep_open: bool = False,
    on_error: Callable[[Rejection], None] | None = None,
    state: str | os.PathLike[str] | None = None,
    fresh: bool = False,
    allow_outside: bool = False,
) -> dict[str, pa.Table]:
    """Take tables through a flow, and give a table for each output. With no `inputs`, play its saved feeds.

    Rejected rows go to `on_error`, or else raise `RowsRejected` at the end, with the results attached.
    """
    plan = _plan(flow)
    batches: dict[str, list[pa.RecordBatch]] = {name: [] for name in plan.outputs}
    rejections: list[Rejection] = []
    rejected = 0

    def collect(outputs: Sequence[Emitted]) -> None:
        for emitted in outputs:
            batches[emitted.stream].append(signed_rows(emitted))

    def keep(rejection: Rejection) -> None:
        nonlocal rejected
        if (rejected := rejected + 1) <= _REJECTIONS_KEPT:
            rejections.append(rejection)

    start_time = read_argument("clock", clock)
    options: dict[str, Any] = {"time_fields": time_fields, "on_notice": _warn, "engine": engine, "stamps": False}
    options["keeping"] = Keeping(Path(state) if state else None, fresh, allow_outside)
    with (
        DurableDriver(plan, collect, on_error or keep, virtual=True, start=start_time, **options) as driver,
        driver.together() if driver.durable and plan.outputs else nullcontext(),  # a crash would lose the results
        ExitStack() as files,
    ):
        saved = {name: feed for name, feed in plan.flow.feeds.items() if name in plan.inputs}
        tracks = _tracks(driver, saved if inputs is None else inputs, time_fields or {}, files)
        run_to_end(driver, Player(tracks), keep_open)
    schemas = {name: arrow_schema(signed_schema(wire)) for name, wire in plan.outputs.items()}
    results = {name: pa.Table.from_batches(batches[name], schema) for name, schema in schemas.items()}
    if rejected:
        raise RowsRejected(rejections, rejected, results)
    return results


def _tracks(driver: Driver, inputs: Mapping[str, Any], time_fields: Mapping[str, str], files: ExitStack) -> list[Track]:
    if not isinstance(inputs, Mapping):
        raise HeadraceError(f"give the inputs by name, as in {{{next(iter(driver.inputs), 'In')!r}: table}}")
    tracks = []
    for name, data in inputs.items():
        declared = driver.inputs[driver.check_input(name)]
        feed = Feed(file=str(Path(data).absolute())) if isinstance(data, str | os.PathLike) else data
        settings = feed if isinstance(feed, Feed) else Feed()
        settings = replace(settings, time_column=time_fields.get(name, settings.time_column))
        if isinstance(feed, Feed):
            tracks.append(open_feed(name, declared, settings, folder_of(driver.plan.flow), driver.needs_clock))
        else:
            tracks.append(open_table(name, declared, data, settings, driver.needs_clock))
        files.callback(tracks[-1].close)
        if tracks[-1].endless:
            raise HeadraceError(f"the feed of {name} never ends, so there would be no tables to give")
    return tracks


def start(
    flow: App,
    *,
    clock: Moment | None = None,
    engine: Engine = "auto",
    time_fields: Mapping[str, str] | None = None,
    on_error: Callable[[Rejection], None] | None = None,
    state: str | os.PathLike[str] | None = None,
    fresh: bool = False,
    allow_outside: bool = False,
) -> LiveApp:
    """The clock is the wall's, unless `clock` gives a time to start a virtual one at, or an input has a time field.

    A rejected row goes to `on_error`, or else raises `RowsRejected`. Either way, the application goes on.
    """
    keeping = Keeping(Path(state) if state else None, fresh, allow_outside)
    return LiveApp(_plan(flow), read_argument("clock", clock), time_fields, engine, on_error, _warn, keeping)
