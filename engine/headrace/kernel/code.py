"""Writing kernel source. No text from a flow enters it: names are generated, and literals are passed in as data."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import count
from typing import Any

from headrace.kernel.driver import Clock, Driver, Host
from headrace.kernel.links import NOTHING, Links
from headrace.kernel.program import Handler, Machine, Program
from headrace.kernel.state import Record, Struct, mix
from headrace.values.composites import sort_key
from headrace.values.problems import HeadraceError
from headrace.values.types import Type
from headrace.values.wires import PLUS

NO, YES = "False", "True"
Cause = str | Callable[[Machine, int, int], str]


@dataclass(frozen=True)
class Value:
    """Source for a value and for its null flag, each cheap to repeat. Beside a null, the value is its type's zero."""

    code: str
    null: str
    type: Type


@dataclass(frozen=True)
class Row:
    fields: Mapping[str, Value]
    sign: str = str(PLUS)
    time: str = "clock.now"

    def holding(self, fields: Mapping[str, Value]) -> Row:
        return replace(self, fields=fields)


def either(*flags: str) -> str:
    """Source for `or`, leaving out what is known."""
    unknown = list(dict.fromkeys(flag for flag in flags if flag != NO))
    if YES in unknown or len(unknown) < 2:
        return YES if YES in unknown else unknown[0] if unknown else NO
    return f"({' or '.join(unknown)})"


def stored(record: str, types: Iterable[Type]) -> list[Value]:
    """The fields of a `Record`, read in place."""
    return [Value(f"{record}.v{number}", f"{record}.n{number}", type_) for number, type_ in enumerate(types)]


class TraceTooLong(HeadraceError):
    pass


class Module:
    """The kernel being written. Each definition is run as soon as it is whole, so state can hold it."""

    def __init__(self, tick: int, seed: int, traced: Program | None = None) -> None:
        """Given a program as `traced`, it is a variant of that one which writes down what it does."""
        self.traced = traced
        host, clock = Host(), Clock(tick)
        self.program = Program(host, clock, Driver(host, clock))
        self.seed = seed
        self._numbers = count()
        self._records: dict[tuple[tuple[type, ...], tuple[int, ...], int], type[Record]] = {}
        self._constants = Struct()
        self._shared: dict[str, Any] = {}
        self._names: dict[int, str] = {}
        self.program.namespace.update(__name__="kernel", Record=Record, Struct=Struct, mix=mix, sort_key=sort_key)
        self.handler(lambda machine, _, __: machine.listener.breathe())
        own = {"host": host, "clock": clock, "driver": self.program.driver, "arrival": self.program.arrival}
        for name, part in (own | {"constants": self._constants}).items():
            self.program.namespace[name] = self.program.parts["", name] = part
        self._constants.__dict__["no_text"] = ""
        if traced:
            self.program.links = self.program.namespace["links"] = self.program.parts["", "links"] = Links(host)
            self.program.links.overflow = self.handler(_give_up_tracing)

    def hand(self, node: str) -> str:
        """Where a traced kernel keeps the link of the row that a node has in hand."""
        hands = self.program.hands
        if self.program.links and node not in hands:
            hands[node] = self.fresh("hand")
            setattr(self.program.links, hands[node], NOTHING)
        return f"links.{hands.get(node)}"

    def fresh(self, prefix: str) -> str:
        return f"{prefix}{next(self._numbers)}"

    def define(self, name: str, lines: Sequence[str]) -> Any:
        source = self.program.source[file := f"<kernel {name}>"] = "\n".join(lines) + "\n"
        exec(compile(source, file, "exec"), self.program.namespace)
        self._names[id(defined := self.program.namespace[name])] = name
        return defined

    def name_of(self, thing: Any) -> str:
        """The kernel's name for a function, a class or a part of the state."""
        if id(thing) not in self._names:
            name = self._names[id(thing)] = self.fresh(
                getattr(thing, "__name__", type(thing).__name__).strip("<>") + "_"
            )
            self.program.namespace[name] = thing
        return self._names[id(thing)]

    def part(self, node: str, name: str, struct: Struct) -> str:
        """Add to the state, and give the name by which source reaches it."""
        taken = self.program.parts
        self.program.parts[next(k for n in count() if (k := (node, f"{name}{n or ''}")) not in taken)] = struct
        return self.name_of(struct)

    def shared[T](self, node: str, make: Callable[[], T]) -> T:
        """What several nodes need of one: it is made for the first that asks."""
        if node not in self._shared:
            self._shared[node] = make()
        made: T = self._shared[node]
        return made

    def constant(self, raw: Any) -> str:
        setattr(self._constants, name := self.fresh("c"), raw)
        return f"constants.{name}"

    def zero(self, type_: Type) -> str:
        return "constants.no_text" if type_.is_text else repr(type_.zero)

    def null(self, type_: Type) -> Value:
        return Value(self.zero(type_), YES, type_)

    def keep_to_python(self, reason: str) -> None:
        self.program.python_only = self.program.python_only or reason

    def handler(self, handler: Handler) -> int:
        """The request number by which `host.ask` runs it."""
        self.program.handlers.append(handler)
        return len(self.program.handlers) - 1

    def record(
        self, types: Iterable[Type], descending: tuple[int, ...] = (), extras: Sequence[Type] = ()
    ) -> type[Record]:
        """`descending` numbers the fields that `compare` takes the other way round. Null still sorts last.

        `extras` are further fields, for tracing, which play no part in comparing.
        """
        kinds = tuple(type(type_.zero) for type_ in (*types, *extras))
        held = kinds, descending, len(kinds) - len(extras)
        if tuple in held[0]:
            self.keep_to_python("its state holds lists")
        if held not in self._records:
            name, methods = self.fresh("Record"), _record_methods(*held, traced=bool(self.traced))
            self._records[held] = self.define(name, [f"class {name}(Record):", *methods])
        return self._records[held]


def _give_up_tracing(machine: Machine, first: int, second: int) -> None:
    raise TraceTooLong("this input gives too many rows to trace")


def _record_methods(held: Sequence[type], descending: Sequence[int], compared: int, *, traced: bool) -> Iterator[str]:
    methods: dict[str, list[str]] = {"__init__(a)": [], "copy(a, b)": [], "equals(a, b)": [], "compare(a, b)": []}
    digest = ["h = 0"]
    if traced:
        methods["__init__(a)"].append("a.origin = 0")
        methods["copy(a, b)"].append("a.origin = b.origin")
    for number, kind in enumerate(held):
        a, b, a_null, b_null = f"a.v{number}", f"b.v{number}", f"a.n{number}", f"b.n{number}"
        methods["__init__(a)"].append(f"{a} = {kind()!r}; {a_null} = False")
        methods["copy(a, b)"].append(f"{a} = {b}; {a_null} = {b_null}")
        if kind is tuple:
            a, b = f"sort_key({a})", f"sort_key({b})"
        differs = f"({a} != {b} and ({a} == {a} or {b} == {b}))" if kind is float else f"{a} != {b}"
        greater = f"{a} > {b} or {a} != {a}" if kind is float else f"{a} > {b}"
        if number >= compared:
            continue
        methods["equals(a, b)"].append(f"if {differs} or {a_null} != {b_null}: return False")
        methods["compare(a, b)"].append(f"if {a_null} != {b_null}: return 1 if {a_null} else -1")
        after = -1 if number in descending else 1
        methods["compare(a, b)"].append(f"if {differs}: return {after} if {greater} else {-after}")
        digest.append(f"h = mix(h, {a} + 0.0 if {a} == {a} else 0.5)" if kind is float else f"h = mix(h, {a})")
    results = ["return", "return", "return True", "return 0", "return h"]
    for (head, body), result in zip((methods | {"digest(a)": digest}).items(), results, strict=True):
        yield f"    def {head}:"
        yield from (f"        {line}" for line in (*body, result))


class Code:
    """The body of one function, being written on behalf of `node`."""

    def __init__(self, module: Module, node: str, give_up: str = "return") -> None:
        self.module = module
        self.node = node
        self.give_up = give_up  # the statement that abandons the row
        self.reporting = YES  # when to report that; a row that was rejected on entering a relation leaves in silence
        self.time = "clock.now"  # of the row in hand
        self.behind = ""  # in a traced kernel, the link of what its results rest on, once that has been said
        self._lines: list[str] = []
        self._depth = 1

    def line(self, text: str) -> None:
        self._lines.append("    " * self._depth + text)

    @contextmanager
    def block(self, head: str) -> Iterator[None]:
        self.line(f"{head}:")
        self._depth += 1
        start, behind = len(self._lines), self.behind
        yield
        self.behind = behind
        if len(self._lines) == start:
            self.line("pass")
        self._depth -= 1

    def let(self, source: str) -> str:
        """A variable that holds `source` as it is now."""
        return source if source.isidentifier() else self.variable(source)

    def variable(self, source: str) -> str:
        """A new one, which may be assigned again."""
        self.line(f"{(name := self.module.fresh('x'))} = {source}")
        return name

    def unboxed(self, raw: str, type_: Type) -> Value:
        """Of a raw value, which may be None. For the Python tier only."""
        null = self.let(f"{raw} is None")
        return Value(self.let(f"{self.module.zero(type_)} if {null} else {raw}"), null, type_)

    def call(self, function: Callable[..., Any], *arguments: str) -> str:
        return f"{self.module.name_of(function)}({', '.join(arguments)})"

    def store(self, record: str, values: Iterable[Value]) -> None:
        for number, value in enumerate(values):
            self.line(f"{record}.v{number} = {value.code}; {record}.n{number} = {value.null}")
        if self.module.traced:
            self.line(f"{record}.origin = {self.behind or self.hand}")

    @property
    def hand(self) -> str:
        return self.module.hand(self.node)

    def rests_on(self, *links: str) -> None:
        """Say what lies behind the rows that it stores or sends from here on, such as `record.origin` or `hand`."""
        for link in links if self.module.traced else ():
            self.behind = self.let(f"links.both({self.behind}, {link})" if self.behind else link)

    def reject_if(self, condition: str, cause: Cause, first: str = "0", second: str = "0") -> None:
        """Send the row to the error stream and abandon it. A `cause` that is a function is given the two integers."""
        if condition != NO:
            with self.block(f"if {condition}"):
                request = self.module.handler(rejection(self.node, cause))
                self.line(f"if {self.reporting}: host.ask({request}, {first}, {second})")
                self.line(self.give_up)

    def words(self) -> set[str]:
        return set(re.findall(r"\w+", "\n".join(self._lines)))

    def fields_read(self, row: Row) -> dict[str, Value]:
        words = self.words()
        return {name: value for name, value in row.fields.items() if {value.code, value.null} & words}

    def define(self, *parameters: str, name: str = "") -> Callable[..., Any]:
        name = name or self.module.fresh("f")
        function: Callable[..., Any] = self.module.define(
            name, [f"def {name}({', '.join(parameters)}):", *(self._lines or ["    pass"])]
        )
        return function


def rejection(node: str, cause: Cause) -> Handler:
    def reject(machine: Machine, first: int, second: int) -> None:
        machine.listener.reject(node, cause if isinstance(cause, str) else cause(machine, first, second))

    return reject
