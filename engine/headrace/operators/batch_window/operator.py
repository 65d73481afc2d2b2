from collections.abc import Sequence
from dataclasses import dataclass

from headrace.expressions.scope import Expression
from headrace.kernel.code import Code, Row
from headrace.kernel.program import Machine, Status
from headrace.kernel.site import Receiver, Site
from headrace.operators.batch_window.batches import Batches, ByField, ByRows, ByTime
from headrace.operators.keying import Keying, by_partition, unsplittable
from headrace.operators.lanes import LaneSite, for_each, oldest_first, partition_keys, partition_setting
from headrace.operators.operator import Entry, Operator, Stage, Surroundings
from headrace.operators.scales import CLOCK, COUNT, FINE_DECIMALS, Scale, field_scale, with_unit
from headrace.operators.settings import AMOUNT, FIELD, FLAG, Choice, setting
from headrace.values.problems import plural, refuse, unknown
from headrace.values.wires import Wire

_KINDS = Choice({"time": "a stretch of time", "rows": "a number of rows", "field": "a stretch of a field"})
_BY_FIELD = {"by": ("field",)}


@dataclass(frozen=True, kw_only=True)
class BatchWindow(Operator):
    entry = Entry(
        "batch_window",
        "Batch Window",
        "window",
        "package-variant-closed",
        "Turns a stream into a relation that holds its last full batch. Each batch takes the place of the one before.",
        ("tumbling", "chunk", "collect", "time batch", "length batch", "buffer"),
        takes=("stream",),
    )

    by: str = setting("A batch is", "What decides when a batch closes.", _KINDS, always_written=True)
    field: str = setting("Field", "A batch closes when a row at or past its end arrives.", FIELD, when=_BY_FIELD)
    size: str = setting("Size", "A time, a number of rows, or a span of the field.", AMOUNT)
    start: str = setting(
        "Start",
        "Boundaries lie here, and at every size from here. If blank, they count from the first row.",
        AMOUNT,
        when={"by": ("time", "field")},
    )
    start_field: str = setting("Start field", "Take the start from the first row's value here.", FIELD, when=_BY_FIELD)
    timeout: str = setting(
        "Timeout",
        "Send an open batch after this long on the clock, and again whole if more rows join it.",
        AMOUNT,
        when=_BY_FIELD,
    )
    at_once: bool = setting(
        "Rows enter at once",
        "The relation holds the batch that is filling, and empties when it closes.",
        FLAG,
        when={"by": ("time", "rows")},
    )
    partition_by: tuple[str, ...] = partition_setting("Each distinct value has batches of its own.")

    def summary(self) -> str:
        unit = {"time": "s", "rows": "rows", "field": f"of {self.field}"}[self.by]
        return f"every {with_unit(self.size, unit)}{for_each(self.partition_by)}" if self.size else ""

    def keying(self, inputs: Sequence[Wire]) -> Keying:
        if self.by != "rows":
            return unsplittable("only batches of a number of rows can be split")
        return by_partition(self.partition_by, inputs, drains=bool(self.timeout))

    def check(self, around: Surroundings) -> Stage:
        schema = around.inputs[0].schema
        scale = COUNT if self.by == "rows" else CLOCK
        if self.by == "field":
            scale = field_scale(self.field, schema, (self.size, self.start), FINE_DECIMALS)
        if self.start_field and self.start.strip():
            raise refuse("give a start or a start field, not both", "start_field")
        if self.start_field and schema.get(self.start_field) != schema[self.field]:
            alike = (name for name, type_ in schema.items() if type_ == schema[self.field])
            raise refuse(unknown(f"field of type {schema[self.field]}", self.start_field, alike), "start_field")
        if not (size := scale.amount(self, "size")):
            raise refuse("a batch needs a size", "size")
        origin, timeout = scale.amount(self, "start", least=None), CLOCK.amount(self, "timeout")
        keys = partition_keys(around.inputs[0], self.partition_by)
        output = Wire(schema, relation=True, leaving=oldest_first(keys), resets=True)
        return Stage((output,), lambda site: self._build(site, scale, keys, size, origin, timeout))

    def _build(
        self, site: Site, scale: Scale, keys: Sequence[Expression], size: int, origin: int, timeout: int
    ) -> Receiver:
        kinds: dict[str, type[Batches]] = {"rows": ByRows, "time": ByTime, "field": ByField}
        lanes = LaneSite(site, keys)
        batches = lanes.make(kinds[self.by], size, timed=self.by == "time" or bool(timeout))
        batches.at_once, batches.aligned, batches.origin = self.at_once, bool(self.start.strip()), origin
        if isinstance(batches, ByField):
            batches.timeout = timeout
            site.on_finish[:] = [f"{lanes.state}.finish()"]

        def status(machine: Machine) -> Status:
            unsent = machine.get(batches, "unsent")
            return Status(machine.get(batches.lines, "held"), f"{plural(unsent, 'row')} in an open batch", unsent > 0)

        site.report(status)

        def receive(code: Code, _: int, row: Row) -> None:
            fields = (self.field, self.start_field or self.field) if self.by == "field" else ()
            positions = {name: scale.position(code, row.fields[name]) for name in dict.fromkeys(fields)}
            lanes.arrive(code, row, *(positions[name] for name in fields))

        return receive
