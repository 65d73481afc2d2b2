"""What every operator provides."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, fields
from functools import cache
from typing import Any, ClassVar, Literal

from headrace.expressions.scope import Scope
from headrace.kernel.program import Status
from headrace.kernel.site import Receiver, Site
from headrace.kernel.tables import Pool
from headrace.operators.keying import Keying
from headrace.operators.settings import NodeName, settings_of
from headrace.values.problems import Problem, SettingPath, plural, refuse
from headrace.values.wires import Leaving, Wire

Category = Literal["input", "transform", "window", "combine", "state", "output"]
MAX_PORTS = 256


@dataclass(frozen=True)
class Entry:
    """An operator's place on the palette and in the reference."""

    type: str  # as a flow file spells it
    title: str
    category: Category
    icon: str  # a Material Design Icons name
    help: str
    synonyms: tuple[str, ...] = ()
    inputs: tuple[int, int] = (1, 1)  # the fewest and the most
    takes: tuple[str, ...] = ("stream", "relation")


@dataclass(frozen=True)
class Surroundings:
    """What an operator may know of the flow while it is checked."""

    inputs: Sequence[Wire]
    tick: int = 0
    operators: Mapping[str, Operator] = field(default_factory=dict)  # for settings that name another node


@dataclass(frozen=True)
class Stage:
    """A checked operator: what leaves each port, and how to write its part of the kernel."""

    outputs: tuple[Wire, ...]
    build: Callable[[Site], Receiver]
    warnings: tuple[Problem, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Operator:
    """A subclass is a frozen dataclass of `setting` fields, in a module of this package, which finds it by itself."""

    entry: ClassVar[Entry]

    def __getstate__(self) -> dict[str, object]:
        """What it has worked out from its settings may hold functions, which cannot be sent to the compiler."""
        declared: type = type(self)
        return {each.name: getattr(self, each.name) for each in fields(declared)}

    def output_labels(self) -> tuple[str, ...]:
        """One for each output port."""
        return ("",)

    def summary(self) -> str:
        """What it does, in a few words, for the second line of its box. It never raises."""
        return ""

    def scope(self, setting: SettingPath, inputs: Sequence[Wire]) -> Scope:
        """What the expression at `setting` may name. It never raises, however unfinished the other settings are."""
        return Scope(inputs[0].schema, repeatable=inputs[0].leaving.matched) if inputs else Scope()

    def scope_among(self, setting: SettingPath, around: Surroundings) -> Scope:
        """The same, for an operator whose expressions also see a node that it names."""
        return self.scope(setting, around.inputs)

    def other_sides(self, setting: SettingPath, inputs: Sequence[Wire], ports: Collection[int]) -> list[str]:
        """The qualifiers by which the expression at `setting` names something other than the inputs at `ports`."""
        sides = self.scope(setting, inputs).sides
        return [side for port, side in enumerate(sides) if port not in ports and len(inputs) > 1]

    def links(self) -> dict[str, str]:
        """The nodes that it names, by setting."""
        declared: type = type(self)
        return {name: getattr(self, name) for name in _settings_naming_nodes(declared)}

    def keying(self, inputs: Sequence[Wire]) -> Keying | None:
        """How it may be split by key, once it is checked. Without this, one that holds state is never split."""
        return None

    def check(self, around: Surroundings) -> Stage:
        """Raises `FlowError`, naming the setting at fault."""
        raise NotImplementedError

    def check_input(self, wire: Wire) -> None:
        if wire.kind not in self.entry.takes:
            remedy = "a To Stream" if wire.relation else "a Window"
            raise refuse(f"{self.entry.title} takes a {self.entry.takes[0]}, not a {wire.kind}; put {remedy} before it")


@cache
def _settings_naming_nodes(declared: type) -> list[str]:
    return [name for name, each in settings_of(declared).items() if isinstance(each.shape, NodeName)]


def report_size(site: Site, pool: Pool[Any], noun: str, tail: str = "") -> None:
    """Give the number of rows in a pool as the operator's status: "3 rows held"."""
    site.report(lambda machine: Status(held := machine.get(pool, "held"), plural(held, noun) + tail))


def grows_for_ever(inputs: Sequence[Wire], kept: str) -> tuple[Problem, ...]:
    """The warning for an operator that keeps something of each row, where rows never leave."""
    if all(wire.leaving != Leaving.NEVER for wire in inputs):
        return ()
    message = f"its state can only grow: it keeps {kept} of an input that no row ever leaves; a Window would bound it"
    return (Problem(message, setting=("from",), warning=True),)
