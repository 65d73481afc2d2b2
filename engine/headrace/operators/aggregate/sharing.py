"""An Aggregate whose groups are on several machines.

Its windows close by how far the tuples of all groups have come. A `Scout` sees every tuple, keeps no window, and
reports that progress. Each machine's `Member` hears it at a second input.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from math import gcd

from headrace.kernel.code import NO, Code, Row, Value
from headrace.kernel.site import Receiver, Site
from headrace.kernel.state import NEVER
from headrace.operators.aggregate.axis import Axis
from headrace.operators.aggregate.building import CheckedAggregate
from headrace.operators.aggregate.operator import Aggregate
from headrace.operators.aggregate.windows import Windows
from headrace.operators.operator import Stage, Surroundings
from headrace.values.types import LONG, Schema
from headrace.values.wires import Wire

_PARTS = ("highest", "before", "origin")


def _common(axes: Sequence[Axis]) -> list[int]:
    return [number for number, axis in enumerate(axes) if not (axis.counted or axis.per_group)]


def _axes(aggregate: Aggregate, schema: Schema) -> list[Axis]:
    return [each.axis(each.scale(schema)) for each in aggregate.dimensions.values()]


def _progress_schema(aggregate: Aggregate, schema: Schema) -> Schema:
    return {f"{part}{number}": LONG for number in _common(_axes(aggregate, schema)) for part in _PARTS}


def closing_grids(aggregate: Aggregate, schema: Schema) -> Mapping[str, tuple[int, int]]:
    """By field of the progress, an offset and a step: no window emits unless that field passes such a multiple."""
    axes, grids = _axes(aggregate, schema), {}
    for number in _common(axes):
        if not (axis := axes[number]).timed:
            step = gcd(axis.advance, axis.size % NEVER, axis.every) if axis.advance else 1
            grids[f"highest{number}"] = axis.offset + axis.lateness, step
    return grids


def _windowing(site: Site) -> tuple[Windows, str]:
    windowing = site.module.program.parts[site.node, "windows"]
    return windowing, site.module.name_of(windowing)  # type: ignore[return-value]


class Scouting(Windows):
    report: Callable[[], None]

    def arrive(self) -> None:
        for number in range(len(self.axes)):
            if self.axes[number].leaps(0):
                return
        moved = False
        for number in range(len(self.axes)):
            axis = self.axes[number]
            if not (axis.counted or axis.per_group):
                moved = moved or not axis.progress.begun or axis.position > axis.progress.highest
                axis.observe(axis.progress)
        if moved:
            self.report()


class _CheckedScout(CheckedAggregate):
    def _keeper(self, axes: Sequence[Axis], traced: bool) -> type[Windows]:
        return Scouting

    def build(self, site: Site) -> Receiver:
        receive, code = super().build(site), site.code()
        scouting, state = _windowing(site)
        progress = {
            f"{part}{number}": Value(f"{state}.axes[{number}].progress.{part}", NO, LONG)
            for number in _common(scouting.axes)
            for part in _PARTS
        }
        site.emit(code, Row(progress), 2)
        vars(scouting)["report"] = code.define()
        return receive


class _CheckedMember(CheckedAggregate):
    def build(self, site: Site) -> Receiver:
        receive_tuple = super().build(site)
        windowing, state = _windowing(site)

        def receive(code: Code, port: int, row: Row) -> None:
            if not port:
                return receive_tuple(code, port, row)
            for number in _common(windowing.axes):
                axis = f"{state}.axes[{number}]"
                code.line(f"{axis}.progress.begun = True")
                for part in _PARTS:
                    code.line(f"{axis}.progress.{part} = {row.fields[f'{part}{number}'].code}")
                code.line(f"{axis}.highest = {axis}.progress.highest")
            return code.line(f"{state}.close_due()")

        return receive


@dataclass(frozen=True, kw_only=True)
class Scout(Aggregate):
    builder = _CheckedScout

    def output_labels(self) -> tuple[str, ...]:
        return "rows", "late", "progress"

    def check(self, around: Surroundings) -> Stage:
        stage, (wire,) = super().check(around), around.inputs
        return replace(stage, outputs=(stage.outputs[0], wire, Wire(_progress_schema(self, wire.schema))))


@dataclass(frozen=True, kw_only=True)
class Member(Aggregate):
    builder = _CheckedMember

    def check(self, around: Surroundings) -> Stage:
        return super().check(replace(around, inputs=around.inputs[:1]))
