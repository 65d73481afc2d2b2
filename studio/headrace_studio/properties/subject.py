"""What a form edits, and where in it each editor stands. Editors hold no state of their own."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, is_dataclass, replace
from itertools import takewhile
from pathlib import Path
from typing import Any

from headrace.expressions.checking import row_scope
from headrace.expressions.scope import Expression, Scope, sharing
from headrace.operators.operator import Operator, Surroundings
from headrace.operators.settings import TYPE, Named, Shape, value_at, with_value
from headrace.values.problems import Problem, SettingPath
from headrace.values.wires import Wire
from headrace_studio.properties.shapes import declarations


@dataclass(frozen=True)
class Change:
    value: Any  # the whole group of settings, changed
    path: SettingPath
    typing: bool = False  # it may share an undo step with the last change at this path
    renamed: tuple[str, str] | None = None  # a row of the mapping at `path`
    origins: Sequence[int | None] | None = None  # for each row of the list at `path`, where it was before


@dataclass
class Subject:
    value: Any  # a group of settings, usually an operator
    commit: Callable[[Change], None]  # it must set `value`, and refresh the form
    inputs: Sequence[Wire] | None = ()  # None while they are unknown
    problems: Sequence[Problem] = field(default_factory=list)
    operators: Mapping[str, Operator] = field(default_factory=dict)  # of the whole flow, by name
    shared: Mapping[str, Expression] = field(default_factory=dict)  # the flow's constants and variables
    folder: Path | None = None  # where the flow's paths start

    def scope(self, path: SettingPath) -> Scope | None:
        """None also where a parameter has yet to be filled in, which only the checker does."""
        if self.inputs is None or "${" in str(value_at(self.value, path)):
            return None
        if not isinstance(self.value, Operator):
            return self._constant_scope(str(path[1])) if path[0] == "constants" else None
        with sharing(self.shared):
            scope = self.value.scope_among(path, Surroundings(self.inputs, operators=self.operators))
        in_grid = len(path) == 2 and path[0] in ("fields", "group_by")
        if not in_grid:
            return scope
        above = takewhile(lambda row: row[0] != path[1], (grid := value_at(self.value, path[:1])).items())
        return None if any("${" in text for _, text in above) else row_scope(scope, grid, str(path[1]))

    def _constant_scope(self, name: str) -> Scope:
        above = list(takewhile(name.__ne__, self.value.constants))
        return Scope(shared={key: each for key, each in self.shared.items() if key in above or key.endswith("()")})

    def schema_names(self) -> list[str]:
        return [name.removesuffix("()") for name in self.shared if name.endswith("()")]

    def field_names(self) -> list[str]:
        """Those of the inputs; for an operator that has none, those that it declares."""
        if self.inputs:
            return list(dict.fromkeys(name for wire in self.inputs for name in wire.schema))
        declared = declarations(self.value).items()
        return [name for key, each in declared if is_schema(each.shape) for name in getattr(self.value, key)]


def is_schema(shape: Shape) -> bool:
    return isinstance(shape, Named) and shape.item == TYPE


@dataclass(frozen=True)
class Place:
    """A row is known by its position, so that its editor outlives a change of name."""

    subject: Subject
    parent: Place | None = None
    key: str | int = ""

    def child(self, key: str | int) -> Place:
        return Place(self.subject, self, key)

    @property
    def path(self) -> SettingPath:
        if not self.parent:
            return ()
        above = self.parent.path
        holder = value_at(self.subject.value, above)
        by_name = isinstance(holder, Mapping) and isinstance(self.key, int)
        return (*above, list(holder)[int(self.key)] if by_name else self.key)

    @property
    def value(self) -> Any:
        return value_at(self.subject.value, self.path)

    def problem(self, *, within: bool = False) -> Problem | None:
        path = self.path
        return next(
            (p for p in self.subject.problems if (p.setting[: len(path)] if within else p.setting) == path), None
        )

    def set(self, value: Any, **details: Any) -> None:
        path = self.path
        whole = with_value(self.subject.value, path, value)
        if is_dataclass(owner := value_at(whole, path[:-1])):
            whole = with_value(whole, path[:-1], _without_inapplicable(owner, str(path[-1])))
        self.subject.commit(Change(whole, path, **details))


def _without_inapplicable(owner: Any, changed: str) -> Any:
    """The checker refuses a setting that is set but does not apply."""
    for name, each in declarations(owner).items():
        if changed in each.when and not each.applies(owner):
            owner = _without_inapplicable(replace(owner, **{name: each.default}), name)
    return owner
