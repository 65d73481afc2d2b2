"""An operator declares each setting once. File checks, forms and the reference all derive from that."""

import dataclasses
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from headrace.values.problems import SettingPath, refuse, shorten, unknown, within

Role = Literal["text", "name", "expression", "amount", "field", "type", "node"]


class Shape:
    """The form of a setting's value. `read` takes a file's data, whose scalars are all text; `write` gives it back."""

    @property
    def empty(self) -> Any:
        return ""

    def read(self, data: Any) -> Any:
        if not isinstance(data, str):
            raise ValueError("expected a single value here, not a list or a mapping")
        return self.parse(data)

    def parse(self, text: str) -> Any:
        return text

    def write(self, value: Any) -> Any:
        return value

    def leaves(self, value: Any) -> Iterator[tuple[SettingPath, Shape, Any]]:
        """Each single value within `value`, with its path and shape."""
        yield (), self, value


@dataclass(frozen=True)
class Text(Shape):
    """Kept as typed, and judged by the checker, so that a half-finished flow saves. Blank means not set."""

    role: Role = "text"

    def parse(self, text: str) -> str:
        return "" if self.role == "amount" and text in ("null", "~") else text

    def write(self, value: str) -> Any:
        if self.role in ("amount", "expression") and re.fullmatch(r"-?\d{1,15}(\.\d{1,9})?", value):
            number = float(value) if "." in value else int(value)
            if str(number) == value and "e" not in repr(number):
                return number
        return value


@dataclass(frozen=True)
class NodeName(Text):
    """The name of another node, which has no inputs. It follows when that node is renamed."""

    role: Role = "node"
    type: str = ""  # of that node's operator


@dataclass(frozen=True)
class FileName(Text):
    """A path from the flow's folder. It follows when the flow is saved elsewhere."""

    suffix: str = ""


@dataclass(frozen=True)
class Flag(Shape):
    @property
    def empty(self) -> bool:
        return False

    def parse(self, text: str) -> bool:
        if text.lower() not in ("true", "false", "yes", "no", "on", "off"):
            raise ValueError(f"expected true or false, not `{shorten(text)}`")
        return text.lower() in ("true", "yes", "on")


@dataclass(frozen=True)
class Count(Shape):
    least: int = 0
    most: int = 2**31 - 1

    @property
    def empty(self) -> int:
        return self.least

    def parse(self, text: str) -> int:
        if not re.fullmatch(r"-?[0-9]{1,19}", text) or not self.least <= int(text) <= self.most:
            raise ValueError(f"expected a whole number from {self.least} to {self.most:,}, not `{shorten(text)}`")
        return int(text)


@dataclass(frozen=True)
class Choice(Shape):
    labels: Mapping[str, str]  # as the file spells it: as a form shows it

    @property
    def empty(self) -> str:
        return next(iter(self.labels))

    def parse(self, text: str) -> str:
        if text not in self.labels:
            raise ValueError(unknown("choice", text, self.labels))
        return text


@dataclass(frozen=True)
class ListOf(Shape):
    item: Shape

    @property
    def empty(self) -> tuple[Any, ...]:
        return ()

    def read(self, data: Any) -> tuple[Any, ...]:
        items = data if isinstance(data, list) else [data] if data else []
        return tuple(_read_at(index, self.item, item) for index, item in enumerate(items))

    def write(self, value: tuple[Any, ...]) -> list[Any]:
        return [self.item.write(item) for item in value]

    def leaves(self, value: tuple[Any, ...]) -> Iterator[tuple[SettingPath, Shape, Any]]:
        for index, item in enumerate(value):
            yield from _leaves_at(index, self.item, item)


@dataclass(frozen=True)
class Named(Shape):
    """An ordered mapping from names that the user chooses."""

    item: Shape
    headings: tuple[str, str] = ("Output Field Name", "Expression")

    @property
    def empty(self) -> dict[str, Any]:
        return {}

    def read(self, data: Any) -> dict[str, Any]:
        return {name: _read_at(name, self.item, item) for name, item in as_mapping(data).items()}

    def write(self, value: Mapping[str, Any]) -> dict[str, Any]:
        return {name: self.item.write(item) for name, item in value.items()}

    def leaves(self, value: Mapping[str, Any]) -> Iterator[tuple[SettingPath, Shape, Any]]:
        for name, item in value.items():
            yield from _leaves_at(name, self.item, item)


@dataclass(frozen=True)
class Group(Shape):
    """A dataclass of settings. Writing leaves the defaults out."""

    declared: type

    @property
    def empty(self) -> Any:
        return self.declared()

    def read(self, data: Any) -> Any:
        known = settings_of(self.declared)
        for name in as_mapping(data):
            if name not in known:
                raise refuse(unknown("setting", name, known), name)
        return self.declared(**{name: _read_at(name, known[name].shape, item) for name, item in dict(data).items()})

    def write(self, value: Any) -> dict[str, Any]:
        return {
            name: each.shape.write(getattr(value, name))
            for name, each in settings_of(self.declared).items()
            if each.always_written or getattr(value, name) != each.default
        }

    def leaves(self, value: Any) -> Iterator[tuple[SettingPath, Shape, Any]]:
        for name, each in settings_of(self.declared).items():
            yield from _leaves_at(name, each.shape, getattr(value, name))


TEXT, NAME, EXPRESSION = Text(), Text("name"), Text("expression")
AMOUNT, FIELD, TYPE = Text("amount"), Text("field"), Text("type")
FLAG = Flag()


@dataclass(frozen=True)
class Fields(Named):
    """A schema. The field `*` stands for those of a named schema, which a file may also give by its name alone."""

    def read(self, data: Any) -> dict[str, Any]:
        return super().read({EVERY_FIELD: data} if data and isinstance(data, str) else data)

    def write(self, value: Mapping[str, Any]) -> Any:
        return value[EVERY_FIELD] if list(value) == [EVERY_FIELD] and value[EVERY_FIELD] else super().write(value)


@dataclass(frozen=True)
class ByField(Named):
    """Its names are those of input fields."""


EVERY_FIELD = "*"
SCHEMA = Fields(TYPE, ("Field Name", "Type"))


@dataclass(frozen=True)
class Keep(ListOf):
    """Which input fields pass: `all`, `none`, or a tuple of their names."""

    item: Shape = FIELD

    def read(self, data: Any) -> Any:
        return data if data in ("all", "none") else super().read(data)

    def write(self, value: Any) -> Any:
        return value if isinstance(value, str) else super().write(value)

    def leaves(self, value: Any) -> Iterator[tuple[SettingPath, Shape, Any]]:
        return iter(()) if isinstance(value, str) else super().leaves(value)


@dataclass(frozen=True)
class Setting:
    label: str
    help: str
    shape: Shape
    default: Any
    tab: str  # of the properties view
    when: Mapping[str, tuple[Any, ...]]  # it applies only while each of these other settings has one of these values
    always_written: bool

    def applies(self, owner: object) -> bool:
        return all(getattr(owner, name) in values for name, values in self.when.items())


def setting(
    label: str,
    help_: str,
    shape: Shape,
    default: Any = None,
    *,
    tab: str = "Settings",
    when: Mapping[str, tuple[Any, ...]] | None = None,
    always_written: bool = False,
) -> Any:
    """Declare a field of a frozen dataclass as a setting."""
    declared = Setting(
        label, help_, shape, shape.empty if default is None else default, tab, when or {}, always_written
    )
    return field(default_factory=lambda: declared.default, metadata={"setting": declared})


def settings_of(declared: type) -> Mapping[str, Setting]:
    return {each.name: each.metadata["setting"] for each in dataclasses.fields(declared) if "setting" in each.metadata}


def check_applicable(owner: Any) -> None:
    """Refuse a setting that is set but would be ignored."""
    declared: type = type(owner)
    for name, each in settings_of(declared).items():
        if not each.applies(owner) and getattr(owner, name) != each.default:
            other = next(other for other, values in each.when.items() if getattr(owner, other) not in values)
            raise refuse(f"`{name}` does not apply where {other} is `{getattr(owner, other)}`", name)


def value_at(owner: Any, path: SettingPath) -> Any:
    """None where the path leads nowhere, as it may just after a row is removed."""
    for key in path:
        if isinstance(owner, Mapping):
            owner = owner.get(key)
        elif isinstance(key, int):
            owner = owner[key] if isinstance(owner, tuple) and key < len(owner) else None
        else:
            owner = getattr(owner, key, None)
    return owner


def with_value[S](owner: S, path: SettingPath, value: Any) -> S:
    """A copy of a group, mapping or tuple of settings, with the value at `path` changed."""
    held: Any = owner
    if not path:
        held = value
    elif isinstance(path[0], int):
        held = (*held[: path[0]], with_value(held[path[0]], path[1:], value), *held[path[0] + 1 :])
    elif isinstance(held, Mapping):
        held = {**held, path[0]: with_value(held.get(path[0]), path[1:], value)}
    else:
        held = dataclasses.replace(held, **{path[0]: with_value(getattr(held, path[0]), path[1:], value)})
    changed: S = held
    return changed


def as_mapping(data: Any) -> dict[str, Any]:
    if not isinstance(data, dict) and data != "":
        raise ValueError("expected a mapping here, such as {name: value}")
    return dict(data)


def _read_at(key: str | int, shape: Shape, data: Any) -> Any:
    with within(key):
        return shape.read(data)


def _leaves_at(key: str | int, shape: Shape, value: Any) -> Iterator[tuple[SettingPath, Shape, Any]]:
    return (((key, *path), leaf, held) for path, leaf, held in shape.leaves(value))
