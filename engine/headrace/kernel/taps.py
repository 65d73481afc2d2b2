"""What a traced kernel has besides: a tap on every wire, and the notes that operators make. Each is like an output."""

from collections.abc import Sequence

from headrace.kernel.code import NO, Code, Module, Row, Value
from headrace.kernel.links import REVEAL, UNSAID
from headrace.kernel.program import Machine, Port
from headrace.values.types import LONG
from headrace.values.wires import Wire

OUTPUT_ROWS = 65_536  # an output that holds this many is drained, even in the middle of a tuple
ARRIVALS, WINDOWS = "arrivals", "windows"


def tap_name(node: str, what: int | str) -> str:
    """Of an output port's tap, by its number from 1, or of a kind of note."""
    return f"{node}:{what}"


def append_row(code: Code, node: str, name: str, wire: Wire, row: Row, order: str) -> None:
    """Add to the columns of the output `name`."""
    state, request = open_port(code.module, node, name, wire)
    code.line(f"if {state}.count == len({state}.signs): host.ask({request}, {state}.count, 0)")
    index = code.let(f"{state}.count")
    code.line(f"{state}.count = {index} + 1")
    for number, value in enumerate(row.fields.values()):
        code.line(f"{state}.c{number}.values[{index}] = {value.code}")
        code.line(f"{state}.c{number}.nulls[{index}] = {value.null}")
    if wire.relation:
        code.line(f"{state}.signs[{index}] = {row.sign}")
    with code.block("if host.stamps"):
        code.line(f"{state}.entries[{index}] = clock.entry")
        code.line(f"{state}.times[{index}] = clock.now")
        code.line(f"{state}.order[{index}] = {order}")


def open_port(module: Module, node: str, name: str, wire: Wire) -> tuple[str, int]:
    """Its state, and the request that makes room in it."""
    port = module.program.outputs.setdefault(name, Port(wire, list(wire.schema)))

    def make_room(machine: Machine, capacity: int, _: int) -> None:
        if capacity >= OUTPUT_ROWS:
            machine.listener.drain()
            return
        for column in port.columns():
            machine.grow(column, max(16, 4 * capacity))

    return module.shared(f"{name} port", lambda: (module.part(node, "port", port), module.handler(make_room)))


def tap(code: Code, port: int, wire: Wire, row: Row, *, is_input: bool, reveals: bool) -> str:
    """Write down a row as it leaves an output port, and give its link."""
    link = code.let(f"links.row({code.behind or UNSAID}, {code.hand})")
    if is_input and wire.relation:  # a row that leaves is known only by its values
        probe = code.module.part("", "probe", code.module.record(wire.schema.values())())
        code.store(probe, row.fields.values())
        code.line(f"links.marks[{link}] = {probe}.digest()")
    elif is_input:
        code.line(f"links.marks[{link}] = {link}")
    append_row(code, "", tap_name(code.node, port + 1), wire, row, link)
    if reveals:
        code.line(f"if {code.hand} == {REVEAL}: return")
    return link


def note_arrival(code: Code, group: Sequence[Value], position: str) -> None:
    """Say where the row in hand belongs on the timeline."""
    _note(code, ARRIVALS, group, [position], code.hand)


def note_window(code: Code, group: Sequence[Value], start: str, end: str, *details: str) -> None:
    """Say which window gives the row that is sent next. The story's `tell` is given the details."""
    _note(code, WINDOWS, group, [start, end, *details], "links.top + 1")


def _note(code: Code, kind: str, group: Sequence[Value], numbers: Sequence[str], link: str) -> None:
    if code.module.traced:
        fields = {f"group{place}": value for place, value in enumerate(group)}
        fields |= {f"number{place}": Value(number, NO, LONG) for place, number in enumerate(numbers)}
        wire = Wire({name: value.type for name, value in fields.items()})
        append_row(code, "", tap_name(code.node, kind), wire, Row(fields), link)


def gather(code: Code, keyed: str) -> None:
    """The row in hand also lies behind the key that it has just been counted under."""
    if code.module.traced:
        key = code.let(f"{keyed}.rows[{keyed}.find()].key")
        code.line(f"{key}.origin = links.also({key}.origin, {code.hand})")
