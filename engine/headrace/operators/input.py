from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from headrace.kernel.site import Receiver, Site
from headrace.operators.operator import Entry, Operator, Stage, Surroundings
from headrace.operators.settings import FIELD, TYPE, Choice, Named, setting
from headrace.values.problems import refuse, unknown, within
from headrace.values.types import TIMESTAMP, Schema, check_field_name, parse_type
from headrace.values.wires import Wire

TIME_UNITS = Choice({"s": "seconds", "ms": "milliseconds", "us": "microseconds", "ns": "nanoseconds"})


@dataclass(frozen=True, kw_only=True)
class Input(Operator):
    entry = Entry(
        "input", "Input", "input", "import", "Where tuples enter the flow.", ("source", "stream", "feed"), inputs=(0, 0)
    )

    schema: Mapping[str, str] = setting(
        "Fields", "The name and type of each field.", Named(TYPE, ("Field Name", "Type")), tab="Edit Schema"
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
        types = {}
        for name, text in self.schema.items():
            with within("schema", name):
                types[check_field_name(name)] = parse_type(text)
        return types

    def check(self, around: Surroundings) -> Stage:
        if not self.types:
            raise refuse("an input needs at least one field", "schema")
        if self.time_field and self.time_field not in self.types:
            raise refuse(unknown("field", self.time_field, self.types), "time_field")
        if self.time_field and not ((held := self.types[self.time_field]) == TIMESTAMP or held.is_number):
            raise refuse(
                f"`{self.time_field}` is of type {held}; the clock needs a timestamp or a number", "time_field"
            )

        def build(site: Site) -> Receiver:
            return lambda code, _, row: site.pass_on(code, row)

        return Stage((Wire(self.types),), build)
