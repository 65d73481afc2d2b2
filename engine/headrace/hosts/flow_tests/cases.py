"""A test as its file gives it. A sample's guide is one too."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import msgspec
import yaml

from headrace.flow.file import SUFFIX as FLOW_SUFFIX
from headrace.languages import app_suffixes
from headrace.samples import GUIDE, Guide, load_guide
from headrace.values.files import read_document
from headrace.values.problems import HeadraceError, refuse, unknown, within
from headrace.values.times import SECOND, parse_interval
from headrace.values.yaml_text import parse_yaml

SUFFIX = ".test.yaml"


class Expected(msgspec.Struct, forbid_unknown_fields=True):
    row: list[Any] | dict[str, Any] | str  # as text, it is the values joined by `, `
    after: int | None = None
    at: Any = None
    sign: str | None = None


@dataclass(frozen=True, kw_only=True)
class Case:
    app: str  # its text, or the name of its file
    dialect: str = ""
    about: str = ""
    oracle: str = ""
    start: Any = 0  # None: at the first time that an event gives
    events: list[Any] = field(default_factory=list)
    expect: dict[str, list[Expected] | None] = field(default_factory=dict)
    ends: bool = False
    rejected_rows: int = 0
    rejects: str | None = None
    tolerance: float = 1e-9

    @property
    def names_a_file(self) -> bool:
        return "\n" not in self.app.strip() and self.app.strip().lower().endswith((".yaml", ".yml", *app_suffixes()))

    @property
    def suffix(self) -> str:
        """Of the app's language."""
        named = self.dialect or (Path(self.app.strip()).suffix.lower()[1:] if self.names_a_file else "flow")
        return FLOW_SUFFIX if named in ("flow", "yaml", "yml") else f".{named}"


def load_case(path: Path) -> Case:
    """Raises `HeadraceError`."""
    if path.name == GUIDE:
        return _walk_through(load_guide(path), path.parent)
    text = read_document(path)
    with within(file=str(path)):
        parse_yaml(text)  # it refuses duplicate keys, tags and the like, and says where
        data = yaml.load(text, yaml.CSafeLoader)
        if not isinstance(data, dict):
            raise refuse("a test is a mapping, with an `app` and what to `expect`")
        for key in data.keys() - Case.__dataclass_fields__.keys():
            raise refuse(unknown("key", str(key), Case.__dataclass_fields__))
        try:
            case = msgspec.convert({key: value for key, value in data.items() if value is not None}, Case, strict=False)
        except msgspec.ValidationError as error:
            raise refuse(str(error).replace("`$.", "`")) from None
        if case.suffix not in app_suffixes():
            raise refuse(unknown("dialect", case.dialect, (each.split(".")[1] for each in app_suffixes())))
        if not (case.expect or case.rejects or "rejected_rows" in data):
            raise refuse("it checks nothing: give it `expect`, `rejected_rows` or `rejects`")
    return case


def _walk_through(guide: Guide, folder: Path) -> Case:
    apps = sorted(path.name for suffix in app_suffixes() for path in folder.glob(f"*{suffix}"))
    if not apps:
        raise HeadraceError(f"{folder / GUIDE}: there is no app beside it")
    events: list[dict[str, Any]] = []
    expect: dict[str, list[Expected] | None] = {}
    for step in guide.steps:
        if step.row:
            row = [None if text == "null" else text for text in step.row]
            events.append({"stream": step.stream, "row": row, "sign": "-" if step.delete else "+"})
        elif step.advance:
            events.append({"advance": parse_interval(step.advance) / SECOND})
        for output, rows in step.expect.items():
            expect[output] = [*(expect.get(output) or ()), *(Expected(row, len(events)) for row in rows)]
    app = min(apps, key=lambda name: not name.startswith(f"{folder.resolve().name.split()[0]}."))
    ends = any(step.end for step in guide.steps)
    return Case(app=app, about=guide.blurb, start=None, events=events, expect=expect, ends=ends)


def find_tests(paths: Sequence[Path]) -> list[Path]:
    """The files named, and the tests in the folders named. Raises `HeadraceError` if one is not there."""
    for path in paths:
        if not path.exists():
            raise HeadraceError(f"{path}: no such file or folder")
    return list(dict.fromkeys(found for path in paths for found in (_within(path) if path.is_dir() else [path])))


def _within(folder: Path) -> Iterator[Path]:
    for path in sorted(folder.rglob("*.yaml")):
        hidden = any(part.startswith(".") for part in path.relative_to(folder).parts)
        if not hidden and path.is_file() and (path.name.endswith(SUFFIX) or _is_a_test(path)):
            yield path


def _is_a_test(path: Path) -> bool:
    """Whatever its name."""
    try:
        data = parse_yaml(read_document(path)).data
    except HeadraceError:
        return False
    keys = data.keys() if isinstance(data, Mapping) else set()
    return {"title", "steps"} <= keys if path.name == GUIDE else "app" in keys and bool(keys & {"expect", "rejects"})
