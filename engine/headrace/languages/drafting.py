"""Builds a flow from a text in another language, remembering where in the text each node came from."""

import re
from bisect import bisect_right
from collections.abc import Container, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import count
from typing import Any

from headrace.flow.checking import check_node
from headrace.flow.file import MAX_NODES
from headrace.flow.graph import Flow, Node, Source
from headrace.flow.plan import Plan
from headrace.operators.operator import Operator, Surroundings
from headrace.values.problems import FlowError, Problem, SettingPath
from headrace.values.wires import Wire


def as_name(text: str) -> str:
    """The nearest that a node may have."""
    return re.sub(r"\W+|^(?=\d)|^$", "_", text)


def numbered(stem: str) -> Iterator[str]:
    """`Rows`, `Rows2`, `Rows3` and so on."""
    yield stem
    yield from (f"{stem}{'_' if stem[-1].isdigit() else ''}{number}" for number in count(2))


def unused(stem: str, taken: Container[str]) -> str:
    """The stem, or else the stem with the first number that makes a name not in `taken`."""
    return next(name for name in numbered(stem) if name not in taken)


class SourceText:
    """Places in a text are offsets; people want lines and columns."""

    def __init__(self, text: str, file: str = "") -> None:
        self.text, self.file = text, file
        self._starts = [0, *(found.end() for found in re.finditer("\n", text))]

    def line_and_column(self, offset: int) -> tuple[int, int]:
        line = bisect_right(self._starts, offset)
        return line, offset - self._starts[line - 1] + 1

    def offset(self, line: int, column: int) -> int:
        return min(self._starts[min(max(line, 1), len(self._starts)) - 1] + max(column, 1) - 1, len(self.text))

    def problem(self, message: str, offset: int, *, warning: bool = False) -> Problem:
        line, column = self.line_and_column(offset)
        return Problem(message, file=self.file, line=line, column=column, warning=warning)

    def placed(self, problems: Iterable[Problem]) -> tuple[Problem, ...]:
        """Each once, in the text's order, with a line and a column in place of any span."""
        found = (p if p.line else self.problem(p.message, (p.span or [0])[0], warning=p.warning) for p in problems)
        return tuple(sorted(dict.fromkeys(found), key=lambda each: (each.line, each.column)))

    def refuse(self, message: str, offset: int) -> FlowError:
        return FlowError(self.problem(message, offset))


@dataclass(frozen=True)
class Origin:
    """Where in the text a node came from."""

    offset: int
    settings: Mapping[SettingPath, int] = field(default_factory=dict)  # closer offsets, as for ("fields", "mean")

    def offset_of(self, setting: SettingPath) -> int:
        paths = (setting[:length] for length in range(len(setting), 0, -1))
        return next((self.settings[path] for path in paths if path in self.settings), self.offset)


class Draft:
    """`add` checks each node at once, so that a translator can ask for its `wire`, and a fault is raised in place."""

    def __init__(self, text: SourceText, tick: int = 0) -> None:
        self.text = text
        self.nodes: dict[str, Node] = {}
        self._origins: dict[str, Origin] = {}
        self._taken: set[str] = set()
        self._shared: dict[str, Source] = {}
        self._operators: dict[str, Operator] = {}
        self._plan = Plan(Flow(self.nodes), tick)

    def reserve(self, names: Iterable[str]) -> None:
        """Keep the user's own names for `put`."""
        self._taken.update(names)

    def add(self, stem: str, operator: Operator, *sources: Source, at: Origin | int, shared: bool = False) -> Source:
        """A node named after the stem. With `shared`, an equal one that was also added so is used instead."""
        key = repr((operator, sources)) if shared else ""
        if key in self._shared:
            return self._shared[key]
        name = unused(as_name(stem), self._taken)
        source = self.put(name, operator, *sources, at=at)
        if shared:
            self._shared[key] = source
        return source

    def put(self, name: str, operator: Operator, *sources: Source, at: Origin | int) -> Source:
        """A node with just this name, as an input or an output needs."""
        origin = at if isinstance(at, Origin) else Origin(at)
        if name in self.nodes:
            raise self.text.refuse(f"the name `{name}` is taken", origin.offset)
        if len(self.nodes) >= MAX_NODES:
            raise self.text.refuse(f"this needs more than the {MAX_NODES:,} operators of a flow", origin.offset)
        node = Node(operator, sources)
        try:
            check_node(self._plan, name, node, Surroundings((), self._plan.tick, self._operators))
        except FlowError as error:
            raise FlowError(
                *(self.text.problem(p.message, origin.offset_of(p.setting)) for p in error.problems)
            ) from None
        self.nodes[name], self._origins[name], self._operators[name] = node, origin, operator
        self._taken.add(name)
        return Source(name)

    def wire(self, source: Source) -> Wire:
        return self._plan.wire(source)

    def flow(self, **settings: Any) -> Flow:
        """With no layout yet. The settings are the flow's own, such as `tick`."""
        places = {name: self.text.line_and_column(origin.offset) for name, origin in self._origins.items()}
        lines, columns = ({name: place[part] for name, place in places.items()} for part in (0, 1))
        return Flow(dict(self.nodes), file=self.text.file, lines=lines, columns=columns, **settings)
