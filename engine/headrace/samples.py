"""The samples that come with Headrace: a folder each, holding an app, a guide and a feed for each input."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from itertools import count
from pathlib import Path

from headrace.languages import app_suffixes, load_app
from headrace.operators.settings import AMOUNT, FLAG, NAME, TEXT, Count, Group, ListOf, Named, setting
from headrace.values.files import bundled, read_document, unwritable
from headrace.values.problems import HeadraceError, unknown, within
from headrace.values.yaml_text import parse_yaml

GUIDE = "guide.yaml"


@dataclass(frozen=True, kw_only=True)
class Step:
    say: str = setting("Say", "What the step shows.", TEXT)
    stream: str = setting("Stream", "The input that takes the row.", NAME)
    row: tuple[str, ...] = setting("Row", "What to type in each field.", ListOf(TEXT))
    delete: bool = setting("Delete", "The row leaves a relation.", FLAG)
    advance: str = setting("Advance", "How far to move the clock, in place of a row.", AMOUNT)
    end: bool = setting("End", "End the input, in place of a row.", FLAG)
    expect: Mapping[str, tuple[str, ...]] = setting(
        "Expect",
        "What each output then emits: a row's values joined by `, `, after `+ ` or `- ` for a relation.",
        Named(ListOf(TEXT)),
    )


@dataclass(frozen=True, kw_only=True)
class Guide:
    title: str = setting("Title", "As the gallery shows it.", TEXT)
    blurb: str = setting("Blurb", "One sentence.", TEXT)
    rank: int = setting("Rank", "The lowest comes first in the gallery.", Count(), 100)
    about: str = setting("About", "A paragraph above the steps.", TEXT)
    steps: tuple[Step, ...] = setting("Steps", "The walk-through.", ListOf(Group(Step)))


@dataclass(frozen=True)
class Sample:
    name: str
    app: Path
    guide: Guide

    @property
    def title(self) -> str:
        return self.guide.title

    @property
    def blurb(self) -> str:
        return self.guide.blurb

    @property
    def feeds(self) -> dict[str, Path]:
        """By the name of the input: as the app binds them, or else as the files are named."""
        bound = {name: self.app.parent / feed.file for name, feed in load_app(self.app).feeds.items() if feed.file}
        return bound or {path.stem: path for path in sorted(self.app.parent.glob("*.csv"))}

    def copy_to(self, parent: Path) -> Path:
        """Copy it into a new folder within `parent`, so that no earlier copy is touched. Gives the copy's app."""
        names = (self.name if number == 1 else f"{self.name} {number}" for number in count(1))
        folder = next(parent / name for name in names if not (parent / name).exists())
        try:
            folder.mkdir(parents=True)
            for path in self.app.parent.iterdir():  # contents only: an installed sample may be read-only
                if path.is_file() and ".sqlite" not in path.name:  # not what a run in that folder has left
                    (folder / path.name).write_bytes(path.read_bytes())
        except OSError as error:
            raise unwritable(folder, error) from None
        return folder / self.app.name


def load_guide(path: Path) -> Guide:
    with within(file=str(path)):
        guide: Guide = Group(Guide).read(parse_yaml(read_document(path)).data)
    return guide


def guide_beside(app: Path) -> Guide | None:
    """The guide of a sample's copy, if `app` is one."""
    path = app.with_name(GUIDE)
    return load_guide(path) if any(app.name == each.app.name for each in samples()) and path.is_file() else None


@cache
def samples() -> tuple[Sample, ...]:
    guides = bundled("samples").glob(f"*/{GUIDE}")
    found = [Sample(path.parent.name, _app_in(path.parent), load_guide(path)) for path in guides]
    return tuple(sorted(found, key=lambda each: (each.guide.rank, each.name)))


def sample(name: str) -> Sample:
    known = {each.name: each for each in samples()}
    if name not in known:
        raise HeadraceError(unknown("sample", name, known))
    return known[name]


def _app_in(folder: Path) -> Path:
    """Its state, its database or a test may have the same stem."""
    return next(filter(Path.is_file, (folder / f"{folder.name}{suffix}" for suffix in app_suffixes())))
