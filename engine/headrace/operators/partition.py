from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from headrace.expressions.checking import Checker
from headrace.expressions.functions import widen
from headrace.expressions.library.logic import shared_type
from headrace.kernel.code import Code, Row
from headrace.kernel.site import Receiver, Site
from headrace.kernel.state import Record, Struct
from headrace.operators.keying import Keying, partitions, unchanged, unsplittable
from headrace.operators.operator import Entry, Operator, Stage, Surroundings
from headrace.operators.settings import EXPRESSION, TEXT, ListOf, setting
from headrace.values.problems import refuse, within
from headrace.values.types import check_field_name
from headrace.values.wires import Leaving, Wire


@dataclass(frozen=True, kw_only=True)
class Partition(Operator):
    entry = Entry(
        "partition",
        "Partition",
        "transform",
        "view-column-outline",
        "Adds a key for later operators to partition by. Tuples with different keys never share a step.",
        ("key by", "label", "range", "bucket", "classify"),
    )

    keys: tuple[str, ...] = setting(
        "Keys", "A tuple comes out once for each of these that is not null, in order.", ListOf(EXPRESSION)
    )
    field: str = setting("Output field", "The name of the key.", TEXT, "key")

    def summary(self) -> str:
        return "; ".join(self.keys)

    def keying(self, inputs: Sequence[Wire]) -> Keying:
        if len(self.keys) > 1:
            return unsplittable("it gives one tuple several keys")
        return Keying([{**unchanged(inputs), self.field: partitions(self.keys, inputs)[0]}], follows_runs=True)

    def check(self, around: Surroundings) -> Stage:
        (wire,) = around.inputs
        if not (keys := Checker(self.scope(("keys",), around.inputs)).each("keys", self.keys)):
            raise refuse("add a key", "keys")
        if not (type_ := shared_type(keys)):
            raise refuse("the keys must all be of one type", "keys")
        with within("field"):
            if check_field_name(self.field) in wire.schema:
                raise ValueError(f"the input already has a field `{self.field}`")

        def build(site: Site) -> Receiver:
            site.hears_resets = True
            runs = Runs(site.module.record([type_]))
            runs.end_step = site.step_ender()
            state = site.state("runs", runs)
            site.on_step_end.append(f"{state}.open = False")

            def receive(code: Code, _: int, row: Row) -> None:
                code.rests_on(code.hand)
                for key in [widen(code, key.write(code, row.fields), type_) for key in keys]:
                    with code.block(f"if not {key.null}"):
                        code.store(f"{state}.key", [key])
                        code.line(f"{state}.arrive()")
                        site.emit(code, row.holding({**row.fields, self.field: key}))

            return receive

        leaving = Leaving.ANY_ORDER if wire.leaving.matched else wire.leaving
        return Stage((replace(wire, schema={**wire.schema, self.field: type_}, leaving=leaving),), build)


class Runs(Struct):
    """Ends the step wherever the key changes."""

    end_step: Callable[[], None]

    def __init__(self, key: type[Record]) -> None:
        self.key = key()
        self.last = key()
        self.open = False

    def arrive(self) -> None:
        if self.open and not self.key.equals(self.last):
            self.end_step()
        self.last.copy(self.key)
        self.open = True
