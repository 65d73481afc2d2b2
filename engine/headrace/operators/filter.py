from collections.abc import Sequence
from dataclasses import dataclass

from headrace.expressions.checking import Checker
from headrace.kernel.code import Code, Row
from headrace.kernel.site import Receiver, Site
from headrace.operators.keying import Keying, unchanged
from headrace.operators.operator import MAX_PORTS, Entry, Operator, Stage, Surroundings
from headrace.operators.settings import EXPRESSION, FLAG, ListOf, setting
from headrace.values.problems import refuse, within
from headrace.values.wires import Wire


@dataclass(frozen=True, kw_only=True)
class Filter(Operator):
    entry = Entry(
        "filter",
        "Filter",
        "transform",
        "filter-outline",
        "Sends each tuple to the port of the first predicate that is true of it.",
        ("where", "if", "condition", "route", "switch", "threshold"),
    )

    predicates: tuple[str, ...] = setting(
        "Predicates", "One output port each, tried in order. Null is not a match.", ListOf(EXPRESSION), tab="Predicates"
    )
    unmatched: bool = setting(
        "Port for unmatched tuples", "A last port for the tuples that match nothing.", FLAG, tab="Predicates"
    )

    def output_labels(self) -> tuple[str, ...]:
        return (*map(str, range(1, max(1, len(self.predicates)) + 1)), *(["else"] if self.unmatched else []))

    def summary(self) -> str:
        return "; ".join(self.predicates)

    def keying(self, inputs: Sequence[Wire]) -> Keying:
        return Keying([unchanged(inputs)] * len(self.output_labels()))

    def check(self, around: Surroundings) -> Stage:
        (wire,) = around.inputs
        if not 0 < len(self.predicates) <= MAX_PORTS:
            raise refuse(f"at most {MAX_PORTS} predicates" if self.predicates else "add a predicate", "predicates")
        tests = []
        for index, text in enumerate(self.predicates):
            with within("predicates", index):
                tests.append(Checker(self.scope((), around.inputs)).predicate(text))
        last = len(self.output_labels()) - 1

        def build(site: Site) -> Receiver:
            site.hears_resets = True

            def receive(code: Code, _: int, row: Row) -> None:
                if wire.resets:
                    with code.block(f"if not {row.sign}"):
                        for port in range(last + 1):
                            site.emit(code, row, port)
                        code.line("return")
                for port, test in enumerate(tests[:last]):
                    with code.block(f"if {test.write(code, row.fields).code}"):
                        site.emit(code, row, port)
                        code.line("return")
                if not self.unmatched:
                    code.line(f"if not {tests[last].write(code, row.fields).code}: return")
                site.pass_on(code, row, last)

            return receive

        return Stage((wire,) * (last + 1), build)
