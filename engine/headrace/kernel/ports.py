"""How rows enter a kernel from columns, and leave it into columns."""

from headrace.kernel.code import Code, Row
from headrace.kernel.program import Port
from headrace.kernel.site import Receiver, Site
from headrace.kernel.taps import append_row, open_port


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
    def receive(code: Code, _: int, row: Row) -> None:
        append_row(code, site.node, name or site.node, site.inputs[0], row, "host.emitted")
        code.line("host.emitted += 1")

    open_port(site.module, site.node, name or site.node, site.inputs[0])
    return receive
