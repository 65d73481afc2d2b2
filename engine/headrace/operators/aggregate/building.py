"""An Aggregate's part of the kernel: its expressions, as glue round `Windows` or `Panes`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import prod
from typing import Any

from headrace.expressions.aggregates import Use
from headrace.expressions.naming import bound_key
from headrace.expressions.scope import Expression, FieldKey
from headrace.expressions.summaries import Arguments, Summaries
from headrace.kernel.code import NO, Code, Row, Value, stored
from headrace.kernel.program import Machine, Status
from headrace.kernel.site import Receiver, Site
from headrace.kernel.state import NEVER
from headrace.operators.aggregate.axis import Axis
from headrace.operators.aggregate.dimension import Dimension
from headrace.operators.aggregate.panes import Panes
from headrace.operators.aggregate.telling import Teller, TracedPanes, TracedWindows
from headrace.operators.aggregate.windows import CLOSE, EMIT, MOST_WINDOWS, Windows
from headrace.operators.scales import Scale
from headrace.values.problems import plural, refuse
from headrace.values.times import EARLIEST, LATEST, find_zone
from headrace.values.types import TIMESTAMP

_FAR_JUMP = 100  # sizes of a window: far enough to be named as the likely cause of late tuples
_CROWDED = f"a tuple would join more than {MOST_WINDOWS:,} windows; give the dimensions a larger advance, or a size"


@dataclass(frozen=True)
class CheckedDimension:
    name: str
    settings: Dimension
    scale: Scale
    tests: Mapping[str, Expression]  # open, emit, close
    uses: Mapping[str, Use]

    def axis(self) -> Axis:
        return self.settings.axis(self.scale)

    def connect(self, site: Site, axis: Axis) -> None:
        """Give the axis what it needs of the host."""
        field, show = self.settings.field, self.scale.brief
        far = NEVER if self.settings.calendar != "none" else _FAR_JUMP * axis.size

        def late(machine: Machine, position: int, highest: int) -> str:
            before = machine.get(axis, "before")
            jump = f", in a jump from {show(before)} that `max_jump` could refuse," if highest - before > far else ""
            return (
                f"late: {field} is {show(position)}, but {self.name} has reached {show(highest)}{jump} and has no "
                "window for it; set `lateness` to wait for such tuples, or `per_group` if the groups' clocks differ"
            )

        def leapt(_: Machine, position: int, highest: int) -> str:
            return f"{field} jumps from {show(highest)} to {show(position)}, further than {self.name}'s `max_jump`"

        axis.host = site.module.program.host
        axis.late, axis.leapt = site.rejection(late), site.rejection(leapt)
        if self.settings.calendar != "none":
            axis.calendar.follow(site, self.settings.calendar, find_zone(self.settings.zone))

    def store_position(self, code: Code, row: Row, axis: str) -> None:
        if self.settings.type == "time":
            code.line(f"{axis}.position = clock.now")
        elif "open" in self.tests:
            code.line(f"{axis}.signal = {self.tests['open'].write(code, row.fields).code}")
        elif self.settings.type == "field":
            code.line(f"{axis}.position = {self.scale.position(code, row.fields[self.settings.field])}")

    def bounds(self, code: Code, axis: str) -> dict[FieldKey, Value]:
        def bound(position: str) -> Value:
            if self.scale.type == TIMESTAMP:
                position = f"max({EARLIEST}, min({position}, {LATEST}))"
            elif self.scale.type.is_floating:
                position = f"float({position}) / {code.module.constant(self.scale.per_unit)}"
            return Value(f"({position})", NO, self.scale.type)

        bounded = self.settings.size or self.settings.calendar != "none"
        end = bound(f"{axis}.end_of({axis}.shown)") if bounded else code.module.null(self.scale.type)
        return {bound_key("openval", self.name): bound(f"{axis}.shown"), bound_key("closeval", self.name): end}


@dataclass(frozen=True)
class CheckedAggregate:
    dimensions: Sequence[CheckedDimension]
    keys: Mapping[str, Expression]
    fields: Mapping[str, Expression]
    field_uses: Mapping[str, Use]

    def __post_init__(self) -> None:
        axes = [dimension.axis() for dimension in self.dimensions]
        overlap = prod(-(-axis.size // axis.advance) for axis in axes if axis.advance and axis.size < NEVER)
        if overlap > MOST_WINDOWS and not self._shares_panes(axes):
            raise refuse(_CROWDED, "dimensions")

    @property
    def uses(self) -> dict[str, Use]:
        return {**self.field_uses, **{**dimension.uses for dimension in self.dimensions}}

    def _shares_panes(self, axes: Sequence[Axis]) -> bool:
        axis, *others = axes
        plain = not (others or axis.every or axis.timeout or axis.fills_gaps)
        mergeable = axis.counted or axis.timed or not any(use.sequential for use in self.uses.values())
        return plain and mergeable and 0 < axis.advance < axis.size < NEVER

    def _keeper(self, axes: Sequence[Axis], traced: bool) -> type[Panes | Windows]:
        panes, windows = (TracedPanes, TracedWindows) if traced else (Panes, Windows)
        return panes if self._shares_panes(axes) else windows

    def build(self, site: Site) -> Receiver:
        module, axes = site.module, tuple(dimension.axis() for dimension in self.dimensions)
        arguments = Arguments(module, self.uses)
        key = module.record(expression.type for expression in self.keys.values())
        keeper = self._keeper(axes, bool(module.traced))
        summaries = self._summaries(site, arguments, bags_apart=issubclass(keeper, Panes))
        blanks = (each.blank for each in summaries.values())
        windowing = keeper(module.program.host, module.program.clock, axes, key, arguments.record(), *blanks)
        state = site.state("windows", windowing)
        site.tell((teller := Teller(self.dimensions, axes, state)).story())
        site.on_reveal += [f"{state}.reveal()"] if module.traced else []
        windowing.emit = self._emit(site, state, summaries, teller).define("key", *summaries)
        if isinstance(windowing, Windows):
            windowing.verdict = self._verdict(site, state, summaries).define("number", "key", "summary")
            windowing.crowded = site.rejection(_CROWDED)
        for axis, dimension in zip(axes, self.dimensions, strict=True):
            dimension.connect(site, axis)
        windowing.diverts = len(site.outputs) > 1
        if any(axis.timed or axis.timeout for axis in axes):
            site.timer(state, drains=True)
        site.on_finish.append(f"{state}.finish()")
        site.report(lambda machine: self._status(machine, windowing))

        def receive(code: Code, _: int, row: Row) -> None:
            for number, dimension in enumerate(self.dimensions):
                dimension.store_position(code, row, f"{state}.axes[{number}]")
            group = [expression.write(code, row.fields) for expression in self.keys.values()]
            code.store(f"{state}.groups.probe", group)
            teller.note_arrival(code, group)
            arguments.store(code, row.fields, f"{state}.arguments")
            late = code.let(f"{state}.late") if windowing.diverts else ""
            code.line(f"{state}.arrive()")
            if late:
                code.line(f"if {state}.late == {late}: return")
                code.rests_on(code.hand)
                site.pass_on(code, row, 1)

        return receive

    def _summaries(self, site: Site, arguments: Arguments, *, bags_apart: bool) -> dict[str, Summaries]:
        """By the name under which a window's expressions are given each."""
        bagged = {key: use for key, use in self.uses.items() if use.is_bag and bags_apart}
        others = {key: use for key, use in self.uses.items() if key not in bagged}
        summaries = {"summary": Summaries(site.module, site.node, others, arguments)}
        if bags_apart:
            summaries["bags"] = Summaries(site.module, site.node, bagged, arguments, traced=False)
        return summaries

    def _stored_keys(self) -> dict[str, Value]:
        return dict(zip(self.keys, stored("key", (expression.type for expression in self.keys.values())), strict=True))

    def _window(
        self, code: Code, state: str, summaries: Mapping[str, Summaries], uses: Mapping[str, Use]
    ) -> dict[Any, Value]:
        """What an expression over a window can read."""
        readable: dict[Any, Value] = self._stored_keys()
        for name, each in summaries.items():
            readable |= each.results(code, name, uses)
        for number, dimension in enumerate(self.dimensions):
            readable |= dimension.bounds(code, f"{state}.axes[{number}]")
        return readable

    def _emit(self, site: Site, state: str, summaries: Mapping[str, Summaries], teller: Teller) -> Code:
        code = site.code()
        window = self._window(code, state, summaries, self.field_uses)
        fields = {name: expression.write(code, window) for name, expression in self.fields.items()}
        teller.note_window(code, list(self._stored_keys().values()))
        site.pass_on(code, Row(self._stored_keys() | fields))
        return code

    def _verdict(self, site: Site, state: str, summaries: Mapping[str, Summaries]) -> Code:
        code = site.code(give_up="return 0")
        for number, dimension in enumerate(self.dimensions):
            if tests := {
                bit: dimension.tests[name]
                for name, bit in (("emit", EMIT), ("close", CLOSE))
                if name in dimension.tests
            }:
                with code.block(f"if number == {number}"):
                    window = self._window(code, state, summaries, dimension.uses)
                    bits = [f"({bit} if {test.write(code, window).code} else 0)" for bit, test in tests.items()]
                    code.line(f"return {' + '.join(bits)}")
        code.line("return 0")
        return code

    def _status(self, machine: Machine, windowing: Windows | Panes) -> Status:
        if isinstance(windowing, Windows):
            held = machine.get(windowing.windows, "held")
            parts = [f"{plural(held, 'window')} open" if held else "no window open"]
        else:
            held = machine.get(windowing, "occupied")
            parts = [f"windows open for {plural(held, 'group')}" if held else "no window open"]
        for dimension, axis in zip(self.dimensions, windowing.axes, strict=True):
            settings = dimension.settings
            if (due := machine.get(axis.agenda, "due")) < NEVER:
                where = "at" if axis.timed else f"when {settings.field} reaches"
                parts.append(
                    f"next {'emits' if axis.every else 'closes'} {where} {dimension.scale.brief(due + axis.lateness)}"
                )
            elif held and settings.type == "tuple" and settings.size:
                parts.append(f"each closes at {plural(axis.size, 'tuple')}")
            elif held and settings.close:
                parts.append(f"each closes when {settings.close}")
        if late := machine.get(windowing, "late"):
            parts.append(f"{late:,} late")
        return Status(held, ", ".join(parts), unfinished=held > 0 and not windowing.axes[0].fills_gaps)
