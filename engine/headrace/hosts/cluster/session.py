"""Starting and stopping Spark, and its faults in plain words."""

import logging
import os
import re
import shutil
import signal
import sys
import tempfile
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path
from typing import IO, Any

lazy from py4j.protocol import Py4JError
lazy from pyspark import SparkContext
lazy from pyspark.errors import PySparkException
lazy from pyspark.find_spark_home import _find_spark_home
lazy from pyspark.sql import SparkSession

from headrace.values.problems import HeadraceError

_SETTINGS = {
    "spark.ui.enabled": "false",
    "spark.ui.showConsoleProgress": "false",
    "spark.sql.parquet.columnarReaderBatchSize": "16",  # each row is a whole parcel
    "spark.sql.execution.arrow.maxRecordsPerBatch": "16",
    "spark.hadoop.parquet.page.size.row.check.min": "1",
    "spark.sql.streaming.minBatchesToRetain": "2",
}


def missing() -> str:
    """What must be installed first, if anything."""
    if not all(map(find_spec, ("pyspark", "pandas"))):
        return "a cluster needs the spark extra: pip install 'headrace[spark]'"
    home = os.environ.get("JAVA_HOME")
    if not shutil.which("java", path=home and str(Path(home, "bin"))):
        return "a cluster needs Java 17 or later: install it, and put `java` on the PATH or set JAVA_HOME"
    return ""


@contextmanager
def spark_session(master: str, name: str, partitions: int) -> Iterator[Any]:
    builder = SparkSession.builder.master(master).appName(name).config(map=_SETTINGS)
    builder = builder.config("spark.sql.shuffle.partitions", partitions)
    if master.startswith("local"):
        _keep_to_this_machine()
    with tempfile.TemporaryFile() as log, _quietly():
        try:
            on_interrupt = signal.getsignal(signal.SIGINT)
            with _errors_to(log):
                spark = builder.getOrCreate()
            if signal.getsignal(signal.SIGINT) is not on_interrupt:  # PySpark's own fails in the middle of a call
                signal.signal(signal.SIGINT, on_interrupt)
            try:
                yield spark
            finally:
                with suppress(Py4JError, OSError):
                    spark.stop()
        except (Py4JError, PySparkException) as error:
            log.seek(0)
            cause = log.read(2000).decode(errors="replace") if "JAVA_GATEWAY_EXITED" in str(error) else _cause(error)
            raise HeadraceError(f"Spark failed on {master}: {cause.strip()}") from None
        finally:
            _end_java()


def _keep_to_this_machine() -> None:
    os.environ.update(SPARK_LOCAL_IP="127.0.0.1", SPARK_LOCAL_HOSTNAME="127.0.0.1", PYSPARK_PYTHON=sys.executable)
    os.environ.setdefault("SPARK_HOME", _find_spark_home())  # a local cluster starts its executors from there


@contextmanager
def _quietly() -> Iterator[None]:
    """Py4J logs a traceback for each fault that it also raises, Ctrl+C included."""
    logging.disable()
    try:
        with warnings.catch_warnings():
            # Only bytes and small whole numbers pass through pandas, and never a null.
            warnings.filterwarnings("ignore", "PySpark does not yet fully support pandas")
            yield
    finally:
        logging.disable(logging.NOTSET)


@contextmanager
def _errors_to(log: IO[bytes]) -> Iterator[None]:
    """Java inherits the log as its standard streams, which keeps its chatter out of the rows and the messages."""
    sys.stdout.flush()
    kept = {stream: os.dup(stream) for stream in (1, 2)}
    try:
        for stream in kept:
            os.dup2(log.fileno(), stream)
        yield
    finally:
        for stream, usual in kept.items():
            os.dup2(usual, stream)
            os.close(usual)


def _cause(error: Exception) -> str:
    """The innermost of the exceptions that Spark has wrapped in one another."""
    text = str(error)
    ours = re.findall(r"^\s*headrace\.[\w.]+: (.+)", text, re.MULTILINE)
    return str((ours or re.findall(r"\w(?:Error|Exception): (.+)", text) or [text.strip().partition("\n")[0]])[-1])


def _end_java() -> None:
    """PySpark would leave it until this process ends. It exits when its standard input closes."""
    if gateway := SparkContext._gateway:
        SparkContext._gateway = SparkContext._jvm = None
        gateway.shutdown()
        if java := getattr(gateway, "proc", None):
            java.stdin.close()
            java.wait()
