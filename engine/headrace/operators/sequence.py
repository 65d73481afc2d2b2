from collections import abc
from dataclasses import dataclass

from headrace.expressions.checking import Checker
from headrace.expressions.scope import Scope
from headrace.expressions.syntax import quote_name
from headrace.kernel.code import NO, Code, Row, Value
from headrace.kernel.site import Receiver, Site
from headrace.kernel.state import Record
from headrace.kernel.tables import Keyed, KeyedRow
from headrace.operators.keying import Keying, by_partition
from headrace.operators.lanes import for_each, partition_keys, partition_setting
from headrace.operators.operator import Entry, Operator, Stage, Surroundings, report_size
from headrace.operators.scales import COUNT
from headrace.operators.settings import AMOUNT, EXPRESSION, TEXT, setting
from headrace.values.problems import SettingPath, refuse, within
from headrace.values.types import LONG, check_field_name
from headrace.values.wires import Wire


@dataclass(frozen=True, kw_only=True)
class Sequence(Operator):
    entry = Entry(
        "sequence",
        "Sequence",
        "transform",
        "numeric",
        "Numbers the tuples from 1, in a new last field.",
        ("number", "id", "counter", "serial", "row number", "seqnum"),
        takes=("stream",),
    )

    field: str = setting("Output field", "The name of the number, which is a long.", TEXT, "id")
    update: str = setting(
        "Next number", "The output field here means the number before. If blank, that plus 1.", EXPRESSION
    )
    initial: str = setting("Before the first", "The number before the first tuple's. If blank, 0.", AMOUNT)
    partition_by: tuple[str, ...] = partition_setting("Each distinct value is numbered apart.")

    def summary(self) -> str:
        return f"{self.update or self.field}{for_each(self.partition_by)}"

    def scope(self, setting: SettingPath, inputs: abc.Sequence[Wire]) -> Scope:
        fields = super().scope(setting, inputs).fields
        return Scope({**fields, self.field: LONG} if setting == ("update",) else fields)

    def keying(self, inputs: abc.Sequence[Wire]) -> Keying:
        return by_partition(self.partition_by, inputs)

    def check(self, around: Surroundings) -> Stage:
        (wire,) = around.inputs
        with within("field"):
            if check_field_name(self.field) in wire.schema:
                raise refuse(f"the input already has a field `{self.field}`")
        with within("update"):
            text = self.update if self.update.strip() else f"{quote_name(self.field)} + 1"
            if not (update := Checker(self.scope(("update",), around.inputs)).check(text)).type.is_integer:
                raise refuse(f"the next number must be a whole one, and this is of type {update.type}")
        initial, keys = COUNT.amount(self, "initial", least=None), partition_keys(wire, self.partition_by)

        def build(site: Site) -> Receiver:
            state = site.state("counters", counters := Counters(site.module.record(k.type for k in keys), initial))
            if keys:
                report_size(site, counters, "counter")

            def receive(code: Code, _: int, row: Row) -> None:
                code.store(f"{state}.probe", [key.write(code, row.fields) for key in keys])
                before = Value(code.let(f"{state}.last()"), NO, LONG)
                number = update.write(code, {**row.fields, self.field: before})
                code.reject_if(number.null, "the next number is null")
                code.line(f"{state}.keep({number.code})")
                code.rests_on(code.hand)
                site.pass_on(code, row.holding({**row.fields, self.field: Value(number.code, NO, LONG)}))

            return receive

        return Stage((Wire({**wire.schema, self.field: LONG}),), build)


class Counter(KeyedRow):
    def __init__(self, key: Record) -> None:
        super().__init__(key)
        self.number = 0


class Counters(Keyed[Counter]):
    def __init__(self, key: type[Record], initial: int) -> None:
        super().__init__(lambda: Counter(key()))
        self.initial = initial
        self.found = 0

    def last(self) -> int:
        self.found = self.find()
        return self.rows[self.found].number if self.found else self.initial

    def keep(self, number: int) -> None:
        """For the key of the `last` just before."""
        index = self.found or self.add()
        self.rows[index].number = number
