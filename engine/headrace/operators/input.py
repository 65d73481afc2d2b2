from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from headrace.kernel.code import Code, Row
from headrace.kernel.site import Receiver, Site
from headrace.kernel.state import Record
from headrace.kernel.tables import Keyed, KeyedRow
from headrace.operators.operator import Entry, Operator, Stage, Surroundings, report_size
from headrace.operators.schemas import declared_schema
from headrace.operators.settings import FIELD, FLAG, SCHEMA, Choice, setting
from headrace.values.problems import refuse, unknown
from headrace.values.types import TIMESTAMP, Schema
from headrace.values.wires import Leaving, Wire

TIME_UNITS = Choice({"s": "seconds", "ms": "milliseconds", "us": "microseconds", "ns": "nanoseconds"})


@dataclass(frozen=True, kw_only=True)
class Input(Operator):
    entry = Entry(
        "input", "Input", "input", "import", "Where tuples enter the flow.", ("source", "stream", "feed"), inputs=(0, 0)
    )

    schema: Mapping[str, str] = setting("Fields", "The name and type of each field.", SCHEMA, tab="Edit Schema")
    relation: bool = setting(
        "A relation",
        "Rows can be deleted as well as inserted, so the input is a table that changes.",
        FLAG,
        tab="Edit Schema",
    )
    time_field: str = setting(
        "Clock field", "A timestamp or number that moves the clock as each tuple arrives.", FIELD, tab="Time"
    )
    time_unit: str = setting(
        "Numbers count", "The unit of a time that is given as a bare number.", TIME_UNITS, tab="Time"
    )

    def summary(self) -> str:
        return ", ".join(self.schema)

    @cached_property
    def types(self) -> Schema:
        return declared_schema(self.schema)

    def check(self, around: Surroundings) -> Stage:
        if not self.types:
            raise refuse("an input needs at least one field", "schema")
        if self.time_field and self.time_field not in self.types:
            raise refuse(unknown("field", self.time_field, self.types), "time_field")
        if self.time_field and not ((held := self.types[self.time_field]) == TIMESTAMP or held.is_number):
            raise refuse(
                f"`{self.time_field}` is of type {held}; the clock needs a timestamp or a number", "time_field"
            )

        if self.relation:
            return Stage((Wire(self.types, relation=True, leaving=Leaving.ANY_ORDER),), _checking_deletions)
        return Stage((Wire(self.types),), lambda site: lambda code, _, row: site.pass_on(code, row))


class Copies(KeyedRow):
    def __init__(self, key: Record) -> None:
        super().__init__(key)
        self.count = 0


class Contents(Keyed[Copies]):
    def change(self, sign: int) -> bool:
        """False if there is no such row to delete."""
        index = self.find() or (self.add() if sign > 0 else 0)
        if index:
            self.rows[index].count += sign
            if not self.rows[index].count:
                self.remove(index)
        return index != 0


def _checking_deletions(site: Site) -> Receiver:
    record = site.record(site.outputs[0])
    state = site.state("contents", contents := Contents(lambda: Copies(record())))
    report_size(site, contents, "distinct row")

    def receive(code: Code, _: int, row: Row) -> None:
        code.store(f"{state}.probe", row.fields.values())
        code.reject_if(f"not {state}.change({row.sign})", "cannot delete this row: the relation does not hold it")
        site.pass_on(code, row)

    return receive
