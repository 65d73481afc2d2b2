"""A flow is an immutable value: an edit makes a new one."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from headrace.flow.feeds import Feed
from headrace.operators.operator import Operator
from headrace.operators.settings import AMOUNT, EXPRESSION, FLAG, SCHEMA, TEXT, Count, FileName, Named, setting
from headrace.values.problems import refuse, unknown
from headrace.values.walking import reachable

Position = tuple[int, int]


@dataclass(frozen=True)
class Source:
    """An output port. Ports count from 1."""

    node: str
    port: int = 1

    def __str__(self) -> str:
        return self.node if self.port == 1 else f"{self.node}:{self.port}"


@dataclass(frozen=True, kw_only=True)
class NodeSettings:
    description: str = setting("Description", "A note for whoever reads the flow.", TEXT)
    disabled: bool = setting("Disabled", "Leave this node, and what depends on it, out of the run.", FLAG)
    error_port: bool = setting("Error port", "Send its errors to a last port, rather than to the error stream.", FLAG)


@dataclass(frozen=True)
class Node(NodeSettings):
    operator: Operator
    sources: tuple[Source | None, ...] = ()  # in the order of its input ports; None where one is not wired yet

    def output_labels(self) -> tuple[str, ...]:
        return (*self.operator.output_labels(), *(["errors"] if self.error_port else []))

    def wired(self, sources: Collection[Source | None]) -> Node:
        kept = list(sources)
        while kept and kept[-1] is None:
            kept.pop()
        return replace(self, sources=tuple(kept))


@dataclass(frozen=True)
class Note:
    text: str
    at: Position = (0, 0)
    size: tuple[int, int] = (208, 96)


@dataclass(frozen=True, kw_only=True)
class FlowSettings:
    description: str = setting("Description", "What the flow is for.", TEXT)
    tick: str = setting("Tick", "If set, such as to 1 s, the clock moves in whole ticks, and a step is a tick.", AMOUNT)
    seed: int = setting("Random seed", "The random functions give the same values for the same seed.", Count())
    parameters: Mapping[str, str] = setting(
        "Parameters",
        "Text that takes the place of ${NAME} in any setting. The option --set overrides it.",
        Named(TEXT, ("Name", "Value")),
    )
    constants: Mapping[str, str] = setting(
        "Constants", "Values that any expression may use by name.", Named(EXPRESSION, ("Name", "Value"))
    )
    schemas: Mapping[str, Mapping[str, str]] = setting(
        "Named schemas",
        "For a field's type, or in a field named * to stand for all its fields.",
        Named(SCHEMA, ("Name", "Fields")),
    )
    functions: str = setting(
        "Python functions", "A file of your own functions. It runs only once you trust it.", FileName(suffix=".py")
    )


@dataclass(frozen=True)
class Flow(FlowSettings):
    nodes: Mapping[str, Node] = field(default_factory=dict)
    layout: Mapping[str, Position] = field(default_factory=dict)
    notes: tuple[Note, ...] = ()
    feeds: Mapping[str, Feed] = field(default_factory=dict)  # by input
    file: str = field(default="", compare=False)  # where it came from, for messages
    home: str = field(default="", compare=False)  # where it is kept, if it has been edited since it had a `file`
    lines: Mapping[str, int] = field(default_factory=dict, compare=False)  # there, by node or by `.setting`
    columns: Mapping[str, int] = field(default_factory=dict, compare=False)  # if it was translated from a query

    def with_node(self, name: str, node: Node) -> Flow:
        return replace(self, nodes={**self.nodes, name: node})

    def with_feed(self, name: str, feed: Feed | None) -> Flow:
        return replace(self, feeds={key: each for key, each in {**self.feeds, name: feed}.items() if each})

    def without(self, names: Collection[str]) -> Flow:
        return self._renaming(lambda name: None if name in names else name)

    def feeding(self, ends: Collection[str]) -> Flow:
        """Only those nodes, and all that lies upstream of them."""
        starts = self.nodes.keys() & ends
        needed = reachable(starts, lambda name: (source.node for source in self.nodes[name].sources if source))
        return self.without(self.nodes.keys() - needed)

    def renamed(self, old: str, new: str) -> Flow:
        return self._renaming(lambda name: new if name == old else name)

    def prefixed(self, prefix: str) -> Flow:
        return self._renaming(lambda name: prefix + name)

    def with_parameters(self, values: Mapping[str, str]) -> Flow:
        for name in values:
            if name not in self.parameters:
                raise refuse(unknown("parameter", name, self.parameters))
        return replace(self, parameters={**self.parameters, **values})

    def unused_name(self, stem: str) -> str:
        return next(name for number in range(1, len(self.nodes) + 2) if (name := f"{stem}{number}") not in self.nodes)

    def _renaming(self, rename: Callable[[str], str | None]) -> Flow:
        def follow(source: Source | None) -> Source | None:
            return Source(name, source.port) if source and (name := rename(source.node)) else None

        def moved(node: Node) -> Node:
            # The name of a node that is removed stays, so that the checker can say what is missing.
            links: dict[str, Any] = {key: rename(name) or name for key, name in node.operator.links().items()}
            operator = replace(node.operator, **links) if links else node.operator
            return replace(node, operator=operator).wired([*map(follow, node.sources)])

        return replace(
            self,
            nodes={new: moved(n) for old, n in self.nodes.items() if (new := rename(old))},
            layout={new: position for old, position in self.layout.items() if (new := rename(old))},
            feeds={new: feed for old, feed in self.feeds.items() if (new := rename(old))},
        )
