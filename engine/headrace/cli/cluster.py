"""`headrace run --cluster`."""

import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path

from headrace.cli.deciding import deciding
from headrace.cli.messages import INTERRUPTED
from headrace.cli.run import REJECTIONS_SHOWN, Request, Run, run_app
from headrace.connectors.streams import STANDARD
from headrace.connectors.writers import refuse_overwriting
from headrace.hosts.brokers.bindings import broker_feeds
from headrace.hosts.cluster.batch import run_batch
from headrace.hosts.cluster.folders import Watch, files_in
from headrace.hosts.cluster.gathering import Listeners
from headrace.hosts.cluster.member import Job
from headrace.hosts.cluster.parcels import Ending
from headrace.hosts.cluster.roles import Roles
from headrace.hosts.cluster.routing import Router
from headrace.hosts.cluster.session import missing, spark_session
from headrace.hosts.cluster.streaming import Arrival, Ends, Stream
from headrace.hosts.feeds import open_feed
from headrace.hosts.recording import Recorder
from headrace.hosts.tracks import Track
from headrace.values.files import unwritable
from headrace.values.problems import HeadraceError
from headrace.values.wires import Wire

_SECONDS_BETWEEN_LOOKS = 1
_END = "part-end"


@dataclass(frozen=True)
class Cluster:
    master: str
    partitions: int
    scratch: Path | None
    once: bool


def run_on_cluster(request: Request, cluster: Cluster) -> int:
    """It gives the exit status."""
    return run_app(request, partial(_StreamRun if request.keeping.state else _BatchRun, cluster))


class _BatchRun(Run):
    def __init__(self, cluster: Cluster, request: Request, cleanup: ExitStack) -> None:
        super().__init__(request, cleanup)
        self._cluster, self._roles = cluster, Roles(self._plan)
        self._refuse_what_is_live()
        if lack := missing():
            raise HeadraceError(lack)
        self._router = cleanup.enter_context(
            Router(
                self._roles,
                cluster.partitions,
                start=request.start_time,
                time_fields=self._time_fields,
                on_notice=self._notice,
            )
        )
        self._job = Job.of(self._roles.member, request.engine)
        self._ending: Ending = "keep open" if request.keep_open else "close"
        session = spark_session(cluster.master, request.app.name, cluster.partitions)
        self._spark = cache(lambda: cleanup.enter_context(session))

    def _refuse_what_is_live(self) -> None:
        request = self._request
        if request.rate or request.speed:
            raise HeadraceError("a cluster runs flat out: leave out --rate and --speed")
        if request.events == STANDARD:
            raise HeadraceError("a cluster cannot read standard input; name a file")
        for name in broker_feeds(self._plan):
            raise HeadraceError(
                f"{name} is bound to a broker, and a cluster takes only files: give --input or --output"
            )
        for name, feed in self._feeds:
            path = Path(feed.file)
            if feed.source != "file" or feed.loop or path == STANDARD or path.is_fifo() or path.is_char_device():
                raise HeadraceError(f"a cluster reads only files that end, and folders: give --input {name}=FILE")

    def _listeners(self) -> Listeners:
        return Listeners(self._on_output, self._on_reject, self._notice, None if self._errors else REJECTIONS_SHOWN)

    def play(self) -> int:
        self._feeds = [
            (name, replace(feed, file=str(file))) for name, feed in self._feeds for file in files_in(Path(feed.file))
        ]
        refuse_overwriting([each.path for each in self._files()], [Path(feed.file) for _, feed in self._feeds])
        run_batch(
            self._plan,
            self._job,
            self._router,
            lambda: self._opened(self._tracks(self._router)),
            self._ending,
            self._spark,
            self._cluster.scratch,
            self._listeners(),
        )
        self._keep_outputs()
        return self._summed_up()

    @staticmethod
    def _opened(tracks: Iterator[Track]) -> list[Track]:
        """All of them, or none."""
        with ExitStack() as cleanup:
            opened = [cleanup.enter_context(closing(track)) for track in tracks]
            cleanup.pop_all()
        return opened


class _StreamRun(_BatchRun):
    """Each output is a folder, with a file for each round."""

    def __init__(self, cluster: Cluster, request: Request, cleanup: ExitStack) -> None:
        self._folders: list[Path] = []
        self._part = ""
        super().__init__(cluster, request, cleanup)
        if request.events:
            raise HeadraceError("a cluster that keeps state takes --input STREAM=FOLDER, not --events")
        self._watch = Watch([(name, Path(feed.file)) for name, feed in self._feeds], self._notice)

    def _recorder(self, path: Path, wire: Wire, default_format: str) -> Recorder:
        if path not in self._folders:
            self._folders.append(path)
            if path.resolve() in (Path(feed.file).resolve() for _, feed in self._feeds):
                raise HeadraceError(f"{path}: will not be written, as it is also an input of this run")
            if path.is_file():
                raise HeadraceError(f"{path}: is a file, and a cluster that keeps state writes a folder of files")
        try:
            path.mkdir(exist_ok=True)
        except OSError as error:
            raise unwritable(path, error) from None
        suffix = "".join(path.suffixes[-2 if path.suffix == ".gz" else -1 :]) or f".{default_format}"
        return super()._recorder(path / f"{self._part or _END}{suffix}", wire, default_format)

    def _tracks_of(self, files: Sequence[Arrival]) -> list[Track]:
        feeds, inputs = dict(self._feeds), self._plan.inputs
        return self._opened(
            open_feed(name, inputs[name], replace(feeds[name], file=file), Path(), self._router.needs_clock)
            for name, file in files
            if name in feeds
        )

    @contextmanager
    def _delivery(self, round_: int | None) -> Iterator[Listeners]:
        for folder in self._folders:  # more input has come, and those windows are open again
            for stale in [*folder.glob(f"{_END}.*"), *folder.glob(".????????.part-*")]:
                stale.unlink()
        printer, lasting, self._part = self._printer, self._cleanup, f"part-{round_:08}" if round_ else _END
        with ExitStack() as self._cleanup:
            self._open_outputs()
            self._printer = printer  # so that a header is printed once
            yield self._listeners()
            self._keep_outputs()
        self._cleanup = lasting

    def play(self) -> int:
        for recorder in self._files():  # each round has its own
            recorder.discard()
        keeping, ends = self._request.keeping, Ends(self._tracks_of, self._delivery)
        assert keeping.state
        with deciding(self._plan, keeping):
            stream = Stream(self._plan, self._job, self._router, ends, self._spark, keeping.state, keeping.fresh)
        self._cleanup.callback(stream.close)
        for folder in self._folders if stream.is_new else ():
            if any(folder.glob("part-*")):
                raise HeadraceError(f"{folder}: holds the rows of another run; empty it, or name another folder")
        once = self._cluster.once or not self._watch.grows
        try:
            stream.complete()
            while (files := self._watch.arrivals(stream.sizes, settled=not once)) or not once:
                stream.play(files) if files else time.sleep(_SECONDS_BETWEEN_LOOKS)
        except KeyboardInterrupt:
            self._summed_up()
            return INTERRUPTED
        if self._ending == "close" or self._plan.tick:
            stream.play([], self._ending)
        self._printer.complete()
        return self._summed_up()
