"""A run over growing folders, in rounds, each of which is one micro-batch of a Structured Streaming query.

A round is first written down, with the router's state after it. Then Spark is shown its parcels, and keeps the
partitions' snapshots in its own checkpoint. Last, its rows are delivered. Each step can be taken again after a crash.
"""

import shutil
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

lazy import pandas

from headrace.flow.building import build_program
from headrace.flow.plan import Plan
from headrace.hosts.cluster.crates import SPARK_SCHEMA, posting, replies_in
from headrace.hosts.cluster.gathering import Listeners, gather
from headrace.hosts.cluster.member import Job, Member
from headrace.hosts.cluster.parcels import Ending
from headrace.hosts.cluster.routing import Router
from headrace.hosts.durable.fit import misfits, outline
from headrace.hosts.durable.folder import StateFolder
from headrace.hosts.durable.keeping import STATE_FILES, NeedsFreshStart
from headrace.hosts.tracks import Track
from headrace.kernel.snapshots import describe_nodes

Arrival = tuple[str, str]  # an input, and the full path of a file


@dataclass(frozen=True)
class Ends:
    """Where a stream's rows come from and go to."""

    tracks: Callable[[Sequence[Arrival]], Sequence[Track]]
    delivery: Callable[[int | None], AbstractContextManager[Listeners]]  # for a round, or for the end of input


class Stream:
    def __init__(
        self, plan: Plan, job: Job, router: Router, ends: Ends, spark: Callable[[], Any], state: Path, fresh: bool
    ) -> None:
        self._plan, self._job, self._router, self._ends, self._spark = plan, job, router, ends, spark
        self._path = state.absolute() / "cluster"
        self._folder = StateFolder(self._path)
        try:
            self._record = self._recovered(state, fresh)
        except BaseException:
            self.close()
            raise
        self.sizes: dict[Arrival, int] = {(name, file): size for name, file, size in self._record["read"]}

    def close(self) -> None:
        self._folder.close()

    def _recovered(self, state: Path, fresh: bool) -> dict[str, Any]:
        shape = outline(self._plan, describe_nodes(build_program(self._plan)))
        if not fresh and (state / STATE_FILES[0]).exists() and not (self._path / STATE_FILES[0]).exists():
            raise NeedsFreshStart(f"{state} holds the state of a run on one machine, which a cluster cannot continue")
        record: dict[str, Any]
        if fresh or not (saved := self._folder.read()):
            record = {"round": 0, "delivered": True, "read": [], "router": self._router.saved(), "outline": shape}
            self._folder.write_checkpoint(record)
        else:
            record = saved[0]
            causes = misfits(record["outline"], shape, has_journal=not record["delivered"])
            if causes := causes + self._router.misfits(record["router"]):
                raise NeedsFreshStart(f"{state} does not fit this run: {'; '.join(causes)}")
            self._router.restore(record["router"])
        for name in () if record["round"] else ("parcels", "replies", "spark"):
            shutil.rmtree(self._path / name, ignore_errors=True)
        return record

    @property
    def is_new(self) -> bool:
        return not self._record["round"]

    def play(self, files: Sequence[Arrival], ending: Ending = "") -> None:
        """One round: some files, or else the end of input."""
        self.complete()
        router, sizes = self._router, {each: Path(each[1]).stat().st_size for each in files}
        before = {"round": self._record["round"] + 1, "entries": router.app.entries, "first": router.stretches}
        with posting(self._path / f"{before['round']}.parquet") as post:
            if ending:
                router.end(ending, post)
            else:
                router.route(self._ends.tracks(files), post)
        self.sizes |= sizes
        read = [(*each, size) for each, size in self.sizes.items()]
        self._write(**before, router=router.saved(), read=read, files=files, ending=ending, delivered=False)
        self.complete()

    def complete(self) -> None:
        """See the latest round through, if that has yet to be done."""
        if (record := self._record)["delivered"]:
            return
        parcels, name = self._path / "parcels", f"{record['round']}.parquet"
        parcels.mkdir(exist_ok=True)
        if (self._path / name).exists():
            (self._path / name).replace(parcels / name)
        replies: Iterable[list[bytes]] = ()
        if stretches := range(record["first"], self._router.stretches):
            run_query(self._spark, self._job, parcels, self._path / "replies", self._path / "spark")
            replies = replies_in(self._path / "replies", stretches, self._router.partitions)
        tracks = partial(self._ends.tracks, record["files"])
        with self._ends.delivery(None if record["ending"] else record["round"]) as listeners:
            gather(self._plan, replies, tracks, record["entries"], listeners)
        self._write(delivered=True)
        for old in parcels.iterdir() if stretches else ():
            if old.name != name:  # Spark looks at its last batch again when it restarts
                old.unlink()
        if not stretches:
            (parcels / name).unlink()

    def _write(self, **changes: Any) -> None:
        self._record = self._record | changes
        self._folder.write_checkpoint(self._record)


def run_query(spark: Callable[[], Any], job: Job, parcels: Path, replies: Path, checkpoint: Path) -> None:
    """Only one round is ever waiting, so the order in which Spark lists files does not matter."""

    def write(done: Any, _: int) -> None:
        done.sortWithinPartitions("stretch").write.parquet(f"file:{replies}", "overwrite")

    rows = spark().readStream.schema(SPARK_SCHEMA).parquet(f"file:{parcels}").groupBy("partition")
    rows = rows.applyInPandasWithState(partial(host, job), SPARK_SCHEMA, "saved binary", "append", "NoTimeout")
    writer = rows.writeStream.option("checkpointLocation", f"file:{checkpoint}").foreachBatch(write)
    writer.trigger(availableNow=True).start().awaitTermination()


def host(job: Job, key: tuple[int], frames: Iterable[Any], state: Any) -> Iterator[Any]:
    """On an executor: the replies to one partition's parcels of a round, which come in any order."""
    parcels = sorted(pair for frame in frames for pair in zip(frame["stretch"], frame["content"], strict=True))
    with closing(Member(job, bytes(state.get[0]) if state.exists else None)) as member:
        for stretch, parcel in parcels:
            reply = member.take(stretch, parcel, to_be_saved=True)
            yield pandas.DataFrame({"stretch": [stretch], "partition": [key[0]], "content": [reply]})
        state.update((member.saved(),))
