"""A join of two streams whose keys are on several machines.

Tuples of any key push the others out. A `Scout` sees every tuple, keeps only its position, and reports how many have
come and gone. Each machine's `Member` hears that at a third input.
"""

from dataclasses import dataclass, replace

from headrace.kernel.code import NO, Code, Row, Value
from headrace.kernel.site import Receiver, Site
from headrace.operators.join.building import CheckedJoin
from headrace.operators.join.operator import Join
from headrace.operators.join.streams import Recent
from headrace.operators.operator import Stage, Surroundings
from headrace.values.types import LONG
from headrace.values.wires import Wire

_PARTS = ("come", "left", "gone")
PROGRESS = {f"{part}{port}": LONG for port in (0, 1) for part in _PARTS}


class Counted(Recent):
    """It holds no rows, so nothing is ever paired."""

    def add(self, position: int, matches: int) -> None:
        self.come += 1
        self.keys.append(self.line, self.store.chains.probe, position)
        self.highest = max(self.highest, position)

    def drop_first(self) -> None:
        self.keys.pop(self.line)


class Told(Recent):
    """Its tuples wait in line by their number among those of all keys, and leave only when it hears that they have."""

    def add(self, position: int, matches: int) -> None:
        self.hold(position, matches)
        self.keys.append(self.line, self.store.chains.probe, self.come + 1)

    def expire(self, edge: int) -> None:
        pass

    def hear(self, come: int, left: int, gone: int) -> None:
        self.come, self.gone = come, gone
        while self.line.first and self.keys.rows[self.line.first].time <= left:
            self.drop_first()


def _recents(site: Site) -> list[str]:
    parts = site.module.program.parts.items()
    return [site.module.name_of(part) for (node, _), part in parts if node == site.node and isinstance(part, Recent)]


class _CheckedScout(CheckedJoin):
    recent = Counted

    def build(self, site: Site) -> Receiver:
        receive_tuple, progress = super().build(site), dict[str, Value]()
        for port, recent in enumerate(_recents(site)):
            values = f"{recent}.come", f"({recent}.come - {recent}.line.length)", f"{recent}.gone"
            progress |= {f"{part}{port}": Value(value, NO, LONG) for part, value in zip(_PARTS, values, strict=True)}

        def receive(code: Code, port: int, row: Row) -> None:
            receive_tuple(code, port, row)
            site.emit(code, Row(progress), 1)

        return receive


class _CheckedMember(CheckedJoin):
    recent = Told

    def build(self, site: Site) -> Receiver:
        receive_tuple = super().build(site)

        def receive(code: Code, port: int, row: Row) -> None:
            if port < 2:
                receive_tuple(code, port, row)
                return
            for side, recent in enumerate(_recents(site)):
                code.line(f"{recent}.hear({', '.join(row.fields[f'{part}{side}'].code for part in _PARTS)})")

        return receive


@dataclass(frozen=True, kw_only=True)
class Scout(Join):
    builder = _CheckedScout

    def output_labels(self) -> tuple[str, ...]:
        return "pairs", "progress"

    def check(self, around: Surroundings) -> Stage:
        stage = super().check(around)
        return replace(stage, outputs=(*stage.outputs, Wire(PROGRESS)))


@dataclass(frozen=True, kw_only=True)
class Member(Join):
    builder = _CheckedMember

    def check(self, around: Surroundings) -> Stage:
        return super().check(replace(around, inputs=around.inputs[:2]))
