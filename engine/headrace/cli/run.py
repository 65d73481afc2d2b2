"""`headrace run`."""

import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, nullcontext
from dataclasses import dataclass, replace
from pathlib import Path

from headrace.cli.deciding import deciding
from headrace.cli.feeds import chosen_feeds, pairs, with_brokers, with_settings
from headrace.cli.loading import checked_plan
from headrace.cli.messages import DONE, INTERRUPTED, ROWS_REJECTED, say
from headrace.cli.printing import Printer
from headrace.cli.progress import ProgressLine
from headrace.connectors.streams import STANDARD
from headrace.connectors.writers import refuse_overwriting
from headrace.flow.feeds import Feed
from headrace.flow.file import feeds_path
from headrace.hosts.brokers.bindings import broker_feeds
from headrace.hosts.brokers.driver import BrokerDriver
from headrace.hosts.driving import Driver
from headrace.hosts.durable.keeping import Home, Keeping
from headrace.hosts.feeds import open_feed
from headrace.hosts.playing import Pace, Player
from headrace.hosts.recording import REJECTIONS, Recorder, rejection_rows
from headrace.hosts.running import run_to_end
from headrace.hosts.tracks import Track
from headrace.runtime.batches import Emitted, Rejection, rejected_summary
from headrace.runtime.tiers import Engine
from headrace.values.problems import HeadraceError, within
from headrace.values.times import parse_timestamp
from headrace.values.wires import Wire
lazy from headrace.hosts.events import open_events

REJECTIONS_SHOWN, _REJECTIONS_HELD = 5, 4096


@dataclass(frozen=True)
class Request:
    app: Path
    inputs: Sequence[str]
    events: Path | None
    outputs: Sequence[str]
    format: str
    time_fields: Sequence[str]
    start: str
    tick: str
    keep_open: bool
    errors: Path | None
    engine: Engine
    settings: Sequence[str]
    rate: float
    speed: float
    keeping: Keeping

    @property
    def start_time(self) -> int | None:
        with within(file="--start"):
            return parse_timestamp(self.start) if self.start else None


def run_app(request: Request, kind: Callable[[Request, ExitStack], Run] | None = None) -> int:
    """It gives the exit status."""
    with ExitStack() as cleanup:
        return (kind or Run)(request, cleanup).play()


class Run:
    def __init__(self, request: Request, cleanup: ExitStack) -> None:
        self._request, self._cleanup = request, cleanup
        self._plan = plan = checked_plan(request.app, request.tick, request.settings, others_allowed=True)
        with_settings("", Feed(), request.settings, plan)  # to refuse a misspelt one even where no feed plays
        redirected = [name for name, file in pairs("--output", request.outputs, "output", plan.outputs) if file != "-"]
        replaced = plan.inputs if request.inputs or request.events else ()
        self._plan = plan = with_brokers(plan, request.settings, [*redirected, *replaced])
        self._listens = bool(broker_feeds(plan).keys() & plan.inputs.keys())
        self._time_fields = dict(pairs("--time-field", request.time_fields, "input", plan.inputs))
        chosen = chosen_feeds(plan, request.inputs, saved_too=not request.events)
        self._feeds = [(name, self._adjusted(name, feed)) for name, feed in chosen]
        if plan.inputs and not (self._feeds or request.events or self._listens):
            example = f"--input {next(iter(plan.inputs))}=FILE"
            raise HeadraceError(f"{request.app}: nothing to play: it has no saved feeds, so give {example} or --events")
        self._rejected = 0
        self._held: list[Rejection] = []
        self._open_outputs()

    def _adjusted(self, name: str, feed: Feed) -> Feed:
        feed = with_settings(name, feed, self._request.settings, self._plan)
        return replace(feed, time_column=self._time_fields.get(name, feed.time_column))

    def _open_outputs(self) -> None:
        request, wires = self._request, self._plan.outputs
        named = [(name, Path(file).expanduser()) for name, file in pairs("--output", request.outputs, "output", wires)]
        files = [(name, path) for name, path in named if path != STANDARD]
        read = [Path(feed.file) for _, feed in self._feeds if feed.file] + ([request.events] if request.events else [])
        if read.count(STANDARD) > 1:
            raise HeadraceError("only one input can be standard input")
        written = [path for _, path in files] + ([request.errors] if request.errors else [])
        refuse_overwriting(written, [request.app, feeds_path(request.app), *read])
        if written and self._listens and (request.keeping.state or Home(self._plan).state_folder()):
            raise HeadraceError(
                "a run that reads a broker and keeps state cannot write files, which a crash would lose; "
                "use a table, a broker or standard output"
            )
        elsewhere = dict(files).keys() | broker_feeds(self._plan).keys()
        printed = {name for name, path in named if path == STANDARD} or wires.keys() - elsewhere
        self._printer = Printer({name: wire for name, wire in wires.items() if name in printed}, request.format)
        self._cleanup.callback(self._printer.close)
        self._recorders = [(name, self._recorder(path, wires[name], request.format)) for name, path in files]
        self._errors = request.errors and self._recorder(request.errors, REJECTIONS, "jsonl")

    def _recorder(self, path: Path, wire: Wire, default_format: str) -> Recorder:
        recorder = Recorder(path, wire, default_format=default_format)
        self._cleanup.callback(recorder.discard)
        return recorder

    def _driver(self) -> BrokerDriver:
        request, printed = self._request, len(self._printer.outputs)
        return BrokerDriver(
            self._plan,
            self._on_output,
            self._on_reject,
            keeping=request.keeping,
            virtual=None if self._listens and not self._feeds else True,
            start=request.start_time,
            time_fields=self._time_fields,
            on_notice=self._notice,
            engine=request.engine,
            stamps=printed > (0 if request.format == "jsonl" else 1),
        )

    def _tracks(self, driver: Driver) -> Iterator[Track]:
        for name, feed in self._feeds:
            yield open_feed(name, driver.inputs[name], feed, Path(), driver.needs_clock)
        if self._request.events:
            yield open_events(self._request.events, driver)

    def play(self) -> int:
        with deciding(self._plan, self._request.keeping):
            driver, tracks = self._cleanup.enter_context(self._driver()), []
        driver.before_commit.append(self._printer.flush)
        for track in self._tracks(driver):
            self._cleanup.callback(track.close)
            tracks.append(track)
        player = Player(tracks, Pace(self._request.rate, self._request.speed))
        if self._request.speed and not player.timed:
            raise HeadraceError("--speed needs an input with times; name a column with --time-field, or use --rate")
        shares_terminal = bool(self._printer.outputs) and sys.stdout.isatty()
        progress = ProgressLine(player, sys.stderr.isatty() and not shares_terminal)
        endless = self._listens or any(track.endless for track in tracks)
        with closing(progress), _interrupt_ends_input(endless) as interrupted:
            driver.on_stall = lambda _: driver.hurry() if interrupted.is_set() else None
            if self._files():  # Ctrl+C also ends the rest of a pipeline, which must not cost them
                self._printer.may_lose_reader = interrupted.is_set

            def carry_on() -> bool:
                self._printer.flush() if self._listens else progress.update()
                return not interrupted.is_set()

            # A file is kept only once it is whole, so the state may not move on before then.
            with driver.together() if driver.durable and self._files() else nullcontext():
                run_to_end(driver, player, self._request.keep_open, carry_on)
                driver.flush()
                self._keep_outputs()
        status = self._summed_up()
        return INTERRUPTED if interrupted.is_set() else status

    def _summed_up(self) -> int:
        if self._rejected > REJECTIONS_SHOWN:
            rest = f"they are all in {self._errors.path}" if self._errors else "--errors FILE keeps them all"
            say(f"and {self._rejected - REJECTIONS_SHOWN:,} more; {rest}")
        if self._rejected:
            say(rejected_summary(self._rejected))
        return ROWS_REJECTED if self._rejected else DONE

    def _files(self) -> list[Recorder]:
        return [recorder for _, recorder in self._recorders] + ([self._errors] if self._errors else [])

    def _keep_outputs(self) -> None:
        self._printer.complete()
        self._write_rejections()
        recorders = self._files()
        for recorder in recorders:
            recorder.complete()
        for recorder in recorders:
            recorder.keep()

    def _notice(self, notice: str) -> None:
        self._printer.flush()
        say(f"note: {notice}")

    def _on_output(self, outputs: Sequence[Emitted]) -> None:
        self._printer.write(outputs)
        for emitted in outputs:
            for name, recorder in self._recorders:
                if name == emitted.stream:
                    recorder.write(emitted)

    def _on_reject(self, rejection: Rejection) -> None:
        self._rejected += 1
        if self._rejected <= REJECTIONS_SHOWN:
            say(rejection)
        if self._errors:
            self._held.append(rejection)
            if len(self._held) == _REJECTIONS_HELD:
                self._write_rejections()

    def _write_rejections(self) -> None:
        if self._errors and self._held:
            self._errors.write_rows(rejection_rows(self._held))
        self._held = []


@contextmanager
def _interrupt_ends_input(endless: bool) -> Iterator[threading.Event]:
    """Ctrl+C is how an endless feed ends, so what it wrote is kept. A second one stops at once."""
    interrupted = threading.Event()
    if not endless or threading.current_thread() is not threading.main_thread():
        yield interrupted
        return

    def note(*_: object) -> None:
        interrupted.set()
        signal.signal(signal.SIGINT, usual)

    usual = signal.signal(signal.SIGINT, note)
    try:
        yield interrupted
    finally:
        signal.signal(signal.SIGINT, usual)
