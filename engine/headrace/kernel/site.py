"""Where one operator writes its part of the kernel, and reaches the operators after it."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from headrace.kernel.code import YES, Cause, Code, Module, Row, Value, either, rejection, stored
from headrace.kernel.links import STEP_END
from headrace.kernel.program import Machine, Status
from headrace.kernel.state import Record, Struct, Transient
from headrace.kernel.stories import Story
from headrace.kernel.taps import tap
from headrace.values.wires import PLUS, Wire

Receiver = Callable[[Code, int, Row], None]  # writes what happens to a row at an input port; it may end in `return`
Emitter = Callable[[Record, int, int], None]  # a row, its sign, its time


@dataclass
class Timer:
    """`state.deadline()` says when `state.on_timer()` is next due. Each firing is a step."""

    state: str
    drains: bool  # whether it still fires once the input has ended


@dataclass(frozen=True)
class Kept:
    fields: Sequence[str]
    record: type[Record]
    emit: Emitter

    def store(self, code: Code, record: str, row: Row) -> None:
        code.store(record, [row.fields[name] for name in self.fields])


@dataclass(eq=False)
class Site:
    module: Module
    node: str
    rank: int  # in the flow, sources first
    inputs: Sequence[Wire]
    outputs: Sequence[Wire]
    readers: list[list[tuple[Site, int]]]  # of each output port: the sites that it feeds, and at which port
    receiver: Receiver | None = None
    hears_resets: bool = False  # otherwise the receiver is never given a row whose sign is RESET
    timers: list[Timer] = field(default_factory=list)
    on_start: list[str] = field(default_factory=list)  # statements, run as one step once the clock is set
    on_step_end: list[str] = field(default_factory=list)  # statements
    on_finish: list[str] = field(default_factory=list)  # calls at the end of input, giving the time to run the clock to
    on_reveal: list[str] = field(default_factory=list)  # statements that emit open windows, as the end of a trace
    _functions: dict[int, tuple[Callable[..., Any], list[int]]] = field(default_factory=dict)
    _inlined: set[int] = field(default_factory=set)

    def code(self, give_up: str = "return") -> Code:
        return Code(self.module, self.node, give_up)

    def state(self, name: str, struct: Struct) -> str:
        if not isinstance(struct, Transient):
            self.module.program.stories.setdefault(self.node, Story())
        return self.module.part(self.node, name, struct)

    def tell(self, story: Story) -> None:
        self.module.program.stories[self.node] = story

    def take_in_hand(self, code: Code, link: str | int) -> None:
        """For a traced kernel: what the operator is about to act on."""
        if self.module.traced:
            code.line(f"{self.module.hand(self.node)} = {link}")

    def record(self, wire: Wire) -> type[Record]:
        return self.module.record(wire.schema.values())

    def timer(self, state: str, *, drains: bool = False) -> None:
        """The state must call `clock.wake_by` whenever its deadline comes nearer."""
        self.timers.append(Timer(state, drains))
        self.module.program.clock_users.add(self.node)

    def rejection(self, cause: Cause) -> int:
        """The request with which a method sends a row to the error stream: `host.ask(request, first, second)`."""
        return self.module.handler(rejection(self.node, cause))

    def report(self, reporter: Callable[[Machine], Status]) -> None:
        self.module.program.reporters[self.node] = reporter

    def pass_on(self, code: Code, row: Row, port: int = 0) -> None:
        """Send a row on as the last thing that `code` does, which lets the next operator write in place."""
        self._send(code, row, port, inline=True)

    def emit(self, code: Code, row: Row, port: int = 0) -> None:
        """Send a row on, and carry on afterwards."""
        self._send(code, row, port, inline=False)

    def emitter(self, port: int = 0) -> Emitter:
        """A function with which a method sends on a record of all the output's fields."""
        code, wire = self.code(), self.outputs[port]
        fields = dict(zip(wire.schema, stored("record", wire.schema.values()), strict=True))
        code.rests_on("record.origin")
        self.emit(code, Row(fields, "sign" if wire.relation else str(PLUS), "time"), port)
        return code.define("record", "sign", "time")

    def keeping(self, port: int = 0) -> Kept:
        """For an operator that holds rows and sends them on unchanged: it need keep only the fields that are read."""
        body, row = self.code(), self.parameters(self.outputs[port])
        if self.module.traced:
            return self._keeping_all(self.module.traced.keepings, port)
        self.pass_on(body, row, port)
        needed = body.fields_read(row)
        self.module.program.keepings.append(list(needed))
        send = body.define("sign", "time", *(part for value in needed.values() for part in (value.code, value.null)))
        code, types = self.code(), [value.type for value in needed.values()]
        code.line(
            code.call(send, "sign", "time", *(f"{value.code}, {value.null}" for value in stored("record", types)))
        )
        self.module.program.kept_fields.setdefault(self.node, []).extend(needed)
        return Kept(list(needed), self.module.record(types), code.define("record", "sign", "time"))

    def _keeping_all(self, keepings: Sequence[Sequence[str]], port: int) -> Kept:
        """Taps read every field. Those that the plain kernel keeps come first, so that its snapshots fit."""
        code, wire, done = self.code(), self.outputs[port], self.module.program.keepings
        done.append(needed := list(keepings[len(done)]))
        names = list(dict.fromkeys([*needed, *wire.schema]))
        types = [wire.schema[name] for name in names]
        held = dict(zip(names, stored("record", types), strict=True))
        for name in names[len(needed) :]:
            held[name] = Value(held[name].code, either(held[name].null, "record.origin == 0"), held[name].type)
        code.rests_on("record.origin")
        fields = {name: held[name] for name in wire.schema}
        self.emit(code, Row(fields, "sign" if wire.relation else str(PLUS), "time"), port)
        record = self.module.record(types[: len(needed)], extras=types[len(needed) :])
        return Kept(names, record, code.define("record", "sign", "time"))

    def step_ender(self, port: int = 0) -> Callable[[], None]:
        """A function with which a method ends the step early for everything after `port`."""
        code = self.code()
        end_steps(code, downstream(site for site, _ in self.readers[port]))
        return code.define()

    def _send(self, code: Code, row: Row, port: int, *, inline: bool) -> None:
        link = ""
        if self.module.traced:
            link = tap(code, port, self.outputs[port], row, is_input=not self.inputs, reveals=bool(self.on_reveal))
        code.line(f"{self.module.name_of(self.module.program.counts[self.node])}.port{port + 1} += 1")
        for number, (reader, at) in enumerate(self.readers[port], 1):
            reader.take_in_hand(code, link)
            reader.receive(code, at, row, inline=inline and number == len(self.readers[port]))

    def receive(self, code: Code, port: int, row: Row, *, inline: bool) -> None:
        if inline and port not in self._functions and port not in self._inlined:
            self._inlined.add(port)
            self._write(code, port, row)
        else:
            function, used = self.function(port)
            arguments = _flattened(row)
            code.line(code.call(function, *(arguments[index] for index in used)))

    def function(self, port: int) -> tuple[Callable[..., Any], list[int]]:
        """An input port as a function of its own, and which parts of a row it needs."""
        if port not in self._functions:
            code, row = self.code(), self.parameters(self.inputs[port])
            self._write(code, port, row)
            words, names = code.words(), _flattened(row)
            # Only what the body reads becomes a parameter, so a field that nothing needs is never even loaded.
            used = [index for index, name in enumerate(names) if name.isidentifier() and name in words]
            self._functions[port] = code.define(*(names[index] for index in used)), used
        return self._functions[port]

    def _write(self, code: Code, port: int, row: Row) -> None:
        assert self.receiver
        wire, sender = self.inputs[port], (code.node, code.reporting, code.time, code.behind)
        code.node, code.reporting = self.node, f"{row.sign} > 0" if wire.leaving.matched else YES
        code.time, code.behind = row.time, ""
        if wire.resets and not self.hears_resets:
            code.line(f"if not {row.sign}: return")
        self.receiver(code, port, row)
        code.node, code.reporting, code.time, code.behind = sender

    def parameters(self, wire: Wire) -> Row:
        fresh = self.module.fresh
        fields = {name: Value(fresh("v"), fresh("n"), type_) for name, type_ in wire.schema.items()}
        return Row(fields, "sign" if wire.relation else str(PLUS), "time")


def _flattened(row: Row) -> list[str]:
    return [row.sign, row.time, *(part for value in row.fields.values() for part in (value.code, value.null))]


def downstream(sites: Iterable[Site]) -> list[Site]:
    """These sites and all that they feed, sources first."""
    found = set(waiting := list(sites))
    while waiting:
        fed = {reader for port in waiting.pop().readers for reader, _ in port} - found
        found |= fed
        waiting += fed
    return sorted(found, key=lambda site: site.rank)


def end_steps(code: Code, sites: Iterable[Site]) -> None:
    for site in sites:
        for statement in site.on_step_end:
            site.take_in_hand(code, STEP_END)
            code.line(statement)
