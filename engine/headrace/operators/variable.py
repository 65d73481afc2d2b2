from dataclasses import dataclass

from headrace.expressions.checking import Checker
from headrace.expressions.constants import evaluate
from headrace.expressions.functions import converted, fits
from headrace.expressions.scope import Expression, Fields, Scope
from headrace.kernel.code import Code, Module, Row, Value, stored
from headrace.kernel.program import Machine, Status
from headrace.kernel.site import Receiver, Site
from headrace.kernel.state import Struct
from headrace.operators.operator import Entry, Operator, Stage, Surroundings
from headrace.operators.settings import EXPRESSION, setting
from headrace.values.cells import to_text
from headrace.values.problems import refuse, shorten, within
from headrace.values.types import LONG, Type, common_type


def _record(module: Module, node: str, raw: object, type_: Type) -> Struct:
    def make() -> Struct:
        record = module.record([type_])()
        vars(record).update(v0=type_.zero if raw is None else raw, n0=raw is None)
        module.part(node, "value", record)
        return record

    return module.shared(node, make)


@dataclass(frozen=True, kw_only=True)
class Variable(Operator):
    entry = Entry(
        "variable",
        "Variable",
        "state",
        "variable",
        "A value that any expression may use by this node's name. Each tuple that arrives updates it, and passes on.",
        ("dynamic variable", "threshold", "remember", "latest", "global", "setting"),
        takes=("stream",),
    )

    initial: str = setting("Initial value", "It gives the variable its type, as in 0.0 or string(null).", EXPRESSION)
    update: str = setting("New value", "From the tuple's fields and the variable itself.", EXPRESSION)

    def summary(self) -> str:
        return self.update

    def _start(self) -> tuple[object, Type]:
        constants = {name: shared for name, shared in Scope().shared.items() if not shared.changes}
        with within("initial"):
            initial = Checker(Scope(shared=constants)).field(self.initial)
            return evaluate(initial), LONG if initial.type.is_integer else initial.type

    def reading(self, node: str) -> Expression:
        """What the name of this node means in an expression."""
        raw, type_ = self._start()

        def writer(code: Code, _: Fields, __: str) -> Value:
            (held,) = stored(code.module.name_of(_record(code.module, node, raw, type_)), [type_])
            return Value(code.let(held.code), code.let(held.null), type_)

        return Expression(type_, writer, changes=True)

    def check(self, around: Surroundings) -> Stage:
        raw, type_ = self._start()
        with within("update"):
            update = Checker(self.scope(("update",), around.inputs)).check(self.update)
            if not (fits(update.type, type_) and common_type(update.type, type_)):
                raise refuse(f"the variable is of type {type_}, and this is of type {update.type}")

        def build(site: Site) -> Receiver:
            record = _record(site.module, site.node, raw, type_)

            def status(machine: Machine) -> Status:
                return Status(
                    1, shorten(to_text(None if machine.get(record, "n0") else machine.get(record, "v0"), type_))
                )

            site.report(status)

            def receive(code: Code, _: int, row: Row) -> None:
                code.store(site.module.name_of(record), [converted(update, type_).write(code, row.fields)])
                site.pass_on(code, row)

            return receive

        return Stage(tuple(around.inputs), build)
