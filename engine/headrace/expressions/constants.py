"""The value of an expression that needs no row, from the same code that a flow would run."""

from typing import Any

from headrace.expressions.scope import Expression
from headrace.kernel.code import Code, Module
from headrace.kernel.python_tier import PythonMachine
from headrace.values.problems import refuse

_MOST_BREATHS = 4


class _Refusing:
    _breaths = 0

    def reject(self, node: str, cause: str) -> None:
        raise refuse(cause)

    def drain(self) -> None:
        pass

    def make_room(self, size: int) -> None:
        pass

    def breathe(self) -> None:
        self._breaths += 1
        if self._breaths > _MOST_BREATHS:
            raise refuse("this takes too long to be worked out before the flow runs")


def evaluate(expression: Expression) -> Any:
    code = Code(module := Module(tick=0, seed=0), "constant")
    value = expression.write(code, {})
    if module.program.clock_users:
        raise refuse("this is worked out before the flow runs, and so cannot read the clock")
    code.line(f"return None if {value.null} else {value.code}")
    PythonMachine(module.program, _Refusing())
    return code.define()()
