"""A built kernel, and what a tier must be able to do with one."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

from headrace.kernel.driver import Arrival, Clock, Driver, Host
from headrace.kernel.links import Links
from headrace.kernel.state import Record, Rows, Scratch, Struct, Transient
from headrace.kernel.stories import Story
from headrace.values.types import Type
from headrace.values.wires import Wire

Column = Any  # a list of raw values, or an Arrow array of the field's type
FEW_ROWS = 16  # below this, lists are quicker than Arrow
# By node, part and field: a scalar that has changed since the build, or the column of that field of some rows.
# Settings never change, so they are not in it, and a flow with other stateless nodes can take it up.
Snapshot = dict[tuple[str, ...], Any]


class Listener(Protocol):
    def reject(self, node: str, cause: str) -> None: ...

    def drain(self) -> None:
        """An output is full."""

    def make_room(self, size: int) -> None:
        """The state is about to take so many more bytes. Raise to stop the kernel for good."""

    def breathe(self) -> None:
        """Raise to stop the kernel for good."""


class Machine(Protocol):
    """A tier, holding one program's state. The program's own objects serve to name the parts of that state."""

    listener: Listener

    def call(self, entry: str, *arguments: int) -> None: ...

    def get(self, struct: Struct, name: str) -> Any: ...

    def set(self, struct: Struct, name: str, value: Any) -> None: ...

    def read(self, record: Record) -> tuple[Any, ...]:
        """Its raw values."""

    def write(self, record: Record, row: Sequence[Any]) -> None: ...

    def grow(self, rows: Rows[Any], size: int) -> None: ...

    def load(self, slot: Slot, column: Column) -> None:
        """Replace the slot's contents with an Arrow array."""

    def load_integers(self, rows: Rows[int], numbers: Any) -> None:
        """Likewise, from a numpy array of int64."""

    def pusher(self, port: Port, source: int) -> Pusher:
        """A quick way to move the clock to a time, and then play one row of all the input's fields."""

    def watcher(self, struct: Struct, name: str) -> Callable[[], int]:
        """A quick way to `get` one integer."""

    def unload(self, port: Port, count: int) -> list[Column]:
        """Empty an output that holds so many rows."""

    def unload_rows(self, port: Port, count: int) -> list[tuple[Any, ...]]:
        """The same by rows, each after its sign if it has one, which is quicker for a few."""

    def unload_integers(self, rows: Rows[int], count: int) -> Sequence[int]: ...

    def tidy(self) -> None:
        """Called between batches, once the outputs are drained."""

    def text_bytes(self) -> int:
        """What strings take beside that, where the tier can tell."""

    def bytes_of(self, held: Iterable[Rows[Any]]) -> int: ...

    def column(self, rows: Rows[Any], within: tuple[str, ...]) -> Any:
        """A copy of one scalar of every item: a list, or a numpy or Arrow array."""

    def refill(self, rows: Rows[Any], columns: Mapping[tuple[str, ...], Any]) -> None:
        """Replace the items with those that such columns describe."""


Pusher = Callable[[Sequence[Any], int], None]
Handler = Callable[[Machine, int, int], None]


class Slot(Struct):
    """One field of a batch on its way in or out."""

    def __init__(self, type_: Type) -> None:
        self.values = Scratch(type(type_.zero))
        self.nulls = Scratch(bool)
        self._type = type_

    @property
    def type(self) -> Type:
        return self._type


class Port(Transient):
    """The columns of an input or an output. A field whose name starts with `_` is no part of the state."""

    def __init__(self, wire: Wire, fields: Sequence[str]) -> None:
        self.count = 0  # rows read so far, or written
        self.signs = Scratch(int)
        self.entries = Scratch(int)
        self.times = Scratch(int)
        self.order = Scratch(int)
        self._wire = wire
        self._slots = {name: Slot(wire.schema[name]) for name in fields}
        for number, slot in enumerate(self._slots.values()):
            setattr(self, f"c{number}", slot)

    @property
    def wire(self) -> Wire:
        return self._wire

    @property
    def slots(self) -> dict[str, Slot]:
        """An input has them only for the fields that the flow reads."""
        return self._slots

    def numbered_slots(self) -> list[tuple[int, Slot]]:
        """Each with its field's place in the schema."""
        return [(index, self._slots[name]) for index, name in enumerate(self._wire.schema) if name in self._slots]

    def columns(self) -> Iterator[Rows[Any]]:
        yield from (self.signs, self.entries, self.times, self.order)
        for slot in self._slots.values():
            yield from (slot.values, slot.nulls)


@dataclass(frozen=True)
class Status:
    """What an operator holds just now."""

    held: int = 0  # rows or windows
    text: str = ""  # why it may be silent: "2 windows open, next closes at 12:01:00, 3 late"
    unfinished: bool = False  # whether it holds tuples that have yet to show in a result


@dataclass
class Program:
    host: Host
    clock: Clock
    driver: Driver
    arrival: Arrival = field(default_factory=Arrival)
    source: dict[str, str] = field(default_factory=dict)  # of each definition, by its code's file name
    namespace: dict[str, Any] = field(default_factory=dict)
    parts: dict[tuple[str, str], Struct] = field(default_factory=dict)  # by node, blank for our own, and name
    handlers: list[Handler] = field(default_factory=list)
    inputs: dict[str, Port] = field(default_factory=dict)  # in the order of their source numbers
    outputs: dict[str, Port] = field(default_factory=dict)
    counts: dict[str, Struct] = field(default_factory=dict)  # of each node: `port1`, `port2`...
    initial: Snapshot = field(default_factory=dict)  # every scalar, as built
    kept_fields: dict[str, list[str]] = field(default_factory=dict)  # of a node that holds only those needed later
    reporters: dict[str, Callable[[Machine], Status]] = field(default_factory=dict)
    catchers: dict[str, Callable[[Machine, str], None]] = field(default_factory=dict)  # of nodes with an error port
    clock_users: set[str] = field(default_factory=set)  # the nodes whose results depend on the clock
    bounds_check: bool = False  # whether machine code tests every index
    python_only: str = ""  # why it cannot be compiled
    keepings: list[list[str]] = field(default_factory=list)  # the fields of each `Site.keeping`, in the order asked
    links: Links | None = None  # only a traced kernel has them
    hands: dict[str, str] = field(default_factory=dict)  # of each node, the field of `links` for what it has in hand
    replaying: bool = False  # so that an operator with an effect outside the flow can hold it back
    stories: dict[str, Story] = field(default_factory=dict)  # of the nodes that hold state


# Each takes this many integers.
ENTRIES = {"play": 4, "push": 0, "advance": 1, "start": 1, "end_steps": 0, "finish": 0, "reveal": 0}
