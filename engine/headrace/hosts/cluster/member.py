"""One partition: an ordinary application, fed with parcels. It knows nothing of Spark."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from headrace.expressions.python import load_functions, loaded_files
from headrace.flow.checking import check_flow
from headrace.flow.graph import Flow
from headrace.hosts.cluster.parcels import Parcel, Reply, pack, unpack
from headrace.hosts.durable.encoding import decode_snapshot, encode_snapshot
from headrace.runtime.application import Application
from headrace.runtime.batches import Emitted, Rejection
from headrace.runtime.compilation import CompilerFailed
from headrace.runtime.tiers import WORTH_COMPILING, Engine
from headrace.values.files import read_document
from headrace.values.problems import HeadraceError


@dataclass(frozen=True)
class Job:
    """What every partition is given."""

    flow: Flow
    engine: Engine
    functions: Mapping[Path, str]  # the source of the user's own

    @staticmethod
    def of(flow: Flow, engine: Engine) -> Job:
        return Job(flow, engine, {path: read_document(path) for path in loaded_files()})


class Member:
    def __init__(self, job: Job, saved: bytes | None = None) -> None:
        for path, source in job.functions.items():
            load_functions(path, source)
        self._outputs: list[Emitted] = []
        self._rejections: list[Rejection] = []
        self._app = Application(check_flow(job.flow), self._outputs.extend, self._rejections.append, engine=job.engine)
        following, snapshot = unpack(saved) if saved else (0, None)
        self._next: int = following
        self._before_ending: bytes | None = None
        if snapshot is not None:
            self._app.restore(decode_snapshot(snapshot))

    def close(self) -> None:
        self._app.close()

    def saved(self) -> bytes:
        """Windows that the end of input has closed stay open in it."""
        app = self._app
        return self._before_ending or pack((self._next, encode_snapshot(app.snapshot()) if app.started else None))

    def take(self, stretch: int, content: bytes, *, to_be_saved: bool = False) -> bytes:
        """A parcel's reply."""
        if stretch != self._next:
            raise HeadraceError(f"a partition was given stretch {stretch} of the input, where {self._next} was next")
        parcel, app = unpack(content, type=Parcel), self._app
        self._next += 1
        if parcel.ending and to_be_saved:
            self._before_ending = self.saved()
        if parcel.read >= WORTH_COMPILING and app.tiers.may_move:  # by the whole input: a share may never get there
            with suppress(CompilerFailed):
                app.tiers.go_native()
        if not app.started:
            app.start(parcel.start)
        before, unfinished = app.entries, []
        if not parcel.ending:
            batch, entries = parcel.opened()
            app.play(batch)
        elif parcel.ending == "close":
            unfinished = list(app.finish())
        else:
            app.complete_tick()
        numbers = np.concatenate([[parcel.read], [] if parcel.ending else entries]).astype(np.int64)
        outputs = [replace(each, entries=numbers[np.asarray(each.entries) - before]) for each in self._outputs]
        rejections = [replace(each, entry=int(numbers[each.entry - before])) for each in self._rejections]
        self._outputs.clear()
        self._rejections.clear()
        return pack(Reply.of(outputs, rejections, [int(numbers[entry + 1]) for entry in parcel.refused], unfinished))
