"""What plays into an input, or carries an output away. Feeds are saved with the flow, and never change its meaning."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from headrace.operators.input import TIME_UNITS
from headrace.operators.settings import AMOUNT, FLAG, TEXT, Choice, Count, Group, ListOf, Named, setting


def _auto(labels: Mapping[str, str]) -> Choice:
    return Choice({"auto": "work it out", **labels})


_KINDS = Choice(
    {"auto": "to suit the type", "range": "range", "choice": "choices", "walk": "random walk", "sequence": "sequence"}
)
_BOUNDED, _STEPPED = {"kind": ("range", "walk")}, {"kind": ("walk", "sequence")}


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """How one field's values are generated. They are written as that field's values would be typed."""

    kind: str = setting("Values", "How they are made.", _KINDS)
    low: str = setting("From", "The least value.", AMOUNT, when=_BOUNDED)
    high: str = setting("To", "The greatest value.", AMOUNT, when=_BOUNDED)
    start: str = setting("Start", "The first value.", AMOUNT, when=_STEPPED)
    step: str = setting("Step", "What a sequence adds for each row, or the most a walk moves.", AMOUNT, when=_STEPPED)
    choices: tuple[str, ...] = setting(
        "Choices", "Each is equally likely; repeat one to favour it.", ListOf(TEXT), when={"kind": ("choice",)}
    )
    decimals: int = setting("Decimals", "Of a random float or double.", Count(0, 15), 2, when=_BOUNDED)
    nulls: int = setting("Nulls", "The percentage of values that are null.", Count(0, 100))


TLS_FILES = ("tls_ca", "tls_certificate", "tls_key")
_ACCESS: dict[str, Any] = {"tab": "Access"}


@dataclass(frozen=True, kw_only=True)
class Broker:
    """The settings that bind an input or an output to a topic. None of them is a secret."""

    broker: str = setting("Address", "Such as mqtt://host or kafka://host:9092. For TLS, mqtts or kafkas.", TEXT)
    topic: str = setting("Topic", "An MQTT input's may have the wildcards + and #.", TEXT)
    payload: str = setting("Each message is", "One row.", Choice({"json": "JSON", "csv": "a line of CSV"}))
    start_at: str = setting(
        "Start at",
        "Where a Kafka input begins, if no state says where it left off.",
        Choice({"earliest": "the oldest message", "latest": "the next message"}),
    )
    key: str = setting("Key field", "It spreads a Kafka output over the partitions. Blank keeps all in order.", TEXT)
    user: str = setting("User", "If the broker asks for one.", TEXT, **_ACCESS)
    password_variable: str = setting(
        "Password variable", "The environment variable that holds it: HEADRACE_BROKER_ and a name.", TEXT, **_ACCESS
    )
    mechanism: str = setting(
        "SASL mechanism",
        "How Kafka checks the password.",
        Choice({name: name for name in ("PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512")}),
        **_ACCESS,
    )
    client_id: str = setting("Client name", "Only where the broker demands a certain one.", TEXT, **_ACCESS)
    tls_ca: str = setting("Trusted authority", "A PEM file, in place of the system's authorities.", TEXT, **_ACCESS)
    tls_certificate: str = setting("Client certificate", "A PEM file, if the broker asks for one.", TEXT, **_ACCESS)
    tls_key: str = setting("Client key", "A PEM file, if the key is not with the certificate.", TEXT, **_ACCESS)


_FILE: dict[str, Any] = {"when": {"source": ("file",)}, "tab": "File"}
_SPELLING: dict[str, Any] = _FILE | {"tab": "Format"}
_MADE: dict[str, Any] = {"when": {"source": ("generator",)}, "tab": "Generator"}


@dataclass(frozen=True, kw_only=True)
class Feed(Broker):
    source: str = setting(
        "Rows come from", "A file, or a generator.", Choice({"file": "a file", "generator": "a generator"})
    )
    file: str = setting("File", "Its path, from the folder of the app.", TEXT, **_FILE)
    columns: Mapping[str, str] = setting(
        "Columns",
        "The column for a field, by name or by number from 1, where it is not named after the field.",
        Named(TEXT, ("Field Name", "Column")),
        **_FILE,
    )
    timestamps: bool = setting("File contains timestamps", "Its first column moves the clock.", FLAG, **_FILE)
    time_column: str = setting("Time column", "Some other column that moves the clock.", TEXT, **_FILE)
    loop: bool = setting("Loop", "Start again at the end, with times moved on to follow.", FLAG, **_FILE)

    format: str = setting(
        "Format",
        "Usually the suffix says.",
        _auto({"csv": "delimited text", "jsonl": "JSON Lines", "parquet": "Parquet"}),
        **_SPELLING,
    )
    header: str = setting("Header", "Whether a line names the columns.", _auto({"yes": "yes", "no": "no"}), **_SPELLING)
    skip: int = setting("Lines to skip", "At the top, ahead of any header.", Count(0, 10_000), **_SPELLING)
    delimiter: str = setting(
        "Delimiter",
        "What stands between cells.",
        _auto({"comma": "comma", "semicolon": "semicolon", "tab": "tab", "bar": "vertical bar", "space": "space"}),
        **_SPELLING,
    )
    decimal: str = setting(
        "Decimal mark", "It settles 1,234.", _auto({"point": "point: 1.5", "comma": "comma: 1,5"}), **_SPELLING
    )
    date_order: str = setting(
        "Date order", "It settles 03/04/2026.", _auto({"dmy": "day first", "mdy": "month first"}), **_SPELLING
    )
    zone: str = setting("Time zone", "Of times that name none, such as Europe/Berlin. Blank is UTC.", TEXT, **_SPELLING)
    time_unit: str = setting(
        "Numbers count",
        "The unit of a time that is a bare number.",
        Choice({"auto": "as the input says", **TIME_UNITS.labels}),
        **_SPELLING,
    )
    encoding: str = setting("Encoding", "Such as cp1252 or utf-16. Blank is UTF-8.", TEXT, **_SPELLING)
    nulls: tuple[str, ...] = setting("Null words", "Other cells that mean null, such as NA.", ListOf(TEXT), **_SPELLING)

    rows: int = setting("Rows", "How many to make; 0 is without end.", Count(0, 10**15), 1000, **_MADE)
    seed: int = setting("Seed", "The same seed gives the same rows.", Count(), **_MADE)
    start: str = setting("First time", "When the first row comes.", AMOUNT, "2026-01-01", **_MADE)
    interval: str = setting("Interval", "The time from each row to the next.", AMOUNT, "1", **_MADE)
    fields: Mapping[str, Recipe] = setting(
        "Fields", "Any left out get values to suit their type.", Named(Group(Recipe), ("Field Name", "Values")), **_MADE
    )

    def bound_to(self, file: Path, folder: Path | None) -> Feed:
        """`folder` is the app's, if it has one yet."""
        return replace(self, source="file", file=_path_from(folder, file))


def _path_from(folder: Path | None, file: Path) -> str:
    try:
        return (Path(os.path.relpath(file.resolve(), folder.resolve())) if folder else file.absolute()).as_posix()
    except ValueError:  # on another drive
        return file.absolute().as_posix()


FEEDS = Named(Group(Feed), ("Input", "Feed"))


def moved_feeds(feeds: Mapping[str, Feed], old: Path | None, new: Path | None) -> dict[str, Feed]:
    """The same files, for an app that is saved into another folder."""

    def moved(feed: Feed) -> Feed:
        files = {name: getattr(feed, name) for name in ("file", *TLS_FILES)}
        paths: dict[str, Any] = {name: _path_from(new, (old or Path()) / file) for name, file in files.items() if file}
        return replace(feed, **paths)

    return {name: moved(feed) for name, feed in feeds.items()}
