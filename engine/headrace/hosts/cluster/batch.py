"""A run over finite input, as one Spark job."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory, gettempdir
from typing import Any

import pyarrow as pa

from headrace.flow.plan import Plan
from headrace.hosts.cluster.crates import SCHEMA, SPARK_SCHEMA, posting, replies_in
from headrace.hosts.cluster.gathering import Listeners, gather
from headrace.hosts.cluster.member import Job, Member
from headrace.hosts.cluster.parcels import Ending
from headrace.hosts.cluster.routing import Router
from headrace.hosts.tracks import Track
from headrace.values.files import unwritable


def run_batch(
    plan: Plan,
    job: Job,
    router: Router,
    tracks: Callable[[], Sequence[Track]],
    ending: Ending,
    spark: Callable[[], Any],
    scratch: Path | None,
    listeners: Listeners,
) -> None:
    """`spark` gives the session. It is asked only once the input has been read, so a bad file is refused quickly."""
    try:
        temporary = TemporaryDirectory(prefix="headrace-", dir=scratch)
    except OSError as error:
        raise unwritable(scratch or Path(gettempdir()), error) from None
    with temporary as name:
        parcels, replies = Path(name, "parcels.parquet").absolute(), Path(name, "replies").absolute()
        with posting(parcels) as post:
            router.route(tracks(), post)
            router.end(ending, post)
        run_job(spark, job, router.partitions, parcels, replies)
        gather(plan, replies_in(replies, range(router.stretches), router.partitions), tracks, 0, listeners)


def run_job(spark: Callable[[], Any], job: Job, partitions: int, parcels: Path, replies: Path) -> None:
    rows = spark().read.schema(SPARK_SCHEMA).parquet(f"file:{parcels}")
    rows = rows.repartitionById(partitions, "partition").sortWithinPartitions("stretch")
    rows.mapInArrow(partial(host, job), SPARK_SCHEMA).write.parquet(f"file:{replies}")


def host(job: Job, batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    """On an executor: the replies to one partition's parcels, which come in order."""
    with ExitStack() as cleanup:
        member = None
        for rows in batches:
            member = member or cleanup.enter_context(closing(Member(job)))
            replies = list(map(member.take, rows["stretch"].to_pylist(), rows["content"].to_pylist()))
            yield pa.record_batch([rows["stretch"], rows["partition"], replies], schema=SCHEMA)
