"""Runs the command on a cluster whose partitions are hosted here, by the same functions that Spark calls."""

import shutil
from functools import partial
from types import SimpleNamespace

import pandas
import pyarrow as pa
import pyarrow.compute as compute
import pyarrow.parquet as parquet

from headrace.hosts.cluster import batch, streaming
from headrace.hosts.cluster.crates import SCHEMA


def _host_each_partition(parcels, replies, host):
    shutil.rmtree(replies, ignore_errors=True)
    replies.mkdir()
    table = parquet.read_table(parcels)
    for number in table["partition"].unique().to_pylist():
        share = table.filter(compute.field("partition") == number)
        parquet.write_table(host(number, share), replies / f"part-{number}.parquet")


def _run_job(_spark, job, _partitions, parcels, replies):
    _host_each_partition(
        parcels, replies, lambda _, share: pa.table(pa.concat_batches(list(batch.host(job, share.to_batches()))))
    )


def _run_query(_spark, job, parcels, replies, checkpoint):
    def host(number, share):
        saved = checkpoint / str(number)
        state = SimpleNamespace(exists=saved.exists(), update=lambda row: saved.write_bytes(row[0]))
        state.get = (saved.read_bytes(),) if state.exists else None
        frames = list(streaming.host(job, (number,), [share.to_pandas()[::-1]], state))
        return pa.Table.from_pandas(pandas.concat(frames), SCHEMA, preserve_index=False)

    checkpoint.mkdir(exist_ok=True)
    for file in parcels.iterdir():
        if not (done := checkpoint / file.name).exists():
            _host_each_partition(file, replies, host)
            done.touch()


def without_spark(monkeypatch):
    monkeypatch.setattr(batch, "run_job", _run_job)
    monkeypatch.setattr(streaming, "run_query", _run_query)
    monkeypatch.setattr("headrace.cli.cluster.missing", partial(str))
