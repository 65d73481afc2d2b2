"""Parcels and replies in Parquet files, which is how Spark is given them and gives them back."""

import heapq
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import groupby, zip_longest
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as parquet

from headrace.hosts.cluster.routing import Post
from headrace.values.files import replacing
from headrace.values.problems import HeadraceError

SCHEMA = pa.schema({"stretch": pa.int64(), "partition": pa.int32(), "content": pa.binary()})
SPARK_SCHEMA = "stretch long, partition int, content binary"


@contextmanager
def posting(path: Path) -> Iterator[Post]:
    """The file appears only once it is whole."""
    with replacing(path) as draft, parquet.ParquetWriter(draft, SCHEMA, use_dictionary=False) as writer:

        def post(stretch: int, parcels: Sequence[bytes]) -> None:
            writer.write_batch(pa.record_batch([[stretch] * len(parcels), range(len(parcels)), parcels], schema=SCHEMA))

        yield post


def replies_in(folder: Path, stretches: range, partitions: int) -> Iterator[list[bytes]]:
    """Each of the folder's files is in the order of the stretches."""
    rows = heapq.merge(*map(_rows, sorted(folder.glob("part-*.parquet"))), key=lambda row: row[0])
    found = ((stretch, sorted(group)) for stretch, group in groupby(rows, lambda row: row[0]))
    for wanted, (stretch, group) in ((w, f or (None, [])) for w, f in zip_longest(stretches, found)):
        if stretch != wanted or [row[1] for row in group] != list(range(partitions)):
            raise HeadraceError(f"{folder}: results are missing; every machine of the cluster must share this folder")
        yield [row[2] for row in group]


def _rows(path: Path) -> Iterator[tuple[int, int, bytes]]:
    with parquet.ParquetFile(path, buffer_size=2**20) as file:
        for rows in file.iter_batches(8):
            yield from zip(*(column.to_pylist() for column in rows.columns), strict=True)
