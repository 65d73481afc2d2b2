"""How rows enter a kernel from columns, and leave it into columns."""

from headrace.kernel.code import Code, Row
from headrace.kernel.program import Machine, Port
from headrace.kernel.site import Receiver, Site

OUTPUT_ROWS = 65_536  # an output that holds this many is drained, even in the middle of a tuple


def read_input(site: Site, code: Code) -> None:
    """Write the delivery of an input's next row."""
    wire = site.outputs[0]
    body, row = site.code(), site.parameters(wire)
    assert site.receiver
    site.receiver(body, 0, row)
    needed = body.fields_read(row)
    port = site.module.program.inputs[site.node] = Port(wire, list(needed))
    state = site.state("port", port)
    index = code.let(f"{state}.count")
    code.line(f"{state}.count = {index} + 1")
    arguments = {"time": "clock.now", "sign": f"{state}.signs[{index}]" if wire.relation else "1"}
    for number, value in enumerate(needed.values()):
        arguments[value.code] = f"{state}.c{number}.values[{index}]"
        arguments[value.null] = f"{state}.c{number}.nulls[{index}]"
    code.line(code.call(body.define(*arguments), *arguments.values()))


def write_output(site: Site, name: str = "") -> Receiver:
    wire = site.inputs[0]
    port = site.module.program.outputs[name or site.node] = Port(wire, list(wire.schema))
    state = site.state("port", port)

    def make_room(machine: Machine, capacity: int, _: int) -> None:
        if capacity >= OUTPUT_ROWS:
            machine.listener.drain()
            return
        for column in port.columns():
            machine.grow(column, max(16, 4 * capacity))

    request = site.module.handler(make_room)

    def receive(code: Code, _: int, row: Row) -> None:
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
            code.line(f"{state}.order[{index}] = host.emitted")
        code.line("host.emitted += 1")

    return receive
