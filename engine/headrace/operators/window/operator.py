from collections.abc import Sequence
from dataclasses import dataclass

from headrace.expressions.scope import Expression
from headrace.kernel.code import Code, Row
from headrace.kernel.site import Receiver, Site
from headrace.kernel.state import NEVER
from headrace.kernel.stories import Story
from headrace.kernel.taps import note_arrival
from headrace.operators.keying import Keying, by_partition, unchanged
from headrace.operators.lanes import for_each, oldest_first, partition_keys, partition_setting
from headrace.operators.operator import Entry, Operator, Stage, Surroundings, report_size
from headrace.operators.scales import CLOCK, COUNT, FINE_DECIMALS, Scale, field_scale, with_unit
from headrace.operators.settings import AMOUNT, FIELD, FLAG, Choice, setting
from headrace.operators.window.sliding import ByRows, ByTime, Sliding
from headrace.values.problems import plural, refuse
from headrace.values.wires import Wire

_KINDS = Choice(
    {
        "time": "the last stretch of time",
        "rows": "the last rows",
        "field": "the last stretch of a field",
        "now": "this instant",
        "unbounded": "every row so far",
    }
)
_SIZED = {"by": ("time", "rows", "field")}


@dataclass(frozen=True, kw_only=True)
class Window(Operator):
    entry = Entry(
        "window",
        "Window",
        "window",
        "arrow-expand-horizontal",
        "Turns a stream into a relation that holds its latest rows. They leave in the order that they came.",
        ("sliding", "range", "last", "recent", "length", "partition", "latest", "expire"),
        takes=("stream",),
    )

    by: str = setting("Holds", "What decides how long a row stays.", _KINDS, always_written=True)
    field: str = setting(
        "Field", "A row leaves once one arrives that exceeds it here by the size.", FIELD, when={"by": ("field",)}
    )
    size: str = setting("Size", "A time, a number of rows, or a span of the field.", AMOUNT, when=_SIZED)
    slide: str = setting("Slide", "Move only at multiples of this, and hold still in between.", AMOUNT, when=_SIZED)
    most_rows: str = setting(
        "At most", "Beyond this many rows, the oldest leaves early.", AMOUNT, when={"by": ("time",)}
    )
    partition_by: tuple[str, ...] = partition_setting("Each distinct value has a window of its own.", when=_SIZED)
    separate_steps: bool = setting(
        "A step for each partition",
        "Partitions whose rows are due to leave at the same instant take turns.",
        FLAG,
        when={"by": ("time",)},
    )

    def summary(self) -> str:
        units = {"time": "s", "rows": "row" if self.size == "1" else "rows", "field": f"of {self.field}"}
        if self.by not in units:
            return _KINDS.labels[self.by]
        slide = f" every {self.slide}" if self.slide else ""
        return f"last {with_unit(self.size, units[self.by])}{slide}{for_each(self.partition_by)}" if self.size else ""

    def keying(self, inputs: Sequence[Wire]) -> Keying:
        if self.partition_by or self.most_rows or self.by in ("rows", "field"):
            return by_partition(self.partition_by, inputs)
        return Keying([unchanged(inputs)])

    def check(self, around: Surroundings) -> Stage:
        schema = around.inputs[0].schema
        if self.by == "unbounded":
            return Stage((Wire(schema, relation=True),), lambda site: lambda code, _, row: site.pass_on(code, row))
        scale = COUNT if self.by == "rows" else CLOCK
        if self.by == "field":
            scale = field_scale(self.field, schema, (self.size, self.slide), FINE_DECIMALS)
        if self.by != "now" and not self.size.strip():
            raise refuse("a window needs a size", "size")
        size = around.tick if self.by == "now" else scale.amount(self, "size")
        slide, most_rows = scale.amount(self, "slide"), COUNT.amount(self, "most_rows")
        keys = partition_keys(around.inputs[0], self.partition_by)
        output = Wire(schema, relation=True, leaving=oldest_first(keys))
        return Stage((output,), lambda site: self._build(site, scale, keys, size, slide, most_rows))

    def _build(
        self, site: Site, scale: Scale, keys: Sequence[Expression], size: int, slide: int, most_rows: int
    ) -> Receiver:
        kept = site.keeping()
        kind = {"rows": ByRows, "field": Sliding}.get(self.by, ByTime)
        window = kind(site.module.program.clock, site.module.record(key.type for key in keys), kept.record, size, slide)
        window.emit = kept.emit
        state = site.state("window", window)
        if isinstance(window, ByTime):
            window.most_rows, window.separate_steps = most_rows or NEVER, self.separate_steps
            site.timer(state)
        report_size(site, window.queue, "row", " held")

        def awaits(oldest: int, held: int) -> str:
            if self.by == "rows":
                return "" if slide else f"the oldest leaves after {plural(size - held + 1, 'more row')}"
            due = scale.brief(-window.edge(-oldest - size))
            return f"the oldest leaves when {self.field or 'the clock'} reaches {due}"

        site.tell(Story("", "" if self.by == "rows" else self.field or "clock", scale.brief, scale.unit, None, awaits))

        def receive(code: Code, _: int, row: Row) -> None:
            position = scale.position(code, row.fields[self.field]) if self.by == "field" else row.time
            code.store(f"{state}.partitions.probe", group := [key.write(code, row.fields) for key in keys])
            note_arrival(code, group, position)
            kept.store(code, f"{state}.row", row)
            code.line(f"{state}.arrive({position}, {row.time})")

        return receive
