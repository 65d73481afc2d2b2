"""Calling an ordinary Python function from a kernel, which remembers recent results so as to call it seldom."""

from collections.abc import Callable, Sequence
from typing import Any

from headrace.kernel.code import Code, Value, either, stored
from headrace.kernel.driver import Host
from headrace.kernel.program import Machine
from headrace.kernel.state import Record, Transient
from headrace.kernel.tables import Keyed, KeyedRow
from headrace.values.types import Type

_RESULTS_KEPT = 2**16


class Remembered(KeyedRow):
    def __init__(self, key: Record, result: Record) -> None:
        super().__init__(key)
        self.result = result


class HostCall(Transient):
    def __init__(self, host: Host, arguments: type[Record], result: type[Record]) -> None:
        self.host = host
        self.request = 0
        self.results = Keyed(lambda: Remembered(arguments(), result()))
        self.result = result()
        self.failed = False

    def run(self, remember: bool, reporting: bool) -> bool:
        index = self.results.find() if remember else 0
        if index:
            self.result.copy(self.results.rows[index].result)
            return True
        self.failed = False
        self.host.ask(self.request, reporting, 0)
        if remember and not self.failed:
            if self.results.held == _RESULTS_KEPT:
                self.results.clear()
            index = self.results.add()
            self.results.rows[index].result.copy(self.result)
        return not self.failed


def call_host(
    code: Code,
    function: Callable[..., Any],
    arguments: Sequence[Value],
    result: Type,
    skip: str,
    *,
    nulls: bool = False,
    remember: bool = True,
) -> Value:
    """`function` takes raw values and gives one. If it raises `ValueError`, the row is rejected.

    Unless it takes `nulls`, a null among its arguments gives null.
    """
    module, node = code.module, code.node
    call = HostCall(module.program.host, module.record(value.type for value in arguments), module.record([result]))
    probe = call.results.probe

    def handle(machine: Machine, reporting: int, _: int) -> None:
        try:
            value = function(*machine.read(probe))
        except (ValueError, ArithmeticError) as error:
            machine.set(call, "failed", True)
            if reporting:
                machine.listener.reject(node, str(error))
        else:
            machine.write(call.result, (value,))

    call.request = module.handler(handle)
    state = module.part(node, "call", call)
    null = code.let(either(skip, *(value.null for value in arguments if not nulls)))
    # As keys 0.0 and -0.0 are one, though they print differently.
    worth = " and ".join(f"{value.code} != 0.0" for value in arguments if value.type.is_floating) or "True"
    if not remember or result.has_lists or any(value.type.has_lists for value in arguments):
        worth = "False"
    with code.block(f"if not {null}"):
        code.store(f"{state}.results.probe", arguments)
        code.line(f"if not {state}.run({worth}, {code.reporting}): {code.give_up}")
    (answer,) = stored(f"{state}.result", [result])
    value = code.let(f"{module.zero(result)} if {null} else {answer.code}")
    return Value(value, code.let(either(null, answer.null)), result)
